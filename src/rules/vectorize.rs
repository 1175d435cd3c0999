//! The vectorizer, started at a vector that is put together from other values' lanes.

use crate::engine::context::Cx;
use crate::engine::gather::sources;
use crate::engine::vectorize::lanes::result_lane;
use crate::engine::vectorize::packer::bitwise;
use crate::engine::vectorize::{by_each_policy, outlook};
use crate::ir::{Int, Op, Value};

/// What the lanes of the root come from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Makers {
    Vectors,
    Clamps,
    Scalars,
}

/// [f(a0), f(a1), …] = f(a)
pub fn scalars(cx: &mut Cx) -> Option<Value> {
    repack(cx, Makers::Scalars)
}

/// truncate(clamp(x)) = narrow(x)
pub fn clamps(cx: &mut Cx) -> Option<Value> {
    repack(cx, Makers::Clamps)
}

/// join(f(a), f(b)) = f(join(a, b)), and truncate(a + b) = truncate(a) + truncate(b)
pub fn vectors(cx: &mut Cx) -> Option<Value> {
    repack(cx, Makers::Vectors)
}

fn repack(cx: &mut Cx, makers: Makers) -> Option<Value> {
    let goal = cx.root_bytes?;
    let made_by = |node: Value| match cx.graph[node].op() {
        _ if result_lane(cx, node).is_none() && bitwise(cx, node).is_none() => None,
        _ if !cx.graph[node].is_vector() => Some(Makers::Scalars),
        Some(Op::Narrow(..) | Op::Int(Int::Min(_) | Int::Max(_), _)) => Some(Makers::Clamps),
        _ => Some(Makers::Vectors),
    };
    sources(&goal).into_iter().filter_map(made_by).max().filter(|&found| found == makers)?;
    if makers != Makers::Scalars && cx.settings.guarded.is_none() && !outlook::is_promising(cx, &goal) {
        return None;
    }
    let demanded = cx.demanded;
    by_each_policy(cx, |packer| {
        let regrouped = packer.regrouped(&goal);
        packer.has_regrouped.then(|| packer.finish(&regrouped, demanded))?
    })
}
