//! The kinds of node by which rules are found.

use crate::ir::{Int, LoadKind, Node, NodeKind, Op, StoreKind};

#[derive(Clone, Copy)]
pub enum Opcode {
    Const,
    /// Integer `add` and `sub`.
    Sum,
    /// Integer `mul` and `extmul`.
    Product,
    /// Integer `min` and `max`.
    Extreme,
    OtherInt,
    Float,
    /// With `not` and `bitselect`.
    Logic,
    Shift,
    Compare,
    Convert,
    Select,
    Splat,
    Extract,
    /// Shuffles, swizzles, extends, narrows and `replace_lane`.
    Move,
    /// `extadd_pairwise` and `dot`.
    Pairwise,
    /// `any_true`, `all_true` and `bitmask`.
    LaneTest,
    /// Of less than a whole vector.
    NarrowLoad,
    NarrowStore,
}

impl Opcode {
    const COUNT: usize = Opcode::NarrowStore as usize + 1;

    fn of(kind: &NodeKind) -> Option<Opcode> {
        let op = match kind {
            NodeKind::Op(op) => op,
            NodeKind::Load(load) if load.kind != LoadKind::Vector => return Some(Opcode::NarrowLoad),
            NodeKind::Store(store) if store.kind != StoreKind::Vector => return Some(Opcode::NarrowStore),
            _ => return None,
        };
        Some(match op {
            Op::Const(..) => Opcode::Const,
            Op::Int(Int::Add | Int::Sub, _) => Opcode::Sum,
            Op::Int(Int::Mul, _) | Op::ExtMul(..) => Opcode::Product,
            Op::Int(Int::Min(_) | Int::Max(_), _) => Opcode::Extreme,
            Op::Int(..) => Opcode::OtherInt,
            Op::Float(..) => Opcode::Float,
            Op::Logic(..) | Op::Not | Op::Bitselect => Opcode::Logic,
            Op::Shift(..) => Opcode::Shift,
            Op::Compare(..) | Op::FloatCompare(..) | Op::IsZero(_) => Opcode::Compare,
            Op::Convert(..) => Opcode::Convert,
            Op::Select(_) => Opcode::Select,
            Op::Splat(_) => Opcode::Splat,
            Op::Extract(..) => Opcode::Extract,
            Op::Shuffle(_) | Op::Swizzle | Op::Extend(..) | Op::Narrow(..) | Op::Replace(..) => Opcode::Move,
            Op::AddPairs(..) | Op::Dot => Opcode::Pairwise,
            Op::AnyTrue | Op::AllTrue(_) | Op::Bitmask(_) => Opcode::LaneTest,
        })
    }
}

/// A set of opcodes, for those that give a vector and for the others apart.
#[derive(Clone, Copy)]
pub struct Roots(u64);

impl Roots {
    pub(super) const SLOTS: usize = 2 * Opcode::COUNT;

    pub const fn and(self, other: Roots) -> Roots {
        Roots(self.0 | other.0)
    }

    pub(super) fn has(self, slot: usize) -> bool {
        self.0 >> slot & 1 == 1
    }

    /// The place of `node` in any set, if rules can be written for it.
    pub(super) fn slot(node: &Node) -> Option<usize> {
        Some(Opcode::of(&node.kind)? as usize + if node.is_vector() { Opcode::COUNT } else { 0 })
    }
}

/// Nodes that give a scalar, or nothing.
pub const fn scalar(opcodes: &[Opcode]) -> Roots {
    match opcodes {
        [] => Roots(0),
        [first, rest @ ..] => Roots(1 << *first as usize).and(scalar(rest)),
    }
}

/// Nodes that give a vector.
pub const fn vector(opcodes: &[Opcode]) -> Roots {
    Roots(scalar(opcodes).0 << Opcode::COUNT)
}
