//! Finds where a network of byte moves ends, so that the rules are offered it whole.

use super::context::{Cx, Expr};
use super::engine_idioms::is_step_of_sum;
use crate::analysis::bytes::demanded_bytes;
use crate::analysis::ladder::Step;
use crate::analysis::{ByteMap, moves};
use crate::ir::{Lane, NodeKind, Op, Value};

fn moves_bytes(cx: &Cx, value: Value) -> bool {
    let node = &cx.graph[value];
    moves::is_move(&node.kind) || matches!(node.op(), Some(Op::Narrow(..) | Op::Swizzle))
}

/// How many sweeps the root waits, so that its one reader can first be taken with it as a whole:
/// as a ladder or a pair of shifts, or after those, as a network.
pub fn sweeps_to_wait(cx: &Cx) -> u8 {
    let Some(reader) = cx.sole_reader(cx.root) else { return 0 };
    let is_byte_mask = |value| {
        cx.is(value, Op::AND)
            .is_some_and(|Expr { b, .. }| cx.constant(b).is_some_and(|bits| bits == Lane::I8.whole_lanes(bits)))
    };
    let is_part = |value| moves_bytes(cx, value) || is_byte_mask(value);
    let is_shift = |value| matches!(cx.graph[value].op(), Some(Op::Shift(_, shape)) if shape.is_vector());
    let is_ladder_step = || {
        Step::of(cx.graph, reader).is_some_and(|step| step.shuffle == cx.root && step.op.associative_family().is_some())
    };
    let may_join = is_part(cx.root) || is_shift(cx.root);
    if may_join && is_part(reader) { 2 } else { u8::from(may_join && is_shift(reader) || is_ladder_step()) }
}

/// See `Cx::root_bytes`.
pub fn root_bytes(cx: &Cx) -> Option<ByteMap> {
    let (root, node) = (cx.root, &cx.graph[cx.root]);
    let is_narrow_load = matches!(node.kind, NodeKind::Load(load) if load.kind.bytes() < 16 && node.is_vector());
    if !cx.origins.moves_bytes(root) && !is_narrow_load {
        return None;
    }
    let bytes = demanded_bytes(root, cx.demanded).map(|byte| cx.origin(byte));
    let is_network = matches!(node.kind, NodeKind::Op(Op::Narrow(..)) | NodeKind::Load(_))
        || bytes.iter().all(|byte| byte.source() != Some(root));
    (is_network && !is_step_of_sum(cx)).then_some(bytes)
}
