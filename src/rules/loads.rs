//! Narrow loads of neighbouring bytes become wide loads and shuffles.

use crate::analysis::{Byte, moves};
use crate::engine::context::Cx;
use crate::engine::gather::{gather, sources};
use crate::engine::reload::{Framing, reload};
use crate::ir::{Load, LoadKind, NodeKind, Value};

/// gather(bytes of narrow loads) = shuffle(wide loads)
pub fn merge(cx: &mut Cx) -> Option<Value> {
    let goal = cx.root_bytes?;
    let fitted = reload(cx, &goal, Framing::Fitted);
    // One load has nothing to share with another channel.
    let aligned = (sources(&goal).len() > 1).then(|| reload(cx, &goal, Framing::Aligned)).flatten();
    let candidates = [aligned.filter(|_| aligned != fitted), fitted].map(|goal| gather(cx, &goal?, cx.demanded));
    cx.cheapest(candidates)
}

/// and(gather into any vector, its lanes) = the same gather into zero
pub fn gather_into_zero(cx: &mut Cx) -> Option<Value> {
    let goal = cx.root_bytes.filter(|goal| goal.contains(&Byte::ZERO))?;
    let is_load = |source: &Value| matches!(cx.graph[*source].kind, NodeKind::Load(load) if load.kind.bytes() < 16);
    let loads = Some(sources(&goal)).filter(|sources| sources.iter().all(is_load))?;
    let mut vector = cx.vector(0);
    let mut missing = goal.map(|byte| byte != Byte::Free && byte != Byte::ZERO);
    for source in loads {
        let node = &cx.graph[source];
        let (NodeKind::Load(load), true) = (node.kind, node.state == cx.graph[cx.root].state) else { return None };
        let (LoadKind::Lane(lane, _) | LoadKind::Splat(lane) | LoadKind::Zero(lane)) = load.kind else { return None };
        let (pointer, index) =
            (node.args[0], goal.iter().position(|byte| byte.source() == Some(source))? / lane.bytes());
        let kind = LoadKind::Lane(lane, index as u8);
        for byte in index * lane.bytes()..(index + 1) * lane.bytes() {
            let is_loaded = matches!(goal[byte], Byte::Of(from, at) if from == source && moves::loaded(load.kind, at.into()) == moves::loaded(kind, byte));
            missing[byte] = !is_loaded && goal[byte] != Byte::Free;
        }
        vector = cx.add_node(NodeKind::Load(Load { kind, ..load }), &[pointer, vector], cx.site());
    }
    (!missing.contains(&true)).then_some(vector)
}
