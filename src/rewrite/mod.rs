//! Improves one function. Each topic file holds rules; `rules` lists them and `sweep` applies them.

mod accesses;
mod arithmetic;
mod context;
mod engine_idioms;
mod floats;
mod folds;
mod gather;
mod identities;
mod lane_tests;
mod ledger;
mod loads;
mod logic;
pub mod loops;
mod masks;
pub mod observer;
mod placement;
mod reductions;
pub mod rules;
mod saturation;
mod search;
mod selects;
mod shuffles;
mod stores;
mod sums;
mod sweep;
mod vectorize;

use std::collections::BTreeMap;

pub use sweep::rewrite;

use crate::cost::{Cost, Profile, Protected};
use crate::ir::layout::ConstructId;
use crate::ir::{Lane, Value};
use crate::report::{FunctionIndex, Pass};
use observer::Observer;
use rules::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freedom {
    Full,
    /// Every instruction must keep its offset.
    MasksOnly,
}

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub function: FunctionIndex,
    pub profile: Profile,
    pub freedom: Freedom,
    pub skipped: &'a [Pass],
    pub observer: Option<&'a dyn Observer>,
    pub guarded: Option<&'a Guarded>,
    /// Idioms are looked for before anything is lowered. Code that has been through that need not be.
    pub is_first_round: bool,
    pub protected: Option<&'a BTreeMap<ConstructId, Protected>>,
}

/// What is known in the copy of a loop that runs behind a guard. There, no load can trap.
pub struct Guarded {
    /// Addresses, each with how many bytes can be read from it.
    pub readable: Vec<(Value, i64)>,
    /// Opaque nodes that read only the sum of their operand's lanes.
    pub totals: Vec<(Value, Lane)>,
}

impl Settings<'_> {
    fn runs(&self, rule: &Rule) -> bool {
        !self.skipped.contains(&rule.pass) && (self.freedom == Freedom::Full || rule.moves_nothing())
    }
}

/// What was done to a function.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub rewrites: BTreeMap<&'static str, u32>,
    pub delta: Cost,
    /// The part of `delta` that falls in each loop, but not in a loop inside it.
    pub loops: BTreeMap<ConstructId, Cost>,
}

impl Tally {
    fn record(&mut self, rule: Option<&'static Rule>, delta: Cost, in_loop: Option<ConstructId>) {
        if let Some(rule) = rule {
            *self.rewrites.entry(rule.name).or_default() += 1;
            self.delta += delta;
            if let Some(id) = in_loop {
                *self.loops.entry(id).or_default() += delta;
            }
        }
    }
}
