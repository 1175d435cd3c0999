//! Undoes the compiler's vectorization. What a pass stores becomes scalar terms again, so that the packer is free to
//! choose the lanes: their width, their order, and how channels come apart and go back together.
//!
//! Shuffles, extends and byte masks leave no trace, since each lane is read from where its bytes first come. An
//! operation that has no scalar form here stays a vector, and its lanes are extracted.

mod lanes;
mod operations;

use rustc_hash::FxHashMap;

use super::pass::Pass;
use super::terms::Terms;
use crate::analysis::Byte;
use crate::analysis::bytes::Tracer;
use crate::ir::{Lane, Load, NodeKind, Site, Value};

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

struct Scalarizer<'a> {
    terms: &'a mut Terms,
    /// Terms whose low bytes are those of a lane.
    computed: FxHashMap<Slice, Value>,
    conditions: FxHashMap<Byte, Value>,
    /// Each new load, by what it reads from which pointer and where, with a load that has the same bytes.
    loads: FxHashMap<(Value, Load, Site), (Value, Value)>,
    depth: usize,
}

pub fn scalarize(terms: &mut Terms, pass: &mut Pass) {
    let (computed, conditions, loads) = Default::default();
    let mut scalarizer = Scalarizer { terms, computed, conditions, loads, depth: 0 };
    for piece in &mut pass.pieces {
        let bytes: Vec<_> = piece.bytes.iter().map(|&byte| scalarizer.stored(byte)).collect();
        piece.whole = piece.whole.filter(|_| bytes == piece.bytes);
        piece.bytes = bytes;
    }
    let mut loads: Vec<_> = scalarizer.loads.into_values().collect();
    loads.sort_unstable();
    for (new, old) in loads {
        pass.streams.iter_mut().filter(|stream| stream.loads.contains(&old)).for_each(|stream| stream.loads.push(new));
    }
}

impl Scalarizer<'_> {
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
