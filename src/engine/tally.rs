//! The record of a run.

use std::collections::BTreeMap;

use super::clusters::Fingerprint;
use crate::cost::Cost;

/// What was done to a function.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub rewrites: BTreeMap<&'static str, u32>,
    pub delta: Cost,
    /// The parts of that in innermost loops, by their offsets in the input.
    pub loop_deltas: Vec<(u32, Cost)>,
    /// The clusters in which nothing was found.
    pub settled: Vec<Fingerprint>,
}
