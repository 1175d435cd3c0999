//! Constants and splats that do not change in a loop are built before it. V8 would otherwise build
//! them, through integer registers, on every trip.

use crate::ir::Site;
use crate::ir::layout::{ConstructId, Layout};

/// How many loops a value may leave at once.
const MOST_LOOPS: usize = 4;

/// Which loops keep values from outside in registers.
#[derive(Default)]
pub struct Placement {
    has_room: Vec<bool>,
}

impl Placement {
    pub fn new(layout: &Layout) -> Placement {
        // A call overwrites every vector register.
        Placement { has_room: layout.constructs.iter().map(|construct| !construct.has_call).collect() }
    }

    /// Where the constants that are read at `site` belong, if not there.
    pub fn for_constants(&self, layout: &Layout, site: Site) -> Option<Site> {
        self.before_loops(layout, site, Site(0))
    }

    /// The start of the outermost loop around `site` before which a value that is `ready` belongs.
    pub fn before_loops(&self, layout: &Layout, site: Site, ready: Site) -> Option<Site> {
        let around = std::iter::successors(layout.scope_at(site).innermost_loop, |&id| layout.construct(id).outer_loop);
        let pays =
            |id: &ConstructId| self.has_room.get(id.index()) == Some(&true) && ready < layout.construct(*id).begin;
        around.take(MOST_LOOPS).take_while(pays).last().map(|id| layout.construct(id).begin)
    }
}
