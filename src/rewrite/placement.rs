//! Constants and splats that do not change in a loop are built before it. V8 would otherwise build
//! them, through integer registers, on every trip.

use super::context::{Cx, Expr};
use crate::ir::layout::{ConstructId, Layout};
use crate::ir::{Int, Lane, Op, Sign, Site, Value};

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

    /// The start of the outermost loop around `site` before which a value that is `ready` belongs.
    pub fn before_loops(&self, layout: &Layout, site: Site, ready: Site) -> Option<Site> {
        let around = std::iter::successors(layout.scope_at(site).innermost_loop, |&id| layout.construct(id).outer_loop);
        let pays =
            |id: &ConstructId| self.has_room.get(id.index()) == Some(&true) && ready < layout.construct(*id).begin;
        around.take(MOST_LOOPS).take_while(pays).last().map(|id| layout.construct(id).begin)
    }
}

/// SpiderMonkey makes one `pmaddubsw` of add_sat((a & 0xff) * …, …), if it finds that mask in the loop.
fn is_in_byte_dot_product(cx: &Cx) -> bool {
    let readers = [Op::AND, Op::int(Int::Mul, Lane::I16), Op::int(Int::AddSat(Sign::Signed), Lane::I16)];
    let reader = |value, op| cx.demand.first_reader(cx.graph, value).filter(|&reader| cx.is(reader, op).is_some());
    cx.constant(cx.root) == Some(Lane::I16.splat(0xff)) && readers.into_iter().try_fold(cx.root, reader).is_some()
}

/// Building it anew puts it where it belongs.
pub fn hoist(cx: &mut Cx, root: Expr) -> Option<Value> {
    let moves = matches!(root.op, Op::Const(..) | Op::Splat(_))
        && cx.site_for(root) != cx.site()
        && !is_in_byte_dot_product(cx);
    moves.then(|| cx.add(root.op, &[root.a][..root.op.arity()]))
}
