//! Equations between bit vectors, and the ways to decide them. Nothing here knows of the graph.

mod addends;
pub mod decide;
mod integers;
pub mod node;
pub mod polynomial;
pub mod query;
mod search;
mod smtlib;
pub mod solver;
pub mod terms;
