//! Loads and stores as ranges of memory: which of them are a known distance apart, and may be merged.

use std::ops::Range;

use crate::analysis::affine::{Sums, Terms};
use crate::ir::memory::Memory;
use crate::ir::{Address, Graph, Value};

/// A bounded memory lacks at least the last page. If two addresses are closer than a page and one
/// has wrapped, the other is in that page, and traps.
const STRETCH: i64 = 1 << 15;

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
