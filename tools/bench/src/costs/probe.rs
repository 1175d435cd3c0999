//! One entry of the cost tables, as an instruction and its operands.

use std::fmt;

use wasm_encoder::Instruction;
use wasm_simd_opt::cost::shuffles::Operands;
use wasm_simd_opt::cost::{Counts, operations, shuffles};
use wasm_simd_opt::ir::memory::Memory;
use wasm_simd_opt::ir::{Address, Int, Lane, Load, LoadKind, Mask, Op, Sign, Store, StoreKind, Ty, table};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Probe {
    /// On operands that change with every iteration.
    Varying(Op),
    /// With a last operand that is a constant, set before the loop.
    ByConstant(Op, u128),
    Shuffle(Mask, Operands),
    /// A `v128.const` that is written inside the loop.
    Constant(u128),
    Load(LoadKind),
    Store(StoreKind),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Varying(Ty),
    /// The value of the first operand again.
    Repeated,
    Address,
    SetBeforeLoop(Ty, u128),
    WrittenInLoop(u128),
}

/// Reads the constant of a [`Probe::Constant`]: one instruction everywhere, which no engine folds.
const CARRIER: Op = Op::int(Int::Max(Sign::Signed), Lane::I16);

impl Probe {
    /// What the tables say.
    pub fn counts(self) -> Counts {
        match self {
            Self::Varying(Op::Swizzle) => operations::swizzle(None),
            Self::Varying(op @ Op::Shift(kind, shape)) if op.is_simd() => {
                operations::variable_shift(kind, shape.lane())
            }
            Self::ByConstant(Op::Swizzle, indices) => operations::swizzle(Some(indices)),
            Self::Varying(op) | Self::ByConstant(op, _) => operations::counts(op),
            Self::Shuffle(mask, operands) => shuffles::counts(mask, operands),
            Self::Constant(bits) => operations::constant(bits),
            Self::Load(kind) => operations::load_counts(kind),
            Self::Store(kind) => operations::store_counts(kind),
        }
    }

    /// How many of the instructions that it adds to a loop are not the entry's own.
    pub fn carriers(self) -> u8 {
        matches!(self, Self::Constant(_)).into()
    }

    /// The instruction, if wasm has one. An access to memory gets `offset`.
    pub fn instruction(self, offset: u64) -> Option<Instruction<'static>> {
        let address = Address { memory: Memory::default(), offset };
        match self {
            Self::Varying(op) | Self::ByConstant(op, _) => table::instruction(op),
            Self::Shuffle(mask, _) => table::instruction(Op::Shuffle(mask)),
            Self::Constant(_) => table::instruction(CARRIER),
            Self::Load(kind) => Load { kind, address }.instruction(),
            Self::Store(kind) => Store { kind, address }.instruction(),
        }
    }

    pub fn operands(self) -> Vec<Operand> {
        const VECTOR: Operand = Operand::Varying(Ty::V128);
        const ZERO: Operand = Operand::SetBeforeLoop(Ty::V128, 0);
        match self {
            Self::Varying(op) => (0..op.arity()).map(|index| Operand::Varying(op.operand(index))).collect(),
            Self::ByConstant(op, bits) => {
                vec![Operand::Varying(op.operand(0)), Operand::SetBeforeLoop(op.operand(1), bits)]
            }
            Self::Shuffle(_, Operands::Same) => vec![VECTOR, Operand::Repeated],
            Self::Shuffle(_, Operands::Distinct) => vec![VECTOR, VECTOR],
            Self::Shuffle(_, Operands::FirstZero) => vec![ZERO, VECTOR],
            Self::Shuffle(_, Operands::SecondZero) => vec![VECTOR, ZERO],
            Self::Constant(bits) => vec![VECTOR, Operand::WrittenInLoop(bits)],
            Self::Load(kind) => [Operand::Address, VECTOR][..kind.arity()].to_vec(),
            Self::Store(kind) => vec![Operand::Address, Operand::Varying(kind.operand())],
        }
    }

    pub fn result(self) -> Option<Ty> {
        match self {
            Self::Varying(op) | Self::ByConstant(op, _) => Some(op.result()),
            Self::Shuffle(..) | Self::Constant(_) => Some(Ty::V128),
            Self::Load(kind) => Some(kind.result()),
            Self::Store(_) => None,
        }
    }

    pub fn is_simd(self) -> bool {
        self.result() == Some(Ty::V128) || self.operands().contains(&Operand::Varying(Ty::V128))
    }
}

impl fmt::Display for Probe {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = |op| format!("{:?}", table::instruction(op).expect("every probe is an instruction"));
        match *self {
            Self::Varying(op @ Op::Select(_)) => write!(f, "{op:?}"),
            Self::Varying(op) => write!(f, "{}", name(op)),
            Self::ByConstant(op, bits) => write!(f, "{} by {bits:#x}", name(op)),
            Self::Shuffle(mask, operands) => {
                write!(f, "Shuffle {operands:?} {}", mask.map(|i| i.to_string()).join(","))
            }
            Self::Constant(bits) => write!(f, "Constant {bits:#034x}"),
            Self::Load(kind) => write!(f, "Load {kind:?}"),
            Self::Store(kind) => write!(f, "Store {kind:?}"),
        }
    }
}
