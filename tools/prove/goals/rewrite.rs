//! What must hold of one rewrite.

use anyhow::{Context, Result};
use wasm_simd_opt::ir::semantics::{Domain, Primitive};
use wasm_simd_opt::ir::{Lane, NodeKind, Store, Ty, Value};
use wasm_simd_opt::rewrite::observer::Rewrite;

use super::encoder::{Encoder, Places, World};
use super::prover::{Goal, Prover, Verdict};
use super::{accesses, cut};
use crate::logic::decide::Decider;
use crate::logic::query::Claim;

pub fn prove(decider: &Decider, rewrite: &Rewrite) -> Result<Verdict> {
    let world = World { graph: rewrite.graph, facts: rewrite.facts, places: &Places::default() };
    let groups = accesses::groups(world, rewrite.old, rewrite.new);
    // Distances are proved before anything relies on them.
    let addresses = groups.iter().try_fold(Verdict::Proved, |worst, group| {
        group.prove(Prover { decider, world }, rewrite).map(|verdict| worst.max(verdict))
    })?;
    let prover = Prover { decider, world: World { places: &accesses::places(&groups), ..world } };
    Ok(addresses.max(prove_values(prover, rewrite)?))
}

fn prove_values(prover: Prover, &Rewrite { graph, old, new, demanded, total_of, .. }: &Rewrite) -> Result<Verdict> {
    if let (NodeKind::Store(before), NodeKind::Store(after)) = (graph[old].kind, graph[new].kind) {
        if before.address != after.address || before.kind.written().len() != after.kind.written().len() {
            return Ok(Verdict::Refuted(format!("  {before:?} became {after:?}\n")));
        }
        return prover.prove([old, new], &|encoder| same_store(encoder, [(old, before), (new, after)]));
    }
    let ty = graph[old].ty.context("the replaced value has no type")?;
    let open = cut::first(prover.world, old, new);
    let prove = |goal: Goal| prover.prove(open.iter().copied(), goal);
    let lane_by_lane = || {
        prove(&|encoder| {
            let [old, new] = [old, new].map(|value| encoder.value(value, ty));
            encoder.agreement(old, new, demanded)
        })
    };
    let Some(lane) = total_of else { return lane_by_lane() };
    match prove(&|encoder| same_total(encoder, [old, new], lane, demanded))? {
        // Equal lanes have equal sums, and may be easier to prove.
        unproved @ Verdict::Unproved(_) => Ok(unproved.min(lane_by_lane()?)),
        decided => Ok(decided),
    }
}

fn same_store(encoder: &mut Encoder, stores: [(Value, Store); 2]) -> Vec<Claim> {
    let [(old_address, old_bytes), (new_address, new_bytes)] = stores.map(|(value, store)| {
        let (args, written) = (&encoder.world.graph[value].args, store.kind.written());
        let address = encoder.value(args[0], store.address.memory.address_lane().scalar());
        let operand = encoder.value(args[1], store.kind.operand());
        (address, encoder.terms.slice(operand, 8 * written.start as u32, 8 * written.len() as u32))
    });
    [encoder.agreement(old_address, new_address, !0), encoder.agreement(old_bytes, new_bytes, !0)].concat()
}

fn same_total(encoder: &mut Encoder, vectors: [Value; 2], lane: Lane, demanded: u128) -> Vec<Claim> {
    let terms = encoder.terms;
    let [old, new] = vectors.map(|vector| {
        let vector = encoder.value(vector, Ty::V128);
        let lanes = (0..lane.count() as u32).map(|index| terms.slice(vector, index * lane.bits(), lane.bits()));
        lanes.fold(terms.constant(0, lane.bits()), |sum, addend| terms.apply(Primitive::Add, sum, addend))
    });
    encoder.agreement(old, new, (0..lane.count()).fold(0, |bits, index| bits | lane.get(demanded, index)).into())
}
