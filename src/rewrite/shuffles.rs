//! Any network of shuffles, extends, narrows, lane moves and byte masks is one map of bytes. These
//! rules find that map, and ask the search for the cheapest way to the bytes that are read.

use super::Freedom;
use super::context::{Cx, Expr};
use super::gather::{canonical_bytes, gather, problem, sources};
use super::search::best_mask;
use crate::analysis::bytes::demanded_bytes;
use crate::analysis::moves;
use crate::analysis::totals::ladder_step;
use crate::analysis::{Byte, ByteMap};
use crate::cost::shuffles::Operands;
use crate::ir::{Lane, NodeKind, Op, Sign, Store, StoreKind, Ty, Value};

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

/// A step of a sum must stay one shuffle of its input, for V8 to see the ladder on arm64.
fn is_step_of_sum(cx: &Cx) -> bool {
    cx.sole_reader(cx.root)
        .is_some_and(|reader| ladder_step(cx.graph, &cx.demand, reader).is_some_and(|step| step.shuffle == cx.root))
}

/// A shuffle's unread bytes may be anything.
pub fn refill(cx: &mut Cx, root: Expr) -> Option<Value> {
    let Expr { op: Op::Shuffle(mask), a, b, .. } = root else { return None };
    let keeps_shape = is_step_of_sum(cx);
    if !keeps_shape && cx.settings.freedom == Freedom::Full {
        return None;
    }
    let b = if keeps_shape && cx.settings.freedom == Freedom::Full { a } else { b };
    let operand = |index: u8| Byte::Of([root.a, root.b][usize::from(index / 16)], index % 16);
    let goal = demanded_bytes(cx.root, cx.demanded)
        .map(|byte| byte.place().map_or(byte, |(_, byte)| cx.tracer().canonical(operand(mask[byte]))));
    let problem = problem(cx, &goal, cx.demanded, &[&canonical_bytes(cx, a), &canonical_bytes(cx, b)])?;
    let [first, second] = [0, 1].map(|side| problem.choices(&problem.sources[side], &problem.goal));
    let choices = std::array::from_fn(|byte| match goal[byte] {
        Byte::Free => !0,
        _ if keeps_shape => 1 << (mask[byte] % 16),
        _ => u32::from(first[byte]) | u32::from(second[byte]) << 16,
    });
    let (_, mask) = best_mask(&cx.prices(), &choices, Operands::of(cx.graph, a, b))?;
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
    let bytes = demanded_bytes(cx.root, cx.demanded);
    let is_moved = |byte: &Byte| {
        byte.place()
            .is_none_or(|(root, index)| cx.tracer().step(root, index).is_some() || cx.facts(root).byte(index).is_some())
    };
    if !cx.graph[cx.root].is_vector()
        || cx.constant(cx.root).is_some()
        || !bytes.iter().all(is_moved)
        || is_step_of_sum(cx)
    {
        return None;
    }
    let demanded = cx.demanded;
    let candidates: Vec<_> = byte_maps(cx, bytes, cx.root).iter().map(|goal| gather(cx, goal, demanded)).collect();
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
