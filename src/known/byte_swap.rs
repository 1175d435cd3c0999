//! Wasm has no instruction that reverses the bytes of an i64, so compilers spell that in some twenty.
//! From memory to memory it is one shuffle. Elsewhere, Wasmtime's own instruction would be lost.

use super::cases::holds_in_every_case;
use super::expand::Writer;
use super::interpreter;
use crate::cost::{Cost, masks};
use crate::ir::code::Kind;
use crate::ir::semantics::Domain;
use crate::ir::{Code, Instr, Lane, Load, LoadKind, Local, Op, Store, StoreKind, Ty};

/// Twice what LLVM writes.
const LONGEST_SWAP: usize = 96;
/// Eight shifts, six masks and seven `or`, less the shuffle.
pub const SAVING: Cost = Cost::everywhere(18);

/// A quick look at the bytes of a body, for a load, a shift to the left by 56, and soon a store of an `or`.
pub fn may_have_byte_swap(body: &[u8]) -> bool {
    (0..body.len()).filter(|&at| matches!(body[at..], [0x42, 56, 0x86, ..])).any(|at| {
        body[at.saturating_sub(16)..at].contains(&0x29)
            && body[at..].windows(2).take(2 * LONGEST_SWAP).any(|bytes| bytes == [0x84, 0x37])
    })
}

/// Writes nothing unless the top of the stack is the bytes of a load in reverse. The rules then
/// make that load fill the vector itself.
pub fn expand(writer: &mut Writer, store: Store) -> Option<()> {
    let written = writer.written();
    let is_pure = |instr: &&Instr| matches!(instr.kind, Kind::Op(_) | Kind::Get(_));
    let (before, swap) =
        written.split_at(written.len() - written.iter().rev().take(LONGEST_SWAP).take_while(is_pure).count());
    let [.., Instr { kind: Kind::Load(Load { kind, .. }), .. }, tee @ Instr { kind: Kind::Tee(loaded), .. }] = *before
    else {
        return None;
    };
    let is_whole =
        matches!(kind, LoadKind::Scalar(Ty::I64, Lane::I64, _)) && store.kind == StoreKind::Scalar(Ty::I64, Lane::I64);
    let reads_nothing_else = swap.iter().all(|instr| !matches!(instr.kind, Kind::Get(other) if other != loaded));
    if !is_whole || !reads_nothing_else || store.address.memory.is_shared {
        return None;
    }
    let kinds = [Kind::Entry, Kind::Get(loaded)].into_iter().chain(swap.iter().map(|instr| instr.kind));
    let instrs = kinds.map(|kind| Instr { kind: kind.with_local(|_| Local(0)), ..tee }).collect();
    let function = Code { instrs, locals: vec![Some(Ty::I64)], params: 1, results: 1, targets: Vec::new() };
    let height: i64 = swap.iter().filter_map(|instr| instr.kind.arity()).map(|arity| 1 - i64::from(arity.inputs)).sum();
    let reverses = holds_in_every_case(|case| {
        let word = case.argument(Ty::I64);
        let reversed = (0..8).rev().map(|byte| case.slice(word, 8 * byte, 8)).reduce(|low, high| case.join(low, high));
        interpreter::run(case, &function, &[word])
            .zip(reversed)
            .is_some_and(|((_, result), reversed)| case.are_same(result, reversed))
    });
    (height == 0 && reverses).then_some(())?;
    writer.take_back(swap.len());
    writer.push(Kind::Op(Op::Splat(Lane::I64)));
    let vector = writer.keep(Ty::V128);
    let shuffle = Op::Shuffle(masks::reverse(Lane::I8, Lane::I64));
    let lane = Store { kind: StoreKind::Lane(Lane::I64, 0), ..store };
    [Kind::Get(vector), Kind::Get(vector), Kind::Op(shuffle), Kind::Store(lane)]
        .into_iter()
        .for_each(|kind| writer.push(kind));
    Some(())
}
