//! What a run did.

use std::collections::BTreeMap;
use std::fmt;

use crate::cost::Cost;

/// A function's index in its module, imports included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionIndex(pub u32);

/// A group of rewrites that can be switched off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum)]
pub enum Pass {
    /// Cheaper shuffles, extends and lane moves
    Shuffles,
    /// Ladders and trees over the lanes of a vector
    Reductions,
    /// Comparisons, masks and selects
    Masks,
    /// Clamps that a narrowing does anyway
    Saturation,
    /// Arithmetic idioms, identities and constant folding
    Arithmetic,
    /// Vector operations for work done lane by lane
    Vectorize,
    /// Wide loads for gathers of neighbouring bytes
    Loads,
    /// Constants and splats built before loops
    Constants,
    /// Guarded copies of loops that do several trips at once
    Loops,
}

/// Why a function was left as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Skip {
    /// It could not be loaded for analysis.
    Unsupported,
    /// Its analysis ran out of budget.
    TooComplex,
    /// The result would have more locals or bytes than engines accept.
    TooLarge,
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Skip::Unsupported => "it could not be loaded for analysis",
            Skip::TooComplex => "its analysis ran out of budget",
            Skip::TooLarge => "the result would exceed engines' limits",
        })
    }
}

#[derive(Clone, Debug)]
pub struct FunctionReport {
    pub index: FunctionIndex,
    /// How often each kind of rewrite was made.
    pub rewrites: BTreeMap<&'static str, u32>,
    /// Estimates, with loops weighted by their depth.
    pub cost_before: Cost,
    pub cost_after: Cost,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub changed: Vec<FunctionReport>,
    pub skipped: Vec<(FunctionIndex, Skip)>,
    pub bytes_before: usize,
    pub bytes_after: usize,
}

impl Report {
    /// How often each kind of rewrite was made, over all functions.
    pub fn rewrites(&self) -> BTreeMap<&'static str, u32> {
        let mut total = BTreeMap::new();
        for (&kind, count) in self.changed.iter().flat_map(|function| &function.rewrites) {
            *total.entry(kind).or_default() += count;
        }
        total
    }
}
