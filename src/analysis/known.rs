//! What is known of one integer lane: some of its bits, and its range under either sign.

use crate::ir::{Lane, Relation, Sign};

/// The numbers from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub min: i128,
    pub max: i128,
}

impl Range {
    pub const fn new(min: i128, max: i128) -> Range {
        Range { min, max }
    }

    pub const fn of(lane: Lane, sign: Sign) -> Range {
        let (min, max) = lane.limits(sign);
        Range { min, max }
    }

    pub fn exact(self) -> Option<i128> {
        (self.min == self.max).then_some(self.min)
    }

    pub fn contains(self, number: i128) -> bool {
        self.min <= number && number <= self.max
    }

    pub fn fits(self, lane: Lane, sign: Sign) -> bool {
        let whole = Range::of(lane, sign);
        whole.min <= self.min && self.max <= whole.max
    }

    /// Whether `relation` holds between numbers of the two ranges, if that is the same for all of them.
    pub fn compared(self, relation: Relation, other: Range) -> Option<bool> {
        let always = |relation| match relation {
            Relation::Lt => self.max < other.min,
            Relation::Le => self.max <= other.min,
            Relation::Gt => self.min > other.max,
            Relation::Ge => self.min >= other.max,
            Relation::Ne => self.max < other.min || self.min > other.max,
            Relation::Eq => self == other && self.exact().is_some(),
        };
        [(relation, true), (relation.negated(), false)].into_iter().find(|case| always(case.0)).map(|case| case.1)
    }

    pub fn span(self) -> i128 {
        self.max.saturating_sub(self.min)
    }

    pub fn hull(self, other: Range) -> Range {
        Range::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// The image under a function that never decreases.
    pub fn map(self, function: impl Fn(i128) -> i128) -> Range {
        Range::new(function(self.min), function(self.max))
    }

    pub fn clamped(self, to: Range) -> Range {
        self.map(|number| number.max(to.min).min(to.max))
    }

    pub fn plus(self, other: Range) -> Range {
        Range::new(self.min + other.min, self.max + other.max)
    }

    pub fn negated(self) -> Range {
        Range::new(-self.max, -self.min)
    }

    pub fn magnitude(self) -> Range {
        Range::new(self.min.max(-self.max).max(0), self.max.max(-self.min))
    }

    pub fn times(self, other: Range) -> Range {
        let (a, b) = (self, other);
        let corners = [(a.min, b.max), (a.max, b.min), (a.max, b.max)].map(|(x, y)| x.checked_mul(y));
        let product =
            corners.into_iter().try_fold(a.min.checked_mul(b.min).map(|n| Range::new(n, n)), |range, corner| {
                Some(Some(range?.hull(Range::new(corner?, corner?))))
            });
        product.flatten().unwrap_or(Range::new(0, 1 << 100))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    pub lane: Lane,
    pub zeros: u64,
    pub ones: u64,
    signed: Range,
    unsigned: Range,
}

impl Known {
    pub fn from_bits(lane: Lane, zeros: u64, ones: u64) -> Known {
        let (zeros, ones) = (zeros & lane.ones(), ones & lane.ones());
        let (most, open_sign) = (!zeros & lane.ones(), lane.sign_bit() & !(zeros | ones));
        let signed = Range::new(lane.signed(ones | open_sign).into(), lane.signed(most & !open_sign).into());
        Known { lane, zeros, ones, signed, unsigned: Range::new(ones.into(), most.into()) }
    }

    pub fn nothing(lane: Lane) -> Known {
        Known::from_bits(lane, 0, 0)
    }

    /// A lane that holds the low bits of some number in `range`.
    pub fn from_range(lane: Lane, range: Range) -> Known {
        Known::nothing(lane).within(range)
    }

    /// Adds that the lane holds the low bits of some number in `range`.
    pub fn within(mut self, range: Range) -> Known {
        if range.span() > self.lane.ones().into() {
            return self;
        }
        for (known, sign) in [(&mut self.signed, Sign::Signed), (&mut self.unsigned, Sign::Unsigned)] {
            let wrapped = range.map(|number| self.lane.number(number as u64, sign));
            if wrapped.min <= wrapped.max {
                *known = wrapped.clamped(*known);
            }
        }
        let (min, max) = (self.unsigned.min as u64, self.unsigned.max as u64);
        let prefix = self.lane.ones() & !u64::MAX.unbounded_shr((min ^ max).leading_zeros());
        self.zeros |= prefix & !min;
        self.ones |= prefix & min;
        self
    }

    pub fn range(&self, sign: Sign) -> Range {
        match sign {
            Sign::Signed => self.signed,
            Sign::Unsigned => self.unsigned,
        }
    }

    /// The shorter range. Wrapping arithmetic may use either.
    pub fn tightest(&self) -> Range {
        if self.signed.span() <= self.unsigned.span() { self.signed } else { self.unsigned }
    }

    /// Whether the lane is the extension of its low `narrow` part.
    pub fn fits(&self, narrow: Lane, sign: Sign) -> bool {
        self.range(sign).fits(narrow, sign)
    }

    pub fn is_non_negative(&self) -> bool {
        self.signed.min >= 0
    }

    /// How many bits at the top are equal.
    pub fn sign_bits(&self) -> u32 {
        let magnitude = self.signed.max.max(!self.signed.min).max(0) as u64;
        magnitude.leading_zeros() - (64 - self.lane.bits())
    }
}
