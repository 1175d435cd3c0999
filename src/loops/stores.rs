//! Joins the delayed stores of one stream into few wide ones.

use std::collections::BTreeMap;

use super::builder::Builder;
use crate::ir::code::Kind;
use crate::ir::{Address, Lane, Load, LoadKind, Local, Op, Store, StoreKind, Ty};

/// It takes this many stores with gaps between them to pay for reading the gaps.
const FEWEST_TO_BLEND: usize = 4;

/// A store that has not been made yet, of a value that waits in a local.
#[derive(Clone, Copy, PartialEq)]
pub struct Delayed {
    pub value: Local,
    pub kind: StoreKind,
    pub offset: i64,
}

/// Computes the values to store, and returns the stores that remain to be made. A wide store may
/// write bytes between and just after the original ones, with the values that they have.
pub fn join(builder: &mut Builder, stores: &[Delayed], pointer: Local, address: Address) -> Vec<Delayed> {
    let mut bytes: BTreeMap<i64, (Delayed, usize)> = BTreeMap::new();
    for &store in stores {
        bytes.extend((store.offset..).zip(store.kind.written().map(|byte| (store, byte))));
    }
    let mut joined = Vec::new();
    while let Some((&offset, &(first, _))) = bytes.first_key_value() {
        let sources_within = |size: i64| {
            let mut sources: Vec<Delayed> = bytes.range(offset..offset + size).map(|(_, source)| source.0).collect();
            sources.sort_by_key(|source| source.value);
            sources.dedup();
            sources
        };
        let is_full = |size: i64| bytes.range(offset..offset + size).count() as i64 == size;
        let full = [16, 8, 4, 2].into_iter().find(|&size| is_full(size)).unwrap_or(1);
        let has_gaps = bytes
            .range(offset + full..offset + 16)
            .next()
            .is_some_and(|_| !is_full(bytes.range(offset..offset + 16).count() as i64));
        let size = if has_gaps && sources_within(16).len() >= FEWEST_TO_BLEND { 16 } else { full };
        let sources = sources_within(size);
        if sources == [first] && first.offset == offset && first.kind.written().len() as i64 == size {
            joined.push(first);
        } else {
            if is_full(size) {
                builder.op(Op::ZERO);
            } else {
                builder.get(pointer).push(Kind::Load(Load {
                    kind: LoadKind::Vector,
                    address: Address { offset: offset as u64, ..address },
                }));
            }
            for source in sources {
                builder.get(source.value);
                builder.extend(source.kind.operand().lane().map(|lane| Kind::Op(Op::Splat(lane))).as_slice());
                builder.op(Op::Shuffle(std::array::from_fn(|byte| match bytes.get(&(offset + byte as i64)) {
                    Some(&(store, from)) if store == source => 16 + from as u8,
                    _ => byte as u8,
                })));
            }
            let kind = Lane::of_bytes(size as usize).map_or(StoreKind::Vector, |lane| StoreKind::Lane(lane, 0));
            joined.push(Delayed { value: builder.save(Ty::V128), kind, offset });
        }
        bytes = bytes.split_off(&(offset + size));
    }
    joined
}

/// Whether `join` may be a loss for these: a scalar is cheaper to store than to put in a lane.
pub fn has_scalars(stores: &[Delayed]) -> bool {
    stores.iter().any(|store| matches!(store.kind, StoreKind::Scalar(..)))
}

pub fn make(builder: &mut Builder, store: Delayed, pointer: Local, address: Address) {
    let address = Address { offset: store.offset as u64, ..address };
    builder.get(pointer).get(store.value).push(Kind::Store(Store { kind: store.kind, address }));
}
