//! The first source of every byte of the vectors that move bytes, so that no trace is made twice.

use super::bytes::{Byte, ByteMap, Tracer};
use crate::ir::{Op, Value};

/// Through nodes that have no entry, such as scalars.
const LONGEST_TRACE: usize = 24;

#[derive(Clone, Copy, Default)]
enum Entry {
    #[default]
    Unknown,
    /// It computes its bytes itself.
    Source,
    Moves(u32),
}

#[derive(Default)]
pub struct Origins {
    entries: Vec<Entry>,
    maps: Vec<ByteMap>,
}

impl Origins {
    /// To be called whenever a value's facts are derived, after it was for the value's operands.
    pub fn update(&mut self, tracer: Tracer, value: Value) {
        self.entries.resize(self.entries.len().max(tracer.facts.len()), Entry::Unknown);
        if !tracer.graph[value].is_vector() {
            self.entries[value.index()] =
                if computes_some_bytes(tracer, value) { Entry::Source } else { Entry::Unknown };
            return;
        }
        self.entries[value.index()] = Entry::Source;
        if tracer.may_move(value) {
            let origin = |byte| {
                tracer
                    .step(value, byte)
                    .map_or_else(|| tracer.canonical(Byte::of(value, byte)), |from| self.of(tracer, from))
            };
            self.maps.push(std::array::from_fn(origin));
            self.entries[value.index()] = Entry::Moves(self.maps.len() as u32 - 1);
        }
    }

    /// Starts over. `values` has all that were updated.
    pub fn forget(&mut self, values: &[Value]) {
        self.maps.clear();
        for value in values {
            if let Some(entry) = self.entries.get_mut(value.index()) {
                *entry = Entry::Unknown;
            }
        }
    }

    pub fn moves_bytes(&self, value: Value) -> bool {
        matches!(self.entries.get(value.index()), Some(Entry::Moves(_)))
    }

    #[inline]
    pub fn of(&self, tracer: Tracer, mut byte: Byte) -> Byte {
        for _ in 0..LONGEST_TRACE {
            let Some((value, index)) = byte.place() else { return byte };
            byte = match self.entries.get(value.index()).copied().unwrap_or_default() {
                Entry::Moves(map) if matches!(byte, Byte::Of(..)) => return self.maps[map as usize][index],
                Entry::Moves(map) => return tracer.canonical(self.maps[map as usize][index].sign()),
                Entry::Unknown if let Some(from) = tracer.step(value, index) => byte.redirected(from),
                _ => break,
            };
        }
        tracer.canonical(byte)
    }
}

/// Such a scalar is taken whole, even where its other bytes are only copies. Its lane has them all anyway.
fn computes_some_bytes(tracer: Tracer, scalar: Value) -> bool {
    let Some(op @ (Op::Logic(..) | Op::Int(..) | Op::Shift(..))) = tracer.graph[scalar].op() else { return false };
    let is_copy =
        |byte: usize| tracer.facts[scalar.index()].byte(byte).is_some() || tracer.step(scalar, byte).is_some();
    !(0..op.result().bytes()).all(is_copy)
}
