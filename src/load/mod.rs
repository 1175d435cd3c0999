//! From bytes to the value graph: validate, load the vector functions with walrus, and lift them.

mod batch;
mod body;
mod features;
mod flatten;
mod instruction;
mod lift;
mod merges;
pub(crate) mod mistaken;
mod module;
mod prospect;
mod traps;

pub use batch::{Batch, batches, load};
pub use body::Body;
pub use features::{ACCEPTED, FEATURES};
pub use lift::lift;
pub use module::{MAX_MODULE_BYTES, Module, check_size};
pub use prospect::FEWEST_ACCESSES;
pub use traps::{Guard, may_trap};
