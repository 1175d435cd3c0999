//! The part of a guard that deals with memory: it leaves unless all streams are in bounds and apart.
//!
//! `memory.size` is a call in SpiderMonkey, and its mere presence can evict a loop's registers. So a
//! loop that only loads never asks, and a copy that gains little makes do with the declared size.

use std::ops::Range;

use super::builder::Builder;
use super::counted::CountedLoop;
use crate::ir::code::{BlockKind, Kind};
use crate::ir::memory::Memory;
use crate::ir::{Address, Conversion, Lane, Load, LoadKind, Local, Logic, Op, Relation, Shape, Shift, Sign, Ty};

use Lane::{I32, I64};

const PAGE_BITS: i64 = 16;

/// Where a stream starts and ends over all the passes.
pub struct Extent {
    /// An i32: the lowest pointer. The stream starts `bytes.start` above it.
    pub pointer: Local,
    pub bytes: Range<i64>,
    /// An i64, so that it has not wrapped.
    pub end: Local,
    pub has_stores: bool,
}

/// How a guard learns the size of memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Declared,
    Current,
}

/// The branches go to the innermost label. `scratch` is an i64.
pub fn check(builder: &mut Builder, counted: &CountedLoop, extents: &[Extent], size: Size, scratch: Local) {
    let memory = counted.streams[0].memory;
    if !counted.has_stores() {
        return extents.iter().for_each(|extent| probe_end(builder, memory, extent));
    }
    let check_size = |builder: &mut Builder, depth| {
        if size == Size::Declared || memory.is_fixed {
            builder.number(I64, (i64::from(memory.least_pages) << PAGE_BITS) - counted.slack());
        } else {
            builder.push(Kind::MemorySize(memory)).widen().times(I64, 1 << PAGE_BITS).add(I64, -counted.slack());
        }
        builder.set(scratch);
        for extent in extents {
            builder.get(extent.end).get(scratch).compare(Relation::Gt, Sign::Signed, I64).branch_if(depth);
        }
    };
    if counted.traps_before_storing() && !memory.is_fixed {
        // A stream within one page is in bounds, or else traps at its first access, as the original does.
        spans_pages(builder, extents, counted.slack()).begin(BlockKind::If);
        check_size(builder, 1);
        builder.push(Kind::End);
        // The rules may drop a load whose value goes unread.
        extents
            .iter()
            .filter(|extent| !extent.has_stores)
            .for_each(|extent| probe(builder.get(extent.pointer), memory));
    } else {
        check_size(builder, 0);
    }
    for (index, extent) in extents.iter().enumerate() {
        for other in extents[..index].iter().filter(|other| extent.has_stores || other.has_stores) {
            for (first, second) in [(extent, other), (other, extent)] {
                builder.get(first.pointer).widen().add(I64, first.bytes.start).get(second.end).compare(
                    Relation::Lt,
                    Sign::Signed,
                    I64,
                );
            }
            builder.op(Op::Logic(Logic::And, Ty::I32)).branch_if(0);
        }
    }
}

/// Loads a byte from the address on the stack, for its trap.
fn probe(builder: &mut Builder, memory: Memory) {
    let kind = LoadKind::Scalar(Ty::I32, Lane::I8, Sign::Unsigned);
    builder.push(Kind::Load(Load { kind, address: Address { memory, offset: 0 } })).push(Kind::Drop);
}

/// The original is sure to read a stream's last byte, and with no stores nobody can tell when.
fn probe_end(builder: &mut Builder, memory: Memory, extent: &Extent) {
    builder.get(extent.end).number(I64, 32).op(Op::Shift(Shift::Right(Sign::Unsigned), Shape::Scalar(I64)));
    let wrap = Op::Convert(Conversion::Bits(Sign::Unsigned), Shape::Scalar(I32), I64);
    builder.op(wrap).branch_if(0).get(extent.end).op(wrap).add(I32, -1);
    probe(builder, memory);
}

fn spans_pages<'a, 'b>(builder: &'a mut Builder<'b>, extents: &[Extent], slack: i64) -> &'a mut Builder<'b> {
    for (index, extent) in extents.iter().enumerate() {
        builder.get(extent.pointer).widen().get(extent.end).add(I64, slack).op(Op::Logic(Logic::Xor, Ty::I64));
        builder.extend((index > 0).then_some(Kind::Op(Op::Logic(Logic::Or, Ty::I64))).as_slice());
    }
    builder.number(I64, 1 << PAGE_BITS).compare(Relation::Ge, Sign::Unsigned, I64)
}
