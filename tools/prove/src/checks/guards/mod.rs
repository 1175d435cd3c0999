//! Proves that where the checks of a copy pass, no iteration of the pass exits, and no access wraps, traps or
//! conflicts. The loop layer's own code builds the checks for loops of many shapes. What they promise is stated here,
//! for any pass, any pointers and limits, and any size of memory.

mod bounds;
mod count;
mod guard;
mod overlap;

use std::fmt::Debug;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::goals::prover::Verdict;
use crate::logic::decide::Decider;
use crate::tally::Tally;
use guard::Guard;

/// A shape of loop, for one kind of check.
trait Case: Debug + Sync + Sized {
    /// A mistake to build into the checks.
    type Flaw: Copy + Debug + Sync;
    const NAME: &'static str;

    fn all() -> Vec<Self>;
    /// Each mistake, with a loop in which it matters.
    fn flawed() -> Vec<(Self, Self::Flaw)>;
    fn guard(&self, flaw: Option<Self::Flaw>) -> Guard;
}

pub fn check(decider: &Decider) -> Result<()> {
    let tally = Tally::default();
    let refuted = check_each::<count::Counted>(decider, &tally)?
        + check_each::<bounds::Bounded>(decider, &tally)?
        + check_each::<bounds::Paged>(decider, &tally)?
        + check_each::<overlap::Pair>(decider, &tally)?;
    tally.finish("Checks of copies", 0)?;
    println!("All {refuted} wrong checks were refuted.");
    Ok(())
}

/// Returns how many wrong checks were refuted.
fn check_each<C: Case>(decider: &Decider, tally: &Tally) -> Result<usize> {
    C::all().par_iter().for_each(|case| {
        tally.record(C::NAME, case.guard(None).prove(decider), || format!("{case:?}"));
    });
    let flawed = C::flawed();
    flawed.par_iter().try_for_each(|(case, flaw)| {
        let verdict = case.guard(Some(*flaw)).prove(decider)?;
        ensure!(matches!(verdict, Verdict::Refuted(_)), "the wrong check {flaw:?} was not refuted in {case:?}");
        ensure!(case.guard(None).prove(decider)? == Verdict::Proved, "{case:?} fails even without {flaw:?}");
        Ok(())
    })?;
    Ok(flawed.len())
}
