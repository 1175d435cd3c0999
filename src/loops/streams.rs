//! Sorts a loop's accesses into streams: those that move through memory side by side.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::counted::{Expression, Inside};
use crate::analysis::affine::Terms;
use crate::ir::code::Kind;
use crate::ir::memory::Memory;
use crate::ir::{Lane, Site};

const MOST_STREAMS: usize = 8;
/// Accesses farther apart than this are taken to be in different buffers.
const WIDEST_STREAM: i64 = 512;
const MOST_TRIPS_AT_ONCE: usize = 8;

#[derive(Clone)]
pub struct Access {
    pub site: Site,
    pub is_store: bool,
    /// From the stream's pointer, on the first trip.
    pub bytes: Range<i64>,
}

pub struct Stream {
    pub memory: Memory,
    /// With `displacement`, the lowest address operand of the first trip.
    pub pointer: Expression,
    pub displacement: i64,
    pub stride: i64,
    pub accesses: Vec<Access>,
    terms: Terms,
    constant: u64,
}

pub fn streams(inside: &mut Inside, body: Range<usize>) -> Option<Vec<Stream>> {
    let mut streams: Vec<Stream> = Vec::new();
    for site in body.map(Site::new) {
        let (address, size, is_store) = match inside.function.code.kind(site) {
            Kind::Load(load) => (load.address, load.kind.bytes(), false),
            Kind::Store(store) => (store.address, store.kind.written().len(), true),
            _ => continue,
        };
        let (memory, operand) = (address.memory, inside.function.wiring.inputs(site)[0]);
        if memory.is_64
            || memory.is_shared
            || address.offset > i32::MAX as u64
            || streams.first().is_some_and(|first| first.memory != memory)
        {
            return None;
        }
        let (sum, stride) = inside.progression(operand).filter(|&(_, stride)| stride != 0 || !is_store)?;
        let displacement_in = |stream: &Stream| Lane::I32.signed(sum.constant.wrapping_sub(stream.constant));
        let is_near = |stream: &Stream| {
            let displacement = displacement_in(stream);
            let distance = displacement + address.offset as i64 - stream.accesses[0].bytes.start;
            stream.terms == sum.terms && displacement.abs() <= WIDEST_STREAM && distance.abs() <= WIDEST_STREAM
        };
        let index = match streams.iter().position(is_near) {
            Some(index) => index,
            None => {
                let (pointer, terms) = (inside.expression(operand)?, sum.terms.clone());
                streams.push(Stream {
                    memory,
                    pointer,
                    displacement: 0,
                    stride,
                    accesses: Vec::new(),
                    terms,
                    constant: sum.constant,
                });
                (streams.len() <= MOST_STREAMS).then(|| streams.len() - 1)?
            }
        };
        let (displacement, stream) = (displacement_in(&streams[index]), &mut streams[index]);
        let start = displacement + address.offset as i64;
        stream.displacement = stream.displacement.min(displacement);
        stream.accesses.push(Access { site, is_store, bytes: start..start + size as i64 });
    }
    for stream in &mut streams {
        for access in &mut stream.accesses {
            access.bytes = access.bytes.start - stream.displacement..access.bytes.end - stream.displacement;
        }
    }
    Some(streams)
}

impl Stream {
    pub fn has_stores(&self) -> bool {
        self.accesses.iter().any(|access| access.is_store)
    }

    /// The fewest trips after which it has moved by whole vectors.
    pub fn trips_to_fill(&self) -> usize {
        (16 >> self.stride.trailing_zeros().min(4)).min(MOST_TRIPS_AT_ONCE)
    }

    /// From the first trip's pointer to the lowest of so many `trips`.
    pub fn lowest(&self, trips: usize) -> i64 {
        self.stride.min(0) * (trips as i64 - 1)
    }

    /// The accesses of so many `trips` in order, each with its trip, from the lowest pointer.
    pub fn unrolled(&self, trips: usize) -> impl Iterator<Item = (usize, Access)> {
        (0..trips).flat_map(move |trip| {
            let moved = self.stride * trip as i64 - self.lowest(trips);
            self.accesses.iter().map(move |access| {
                (trip, Access { bytes: access.bytes.start + moved..access.bytes.end + moved, ..*access })
            })
        })
    }

    /// Whether the stores of so many `trips` can wait until after their loads.
    pub fn can_delay_stores(&self, trips: usize) -> bool {
        let mut written = FxHashSet::default();
        self.unrolled(trips).all(|(_, Access { is_store, mut bytes, .. })| {
            written.extend(bytes.clone().filter(|_| is_store));
            is_store || !bytes.any(|byte| written.contains(&byte))
        })
    }
}
