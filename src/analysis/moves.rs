//! Instructions that only move whole bytes, as a map from each result byte to its source.

use super::facts::Facts;
use crate::ir::{Conversion, Lane, LoadKind, NodeKind, Op, Shape, Shift, Sign};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Operand(u8),
    /// The bytes that a load reads.
    Memory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Zero,
    Copy(Source, u8),
    /// Eight copies of that byte's top bit.
    SignOf(Source, u8),
}

fn copy(operand: u8, byte: usize) -> Move {
    Move::Copy(Source::Operand(operand), byte as u8)
}

/// Byte `byte` of a lane that is extended from the `width` bytes at `start`.
fn extended(source: Source, start: usize, width: usize, sign: Sign, byte: usize) -> Move {
    match sign {
        _ if byte < width => Move::Copy(source, (start + byte) as u8),
        Sign::Signed => Move::SignOf(source, (start + width - 1) as u8),
        Sign::Unsigned => Move::Zero,
    }
}

pub fn is_move(kind: &NodeKind) -> bool {
    source_of(kind, 0).is_some()
}

/// Where byte `byte` of the result comes from, whatever the operands hold.
#[inline]
pub fn source_of(kind: &NodeKind, byte: usize) -> Option<Move> {
    const FIRST: Source = Source::Operand(0);
    Some(match *kind {
        NodeKind::Op(Op::Shuffle(ref mask)) => copy(mask[byte] / 16, usize::from(mask[byte] % 16)),
        NodeKind::Op(Op::Splat(lane)) => copy(0, lane.split(byte).1),
        NodeKind::Op(Op::Replace(lane, replaced)) => match lane.split(byte) {
            (index, within) if index == usize::from(replaced) => copy(1, within),
            _ => copy(0, byte),
        },
        NodeKind::Op(Op::Extract(lane, sign, index)) => {
            extended(FIRST, usize::from(index) * lane.bytes(), lane.bytes(), sign, byte)
        }
        NodeKind::Op(Op::Extend(lane, half, sign)) => {
            let ((index, within), width) = (lane.split(byte), lane.bytes() / 2);
            extended(FIRST, half.first_byte() + index * width, width, sign, within)
        }
        NodeKind::Op(Op::Convert(Conversion::Bits(sign), _, from)) => extended(FIRST, 0, from.bytes(), sign, byte),
        NodeKind::Op(Op::Convert(Conversion::SignExtendInPlace, _, from)) => {
            extended(FIRST, 0, from.bytes(), Sign::Signed, byte)
        }
        NodeKind::Load(load) => loaded(load.kind, byte),
        _ => return None,
    })
}

pub fn loaded(kind: LoadKind, byte: usize) -> Move {
    match kind {
        LoadKind::Vector => Move::Copy(Source::Memory, byte as u8),
        LoadKind::Scalar(_, lane, sign) => extended(Source::Memory, 0, lane.bytes(), sign, byte),
        LoadKind::Zero(lane) => extended(Source::Memory, 0, lane.bytes(), Sign::Unsigned, byte),
        LoadKind::Extend(lane, sign) => {
            let ((index, within), width) = (lane.split(byte), lane.bytes() / 2);
            extended(Source::Memory, index * width, width, sign, within)
        }
        LoadKind::Splat(lane) => Move::Copy(Source::Memory, lane.split(byte).1 as u8),
        LoadKind::Lane(lane, replaced) => match lane.split(byte) {
            (index, within) if index == usize::from(replaced) => Move::Copy(Source::Memory, within as u8),
            _ => copy(1, byte),
        },
    }
}

/// Byte `byte` of a swizzle by the constant `indices`.
pub fn swizzled(indices: u128, byte: usize) -> Move {
    match Lane::I8.get(indices, byte) {
        index @ 0..16 => copy(0, index as usize),
        _ => Move::Zero,
    }
}

/// Byte `byte` of a narrowing, if what is known of its `input` rules out that it saturates.
pub fn narrowed(to: Lane, sign: Sign, input: &Facts, byte: usize) -> Option<Move> {
    let ((index, within), from) = (to.split(byte % 8), to.doubled());
    let upper = from.ones() << to.bits() & from.ones();
    let evidence = if sign == Sign::Signed { input.repeats } else { input.zeros };
    (from.get(evidence, index) & upper == upper).then(|| copy(byte as u8 / 8, index * from.bytes() + within))
}

/// Byte `byte` of a shift by the constant `count`, unless it mixes bits of two bytes.
pub fn shifted(kind: Shift, shape: Shape, count: u32, byte: usize) -> Option<Move> {
    let (lane, width) = (shape.lane(), shape.lane().bytes());
    let count = (count & (lane.bits() - 1)) as usize;
    let within = lane.split(byte).1;
    let start = byte - within;
    if kind == Shift::Right(Sign::Signed) && 8 * within + count >= 8 * width - 1 {
        return Some(Move::SignOf(Source::Operand(0), (start + width - 1) as u8));
    }
    let bytes = count.is_multiple_of(8).then_some(count / 8)?;
    Some(match kind {
        Shift::Left if within < bytes => Move::Zero,
        Shift::Left => copy(0, byte - bytes),
        Shift::Right(sign) => extended(Source::Operand(0), start + bytes, width - bytes, sign, within),
        Shift::RotateLeft => copy(0, start + (within + width - bytes) % width),
        Shift::RotateRight => copy(0, start + (within + bytes) % width),
    })
}
