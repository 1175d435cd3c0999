//! Tells the packer what it cannot see from sixteen bytes alone.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::shapes::Shapes;
use crate::analysis::moves::{self, Move};
use crate::analysis::{Byte, ByteMap};
use crate::engine::context::Cx;
use crate::engine::gather::sources;
use crate::engine::vectorize::lookup::{LARGEST_TABLE, swizzled};
use crate::engine::vectorize::packer::{Guide, Packer};
use crate::ir::memory::Memory;
use crate::ir::{Address, Lane, Load, LoadKind, NodeKind, Value};
use crate::loops::checks::streams::Stream;
use crate::loops::skeleton::GUARD;
use crate::loops::terms::Terms;

/// A class with fewer terms does not fill a vector of its own.
const SMALLEST_CLASS: usize = 4;

/// A load from a small table.
#[derive(Clone)]
pub struct Lookup {
    vectors: SmallVec<[Value; 4]>,
    /// The low byte of this, plus `offset`, is where in the table the load starts.
    index: Value,
    offset: u8,
}

pub fn tables(terms: &mut Terms, streams: &[Stream], memory: Memory) -> FxHashMap<Value, Lookup> {
    let (mut lookups, mut loaded, lane) = (FxHashMap::default(), FxHashMap::default(), memory.address_lane());
    for (stream, table) in streams.iter().filter_map(|stream| Some((stream, stream.table.as_ref()?))) {
        let bytes = table.touched();
        let widest = stream.span.touches.iter().map(|touch| touch.bytes.end - touch.bytes.start).max().unwrap_or(1);
        if (bytes.end - bytes.start) * widest.min(2) > LARGEST_TABLE as i64 {
            continue;
        }
        let pointer = table.pointer(terms, lane);
        let vector = |offset: i64| {
            let load = Load { kind: LoadKind::Vector, address: Address { memory, offset: offset as u64 } };
            *loaded.entry((pointer, offset)).or_insert_with(|| terms.node(NodeKind::Load(load), &[pointer], GUARD))
        };
        let vectors: SmallVec<_> = bytes.clone().step_by(16).map(vector).collect();
        let index = terms.total(&stream.span.start.clone().plus(!0, &table.start, lane), lane);
        for &load in &stream.loads {
            let offset = terms.graph.access(load).map_or(0, |(address, _)| address.offset as i64 - bytes.start);
            lookups.insert(load, Lookup { vectors: vectors.clone(), index, offset: offset as u8 });
        }
    }
    lookups
}

pub struct Signposts<'a> {
    shapes: &'a Shapes,
    lookups: FxHashMap<Value, Lookup>,
    /// See `Draft::sources`.
    sources: RefCell<Vec<Option<u32>>>,
}

impl<'a> Signposts<'a> {
    pub fn new(shapes: &'a Shapes, lookups: FxHashMap<Value, Lookup>, sources: Vec<Option<u32>>) -> Signposts<'a> {
        Signposts { shapes, lookups, sources: RefCell::new(sources) }
    }

    pub fn into_sources(self) -> Vec<Option<u32>> {
        self.sources.into_inner()
    }

    /// Notes that the latest node, and any others that are new, were made from the instruction at `source`.
    pub fn attribute(&self, latest: Value, source: u32) {
        self.sources.borrow_mut().resize(latest.index() + 1, Some(source));
    }

    /// Takes the bytes that come from one small table from swizzles of it.
    fn look_up(&self, packer: &mut Packer, goal: &mut ByteMap) -> Option<()> {
        let table = &goal.iter().find_map(|byte| self.lookups.get(&byte.source()?))?.vectors;
        let (mut indices, mut offsets) = ([Byte::Free; 16], [0; 16]);
        for (position, (load, byte)) in goal.iter().enumerate().filter_map(|(at, byte)| Some((at, byte.place()?))) {
            if let (Some(lookup), NodeKind::Load(Load { kind, .. })) =
                (self.lookups.get(&load), packer.cx.graph[load].kind)
                && let Move::Copy(moves::Source::Memory, within) = moves::loaded(kind, byte)
                && lookup.vectors == *table
            {
                (indices[position], offsets[position]) = (Byte::of(lookup.index, 0), lookup.offset + within);
            }
        }
        (sources(&indices).len() > 1).then_some(())?;
        let (indices_vector, cx) = (packer.pack(&indices)?, &mut *packer.cx);
        let found = swizzled(cx, table, indices_vector, offsets)?;
        for position in (0..16).filter(|&position| indices[position] != Byte::Free) {
            goal[position] = goal[position].redirected(Byte::of(found, position));
        }
        Some(())
    }

    /// Whether `nodes` are better computed each with its own class, and then moved: because they are not alike, as
    /// the channels of a pixel may not be, or because they form a column of rows that are.
    fn are_scattered(&self, nodes: &[Value]) -> bool {
        let members: SmallVec<[_; 16]> = nodes.iter().map(|&node| self.shapes.member(node)).collect();
        if members.iter().any(|member| member.shape != members[0].shape) {
            return nodes.iter().all(|&node| self.shapes.class(node).len() >= SMALLEST_CLASS);
        }
        let stream = |value: Value| self.shapes.member(value).anchor.map(|anchor| anchor.0);
        let row = |node: Value| self.shapes.class(node).iter().filter(|&&other| stream(other) == stream(node)).count();
        let is_column = nodes.len() > 2 && nodes.windows(2).all(|pair| stream(pair[0]) != stream(pair[1]));
        is_column && nodes.iter().all(|&node| row(node) >= SMALLEST_CLASS)
    }

    /// Takes the bytes of `nodes` from vectors that hold their classes in order.
    fn fetch(&self, packer: &mut Packer, nodes: &[Value], goal: &mut ByteMap) -> Option<()> {
        let wanted = *goal;
        for &node in nodes {
            let (member, class) = (self.shapes.member(node), self.shapes.class(node));
            let places = wanted.iter().filter_map(|byte| byte.place());
            let highest = places.filter(|place| self.shapes.member(place.0).shape == member.shape).map(|place| place.1);
            let lane = Lane::of_bytes((highest.max()? + 1).next_power_of_two())?;
            let neighbours = class.chunks(lane.count()).nth(member.rank / lane.count())?;
            let byte = |byte| {
                let (index, within) = lane.split(byte);
                neighbours.get(index).map_or(Byte::Free, |&neighbour| Byte::of(neighbour, within))
            };
            let (home, start) = (packer.pack(&std::array::from_fn(byte))?, member.rank % lane.count() * lane.bytes());
            for byte in goal.iter_mut() {
                if let Some((_, within)) = byte.place().filter(|place| place.0 == node) {
                    *byte = packer.cx.tracer().canonical(byte.redirected(Byte::of(home, start + within)));
                }
            }
        }
        Some(())
    }
}

impl Guide for Signposts<'_> {
    fn steer(&self, packer: &mut Packer, goal: &mut ByteMap) {
        while self.look_up(packer, goal).is_some() {}
        let mut nodes = sources(goal);
        nodes.retain(|node| !packer.cx.graph[*node].is_vector() && !self.shapes.class(*node).is_empty());
        if nodes.len() > 1 && self.are_scattered(&nodes) {
            self.fetch(packer, &nodes, goal);
        }
    }

    fn built(&self, cx: &Cx, goal: &ByteMap) {
        let mut all = self.sources.borrow_mut();
        let source = goal.iter().find_map(|byte| *all.get(byte.source()?.index())?);
        all.resize(cx.graph.next_value().index(), source);
    }
}
