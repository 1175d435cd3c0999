//! What must hold of one rewrite.

use anyhow::{Context, Result};
use wasm_simd_opt::engine::observer::Rewrite;
use wasm_simd_opt::ir::semantics::{Domain, Primitive};
use wasm_simd_opt::ir::{Lane, NodeKind, Ty, Value};

use super::accesses::Group;
use super::encoder::{Encoder, Places, World};
use super::prover::{Goal, Prover, Verdict};
use super::{accesses, cut, stores, tables};
use crate::logic::decide::Decider;
use crate::logic::query::Claim;

pub fn prove(decider: &Decider, rewrite: &Rewrite) -> Result<Verdict> {
    let world = World { graph: rewrite.graph, facts: rewrite.facts, places: &Places::default() };
    if let Some(table) = rewrite.table {
        let (bounds, places) =
            (tables::prove(Prover { decider, world }, table)?, tables::places(rewrite.graph, table)?);
        return Ok(bounds.max(prove_values(Prover { decider, world: World { places: &places, ..world } }, rewrite)?));
    }
    let olds: Vec<_> = rewrite.absorbed.iter().rev().copied().chain([rewrite.old]).collect();
    let groups = accesses::groups_of_loads(world, &olds, rewrite.new, rewrite.witnesses);
    // Distances are proved before anything relies on them.
    let addresses = groups.iter().try_fold(Verdict::Proved, |worst, group| {
        group.prove(Prover { decider, world }, rewrite).map(|verdict| worst.max(verdict))
    })?;
    let places = groups.iter().flat_map(Group::places).collect();
    let prover = Prover { decider, world: World { places: &places, ..world } };
    Ok(addresses.max(match rewrite.graph[rewrite.old].kind {
        NodeKind::Store(_) => stores::prove(prover, rewrite, &olds)?,
        _ => prove_values(prover, rewrite)?,
    }))
}

fn prove_values(prover: Prover, &Rewrite { graph, old, new, demanded, total_of, .. }: &Rewrite) -> Result<Verdict> {
    let ty = graph[old].ty.context("the replaced value has no type")?;
    let open = cut::first(prover.world, &[old], new);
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

fn same_total(encoder: &mut Encoder, vectors: [Value; 2], lane: Lane, demanded: u128) -> Vec<Claim> {
    let terms = encoder.terms;
    let [old, new] = vectors.map(|vector| {
        let vector = encoder.value(vector, Ty::V128);
        let lanes = (0..lane.count() as u32).map(|index| terms.slice(vector, index * lane.bits(), lane.bits()));
        lanes.fold(terms.constant(0, lane.bits()), |sum, addend| terms.apply(Primitive::Add, sum, addend))
    });
    encoder.agreement(old, new, (0..lane.count()).fold(0, |bits, index| bits | lane.get(demanded, index)).into())
}
