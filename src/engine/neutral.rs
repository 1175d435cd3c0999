//! Operations that change nothing where they are read.

use super::context::{Cx, Expr};
use crate::analysis::Range;
use crate::analysis::demand::operand_demand;
use crate::ir::{Int, Logic, NodeKind, Op, Shape, Shift, Sign, Value};

/// An operand that equals `expr` in the `demanded` bits.
pub fn equal_operand(cx: &Cx, expr: Expr, demanded: u128) -> Option<Value> {
    [Some(expr), expr.commuted()].into_iter().flatten().find_map(|expr| equal_in_order(cx, expr, demanded))
}

fn equal_in_order(cx: &Cx, Expr { op, a, b, c }: Expr, demanded: u128) -> Option<Value> {
    let all = |bits: u128| demanded & !bits == 0;
    let is_equal = match op {
        Op::Logic(Logic::And, _) => a == b || all(cx.facts(a).zeros | cx.facts(b).ones),
        Op::Logic(Logic::Or, _) => a == b || all(cx.facts(a).ones | cx.facts(b).zeros),
        Op::Logic(Logic::AndNot, _) => all(cx.facts(a).zeros | cx.facts(b).zeros),
        Op::Logic(Logic::Xor, _) => all(cx.facts(b).zeros),
        Op::Not => return cx.is(a, Op::Not).map(|inner| inner.a),
        Op::Bitselect if all(cx.facts(c).zeros) => return Some(b),
        Op::Bitselect => a == b || all(cx.facts(c).ones),
        Op::Int(Int::Add | Int::Sub | Int::AddSat(_) | Int::SubSat(_), _) => {
            cx.facts(b).zeros != 0 && operand_demand(&NodeKind::Op(op), demanded, |_| None)[1] & !cx.facts(b).zeros == 0
        }
        Op::Int(Int::Mul, shape) => cx.splat_of(b, shape.lane()) == Some(1),
        Op::Int(kind @ (Int::Min(sign) | Int::Max(sign)), Shape::Vector(lane)) => {
            let [x, y] = [a, b].map(|operand| cx.range_within(operand, lane, sign, demanded));
            a == b || if kind == Int::Min(sign) { x.max <= y.min } else { x.min >= y.max }
        }
        Op::Int(Int::Abs, Shape::Vector(lane)) => cx.range_within(a, lane, Sign::Signed, demanded).min >= 0,
        Op::Shift(kind, shape) => match (cx.constant(b)? as u32 % shape.lane().bits(), kind, shape) {
            (0, ..) => true,
            // (x << k) >> k is x in its low bits, and in all if the shift lost nothing.
            (count, Shift::Right(sign), Shape::Vector(lane)) => {
                let (x, _) = cx.shifted(a, Shift::Left, lane).filter(|&(_, left)| left == count)?;
                let kept = Range::of(lane, sign).map(|limit| limit >> count);
                let range = cx.range_within(x, lane, sign, demanded);
                let is_x = all(lane.splat(lane.ones() >> count)) || range.clamped(kept) == range;
                return (is_x || sign == Sign::Signed && cx.facts(x).is_mask(lane, demanded)).then_some(x);
            }
            _ => false,
        },
        _ => false,
    };
    is_equal.then_some(a)
}
