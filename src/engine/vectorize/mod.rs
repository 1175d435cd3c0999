//! One bottom-up vectorizer. It puts scalarized lanes back in vectors, and with the same means
//! packs half-empty vectors together and does in narrow lanes what needs no wide ones.

mod counts;
mod division;
mod groups;
pub mod idioms;
pub mod lanes;
pub mod lookup;
pub mod lower;
pub mod outlook;
pub mod packer;
mod recipe;
mod saturation;
mod shifts;

use super::context::Cx;
use crate::ir::Value;
use packer::{Packer, Policy};

/// The cheapest of what `build` gives under the policies that make a difference to it.
pub fn by_each_policy(cx: &mut Cx, build: impl FnMut(&mut Packer) -> Option<Value>) -> Option<Value> {
    replacing(cx, &[cx.root], build)
}

/// As `by_each_policy`, for a value that takes the place of all of `replaced`.
pub fn replacing(
    cx: &mut Cx,
    replaced: &[Value],
    mut build: impl FnMut(&mut Packer) -> Option<Value>,
) -> Option<Value> {
    let instructions_left = cx.most_instructions_saved(replaced).unwrap_or(i64::MAX);
    let mut candidates = Vec::new();
    let mut policy = Some(Policy { in_place: true, shared: true, reordered: true });
    while let Some(current) = policy {
        let mut packer = Packer::new(cx, current);
        packer.instructions_left = instructions_left;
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
