//! How long tasks take in a given order. Spills are counted on x64, which has half of arm64's registers.

use super::tasks::{Task, TaskId, Tasks};
use crate::cost::operations::{by_cpu, load_counts, op_cost};
use crate::cost::{Cost, Cpu, Engine, Target};
use crate::ir::code::Kind;
use crate::ir::{Int, Op};

/// How many instructions a CPU starts in a cycle. Times here are in such slots.
const SLOTS_PER_CYCLE: u32 = 4;
/// An instruction cannot start while one that stands so far before it still waits.
const WINDOW: usize = 48;
const REFERENCE: Target = Target { engine: Engine::V8, cpu: Cpu::X64 };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bank {
    /// It holds scalar floats too.
    Vector,
    Integer,
}

impl Bank {
    pub fn of(task: &Task) -> Option<Bank> {
        let bank = if task.ty?.is_integer() { Bank::Integer } else { Bank::Vector };
        (!task.is_immediate()).then_some(bank)
    }

    /// Less those that engines reserve.
    pub fn registers(self) -> u32 {
        match self {
            Bank::Vector => 15,
            Bank::Integer => 11,
        }
    }
}

fn instructions(task: &Task) -> u32 {
    match task.instr.kind {
        Kind::Op(op) => op_cost(op).instructions(REFERENCE) as u32,
        Kind::Load(load) => load_counts(load.kind)[REFERENCE.index()].into(),
        _ => 1,
    }
}

/// In cycles. CPUs differ: these are the longer of common ones.
pub fn latency(task: &Task) -> u32 {
    let last = match task.instr.kind {
        Kind::Load(_) => 6,
        Kind::Op(Op::Float(..) | Op::Convert(..) | Op::Int(Int::Mul | Int::Q15Mul, _) | Op::ExtMul(..) | Op::Dot) => 3,
        Kind::Op(op) if op.is_simd() => 2,
        _ => 1,
    };
    last + instructions(task).saturating_sub(1)
}

/// With no spill and no wait. Loads have units of their own, and so count half.
pub fn work(tasks: &Tasks) -> Cost {
    let cost = |id| match tasks[id].instr.kind {
        Kind::Op(op) => op_cost(op),
        Kind::Load(load) => Cost::new(load_counts(load.kind), 0).shared_by(2),
        _ => Cost::INSTRUCTION,
    };
    tasks.computed().map(cost).sum()
}

pub fn cost(tasks: &Tasks, order: &[TaskId], is_in_loop: bool) -> Cost {
    let spills: u32 = [Bank::Vector, Bank::Integer].map(|bank| spills(tasks, order, bank, is_in_loop)).iter().sum();
    let spill = Cost::new(by_cpu(1, 0), 0);
    work(tasks) + spill.repeated(spills as i32) + Cost::INSTRUCTION.repeated(waits(tasks, order) as i32)
}

/// The slots in which nothing can start, before the last task is in the window.
fn waits(tasks: &Tasks, order: &[TaskId]) -> u32 {
    let (mut starts, mut now) = (vec![0; tasks.len()], 0);
    for (position, &id) in order.iter().enumerate() {
        now = position.checked_sub(WINDOW).map_or(now, |oldest| starts[order[oldest].index()].max(now));
        let computed = tasks[id].operands.iter().filter(|&&operand| !tasks[operand].is_given());
        let ready = computed.map(|&operand| starts[operand.index()] + SLOTS_PER_CYCLE * latency(&tasks[operand]));
        starts[id.index()] = ready.fold(now, u32::max);
        now += instructions(&tasks[id]);
    }
    now - order.iter().map(|&id| instructions(&tasks[id])).sum::<u32>()
}

/// With the best choice of what to spill: the value that is read last.
fn spills(tasks: &Tasks, order: &[TaskId], bank: Bank, is_in_loop: bool) -> u32 {
    let is_own = |id: &TaskId| Bank::of(&tasks[*id]) == Some(bank);
    // For each value, where it is read, the last place first.
    let mut reads: Vec<Vec<usize>> =
        tasks.ids().map(|id| Vec::from_iter(tasks[id].lasts.then_some(order.len()))).collect();
    for (position, &id) in order.iter().enumerate().rev() {
        tasks[id]
            .operands
            .iter()
            .filter(|operand| is_own(operand))
            .for_each(|operand| reads[operand.index()].push(position));
    }
    let mut held: Vec<_> =
        tasks.ids().filter(|id| tasks[*id].is_given() && is_own(id) && !reads[id.index()].is_empty()).collect();
    // What a loop does not change is stored before it.
    let is_invariant = |id: TaskId| tasks[id].is_given() && tasks[id].lasts && is_in_loop;
    let (mut is_stored, mut spills): (Vec<_>, _) = (tasks.ids().map(is_invariant).collect(), 0);
    let mut make_room = |held: &mut Vec<TaskId>, reads: &[Vec<usize>], spills: &mut u32| {
        while held.len() > bank.registers() as usize {
            let latest = (0..held.len()).max_by_key(|&index| reads[held[index].index()].last()).unwrap_or(0);
            *spills += u32::from(!std::mem::replace(&mut is_stored[held.swap_remove(latest).index()], true));
        }
    };
    for &id in order {
        let operands = || tasks[id].operands.iter().copied().filter(is_own);
        for operand in operands() {
            if !held.contains(&operand) {
                held.push(operand);
                spills += 1;
            }
        }
        make_room(&mut held, &reads, &mut spills);
        operands().for_each(|operand| _ = reads[operand.index()].pop());
        held.extend(Some(id).filter(is_own));
        held.retain(|value| !reads[value.index()].is_empty());
        make_room(&mut held, &reads, &mut spills);
    }
    let is_left_out = |id: &TaskId| is_own(id) && tasks[*id].lasts && !tasks[*id].is_given() && !held.contains(id);
    spills + tasks.ids().filter(is_left_out).count() as u32
}
