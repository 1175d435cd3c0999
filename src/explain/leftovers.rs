//! Finds the slow SIMD code in an optimized function, and says why it is there.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};

use super::finding::Finding;
use super::{instruction, lanes};
use crate::analysis::demand::Demand;
use crate::analysis::relevance::relevant_nodes;
use crate::cost::operations::node_cost;
use crate::cost::{Cost, Target, Targets, Weights};
use crate::ir::{Conversion, Float, Graph, NodeKind, Op, Shape, Sign, Site, Value};
use crate::load::{self, Body, Module};

/// An operation is slow if it takes more machine instructions than this, on the targets' weighted average.
const FAST_ENOUGH: u8 = 3;
/// The bar is lower for a shuffle, since another layout of the data can often save it.
const FAST_ENOUGH_SHUFFLE: u8 = 2;

pub struct Leftover {
    pub finding: Finding,
    pub loop_depth: u32,
    /// In the function's body.
    pub offset: u32,
    /// Of the innermost loop around it.
    pub loop_offset: Option<u32>,
    pub is_behind_copy: bool,
}

pub fn find(module: &Module, body: &Body, targets: Targets) -> Result<Vec<Leftover>> {
    let code = load::load(module, body).map_err(anyhow::Error::msg)?;
    let function = load::lift(&code).map_err(|skip| anyhow!("cannot explain function {}: {skip}", body.index().0))?;
    let graph = &function.graph;
    let order = relevant_nodes(graph);
    let mut demand = Demand::default();
    demand.compute(graph, &order);

    let operations = order.iter().filter_map(|&value| Some((value, slow(graph, value, demand.of(value), targets)?)));
    let leftover = |(value, finding): (Value, Finding)| {
        let (site, layout) = (graph[value].site, &function.layout);
        let offset = |site: Site| code.instrs[site.index()].origin.offset;
        Leftover {
            finding,
            loop_depth: layout.loop_at(site).map_or(0, |inner| inner.loop_depth),
            offset: offset(site),
            loop_offset: layout.loop_at(site).map(|inner| offset(inner.begin)),
            is_behind_copy: !layout.is_in_copy(site) && layout.copies.iter().any(|copy| copy.whole.contains(&site)),
        }
    };
    Ok(operations.chain(lanes::find(&function, &order)).map(leftover).collect())
}

fn slow(graph: &Graph, value: Value, demanded: u128, targets: Targets) -> Option<Finding> {
    // Lane moves are judged by what they do together. Engines keep constants in registers where they can.
    let op = graph[value]
        .op()
        .filter(|op| op.is_simd() && !matches!(op, Op::Replace(..) | Op::Extract(..) | Op::Const(..)))?;
    let (weights, cost) = (Weights::new(targets), node_cost(graph, value));
    let bar = if matches!(op, Op::Shuffle(_)) { FAST_ENOUGH_SHUFFLE } else { FAST_ENOUGH };
    if weights.time(&cost) <= weights.time(&Cost::new([bar; Target::COUNT], 0)) {
        return None;
    }
    let is_variable = |operand: usize| graph.constant(graph[value].args[operand]).is_none();
    let reason = match op {
        Op::Shuffle(_) => match demanded.to_le_bytes().iter().filter(|&&bits| bits != 0).count() {
            16 => "All 16 bytes are read, so the mask is fixed.".to_owned(),
            read => format!("{read} of its 16 bytes are read."),
        },
        Op::Swizzle if is_variable(1) => "Its indices are not constant, so engines must handle any past 15.".to_owned(),
        Op::Shift(..) if is_variable(1) => "Its count is not constant, so engines must wrap it at run time.".to_owned(),
        Op::Float(Float::Min | Float::Max, _) => {
            "It must propagate NaN and order the zeros. If your data needs neither, use pmin or pmax.".to_owned()
        }
        Op::Convert(
            Conversion::TruncSat(Sign::Unsigned) | Conversion::IntToFloat(Sign::Unsigned),
            Shape::Vector(_),
            _,
        ) => "Its values were not shown to fit a signed lane. If they do, convert through a signed type.".to_owned(),
        Op::Convert(Conversion::TruncSat(_), ..) => "It must saturate, and give 0 for NaN.".to_owned(),
        _ => "Engines emulate it.".to_owned(),
    };
    Some(Finding {
        what: instruction::text(NodeKind::Op(op), demanded),
        why: vec![reason, prices(&cost, targets, bar)],
    })
}

/// The cost on each target where it is above `bar`, dearest first.
fn prices(cost: &Cost, targets: Targets, bar: u8) -> String {
    let mut by_count: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    for target in targets.iter().filter(|&target| cost.instructions(target) > f64::from(bar)) {
        by_count.entry(cost.instructions(target).round() as u32).or_default().push(target.to_string());
    }
    let parts: Vec<_> =
        by_count.iter().rev().map(|(count, names)| format!("{count} on {}", names.join(", "))).collect();
    format!("Estimated machine instructions: {}.", parts.join("; "))
}
