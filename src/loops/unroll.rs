//! Copies several trips of a loop into a function of their own, which the rules can then improve.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::counted::{CountedLoop, Role};
use super::stores::{self, Delayed};
use super::streams::Stream;
use crate::engine::Guarded;
use crate::ir::code::{Arity, BlockKind, Kind};
use crate::ir::effect::Effect;
use crate::ir::locals::Definition;
use crate::ir::wiring::Function;
use crate::ir::{Address, Code, Lane, Load, LoadKind, Local, NodeKind, Site, Ty};

const LONGEST_COPY: usize = 6000;
const MOST_TRIPS: usize = 16;
const READER: Kind = Kind::Opaque(Effect::Other, Arity::new(1, 0));

#[derive(Clone, Copy)]
pub struct Plan {
    /// How many vectors of each stream to fill, if that many trips can go at once.
    pub times: usize,
    /// Whether stores of scalars are joined too.
    pub joins_scalars: bool,
}

/// One loop, and then a reader of each local that matters after it.
pub struct Unrolled {
    pub code: Code,
    pub trips: usize,
    /// For each local of the original function, the one that stands for it.
    pub locals: BTreeMap<Local, Local>,
    /// How many times the loop has yet to run.
    pub remaining: Local,
    /// For each stream, its pointer, and the bytes from there that one pass touches.
    pub streams: Vec<(Local, Range<i64>)>,
    totals: Vec<(Site, Lane)>,
}

impl Unrolled {
    pub fn of(original: &Code, counted: &CountedLoop, Plan { times, joins_scalars }: Plan) -> Option<Unrolled> {
        let filling = (times * counted.streams.iter().map(Stream::trips_to_fill).max()?).min(MOST_TRIPS);
        let is_possible = |&trips: &usize| {
            trips * counted.body.len() <= LONGEST_COPY
                && counted.streams.iter().all(|stream| stream.can_delay_stores(trips))
        };
        let trips = (0..=filling.ilog2()).rev().map(|power| 1 << power).find(is_possible)?;
        let mut code = Code::default();
        let mut copier = Copier {
            builder: Builder { code: &mut code, origin: original.instrs[counted.begin.index()].origin },
            original,
            locals: BTreeMap::new(),
        };
        copier.builder.push(Kind::Entry);
        let remaining = copier.builder.code.add_local(Ty::I32);
        for &(local, role) in &counted.roles {
            if let Role::Constant(op) = role {
                let local = copier.local(local);
                copier.builder.op(op).set(local);
            }
        }
        copier.builder.begin(BlockKind::Loop);
        let streams = copier.trips(counted, trips, joins_scalars);
        copier.builder.get(remaining).add(Lane::I32, -1).push(Kind::Tee(remaining)).branch_if(0).push(Kind::End);
        // A pointer may be a local of the function, so it moves on even if its loads go.
        for (pointer, _) in &streams {
            copier.builder.get(*pointer).push(READER);
        }
        let mut totals = Vec::new();
        for &(local, role) in counted.roles.iter().filter(|role| matches!(role.1, Role::Carried | Role::Total(_))) {
            let local = copier.local(local);
            copier.builder.get(local).push(READER);
            if let Role::Total(lane) = role {
                totals.push((Site::new(copier.builder.code.instrs.len() - 1), lane));
            }
        }
        copier.builder.push(Kind::End);
        let locals = copier.locals;
        code.params = code.locals.len();
        Some(Unrolled { code, trips, locals, remaining, streams, totals })
    }

    /// What the guard will establish, in terms of `function`, which is this code lifted.
    pub fn guarantees(&self, counted: &CountedLoop, function: &Function) -> Guarded {
        let Function { layout, wiring, graph, .. } = function;
        let looping = Definition::Join(layout.constructs[1].begin);
        let readable = self.streams.iter().filter_map(|(pointer, bytes)| {
            let value = wiring
                .defined_value(*pointer, looping)
                .or_else(|| wiring.defined_value(*pointer, Definition::Entry))?;
            Some((graph.resolve(value), bytes.end + counted.slack()))
        });
        let reader_at = |site| {
            graph.values().find(|&value| {
                graph[value].site == site && matches!(graph[value].kind, NodeKind::Opaque | NodeKind::Effect(_))
            })
        };
        Guarded {
            readable: readable.collect(),
            totals: self.totals.iter().filter_map(|&(site, lane)| Some((reader_at(site)?, lane))).collect(),
        }
    }
}

struct Copier<'a> {
    builder: Builder<'a>,
    original: &'a Code,
    locals: BTreeMap<Local, Local>,
}

impl Copier<'_> {
    fn local(&mut self, original: Local) -> Local {
        let ty = self.original.locals[original.index()].unwrap_or(Ty::I32);
        *self.locals.entry(original).or_insert_with(|| self.builder.code.add_local(ty))
    }

    /// Writes the trips, their stores, and the steps of the pointers.
    fn trips(&mut self, counted: &CountedLoop, trips: usize, joins_scalars: bool) -> Vec<(Local, Range<i64>)> {
        let pointers: Vec<_> = counted.streams.iter().map(|_| self.builder.code.add_local(Ty::I32)).collect();
        let mut places = FxHashMap::default();
        for (index, stream) in counted.streams.iter().enumerate() {
            places.extend(
                stream.unrolled(trips).map(|(trip, access)| ((trip, access.site.index()), (index, access.bytes.start))),
            );
        }
        let mut delayed = vec![Vec::new(); pointers.len()];
        for trip in 0..trips {
            for index in counted.body.clone() {
                match (self.original.instrs[index].kind, places.get(&(trip, index))) {
                    (Kind::Load(load), Some(&(stream, offset))) => self.load(load, pointers[stream], offset),
                    (Kind::Store(store), Some(&(stream, offset))) => {
                        delayed[stream].push(Delayed {
                            value: self.builder.save(store.kind.operand()),
                            kind: store.kind,
                            offset,
                        });
                        self.builder.push(Kind::Drop);
                    }
                    (kind, _) => {
                        let kind = kind.with_local(|local| self.local(local));
                        self.builder.push(kind);
                    }
                }
            }
            self.builder.push(Kind::Drop);
        }
        let address = Address { memory: counted.streams[0].memory, offset: 0 };
        let joined: Vec<_> = delayed
            .iter()
            .zip(&pointers)
            .map(|(stores, &pointer)| match joins_scalars || !stores::has_scalars(stores) {
                true => stores::join(&mut self.builder, stores, pointer, address),
                false => stores.clone(),
            })
            .collect();
        let finish = |((stream, pointer), joined): ((&Stream, Local), Vec<Delayed>)| {
            joined.iter().for_each(|&store| stores::make(&mut self.builder, store, pointer, address));
            if stream.stride != 0 {
                self.builder.get(pointer).add(Lane::I32, stream.stride * trips as i64).set(pointer);
            }
            let written = joined.iter().map(|store| store.offset..store.offset + store.kind.written().len() as i64);
            let touched = stream.unrolled(trips).map(|(_, access)| access.bytes).chain(written);
            (pointer, touched.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default())
        };
        counted.streams.iter().zip(pointers).zip(joined).map(finish).collect()
    }

    /// The load, with the stream's pointer in place of the address that is on the stack.
    fn load(&mut self, load: Load, pointer: Local, offset: i64) {
        let vector = matches!(load.kind, LoadKind::Lane(..)).then(|| self.builder.save(Ty::V128));
        self.builder.push(Kind::Drop).get(pointer).extend(vector.map(Kind::Get).as_slice());
        self.builder.push(Kind::Load(Load { address: Address { offset: offset as u64, ..load.address }, ..load }));
    }
}
