//! Constant folding, and operations that change nothing where they are read.

use crate::engine::context::{Cx, Expr};
use crate::engine::neutral::equal_operand;
use crate::ir::{Int, Op, Relation, Shape, Shift, Sign, Value};

/// op(constants) = constant, and so is any vector whose demanded bits are known
pub fn fold(cx: &mut Cx, root: Expr) -> Option<Value> {
    if !root.op.is_simd() || root.op.arity() == 0 {
        return None;
    }
    let facts = cx.facts(cx.root);
    let known = facts.exactly(cx.demanded).map(|_| facts.ones);
    let bits = cx.folded(root.op, &[root.a, root.b, root.c][..root.op.arity()]).or(known)?;
    Some(cx.add(Op::constant(root.op.result(), bits), &[]))
}

pub fn drop_operation(cx: &mut Cx, root: Expr) -> Option<Value> {
    let is_simd = root.op.is_simd() || cx.expr(root.a).is_some_and(|inner| inner.op.is_simd());
    is_simd.then(|| equal_operand(cx, root, cx.demanded))?
}

/// x - x = 0, x == x = -1, -(-x) = x, (x + y) - y = x, x + -y = x - y, max(x, y) - y = sub_sat(x, y)
pub fn cancel(cx: &mut Cx, Expr { op, a, b, .. }: Expr) -> Option<Value> {
    match op {
        Op::Compare(relation, _, Shape::Vector(_)) if a == b => {
            Some(cx.vector(if matches!(relation, Relation::Eq | Relation::Le | Relation::Ge) { !0 } else { 0 }))
        }
        Op::Int(Int::Sub, Shape::Vector(_)) if a == b => Some(cx.vector(0)),
        Op::Int(Int::Neg, _) => cx.is(a, op).map(|inner| inner.a),
        Op::Int(Int::Add, Shape::Vector(lane)) => {
            cx.is(b, Op::int(Int::Neg, lane)).map(|negation| cx.int(Int::Sub, lane, a, negation.a))
        }
        Op::Int(Int::Sub, Shape::Vector(lane)) => match cx.orders(a).find(|inner| inner.b == b)? {
            inner if inner.op == Op::int(Int::Add, lane) => Some(inner.a),
            inner => (inner.op == Op::int(Int::Max(Sign::Unsigned), lane))
                .then(|| cx.int(Int::SubSat(Sign::Unsigned), lane, inner.a, b)),
        },
        _ => None,
    }
}

/// (x + c) + d = x + (c + d), and so for any associative operation
pub fn combine_constants(cx: &mut Cx, root: Expr) -> Option<Value> {
    let is_associative = root.op.is_simd() && root.op.associative_family() == Some(root.op);
    cx.constant(root.b).filter(|_| is_associative)?;
    let inner = cx.orders(root.a).find(|inner| inner.op == root.op && cx.constant(inner.b).is_some())?;
    let combined = cx.add(root.op, &[inner.b, root.b]);
    Some(cx.add(root.op, &[inner.a, combined]))
}

/// (x << j) << k = x << (j + k), and likewise to the right
pub fn combine_shifts(cx: &mut Cx, root: Expr) -> Option<Value> {
    let Op::Shift(kind, Shape::Vector(lane)) = root.op else { return None };
    let (inner, outer_count) = cx.shifted(cx.root, kind, lane)?;
    let (x, inner_count) = cx.shifted(inner, kind, lane)?;
    let count = outer_count + inner_count;
    (count < lane.bits() || kind == Shift::Right(Sign::Signed))
        .then(|| cx.shift(kind, lane, x, count.min(lane.bits() - 1)))
}
