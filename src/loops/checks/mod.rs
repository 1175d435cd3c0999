//! The conditions on which a copy leaves for the original code. Each is a term, and so is tested in the earliest
//! segment that can compute it: once before the loop where that is possible, and in every pass otherwise.

pub mod bounds;
pub mod count;
pub mod overlap;
pub mod streams;
pub mod traps;

// The prover builds checks from these.
pub use super::draft::Action;
pub use super::pass::{Count, Outline};
pub use super::skeleton::{HEADER, PASS};
pub use super::trace::predicate::Literal;
