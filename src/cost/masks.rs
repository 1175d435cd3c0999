//! The families of shuffle masks that some engine knows by name.

use smallvec::SmallVec;

use crate::ir::{Half, Lane, Mask};

/// The mask whose lane `i` is lane `source(i)`; the second operand's lanes follow the first's.
pub fn of_lanes(lane: Lane, source: impl Fn(usize) -> usize) -> Mask {
    std::array::from_fn(|byte| (source(byte / lane.bytes()) * lane.bytes() + byte % lane.bytes()) as u8)
}

/// The source of each lane, if the mask moves whole lanes.
pub fn lanes(mask: &Mask, lane: Lane) -> Option<SmallVec<[usize; 16]>> {
    let sources: SmallVec<[usize; 16]> =
        mask.chunks(lane.bytes()).map(|bytes| usize::from(bytes[0]) / lane.bytes()).collect();
    (of_lanes(lane, |index| sources[index]) == *mask).then_some(sources)
}

/// The same mask where both operands are one value, spelled with indices below 16.
pub fn folded(mask: Mask) -> Mask {
    mask.map(|index| index % 16)
}

/// The same mask for exchanged operands.
pub fn swapped(mask: Mask) -> Mask {
    mask.map(|index| index ^ 16)
}

pub fn concat(skipped: usize) -> Mask {
    of_lanes(Lane::I8, |index| skipped + index)
}

pub fn zip(lane: Lane, half: Half) -> Mask {
    of_lanes(lane, |index| half.first_lane(lane) + index / 2 + index % 2 * lane.count())
}

/// The even lanes at `parity` 0, the odd ones at 1.
pub fn unzip(lane: Lane, parity: usize) -> Mask {
    of_lanes(lane, |index| 2 * index + parity)
}

pub fn transpose(lane: Lane, parity: usize) -> Mask {
    of_lanes(lane, |index| (index & !1) + parity + index % 2 * lane.count())
}

pub fn splat(lane: Lane, index: usize) -> Mask {
    of_lanes(lane, |_| index)
}

/// Reverses the `lane`s within each `group`.
pub fn reverse(lane: Lane, group: Lane) -> Mask {
    of_lanes(lane, |index| index ^ (group.bytes() / lane.bytes() - 1))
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
    std::array::from_fn(|byte| match (byte / to.bytes(), byte % to.bytes()) {
        (index, within) if within < from.bytes() => (first + index * from.bytes() + within) as u8,
        _ => 16 + byte as u8,
    })
}
