//! The vector instructions for a recipe, once its operands are in vectors.

use super::counts::count_zeros;
use super::division::{divide, divide_each};
use super::recipe::{Recipe, View};
use super::saturation::tighten;
use super::shifts::{power_of_two, shift_each, shift_right};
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

    pub fn range(&self, operand: usize, lane: Lane, sign: Sign) -> Range {
        let range = |view: &View| {
            let known = view.parts[operand].known;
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
            _ => multiply(cx, lane, a, b),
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
                multiply(cx, lane, power, a)
            }
        }
        Recipe::Unscale(sign) => shift_right(cx, lane, sign, chunk, a, b)?,
        Recipe::DivideEach(kind) => divide_each(cx, kind, chunk, a, b)?,
        Recipe::CountZeros(kind) => count_zeros(cx, kind, chunk.range(0, lane, Sign::Unsigned), a),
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

/// Wasm has no product of bytes, so the even and the odd ones are multiplied apart, as 16-bit lanes.
pub fn multiply(cx: &mut Cx, lane: Lane, a: Value, b: Value) -> Value {
    if lane != Lane::I8 {
        return cx.int(Int::Mul, lane, a, b);
    }
    let greatest = |cx: &Cx, value| cx.range_within(value, lane, Sign::Unsigned, !0).max;
    if let Some(factor) = cx.splat_of(b, lane).filter(|&factor| i128::from(factor) * greatest(cx, a) < 256) {
        return cx.int_with(Int::Mul, Lane::I16, a, factor);
    }
    let (low, high) = (Lane::I16.splat(0x00ff), Lane::I16.splat(0xff00));
    let (odd_a, odd_b) = (cx.and(a, high), cx.shift(Shift::Right(Sign::Unsigned), Lane::I16, b, 8));
    let (even, odd) = (cx.int(Int::Mul, Lane::I16, a, b), cx.int(Int::Mul, Lane::I16, odd_a, odd_b));
    let even = cx.and(even, low);
    cx.add(Op::OR, &[even, odd])
}
