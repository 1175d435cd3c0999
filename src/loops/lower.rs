//! Respells the nodes of a draft that wasm lacks, or has a better instruction for.

use super::draft::Draft;
use super::refusal::Refusal;
use crate::ir::{
    Conversion, Graph, Int, Lane, Load, LoadKind, Logic, MemoryState, Node, NodeKind, Op, Relation, Shape, Shift, Sign,
    Value, table,
};

pub fn lower(draft: &mut Draft) -> Result<(), Refusal> {
    for value in draft.graph.values() {
        draft.graph[value].replacement = respelled(&mut draft.graph, value);
    }
    draft.compact();
    // An operation of the original is one that the module may use.
    let exists = |value| draft.graph[value].op().is_none_or(|op| table::exists(op) && !is_scalar_saturation(op));
    if draft.graph.values().all(exists) { Ok(()) } else { Err(Refusal::NoVectorForm) }
}

/// These are a feature of their own, and stand for truncations that the original lets trap, too.
fn is_scalar_saturation(op: Op) -> bool {
    matches!(op, Op::Convert(Conversion::TruncSat(_), Shape::Scalar(_), _))
}

fn respelled(graph: &mut Graph, value: Value) -> Option<Value> {
    let (op, args, site) = (graph[value].op()?, graph[value].args.clone(), graph[value].site);
    let last = *args.last()?;
    // A load that only fills a lane does so itself.
    let loaded = match (graph[last].kind, op) {
        (
            NodeKind::Load(Load { kind: kind @ LoadKind::Scalar(..), address }),
            Op::Replace(lane, _) | Op::Splat(lane),
        ) if kind.bytes() == lane.bytes() && graph[last].uses == 1 => {
            Some((address, graph[last].args[0], graph[last].site))
        }
        _ => None,
    };
    let mut node = |kind, args: &[Value], site| graph.add(Node::new(kind, args, site, MemoryState::Entry));
    if let Some((address, pointer, site)) = loaded {
        let (kind, args) = match op {
            Op::Replace(lane, index) => (LoadKind::Lane(lane.integer(), index), vec![pointer, args[0]]),
            Op::Splat(lane) => (LoadKind::Splat(lane.integer()), vec![pointer]),
            _ => return None,
        };
        return Some(node(NodeKind::Load(Load { kind, address }), &args, site));
    }
    let mut add = |op: Op, args: &[Value]| node(NodeKind::Op(op), args, site);
    match op {
        Op::Int(kind @ (Int::Min(sign) | Int::Max(sign)), shape @ Shape::Scalar(_)) => {
            let relation = if kind == Int::Min(sign) { Relation::Lt } else { Relation::Gt };
            let test = add(Op::Compare(relation, sign, shape), &args);
            Some(add(Op::Select(shape.ty()), &[args[0], last, test]))
        }
        Op::Int(Int::Abs, shape @ Shape::Scalar(lane)) => {
            let count = add(Op::constant(shape.ty(), (lane.bits() - 1).into()), &[]);
            let negative = add(Op::Shift(Shift::Right(Sign::Signed), shape), &[last, count]);
            let inverted = add(Op::Logic(Logic::Xor, shape.ty()), &[last, negative]);
            Some(add(Op::Int(Int::Sub, shape), &[inverted, negative]))
        }
        Op::Convert(kind @ Conversion::TruncSat(_), Shape::Scalar(Lane::I32), from) => {
            let floats = add(Op::Splat(from), &[last]);
            let integers = add(Op::Convert(kind, Shape::Vector(Lane::I32), from), &[floats]);
            Some(add(Op::extract(Lane::I32, Sign::Unsigned, 0), &[integers]))
        }
        _ => None,
    }
}
