//! An amount of running time on each target, and of code.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Neg, Sub};

use super::target::{Counts, Target};

/// Costs count quarters of an instruction.
pub(super) const INSTRUCTION: i32 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub(super) time: [i32; Target::COUNT],
    pub(super) bytes: i32,
}

impl Cost {
    /// What an operation pays for a constant operand, which holds a register or is reloaded.
    pub const CONSTANT_OPERAND: Cost = Cost { time: [1; Target::COUNT], bytes: 0 };

    pub const INSTRUCTION: Cost = Cost { time: [INSTRUCTION; Target::COUNT], bytes: 0 };

    /// A loop's branch, and its check for interrupts.
    pub const TRIP: Cost = Cost { time: [2 * INSTRUCTION; Target::COUNT], bytes: 0 };

    pub fn new(counts: Counts, bytes: usize) -> Cost {
        Cost { time: counts.map(|count| i32::from(count) * INSTRUCTION), bytes: bytes as i32 }
    }

    /// The cost of running this `times` as often.
    pub fn repeated(self, times: i32) -> Cost {
        Cost { time: self.time.map(|time| time.saturating_mul(times)), ..self }
    }

    pub fn shared_by(self, parts: i32) -> Cost {
        Cost { time: self.time.map(|time| time / parts), ..self }
    }

    /// Estimated instructions run on `target`.
    pub fn instructions(&self, target: Target) -> f64 {
        f64::from(self.time[target.index()]) / f64::from(INSTRUCTION)
    }
}

impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        let time = std::array::from_fn(|target| self.time[target].saturating_add(other.time[target]));
        Cost { time, bytes: self.bytes + other.bytes }
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Cost) {
        *self = *self + other;
    }
}

impl Neg for Cost {
    type Output = Cost;

    fn neg(self) -> Cost {
        Cost { time: self.time.map(i32::saturating_neg), bytes: -self.bytes }
    }
}

impl Sub for Cost {
    type Output = Cost;

    fn sub(self, other: Cost) -> Cost {
        self + -other
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Cost>>(costs: I) -> Cost {
        costs.fold(Cost::default(), Add::add)
    }
}
