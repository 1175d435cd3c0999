//! Holds the cost tables against what engines make of one operation at a time.

pub mod catalog;
pub mod counted;
mod module;
pub mod probe;
mod shuffles;
pub mod timed;
