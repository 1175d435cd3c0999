//! Offers straight-line vector code in a better order.

use super::emit::Emitted;
use super::offer::{Offer, Original};
use super::region::Region;
use super::surroundings::Surroundings;
use crate::cost::{Frequency, Weights};
use crate::ir::wiring::Function;
use crate::order::{Context, Reordered, reordered};

pub const REORDER: &str = "reorder";

pub fn reordering(surroundings: &Surroundings, region: &Region, weights: Weights) -> Option<Offer> {
    let (Function { code, layout, .. }, sites) = (surroundings.function, region.sites.clone());
    let (mut read_later, innermost) = (surroundings.escaping(region), layout.loop_at(sites.start));
    read_later.extend(surroundings.caught(region));
    let context = Context {
        locals: &code.locals,
        is_read_later: &|local| read_later.contains(&local),
        is_in_loop: innermost.is_some(),
        weights,
    };
    let Reordered { code: new, result, before, after } = reordered(code.slice(&sites), &context)?;
    Some(Offer {
        kind: REORDER,
        copies: vec![Emitted::of(new, code.locals.len())],
        original: Original::Dropped,
        sized_at: None,
        result,
        saving: Frequency::at(layout, sites.start).of(before - after),
        saving_each: before - after,
        depth: innermost.map_or(0, |innermost| innermost.loop_depth),
        share: weights.share(&after, &before),
        worst_share: weights.share(&after, &before),
        is_guess: false,
        iterations: Vec::new(),
        assigned: surroundings.assigned(&sites),
        sites,
    })
}
