//! From a rewrite in the value graph to claims about terms.

mod accesses;
mod cut;
pub mod encoder;
mod facts;
pub mod prover;
pub mod rewrite;
mod stores;
mod tables;
