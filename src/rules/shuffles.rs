//! Any network of shuffles, extends, narrows, lane moves and byte masks is one map of bytes. These
//! rules find that map, and ask the search for the cheapest way to the bytes that are read.

use smallvec::SmallVec;

use crate::analysis::bytes::demanded_bytes;
use crate::analysis::{Byte, ByteMap};
use crate::cost::shuffles::Operands;
use crate::engine::Freedom;
use crate::engine::context::{Cx, Expr};
use crate::engine::engine_idioms::is_step_of_sum;
use crate::engine::gather::{canonical_bytes, gather, sources};
use crate::engine::search::best_mask;
use crate::ir::{Half, Lane, NodeKind, Op, Sign, Store, StoreKind, Ty, Value};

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

/// Bytes of `start`: traced as far as can be, through its private operands, and one step.
fn byte_maps(cx: &Cx, bytes: ByteMap, far: ByteMap, start: Value) -> SmallVec<ByteMap, 3> {
    let tracer = cx.tracer();
    let near = bytes.map(|byte| tracer.trace(byte, &|value| value == start));
    let mut maps = SmallVec::from([far]);
    if far != near {
        maps.extend([near.map(|byte| tracer.trace(byte, &|value| cx.is_private(value))), near]);
        maps.dedup();
    }
    maps
}

/// network(x, y, …) = the cheapest sequence with the same demanded bytes
pub fn recompose(cx: &mut Cx) -> Option<Value> {
    let far = cx.root_bytes.filter(|goal| goal.iter().all(|byte| byte.source() != Some(cx.root)))?;
    let (demanded, maps) = (cx.demanded, byte_maps(cx, demanded_bytes(cx.root, cx.demanded), far, cx.root));
    let is_plain_step = match cx.graph[cx.root].kind {
        NodeKind::Op(Op::Extend(_, half, _)) => half == Half::Low,
        NodeKind::Op(Op::Shift(_, shape)) => matches!(shape.lane(), Lane::I16 | Lane::I32),
        _ => false,
    };
    // Nothing beats one such step, and where it changes nothing another rule drops it.
    if is_plain_step && maps.len() == 1 && demanded.count_ones() > 64 {
        return None;
    }
    let candidates: SmallVec<_, 3> = maps.iter().map(|goal| gather(cx, goal, demanded)).collect();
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
    let bytes = demanded_bytes(cx.root, cx.demanded & ty.all_bits());
    let maps = byte_maps(cx, bytes, bytes.map(|byte| cx.origin(byte)), cx.root);
    let is_direct = maps.len() == 1 && matches!(cx.graph[cx.root].op(), Some(Op::Extract(_, Sign::Unsigned, _)));
    for goal in maps.into_iter().filter(|_| !is_direct) {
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
    cx.tracer().step(stored, written.start)?;
    let lane = Lane::of_bytes(written.len()).filter(|_| !store.address.memory.is_shared)?;
    let bytes =
        std::array::from_fn(
            |within| if within < lane.bytes() { Byte::of(stored, written.start + within) } else { Byte::Free },
        );
    let mut candidates = Vec::new();
    for goal in byte_maps(cx, bytes, bytes.map(|byte| cx.origin(byte)), stored) {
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
