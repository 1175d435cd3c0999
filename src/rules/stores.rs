//! Stores of neighbouring bytes, one right after another, become one store.
//!
//! Several stores write a prefix before one traps, and a wide store writes nothing. So they merge
//! only if none but the first can trap: it reaches highest, or an earlier access did.

use smallvec::SmallVec;

use crate::analysis::Byte;
use crate::engine::accesses::Access;
use crate::engine::context::Cx;
use crate::engine::vectorize::by_each_policy;
use crate::ir::{Address, Lane, NodeKind, Store, StoreKind, Value};

/// How many earlier accesses of the block are looked at.
const LOOKBACK: usize = 48;

/// store(p + 4, b); store(p, a) = store(p, join(a, b))
pub fn merge(cx: &mut Cx) -> Option<Value> {
    let NodeKind::Store(Store { kind, address }) = cx.graph[cx.root].kind else { return None };
    let block = cx.layout.place(cx.site()).block;
    let is_here = |&&value: &&Value| cx.layout.place(cx.graph[value].site).block == block;
    let mut recent =
        cx.accesses.iter().rev().take(LOOKBACK).take_while(is_here).filter(|&&value| cx.graph[value].pinned).peekable();
    recent.peek().filter(|&&&last| kind != StoreKind::Vector && cx.graph[last].run.0 + 1 == cx.graph[cx.root].run.0)?;
    // The latest first.
    let accesses: Vec<_> =
        [cx.root].iter().chain(recent).map(|&value| Access::of(cx.graph, &mut cx.sums, value)).collect();
    let last = accesses[0].as_ref()?;
    let is_in_row = |(back, access): &(usize, &Option<Access>)| {
        let node = access.as_ref().filter(|access| access.base == last.base).map(|access| &cx.graph[access.node]);
        node.is_some_and(|node| {
            matches!(node.kind, NodeKind::Store(_)) && node.run.0 + *back as u32 == cx.graph[cx.root].run.0
        })
    };
    let row: Vec<_> =
        accesses.iter().enumerate().take_while(is_in_row).filter_map(|(_, access)| access.as_ref()).take(16).collect();
    let (group, start, goal) = (2..=row.len()).rev().find_map(|count| {
        let group = &row[..count];
        let (start, end) =
            (group.iter().map(|store| store.bytes.start).min()?, group.iter().map(|store| store.bytes.end).max()?);
        let size = usize::try_from(end - start).ok().filter(|size| *size <= 16 && size.is_power_of_two())?;
        let mut goal = [Byte::Free; 16];
        for store in group.iter().rev() {
            let NodeKind::Store(Store { kind, .. }) = cx.graph[store.node].kind else { return None };
            let bytes = kind.written().map(|byte| Byte::of(cx.graph.resolve(cx.graph[store.node].args[1]), byte));
            goal[(store.bytes.start - start) as usize..].iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = byte);
        }
        let witnesses = accesses[count - 1..]
            .iter()
            .flatten()
            .filter(|access| !cx.layout.is_conditional(cx.graph[access.node].site));
        let is_safe = group.iter().all(|store| store.is_covered_by(witnesses.clone()));
        (is_safe && !goal[..size].contains(&Byte::Free)).then_some((group, start, goal))
    })?;
    let anchor = group.iter().min_by_key(|store| store.displacement)?;
    let size = goal.iter().filter(|&&byte| byte != Byte::Free).count();
    let kind = Lane::of_bytes(size).map_or(StoreKind::Vector, |lane| StoreKind::Lane(lane, 0));
    let store =
        Store { kind, address: Address { offset: u32::try_from(start - anchor.displacement).ok()?.into(), ..address } };
    let (pointer, absorbed) = (
        cx.graph.resolve(cx.graph[anchor.node].args[0]),
        group[1..].iter().map(|store| store.node).collect::<SmallVec<_>>(),
    );
    by_each_policy(cx, |packer| {
        let value = packer.pack(&goal)?;
        let merged = packer.cx.add_node(NodeKind::Store(store), &[pointer, value], packer.cx.site());
        packer.cx.ledger.absorbed.push((merged, absorbed.clone()));
        Some(merged)
    })
}
