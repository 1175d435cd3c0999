//! Equations between bit vectors, and the ways to decide them. Nothing here knows of the graph.

mod addends;
mod cases;
pub mod decide;
mod extremes;
mod integers;
pub mod node;
mod operands;
pub mod polynomial;
pub mod query;
mod ranges;
pub mod search;
mod smtlib;
pub mod solver;
pub mod terms;
