//! Where each byte comes from, through any network of shuffles, extends, lane moves and masks.

use super::facts::Facts;
use super::moves::{self, Move, Source};
use crate::ir::{Graph, Int, LoadKind, Logic, NodeKind, Op, Relation, Shape, Sign, Value};

/// Enough for a chain of sixteen lane moves between other shuffles.
const LONGEST_TRACE: usize = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Byte {
    /// Nobody reads it.
    Free,
    Const(u8),
    Of(Value, u8),
    /// Eight copies of that byte's top bit.
    SignOf(Value, u8),
}

pub type ByteMap = [Byte; 16];

impl Byte {
    pub const ZERO: Byte = Byte::Const(0);

    pub fn of(value: Value, byte: usize) -> Byte {
        Byte::Of(value, byte as u8)
    }

    pub fn sign(self) -> Byte {
        match self {
            Byte::Const(bits) => Byte::Const(((bits as i8) >> 7) as u8),
            Byte::Of(value, byte) => Byte::SignOf(value, byte),
            other => other,
        }
    }

    /// The byte above this one in an extension.
    pub fn extension(self, sign: Sign) -> Byte {
        if sign == Sign::Signed { self.sign() } else { Byte::ZERO }
    }

    pub fn place(self) -> Option<(Value, usize)> {
        match self {
            Byte::Of(value, byte) | Byte::SignOf(value, byte) => Some((value, byte.into())),
            _ => None,
        }
    }

    pub fn source(self) -> Option<Value> {
        self.place().map(|(value, _)| value)
    }

    /// This byte, given that the byte it names is `origin`.
    pub fn redirected(self, origin: Byte) -> Byte {
        if matches!(self, Byte::SignOf(..)) { origin.sign() } else { origin }
    }
}

/// The bytes of `value` that have a `demanded` bit.
pub fn demanded_bytes(value: Value, demanded: u128) -> ByteMap {
    let demanded = demanded.to_le_bytes();
    std::array::from_fn(|byte| if demanded[byte] == 0 { Byte::Free } else { Byte::of(value, byte) })
}

#[derive(Clone, Copy)]
pub struct Tracer<'a> {
    pub graph: &'a Graph,
    pub facts: &'a [Facts],
}

impl Tracer<'_> {
    /// Follows a byte back through the nodes that `passes` admits.
    pub fn trace(self, mut byte: Byte, passes: &impl Fn(Value) -> bool) -> Byte {
        for _ in 0..LONGEST_TRACE {
            let Some((value, index)) = byte.place() else { return byte };
            match passes(value).then(|| self.step(value, index)).flatten() {
                Some(origin) => byte = byte.redirected(origin),
                None => break,
            }
        }
        self.canonical(byte)
    }

    /// One name for all bytes of a value that its facts show to be equal.
    #[inline]
    pub fn canonical(self, byte: Byte) -> Byte {
        let Some((value, mut index)) = byte.place() else { return byte };
        if let NodeKind::Load(load) = self.graph[value].kind
            && let LoadKind::Splat(lane) = load.kind
        {
            index %= lane.bytes();
        }
        let (facts, top) = (&self.facts[value.index()], 8 * index as u32 + 7);
        if facts.repeats == 0 && facts.known() == 0 {
            return byte.redirected(Byte::of(value, index));
        }
        let run_start = facts.run_start(top);
        match (byte, facts.byte(index)) {
            (_, Some(bits)) => byte.redirected(Byte::Const(bits)),
            (Byte::Of(..), None) if run_start > top - 7 => Byte::of(value, index),
            _ if facts.known() >> top & 1 == 1 => Byte::Const(if facts.ones >> top & 1 == 1 { 0xff } else { 0 }),
            _ => Byte::SignOf(value, (run_start / 8) as u8),
        }
    }

    pub fn canonical_bytes(self, value: Value) -> ByteMap {
        let facts = &self.facts[value.index()];
        let is_splat =
            matches!(self.graph[value].kind, NodeKind::Load(load) if matches!(load.kind, LoadKind::Splat(_)));
        match facts.repeats | facts.known() {
            0 if !is_splat => std::array::from_fn(|byte| Byte::of(value, byte)),
            _ => std::array::from_fn(|byte| self.canonical(Byte::of(value, byte))),
        }
    }

    /// A quick look: unless this holds, `step` finds nothing in any byte of `value`.
    pub fn may_move(self, value: Value) -> bool {
        let node = &self.graph[value];
        let has_known_bits = |operand: usize| self.facts[node.args[operand].index()].known() != 0;
        match node.kind {
            NodeKind::Op(Op::Logic(..)) => has_known_bits(0) || has_known_bits(1),
            NodeKind::Op(Op::Int(Int::Add, _)) => {
                has_known_bits(0) && has_known_bits(1) && (0..16).any(|byte| self.step(value, byte).is_some())
            }
            NodeKind::Op(Op::Bitselect) => has_known_bits(2),
            NodeKind::Op(Op::Compare(..) | Op::Shift(..)) => self.step(value, 15).is_some(),
            NodeKind::Op(Op::Narrow(..) | Op::Swizzle) => true,
            NodeKind::Load(load) => matches!(load.kind, LoadKind::Lane(..)),
            _ => moves::is_move(&node.kind),
        }
    }

    /// The operand byte, or the constant, that byte `byte` of `value` equals.
    pub fn step(self, value: Value, byte: usize) -> Option<Byte> {
        let node = &self.graph[value];
        let facts = |operand: usize| &self.facts[node.args[operand].index()];
        let same_byte = |operand: usize| Some(Byte::of(node.args[operand], byte));
        let beside = |neutral: u8| match (facts(0).byte(byte), facts(1).byte(byte)) {
            (_, Some(bits)) if bits == neutral => same_byte(0),
            (Some(bits), _) if bits == neutral => same_byte(1),
            _ => None,
        };
        let moved = match node.kind {
            NodeKind::Op(Op::Logic(Logic::And, _)) => return beside(0xff),
            NodeKind::Op(Op::Logic(Logic::Or | Logic::Xor, _)) => return beside(0),
            NodeKind::Op(Op::Logic(Logic::AndNot, _)) if facts(1).byte(byte) == Some(0) => return same_byte(0),
            NodeKind::Op(Op::Int(Int::Add, shape)) => {
                let lane = shape.lane();
                let cannot_carry = lane.get(facts(0).zeros | facts(1).zeros, lane.split(byte).0) == lane.ones();
                return beside(0).filter(|_| cannot_carry);
            }
            NodeKind::Op(Op::Bitselect) => match facts(2).byte(byte)? {
                0xff => return same_byte(0),
                0 => return same_byte(1),
                _ => return None,
            },
            NodeKind::Op(Op::Compare(Relation::Lt, Sign::Signed, Shape::Vector(lane))) if facts(1).zeros == !0 => {
                Move::SignOf(Source::Operand(0), (byte | (lane.bytes() - 1)) as u8)
            }
            NodeKind::Op(Op::Narrow(to, sign)) => moves::narrowed(to, sign, facts(byte / 8), byte)?,
            NodeKind::Op(Op::Swizzle) => moves::swizzled(self.graph.constant(node.args[1])?, byte),
            NodeKind::Op(Op::Shift(kind, shape)) => {
                moves::shifted(kind, shape, self.graph.constant(node.args[1])? as u32, byte)?
            }
            _ => moves::source_of(&node.kind, byte)?,
        };
        match moved {
            Move::Zero => Some(Byte::ZERO),
            Move::Copy(Source::Operand(operand), from) => Some(Byte::Of(node.args[usize::from(operand)], from)),
            Move::SignOf(Source::Operand(operand), from) => Some(Byte::SignOf(node.args[usize::from(operand)], from)),
            Move::Copy(Source::Memory, _) | Move::SignOf(Source::Memory, _) => None,
        }
    }
}
