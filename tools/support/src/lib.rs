//! What the tests, the prover, the fuzzer and the benchmark share.

pub mod differential;
pub mod features;
pub mod process;
pub mod published;
pub mod repository;
pub mod rules;
pub mod samples;
pub mod targets;
pub mod text;
pub mod tools;
