//! The vector instructions for a recipe, once its operands are in vectors.

use super::division::{divide, multiply_high};
use super::recipe::{Recipe, View};
use super::saturation::tighten;
use crate::analysis::{Byte, Range};
use crate::engine::context::Cx;
use crate::engine::gather::gather;
use crate::ir::{Conversion, Int, Lane, Op, Shape, Shift, Sign, Ty, Value};

/// The views in the lanes of one vector.
#[derive(Clone, Copy)]
pub struct Chunk<'a>(pub &'a [Option<&'a View>]);

impl Chunk<'_> {
    pub fn views(&self) -> impl Iterator<Item = &View> {
        self.0.iter().flatten().copied()
    }

    /// The second operand of each lane, if all are constant. Unused lanes repeat the first.
    pub fn constants(&self, lane: Lane, sign: Sign) -> Option<Vec<i128>> {
        let number = |view: &View| Some(lane.number(view.parts[1].number(sign)? as u64, sign));
        let first = number(self.views().next()?)?;
        self.0.iter().map(|view| view.map_or(Some(first), number)).collect()
    }

    /// The range of the first operand.
    pub fn range(&self, lane: Lane, sign: Sign) -> Range {
        let range = |view: &View| {
            let known = view.parts[0].known;
            Sign::BOTH
                .map(|read| known.range(read))
                .into_iter()
                .find(|range| range.fits(lane, sign))
                .unwrap_or(Range::of(lane, sign))
        };
        self.views().map(range).reduce(Range::hull).unwrap_or(Range::of(lane, sign))
    }
}

pub fn uniform(numbers: &[i128]) -> Option<i128> {
    numbers.iter().all(|&number| number == numbers[0]).then(|| numbers[0])
}

pub fn lower(cx: &mut Cx, recipe: Recipe, lane: Lane, chunk: Chunk, operands: &[Value]) -> Option<Value> {
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    Some(match recipe {
        Recipe::Direct(op) => cx.add(op, operands),
        Recipe::Boolean(op) => {
            let mask = cx.add(op, operands);
            cx.and(mask, lane.splat(1))
        }
        Recipe::Multiply => match chunk.constants(lane, Sign::Unsigned).as_deref().and_then(uniform) {
            Some(factor) if factor.count_ones() == 1 => cx.shift(Shift::Left, lane, a, factor.ilog2()),
            _ => (lane != Lane::I8).then(|| cx.int(Int::Mul, lane, a, b))?,
        },
        Recipe::Shift(kind, mut count) => {
            if cx.graph[count].ty == Some(Ty::I64) {
                count = cx
                    .add(Op::Convert(Conversion::Bits(Sign::Unsigned), Shape::Scalar(Lane::I32), Lane::I64), &[count]);
            }
            cx.add(Op::shift(kind, lane), &[a, count])
        }
        Recipe::ShiftEach(kind) => shift_each(cx, kind, lane, chunk, a)?,
        Recipe::Scale(own) => {
            let power = power_of_two(cx, lane, b, own.bits())?;
            if chunk.views().all(|view| view.parts[0].number(Sign::Signed) == Some(1)) {
                power
            } else {
                (lane != Lane::I8).then(|| cx.int(Int::Mul, lane, power, a))?
            }
        }
        Recipe::Divide(Int::Rem(sign)) => {
            let quotient = divide(cx, lane, sign, chunk, a)?;
            let multiple = lower(cx, Recipe::Multiply, lane, chunk, &[quotient, b])?;
            cx.int(Int::Sub, lane, a, multiple)
        }
        Recipe::Divide(kind) => {
            divide(cx, lane, if kind == Int::Div(Sign::Signed) { Sign::Signed } else { Sign::Unsigned }, chunk, a)?
        }
        Recipe::CountOnes => {
            let counts = cx.int(Int::Popcnt, Lane::I8, a, a);
            let wider = [Lane::I16, Lane::I32, Lane::I64].into_iter().filter(|&wider| wider <= lane);
            wider.into_iter().try_fold(counts, |counts, wider| add_pairs(cx, counts, wider, Sign::Unsigned))?
        }
        Recipe::Copysign => {
            let signs = cx.splat(lane, lane.sign_bit());
            cx.add(Op::Bitselect, &[b, a, signs])
        }
        Recipe::Distance(sign) => {
            let (greater, lesser) = (cx.int(Int::Max(sign), lane, a, b), cx.int(Int::Min(sign), lane, a, b));
            cx.int(Int::Sub, lane, greater, lesser)
        }
        Recipe::Saturate(fused, sign, bounds) => {
            let saturated = fused.map_or(a, |kind| cx.int(kind, lane, a, b));
            tighten(cx, saturated, lane, sign, bounds)
        }
    })
}

/// The sums of neighbouring lanes, in lanes of `to`.
pub fn add_pairs(cx: &mut Cx, value: Value, to: Lane, sign: Sign) -> Option<Value> {
    if to != Lane::I64 {
        return Some(cx.add(Op::AddPairs(to, sign), &[value]));
    }
    let width = to.halved().bytes();
    let [even, odd] = [0, width].map(|first| {
        let byte = |byte: usize| match to.split(byte) {
            (_, within) if within < width => Byte::of(value, first + byte),
            (_, within) => Byte::of(value, first + byte - within + width - 1).extension(sign),
        };
        let goal = std::array::from_fn(|index| cx.tracer().canonical(byte(index)));
        gather(cx, &goal, !0)
    });
    Some(cx.int(Int::Add, to, even?, odd?))
}

/// 1 << (exponent % modulus). Each byte looks up its own share, and a swizzle gives zero out of range.
fn power_of_two(cx: &mut Cx, lane: Lane, exponent: Value, modulus: u32) -> Option<Value> {
    let exponent = cx.and(exponent, lane.splat((modulus - 1).into()));
    let spread = std::array::from_fn(|byte| cx.origin(Byte::of(exponent, byte - lane.split(byte).1)));
    let spread = gather(cx, &spread, !0)?;
    let first_bits = cx.vector(Lane::I8.pack(|byte| 8 * lane.split(byte).1 as u64));
    let (table, indices) = (cx.vector(Lane::I8.pack(|bit| 1 << bit)), cx.int(Int::Sub, Lane::I8, spread, first_bits));
    Some(cx.add(Op::Swizzle, &[table, indices]))
}

fn shift_each(cx: &mut Cx, kind: Shift, lane: Lane, chunk: Chunk, value: Value) -> Option<Value> {
    const MOST_BLENDED: usize = 4;
    let counts = chunk.constants(lane, Sign::Unsigned)?;
    let mut distinct = counts.clone();
    distinct.sort_unstable();
    distinct.dedup();
    // x >> c = (x * 2^(most - c)) >> most
    if let (Shift::Right(sign), &[least, .., most]) = (kind, &distinct[..]) {
        let range = chunk.range(lane, sign);
        let has_room = lane != Lane::I64 && range.times(Range::new(1, 1 << (most - least))).fits(lane, sign);
        if distinct.len() > MOST_BLENDED || has_room && lane != Lane::I8 {
            let factors: Vec<_> = counts.iter().map(|count| 1 << (most - count)).collect();
            return multiply_high(cx, lane, sign, value, range, &factors, most as u32);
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
