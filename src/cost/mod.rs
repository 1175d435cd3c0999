//! What code costs on each engine and CPU, and how a profile weighs those costs together.

pub mod masks;
pub mod operations;
mod profile;
mod sequences;
pub mod shuffles;
mod target;

pub use profile::{Cost, Frequency, Profile, Protected, Score, placed_cost};
pub use target::{Counts, Cpu, Engine, Target, Targets};
