//! The program as data: operations and their meaning, stack code, and the value graph.

pub mod code;
pub mod concrete;
pub mod diamond;
pub mod effect;
pub mod graph;
pub mod layout;
pub mod locals;
pub mod marker;
pub mod memory;
pub mod op;
pub mod region;
pub mod semantics;
pub mod shape;
pub mod table;
pub mod verify;
pub mod wiring;

pub use code::{Code, Instr, Local, Site};
pub use effect::{Effect, FunctionIndex, MemoryState, Pin};
pub use graph::{Graph, Node, NodeKind, Value};
pub use memory::{Address, Load, LoadKind, Store, StoreKind};
pub use op::{Conversion, Float, Int, Logic, Mask, Op, Relation, Shift};
pub use shape::{Half, Lane, Shape, Sign, Ty, low_bits, set_bits};

/// Declares an index type, and lets a `Vec` be indexed by it through `index()`.
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use index_type;
