//! Library routines that a few instructions can stand in for: calls of `roundf`, `fmaxf` and their
//! kin, short bulk operations on memory, and byte swaps. This happens first, so that the rules and
//! the loop layer see those instructions.
//!
//! A function is known by its code alone. `catalogue` lists algorithms, each with the short form
//! that the prover shows it to equal. `cases` shows that a function does what an algorithm does,
//! however a compiler has arranged its locals, its branches and its tests of bits.

mod bulk;
mod byte_swap;
mod cases;
pub mod catalogue;
mod expand;
pub mod formula;
mod interpreter;

pub use bulk::may_have_short_bulk;
pub use byte_swap::may_have_byte_swap;
pub use expand::{EXPANSION_KINDS, Expansion, KnownFunctions, expand};

use crate::ir::Code;
use cases::{Case, holds_in_every_case};
use catalogue::{CATALOGUE, Routine};

/// What `code` equals in every bit of its result. It must have no effect, and no exit but `return`
/// and `unreachable`.
pub fn recognize(code: &Code) -> Option<&'static Routine> {
    let parameters: Vec<_> = code.locals[..code.params].iter().copied().collect::<Option<_>>()?;
    let mut routines = CATALOGUE.iter().filter(|routine| routine.parameters() == parameters);
    routines.find(|routine| {
        routine.algorithms.iter().chain([&routine.short]).any(|algorithm| {
            holds_in_every_case(|case: &Case| {
                let arguments: Vec<_> = parameters.iter().map(|&ty| case.argument(ty)).collect();
                let expected = algorithm.evaluate(case, &arguments, &|truth| Some(case.is_true(truth)));
                interpreter::run(case, code, &arguments)
                    .is_some_and(|(ty, result)| ty == algorithm.ty() && case.are_same(result, expected))
            })
        })
    })
}
