//! Comparisons and the masks that they make.

use crate::analysis::bits::Bit;
use crate::analysis::{Byte, Range};
use crate::engine::context::{Cx, Expr};
use crate::engine::gather::gather;
use crate::ir::{Int, Lane, Op, Relation, Shape, Shift, Sign, Value};

/// The comparison that holds exactly where `mask` does not.
pub fn opposite(cx: &mut Cx, mask: Value) -> Option<Value> {
    let Expr { op, a, b, .. } = cx.expr(mask)?;
    match op {
        Op::Compare(relation, sign, Shape::Vector(lane)) => {
            Some(cheapest_comparison(cx, relation.negated(), sign, lane, a, b, cx.demanded))
        }
        // With a NaN, no order holds, and neither does its opposite.
        Op::FloatCompare(relation, shape) if relation.is_equality() => {
            Some(cx.add(Op::FloatCompare(relation.negated(), shape), &[a, b]))
        }
        Op::Not => Some(a),
        _ => None,
    }
}

/// x64 has only `eq` and signed `gt`, and gets unsigned `le` and `ge` from `min` and `max`.
fn cheapest_comparison(
    cx: &mut Cx,
    relation: Relation,
    sign: Sign,
    lane: Lane,
    a: Value,
    b: Value,
    bits: u128,
) -> Value {
    if cx.constant(a).is_some() && cx.constant(b).is_none() {
        return cheapest_comparison(cx, relation.mirrored(), sign, lane, b, a, bits);
    }
    let is_small = |value| cx.range_within(value, lane, Sign::Signed, bits).min >= 0;
    let sign = if is_small(a) && is_small(b) { Sign::Signed } else { sign };
    let (other, step) = match (relation, sign) {
        (Relation::Le, Sign::Signed) => (Relation::Lt, 1),
        (Relation::Ge, Sign::Signed) => (Relation::Gt, -1),
        (Relation::Lt, Sign::Unsigned) => (Relation::Le, -1),
        (Relation::Gt, Sign::Unsigned) => (Relation::Ge, 1),
        _ => (relation, 0),
    };
    let limit = cx
        .splat_of(b, lane)
        .map(|limit| lane.number(limit, sign) + step)
        .filter(|&limit| Range::of(lane, sign).contains(limit));
    let (relation, b) = limit.map_or((relation, b), |limit| (other, cx.splat(lane, limit as u64)));
    cx.add(Op::compare(relation, sign, Shape::Vector(lane)), &[a, b])
}

/// x <u c = x <=u c - 1, and x <u y = x <s y where both top bits are clear
pub fn cheaper_comparison(cx: &mut Cx, root: Expr) -> Option<Value> {
    let Op::Compare(relation, sign, Shape::Vector(lane)) = root.op else { return None };
    let [x, y] = [root.a, root.b].map(|operand| cx.range(operand, lane, Sign::Signed));
    // x != c = x > c, where x is never below c.
    let (relation, sign) =
        if relation == Relation::Ne && x.min >= y.max { (Relation::Gt, Sign::Signed) } else { (relation, sign) };
    Some(cheapest_comparison(cx, relation, sign, lane, root.a, root.b, cx.demanded))
}

/// !(a < b) = a >= b, x & (a != b) = andnot(x, a == b), and a select by the opposite swaps its arms
pub fn invert(cx: &mut Cx, Expr { op, a, b, c }: Expr) -> Option<Value> {
    match op {
        Op::Not => opposite(cx, a),
        Op::XOR if cx.is_ones(b) => opposite(cx, a),
        Op::AND => opposite(cx, b).map(|mask| cx.add(Op::AND_NOT, &[a, mask])),
        Op::AND_NOT => opposite(cx, b).map(|mask| cx.add(Op::AND, &[a, mask])),
        Op::Bitselect => opposite(cx, c).map(|mask| cx.add(Op::Bitselect, &[b, a, mask])),
        _ => None,
    }
}

/// (x < 0) | (y < 0) = (x | y) < 0, and so for any logic
pub fn join_signs(cx: &mut Cx, root: Expr) -> Option<Value> {
    let is_sign = |test: &Expr| {
        matches!(test.op, Op::Compare(Relation::Lt, Sign::Signed, Shape::Vector(_))) && cx.constant(test.b) == Some(0)
    };
    let [x, y] = [root.a, root.b].map(|mask| cx.orders(mask).find(is_sign));
    let (x, y) = x.zip(y).filter(|(x, y)| x.op == y.op && matches!(root.op, Op::Logic(..)))?;
    let joined = cx.add(root.op, &[x.a, y.a]);
    Some(cx.add(x.op, &[joined, x.b]))
}

/// An operation that only copies one bit of each lane about is that bit's source, wherever the
/// source has the bit in all places that are read: `lt_s 0` before `bitmask`, `ne 0` of a mask.
pub fn skip_conversion(cx: &mut Cx) -> Option<Value> {
    let root = cx.orders(cx.root).find(|root| cx.constant(root.b).is_some())?;
    let lane = match root.op {
        Op::Compare(_, _, Shape::Vector(lane)) if cx.constant(root.b) == Some(0) => lane,
        Op::Shift(Shift::Left | Shift::Right(_), Shape::Vector(lane)) => lane,
        _ => return None,
    };
    let own = *cx.facts(cx.root);
    let lanes = (0..lane.count()).map(|index| cx.demanded & lane.put(!0, index)).filter(|&read| read != 0);
    let mut sources = None;
    for read in lanes {
        let (lowest, highest) = (read.trailing_zeros(), read.ilog2());
        let bit = (own.run_start(highest) <= lowest).then(|| cx.tracer().bit(cx.root, lowest))?;
        let nearby = std::iter::successors(Some(root.a), |&value| {
            cx.expr(value).filter(|expr| expr.op.arity() > 0).map(|expr| expr.a)
        })
        .take(3);
        let has_it = |&(value, is_inverted): &(Value, bool)| {
            cx.graph[value].is_vector()
                && cx.facts(value).run_start(highest) <= lowest
                && cx.tracer().bit(value, lowest).inverted_if(is_inverted) == bit
        };
        sources
            .get_or_insert_with(|| nearby.flat_map(|value| [(value, false), (value, true)]).collect::<Vec<_>>())
            .retain(has_it);
    }
    let candidates: Vec<_> = sources?
        .into_iter()
        .map(|(value, is_inverted)| match is_inverted {
            true => opposite(cx, value).or_else(|| Some(cx.add(Op::Not, &[value]))),
            false => Some(value),
        })
        .collect();
    cx.cheapest(candidates)
}

/// x + (mask & 1) = x - mask
pub fn count_by_subtracting(cx: &mut Cx, root: Expr) -> Option<Value> {
    let Op::Int(kind @ (Int::Add | Int::Sub), Shape::Vector(lane)) = root.op else { return None };
    if cx.facts(root.b).zeros == 0 || cx.range(root.b, lane, Sign::Signed) != Range::new(0, 1) {
        return None;
    }
    let mut goal = [Byte::Free; 16];
    for (index, bytes) in
        goal.chunks_mut(lane.bytes()).enumerate().filter(|&(index, _)| lane.get(cx.demanded, index) != 0)
    {
        let Bit::Of { value, position, is_inverted: false } = cx.tracer().bit(root.b, index as u32 * lane.bits())
        else {
            return None;
        };
        let is_sign = cx.facts(value).run_start(position | 7) == position;
        bytes.fill(is_sign.then(|| cx.tracer().canonical(Byte::of(value, position as usize / 8).sign()))?);
    }
    let mask = gather(cx, &goal, !0)?;
    Some(cx.int(if kind == Int::Add { Int::Sub } else { Int::Add }, lane, root.a, mask))
}
