//! Lanes that are each loaded from one small table become a swizzle of that table. So does a
//! shuffle by variable indices, which compilers spell as loads from a copy on the stack.
//!
//! The swizzle reads entries that no lane may ask for, so the whole table must be known to be in
//! bounds. Then the old loads cannot trap either.

use smallvec::SmallVec;

use crate::analysis::moves::{self, Move, Source};
use crate::analysis::{Byte, ByteMap, Range};
use crate::engine::accesses::{Table, witnesses};
use crate::engine::context::Cx;
use crate::engine::gather::{gather, sources};
use crate::engine::vectorize::by_each_policy;
use crate::engine::vectorize::lookup::{LARGEST_TABLE, swizzled};
use crate::ir::memory::PAGE_BITS;
use crate::ir::{Address, Int, Lane, Load, LoadKind, Logic, NodeKind, Op, Shape, Sign, Ty, Value};

/// What an address is made of besides its index.
#[derive(Clone, Copy)]
enum Base {
    Zero,
    Added(Value),
    /// Compilers use `or` where they take the base to be aligned, which we may not.
    Ored(Value),
}

impl Base {
    fn pointer(self) -> Option<Value> {
        if let Base::Added(pointer) | Base::Ored(pointer) = self { Some(pointer) } else { None }
    }
}

struct Lookup {
    node: Value,
    load: Load,
    base: Base,
    index: Value,
    /// Where its first byte can be, counted from the base.
    starts: Range,
}

impl Lookup {
    fn of(cx: &Cx, node: Value) -> Option<Lookup> {
        let NodeKind::Load(load) = cx.graph[node].kind else { return None };
        let address = cx.graph[node].args[0];
        if load.address.memory.is_64 || cx.graph[node].state != cx.graph[cx.root].state {
            return None;
        }
        let small = |value: Value| {
            let range = cx.facts(value).lane(Lane::I32, 0).range(Sign::Unsigned);
            (range.span() < LARGEST_TABLE as i128).then_some(range)
        };
        let relative = || {
            cx.orders(address).filter(|sum| cx.constant(sum.b).is_none()).find_map(|sum| match sum.op {
                Op::Int(Int::Add, Shape::Scalar(_)) => Some((Base::Added(sum.a), sum.b, small(sum.b)?)),
                Op::Logic(Logic::Or, _) => Some((Base::Ored(sum.a), sum.b, Range::new(0, small(sum.b)?.max))),
                _ => None,
            })
        };
        let (base, index, range) = small(address).map(|range| (Base::Zero, address, range)).or_else(relative)?;
        Some(Lookup { node, load, base, index, starts: range.map(|index| index + i128::from(load.address.offset)) })
    }

    fn shares_table_with(&self, cx: &mut Cx, other: &Lookup) -> bool {
        let is_same_base = match (self.base, other.base) {
            (Base::Zero, Base::Zero) => true,
            (Base::Added(a), Base::Added(b)) | (Base::Ored(a), Base::Ored(b)) => {
                cx.sums.of(cx.graph, a, Lane::I32, 0) == cx.sums.of(cx.graph, b, Lane::I32, 0)
            }
            _ => false,
        };
        is_same_base && self.load.address.memory == other.load.address.memory
    }

    /// How many bytes from its base on can be read, and the earlier access that shows it.
    fn readable(&self, cx: &mut Cx) -> Option<(i128, Option<Value>)> {
        let memory = self.load.address.memory;
        let Some(pointer) = self.base.pointer() else {
            return Some((i128::from(memory.least_pages) << PAGE_BITS, None));
        };
        let (pointer, earlier) = (cx.sums.of(cx.graph, pointer, Lane::I32, 0), witnesses(cx));
        let reach = |witness: Value| {
            let (address, size) = cx.graph.access(witness).filter(|access| access.0.memory == memory)?;
            let start = cx.sums.of(cx.graph, cx.graph[witness].args[0], Lane::I32, 0);
            let distance = pointer.clone().plus(!0, &start, Lane::I32).exact()?;
            Some((i128::from(address.offset) + size as i128 - i128::from(distance), Some(witness)))
        };
        earlier.into_iter().map(|witness| witness.node).filter_map(reach).max()
    }
}

/// [table[i0], table[i1], …] = swizzle(table, i)
pub fn look_up(cx: &mut Cx) -> Option<Value> {
    // A copy of a loop has had its tables looked up already, behind its guard.
    let goal = cx.root_bytes.filter(|_| cx.settings.guarded.is_none())?;
    let mut lookups: Vec<_> = sources(&goal).into_iter().filter_map(|node| Lookup::of(cx, node)).collect();
    let model = Lookup::of(cx, lookups.iter().find(|lookup| lookup.starts.span() > 0)?.node)?;
    lookups.retain(|lookup| lookup.shares_table_with(cx, &model));
    let bytes = |lookup: &Lookup| lookup.starts.plus(Range::new(0, lookup.load.kind.bytes() as i128 - 1));
    let touched = lookups.iter().map(bytes).reduce(Range::hull).filter(|_| lookups.len() > 1)?;
    let size = Some(touched.span() / 16 * 16 + 16).filter(|&size| size <= LARGEST_TABLE as i128)?;
    let (readable, witness) = model.readable(cx).filter(|&(readable, _)| readable > touched.max)?;
    let start = u64::try_from(touched.min.min(readable - size)).ok()?;

    let pointer = model.base.pointer().unwrap_or_else(|| cx.scalar(Ty::I32, 0));
    let load = |offset| {
        let load = Load { kind: LoadKind::Vector, address: Address { offset, ..model.load.address } };
        cx.add_node(NodeKind::Load(load), &[pointer], cx.site())
    };
    let vectors: SmallVec<_, 4> = (start..start + size as u64).step_by(16).map(load).collect();
    let table = Table { pointer, vectors, witness, lookups: lookups.iter().map(|lookup| lookup.node).collect() };
    let (indices, homes, offsets) = indices(cx, &goal, &lookups, start);
    let demanded = cx.demanded;
    by_each_policy(cx, |packer| {
        let (mut packed, cx) = (packer.pack(&indices)?, &mut *packer.cx);
        // (base | i) - base = i & !base
        if let Base::Ored(base) = model.base {
            let bases = cx.add(Op::Splat(Lane::I8), &[base]);
            packed = cx.add(Op::AND_NOT, &[packed, bases]);
        }
        let spread = homes.map(|home| home.map_or(Byte::Free, |home| cx.origin(Byte::of(packed, home))));
        let spread = gather(cx, &spread, !0)?;
        let found = swizzled(cx, &table.vectors, spread, offsets)?;
        let byte = |at: usize| homes[at].map_or(goal[at], |_| goal[at].redirected(Byte::of(found, at)));
        let goal = std::array::from_fn(|at| cx.tracer().canonical(byte(at)));
        let result = gather(cx, &goal, demanded)?;
        cx.ledger.tables.push((result, table.clone()));
        Some(result)
    })
}

/// A vector with the low byte of each index where `goal` first wants its load. For each byte that
/// is looked up: the place of its index in that vector, and what to add to the index.
fn indices(cx: &Cx, goal: &ByteMap, lookups: &[Lookup], start: u64) -> (ByteMap, [Option<usize>; 16], [u8; 16]) {
    let (mut indices, mut homes, mut offsets) = ([Byte::Free; 16], [None; 16], [0; 16]);
    for Lookup { node, load, index, .. } in lookups {
        let mut home = None;
        for (at, (_, byte)) in (0..16).filter_map(|at| Some((at, goal[at].place().filter(|place| place.0 == *node)?))) {
            if let Move::Copy(Source::Memory, within) = moves::loaded(load.kind, byte) {
                indices[*home.get_or_insert(at)] = Byte::of(*index, 0);
                (homes[at], offsets[at]) = (home, (load.address.offset.wrapping_sub(start) as u8).wrapping_add(within));
            }
        }
    }
    (indices.map(|byte| cx.origin(byte)), homes, offsets)
}
