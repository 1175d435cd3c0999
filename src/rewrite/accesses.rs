//! Loads as ranges of memory: which of them are a known distance apart, and may be merged.

use std::ops::Range;

use crate::analysis::affine::{Sums, Terms};
use crate::ir::graph::Run;
use crate::ir::memory::Memory;
use crate::ir::{Graph, NodeKind, Value};

/// A bounded memory lacks at least the last page. If two addresses are closer than a page and one
/// has wrapped, the other is in that page, and traps.
const STRETCH: i64 = 1 << 15;

/// Loads with the same base see the same memory, and their addresses have not wrapped apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Base {
    run: Run,
    memory: Memory,
    terms: Terms,
    /// The part of the address's constant that must match.
    fixed: i64,
}

#[derive(Clone, Debug)]
pub struct Access {
    pub load: Value,
    pub base: Base,
    /// From the base to the address operand.
    pub displacement: i64,
    /// From the base to the bytes read.
    pub bytes: Range<i64>,
}

impl Access {
    pub fn of(graph: &Graph, sums: &mut Sums, value: Value) -> Option<Access> {
        let NodeKind::Load(load) = graph[value].kind else { return None };
        let memory = load.address.memory;
        let offset = i64::from(u32::try_from(load.address.offset).ok().filter(|_| !memory.is_shared)?);
        let address = sums.of(graph, graph[value].args[0], memory.address_lane(), 0);
        let constant = memory.address_lane().signed(address.constant);
        // Stretches are centred on zero, where most displacements are.
        let displacement =
            if memory.is_bounded { (constant.wrapping_add(STRETCH / 2) & (STRETCH - 1)) - STRETCH / 2 } else { 0 };
        let base =
            Base { run: graph[value].run, memory, terms: address.terms, fixed: constant.wrapping_sub(displacement) };
        let start = displacement + offset;
        Some(Access { load: value, base, displacement, bytes: start..start + load.kind.bytes() as i64 })
    }

    /// Whether this load succeeds whenever all of `others` do.
    pub fn is_covered_by(&self, others: &[Access]) -> bool {
        let related = || others.iter().filter(|other| other.load != self.load && other.base == self.base);
        related().any(|other| other.displacement <= self.displacement)
            && related().any(|other| other.bytes.end >= self.bytes.end)
    }
}
