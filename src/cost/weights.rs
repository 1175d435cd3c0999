//! Combines the costs on several targets, and code size, into one decision.

use super::amount::{Cost, INSTRUCTION};
use super::frequency::Frequency;
use super::target::{Cpu, Engine, Target, Targets};

/// The most that a rewrite may cost any one target.
const TOLERATED_LOSS: i32 = 2 * INSTRUCTION;
/// All rewrites together may add this share to a loop's instructions on one target. That stays
/// within 5% of its time, since few loops are bound by their number of instructions alone.
const LOOP_LOSS_DIVISOR: i32 = 12;
const PROTECTED_WEIGHT: i32 = 24;
/// How many bytes of code weigh as much as one instruction outside any loop.
const BYTES_PER_INSTRUCTION: i64 = 12;

/// The targets on which a loop must not lose, since small losses there have added up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Protected([bool; Target::COUNT]);

impl Protected {
    pub fn with(self, other: Protected) -> Protected {
        Protected(std::array::from_fn(|target| self.0[target] || other.0[target]))
    }
}

/// A cost over all chosen targets. Lower is better.
pub type Score = i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Weights {
    by_target: [i32; Target::COUNT],
}

impl Weights {
    pub fn new(targets: Targets) -> Weights {
        let mut weights = [0; Target::COUNT];
        for target in targets.iter() {
            // V8 runs most wasm, and only x64's tables are held against timings.
            weights[target.index()] =
                if target.engine == Engine::V8 { 2 } else { 1 } * if target.cpu == Cpu::X64 { 3 } else { 1 };
        }
        Weights { by_target: weights }
    }

    pub fn score(&self, cost: &Cost) -> Score {
        let time: i64 =
            self.by_target.iter().zip(cost.time).map(|(&weight, time)| i64::from(weight) * i64::from(time)).sum();
        let total_weight: i32 = self.by_target.iter().sum();
        time * BYTES_PER_INSTRUCTION + i64::from(cost.bytes * total_weight * INSTRUCTION)
    }

    /// The score of the running time alone.
    pub fn time(&self, cost: &Cost) -> Score {
        self.score(&Cost { bytes: 0, ..*cost })
    }

    /// Whether a change by `delta` is a gain overall, with no more than a small loss anywhere.
    pub fn accepts(&self, delta: &Cost, frequency: Frequency, protected: Protected) -> bool {
        // A protected target may still pay for a constant operand.
        let limit = |target: usize| frequency.0 * if protected.0[target] { 1 } else { TOLERATED_LOSS };
        self.score(delta) < 0 && self.time(delta) <= 0 && self.losers(delta, limit) == Protected::default()
    }

    /// The targets on which a loop that costs `after` has lost too much through a change by `delta`.
    pub fn slowed(&self, delta: &Cost, after: &Cost) -> Protected {
        let mut slowed = self.losers(&(delta.repeated(LOOP_LOSS_DIVISOR + 1) - *after), |_| 0);
        // A table that was only read from source is too rough to hold the others back.
        Target::all().for_each(|target| slowed.0[target.index()] &= target.is_measured());
        slowed
    }

    /// The weights by which to search for sequences that `protected` targets can accept.
    pub fn favouring(self, protected: Protected) -> Weights {
        let favour = |target: usize| {
            if protected.0[target] && self.by_target[target] > 0 { PROTECTED_WEIGHT } else { self.by_target[target] }
        };
        Weights { by_target: std::array::from_fn(favour) }
    }

    /// Whether a change by `delta` slows no chosen target down.
    pub fn never_loses(&self, delta: &Cost) -> bool {
        self.losers(delta, |_| 0) == Protected::default()
    }

    fn losers(&self, delta: &Cost, limit: impl Fn(usize) -> i32) -> Protected {
        Protected(std::array::from_fn(|target| self.by_target[target] > 0 && delta.time[target] > limit(target)))
    }
}

impl Cost {
    /// The time on all of `targets` as one number, which is good only for comparing.
    pub fn weighted_time(&self, targets: Targets) -> Score {
        Weights::new(targets).time(self)
    }
}
