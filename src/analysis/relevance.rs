//! The nodes worth analysing: vectors, and the scalars on their way into or out of lanes.

use crate::ir::{Graph, NodeKind, Value};

/// The live, relevant nodes, with operands before their readers.
pub fn relevant_nodes(graph: &Graph) -> Vec<Value> {
    relevant_among(graph, &graph.in_code_order())
}

/// `live` has all live nodes, in order.
pub fn relevant_among(graph: &Graph, live: &[Value]) -> Vec<Value> {
    let mut is_relevant = vec![false; graph.next_value().index()];
    for &value in live {
        let node = &graph[value];
        is_relevant[value.index()] = match node.kind {
            NodeKind::Effect(_) | NodeKind::Opaque => node.is_vector(),
            NodeKind::Phi | NodeKind::LoopPhi => node.is_vector() || node.ty.is_none(),
            NodeKind::Load(_) => node.is_vector(),
            NodeKind::Store(_) => graph[node.args[1]].is_vector() || is_relevant[node.args[1].index()],
            NodeKind::Op(_) | NodeKind::Diamond => {
                let leaves_lane = |arg: &Value| is_relevant[arg.index()] && !graph[*arg].is_phi();
                node.is_vector() || node.args.iter().any(|arg| graph[*arg].is_vector() || leaves_lane(arg))
            }
        };
    }
    let mut enters_lane = vec![false; is_relevant.len()];
    for &value in live.iter().rev() {
        let node = &graph[value];
        if matches!(node.kind, NodeKind::Op(_) | NodeKind::Diamond) && (node.is_vector() || enters_lane[value.index()])
        {
            for arg in node.args.iter().filter(|&&arg| !graph[arg].is_phi()) {
                enters_lane[arg.index()] = true;
            }
        }
    }
    live.iter().copied().filter(|value| is_relevant[value.index()] || enters_lane[value.index()]).collect()
}
