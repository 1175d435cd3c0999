//! Lookups in small tables, which are loaded before the loop and read by swizzles.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::moves::{self, Move};
use crate::analysis::{Byte, ByteMap};
use crate::engine::gather::sources;
use crate::engine::vectorize::lookup::{LARGEST_TABLE, swizzled};
use crate::engine::vectorize::packer::Packer;
use crate::ir::memory::Memory;
use crate::ir::{Address, Load, LoadKind, NodeKind, Value};
use crate::loops::checks::streams::Stream;
use crate::loops::skeleton::GUARD;
use crate::loops::terms::Terms;

/// A load from a small table.
struct Lookup {
    vectors: SmallVec<Value, 4>,
    /// The low byte of this, plus `offset`, is where in the table the load starts.
    index: Value,
    offset: u8,
}

pub struct Tables {
    lookups: FxHashMap<Value, Lookup>,
}

impl Tables {
    pub fn of(terms: &mut Terms, streams: &[Stream], memory: Memory) -> Tables {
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
            let vectors: SmallVec<_, _> = bytes.clone().step_by(16).map(vector).collect();
            let index = terms.total(&stream.span.start.clone().plus(!0, &table.start, lane), lane);
            for &load in &stream.loads {
                let offset = terms.graph.access(load).map_or(0, |(address, _)| address.offset as i64 - bytes.start);
                lookups.insert(load, Lookup { vectors: vectors.clone(), index, offset: offset as u8 });
            }
        }
        Tables { lookups }
    }

    /// Takes the bytes that come from one small table from swizzles of it.
    pub fn look_up(&self, packer: &mut Packer, goal: &mut ByteMap) -> Option<()> {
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
}
