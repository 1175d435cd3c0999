//! Combines the costs on several targets, and code size, into one decision.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Neg, Sub};

use super::target::{Counts, Cpu, Engine, Target, Targets};
use super::{operations, sequences};
use crate::ir::layout::Layout;
use crate::ir::{Graph, Site, Value};

/// Costs count quarters of an instruction.
const INSTRUCTION: i32 = 4;
/// How much more often a loop's body runs than the code around it, and how deep that is believed.
const TRIPS: i32 = 8;
const DEEPEST_LOOP: u32 = 3;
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    time: [i32; Target::COUNT],
    bytes: i32,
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

    /// The time on all of `targets` as one number, which is good only for comparing.
    pub fn weighted_time(&self, targets: Targets) -> Score {
        Profile::new(targets).time(self)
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

/// How often code runs, by guess, for each call of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frequency(i32);

impl Frequency {
    pub const ONCE: Frequency = Frequency(1);
    pub const LOOPED: Frequency = Frequency(TRIPS);

    pub fn at(layout: &Layout, site: Site) -> Frequency {
        Frequency(TRIPS.pow(layout.loop_at(site).map_or(0, |inner| inner.loop_depth.min(DEEPEST_LOOP))))
    }

    pub fn of(self, cost: Cost) -> Cost {
        cost.repeated(self.0)
    }
}

/// The whole cost of a node, where it stands.
pub fn placed_cost(graph: &Graph, layout: &Layout, value: Value) -> Cost {
    Frequency::at(layout, graph[value].site)
        .of(operations::node_cost(graph, value) + sequences::adjustment(graph, value))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Profile {
    weights: [i32; Target::COUNT],
}

impl Profile {
    pub fn new(targets: Targets) -> Profile {
        let mut weights = [0; Target::COUNT];
        for target in targets.iter() {
            // V8 runs most wasm, and only x64's tables are held against timings.
            weights[target.index()] =
                if target.engine == Engine::V8 { 2 } else { 1 } * if target.cpu == Cpu::X64 { 3 } else { 1 };
        }
        Profile { weights }
    }

    pub fn score(&self, cost: &Cost) -> Score {
        let time: i64 =
            self.weights.iter().zip(cost.time).map(|(&weight, time)| i64::from(weight) * i64::from(time)).sum();
        let total_weight: i32 = self.weights.iter().sum();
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

    /// The profile by which to search for sequences that `protected` targets can accept.
    pub fn favouring(self, protected: Protected) -> Profile {
        let favour = |target: usize| {
            if protected.0[target] && self.weights[target] > 0 { PROTECTED_WEIGHT } else { self.weights[target] }
        };
        Profile { weights: std::array::from_fn(favour) }
    }

    /// Whether a change by `delta` slows no chosen target down.
    pub fn never_loses(&self, delta: &Cost) -> bool {
        self.losers(delta, |_| 0) == Protected::default()
    }

    fn losers(&self, delta: &Cost, limit: impl Fn(usize) -> i32) -> Protected {
        Protected(std::array::from_fn(|target| self.weights[target] > 0 && delta.time[target] > limit(target)))
    }
}
