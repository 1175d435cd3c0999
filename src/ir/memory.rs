//! Plain loads and stores. Atomic accesses are opaque.

use wasm_encoder::{Instruction, MemArg, MemArgTarget};

use super::shape::{Lane, Sign, Ty};

/// The page size that `Memory` counts in.
pub const PAGE_BITS: u32 = 16;

/// What the module declares of one memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Memory {
    pub index: u32,
    pub is_64: bool,
    /// It can never fill its address space, so an address just above a readable one has not wrapped.
    pub is_bounded: bool,
    pub is_shared: bool,
    /// It never has fewer pages. This saturates.
    pub least_pages: u16,
    /// It never has more, either.
    pub is_fixed: bool,
}

impl Memory {
    /// As if it had nearly all the pages that 32 bits can address. What is within those has not wrapped.
    pub const fn at_its_largest(self) -> Memory {
        Memory { is_fixed: true, least_pages: u16::MAX, ..self }
    }

    pub const fn address_lane(self) -> Lane {
        if self.is_64 { Lane::I64 } else { Lane::I32 }
    }
}

/// The immediate part of an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub memory: Memory,
    pub offset: u64,
}

impl Address {
    fn argument(self) -> MemArg {
        MemArg { offset: self.offset, align: 0, target: MemArgTarget::Memory(self.memory.index), ordering: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LoadKind {
    Vector,
    /// A scalar of the type, extended from the lane.
    Scalar(Ty, Lane, Sign),
    /// Eight bytes, extended to lanes of this width.
    Extend(Lane, Sign),
    Splat(Lane),
    Zero(Lane),
    /// Into one lane of the second operand.
    Lane(Lane, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Load {
    pub kind: LoadKind,
    pub address: Address,
}

impl LoadKind {
    pub const fn bytes(self) -> usize {
        match self {
            LoadKind::Vector => 16,
            LoadKind::Extend(..) => 8,
            LoadKind::Scalar(_, lane, _) | LoadKind::Lane(lane, _) => lane.bytes(),
            LoadKind::Splat(lane) | LoadKind::Zero(lane) => lane.bytes(),
        }
    }

    pub const fn result(self) -> Ty {
        match self {
            LoadKind::Scalar(ty, ..) => ty,
            _ => Ty::V128,
        }
    }

    pub const fn arity(self) -> usize {
        if matches!(self, LoadKind::Lane(..)) { 2 } else { 1 }
    }
}

impl Load {
    /// The instruction, if wasm has one. It promises no alignment.
    pub fn instruction(self) -> Option<Instruction<'static>> {
        use Instruction as I;
        use Sign::{Signed, Unsigned};
        let memarg = self.address.argument();
        Some(match self.kind {
            LoadKind::Vector => I::V128Load(memarg),
            LoadKind::Scalar(Ty::I32, Lane::I8, Signed) => I::I32Load8S(memarg),
            LoadKind::Scalar(Ty::I32, Lane::I8, Unsigned) => I::I32Load8U(memarg),
            LoadKind::Scalar(Ty::I32, Lane::I16, Signed) => I::I32Load16S(memarg),
            LoadKind::Scalar(Ty::I32, Lane::I16, Unsigned) => I::I32Load16U(memarg),
            LoadKind::Scalar(Ty::I32, Lane::I32, _) => I::I32Load(memarg),
            LoadKind::Scalar(Ty::I64, Lane::I8, Signed) => I::I64Load8S(memarg),
            LoadKind::Scalar(Ty::I64, Lane::I8, Unsigned) => I::I64Load8U(memarg),
            LoadKind::Scalar(Ty::I64, Lane::I16, Signed) => I::I64Load16S(memarg),
            LoadKind::Scalar(Ty::I64, Lane::I16, Unsigned) => I::I64Load16U(memarg),
            LoadKind::Scalar(Ty::I64, Lane::I32, Signed) => I::I64Load32S(memarg),
            LoadKind::Scalar(Ty::I64, Lane::I32, Unsigned) => I::I64Load32U(memarg),
            LoadKind::Scalar(Ty::I64, Lane::I64, _) => I::I64Load(memarg),
            LoadKind::Scalar(Ty::F32, Lane::I32, _) => I::F32Load(memarg),
            LoadKind::Scalar(Ty::F64, Lane::I64, _) => I::F64Load(memarg),
            LoadKind::Extend(Lane::I16, Signed) => I::V128Load8x8S(memarg),
            LoadKind::Extend(Lane::I16, Unsigned) => I::V128Load8x8U(memarg),
            LoadKind::Extend(Lane::I32, Signed) => I::V128Load16x4S(memarg),
            LoadKind::Extend(Lane::I32, Unsigned) => I::V128Load16x4U(memarg),
            LoadKind::Extend(Lane::I64, Signed) => I::V128Load32x2S(memarg),
            LoadKind::Extend(Lane::I64, Unsigned) => I::V128Load32x2U(memarg),
            LoadKind::Splat(Lane::I8) => I::V128Load8Splat(memarg),
            LoadKind::Splat(Lane::I16) => I::V128Load16Splat(memarg),
            LoadKind::Splat(Lane::I32) => I::V128Load32Splat(memarg),
            LoadKind::Splat(Lane::I64) => I::V128Load64Splat(memarg),
            LoadKind::Zero(Lane::I32) => I::V128Load32Zero(memarg),
            LoadKind::Zero(Lane::I64) => I::V128Load64Zero(memarg),
            LoadKind::Lane(Lane::I8, lane) => I::V128Load8Lane { memarg, lane },
            LoadKind::Lane(Lane::I16, lane) => I::V128Load16Lane { memarg, lane },
            LoadKind::Lane(Lane::I32, lane) => I::V128Load32Lane { memarg, lane },
            LoadKind::Lane(Lane::I64, lane) => I::V128Load64Lane { memarg, lane },
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StoreKind {
    Vector,
    /// The low bytes of a scalar of the type.
    Scalar(Ty, Lane),
    Lane(Lane, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Store {
    pub kind: StoreKind,
    pub address: Address,
}

impl StoreKind {
    /// The bytes of the operand that are written.
    pub const fn written(self) -> std::ops::Range<usize> {
        match self {
            StoreKind::Vector => 0..16,
            StoreKind::Scalar(_, lane) => 0..lane.bytes(),
            StoreKind::Lane(lane, index) => index as usize * lane.bytes()..(index as usize + 1) * lane.bytes(),
        }
    }

    pub const fn operand(self) -> Ty {
        match self {
            StoreKind::Scalar(ty, _) => ty,
            _ => Ty::V128,
        }
    }
}

impl Store {
    /// The instruction, if wasm has one. It promises no alignment.
    pub fn instruction(self) -> Option<Instruction<'static>> {
        use Instruction as I;
        let memarg = self.address.argument();
        Some(match self.kind {
            StoreKind::Vector => I::V128Store(memarg),
            StoreKind::Scalar(Ty::I32, Lane::I8) => I::I32Store8(memarg),
            StoreKind::Scalar(Ty::I32, Lane::I16) => I::I32Store16(memarg),
            StoreKind::Scalar(Ty::I32, Lane::I32) => I::I32Store(memarg),
            StoreKind::Scalar(Ty::I64, Lane::I8) => I::I64Store8(memarg),
            StoreKind::Scalar(Ty::I64, Lane::I16) => I::I64Store16(memarg),
            StoreKind::Scalar(Ty::I64, Lane::I32) => I::I64Store32(memarg),
            StoreKind::Scalar(Ty::I64, Lane::I64) => I::I64Store(memarg),
            StoreKind::Scalar(Ty::F32, Lane::I32) => I::F32Store(memarg),
            StoreKind::Scalar(Ty::F64, Lane::I64) => I::F64Store(memarg),
            StoreKind::Lane(Lane::I8, lane) => I::V128Store8Lane { memarg, lane },
            StoreKind::Lane(Lane::I16, lane) => I::V128Store16Lane { memarg, lane },
            StoreKind::Lane(Lane::I32, lane) => I::V128Store32Lane { memarg, lane },
            StoreKind::Lane(Lane::I64, lane) => I::V128Store64Lane { memarg, lane },
            _ => return None,
        })
    }
}
