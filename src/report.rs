//! What a run did.

use std::collections::BTreeMap;
use std::fmt;

use crate::cost::Cost;
pub use crate::ir::FunctionIndex;
use crate::loops::{Refusal, Remark};
use crate::profile::Heat;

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
    /// A few instructions for calls of `roundf` and its kin, short copies and fills, and byte swaps
    Routines,
    /// All checked copies of loops and of straight-line code, and reordering
    Loops,
    /// Checked vector copies of scalar loops and of scalar straight-line code
    Scalars,
    /// Long stretches of vector code in an order that spills less and waits less
    Order,
}

/// Why a function was left as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Skip {
    /// It, or its module, uses a proposal that is not analysed.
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

/// Why no instruction was allowed to move. That leaves the masks of shuffles to rewrite, or
/// [nothing](Restriction::forbids_any_change).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Restriction {
    /// The module links to a source map that was not given.
    SourceMap,
    /// The module links to a file of DWARF that was not given.
    SeparateDwarf,
    /// Its debug info is malformed or of a kind that cannot be updated, for this reason.
    CannotUpdate(String),
    /// The module, or a component around it, has a `signature`.
    Signed,
    /// The module has `reloc.*` sections.
    Relocations,
}

impl Restriction {
    /// Whether the module had to keep all its bytes.
    pub fn forbids_any_change(&self) -> bool {
        matches!(self, Restriction::Signed | Restriction::Relocations)
    }
}

impl fmt::Display for Restriction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Restriction::SourceMap => f.write_str("the module has a source map that was not given"),
            Restriction::SeparateDwarf => f.write_str("the module has a separate DWARF file that was not given"),
            Restriction::CannotUpdate(cause) => write!(f, "the debug info cannot be updated: {cause}"),
            Restriction::Signed => f.write_str("any change would void the module's signature"),
            Restriction::Relocations => f.write_str("the module has relocations, which any change would make stale"),
        }
    }
}

impl std::error::Error for Restriction {}

/// What was done to one function.
#[derive(Clone, Debug)]
pub struct FunctionReport {
    pub index: FunctionIndex,
    /// How often each kind of rewrite was made.
    pub rewrites: BTreeMap<&'static str, u32>,
    /// Estimates, with loops weighted by their depth.
    pub cost_before: Cost,
    pub cost_after: Cost,
    /// False if a budget ran out while the rules still gained, so that a second run may find more.
    pub is_finished: bool,
}

/// What more growth would have been spent on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LeftBehind {
    /// How many good copies did not fit in the allowance, and how many bytes they would have added.
    pub copies: usize,
    pub bytes: usize,
    /// How many functions with loops were not examined.
    pub functions: usize,
}

/// What was done to a module, or to all the core modules of a component.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The functions that were improved.
    pub changed: Vec<FunctionReport>,
    /// The functions that were left as they are for a reason other than having nothing to gain.
    pub skipped: Vec<(FunctionIndex, Skip)>,
    /// Empty if all rewrites were allowed.
    pub restrictions: Vec<Restriction>,
    pub bytes_before: usize,
    pub bytes_after: usize,
    /// For a core module, if there were profiles.
    pub heat: Option<Heat>,
    /// It has no SIMD, and [`Options::enable_simd`](crate::Options::enable_simd) did not allow it any.
    pub lacks_simd: bool,
    pub left_behind: LeftBehind,
    pub(crate) remarks: Vec<(FunctionIndex, Remark)>,
    pub(crate) passed_over: Vec<(FunctionIndex, Refusal)>,
    /// For a component, the report of each core module in it, in the order of the file.
    pub parts: Vec<Report>,
}

impl Report {
    pub(crate) fn of_component(parts: Vec<Report>, bytes_before: usize, bytes_after: usize) -> Report {
        let total = |count: fn(&LeftBehind) -> usize| parts.iter().map(|part| count(&part.left_behind)).sum();
        Report {
            changed: parts.iter().flat_map(|part| part.changed.clone()).collect(),
            skipped: parts.iter().flat_map(|part| part.skipped.clone()).collect(),
            restrictions: parts.iter().flat_map(|part| part.restrictions.clone()).collect(),
            bytes_before,
            bytes_after,
            lacks_simd: parts.iter().all(|part| part.lacks_simd),
            left_behind: LeftBehind {
                copies: total(|left| left.copies),
                bytes: total(|left| left.bytes),
                functions: total(|left| left.functions),
            },
            heat: None,
            remarks: Vec::new(),
            passed_over: Vec::new(),
            parts,
        }
    }

    /// One report for each core module: the parts of a component, or else this one.
    pub fn core_modules(&self) -> &[Report] {
        if self.parts.is_empty() { std::slice::from_ref(self) } else { &self.parts }
    }

    /// How often each kind of rewrite was made, over all functions.
    pub fn rewrites(&self) -> BTreeMap<&'static str, u32> {
        let mut total = BTreeMap::new();
        for (&kind, count) in self.changed.iter().flat_map(|function| &function.rewrites) {
            *total.entry(kind).or_default() += count;
        }
        total
    }
}
