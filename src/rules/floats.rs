//! Float operations that x64 lacks, where what is known of the operands allows a cheap one.

use super::selects::as_select;
use crate::analysis::Range;
use crate::analysis::floats::Nan;
use crate::engine::context::{Cx, Expr};
use crate::ir::concrete::{float_bits, float_value};
use crate::ir::{Conversion, Float, Int, Lane, Op, Relation, Shape, Sign, Value};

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

/// trunc_sat(min(x, c)) = min(trunc_sat(x), trunc_sat(c)), where a NaN comes to the same
pub fn clamp_after_truncation(cx: &mut Cx, root: Expr) -> Option<Value> {
    const MOST_STEPS: usize = 4;
    let Op::Convert(Conversion::TruncSat(sign), Shape::Vector(to), lane @ Lane::F32) = root.op else { return None };
    let step = |value: Value| {
        let Expr { op: Op::Float(kind, shape), a, b, .. } = cx.expr(value)? else { return None };
        let (x, constant) = if cx.constant(a).is_some() { (b, a) } else { (a, b) };
        let limit = float_value(lane, cx.splat_of(constant, lane).filter(|_| shape == Shape::Vector(lane))?);
        let whole = Range::new(limit as i128, limit as i128).clamped(Range::of(to, sign)).min;
        let (extreme, from_nan) = match kind {
            Float::Add if limit == 0.0 => return Some((x, None)),
            Float::Min | Float::PMin => (Int::Min(sign), whole.min(0)),
            Float::Max | Float::PMax => (Int::Max(sign), whole.max(0)),
            _ => return None,
        };
        let drops_nan = constant == a && matches!(kind, Float::PMin | Float::PMax);
        let agrees =
            from_nan == if drops_nan { whole } else { 0 } || cx.tracer().float_range(x, lane).nan == Nan::Never;
        (agrees && !limit.is_nan()).then_some((x, Some((extreme, whole))))
    };
    let steps: Vec<_> = std::iter::successors(step(root.a), |&(x, _)| step(x)).take(MOST_STEPS).collect();
    let truncated = cx.add(root.op, &[steps.last()?.0]);
    let limits = steps.into_iter().rev().filter_map(|(_, limit)| limit);
    Some(limits.fold(truncated, |value, (extreme, limit)| cx.int_with(extreme, to, value, limit as u64)))
}

/// abs(x) < c ? trunc_sat(x) : 0 = trunc_sat(x), where only a NaN fails the test
pub fn needless_guard(cx: &mut Cx, root: Expr) -> Option<Value> {
    let (mask, [Some(truncated), otherwise]) = as_select(root)? else { return None };
    let Expr { op: Op::Convert(Conversion::TruncSat(_), Shape::Vector(_), lane @ Lane::F32), a: x, .. } =
        cx.expr(truncated)?
    else {
        return None;
    };
    let shape = Shape::Vector(lane);
    let is_test = |test: &Expr| {
        test.op == Op::FloatCompare(Relation::Lt, shape)
            && cx.is(test.a, Op::Float(Float::Abs, shape)).is_some_and(|magnitude| magnitude.a == x)
    };
    let limit = float_value(lane, cx.splat_of(cx.orders(mask).find(is_test)?.b, lane)?);
    let (range, is_zero) = (cx.tracer().float_range(x, lane), |value| cx.demanded & !cx.facts(value).zeros == 0);
    (-limit < range.min && range.max < limit && (range.nan == Nan::Never || otherwise.is_none_or(is_zero)))
        .then_some(truncated)
}

/// min(x, y) = pmin(x, y), which gives x if that is NaN or the two are equal
pub fn pseudo_extreme(cx: &mut Cx, root: Expr) -> Option<Value> {
    let Op::Float(kind @ (Float::Min | Float::Max), shape @ Shape::Vector(lane)) = root.op else { return None };
    let pseudo = Op::Float(if kind == Float::Min { Float::PMin } else { Float::PMax }, shape);
    let candidates = [(root.a, root.b), (root.b, root.a)].map(|(x, y)| {
        let y_range = Some(cx.tracer().float_range(y, lane)).filter(|range| range.nan == Nan::Never)?;
        let x_range = cx.tracer().float_range(x, lane);
        // A converted integer is never -0.
        let lacks_negative_zero = |value| {
            cx.constant(value) == Some(0)
                || matches!(cx.graph[value].op(), Some(Op::Convert(Conversion::IntToFloat(_), to, _)) if to == shape)
        };
        let wins_ties = x_range.excludes_zero()
            || y_range.excludes_zero()
            || lacks_negative_zero(if kind == Float::Min { y } else { x });
        // Adding a zero quiets a NaN, and adding +0 turns -0 into +0.
        let zero = match wins_ties {
            true => (x_range.nan == Nan::Any).then_some(-0.0),
            false => Some((kind == Float::Max && cx.constant(y) == Some(0)).then_some(0.0)?),
        };
        let extreme = cx.add(pseudo, &[x, y]);
        Some(zero.map_or(extreme, |zero| {
            let zero = cx.splat(lane, float_bits(lane, zero));
            cx.add(Op::Float(Float::Add, shape), &[extreme, zero])
        }))
    });
    cx.cheapest(candidates)
}
