//! What is known of a whole value. A vector has no shape, so the facts are per bit.

use super::known::{Known, Range};
use crate::ir::{Lane, Node, NodeKind, Op, Shape, Sign, Ty, low_bits};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Facts {
    pub zeros: u128,
    pub ones: u128,
    /// The bits that equal the bit below. Sign bits and masks of every width are runs of these.
    pub repeats: u128,
    pub interval: Option<Interval>,
}

/// Each lane of a vector, or the one of a scalar, is `start` plus at most `span`, wrapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub lane: Lane,
    pub start: u64,
    pub span: u64,
}

impl Interval {
    fn covering(lane: Lane, ranges: [Range; 2]) -> Option<Interval> {
        let range = std::cmp::min_by_key(ranges[0], ranges[1], |range| range.span());
        let start = range.min as u64 & lane.ones();
        (range.span() < lane.ones().into()).then(|| Interval { lane, start, span: range.span() as u64 })
    }

    fn range(self) -> Range {
        Range::new(self.start.into(), i128::from(self.start) + i128::from(self.span))
    }
}

impl Facts {
    pub const NOTHING: Facts = Facts { zeros: 0, ones: 0, repeats: 0, interval: None };

    pub fn from_bits(zeros: u128, ones: u128, repeats: u128) -> Facts {
        Facts { zeros, ones, repeats: repeats | (zeros & zeros << 1) | (ones & ones << 1), interval: None }
    }

    pub fn constant(ty: Ty, bits: u128) -> Facts {
        Facts::from_bits(!bits & ty.all_bits(), bits, 0)
    }

    /// What is known of `node` without a look at its operands.
    pub fn at_first_sight(node: &Node) -> Facts {
        match node.kind {
            NodeKind::Op(Op::Const(ty, bytes)) => Facts::constant(ty, u128::from_le_bytes(bytes)),
            _ => Facts::NOTHING,
        }
    }

    /// Each lane is 0 or -1.
    pub fn mask(lane: Lane) -> Facts {
        Facts { repeats: !lane.splat(1), ..Facts::NOTHING }
    }

    /// The facts of a value from those of its lanes. `uniform` says that all lanes know the same.
    pub fn from_lanes(shape: Shape, uniform: bool, lane_at: impl Fn(usize) -> Known) -> Facts {
        let lane = shape.lane().integer();
        let (mut zeros, mut ones, mut repeats) = (0, 0, 0);
        let mut hulls: Option<[Range; 2]> = None;
        for index in 0..if uniform { 1 } else { shape.count() } {
            let known = lane_at(index);
            let spread = |bits| if uniform && shape.is_vector() { lane.splat(bits) } else { lane.put(bits, index) };
            zeros |= spread(known.zeros);
            ones |= spread(known.ones);
            repeats |= spread(!(lane.ones() >> (known.sign_bits() - 1)));
            let ranges = Sign::BOTH.map(|sign| known.range(sign));
            hulls = Some(hulls.map_or(ranges, |[signed, unsigned]| [signed.hull(ranges[0]), unsigned.hull(ranges[1])]));
        }
        Facts {
            interval: hulls.and_then(|hulls| Interval::covering(lane, hulls)),
            ..Facts::from_bits(zeros, ones, repeats)
        }
    }

    pub fn lane(&self, lane: Lane, index: usize) -> Known {
        let lane = lane.integer();
        let mut known = Known::from_bits(lane, lane.get(self.zeros, index), lane.get(self.ones, index));
        let repeated = ((lane.get(self.repeats, index) & !1) << (64 - lane.bits())).leading_ones();
        // Known zeros on top say as much already.
        if repeated > 0 && (known.zeros << (64 - lane.bits())).leading_ones() <= repeated {
            let bound = 1 << (lane.bits() - 1 - repeated);
            known = known.within(Range::new(-bound, bound - 1));
        }
        match self.interval {
            Some(interval) if interval.lane == lane => known.within(interval.range()),
            _ => known,
        }
    }

    /// Whether every lane of a vector knows the same.
    pub fn is_uniform(&self, lane: Lane) -> bool {
        let same = |bits: u128| bits.rotate_left(lane.bits()) == bits;
        same(self.zeros) && same(self.ones) && same(self.repeats & !lane.splat(1))
    }

    pub fn known(&self) -> u128 {
        self.zeros | self.ones
    }

    /// The value, if all of `bits` are known.
    pub fn exactly(&self, bits: u128) -> Option<u128> {
        (bits & !self.known() == 0).then_some(self.ones & bits)
    }

    pub fn byte(&self, byte: usize) -> Option<u8> {
        ((self.known() >> (8 * byte)) as u8 == 0xff).then(|| (self.ones >> (8 * byte)) as u8)
    }

    /// Whether each lane that has a bit of `bits` is 0 or -1.
    pub fn is_mask(&self, lane: Lane, bits: u128) -> bool {
        lane.whole_lanes(bits) & !lane.splat(1) & !self.repeats == 0
    }

    /// The lowest bit of the run of equal bits that holds `bit`.
    pub fn run_start(&self, bit: u32) -> u32 {
        (!self.repeats & low_bits(bit + 1) | 1).ilog2()
    }

    /// What holds of a value that is one or the other.
    pub fn either(&self, other: &Facts) -> Facts {
        let interval = self.interval.or(other.interval).and_then(|Interval { lane, .. }| {
            let hull = |facts: &Facts, sign| match facts.interval {
                Some(interval) if interval.lane == lane => Known::from_range(lane, interval.range()).range(sign),
                _ if facts.is_uniform(lane) => facts.lane(lane, 0).range(sign),
                _ => Range::of(lane, sign),
            };
            Interval::covering(lane, Sign::BOTH.map(|sign| hull(self, sign).hull(hull(other, sign))))
        });
        Facts {
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            repeats: self.repeats & other.repeats,
            interval,
        }
    }

    /// Only what it says of `bits`.
    pub fn restricted(&self, bits: u128) -> Facts {
        Facts {
            zeros: self.zeros & bits,
            ones: self.ones & bits,
            repeats: self.repeats & bits & bits << 1,
            interval: None,
        }
    }
}
