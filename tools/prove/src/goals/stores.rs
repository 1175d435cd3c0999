//! That one store writes what several did, where none of them traps.

use std::collections::BTreeMap;

use anyhow::Result;
use wasm_simd_opt::engine::observer::Rewrite;
use wasm_simd_opt::ir::semantics::Domain;
use wasm_simd_opt::ir::{Graph, MemoryState, NodeKind, StoreKind, Value};

use super::accesses::Group;
use super::cut;
use super::encoder::Encoder;
use super::prover::{Prover, Verdict};

/// For each place in memory, the store that writes it last, and the byte of its operand that goes there.
type Writes = BTreeMap<i64, (Value, StoreKind, usize)>;

/// `olds` has the earliest store first.
pub fn prove(prover: Prover, rewrite: &Rewrite, olds: &[Value]) -> Result<Verdict> {
    let refuted = |reason: &str| Ok(Verdict::Refuted(format!("  {reason}\n")));
    let graph = rewrite.graph;
    if !are_in_a_row(graph, olds) {
        return refuted("a load or a side effect lies between the stores");
    }
    let Some(group) = Group::of_stores(graph, olds, rewrite.new) else {
        return refuted("the stores are no known distance apart");
    };
    let [before, after] = [olds, &[rewrite.new]].map(|stores| writes(graph, &group, stores));
    if !before.keys().eq(after.keys()) {
        return refuted("the stores write different places");
    }
    let same_bytes = |encoder: &mut Encoder| {
        let terms = encoder.terms;
        let [left, right] = [&before, &after].map(|writes| {
            terms.pack(writes.values().map(|&(store, kind, byte)| {
                terms.slice(encoder.value(graph[store].args[1], kind.operand()), 8 * byte as u32, 8)
            }))
        });
        encoder.agreement(left, right, !0)
    };
    Ok(group.prove(prover, rewrite)?.max(prover.prove(cut::first(prover.world, olds, rewrite.new), &same_bytes)?))
}

fn are_in_a_row(graph: &Graph, stores: &[Value]) -> bool {
    let follows =
        |pair: &[Value]| matches!(graph[pair[1]].state, MemoryState::Stored(last) if graph.resolve(last) == pair[0]);
    stores.windows(2).all(follows)
}

fn writes(graph: &Graph, group: &Group, stores: &[Value]) -> Writes {
    let mut writes = Writes::new();
    for &store in stores {
        if let (NodeKind::Store(access), Some(place)) = (graph[store].kind, group.places().find(|it| it.0 == store)) {
            writes.extend((place.1.start..).zip(access.kind.written().map(|byte| (store, access.kind, byte))));
        }
    }
    writes
}
