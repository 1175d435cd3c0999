//! Facts about values. Nothing here edits the graph.

pub mod affine;
pub mod bits;
pub mod bytes;
pub mod demand;
pub mod facts;
pub mod floats;
pub mod forwarding;
pub mod known;
pub mod ladder;
pub mod moves;
pub mod origins;
pub mod phi_facts;
pub mod relevance;
pub mod sets;
pub mod totals;
pub mod transfer;

pub use bytes::{Byte, ByteMap};
pub use facts::Facts;
pub use known::{Known, Range};
