//! What code costs on each engine and CPU, and how a profile weighs those costs together.

mod fusions;
pub mod masks;
pub mod operations;
mod profile;
pub mod shuffles;
mod target;

pub use profile::{Cost, Frequency, Profile, Score, placed_cost};
pub use target::{Counts, Cpu, Engine, Target, Targets};
