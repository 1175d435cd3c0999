//! Lays out the stores of a pass: the bytes that each stream ends up with, in few pieces.

use std::collections::BTreeMap;

use super::checks::streams::{AFTER_ALL, Stream, Touch};
use super::skeleton::GUARD;
use super::terms::Terms;
use super::trace::{Cell, Event};
use crate::analysis::Byte;
use crate::ir::memory::Memory;
use crate::ir::{Address, Load, LoadKind, NodeKind, Value};

/// It takes this many pieces with gaps between them to pay for reading the gaps and writing them back.
const FEWEST_TO_BLEND: usize = 4;

/// One store: 1, 2, 4, 8 or 16 bytes.
pub struct Piece {
    pub pointer: Value,
    pub address: Address,
    pub bytes: Vec<Byte>,
    /// The value of the original store, if it is just that.
    pub whole: Option<Value>,
    pub source: u32,
}

/// `streams` learn of the gaps that are written back.
pub fn pieces(terms: &mut Terms, memory: Memory, streams: &mut [Stream], cells: &[Cell], blends: bool) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for stream in streams.iter_mut().filter(|stream| stream.span.stores().next().is_some()) {
        let mut bytes: BTreeMap<i64, (Byte, &Cell)> = BTreeMap::new();
        let touched = stream.span.touched();
        for cell in cells.iter().filter(|cell| cell.access.base == stream.base) {
            let start = cell.access.position - stream.displacement;
            let own = (0..cell.access.size).filter(|_| touched.contains(&start));
            bytes.extend(own.map(|byte| (start + byte, (Byte::of(cell.value, byte as usize), cell))));
        }
        while let Some((&offset, &(_, cell))) = bytes.first_key_value() {
            let address = Address { memory, offset: offset as u64 };
            // Another thread may be writing the gaps of a shared memory.
            let is_blend = blends && !memory.is_shared && pieces_within(&bytes, offset) >= FEWEST_TO_BLEND;
            let size = if is_blend { 16 } else { full_size(&bytes, offset) };
            let old = is_blend.then(|| write_back(terms, stream, address));
            let byte = |within: i64| match (bytes.get(&(offset + within)), old) {
                (None, Some(old)) => Byte::of(old, within as usize),
                (found, _) => found.map_or(Byte::Free, |found| found.0),
            };
            let own: Vec<_> = (0..size).map(byte).collect();
            let is_whole = own.iter().enumerate().all(|(within, &byte)| byte == Byte::of(cell.value, within));
            let whole = (is_whole && size == cell.access.size).then_some(cell.value);
            pieces.push(Piece { pointer: stream.pointer, address, bytes: own, whole, source: cell.source });
            bytes = bytes.split_off(&(offset + size));
        }
    }
    pieces
}

/// Each load, with how many stores it follows.
pub type OrderedLoads = Vec<(Value, usize)>;

/// One piece for each of `cells`, which are the stores of `events`, and the loads between them.
pub fn in_order(
    memory: Memory,
    streams: &[Stream],
    events: &[Event],
    cells: &[Cell],
) -> Option<(Vec<Piece>, OrderedLoads)> {
    let (mut pieces, mut loads) = (Vec::new(), Vec::new());
    for (time, event) in events.iter().enumerate() {
        if !event.is_store {
            loads.push((event.load?, pieces.len()));
            continue;
        }
        let &Cell { access, value, source, .. } = cells.get(pieces.len()).filter(|cell| cell.access == event.access)?;
        let stream = streams.iter().find(|stream| stream.span.stores().any(|touch| touch.time == time))?;
        let address = Address { memory, offset: (access.position - stream.displacement) as u64 };
        let bytes = (0..access.size as usize).map(|byte| Byte::of(value, byte)).collect();
        pieces.push(Piece { pointer: stream.pointer, address, bytes, whole: Some(value), source });
    }
    Some((pieces, loads))
}

/// The widest store at `offset` that has no gap.
fn full_size<T>(bytes: &BTreeMap<i64, T>, offset: i64) -> i64 {
    [16, 8, 4, 2].into_iter().find(|&size| bytes.range(offset..offset + size).count() as i64 == size).unwrap_or(1)
}

/// How many stores without gaps the vector at `start` would take.
fn pieces_within<T>(bytes: &BTreeMap<i64, T>, start: i64) -> usize {
    let next = |&offset: &i64| {
        let end = offset + full_size(bytes, offset);
        bytes.range(end..end.max(start + 16)).next().map(|(&next, _)| next)
    };
    std::iter::successors(Some(start), next).count()
}

/// A load of the vector at `address`, all of which will be stored.
fn write_back(terms: &mut Terms, stream: &mut Stream, address: Address) -> Value {
    let bytes = address.offset as i64..address.offset as i64 + 16;
    let last = stream.span.stores().map(|touch| touch.time).max().unwrap_or(0);
    stream.span.length = stream.span.length.max(bytes.end);
    stream.span.touches.push(Touch { bytes: bytes.clone(), is_store: false, time: AFTER_ALL });
    stream.span.touches.push(Touch { bytes, is_store: true, time: last });
    let load = terms.node(NodeKind::Load(Load { kind: LoadKind::Vector, address }), &[stream.pointer], GUARD);
    stream.loads.push(load);
    load
}
