//! A short `memory.copy` or `memory.fill` as a few loads and stores. Some engines call their runtime
//! for any length, and all do for a variable one.
//!
//! A bulk operation that traps writes nothing, while a wide store that traps may write a part. So the
//! last byte of the destination is read first, and the source is read whole before anything is written.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::expand::Writer;
use crate::analysis::Facts;
use crate::analysis::transfer::result_facts;
use crate::ir::code::Kind;
use crate::ir::effect::Bulk;
use crate::ir::memory::Memory;
use crate::ir::{Address, Instr, Int, Lane, Load, LoadKind, Local, NodeKind, Op, Shape, Sign, Store, StoreKind, Ty};

/// Beyond four vectors, the code grows by more than a call to the runtime costs.
const MOST_PIECES: u64 = 4;
const WIDEST_PIECE: u64 = 16;
/// How many instructions before a bulk operation may show its length.
const LOOKBACK: usize = 32;

/// A quick look at the bytes of a body, for a bulk operation soon after a small constant or mask.
pub fn may_have_short_bulk(body: &[u8]) -> bool {
    /// The most that `LOOKBACK` instructions take.
    const REACH: usize = LOOKBACK * 18;
    (0..body.len()).filter(|&at| matches!(body[at..], [0xfc, 0x0a | 0x0b, ..])).any(|at| {
        matches!(body[..at], [.., 0x41, 1..64] | [.., 0x41, 0xc0, 0])
            || body[at.saturating_sub(REACH)..at].windows(3).any(|bytes| matches!(bytes, [0x41, 1..16, 0x71]))
    })
}

/// An access of a piece: the offset from its pointer, and whether that moves on by the length's excess.
#[derive(Clone, Copy)]
struct Piece {
    offset: u64,
    excess: Option<Local>,
}

/// Writes nothing unless the length, on top of the stack, is short.
pub fn expand(writer: &mut Writer, operation: Bulk, memory: Memory) -> Option<()> {
    let lengths = top_of_stack(writer.written()).lane(Lane::I32, 0).range(Sign::Unsigned);
    let (least, greatest) = (lengths.min as u64, lengths.max as u64);
    let size = WIDEST_PIECE.min(1 << least.checked_ilog2()?);
    // The last piece ends with the range, and the others must fit its least length. An excess below
    // one piece cannot make an address wrap once the first piece is in bounds.
    let others = greatest.div_ceil(size) - 1;
    let is_short = others < MOST_PIECES && others * size <= least && greatest - least < size;
    (is_short && operation != Bulk::Other && !memory.is_64).then_some(())?;

    let excess = writer.take_constant().is_none().then(|| {
        writer.push(Kind::Op(Op::constant(Ty::I32, least.into())));
        writer.push(Kind::Op(Op::Int(Int::Sub, Shape::Scalar(Lane::I32))));
        writer.keep(Ty::I32)
    });
    let source = if operation == Bulk::Fill { keep_splat(writer) } else { writer.keep(Ty::I32) };
    let destination = writer.keep(Ty::I32);
    let load = |writer: &mut Writer, kind, pointer, piece: Piece| {
        push_pointer(writer, pointer, piece);
        writer.push(Kind::Load(Load { kind, address: Address { memory, offset: piece.offset } }));
    };
    for excess in excess.map(|_| None).into_iter().chain([excess]) {
        load(
            writer,
            LoadKind::Scalar(Ty::I32, Lane::I8, Sign::Unsigned),
            destination,
            Piece { offset: least - 1, excess },
        );
        writer.push(Kind::Drop);
    }
    let (loaded, stored) = match (Lane::of_bytes(size as usize), operation) {
        (None, _) => (LoadKind::Vector, StoreKind::Vector),
        (Some(lane), Bulk::Fill) => (LoadKind::Vector, StoreKind::Lane(lane, 0)),
        (Some(lane), _) => {
            (LoadKind::Scalar(lane.scalar(), lane, Sign::Unsigned), StoreKind::Scalar(lane.scalar(), lane))
        }
    };
    let fixed = (0..others).map(|index| Piece { offset: index * size, excess: None });
    let pieces: SmallVec<_, 4> = fixed.chain([Piece { offset: least - size, excess }]).collect();
    for &piece in &pieces {
        push_pointer(writer, destination, piece);
        if operation == Bulk::Fill { writer.push(Kind::Get(source)) } else { load(writer, loaded, source, piece) }
    }
    for piece in pieces.iter().rev() {
        writer.push(Kind::Store(Store { kind: stored, address: Address { memory, offset: piece.offset } }));
    }
    Some(())
}

fn keep_splat(writer: &mut Writer) -> Local {
    let constant = writer.take_constant().map(|byte| Op::constant(Ty::V128, Lane::I8.splat(byte as u64)));
    writer.push(Kind::Op(constant.unwrap_or(Op::Splat(Lane::I8))));
    writer.keep(Ty::V128)
}

fn push_pointer(writer: &mut Writer, pointer: Local, piece: Piece) {
    writer.push(Kind::Get(pointer));
    if let Some(excess) = piece.excess {
        writer.push(Kind::Get(excess));
        writer.push(Kind::Op(Op::Int(Int::Add, Shape::Scalar(Lane::I32))));
    }
}

/// What the last few of `instrs` show of the value that they leave on top.
fn top_of_stack(instrs: &[Instr]) -> Facts {
    let straight = instrs.iter().rev().take(LOOKBACK).take_while(|instr| instr.kind.arity().is_some()).count();
    let (mut stack, mut locals) = (Vec::new(), FxHashMap::default());
    for Instr { kind, .. } in &instrs[instrs.len() - straight..] {
        let arity = kind.arity().unwrap_or_default();
        let mut args: SmallVec<Facts, 3> = (0..arity.inputs).map(|_| stack.pop().unwrap_or_default()).collect();
        args.reverse();
        let facts = match *kind {
            Kind::Op(op) if !op.is_simd() => result_facts(&NodeKind::Op(op), &SmallVec::<_, 3>::from_iter(&args)),
            Kind::Get(local) => locals.get(&local).copied().unwrap_or_default(),
            Kind::Set(local) | Kind::Tee(local) => *locals.entry(local).insert_entry(args[0]).get(),
            _ => Facts::NOTHING,
        };
        stack.extend((0..arity.outputs).map(|_| facts));
    }
    stack.pop().unwrap_or_default()
}
