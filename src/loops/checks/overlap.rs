//! Checks that a pass may do its loads first and its stores last, one stream after another.
//!
//! Only accesses that change places matter. So a loop that reads and writes the same buffer at the same index
//! passes, as does one that reads ahead of where it writes.

use std::ops::Range;

use super::bounds::Bounds;
use super::streams::{Span, Touch};
use crate::engine::accesses::hull;
use crate::ir::{Int, Lane, Logic, Relation, Sign, Value};
use crate::loops::terms::Terms;

/// A condition that holds if any access of `overtaking` touches a byte of a store of `overtaken` that it follows in
/// the original, and no longer does. With `stores_too`, its stores go before those of `overtaken`, as its loads do.
pub fn conflict(
    terms: &mut Terms,
    bounds: &Bounds,
    overtaken: &Span,
    overtaking: &Span,
    stores_too: bool,
) -> Option<Value> {
    let lane = bounds.lane();
    // For each such pair, the distances between the two starts at which it overlaps.
    let distances = || {
        overtaken.stores().flat_map(move |store| {
            let overtakes = move |touch: &&Touch| touch.time > store.time && (stores_too || !touch.is_store);
            let touches = overtaking.touches.iter().filter(overtakes);
            touches.map(|touch| store.bytes.start - touch.bytes.end + 1..store.bytes.end - touch.bytes.start)
        })
    };
    let Range { start: least, end: past } = hull(distances())?;
    let distance = overtaking.start.clone().plus(!0, &overtaken.start, lane);
    if let Some(distance) = distance.exact() {
        let is_within = |range: Range<i64>| {
            distance.wrapping_sub(range.start as u64) & lane.ones() < (range.end - range.start) as u64
        };
        return distances().any(is_within).then(|| terms.number(Lane::I32, 1));
    }
    if terms.step(&distance, lane) != Some(0)
        && let Some(conflict) = extents_meet(terms, bounds, [overtaken, overtaking])
    {
        return Some(conflict);
    }
    let distance = match terms.step(&distance, lane) {
        Some(0) => terms.total(&distance, lane),
        // The pointers are there anyway.
        _ => {
            let [from, to] = [overtaken, overtaking].map(|span| span.pointer(terms, lane));
            terms.int(Int::Sub, to, from)
        }
    };
    let (shifted, count) = (terms.int_with(Int::Add, distance, -least), terms.number(lane, past - least));
    Some(terms.compare(Relation::Lt, Sign::Unsigned, shifted, count))
}

/// Whether the spans have a byte in common over all passes, if that is known before the loop.
fn extents_meet(terms: &mut Terms, bounds: &Bounds, spans: [&Span; 2]) -> Option<Value> {
    let extents = [bounds.extent(terms, spans[0])?, bounds.extent(terms, spans[1])?];
    let [a, b] = [(0, 1), (1, 0)].map(|(first, second)| {
        let start = terms.int_with(Int::Add, extents[first].lowest, spans[first].touched().start);
        let end = terms.int_with(Int::Add, extents[second].highest, spans[second].touched().end);
        terms.compare(Relation::Lt, Sign::Unsigned, start, end)
    });
    Some(terms.logic(Logic::And, a, b))
}
