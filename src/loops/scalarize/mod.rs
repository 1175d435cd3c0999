//! Undoes the compiler's vectorization. What a pass stores becomes scalar terms again, so that the packer is free to
//! choose the lanes: their width, their order, and how channels come apart and go back together.
//!
//! Shuffles, extends and byte masks leave no trace, since each lane is read from where its bytes first come. An
//! operation that has no scalar form here stays a vector, and its lanes are extracted.

mod lanes;
mod operations;

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::pass::Pass;
use super::terms::Terms;
use crate::analysis::Byte;
use crate::analysis::bytes::Tracer;
use crate::ir::{Address, Lane, Load, LoadKind, NodeKind, Value};

/// With longer chains of operations, the rest stays as it is.
const DEEPEST: usize = 48;

/// Some neighbouring bytes of a vector.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Slice {
    vector: Value,
    start: usize,
    lane: Lane,
}

impl Slice {
    /// The lane that has `byte`.
    fn around(vector: Value, byte: usize, lane: Lane) -> Slice {
        Slice { vector, start: byte - byte % lane.bytes(), lane }
    }

    /// The same bytes of another vector.
    fn of(self, vector: Value) -> Slice {
        Slice { vector, ..self }
    }
}

/// A scalar load of some bytes of a vector load.
#[derive(Clone, Copy)]
pub struct Part {
    pub whole: Value,
    pub skipped: u8,
    pub kind: LoadKind,
}

/// Makes the load for a part, and sees to it that a stream has it.
type Parts<'a> = &'a mut dyn FnMut(&mut Terms, Part) -> Option<Value>;

struct Scalarizer<'a> {
    terms: &'a mut Terms,
    parts: Parts<'a>,
    /// Terms whose low bytes are those of a lane.
    computed: FxHashMap<Slice, Value>,
    conditions: FxHashMap<Byte, Value>,
    depth: usize,
}

/// Does so to what `pass` stores.
pub fn scalarize(terms: &mut Terms, Pass { pieces, streams, .. }: &mut Pass) {
    let mut loads = FxHashMap::default();
    let mut parts = |terms: &mut Terms, Part { whole, skipped, kind }| {
        let (address, _) = terms.graph.access(whole)?;
        let load = Load { kind, address: Address { offset: address.offset + u64::from(skipped), ..address } };
        let (pointer, site) = (terms.graph[whole].args[0], terms.graph[whole].site);
        Some(*loads.entry((pointer, load, site)).or_insert_with(|| {
            let part = terms.node(NodeKind::Load(load), &[pointer], site);
            let holders = streams.iter_mut().filter(|stream| stream.loads.contains(&whole));
            holders.for_each(|stream| stream.loads.push(part));
            part
        }))
    };
    let mut scalarizer = Scalarizer::new(terms, &mut parts);
    for piece in pieces {
        let bytes: Vec<_> = piece.bytes.iter().map(|&byte| scalarizer.stored(byte)).collect();
        piece.whole = piece.whole.filter(|_| bytes == piece.bytes);
        piece.bytes = bytes;
    }
}

/// The i32 lanes of `vector` with these `indices`, as scalars.
pub fn words(terms: &mut Terms, parts: Parts, vector: Value, indices: Range<usize>) -> Vec<Value> {
    let mut scalarizer = Scalarizer::new(terms, parts);
    let slice = |index| Slice { vector, start: index * Lane::I32.bytes(), lane: Lane::I32 };
    indices.map(|index| scalarizer.read(slice(index), None)).collect()
}

impl<'a> Scalarizer<'a> {
    fn new(terms: &'a mut Terms, parts: Parts<'a>) -> Scalarizer<'a> {
        Scalarizer { terms, parts, computed: FxHashMap::default(), conditions: FxHashMap::default(), depth: 0 }
    }

    fn tracer(&self) -> Tracer<'_> {
        Tracer { graph: &self.terms.graph, facts: &self.terms.facts }
    }

    /// Where a byte of a vector first comes from. Scalars are terms already.
    fn origin(&self, byte: Byte) -> Byte {
        let graph = &self.terms.graph;
        let is_from_vector =
            |value: Value| graph[value].is_vector() || graph[value].args.iter().any(|&arg| graph[arg].is_vector());
        self.tracer().trace(byte, &is_from_vector)
    }

    /// A byte of a scalar, or of a load, that equals `byte`.
    fn stored(&mut self, byte: Byte) -> Byte {
        let origin = self.origin(byte);
        let Some((vector, index)) = origin.place().filter(|&(value, _)| self.terms.graph[value].is_vector()) else {
            return origin;
        };
        if self.terms.graph[vector].is_load() {
            return origin;
        }
        let slice = Slice::around(vector, index, self.natural_lane(vector, index));
        origin.redirected(Byte::of(self.computed(slice), index - slice.start))
    }
}
