//! Checks what every user of a graph takes for granted. Builds with debug assertions run it around
//! every run of the engine.

use anyhow::{Context, Result, ensure};

use super::effect::{MemoryState, Pin};
use super::graph::{Graph, Node, NodeKind, Value};

pub fn verify(graph: &Graph) -> Result<()> {
    let mut uses: Vec<u32> = graph.values().map(|value| graph[value].is_pinned().into()).collect();
    for value in graph.live_values() {
        verify_node(graph, value).with_context(|| format!("in {value:?}, {:?}", graph[value]))?;
        graph.operands(value).for_each(|operand| uses[operand.index()] += 1);
    }
    for (value, uses) in graph.values().zip(uses) {
        ensure!(graph[value].uses == uses, "{value:?} has {uses} uses, not as in {:?}", graph[value]);
    }
    Ok(())
}

fn verify_node(graph: &Graph, value: Value) -> Result<()> {
    let node = &graph[value];
    // A needless phi on the stack has no readers left, but is still pushed.
    ensure!(node.replacement.is_none() || node.is_phi() && node.readers() == 0, "it is replaced, yet live");
    ensure!(arity(node).is_none_or(|arity| node.args.len() == arity), "it has the wrong number of operands");
    for (index, operand) in graph.operands(value).enumerate() {
        let types = node.operand(index).zip(graph[operand].ty);
        ensure!(types.is_none_or(|(wanted, given)| wanted == given), "operand {index} has the wrong type");
        let is_ready = operand != value && (graph[operand].site <= node.site || graph.is_literal(operand));
        ensure!(node.is_phi() || is_ready, "operand {index} is computed later");
    }
    let is_pinned_rightly = match node.kind {
        NodeKind::Store(_) | NodeKind::Effect(_) => node.pin == Some(Pin::Effect),
        NodeKind::Op(_) | NodeKind::Load(_) => node.pin != Some(Pin::Stack),
        NodeKind::Phi | NodeKind::LoopPhi | NodeKind::Diamond | NodeKind::Opaque => node.pin != Some(Pin::Trap),
    };
    ensure!(is_pinned_rightly, "its pin does not suit its kind");
    if let MemoryState::Stored(store) = node.state {
        let is_earlier_store = matches!(graph[store].kind, NodeKind::Store(_)) && graph[store].site <= node.site;
        ensure!(is_earlier_store, "its memory state names no earlier store");
    }
    Ok(())
}

fn arity(node: &Node) -> Option<usize> {
    match node.kind {
        NodeKind::Op(op) => Some(op.arity()),
        NodeKind::Load(load) => Some(load.kind.arity()),
        NodeKind::Store(_) => Some(2),
        NodeKind::Diamond => Some(3),
        NodeKind::Phi | NodeKind::LoopPhi | NodeKind::Effect(_) | NodeKind::Opaque => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Effect, Op, Site, Ty};

    const CONSTANT: Value = Value(0);
    const NOT: Value = Value(1);
    const CALL: Value = Value(2);

    /// What the verifier says of `call(not(0))` after `spoil`.
    fn verdict(spoil: impl FnOnce(&mut Graph)) -> String {
        let mut graph = Graph::default();
        let kinds = [NodeKind::Op(Op::ZERO), NodeKind::Op(Op::Not), NodeKind::Effect(Effect::Call(None))];
        for (index, (kind, args)) in kinds.into_iter().zip([&[][..], &[CONSTANT], &[NOT]]).enumerate() {
            graph.add(Node::new(kind, args, Site::new(index), MemoryState::Entry));
        }
        graph[CALL].pin = Some(Pin::Effect);
        graph.count_uses();
        spoil(&mut graph);
        verify(&graph).map_or_else(|fault| fault.root_cause().to_string(), |()| "sound".to_owned())
    }

    #[test]
    fn each_broken_invariant_is_named() {
        assert_eq!(verdict(|_| {}), "sound");
        assert!(verdict(|graph| graph[NOT].uses += 1).contains("has 1 uses"));
        assert!(verdict(|graph| graph[NOT].replacement = Some(CONSTANT)).contains("replaced"));
        assert!(verdict(|graph| graph[NOT].args.push(CONSTANT)).contains("number of operands"));
        assert!(verdict(|graph| graph[CONSTANT].ty = Some(Ty::I32)).contains("wrong type"));
        assert!(verdict(|graph| graph[CONSTANT].site = Site(9)).contains("computed later"));
        assert!(verdict(|graph| graph[CALL].pin = Some(Pin::Trap)).contains("its pin"));
        assert!(verdict(|graph| graph[CALL].state = MemoryState::Stored(NOT)).contains("no earlier store"));
    }
}
