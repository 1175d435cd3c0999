//! Leaves a value on the stack where its temporary would only hand it to the next reader.

use crate::ir::code::Kind;
use crate::ir::{Code, Local};

/// How many waiting values are searched for each read.
const LOOKBACK: usize = 16;

struct Waiting {
    local: Local,
    set: usize,
    /// The stack's height once it was set.
    height: i64,
}

pub fn stackify(code: &mut Code, first_temporary: Local) {
    let slot = |local: Local| local.index().checked_sub(first_temporary.index());
    let mut reads = vec![0u32; code.locals.len() - first_temporary.index()];
    for instr in &code.instrs {
        if let Kind::Get(local) = instr.kind
            && let Some(slot) = slot(local)
        {
            reads[slot] += 1;
        }
    }
    let mut is_deleted = vec![false; code.instrs.len()];
    let mut waiting: Vec<Waiting> = Vec::new();
    let mut height = 0;
    for index in 0..code.instrs.len() {
        let kind = code.instrs[index].kind;
        let Some(arity) = kind.arity() else {
            waiting.clear();
            continue;
        };
        height -= i64::from(arity.inputs);
        waiting.truncate(waiting.len() - waiting.iter().rev().take_while(|value| value.height > height).count());
        match kind {
            Kind::Set(local) if slot(local).is_some() => waiting.push(Waiting { local, set: index, height }),
            Kind::Get(local) => {
                let mut level = waiting.iter().rev().take(LOOKBACK).take_while(|value| value.height == height);
                if let Some(above) = level.position(|value| value.local == local) {
                    let position = waiting.len() - 1 - above;
                    let set = waiting.remove(position).set;
                    waiting[position..].iter_mut().for_each(|value| value.height += 1);
                    is_deleted[index] = true;
                    is_deleted[set] = slot(local).is_some_and(|slot| reads[slot] == 1);
                    code.instrs[set].kind = Kind::Tee(local);
                }
            }
            _ => {}
        }
        height += i64::from(arity.outputs);
    }
    let mut is_deleted = is_deleted.into_iter();
    code.instrs.retain(|_| is_deleted.next() == Some(false));
}
