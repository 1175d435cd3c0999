//! A vector that is only loaded to be taken apart need not hold a register: each reader can load its own part.

use std::ops::Range;

use super::tasks::{Task, TaskId, Tasks};
use crate::cost::masks;
use crate::ir::code::Kind;
use crate::ir::{Address, Instr, Lane, Load, LoadKind, Op};

/// `tasks` without such loads, if it has any.
pub fn reloading(tasks: &Tasks) -> Option<Tasks> {
    let mut successors = vec![Vec::new(); tasks.len()];
    for id in tasks.ids() {
        tasks[id].predecessors().for_each(|earlier| successors[earlier.index()].push(id));
    }
    let mut changed: Option<Tasks> = None;
    for whole in tasks.ids().filter(|&id| !tasks[id].lasts) {
        let Kind::Load(Load { kind: LoadKind::Vector, address }) = tasks[whole].instr.kind else { continue };
        let mut readers = std::mem::take(&mut successors[whole.index()]);
        readers.dedup();
        // Unless the next store comes after all of them, one would read later bytes.
        let store = readers.pop_if(|last| !tasks[*last].operands.contains(&whole));
        let part = |&reader: &TaskId| {
            let (kind, bytes) = part_read(&tasks[reader], whole)?;
            let offset = u32::try_from(address.offset.checked_add(bytes.start)?).ok()?.into();
            Some((reader, Load { kind, address: Address { offset, ..address } }, bytes.end))
        };
        let parts: Option<Vec<_>> = readers.iter().map(part).collect();
        // The part with the last byte traps whenever the whole would.
        if let Some(parts) = parts.filter(|parts| parts.iter().any(|&(.., end)| end == 16)) {
            let changed = changed.get_or_insert_with(|| tasks.clone());
            for (reader, load, _) in parts {
                let instr = Instr { kind: Kind::Load(load), ..tasks[whole].instr };
                changed.replace(reader, instr, whole, store);
            }
            changed.remove(whole, store);
        }
    }
    changed
}

/// The load that gives what `reader` makes of the vector `whole`, with the bytes that it reads.
fn part_read(reader: &Task, whole: TaskId) -> Option<(LoadKind, Range<u64>)> {
    reader.operands.iter().all(|&operand| operand == whole).then_some(())?;
    let (kind, start) = match reader.instr.kind {
        Kind::Op(Op::Extend(lane, half, sign)) => (LoadKind::Extend(lane, sign), half.first_byte()),
        Kind::Op(Op::Shuffle(mask)) => {
            let (mask, start) = (masks::folded(mask), usize::from(mask[0] % 16));
            let is_splat = |lane: &Lane| mask == masks::splat(*lane, start / lane.bytes());
            (LoadKind::Splat(Lane::INTEGERS.into_iter().find(is_splat)?), start)
        }
        _ => return None,
    };
    Some((kind, start as u64..(start + kind.bytes()) as u64))
}
