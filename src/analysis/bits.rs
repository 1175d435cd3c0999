//! Where single bits come from, through shifts, masks and moves of bytes.

use super::bytes::{Byte, Tracer};
use crate::ir::{Int, Logic, NodeKind, Op, Relation, Shape, Shift, Sign, Value};

const LONGEST_TRACE: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bit {
    Const(bool),
    /// Of the bits that are known to be equal, the lowest.
    Of {
        value: Value,
        position: u32,
        is_inverted: bool,
    },
}

impl Bit {
    pub fn inverted_if(self, condition: bool) -> Bit {
        match self {
            Bit::Const(bit) => Bit::Const(bit != condition),
            Bit::Of { value, position, is_inverted } => {
                Bit::Of { value, position, is_inverted: is_inverted != condition }
            }
        }
    }
}

impl Tracer<'_> {
    /// The first source of a bit.
    pub fn bit(self, value: Value, position: u32) -> Bit {
        self.bit_within(value, position, LONGEST_TRACE)
    }

    /// The one bit that says whether `width` bits of `value` from `lowest` up are not all zero.
    pub fn truth(self, value: Value, lowest: u32, width: u32) -> Option<Bit> {
        self.truth_within(value, lowest, width, LONGEST_TRACE)
    }

    fn truth_within(self, value: Value, lowest: u32, width: u32, steps: usize) -> Option<Bit> {
        let facts = &self.facts[value.index()];
        let mut open = (lowest..lowest + width).filter(|position| facts.zeros >> position & 1 == 0);
        let Some(first) = open.next() else { return Some(Bit::Const(false)) };
        open.all(|position| facts.run_start(position) <= first).then(|| self.bit_within(value, first, steps))
    }

    fn bit_within(self, mut value: Value, mut position: u32, steps: usize) -> Bit {
        let mut is_inverted = false;
        for left in (0..steps).rev() {
            let (node, facts) = (&self.graph[value], &self.facts[value.index()]);
            if facts.known() >> position & 1 == 1 {
                return Bit::Const((facts.ones >> position & 1 == 1) != is_inverted);
            }
            let known =
                |operand: usize| self.facts[node.args[operand].index()].exactly(1 << position).map(|bits| bits != 0);
            let tested = |lowest, width, is_zero| {
                Some(self.truth_within(node.args[0], lowest, width, left)?.inverted_if(is_zero != is_inverted))
            };
            let (operand, from, flips) = match node.kind {
                NodeKind::Op(Op::Not) => (0, position, true),
                NodeKind::Op(Op::Logic(kind, _)) => match (kind, known(0), known(1)) {
                    (Logic::Xor, _, Some(bit)) => (0, position, bit),
                    (Logic::Xor, Some(bit), _) => (1, position, bit),
                    (Logic::And, _, Some(true)) | (Logic::Or | Logic::AndNot, _, Some(false)) => (0, position, false),
                    (Logic::And | Logic::AndNot, Some(true), _) | (Logic::Or, Some(false), _) => {
                        (1, position, kind == Logic::AndNot)
                    }
                    _ => break,
                },
                NodeKind::Op(Op::Int(Int::Add, shape)) => {
                    let [a, b] = [0, 1].map(|operand| self.facts[node.args[operand].index()].zeros);
                    let cannot_carry = (a | b) & shape.ty().all_bits() == shape.ty().all_bits();
                    if cannot_carry { (usize::from(known(0) == Some(false)), position, false) } else { break }
                }
                // x - mask = x | (mask & 1), where x is even.
                NodeKind::Op(Op::Int(Int::Sub, Shape::Scalar(lane))) => {
                    let [x, mask] = [0, 1].map(|operand| &self.facts[node.args[operand].index()]);
                    if x.zeros & 1 == 1 && mask.is_mask(lane, 1) {
                        (usize::from(position == 0), position, false)
                    } else {
                        break;
                    }
                }
                NodeKind::Op(Op::Shift(kind, shape)) if let Some(count) = self.graph.constant(node.args[1]) => {
                    let bits = shape.lane().bits();
                    let (count, within) = (count as u32 % bits, position % bits);
                    match kind {
                        Shift::Left if within >= count => (0, position - count, false),
                        Shift::Right(sign) if sign == Sign::Signed || within + count < bits => {
                            (0, position - within + (within + count).min(bits - 1), false)
                        }
                        _ => break,
                    }
                }
                // A scalar outside every lane has no facts, and so not the ones that say this.
                NodeKind::Op(Op::IsZero(_) | Op::Compare(_, _, Shape::Scalar(_))) if position > 0 => {
                    return Bit::Const(is_inverted);
                }
                NodeKind::Op(Op::Bitmask(lane)) => (0, (position + 1) * lane.bits() - 1, false),
                NodeKind::Op(Op::IsZero(lane)) => match tested(0, lane.bits(), true) {
                    Some(bit) => return bit,
                    None => break,
                },
                NodeKind::Op(Op::Compare(relation, sign, shape)) if self.graph.constant(node.args[1]) == Some(0) => {
                    let bits = shape.lane().bits();
                    let lowest = if let Shape::Vector(_) = shape { position / bits * bits } else { 0 };
                    match (relation, sign) {
                        (Relation::Lt | Relation::Ge, Sign::Signed) => (0, lowest + bits - 1, relation == Relation::Ge),
                        (Relation::Eq | Relation::Ne, _)
                            if let Some(bit) = tested(lowest, bits, relation == Relation::Eq) =>
                        {
                            return bit;
                        }
                        _ => break,
                    }
                }
                _ => {
                    (value, position) = match self.step(value, position as usize / 8) {
                        Some(Byte::Of(from, byte)) => (from, 8 * u32::from(byte) + position % 8),
                        Some(Byte::SignOf(from, byte)) => (from, 8 * u32::from(byte) + 7),
                        _ => break,
                    };
                    continue;
                }
            };
            (value, position, is_inverted) = (node.args[operand], from, is_inverted != flips);
        }
        Bit::Of { value, position: self.facts[value.index()].run_start(position), is_inverted }
    }
}
