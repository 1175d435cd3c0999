//! The record of a run.

use std::collections::BTreeMap;

use super::rule::Rule;
use crate::cost::Cost;
use crate::ir::layout::ConstructId;

/// What was done to a function.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub rewrites: BTreeMap<&'static str, u32>,
    pub delta: Cost,
    /// The part of `delta` that falls in each loop, but not in a loop inside it.
    pub loops: BTreeMap<ConstructId, Cost>,
}

impl Tally {
    pub(super) fn record(&mut self, rule: Option<&'static Rule>, delta: Cost, in_loop: Option<ConstructId>) {
        if let Some(rule) = rule {
            *self.rewrites.entry(rule.name).or_default() += 1;
            self.delta += delta;
            if let Some(id) = in_loop {
                *self.loops.entry(id).or_default() += delta;
            }
        }
    }
}
