//! What instructions do besides computing a value, and the order in which they do it.

use super::code::{Depth, Site};
use super::graph::Value;
use super::index_type;
use super::memory::Memory;

index_type! {
    /// A global's index.
    Global
}

/// A function's index in its module, imports included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionIndex(pub u32);

/// What an instruction whose results we do not model may do. It reads every bit of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Relaxed SIMD: the engine chooses the result, and nothing else happens.
    Relaxed,
    /// A get, set or tee of a local that holds a reference.
    ReferenceLocal,
    GlobalGet(Global),
    GlobalSet(Global),
    /// With its callee, if that is fixed.
    Call(Option<FunctionIndex>),
    /// With the memory that it writes.
    BulkMemory(Bulk, Memory),
    MemoryGrow(Memory),
    Atomic,
    /// Anything else that writes state or may trap, such as the instructions on tables and references.
    Other,
    /// `return`, `throw`, `unreachable`, a tail call.
    Exit,
    /// A conditional branch on a reference.
    Branch(Depth),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bulk {
    /// Within one memory.
    Copy,
    Fill,
    /// `memory.init`, or a copy from another memory.
    Other,
}

impl Effect {
    /// Whether no load may move across it: it may trap, or do what a trap before it would prevent.
    pub const fn is_barrier(self) -> bool {
        !matches!(self, Effect::Relaxed | Effect::ReferenceLocal | Effect::GlobalGet(_))
    }

    pub const fn is_control(self) -> bool {
        matches!(self, Effect::Exit | Effect::Branch(_))
    }
}

/// Why a node runs even if nobody reads its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pin {
    /// It writes state, decides a branch, or hands values to code that we do not see.
    Effect,
    /// It may trap.
    Trap,
    /// The stack code computes it anyway, as it does the results of a block.
    Stack,
}

/// The state of memory that a node sees. Between two nodes that see the same state there is no
/// side effect, branch or trap other than a load's, so that a load may move from one to the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MemoryState {
    /// As the function, or a graph that stands alone, finds it.
    #[default]
    Entry,
    /// As this store left it. Nothing has read it since.
    Stored(Value),
    /// As it has been since this instruction: a barrier, or the first load after a store.
    Since(Site),
    /// Seen by this instruction alone, since it runs only sometimes, may race with other threads, or has moved.
    Isolated(Site),
}
