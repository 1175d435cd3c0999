//! Puts straight-line vector code in a better order. Engines emit it in the order in which it stands, so that decides
//! what is spilled to the stack, and how far apart the chains are that a CPU could run side by side.

mod estimate;
mod list;
mod reloads;
mod tasks;

pub use tasks::is_movable;

use crate::cost::{Cost, Weights};
use crate::ir::{Code, Instr, Local, Ty};
use tasks::{TaskId, Tasks};

/// Shorter code fits in the registers, and in a CPU's window.
pub const FEWEST_VECTOR_OPERATIONS: usize = 16;
/// The estimate is rough, so an order must save this share of the time.
const LEAST_SAVING_DIVISOR: i64 = 12;

/// What a stretch of code is part of.
pub struct Context<'a> {
    pub locals: &'a [Option<Ty>],
    /// Whether anything reads what the code leaves in a local that it assigns.
    pub is_read_later: &'a dyn Fn(Local) -> bool,
    pub is_in_loop: bool,
    pub weights: Weights,
}

pub struct Reordered {
    /// Its first locals are those of the context. It has no `Entry` and no `End`.
    pub code: Code,
    pub result: Option<Ty>,
    pub before: Cost,
    pub after: Cost,
}

/// `instrs` in another order, if that is clearly faster. They are all [movable](is_movable), take nothing from the
/// stack, and leave at most one value there.
pub fn reordered(instrs: &[Instr], context: &Context) -> Option<Reordered> {
    let (original, weights) = (Tasks::of(instrs, context)?, &context.weights);
    let as_written = |tasks: &Tasks| Vec::from_iter(tasks.computed());
    let before = estimate::cost(&original, &as_written(&original), context.is_in_loop);
    let goal = weights.time(&before) - weights.time(&before) / LEAST_SAVING_DIVISOR;
    let reloading = reloads::reloading(&original);
    let mut best: Option<(Cost, &Tasks, Vec<TaskId>)> = None;
    for tasks in [&original].into_iter().chain(&reloading).filter(|tasks| weights.time(&estimate::work(tasks)) <= goal)
    {
        let scheduled = list::SPARE_REGISTERS.into_iter().map(|spare| list::schedule(tasks, spare));
        for order in [as_written(tasks)].into_iter().chain(scheduled) {
            let cost = estimate::cost(tasks, &order, context.is_in_loop);
            let bound = best.as_ref().map_or(goal + 1, |best| weights.time(&best.0));
            if weights.time(&cost) < bound && weights.never_loses(&(cost - before)) {
                best = Some((cost, tasks, order));
            }
        }
    }
    best.map(|(after, tasks, order)| Reordered {
        code: tasks.code(&order, context),
        result: tasks.result.and_then(|result| tasks[result].ty),
        before,
        after,
    })
}
