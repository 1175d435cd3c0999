//! Stores of neighbouring bytes, one right after another, become one store.
//!
//! Narrow stores write a prefix before one traps, and a wide store that traps writes nothing or,
//! on arm64, some other part. So they merge only where all of them are known to be in bounds.

use smallvec::SmallVec;

use crate::analysis::{Byte, ByteMap};
use crate::engine::accesses::{Access, LOOKBACK, witnesses};
use crate::engine::context::Cx;
use crate::engine::vectorize::replacing;
use crate::ir::{Address, Graph, Lane, MemoryState, NodeKind, Store, StoreKind, Value};

/// store(p + 4, b); store(p, a) = store(p, join(a, b))
pub fn merge(cx: &mut Cx) -> Option<Value> {
    let NodeKind::Store(Store { kind, address }) = cx.graph[cx.root].kind else { return None };
    previous_store(cx.graph, cx.root).filter(|_| kind != StoreKind::Vector)?;
    let row = row(cx)?;
    let mut found = None;
    let (group, (start, goal)) = (2..=row.len()).rev().find_map(|count| {
        let group = &row[..count];
        let written = written_bytes(cx.graph, group)?;
        let witnesses = found.get_or_insert_with(|| {
            witnesses(cx).into_iter().filter(|access| access.base == row[0].base).collect::<Vec<_>>()
        });
        let earlier = witnesses.iter().skip_while(|access| group.iter().any(|store| store.node == access.node));
        let is_safe = cx.settings.guarded.is_some() || group.iter().all(|store| store.is_covered_by(earlier.clone()));
        is_safe.then_some((group, written))
    })?;
    let anchor = group.iter().min_by_key(|store| store.displacement)?;
    let size = goal.iter().filter(|&&byte| byte != Byte::Free).count();
    let kind = Lane::of_bytes(size).map_or(StoreKind::Vector, |lane| StoreKind::Lane(lane, 0));
    let offset = u32::try_from(start - anchor.displacement).ok()?.into();
    let store = Store { kind, address: Address { offset, ..address } };
    let pointer = cx.graph.resolve(cx.graph[anchor.node].args[0]);
    let replaced: SmallVec<_, 4> = group.iter().map(|store| store.node).collect();
    let state = cx.graph[group.last()?.node].state;
    replacing(cx, &replaced, |packer| {
        let value = packer.pack(&goal)?;
        let merged = packer.cx.add_node(NodeKind::Store(store), &[pointer, value], packer.cx.site());
        packer.cx.graph[merged].state = state;
        packer.cx.ledger.absorbed.push((merged, replaced[1..].into()));
        Some(merged)
    })
}

/// The store right before `store`, with no other access or effect between them.
fn previous_store(graph: &Graph, store: Value) -> Option<Value> {
    let MemoryState::Stored(previous) = graph[store].state else { return None };
    Some(graph.resolve(previous))
}

/// The root and the stores to its base that come right before it, the latest first. The rules know
/// nothing of a store that has not had its turn.
fn row(cx: &mut Cx) -> Option<Vec<Access>> {
    let mut row = vec![Access::of(cx.graph, &mut cx.sums, cx.root)?];
    for &store in cx.accesses.iter().rev().take(LOOKBACK).filter(|&&access| cx.graph[access].is_pinned()).take(15) {
        let follows = previous_store(cx.graph, row[row.len() - 1].node) == Some(store);
        match Access::of(cx.graph, &mut cx.sums, store).filter(|access| follows && access.base == row[0].base) {
            Some(access) => row.push(access),
            None => break,
        }
    }
    Some(row)
}

/// Where `stores`, the latest first, start to write and what, if one store can write just that.
fn written_bytes(graph: &Graph, stores: &[Access]) -> Option<(i64, ByteMap)> {
    let start = stores.iter().map(|store| store.bytes.start).min()?;
    let end = stores.iter().map(|store| store.bytes.end).max()?;
    let size = usize::try_from(end - start).ok().filter(|size| *size <= 16 && size.is_power_of_two())?;
    let mut goal = [Byte::Free; 16];
    for store in stores.iter().rev() {
        let NodeKind::Store(Store { kind, .. }) = graph[store.node].kind else { return None };
        let bytes = kind.written().map(|byte| Byte::of(graph.resolve(graph[store.node].args[1]), byte));
        goal[(store.bytes.start - start) as usize..].iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = byte);
    }
    (!goal[..size].contains(&Byte::Free)).then_some((start, goal))
}
