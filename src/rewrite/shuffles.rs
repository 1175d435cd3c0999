//! Any network of shuffles, extends, narrows, lane moves and byte masks is one map of bytes. These
//! rules find that map, and ask the search for the cheapest way to the bytes that are read.

use super::Freedom;
use super::context::{Cx, Expr};
use super::gather::{canonical_bytes, gather, sources};
use super::search::best_mask;
use crate::analysis::bytes::demanded_bytes;
use crate::analysis::moves;
use crate::analysis::totals::ladder_step;
use crate::analysis::{Byte, ByteMap};
use crate::cost::shuffles::Operands;
use crate::ir::{Float, Lane, NodeKind, Op, Sign, Store, StoreKind, Ty, Value};

fn moves_bytes(cx: &Cx, value: Value) -> bool {
    let node = &cx.graph[value];
    moves::is_move(&node.kind) || matches!(node.op(), Some(Op::Narrow(..) | Op::Swizzle))
}

/// Whether the root only moves bytes for one reader that also does.
pub fn is_inside_network(cx: &Cx) -> bool {
    let is_byte_mask = |value| {
        cx.is(value, Op::AND)
            .is_some_and(|Expr { b, .. }| cx.constant(b).is_some_and(|bits| bits == Lane::I8.whole_lanes(bits)))
    };
    let is_part = |value| moves_bytes(cx, value) || is_byte_mask(value);
    is_part(cx.root) && cx.sole_reader(cx.root).is_some_and(is_part)
}

/// See `Cx::root_bytes`.
pub fn root_bytes(cx: &Cx) -> Option<ByteMap> {
    let (root, node) = (cx.root, &cx.graph[cx.root]);
    if !node.is_vector() || cx.constant(root).is_some() {
        return None;
    }
    let bytes = demanded_bytes(root, cx.demanded);
    let is_moved = |byte: &Byte| {
        byte.place()
            .is_none_or(|(_, index)| cx.tracer().step(root, index).is_some() || cx.facts(root).byte(index).is_some())
    };
    let is_network =
        matches!(node.kind, NodeKind::Op(Op::Narrow(..)) | NodeKind::Load(_)) || bytes.iter().all(is_moved);
    (is_network && !is_step_of_sum(cx)).then(|| bytes.map(|byte| cx.origin(byte)))
}

/// A step of a sum must stay one shuffle of its input, for V8 to see the ladder on arm64.
fn is_step_of_sum(cx: &Cx) -> bool {
    let (Some(Expr { op: Op::Shuffle(mask), a, .. }), Some(reader)) = (cx.expr(cx.root), cx.sole_reader(cx.root))
    else {
        return false;
    };
    let folds_floats = matches!(cx.graph[reader].op(), Some(Op::Float(Float::Add, _)))
        && cx.graph[reader].args.iter().any(|&arg| cx.graph.resolve(arg) == a)
        && (0..16).all(|byte| Lane::I8.get(cx.demanded, byte) == 0 || (byte + 1..16).contains(&mask[byte].into()));
    folds_floats || ladder_step(cx.graph, &cx.demand, reader).is_some_and(|step| step.shuffle == cx.root)
}

/// The cheapest one shuffle of `value` with these indices.
pub fn single_shuffle(cx: &mut Cx, value: Value, indices: [Option<u8>; 16]) -> Option<Value> {
    let (_, mask) =
        best_mask(&cx.prices(), &indices.map(|index| index.map_or(!0, |index| 1 << index)), Operands::Same)?;
    Some(cx.add(Op::Shuffle(mask), &[value, value]))
}

/// A shuffle's unread bytes may be anything. This is for shuffles that must stay shuffles.
pub fn refill(cx: &mut Cx, root: Expr) -> Option<Value> {
    let Expr { op: Op::Shuffle(mask), a, b, .. } = root else { return None };
    let indices: [_; 16] = std::array::from_fn(|byte| (Lane::I8.get(cx.demanded, byte) != 0).then_some(mask[byte]));
    let keeps_shape = is_step_of_sum(cx);
    if cx.settings.freedom == Freedom::Full {
        return keeps_shape.then(|| single_shuffle(cx, a, indices))?;
    }
    let bytes = [a, b].map(|operand| canonical_bytes(cx, operand));
    let bytes = bytes.as_flattened();
    let same_as = |index: u8| {
        (0..32)
            .filter(|&other| other == index || !keeps_shape && bytes[usize::from(other)] == bytes[usize::from(index)])
            .fold(0, |set, other| set | 1 << other)
    };
    let (_, mask) =
        best_mask(&cx.prices(), &indices.map(|index| index.map_or(!0, same_as)), Operands::of(cx.graph, a, b))?;
    Some(cx.add_node(NodeKind::Op(Op::Shuffle(mask)), &[a, b], cx.site()))
}

/// The root's bytes, traced as far as can be, through its private operands, and one step.
fn byte_maps(cx: &Cx, bytes: ByteMap, start: Value) -> Vec<ByteMap> {
    let traced = |passes: &dyn Fn(Value) -> bool| bytes.map(|byte| cx.tracer().trace(byte, &passes));
    let near = traced(&|value| value == start);
    let far = traced(&|_| true);
    let mut maps =
        if far == near { vec![near] } else { vec![far, traced(&|value| value == start || cx.is_private(value)), near] };
    maps.dedup();
    maps
}

/// network(x, y, …) = the cheapest sequence with the same demanded bytes
pub fn recompose(cx: &mut Cx) -> Option<Value> {
    cx.root_bytes.filter(|goal| goal.iter().all(|byte| byte.source() != Some(cx.root)))?;
    let bytes = demanded_bytes(cx.root, cx.demanded);
    let (demanded, maps) = (cx.demanded, byte_maps(cx, bytes, cx.root));
    let candidates: Vec<_> = maps.iter().map(|goal| gather(cx, goal, demanded)).collect();
    cx.cheapest(candidates)
}

/// The lane of one value that has all of `bytes`, as the extension of a `lane` by `sign`.
fn as_lane(cx: &Cx, bytes: &[Byte], lane: Lane, sign: Sign) -> Option<(Value, usize)> {
    let [source] = sources(bytes)[..] else { return None };
    let lanes = cx.graph[source].ty?.bytes() / lane.bytes();
    let has = |index: &usize| {
        let own = |within: usize| Byte::of(source, index * lane.bytes() + within);
        bytes.iter().enumerate().all(|(within, &want)| {
            let have = if within < lane.bytes() { own(within) } else { own(lane.bytes() - 1).extension(sign) };
            want == Byte::Free || want == cx.tracer().canonical(have)
        })
    };
    (0..lanes).find(has).map(|index| (source, index))
}

/// extract(network(x)) = extract(x), and extract(replace(v, s)) = s
pub fn extract_at_source(cx: &mut Cx) -> Option<Value> {
    let ty = cx.graph[cx.root].ty?;
    let whole = ty.lane().filter(|_| cx.tracer().step(cx.root, 0).is_some())?;
    let mut candidates = Vec::new();
    for goal in byte_maps(cx, demanded_bytes(cx.root, cx.demanded & ty.all_bits()), cx.root) {
        let lanes = [whole, Lane::I16, Lane::I8].into_iter().filter(|lane| lane.scalar() == ty);
        for (lane, sign) in lanes.flat_map(|lane| [Sign::Unsigned, Sign::Signed].map(|sign| (lane, sign))) {
            candidates.push(as_lane(cx, &goal[..ty.bytes()], lane, sign).and_then(|(source, index)| {
                match cx.graph[source].is_vector() {
                    true => Some(cx.add(Op::extract(lane, sign, index), &[source])),
                    false => (lane == whole && index == 0).then_some(source),
                }
            }));
        }
    }
    cx.cheapest(candidates)
}

/// store_lane(network(x)) = store_lane(x), and store(extract(x)) = store_lane(x)
pub fn store_at_source(cx: &mut Cx) -> Option<Value> {
    let node = &cx.graph[cx.root];
    let NodeKind::Store(store) = node.kind else { return None };
    let (address, stored, written) = (node.args[0], node.args[1], store.kind.written());
    let lane = Lane::of_bytes(written.len()).filter(|_| !store.address.memory.is_shared)?;
    let bytes =
        std::array::from_fn(
            |within| if within < lane.bytes() { Byte::of(stored, written.start + within) } else { Byte::Free },
        );
    let mut candidates = Vec::new();
    for goal in byte_maps(cx, bytes, stored) {
        let Some((source, index)) = as_lane(cx, &goal[..lane.bytes()], lane, Sign::Unsigned) else { continue };
        let kind = match cx.graph[source].ty? {
            Ty::V128 => StoreKind::Lane(lane, index as u8),
            ty if index == 0 => StoreKind::Scalar(ty, lane),
            _ => continue,
        };
        candidates.push(Some(cx.add_node(NodeKind::Store(Store { kind, ..store }), &[address, source], cx.site())));
    }
    cx.cheapest(candidates)
}
