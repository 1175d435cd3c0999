//! Leading and trailing zeros of 32-bit lanes, from the exponent of a conversion to float.

use crate::analysis::Range;
use crate::engine::context::Cx;
use crate::ir::{Conversion, Int, Lane, Op, Shape, Shift, Sign, Value};

const LANE: Lane = Lane::I32;
const LOGICAL: Shift = Shift::Right(Sign::Unsigned);
const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
/// The exponent field of 1.0.
const BIAS: u64 = 127;

/// `kind` is `Clz` or `Ctz`, and `x` lies in `range`.
pub fn count_zeros(cx: &mut Cx, kind: Int, range: Range, x: Value) -> Value {
    let count = if kind == Int::Clz { leading(cx, range, x) } else { trailing(cx, x) };
    // Zero has no exponent.
    if range.contains(0) { cx.int_with(Int::Min(Sign::Unsigned), LANE, count, LANE.bits().into()) } else { count }
}

/// The sign and the exponent field of `x`, as a signed number, converted.
fn exponent(cx: &mut Cx, x: Value) -> Value {
    let float = cx.add(Op::Convert(Conversion::IntToFloat(Sign::Signed), Shape::Vector(Lane::F32), LANE), &[x]);
    cx.shift(LOGICAL, LANE, float, FRACTION_BITS)
}

fn leading(cx: &mut Cx, range: Range, mut x: Value) -> Value {
    // With a zero soon after the leading one, rounding cannot carry into the exponent.
    if range.max >> f32::MANTISSA_DIGITS > 0 {
        let lowered = cx.shift(LOGICAL, LANE, x, 1);
        x = cx.add(Op::AND_NOT, &[x, lowered]);
    }
    let (field, of_top_bit) = (exponent(cx, x), cx.splat(LANE, BIAS + 31));
    // A sign bit makes the field larger than that, and the difference zero.
    cx.int(Int::SubSat(Sign::Unsigned), Lane::I16, of_top_bit, field)
}

fn trailing(cx: &mut Cx, x: Value) -> Value {
    let negated = cx.int(Int::Neg, LANE, x, x);
    let lowest_bit = cx.add(Op::AND, &[x, negated]);
    let field = exponent(cx, lowest_bit);
    let field = cx.and(field, LANE.splat(0xff));
    cx.int_with(Int::Sub, LANE, field, BIAS)
}
