//! No target may get slower in a finished loop or block. A single rewrite may cost it anything, as
//! long as others make up for that. Where they do not, the code is done again with more caution.

use super::amount::{Cost, INSTRUCTION};
use super::frequency::Frequency;
use super::target::{Evidence, Target};
use super::weights::Weights;

/// No loop may take more than 5% longer.
pub const MARGIN_DIVISOR: i32 = 20;
/// A table that was only read from source cannot tell smaller differences.
const ROUGH_MARGIN_DIVISOR: i32 = 4;
/// About as much as all other targets together.
const FAVOURED_WEIGHT: u8 = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Care {
    #[default]
    None,
    /// It weighs more.
    Favoured,
    /// Besides, no single rewrite may cost it anything.
    Protected,
}

/// How much care the rewrites in one loop or block take of each target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Caution([Care; Target::COUNT]);

impl Caution {
    /// Under this, nothing gets slower anywhere.
    pub const UTMOST: Caution = Caution([Care::Protected; Target::COUNT]);

    /// The weights by which to choose among rewrites.
    pub fn weights(&self, mut weights: Weights) -> Weights {
        for (weight, care) in weights.by_target.iter_mut().zip(self.0) {
            if care != Care::None && *weight > 0 {
                *weight = FAVOURED_WEIGHT;
            }
        }
        weights
    }

    /// Whether to make a rewrite that changes the cost by `delta`.
    pub fn accepts(&self, weights: &Weights, delta: &Cost) -> bool {
        let is_spared = |target: Target| self.0[target.index()] != Care::Protected || delta.time[target.index()] <= 0;
        weights.gains(delta) && self.weights(*weights).gains(delta) && weights.chosen().all(is_spared)
    }

    /// The caution for the next attempt, if a change by `delta` slows a target down in code that
    /// cost `before`, and runs with `frequency`.
    pub fn after_loss(
        mut self,
        weights: &Weights,
        before: &Cost,
        delta: &Cost,
        frequency: Frequency,
    ) -> Option<Caution> {
        let mut has_lost = false;
        for target in weights.chosen().filter(|&target| delta.time[target.index()] > margin(target, before, frequency))
        {
            let care = &mut self.0[target.index()];
            *care = if *care == Care::None { Care::Favoured } else { Care::Protected };
            has_lost = true;
        }
        has_lost.then_some(self)
    }
}

impl Cost {
    /// What may be added to a loop of this cost before it counts as slower.
    pub fn margins(&self) -> Cost {
        let mut margins = Cost::default();
        Target::all().for_each(|target| margins.time[target.index()] = margin(target, self, Frequency::ONCE));
        margins
    }
}

/// By how much the estimate may rise before `target` counts as slower.
fn margin(target: Target, before: &Cost, frequency: Frequency) -> i32 {
    let (time, one_instruction) = (before.time[target.index()].max(0), frequency.0 * INSTRUCTION);
    match target.evidence() {
        Evidence::Timings => time / MARGIN_DIVISOR,
        Evidence::MachineCode => (time / MARGIN_DIVISOR).max(one_instruction),
        Evidence::Source => (time / ROUGH_MARGIN_DIVISOR).max(one_instruction),
    }
}
