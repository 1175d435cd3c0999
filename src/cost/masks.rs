//! The families of shuffle masks that some engine knows by name.

use std::sync::LazyLock;

use smallvec::SmallVec;

use crate::ir::{Half, Lane, Mask};

/// The mask whose lane `i` is lane `source(i)`; the second operand's lanes follow the first's.
#[inline]
pub fn of_lanes(lane: Lane, source: impl Fn(usize) -> usize) -> Mask {
    const WITHIN: u64 = 0x0706_0504_0302_0100;
    let bytes = |index| (source(index) * lane.bytes()) as u64 * Lane::I8.splat(1) as u64 + WITHIN;
    lane.pack(bytes).to_le_bytes()
}

/// The source of each lane, if the mask moves whole lanes.
pub fn lanes(mask: &Mask, lane: Lane) -> Option<SmallVec<usize, 16>> {
    let source = |index| usize::from(mask[index * lane.bytes()]) >> lane.bytes().trailing_zeros();
    (of_lanes(lane, source) == *mask).then(|| (0..lane.count()).map(source).collect())
}

/// A family's masks by lane and by a parameter below 16, made once.
struct Family(LazyLock<[[Mask; 16]; 4]>);

/// The family in which lane `index` comes from the given lane.
macro_rules! family {
    (|$lane:ident, $parameter:ident, $index:ident| $source:expr) => {
        Family(LazyLock::new(|| {
            Lane::INTEGERS.map(|$lane| {
                std::array::from_fn(|$parameter| of_lanes($lane, |$index| ($source) % (2 * $lane.count())))
            })
        }))
    };
}

impl Family {
    fn get(&self, lane: Lane, parameter: usize) -> Mask {
        self.0[lane as usize][parameter]
    }
}

static ZIPS: Family = family!(|lane, first, index| first + index / 2 + index % 2 * lane.count());
static UNZIPS: Family = family!(|lane, parity, index| 2 * index + parity);
static TRANSPOSES: Family = family!(|lane, parity, index| (index & !1) + parity + index % 2 * lane.count());
static REVERSALS: Family = family!(|lane, flipped, index| index ^ flipped);

/// The same mask where both operands are one value, spelled with indices below 16.
pub fn folded(mask: Mask) -> Mask {
    mask.map(|index| index % 16)
}

/// The same mask for exchanged operands.
pub fn swapped(mask: Mask) -> Mask {
    mask.map(|index| index ^ 16)
}

pub fn concat(skipped: usize) -> Mask {
    std::array::from_fn(|index| (skipped + index) as u8)
}

pub fn zip(lane: Lane, half: Half) -> Mask {
    ZIPS.get(lane, half.first_lane(lane))
}

/// The even lanes at `parity` 0, the odd ones at 1.
pub fn unzip(lane: Lane, parity: usize) -> Mask {
    UNZIPS.get(lane, parity)
}

pub fn transpose(lane: Lane, parity: usize) -> Mask {
    TRANSPOSES.get(lane, parity)
}

pub fn splat(lane: Lane, index: usize) -> Mask {
    lane.splat(u128::from_le_bytes(concat(index * lane.bytes())) as u64).to_le_bytes()
}

/// Reverses the `lane`s within each `group`.
pub fn reverse(lane: Lane, group: Lane) -> Mask {
    REVERSALS.get(lane, lane.count() / group.count() - 1)
}

/// Every lane and group that `reverse` is defined for.
pub fn reversals() -> impl Iterator<Item = (Lane, Lane)> {
    Lane::INTEGERS
        .into_iter()
        .flat_map(|lane| Lane::INTEGERS.map(|group| (lane, group)))
        .filter(|(lane, group)| lane < group)
}

/// The low lanes of the first operand, each extended to `to` by bytes of the second.
pub fn spread(from: Lane, to: Lane, first: usize) -> Mask {
    std::array::from_fn(|byte| match to.split(byte) {
        (index, within) if within < from.bytes() => (first + index * from.bytes() + within) as u8,
        _ => 16 + byte as u8,
    })
}
