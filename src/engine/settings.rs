//! What a run of the engine may do, and what it may assume.

use rustc_hash::FxHashSet;

use super::clusters::Fingerprint;
use super::observer::Observer;
use super::rule::Rule;
use crate::cost::Weights;
use crate::ir::{Lane, Value};
use crate::report::{FunctionIndex, Pass};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freedom {
    Full,
    /// Every instruction must keep its offset.
    MasksOnly,
}

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub function: FunctionIndex,
    pub rules: &'static [Rule],
    pub weights: Weights,
    pub freedom: Freedom,
    pub skipped: &'a [Pass],
    pub observer: Option<&'a dyn Observer>,
    pub guarded: Option<&'a Guarded>,
    /// Clusters in which an earlier run with these settings found nothing.
    pub settled: Option<&'a FxHashSet<Fingerprint>>,
}

/// What is known in a checked copy. There, no load needs to be kept for its trap.
pub struct Guarded {
    /// Addresses, each with how many bytes can be read from it.
    pub readable: Vec<(Value, i64)>,
    /// Opaque nodes that read only the sum of their operand's lanes.
    pub totals: Vec<(Value, Lane)>,
}

impl Settings<'_> {
    pub(super) fn runs(&self, rule: &Rule) -> bool {
        !self.skipped.contains(&rule.pass) && (self.freedom == Freedom::Full || rule.moves_nothing())
    }
}
