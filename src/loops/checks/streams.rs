//! Sorts the accesses of a pass into streams: those that are a short, known distance apart. Each stream gets one
//! pointer, and its accesses become offsets from that.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::analysis::Facts;
use crate::analysis::affine::Affine;
use crate::engine::accesses::hull;
use crate::ir::memory::Memory;
use crate::ir::{Lane, NodeKind, Shape, Value};
use crate::loops::refusal::Refusal;
use crate::loops::skeleton::PASS;
use crate::loops::terms::{PASSES, Terms};
use crate::loops::trace::{Accesses, Base, Event};

/// Accesses with more than this between them are taken to be in different buffers.
const WIDEST_GAP: i64 = 512;
/// The time of a load that must not read anything that the copy writes.
pub const AFTER_ALL: usize = usize::MAX;

/// One access, from the start of its span.
#[derive(Clone, PartialEq)]
pub struct Touch {
    pub bytes: Range<i64>,
    pub is_store: bool,
    /// Its place in the original order.
    pub time: usize,
}

/// A stretch of memory that a pass may touch. Once it is in bounds, no address in it has wrapped.
#[derive(Clone, PartialEq)]
pub struct Span {
    pub start: Affine,
    /// All of these bytes can be read, which lets any load be a wide one.
    pub length: i64,
    pub touches: Vec<Touch>,
}

pub struct Stream {
    pub base: Base,
    /// From the base to the pointer.
    pub displacement: i64,
    pub pointer: Value,
    pub span: Span,
    /// If its pointer is an index into a table: the table.
    pub table: Option<Span>,
    pub loads: Vec<Value>,
}

impl Span {
    /// Its start in the current pass.
    pub fn pointer(&self, terms: &mut Terms, lane: Lane) -> Value {
        match self.start.coefficient(PASSES) {
            0 => terms.total(&self.start, lane),
            _ => terms.total_from(self.start.constant, &self.start, lane),
        }
    }

    pub fn stores(&self) -> impl Iterator<Item = &Touch> + Clone {
        self.touches.iter().filter(|touch| touch.is_store)
    }

    /// From the first byte that it touches to the last.
    pub fn touched(&self) -> Range<i64> {
        hull(self.touches.iter().map(|touch| touch.bytes.clone())).unwrap_or_default()
    }
}

/// The streams, those that store in the order of their first stores. This gives each load its pointer.
pub fn streams(
    terms: &mut Terms,
    accesses: &Accesses,
    events: &[Event],
    is_loop: bool,
) -> Result<Vec<Stream>, Refusal> {
    let memory = accesses.memory.ok_or(Refusal::NoStream)?;
    let mut groups: BTreeMap<(Base, bool), Vec<(usize, Event)>> = BTreeMap::new();
    for (time, &event) in events.iter().enumerate() {
        let is_early = is_loop && event.load.is_some_and(|load| terms.is_invariant(load));
        groups.entry((event.access.base, is_early)).or_default().push((if is_early { AFTER_ALL } else { time }, event));
    }
    let mut streams = Vec::new();
    for ((base, is_early), mut group) in groups {
        group.sort_by_key(|(_, event)| event.access.position);
        for near in group.chunk_by(|a, b| b.1.access.position - a.1.access.position <= WIDEST_GAP) {
            streams.push(Stream::of(terms, accesses.base(base), memory, near, is_loop && !is_early)?);
        }
    }
    streams.sort_by_key(|stream| stream.span.stores().map(|touch| touch.time).min());
    Ok(streams)
}

impl Stream {
    fn of(
        terms: &mut Terms,
        base: &Affine,
        memory: Memory,
        events: &[(usize, Event)],
        in_pass: bool,
    ) -> Result<Stream, Refusal> {
        let lane = memory.address_lane();
        let displacement = events.iter().map(|(_, event)| event.access.displacement).min().unwrap_or(0);
        let touch = |&(time, Event { access, is_store, .. }): &(usize, Event)| {
            let start = access.position - displacement;
            Touch { bytes: start..start + access.size, is_store, time }
        };
        let start = Affine { constant: displacement as u64 & lane.ones(), ..base.clone() };
        let mut span = Span { start, length: 0, touches: events.iter().map(touch).collect() };
        let touched = span.touched();
        let is_one_access = span.touches.iter().all(|touch| touch.bytes == touched);
        span.length = if is_one_access { touched.end } else { whole_vectors(&touched) };
        if span.length > i32::MAX.into() {
            return Err(Refusal::NoStream);
        }
        let mut pointer = span.pointer(terms, lane);
        let mut loads: Vec<_> =
            events.iter().filter_map(|(_, event)| Some((event.load?, event.access.position))).collect();
        loads.sort_unstable();
        loads.dedup();
        // A load goes wherever its address is first known, so one that reads anew in each pass needs a phi.
        if in_pass && terms.is_invariant(pointer) {
            let no_step = terms.number(lane, 0);
            pointer = terms.induction(pointer, no_step, Shape::Scalar(lane), Facts::NOTHING);
        }
        for &(value, position) in &loads {
            let node = &mut terms.graph[value];
            node.args[0] = pointer;
            if let NodeKind::Load(load) = &mut node.kind {
                load.address.offset = (position - displacement) as u64;
            }
        }
        let table = table(terms, &span, lane);
        Ok(Stream {
            base: events[0].1.access.base,
            displacement,
            pointer,
            span,
            table,
            loads: loads.iter().map(|load| load.0).collect(),
        })
    }

    /// What must be in bounds, and apart from the other streams.
    pub fn checked(&self) -> &Span {
        self.table.as_ref().unwrap_or(&self.span)
    }
}

/// The end of the vectors that start with `bytes` and hold them all.
fn whole_vectors(bytes: &Range<i64>) -> i64 {
    bytes.start + ((bytes.end - bytes.start + 15) & !15)
}

/// All that `span` can come to cover, if it is only read and its start is an invariant plus a small index.
fn table(terms: &Terms, span: &Span, lane: Lane) -> Option<Span> {
    let indices = Accesses::table_span(terms, &span.start, lane).filter(|_| span.stores().next().is_none())?;
    let (mut start, _) = terms.split(&span.start, PASS);
    start.constant = start.constant.wrapping_add(indices.start as u64) & lane.ones();
    let (reach, touched) = (indices.end - indices.start, span.touched());
    let bytes = touched.start..touched.end + reach;
    let length = whole_vectors(&bytes).max(span.length + reach);
    Some(Span { start, length, touches: vec![Touch { bytes, is_store: false, time: AFTER_ALL }] })
}
