//! Chooses how much of the graph a proof looks at. Any cut is sound; a shallow one is quick, and the
//! same for many rewrites.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use wasm_simd_opt::analysis::moves::is_move;
use wasm_simd_opt::ir::Value;

use super::encoder::World;

/// Moves cost a query nothing, so this many are opened before any proof is tried.
const MOST_EAGER_NODES: usize = 40;
/// How far one leaf is followed in search of another.
const MOST_NODES_SEARCHED: usize = 400;
/// Several times the largest rewrite, which is of an unrolled sum.
pub const MOST_NODES: usize = 3000;

/// The values that `roots` read, nearest first, through those that `passes` admits.
pub fn cone(world: World, roots: &[Value], passes: impl Fn(Value) -> bool) -> impl Iterator<Item = Value> {
    let operands = move |value| world.operands(value).into_iter().flatten();
    let mut pending: VecDeque<_> = roots.iter().copied().flat_map(operands).collect();
    let mut seen = FxHashSet::default();
    let next = move || {
        let is_new = |&value: &Value| world.graph.constant(value).is_none() && seen.insert(value);
        let value = std::iter::from_fn(|| pending.pop_front()).find(is_new)?;
        if passes(value) {
            pending.extend(operands(value));
        }
        Some(value)
    };
    std::iter::from_fn(next).take(MOST_NODES)
}

/// `new` and what it reads, as far as nothing else reads that yet.
pub fn made_for(world: World, new: Value) -> Vec<Value> {
    let is_unread = |value: Value| world.graph[value].uses == 0;
    let roots = [new];
    roots
        .into_iter()
        .chain(cone(world, &roots[..is_unread(new).into()], is_unread))
        .filter(|&value| is_unread(value))
        .collect()
}

/// Opens `olds`, the nodes made for `new`, and the moves between `olds` and what those read.
pub fn first(world: World, olds: &[Value], new: Value) -> FxHashSet<Value> {
    let made = made_for(world, new);
    let read: FxHashSet<_> = cone(world, &made, |_| false).chain([new]).collect();
    let is_eager = |value: Value| is_move(&world.graph[value].kind) && !read.contains(&value);
    let moves = cone(world, olds, is_eager).filter(|&value| is_eager(value)).take(MOST_EAGER_NODES);
    moves.chain(made).chain(olds.iter().copied()).collect()
}

/// The leaves to open next, given those on each side of a claim that failed.
pub fn deeper(world: World, left: &FxHashSet<Value>, right: &FxHashSet<Value>) -> Vec<Value> {
    let can_open = |value: &Value| world.operands(*value).is_some();
    let is_leaf = |value: &Value| left.contains(value) || right.contains(value);
    let lowest = left.union(right).map(|&leaf| world.graph[leaf].site).min().unwrap_or_default();
    let leaves_below = |&leaf: &Value| -> Vec<Value> {
        cone(world, &[leaf], |value| world.graph[value].site >= lowest)
            .take(MOST_NODES_SEARCHED)
            .filter(is_leaf)
            .collect()
    };
    let one_sided = left.symmetric_difference(right).copied().filter(can_open).collect::<Vec<_>>();
    let shared = left.intersection(right).copied().filter(can_open).collect::<Vec<_>>();
    // A leaf that another one reads waits for that one, or the two sides would chase each other down.
    let uppermost = |leaves: &[Value]| -> Vec<Value> {
        let below: Vec<_> = leaves.iter().map(leaves_below).collect();
        let readers = leaves.iter().zip(&below).filter(|(_, own)| !own.is_empty());
        readers.map(|(&leaf, _)| leaf).filter(|leaf| !below.iter().any(|other| other.contains(leaf))).collect()
    };
    let choices: [&dyn Fn() -> Vec<Value>; 4] =
        [&|| uppermost(&one_sided), &|| uppermost(&shared), &|| one_sided.clone(), &|| shared.clone()];
    choices.into_iter().map(|choice| choice()).find(|leaves| !leaves.is_empty()).unwrap_or_default()
}
