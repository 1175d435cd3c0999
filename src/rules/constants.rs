//! Constants and splats leave the loops in which they do not change.

use crate::engine::context::{Cx, Expr};
use crate::ir::{Op, Value};

/// Building it anew puts it where it belongs.
pub fn hoist(cx: &mut Cx, root: Expr) -> Option<Value> {
    let moves = matches!(root.op, Op::Const(..) | Op::Splat(_)) && cx.site_for(root) != cx.site();
    moves.then(|| cx.add(root.op, &[root.a][..root.op.arity()]))
}
