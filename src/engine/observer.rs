//! A view of each rewrite as it is made, for the prover and for explanations.

use super::accesses::Table;
use crate::analysis::Facts;
use crate::ir::{Graph, Lane, Value};
use crate::report::FunctionIndex;

pub struct Rewrite<'a> {
    pub function: FunctionIndex,
    pub rule: &'static str,
    /// Of the replaced instruction, in the function's input body.
    pub offset: u32,
    /// Both `old` and `new` are in it. The use counts are those before the rewrite.
    pub graph: &'a Graph,
    /// By value. True of `old`, `new` and everything that they read.
    pub facts: &'a [Facts],
    pub old: Value,
    pub new: Value,
    /// Earlier stores, the latest first, that go with `old`: `new` writes what they all did.
    pub absorbed: &'a [Value],
    /// The table that `new` reads whole, where `old` read entries.
    pub table: Option<&'a Table>,
    /// Loads that stay, and by which the new ones are in bounds.
    pub witnesses: &'a [Value],
    /// The nodes that die with `old`, and itself.
    pub removed: &'a [Value],
    /// The bits in which the two must agree. Two stores must write the same bytes.
    pub demanded: u128,
    /// If set, only the sum of these lanes must agree.
    pub total_of: Option<Lane>,
    /// It is in a checked copy, where no load is kept for its trap.
    pub is_guarded: bool,
}

/// Called from several threads at once, but in order within one function.
pub trait Observer: Sync {
    fn rewrite(&self, rewrite: &Rewrite);
}
