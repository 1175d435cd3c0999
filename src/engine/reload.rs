//! Takes the bytes of several neighbouring loads from fewer.
//!
//! New loads stay within the span that old ones cover in the same memory state, so they trap only if
//! one of those does. The ledger drops an old load only if the new ones trap whenever it would.

use std::ops::Range;

use smallvec::SmallVec;

use super::accesses::{Access, hull, neighbours};
use super::context::Cx;
use super::gather::sources;
use super::search::MOST_SOURCES;
use crate::analysis::moves::{self, Move, Source};
use crate::analysis::{Byte, ByteMap};
use crate::ir::{Address, Lane, Load, LoadKind, NodeKind, Sign, Value};

/// Where new loads start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    /// At the first byte that is wanted, or so that the bytes need not move.
    Fitted,
    /// Whole vectors from the start of the span, so that the channels of interleaved data share their loads.
    Aligned,
}

/// `goal`, with the bytes that it takes from several neighbouring loads taken from fewer.
pub fn reload(cx: &mut Cx, goal: &ByteMap, framing: Framing) -> Option<ByteMap> {
    let state = cx.graph[cx.root].state;
    let mut loads = sources(goal);
    loads.retain(|&source| cx.graph[source].state == state && cx.graph[source].is_load());
    let mut accesses: Vec<_> = loads.into_iter().filter_map(|load| Access::of(cx.graph, &mut cx.sums, load)).collect();
    let (mut reloaded, count) = (*goal, accesses.len());
    while let Some(base) = accesses.first().map(|access| access.base.clone()) {
        let group: Vec<_> = accesses.extract_if(.., |access| access.base == base).collect();
        // So many scalars are better loaded into their lanes than each into a vector of its own.
        if group.len() > 1 || count <= MOST_SOURCES || cx.graph[group[0].node].is_vector() {
            reload_group(cx, &group, framing, &mut reloaded);
        }
    }
    (reloaded != *goal).then_some(reloaded)
}

fn load_of(cx: &Cx, access: &Access) -> Option<Load> {
    if let NodeKind::Load(load) = cx.graph[access.node].kind { Some(load) } else { None }
}

fn reload_group(cx: &mut Cx, group: &[Access], framing: Framing, goal: &mut ByteMap) -> Option<()> {
    let position = |byte: &Byte| {
        let (source, index) = byte.place()?;
        let access = group.iter().find(|access| access.node == source)?;
        match moves::loaded(load_of(cx, access)?.kind, index) {
            Move::Copy(Source::Memory, from) => Some((access.bytes.start + i64::from(from), false)),
            Move::SignOf(Source::Memory, from) => Some((access.bytes.start + i64::from(from), true)),
            _ => None,
        }
    };
    let anchor = group.iter().min_by_key(|access| access.displacement)?;
    // A load that this trial has made is the right one already.
    if group.len() == 1 && (anchor.node >= cx.first_trial || !cx.is_private(anchor.node)) {
        return None;
    }
    let wanted = goal.each_ref().map(position);
    let (pointer, address) = (cx.graph[anchor.node].args[0], load_of(cx, anchor)?.address);
    let readable = cx.settings.guarded.and_then(|guarded| guarded.readable.iter().find(|span| span.0 == pointer));
    let mut positions: SmallVec<i64, 16> = wanted.iter().flatten().map(|want| want.0).collect();
    positions.sort_unstable();
    let span = match readable {
        Some(&(_, length)) => anchor.displacement..anchor.displacement + length,
        None if framing == Framing::Aligned => span_with_neighbours(cx, anchor)?,
        None => hull(group.iter().map(|access| access.bytes.clone()))?,
    };
    let mut windows = windows(&positions, &span);
    if framing == Framing::Aligned
        && let Some(aligned) = aligned(&positions, &span)
        && (2..=windows.len()).contains(&aligned.len())
    {
        windows = aligned;
    } else if let [window] = &mut windows[..]
        && let Some(start) = unmoved_start(&wanted, &span)
        && window.start != start
    {
        *window = start..start + 16;
    }
    if windows.len() >= group.len().max(2) {
        return None;
    }
    let in_place = |kind: LoadKind, start: i64| {
        (0..16).all(|byte| match (moves::loaded(kind, byte), wanted[byte]) {
            _ if goal[byte] == Byte::Free => true,
            (Move::Copy(_, from), Some((at, false))) => at == start + i64::from(from),
            (Move::SignOf(_, from), Some((at, is_sign))) => {
                at == start + i64::from(from) && (is_sign || matches!(goal[byte], Byte::SignOf(..)))
            }
            (Move::Zero, None) => goal[byte] == Byte::ZERO,
            _ => false,
        })
    };
    let kinds: SmallVec<LoadKind, 4> = windows
        .iter()
        .map(|window| {
            let mut kinds = kinds_of_size((window.end - window.start) as usize);
            kinds.clone().find(|&kind| in_place(kind, window.start)).or_else(|| kinds.next())
        })
        .collect::<Option<_>>()?;
    // One load is only exchanged for another kind that reads no less, so that it does not stay as well.
    let own = load_of(cx, anchor)?.kind;
    let is_exchange =
        || kinds[..] != [own] && (readable.is_some() || windows.iter().any(|window| window.end >= anchor.bytes.end));
    if group.len() == 1 && !is_exchange() {
        return None;
    }
    for (window, kind) in windows.iter().zip(kinds) {
        let offset = u64::from(u32::try_from(window.start - anchor.displacement).ok()?);
        let load = add_load(cx, Load { kind, address: Address { offset, ..address } }, pointer);
        for (byte, (at, is_sign)) in wanted.iter().enumerate().filter_map(|(byte, want)| Some((byte, (*want)?))) {
            let holds =
                |&index: &usize| moves::loaded(kind, index) == Move::Copy(Source::Memory, (at - window.start) as u8);
            if let Some(index) = (0..16).filter(|_| window.contains(&at)).find(holds) {
                let copy = Byte::of(load, index);
                goal[byte] = cx.tracer().canonical(goal[byte].redirected(if is_sign { copy.sign() } else { copy }));
            }
        }
    }
    Some(())
}

/// The bytes from the address of `anchor` on that the loads of its memory state cover.
fn span_with_neighbours(cx: &mut Cx, anchor: &Access) -> Option<Range<i64>> {
    let neighbours = neighbours(cx, anchor);
    let lowest = neighbours.iter().min_by_key(|access| access.bytes.start)?;
    let highest = neighbours.iter().max_by_key(|access| access.bytes.end)?;
    cx.ledger.witnesses.extend([lowest.node, highest.node]);
    Some(lowest.bytes.start.max(anchor.displacement)..highest.bytes.end.max(anchor.bytes.end))
}

/// The start of a vector within `span` that has each of the `wanted` bytes where it is wanted.
fn unmoved_start(wanted: &[Option<(i64, bool)>; 16], span: &Range<i64>) -> Option<i64> {
    let mut starts = wanted.iter().zip(0..).filter_map(|(want, byte)| Some(want.filter(|want| !want.1)?.0 - byte));
    let start = starts.next().filter(|start| (span.start..=span.end - 16).contains(start))?;
    let holds = |want: &(i64, bool)| (start..start + 16).contains(&want.0);
    (starts.all(|other| other == start) && wanted.iter().flatten().all(holds)).then_some(start)
}

/// The vectors that hold the sorted `positions` if `span` is cut into whole ones, and each has them in the same bytes.
fn aligned(positions: &[i64], span: &Range<i64>) -> Option<SmallVec<Range<i64>, 4>> {
    let within = |at: &i64| (at - span.start).rem_euclid(16);
    let vectors = positions.chunk_by(|a, b| a - within(a) == b - within(b));
    let first = vectors.clone().next()?;
    let window = |own: &[i64]| {
        let start = own[0] - within(&own[0]);
        (start + 16 <= span.end && own.iter().map(within).eq(first.iter().map(within))).then_some(start..start + 16)
    };
    vectors.map(window).collect()
}

/// The load, or the same one if this trial has it already.
fn add_load(cx: &mut Cx, load: Load, pointer: Value) -> Value {
    let mut trials = cx.graph.values_from(cx.first_trial);
    let found =
        trials.find(|&value| cx.graph[value].kind == NodeKind::Load(load) && cx.graph[value].args[..] == [pointer]);
    found.unwrap_or_else(|| cx.add_node(NodeKind::Load(load), &[pointer], cx.site()))
}

/// The loads of this many bytes, the plainest first.
fn kinds_of_size(bytes: usize) -> impl Iterator<Item = LoadKind> + Clone {
    let extends = [Lane::I16, Lane::I32, Lane::I64]
        .into_iter()
        .flat_map(|lane| Sign::BOTH.map(|sign| LoadKind::Extend(lane, sign)));
    let plain = [LoadKind::Vector, LoadKind::Zero(Lane::I64), LoadKind::Zero(Lane::I32)];
    plain
        .into_iter()
        .chain(Lane::INTEGERS.map(LoadKind::Splat))
        .chain(extends)
        .filter(move |kind| kind.bytes() == bytes)
}

/// Few ranges within `span`, each of a load's size, that hold all of the sorted `positions`.
fn windows(mut positions: &[i64], span: &Range<i64>) -> SmallVec<Range<i64>, 4> {
    let widest = 1 << (span.end - span.start).min(16).ilog2();
    let mut windows = SmallVec::new();
    while let Some(&first) = positions.first() {
        let held;
        (held, positions) = positions.split_at(positions.partition_point(|&at| at < first + widest));
        let size = ((held[held.len() - 1] - first + 1) as u64).next_power_of_two() as i64;
        let start = first.min(span.end - size);
        windows.push(start..start + size);
    }
    windows
}
