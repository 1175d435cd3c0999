//! From a changed graph back to stack code, to bytes, and to a whole module.

mod encode;
mod module;
mod needs;
mod schedule;
mod stackify;
mod temporaries;

pub use encode::{EncodedBody, encode, encoded_length};
pub use module::write_module;
pub use schedule::{Scheduled, patch_in_place, schedule};
pub use stackify::stackify;
pub use temporaries::share_temporaries;
