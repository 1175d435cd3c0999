//! An amount of running time on each target, and of code.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Neg, Sub};

use super::target::{Counts, Target};

/// Costs count quarters of an instruction.
pub(super) const INSTRUCTION: i32 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub(super) time: [i32; Target::COUNT],
    /// Time that no one target is sure to spend, for values that compete for registers.
    pub(super) pressure: i32,
    pub(super) bytes: i32,
}

impl Cost {
    /// What an operation pays for a constant operand, which holds a register or is reloaded.
    pub const CONSTANT_OPERAND: Cost = Cost { pressure: 1, ..Cost::everywhere(0) };

    pub const INSTRUCTION: Cost = Cost::everywhere(1);

    /// A loop's branch, and its check for interrupts.
    pub const TRIP: Cost = Cost::everywhere(2);

    /// A call to an empty function: the arguments, the frame and its check of the stack.
    pub const CALL: Cost = Cost::everywhere(12);

    /// What a load waits for a store that has only some of its bytes: a dozen cycles or more.
    pub const STALL: Cost = Cost::everywhere(24);

    pub const fn everywhere(instructions: i32) -> Cost {
        Cost { time: [instructions * INSTRUCTION; Target::COUNT], pressure: 0, bytes: 0 }
    }

    pub fn new(counts: Counts, bytes: usize) -> Cost {
        Cost { time: counts.map(|count| i32::from(count) * INSTRUCTION), pressure: 0, bytes: bytes as i32 }
    }

    /// The cost of running this `times` as often.
    pub fn repeated(self, times: i32) -> Cost {
        Cost {
            time: self.time.map(|time| time.saturating_mul(times)),
            pressure: self.pressure.saturating_mul(times),
            ..self
        }
    }

    pub fn shared_by(self, parts: i32) -> Cost {
        Cost { time: self.time.map(|time| time / parts), pressure: self.pressure / parts, ..self }
    }

    /// On each target, the longer of the two times.
    pub fn at_least(self, least: Cost) -> Cost {
        Cost { time: std::array::from_fn(|target| self.time[target].max(least.time[target])), ..self }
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
        Cost { time, pressure: self.pressure.saturating_add(other.pressure), bytes: self.bytes + other.bytes }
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
        Cost { time: self.time.map(i32::saturating_neg), pressure: self.pressure.saturating_neg(), bytes: -self.bytes }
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
