//! Lets temporaries whose lives do not overlap share one local.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::ir::code::{BlockKind, Kind};
use crate::ir::{Code, Local, Ty};

/// Each temporary is set at one place, which comes before and dominates its reads.
pub fn share_temporaries(code: &mut Code, first_temporary: Local) {
    let types = code.locals.split_off(first_temporary.index());
    let last_uses = last_uses(code, first_temporary, types.len());
    let mut assigned: Vec<Option<Local>> = vec![None; types.len()];
    // Which type each new local has, and when each busy one falls free.
    let mut made: Vec<Ty> = Vec::new();
    let mut busy: [BinaryHeap<Reverse<(usize, Local)>>; 5] = Default::default();
    for index in 0..code.instrs.len() {
        let Some((local, slot)) = temporary(&mut code.instrs[index].kind, first_temporary) else { continue };
        let ty = types[slot].unwrap_or(Ty::V128);
        *local = *assigned[slot].get_or_insert_with(|| {
            let busy = &mut busy[ty as usize];
            let is_free = busy.peek().is_some_and(|Reverse((until, _))| *until < index);
            let shared = is_free.then(|| busy.pop()).flatten().map(|Reverse((_, local))| local).unwrap_or_else(|| {
                made.push(ty);
                Local::new(first_temporary.index() + made.len() - 1)
            });
            busy.push(Reverse((last_uses[slot], shared)));
            shared
        });
    }
    code.locals.extend(made.into_iter().map(Some));
}

fn temporary(kind: &mut Kind, first: Local) -> Option<(&mut Local, usize)> {
    let (Kind::Get(local) | Kind::Set(local) | Kind::Tee(local)) = kind else { return None };
    let slot = local.index().checked_sub(first.index())?;
    Some((local, slot))
}

/// Where each temporary's life ends. One that is read in a loop and set before it lives to its end.
fn last_uses(code: &mut Code, first: Local, count: usize) -> Vec<usize> {
    let mut first_uses = vec![usize::MAX; count];
    let mut last_uses = vec![0; count];
    let mut opens_loop = Vec::new();
    // The start of each open loop, with the temporaries that must outlive it.
    let mut loops: Vec<(usize, Vec<usize>)> = Vec::new();
    for (index, instr) in code.instrs.iter_mut().enumerate() {
        if let Kind::Begin(kind, _) = instr.kind {
            opens_loop.push(kind == BlockKind::Loop);
            loops.extend((kind == BlockKind::Loop).then(|| (index, Vec::new())));
        } else if instr.kind == Kind::End && opens_loop.pop() == Some(true) {
            loops.pop().into_iter().flat_map(|(_, slots)| slots).for_each(|slot| last_uses[slot] = index);
        } else if let Some((_, slot)) = temporary(&mut instr.kind, first) {
            first_uses[slot] = first_uses[slot].min(index);
            last_uses[slot] = index;
            let outermost = loops.partition_point(|(start, _)| *start < first_uses[slot]);
            loops.get_mut(outermost).into_iter().for_each(|(_, slots)| slots.push(slot));
        }
    }
    last_uses
}
