//! Float operations that x64 lacks, where what is known of the operands allows a cheap one.

use crate::analysis::floats::Nan;
use crate::engine::context::{Cx, Expr};
use crate::ir::concrete::float_bits;
use crate::ir::{Conversion, Float, Int, Lane, Op, Shape, Sign, Value};

/// convert_u(x) = convert_s(x), where the top bit is clear
pub fn signed_conversion(cx: &mut Cx, root: Expr) -> Option<Value> {
    let Op::Convert(Conversion::IntToFloat(Sign::Unsigned), to @ Shape::Vector(lane), from) = root.op else {
        return None;
    };
    let read = from.pack(|index| if index < lane.count() && lane.get(cx.demanded, index) != 0 { !0 } else { 0 });
    let is_small = cx.range_within(root.a, from, Sign::Signed, read).min >= 0;
    is_small.then(|| cx.add(Op::Convert(Conversion::IntToFloat(Sign::Signed), to, from), &[root.a]))
}

/// max(trunc_sat_s(x), 0), which is trunc_sat_u(x) up to 2^31 - 1.
fn truncated_as_signed(cx: &mut Cx, unsigned: Value) -> Option<Value> {
    let Expr { op: Op::Convert(Conversion::TruncSat(Sign::Unsigned), to @ Shape::Vector(_), from), a, .. } =
        cx.expr(unsigned)?
    else {
        return None;
    };
    let signed = cx.add(Op::Convert(Conversion::TruncSat(Sign::Signed), to, from), &[a]);
    Some(if cx.tracer().float_range(a, from).min > -1.0 {
        signed
    } else {
        cx.int_with(Int::Max(Sign::Signed), Lane::I32, signed, 0)
    })
}

/// trunc_sat_u(x) = max(trunc_sat_s(x), 0), where x or a minimum after it stays below 2^31
pub fn signed_truncation(cx: &mut Cx, root: Expr) -> Option<Value> {
    match root.op {
        Op::Convert(_, _, from) if from.is_float() && cx.tracer().float_range(root.a, from).max < 2f64.powi(31) => {
            truncated_as_signed(cx, cx.root)
        }
        Op::Int(Int::Min(Sign::Unsigned), Shape::Vector(Lane::I32))
            if cx.range(root.b, Lane::I32, Sign::Signed).min >= 0 =>
        {
            truncated_as_signed(cx, root.a).map(|signed| cx.add(root.op, &[signed, root.b]))
        }
        _ => None,
    }
}

/// trunc_sat(x) = bits(trunc(x) + 1.5 * 2^23) - bits(1.5 * 2^23), for a small x that is no NaN
pub fn truncation_by_bias(cx: &mut Cx, root: Expr) -> Option<Value> {
    const BIAS: f64 = (3 << 22) as f64;
    let Op::Convert(Conversion::TruncSat(sign), Shape::Vector(_), lane @ Lane::F32) = root.op else { return None };
    let range = cx.tracer().float_range(root.a, lane);
    let least = if sign == Sign::Signed { -BIAS / 3.0 } else { -1.0 };
    if range.nan != Nan::Never || range.min <= least || range.max >= BIAS / 3.0 {
        return None;
    }
    let whole =
        if range.is_integral { root.a } else { cx.add(Op::Float(Float::Trunc, Shape::Vector(lane)), &[root.a]) };
    let bias = cx.splat(lane, float_bits(lane, BIAS));
    let biased = cx.add(Op::Float(Float::Add, Shape::Vector(lane)), &[whole, bias]);
    Some(cx.int(Int::Sub, Lane::I32, biased, bias))
}

/// min(x, y) = pmin(x, y), where neither is NaN and they are not both zero
pub fn pseudo_extreme(cx: &mut Cx, root: Expr) -> Option<Value> {
    let Op::Float(kind @ (Float::Min | Float::Max), shape @ Shape::Vector(lane)) = root.op else { return None };
    let [x, y] = [root.a, root.b].map(|operand| cx.tracer().float_range(operand, lane));
    // A converted integer is never -0, so two zeros are then the same.
    let has_plain_zero = |value| {
        cx.constant(value) == Some(0)
            || matches!(cx.graph[value].op(), Some(Op::Convert(Conversion::IntToFloat(_), to, _)) if to == shape)
    };
    let is_decided = x.excludes_zero() || y.excludes_zero() || has_plain_zero(root.a) && has_plain_zero(root.b);
    let pseudo = if kind == Float::Min { Float::PMin } else { Float::PMax };
    (is_decided && x.nan == Nan::Never && y.nan == Nan::Never)
        .then(|| cx.add(Op::Float(pseudo, shape), &[root.a, root.b]))
}
