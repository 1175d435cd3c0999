//! One bottom-up vectorizer. It puts scalarized lanes back in vectors, and with the same means
//! packs half-empty vectors together and does in narrow lanes what needs no wide ones.

mod division;
mod groups;
mod idioms;
pub mod lanes;
pub mod lower;
mod outlook;
pub mod packer;
mod recipe;

use super::context::Cx;
use super::gather::sources;

use crate::ir::{Int, Op, Value};
use lanes::result_lane;
use packer::{Packer, Policy, bitwise};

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

/// The cheapest of what `build` gives under the policies that make a difference to it.
pub fn by_each_policy(cx: &mut Cx, mut build: impl FnMut(&mut Packer) -> Option<Value>) -> Option<Value> {
    let mut candidates = Vec::new();
    let mut policy = Some(Policy { in_place: true, shared: true, reordered: true });
    while let Some(current) = policy {
        let mut packer = Packer::new(cx, current);
        candidates.push(build(&mut packer));
        policy = match packer.used {
            Policy { reordered: true, .. } => Some(Policy { reordered: false, ..current }),
            Policy { in_place: true, .. } => Some(Policy { in_place: false, ..current }),
            Policy { shared: true, .. } => Some(Policy { in_place: false, shared: false, ..current }),
            _ => None,
        };
    }
    cx.cheapest(candidates)
}
