//! Equations between bit vectors, and the ways to decide them. Nothing here knows of the graph.

pub mod decide;
pub mod node;
pub mod polynomial;
pub mod query;
mod search;
pub mod smtlib;
pub mod solver;
pub mod terms;
