//! Combines the costs on several targets, and code size, into one number.

use super::amount::{Cost, INSTRUCTION};
use super::target::{Cpu, Engine, Target, Targets};

/// How many bytes of code weigh as much as one instruction outside any loop.
const BYTES_PER_INSTRUCTION: i64 = 12;

/// A cost over all chosen targets. Lower is better.
pub type Score = i64;

/// Shares of a time are counted in so many parts.
pub const WHOLE_SHARE: Score = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Weights {
    pub(super) by_target: [u8; Target::COUNT],
}

impl Weights {
    pub fn new(targets: Targets) -> Weights {
        let mut by_target = [0; Target::COUNT];
        for target in targets.iter() {
            // V8 runs most wasm, and only x64's tables are held against timings.
            by_target[target.index()] =
                if target.engine == Engine::V8 { 2 } else { 1 } * if target.cpu == Cpu::X64 { 3 } else { 1 };
        }
        Weights { by_target }
    }

    pub fn score(&self, cost: &Cost) -> Score {
        let weights = self.by_target.map(i64::from);
        let time: i64 = weights.iter().zip(cost.time).map(|(weight, time)| weight * i64::from(time)).sum();
        let shared = i64::from(cost.pressure) * BYTES_PER_INSTRUCTION + i64::from(cost.bytes) * i64::from(INSTRUCTION);
        time * BYTES_PER_INSTRUCTION + shared * weights.iter().sum::<i64>()
    }

    /// The score of the running time alone.
    pub fn time(&self, cost: &Cost) -> Score {
        self.score(&Cost { bytes: 0, ..*cost })
    }

    /// That time as a number of plain instructions.
    pub fn instructions(&self, cost: &Cost) -> i64 {
        self.time(cost) / self.time(&Cost::INSTRUCTION)
    }

    /// The share of the time of `whole` that `part` takes, in 1024ths.
    pub fn share(&self, part: &Cost, whole: &Cost) -> Score {
        WHOLE_SHARE * self.time(part) / self.time(whole).max(1)
    }

    /// Whether a change by `delta` is a gain overall, and not by its size alone at the price of time.
    pub fn gains(&self, delta: &Cost) -> bool {
        self.score(delta) < 0 && self.time(delta) <= 0
    }

    /// Whether a change by `delta` slows no chosen target down.
    pub fn never_loses(&self, delta: &Cost) -> bool {
        self.chosen().all(|target| delta.time[target.index()] <= 0)
    }

    /// How often `saving` must be made before every chosen target is ahead, after paying `price` once.
    pub fn times_to_repay(&self, price: &Cost, saving: &Cost) -> i64 {
        let times = |target: Target| price.time[target.index()] / saving.time[target.index()].max(INSTRUCTION) + 1;
        self.chosen().map(times).max().unwrap_or(1).into()
    }

    pub fn chosen(&self) -> impl Iterator<Item = Target> {
        Target::all().filter(|target| self.by_target[target.index()] > 0)
    }
}

impl Cost {
    /// The time on all of `targets` as one number, which is good only for comparing.
    pub fn weighted_time(&self, targets: Targets) -> Score {
        Weights::new(targets).time(self)
    }
}
