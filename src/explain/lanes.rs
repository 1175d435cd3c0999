//! Finds vectors that are built or stored lane by lane, and says why.

use std::collections::{BTreeMap, BTreeSet};

use super::finding::Finding;
use super::instruction;
use crate::analysis::affine::{Affine, Sums};
use crate::ir::code::Kind;
use crate::ir::effect::Effect;
use crate::ir::wiring::Function;
use crate::ir::{Address, Conversion, Graph, Load, LoadKind, NodeKind, Op, Store, StoreKind, Value};

/// Each finding, with the last node of the code that it is about.
pub fn find(function: &Function, order: &[Value]) -> Vec<(Value, Finding)> {
    let graph = &function.graph;
    let mut sums = Sums::default();
    let mut findings = Vec::new();
    let mut continued = BTreeSet::new();
    for &value in order.iter().rev() {
        let (mut scalars, mut vector) = (Vec::new(), value);
        while let Some((scalar, rest)) = insertion(graph, vector).filter(|_| continued.insert(vector)) {
            scalars.push(scalar);
            vector = rest;
        }
        if !scalars.is_empty() {
            scalars.extend(first_lane(graph, vector));
        }
        if scalars.len() > 1 {
            let what = format!("a vector built from {} scalars, lane by lane", scalars.len());
            findings.push((value, Finding { what, why: why_built(function, &mut sums, &scalars) }));
        }
    }
    let mut scatters: BTreeMap<Value, Vec<Value>> = BTreeMap::new();
    for &store in order {
        if let Some(vector) = stored_vector(graph, store) {
            scatters.entry(vector).or_default().push(store);
        }
    }
    for stores in scatters.into_values().filter(|stores| stores.len() > 1) {
        let what = format!("a vector written by {} stores, lane by lane", stores.len());
        let why = match Span::of(graph, &mut sums, &stores) {
            None => "Their addresses are not a known distance apart.",
            Some(span) if span.has_gaps => "There are gaps between them, which a wide store would overwrite.",
            Some(_) => "If a later store traps, the earlier ones have written, while a wide store writes nothing.",
        };
        findings.push((stores[stores.len() - 1], Finding { what, why: vec![why.to_owned()] }));
    }
    findings
}

/// The scalar or load that `value` puts in a lane, and the vector that has the other lanes.
fn insertion(graph: &Graph, value: Value) -> Option<(Value, Value)> {
    let node = &graph[value];
    match node.kind {
        NodeKind::Op(Op::Replace(..)) => Some((node.args[1], node.args[0])),
        NodeKind::Load(Load { kind: LoadKind::Lane(..), .. }) => Some((value, node.args[1])),
        _ => None,
    }
}

fn first_lane(graph: &Graph, vector: Value) -> Option<Value> {
    match graph[vector].kind {
        NodeKind::Op(Op::Splat(_)) => Some(graph[vector].args[0]),
        NodeKind::Load(Load { kind: LoadKind::Splat(_) | LoadKind::Zero(_), .. }) => Some(vector),
        _ => None,
    }
}

fn stored_vector(graph: &Graph, store: Value) -> Option<Value> {
    let NodeKind::Store(Store { kind, .. }) = graph[store].kind else { return None };
    let stored = graph[store].args[1];
    match (kind, graph[stored].op()) {
        (StoreKind::Lane(..), _) => Some(stored),
        (StoreKind::Scalar(..), Some(Op::Extract(..))) => Some(graph[stored].args[0]),
        _ => None,
    }
}

fn why_built(function: &Function, sums: &mut Sums, scalars: &[Value]) -> Vec<String> {
    let graph = &function.graph;
    let (loads, others): (Vec<Value>, Vec<Value>) =
        scalars.iter().map(|&scalar| uncast(graph, scalar)).partition(|&scalar| graph.access(scalar).is_some());
    let mut reasons: BTreeSet<_> = others.iter().map(|&scalar| why_scalar(function, scalar)).collect();
    match loads.len() {
        0 => {}
        1 => reasons.extend(["One lane is loaded on its own.".to_owned()]),
        _ => reasons.extend([why_not_merged(graph, sums, &loads).to_owned()]),
    }
    reasons.into_iter().collect()
}

fn uncast(graph: &Graph, mut scalar: Value) -> Value {
    while let Some(Op::Convert(Conversion::Bits(_) | Conversion::SignExtendInPlace, ..)) = graph[scalar].op() {
        scalar = graph[scalar].args[0];
    }
    scalar
}

fn why_scalar(function: &Function, scalar: Value) -> String {
    let node = &function.graph[scalar];
    let name = || instruction::text(node.kind, !0);
    match node.kind {
        NodeKind::Opaque if matches!(function.code.kind(node.site), Kind::Opaque(Effect::Call(_), _)) => {
            "Lanes are the results of calls, which are made one by one.".to_owned()
        }
        NodeKind::Op(Op::Const(..)) => "Lanes are constants among other values.".to_owned(),
        NodeKind::Op(Op::Extract(..)) => "Lanes come from other vectors.".to_owned(),
        NodeKind::Op(_) if node.may_trap() => {
            format!("Lanes come from {}, which may trap; vector code cannot.", name())
        }
        NodeKind::Op(_) => format!("Lanes come from the scalar {}.", name()),
        NodeKind::Phi | NodeKind::LoopPhi | NodeKind::Diamond => {
            "Lanes depend on which branches were taken.".to_owned()
        }
        _ => "Lanes are unrelated scalars, such as parameters or globals.".to_owned(),
    }
}

fn why_not_merged(graph: &Graph, sums: &mut Sums, loads: &[Value]) -> &'static str {
    let Some(span) = Span::of(graph, sums, loads) else {
        return "The loads' addresses are not a known distance apart, and wasm has no gather.";
    };
    if span.address.memory.is_shared {
        "The memory is shared, so each load must stay as it is."
    } else if loads.iter().any(|&load| graph[load].state != graph[loads[0]].state) {
        "A store, call, branch or trap lies between the loads, so they cannot be merged."
    } else {
        "The loads are a known distance apart."
    }
}

/// Accesses whose addresses differ by constants.
struct Span {
    /// Of the first.
    address: Address,
    has_gaps: bool,
}

impl Span {
    fn of(graph: &Graph, sums: &mut Sums, accesses: &[Value]) -> Option<Span> {
        let (address, _) = graph.access(accesses[0])?;
        let lane = address.memory.address_lane();
        let mut pointer_of = |value: Value| -> Affine { sums.of(graph, graph[value].args[0], lane, 0) };
        let first = pointer_of(accesses[0]);
        let mut ranges = Vec::new();
        for &value in accesses {
            let (own, bytes) = graph.access(value).filter(|(own, _)| own.memory == address.memory)?;
            let pointer = Some(pointer_of(value)).filter(|pointer| pointer.terms == first.terms)?;
            let distance = lane.signed(pointer.constant.wrapping_sub(first.constant) & lane.ones());
            let start = i128::from(distance) + i128::from(own.offset);
            ranges.push((start, start + bytes as i128));
        }
        ranges.sort_unstable();
        Some(Span { address, has_gaps: ranges.windows(2).any(|pair| pair[0].1 < pair[1].0) })
    }
}
