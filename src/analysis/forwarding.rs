//! A CPU hands a load the bytes of a store that is still on its way to the cache, but only if that
//! one store has them all. Otherwise the load stalls until the store has arrived.

use std::ops::Range;

use super::affine::{Affine, Atom, Sums};
use crate::ir::layout::Layout;
use crate::ir::{Address, Graph, NodeKind, Site, Value};

/// So many of the latest stores are taken to be on their way.
const IN_FLIGHT: usize = 16;

/// A function's stores, in order.
pub struct Stores(Vec<(Site, Value)>);

impl Stores {
    pub fn of(graph: &Graph) -> Stores {
        let stores = graph.live_values().filter(|&value| matches!(graph[value].kind, NodeKind::Store(_)));
        let mut stores: Vec<_> = stores.map(|store| (graph[store].site, store)).collect();
        stores.sort_unstable();
        Stores(stores)
    }

    /// Whether the latest store that is known to overlap `load`, in this iteration or the last,
    /// has only some of its bytes.
    pub fn stall(&self, graph: &Graph, layout: &Layout, sums: &mut Sums, load: Value) -> bool {
        let site = graph[load].site;
        let before = |site: Site| self.0.partition_point(|store| store.0 < site);
        let around = layout.loop_at(site);
        let (first, last) = around.map_or((0, 0), |around| (before(around.begin), before(Site(around.end.0 + 1))));
        let this_iteration = self.0[first..before(site)].iter().rev().map(|store| (store.1, None));
        let last_iteration = self.0[first..last].iter().rev().map(|store| (store.1, around.map(|around| around.begin)));
        let mut recent = this_iteration.chain(last_iteration).take(IN_FLIGHT).peekable();
        let Some(read) = recent.peek().and_then(|_| Span::of(graph, sums, load)) else { return false };
        let overlap = recent.find_map(|(store, earlier_iteration_of)| {
            let store = Some(graph.resolve(store)).filter(|&store| graph[store].uses > 0)?;
            let written = read.place_of(graph, &Span::of(graph, sums, store)?, earlier_iteration_of)?;
            (written.start < read.size && written.end > 0).then_some(written)
        });
        overlap.is_some_and(|written| written.start > 0 || written.end < read.size)
    }
}

/// The bytes that an access touches.
struct Span {
    immediate: Address,
    operand: Affine,
    size: i64,
}

impl Span {
    fn of(graph: &Graph, sums: &mut Sums, access: Value) -> Option<Span> {
        let (immediate, size) = graph.access(access)?;
        let operand = sums.of(graph, graph[access].args[0], immediate.memory.address_lane(), 0);
        Some(Span { immediate, operand, size: size as i64 })
    }

    /// Where `other` lies, counted from our first byte: in this iteration, or in the one before of
    /// the loop that begins at `earlier_iteration_of`.
    fn place_of(&self, graph: &Graph, other: &Span, earlier_iteration_of: Option<Site>) -> Option<Range<i64>> {
        let memory = self.immediate.memory;
        let terms = Some(&self.operand.terms).filter(|&terms| *terms == other.operand.terms)?;
        let varies =
            |begin| terms.iter().any(|term| matches!(term.0, Atom::Lane(value, _) if graph[value].site >= begin));
        if other.immediate.memory != memory || earlier_iteration_of.is_some_and(varies) {
            return None;
        }
        let step = earlier_iteration_of.map_or(0, |begin| self.operand.coefficient(Atom::Trips(begin)));
        let first_byte = |span: &Span| span.operand.constant.wrapping_add(span.immediate.offset);
        let distance = first_byte(other).wrapping_sub(step).wrapping_sub(first_byte(self));
        let start = memory.address_lane().signed(distance & memory.address_lane().ones());
        Some(start..start.saturating_add(other.size))
    }
}
