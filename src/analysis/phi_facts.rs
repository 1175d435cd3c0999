//! Facts that hold around a loop: assume those of the entry, and weaken them until they come back.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::facts::Facts;
use super::transfer::result_facts;
use crate::ir::{Graph, Lane, NodeKind, Value};

const MOST_NODES: usize = 48;
const MOST_ROUNDS: usize = 4;

/// Facts of the loop phi `phi`. They speak only of `demanded` bits, or else say that it is a mask.
/// `settled` gives the facts of nodes that come before it.
pub fn loop_facts(graph: &Graph, phi: Value, demanded: u128, settled: &dyn Fn(Value) -> Option<Facts>) -> Facts {
    let worth_keeping = |facts: Facts| {
        let mut kept = facts.restricted(demanded);
        if let Some(&lane) = Lane::INTEGERS.iter().rev().find(|&&lane| facts.is_mask(lane, !0)) {
            kept.repeats |= Facts::mask(lane).repeats;
        }
        kept
    };
    let mut assumed = worth_keeping(settled(graph.resolve(graph[phi].args[0])).unwrap_or_default());
    for _ in 0..MOST_ROUNDS {
        if assumed == Facts::NOTHING {
            break;
        }
        let mut trial = Trial { graph, settled, found: FxHashMap::from_iter([(phi, assumed)]), steps: 0 };
        let returning = graph[phi].args[1..].iter().fold(assumed, |facts, &arg| facts.either(&trial.facts(arg)));
        let weakened = worth_keeping(returning);
        if weakened == assumed {
            return assumed;
        }
        assumed = weakened;
    }
    Facts::NOTHING
}

struct Trial<'a> {
    graph: &'a Graph,
    settled: &'a dyn Fn(Value) -> Option<Facts>,
    found: FxHashMap<Value, Facts>,
    steps: usize,
}

impl Trial<'_> {
    fn facts(&mut self, value: Value) -> Facts {
        let value = self.graph.resolve(value);
        if let Some(facts) = self.found.get(&value).copied().or_else(|| (self.settled)(value)) {
            return facts;
        }
        let node = &self.graph[value];
        self.steps += 1;
        if self.steps > MOST_NODES
            || node.args.len() > MOST_NODES
            || matches!(node.kind, NodeKind::LoopPhi | NodeKind::Opaque)
        {
            return Facts::NOTHING;
        }
        let args: SmallVec<Facts, 3> = node.args.iter().map(|&arg| self.facts(arg)).collect();
        let facts = result_facts(&node.kind, &SmallVec::<_, 3>::from_iter(&args));
        self.found.insert(value, facts);
        facts
    }
}
