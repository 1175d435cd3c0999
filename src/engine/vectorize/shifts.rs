//! Shifts by a different count in each lane, which wasm SIMD lacks.

use super::division::{Bounded, multiply_high};
use super::lower::Chunk;
use crate::analysis::{Byte, Range};
use crate::engine::context::Cx;
use crate::engine::gather::gather;
use crate::ir::{Int, Lane, Op, Shift, Sign, Value};

/// x >> c = (x * 2^(most - c)) >> most, for variable counts
pub fn shift_right(cx: &mut Cx, lane: Lane, sign: Sign, chunk: Chunk, x: Value, counts: Value) -> Option<Value> {
    let last_bit = lane.bits() - 1;
    let (range, most) =
        (chunk.range(0, lane, sign), chunk.range(1, lane, Sign::Unsigned).max.min(last_bit.into()) as u32);
    let (counts, all_most) = (cx.and(counts, lane.splat(last_bit.into())), cx.splat(lane, most.into()));
    let exponents = cx.int(Int::Sub, lane, all_most, counts);
    let factors = Bounded { value: power_of_two(cx, lane, exponents, lane.bits())?, range: Range::new(1, 1 << most) };
    if range.min >= 0 || most < last_bit {
        let sign = if range.min >= 0 { Sign::Unsigned } else { sign };
        return multiply_high(cx, lane, sign, Bounded { value: x, range }, factors, most);
    }
    // The greatest factor is no signed number. But x >> c = !(!x >> c).
    let negative = cx.shift(Shift::Right(Sign::Signed), lane, x, last_bit);
    let folded = Bounded { value: cx.add(Op::XOR, &[x, negative]), range: Range::new(0, range.max.max(!range.min)) };
    let shifted = multiply_high(cx, lane, Sign::Unsigned, folded, factors, most)?;
    Some(cx.add(Op::XOR, &[shifted, negative]))
}

/// 1 << (exponent % modulus). Each byte looks up its own share, and a swizzle gives zero out of range.
pub fn power_of_two(cx: &mut Cx, lane: Lane, exponent: Value, modulus: u32) -> Option<Value> {
    let exponent = cx.and(exponent, lane.splat((modulus - 1).into()));
    let spread = std::array::from_fn(|byte| cx.origin(Byte::of(exponent, byte - lane.split(byte).1)));
    let spread = gather(cx, &spread, !0)?;
    let first_bits = cx.vector(Lane::I8.pack(|byte| 8 * lane.split(byte).1 as u64));
    let (table, indices) = (cx.vector(Lane::I8.pack(|bit| 1 << bit)), cx.int(Int::Sub, Lane::I8, spread, first_bits));
    Some(cx.add(Op::Swizzle, &[table, indices]))
}

pub fn shift_each(cx: &mut Cx, kind: Shift, lane: Lane, chunk: Chunk, value: Value) -> Option<Value> {
    const MOST_BLENDED: usize = 4;
    let counts = chunk.constants(lane, Sign::Unsigned)?;
    let mut distinct = counts.clone();
    distinct.sort_unstable();
    distinct.dedup();
    // x >> c = (x * 2^(most - c)) >> most
    if let (Shift::Right(sign), &[least, .., most]) = (kind, &distinct[..]) {
        let range = chunk.range(0, lane, sign);
        let has_room = lane != Lane::I64 && range.times(Range::new(1, 1 << (most - least))).fits(lane, sign);
        if distinct.len() > MOST_BLENDED || has_room && lane != Lane::I8 {
            let factors: Vec<_> = counts.iter().map(|count| 1 << (most - count)).collect();
            let factors = Bounded::constants(cx, lane, &factors)?;
            return multiply_high(cx, lane, sign, Bounded { value, range }, factors, most as u32);
        }
    }
    let shifted: Vec<_> = counts.iter().map(|&count| shift_or_rotate(cx, kind, lane, value, count as u32)).collect();
    let byte =
        |byte: usize| chunk.0[byte / lane.bytes()].map_or(Byte::Free, |_| Byte::of(shifted[byte / lane.bytes()], byte));
    let goal = std::array::from_fn(|index| cx.tracer().canonical(byte(index)));
    gather(cx, &goal, !0)
}

fn shift_or_rotate(cx: &mut Cx, kind: Shift, lane: Lane, value: Value, count: u32) -> Value {
    let left = match kind {
        Shift::RotateLeft => count,
        Shift::RotateRight => lane.bits() - count,
        _ => return cx.shift(kind, lane, value, count),
    };
    let (up, down) = (
        cx.shift(Shift::Left, lane, value, left),
        cx.shift(Shift::Right(Sign::Unsigned), lane, value, lane.bits() - left),
    );
    cx.add(Op::OR, &[up, down])
}
