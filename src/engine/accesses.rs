//! Loads and stores as ranges of memory: which of them are a known distance apart, and may be merged.

use std::ops::Range;

use smallvec::SmallVec;

use super::context::Cx;
use crate::analysis::affine::{Sums, Terms};
use crate::ir::memory::Memory;
use crate::ir::{Address, Graph, Value};

/// A bounded memory lacks at least the last page. If two addresses are closer than a page and one
/// has wrapped, the other is in that page, and traps.
const STRETCH: i64 = 1 << 15;
/// How many earlier accesses of the block may show a range to be in bounds.
pub const LOOKBACK: usize = 48;

/// The addresses of accesses with the same base have not wrapped apart, if all succeed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Base {
    memory: Memory,
    terms: Terms,
    /// The part of the address's constant that must match.
    fixed: i64,
}

#[derive(Clone, Debug)]
pub struct Access {
    pub node: Value,
    pub base: Base,
    /// From the base to the address operand.
    pub displacement: i64,
    /// From the base to the bytes read or written.
    pub bytes: Range<i64>,
}

impl Access {
    pub fn of(graph: &Graph, sums: &mut Sums, value: Value) -> Option<Access> {
        let (Address { memory, offset }, size) = graph.access(value)?;
        let offset = i64::from(u32::try_from(offset).ok().filter(|_| !memory.is_shared)?);
        let address = sums.of(graph, graph[value].args[0], memory.address_lane(), 0);
        let constant = memory.address_lane().signed(address.constant);
        let displacement = match memory.is_bounded {
            // Stretches are centred on zero, where most displacements are.
            true => (constant.wrapping_add(STRETCH / 2) & (STRETCH - 1)) - STRETCH / 2,
            // What stays below the alignment of the rest carries nowhere.
            false => constant & ((1 << address.alignment(graph).min(STRETCH.ilog2())) - 1),
        };
        let base = Base { memory, terms: address.terms, fixed: constant.wrapping_sub(displacement) };
        let start = displacement + offset;
        Some(Access { node: value, base, displacement, bytes: start..start + size as i64 })
    }

    /// Whether this access succeeds whenever all of `others` do.
    pub fn is_covered_by<'a>(&self, others: impl Iterator<Item = &'a Access> + Clone) -> bool {
        let related = others.filter(|other| other.base == self.base);
        related.clone().any(|other| other.displacement <= self.displacement)
            && related.into_iter().any(|other| other.bytes.end >= self.bytes.end)
    }
}

/// Accesses that have succeeded whenever the root runs, the latest first.
pub fn witnesses(cx: &mut Cx) -> Vec<Access> {
    let block = |value: Value| cx.layout.place(cx.graph[value].site).block;
    let recent = cx.accesses.iter().rev().take(LOOKBACK).take_while(|&&value| block(value) == block(cx.root));
    recent
        .filter(|&&value| cx.graph[value].is_pinned() && !cx.layout.is_conditional(cx.graph[value].site))
        .filter_map(|&value| Access::of(cx.graph, &mut cx.sums, value))
        .collect()
}

/// The loads with the base of `load` that run whenever it does, with nothing between them that a trap could cut off.
pub fn neighbours(cx: &mut Cx, load: &Access) -> Vec<Access> {
    let node = &cx.graph[load.node];
    let (state, here) = (node.state, cx.loads.partition_point(|&other| cx.graph[other].site < node.site));
    let old = cx.loads[here.saturating_sub(LOOKBACK)..].iter().take(2 * LOOKBACK);
    let new = cx.accesses.iter().rev().take(LOOKBACK).filter(|&&other| cx.graph[other].is_load());
    let near = old.chain(new);
    near.filter(|&&other| cx.graph[other].state == state && cx.graph[other].may_trap() && cx.graph[other].uses > 0)
        .filter_map(|&other| Access::of(cx.graph, &mut cx.sums, other))
        .filter(|other| other.base == load.base)
        .collect()
}

pub fn hull(ranges: impl Iterator<Item = Range<i64>>) -> Option<Range<i64>> {
    ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}

/// Bytes that are known to be in bounds, so that loads from among them need not stay for their trap.
#[derive(Clone, Debug)]
pub struct Table {
    pub pointer: Value,
    /// The new loads of all its bytes, from `pointer`, in order.
    pub vectors: SmallVec<Value, 4>,
    /// An earlier access that reaches as far. Without one, the memory is never smaller.
    pub witness: Option<Value>,
    /// The old loads.
    pub lookups: SmallVec<Value, 16>,
}
