//! A quick guess at whether redoing vector operations in narrower lanes can pay, to spare the attempt.

use super::idioms;
use super::lanes::{Element, Operation, result_lane};
use super::packer::bitwise;
use crate::analysis::ByteMap;
use crate::engine::context::Cx;
use crate::engine::gather::sources;
use crate::ir::{Lane, Op, Shift, Sign, Value};

const MOST_NODES: usize = 24;

/// Whether `goal` joins half-empty vectors, or takes the low bytes of an idiom or of lanes that
/// could be narrower.
pub fn is_promising(cx: &Cx, goal: &ByteMap) -> bool {
    let sources = sources(goal);
    sources.iter().take(2).any(|&node| {
        let wanted = goal
            .iter()
            .filter_map(|byte| byte.place())
            .filter(|place| place.0 == node)
            .fold(0u16, |set, place| set | 1 << place.1);
        let Some(lane) = result_lane(cx, node).or(bitwise(cx, node).map(|_| Lane::I32)) else { return false };
        let lanes = (0..lane.count()).map(|index| wanted >> (index * lane.bytes()) & ((1 << lane.bytes()) - 1));
        let used = lanes.clone().filter(|&bytes| bytes != 0).count();
        let Some(narrow) =
            Lane::of_bytes((lanes.fold(1, |all, bytes| all | bytes).ilog2() as usize + 1).next_power_of_two())
        else {
            return false;
        };
        let is_idiom = || {
            let operation = Operation::of(cx, Element { node, index: wanted.trailing_zeros() as usize / lane.bytes() });
            let views = [narrow, narrow.doubled()].into_iter().flat_map(|lane| Sign::BOTH.map(|sign| (lane, sign)));
            operation.is_some_and(|operation| {
                views
                    .into_iter()
                    .any(|(lane, sign)| idioms::view(cx, &operation, lane, sign).is_some_and(|view| view.is_idiom))
            })
        };
        sources.len() > 1 && 2 * used <= lane.count()
            || narrow.bytes() < lane.bytes() && may_pay(cx, node, narrow)
            || is_idiom()
    })
}

/// Each operation that can be narrowed saves an instruction, and each wide input costs about three
/// to narrow. So does the result, which is saved.
fn may_pay(cx: &Cx, node: Value, narrow: Lane) -> bool {
    const NARROWING: i32 = 3;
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
            || Sign::BOTH.into_iter().any(|sign| cx.facts(*arg).lane(lane, 0).fits(narrow, sign))
    };
    match op {
        Op::Shift(Shift::Left, _) | Op::ExtMul(..) => true,
        Op::Narrow(..) => false,
        Op::Int(kind, _) if kind.carries_upward() => true,
        Op::Float(..) | Op::FloatCompare(..) | Op::Convert(..) => false,
        _ => cx.graph[value].args.iter().all(fits),
    }
}
