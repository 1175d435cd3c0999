//! That the loads which a swizzle stands for stay within its table, and that the table is in bounds.

use std::ops::Range;

use anyhow::{Context, Result};
use wasm_simd_opt::engine::accesses::Table;
use wasm_simd_opt::ir::memory::PAGE_BITS;
use wasm_simd_opt::ir::semantics::{Domain, Primitive};
use wasm_simd_opt::ir::{Graph, Sign, Ty, Value};

use super::encoder::{Encoder, Lookup, Place, Places};
use super::prover::{Prover, Verdict};
use crate::logic::query::Claim;

/// The bytes that an access touches, counted from its address operand.
fn span(graph: &Graph, access: Value) -> Result<Range<i64>> {
    let (address, size) = graph.access(access).context("a table names a node that is no access")?;
    Ok(address.offset as i64..address.offset as i64 + size as i64)
}

fn extent(graph: &Graph, table: &Table) -> Result<Range<i64>> {
    Ok(span(graph, table.vectors[0])?.start..span(graph, table.vectors[table.vectors.len() - 1])?.end)
}

/// True once `prove` has succeeded.
pub fn places(graph: &Graph, table: &Table) -> Result<Places> {
    let Range { start, end } = extent(graph, table)?;
    let place = |&load: &Value| {
        let lookup = table.lookups.contains(&load).then_some(Lookup { pointer: table.pointer, start, end });
        Ok((load, Place { anchor: table.vectors[0], start: span(graph, load)?.start, lookup }))
    };
    table.vectors.iter().chain(&table.lookups).map(place).collect()
}

pub fn prove(prover: Prover, table: &Table) -> Result<Verdict> {
    let (graph, extent) = (prover.world.graph, extent(prover.world.graph, table)?);
    let loads = || table.vectors.iter().chain(&table.lookups).copied();
    let memory_of = |access| graph.access(access).map(|(address, _)| address.memory);
    let memory = memory_of(table.vectors[0]).context("a table has no load")?;
    let is_together = loads().all(|load| graph[load].state == graph[table.vectors[0]].state)
        && loads().chain(table.witness).all(|access| memory_of(access) == Some(memory))
        && table.witness.is_none_or(|witness| graph[witness].site <= graph[table.vectors[0]].site);
    if !is_together {
        return Ok(Verdict::Refuted("  the table's accesses do not see one memory in one state\n".to_owned()));
    }
    let (operand, pointer) = (|access: Value| Some(graph[access].args[0]), Some(table.pointer));
    // From which address, to which, and the least and the greatest distance.
    let mut distances = vec![match table.witness {
        Some(witness) => (operand(witness), pointer, 0, span(graph, witness)?.end - extent.end),
        None => (None, pointer, 0, (i64::from(memory.least_pages) << PAGE_BITS) - extent.end),
    }];
    for load in loads() {
        let own = span(graph, load)?;
        let (least, greatest) = (extent.start - own.start, extent.end - own.end);
        distances.push(match table.lookups.contains(&load) {
            true => (pointer, operand(load), least, greatest),
            false => (pointer, operand(load), 0, 0),
        });
    }
    prover.prove([], &|encoder| {
        distances.iter().map(|&(from, to, least, greatest)| lies(encoder, [from, to], least..greatest + 1)).collect()
    })
}

/// That the distance from one address up to the other, where `None` is zero, lies in `range`.
fn lies(encoder: &mut Encoder, ends: [Option<Value>; 2], range: Range<i64>) -> Claim {
    let terms = encoder.terms;
    let [from, to] = ends.map(|end| end.map_or(terms.constant(0, 32), |end| encoder.value(end, Ty::I32)));
    let distance = terms.extend(terms.apply(Primitive::Sub, to, from), Sign::Unsigned, 32);
    let is_below = |limit: i64| terms.less(Sign::Signed, distance, terms.constant(limit as u64 as u128, 64));
    encoder.holds(terms.apply(Primitive::And, terms.not(is_below(range.start)), is_below(range.end)))
}
