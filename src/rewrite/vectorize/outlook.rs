//! A quick guess at whether redoing vector operations in narrower lanes can pay, to spare the attempt.

use super::lanes::result_lane;
use super::packer::bitwise;
use crate::ir::{Int, Lane, Op, Shift, Sign, Value};
use crate::rewrite::context::Cx;

const MOST_NODES: usize = 24;

/// Each operation that can be narrowed saves an instruction, and each wide input costs about three
/// to narrow. So does the result, which is saved.
pub fn may_pay(cx: &Cx, node: Value, needed_bytes: usize) -> bool {
    const NARROWING: i32 = 3;
    let Some(narrow) = Lane::of_bytes(needed_bytes.next_power_of_two()) else { return true };
    let (mut balance, mut pending, mut seen) = (NARROWING, vec![node], 0);
    while let Some(value) = pending.pop().filter(|_| seen < MOST_NODES) {
        seen += 1;
        let node = &cx.graph[value];
        let is_free = !node.is_vector() || cx.constant(value).is_some();
        if is_free || cx.origins.moves_bytes(value) && result_lane(cx, value).is_none() {
            continue;
        }
        if can_narrow(cx, value, narrow) && (seen == 1 || cx.is_private(value)) {
            balance += 1;
            pending.extend(&node.args);
        } else {
            balance -= NARROWING;
        }
    }
    balance > 0
}

fn can_narrow(cx: &Cx, value: Value, narrow: Lane) -> bool {
    let (Some(op), Some(lane)) = (cx.graph[value].op(), result_lane(cx, value)) else {
        return bitwise(cx, value).is_some();
    };
    let fits = |arg: &Value| {
        !cx.graph[*arg].is_vector()
            || Sign::BOTH.into_iter().any(|sign| cx.facts(*arg).lane(lane, 0).fits(narrow.doubled(), sign))
    };
    match op {
        Op::Int(Int::Min(_) | Int::Max(_), _) | Op::Shift(Shift::Left, _) | Op::ExtMul(..) | Op::Narrow(..) => true,
        Op::Int(kind, _) if kind.carries_upward() => true,
        Op::Float(..) | Op::FloatCompare(..) | Op::Convert(..) => false,
        _ => cx.graph[value].args.iter().all(fits),
    }
}
