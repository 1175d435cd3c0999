//! One file for each subcommand.

pub mod arm64;
pub mod chart;
pub mod code;
pub mod costs;
pub mod jobs;
pub mod kernels;
pub mod loops;
pub mod precompile;
pub mod tool;
