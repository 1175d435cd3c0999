//! How often code runs, and so what a node costs where it stands.

use super::amount::Cost;
use super::{operations, sequences};
use crate::ir::layout::Layout;
use crate::ir::{Graph, Site, Value};

/// How much more often a loop's body runs than the code around it, and how deep that is believed.
const TRIPS: i32 = 16;
const DEEPEST_LOOP: u32 = 3;

/// How often code runs, by guess, for each call of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frequency(pub(super) i32);

impl Frequency {
    pub const ONCE: Frequency = Frequency(1);
    pub const LOOPED: Frequency = Frequency(TRIPS);

    pub fn at(layout: &Layout, site: Site) -> Frequency {
        Frequency(TRIPS.pow(layout.loop_at(site).map_or(0, |inner| inner.loop_depth.min(DEEPEST_LOOP))))
    }

    pub fn of(self, cost: Cost) -> Cost {
        cost.repeated(self.0)
    }

    /// The part of `total` that one run takes.
    pub fn each(self, total: Cost) -> Cost {
        total.shared_by(self.0)
    }
}

/// The whole cost of a node, where it stands.
pub fn placed_cost(graph: &Graph, layout: &Layout, value: Value) -> Cost {
    Frequency::at(layout, graph[value].site)
        .of(operations::node_cost(graph, value) + sequences::adjustment(graph, value))
}
