//! The things that the command checks.

pub mod analysis;
pub mod domain;
pub mod guards;
pub mod modules;
pub mod routines;
mod sketch;
pub mod wrong_rules;
