//! All that the command asks of the system. As wasm it has none, and asks the npm package's JavaScript.

#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(target_family = "wasm")]
mod node;

#[cfg(not(target_family = "wasm"))]
pub use native::*;
#[cfg(target_family = "wasm")]
pub use node::*;

/// What a folder holds under a name.
pub enum Entry {
    File,
    Link,
    Other,
}
