//! Tells the packer what it cannot see from sixteen bytes alone.

use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::shapes::Shapes;
use super::stages::{LANES, PackId, Stages};
use super::tables::Tables;
use crate::analysis::{Byte, ByteMap, Facts};
use crate::engine::context::Cx;
use crate::engine::gather::sources;
use crate::engine::vectorize::packer::{Guide, Packer};
use crate::ir::{Lane, Load, LoadKind, NodeKind, Value};

/// A class with fewer terms does not fill a vector of its own.
const SMALLEST_CLASS: usize = 4;

/// With more records than this in a vector, the shuffles would take longer than loads of single lanes.
const RECORDS: RangeInclusive<usize> = 2..=4;

pub struct PackGuide<'a> {
    shapes: &'a Shapes,
    tables: Tables,
    /// See `Draft::sources`.
    sources: RefCell<Vec<Option<u32>>>,
    /// What the next goal is for, which must then not be fetched again.
    next: Cell<Option<Home>>,
    /// The vectors that hold scalars whole, each with the lane.
    holders: RefCell<FxHashMap<Value, (Value, usize)>>,
}

/// Where a scalar is computed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Class,
    Pack(PackId),
}

impl<'a> PackGuide<'a> {
    pub fn new(shapes: &'a Shapes, tables: Tables, sources: Vec<Option<u32>>) -> PackGuide<'a> {
        PackGuide { shapes, tables, sources: RefCell::new(sources), next: Cell::new(None), holders: RefCell::default() }
    }

    pub fn into_sources(self) -> Vec<Option<u32>> {
        self.sources.into_inner()
    }

    /// A vector that was built with `scalar` in a lane, and with terms that are alike in the others.
    pub fn holder(&self, packer: &mut Packer, scalar: Value) -> Option<(Value, usize)> {
        match self.shapes.stages.as_ref().and_then(|stages| Some((stages, stages.home(scalar)?))) {
            Some((stages, (pack, lane))) if stages.size(pack) > 1 => Some((self.build(packer, stages, pack)?, lane)),
            _ => self.holders.borrow().get(&scalar).copied(),
        }
    }

    fn note_lanes(&self, cx: &Cx, goal: &ByteMap, vector: Value) -> Option<()> {
        let (scalars, shape) = (sources(goal), |scalar: &Value| self.shapes.member(*scalar).shape);
        let [first, _, ..] = scalars[..] else { return None };
        let is_one_class =
            !self.shapes.class(first).is_empty() && scalars.iter().all(|own| shape(own) == shape(&first));
        let lane = cx.graph[first].ty?.lane().filter(|_| is_one_class)?;
        for (index, bytes) in goal.chunks(lane.bytes()).enumerate() {
            let is_whole =
                |&scalar: &Value| (0..lane.bytes()).all(|byte| bytes[byte] == cx.origin(Byte::of(scalar, byte)));
            let scalar = bytes.iter().find_map(|byte| byte.source()).filter(is_whole);
            self.holders.borrow_mut().extend(scalar.map(|scalar| (scalar, (vector, index))));
        }
        Some(())
    }

    /// Notes that the latest node, and any others that are new, were made from the instruction at `source`.
    pub fn attribute(&self, latest: Value, source: u32) {
        self.sources.borrow_mut().resize(latest.index() + 1, Some(source));
    }

    /// Whether `nodes` are better computed each with its own class, and then moved: because they are not alike, as
    /// the channels of a pixel may not be, or because they form a column of rows that are.
    fn are_scattered(&self, nodes: &[Value]) -> bool {
        let members: SmallVec<_, 16> = nodes.iter().map(|&node| self.shapes.member(node)).collect();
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
            let (member, class) = (self.shapes.member(node), self.shapes.alike(node));
            let places = wanted.iter().filter_map(|byte| byte.place());
            let highest = places.filter(|place| self.shapes.member(place.0).shape == member.shape).map(|place| place.1);
            let lane = Lane::of_bytes((highest.max()? + 1).next_power_of_two())?;
            let neighbours = class.chunks(lane.count()).nth(member.rank / lane.count())?;
            let byte = |byte| {
                let (index, within) = lane.split(byte);
                neighbours.get(index).map_or(Byte::Free, |&neighbour| Byte::of(neighbour, within))
            };
            let home = self.pack_for(packer, Home::Class, &std::array::from_fn(byte))?;
            redirect(packer.cx, goal, node, Byte::of(home, member.rank % lane.count() * lane.bytes()));
        }
        Some(())
    }

    /// Takes `loads` that each read a field of another record from one load of each record, which its other fields share.
    fn fetch_records(&self, packer: &mut Packer, loads: &[Value], goal: &mut ByteMap) -> Option<()> {
        let anchor = |load: Value| self.shapes.member(load).anchor;
        let is_field = |&load: &Value| {
            matches!(packer.cx.graph[load].kind, NodeKind::Load(Load { kind: LoadKind::Scalar(..), .. }))
        };
        (RECORDS.contains(&loads.len()) && loads.iter().all(is_field)).then_some(())?;
        let (alike, size) = (self.shapes.alike(loads[0]), packer.cx.graph.access(loads[0])?.1);
        let record = |&load: &Value| {
            let window = |load: Value| anchor(load).map(|(stream, offset)| (stream, offset / 16));
            let fields: SmallVec<Value, 4> =
                alike.iter().copied().filter(|&field| window(field) == window(load)).collect();
            (fields.len() > 1 && loads.iter().filter(|load| fields.contains(load)).eq([&load])).then_some(fields)
        };
        for (&load, fields) in loads.iter().zip(loads.iter().map(record).collect::<Option<Vec<_>>>()?) {
            let start = |field: Value| Some((anchor(field)?.1 - anchor(fields[0])?.1) as usize);
            let mut bytes = [Byte::Free; 16];
            for &field in &fields {
                let own = bytes.get_mut(start(field)?..start(field)? + size)?;
                own.iter_mut().enumerate().for_each(|(within, byte)| *byte = Byte::of(field, within));
            }
            let home = packer.pack(&bytes)?;
            redirect(packer.cx, goal, load, Byte::of(home, start(load)?));
        }
        Some(())
    }

    fn pack_for(&self, packer: &mut Packer, home: Home, bytes: &ByteMap) -> Option<Value> {
        self.next.set(Some(home));
        let vector = packer.pack(bytes);
        self.next.set(None);
        vector
    }

    fn build(&self, packer: &mut Packer, stages: &Stages, pack: PackId) -> Option<Value> {
        let byte =
            |byte: usize| stages.pack(pack)[byte / LANES].map_or(Byte::Free, |term| Byte::of(term, byte % LANES));
        self.pack_for(packer, Home::Pack(pack), &std::array::from_fn(byte))
    }

    /// Takes each term of a transform from its own vector, and its inputs from vectors that hold them as memory does.
    fn steer_by(&self, stages: &Stages, packer: &mut Packer, goal: &mut ByteMap, own: Option<Home>) -> Option<()> {
        let mut inputs = sources(goal);
        for &node in &inputs {
            if let Some((pack, lane)) = stages.home(node).filter(|home| own != Some(Home::Pack(home.0))) {
                let home = self.build(packer, stages, pack)?;
                redirect(packer.cx, goal, node, Byte::of(home, lane * LANES));
            }
        }
        inputs.retain(|&node| stages.is_input(node) && self.shapes.alike(node).len() > LANES);
        let anchors = || inputs.iter().filter_map(|&input| self.shapes.member(input).anchor);
        let ((first_stream, first), (last_stream, last)) = anchors().min().zip(anchors().max())?;
        let is_row = first_stream == last_stream && last - first < 16;
        if is_row || own == Some(Home::Class) { Some(()) } else { self.fetch(packer, &inputs, goal) }
    }
}

/// Takes the bytes of `scalar` in `goal` from those that start at `first`.
fn redirect(cx: &Cx, goal: &mut ByteMap, scalar: Value, first: Byte) {
    for byte in goal.iter_mut() {
        if let Some(((_, within), (vector, start))) = byte.place().filter(|place| place.0 == scalar).zip(first.place())
        {
            *byte = cx.tracer().canonical(byte.redirected(Byte::of(vector, start + within)));
        }
    }
}

impl Guide for PackGuide<'_> {
    fn steer(&self, packer: &mut Packer, goal: &mut ByteMap) {
        let own = self.next.take();
        while self.tables.look_up(packer, goal).is_some() {}
        if let Some(stages) = &self.shapes.stages {
            self.steer_by(stages, packer, goal, own);
            return;
        }
        let mut nodes = sources(goal);
        self.fetch_records(packer, &nodes, goal);
        nodes.retain(|node| !packer.cx.graph[*node].is_vector() && !self.shapes.class(*node).is_empty());
        if nodes.len() > 1 && own.is_none() && self.are_scattered(&nodes) {
            self.fetch(packer, &nodes, goal);
        }
    }

    fn peers(&self, conditions: &[Value]) -> Option<&[Value]> {
        let first = *conditions.first()?;
        let peers = self.shapes.class(first).as_chunks::<LANES>().0.get(self.shapes.member(first).rank / LANES)?;
        let is_part =
            conditions.iter().all(|own| peers.contains(own)) && !peers.iter().all(|peer| conditions.contains(peer));
        is_part.then_some(peers)
    }

    fn built(&self, cx: &mut Cx, goal: &ByteMap, vector: Value) {
        self.note_lanes(cx, goal, vector);
        adopt_facts(cx, goal, vector);
        let mut all = self.sources.borrow_mut();
        let source = goal.iter().find_map(|byte| *all.get(byte.source()?.index())?);
        all.resize(cx.graph.next_value().index(), source);
    }
}

/// More is known of scalars than follows for their vector. Without that, bytes that are right would be made anew.
fn adopt_facts(cx: &mut Cx, goal: &ByteMap, vector: Value) {
    let Facts { mut zeros, mut ones, mut repeats, interval } = *cx.facts(vector);
    for (index, &byte) in goal.iter().enumerate() {
        match byte {
            Byte::Const(bits) => {
                zeros |= Lane::I8.put((!bits).into(), index);
                ones |= Lane::I8.put(bits.into(), index);
            }
            Byte::SignOf(..) => {
                let continues = index > 0 && cx.tracer().canonical(goal[index - 1].sign()) == byte;
                repeats |= Lane::I8.put(0xfe | u64::from(continues), index);
            }
            _ => {}
        }
    }
    cx.facts[vector.index()] = Facts { interval, ..Facts::from_bits(zeros, ones, repeats) };
}
