//! From bytes to the value graph: validate, load the vector functions with walrus, and lift them.

mod batch;
mod flatten;
mod instruction;
mod lift;
mod merges;
mod module;
mod traps;

pub use batch::{batches, load};
pub use lift::lift;
pub use module::{Body, FEATURES, MAX_MODULE_BYTES, Module, check_size};
