//! A list scheduler. While there are registers to spare, it goes on with the longest chain that is left, and so
//! interleaves the chains. When they run short, it does what frees the most.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::estimate::{Bank, latency};
use super::tasks::{TaskId, Tasks};
use crate::ir::code::Kind;

/// The settings that are tried: with how few free registers it starts to save them.
pub const SPARE_REGISTERS: [i32; 3] = [-3, 0, 3];
/// It chooses among so many tasks, those that stand first.
const MOST_CANDIDATES: usize = 48;

/// A task, after the lazy ones that it still waits for.
type Bundle = SmallVec<TaskId, 8>;

struct Scheduler<'a> {
    tasks: &'a Tasks,
    /// Tasks that could be done at any time, such as loads and their splats. They wait for their first reader.
    is_lazy: Vec<bool>,
    is_done: Vec<bool>,
    unread: Vec<u32>,
    /// How many vectors are in use.
    live: i32,
}

pub fn schedule(tasks: &Tasks, spare: i32) -> Vec<TaskId> {
    let mut scheduler = Scheduler::new(tasks);
    let (heights, mut successors) = (heights(tasks), vec![SmallVec::<TaskId, 4>::new(); tasks.len()]);
    let (mut waiting, mut ready, mut order) = (vec![0; tasks.len()], Vec::new(), Vec::new());
    for id in tasks.computed() {
        for earlier in tasks[id].predecessors().filter(|&earlier| !tasks[earlier].is_given()) {
            successors[earlier.index()].push(id);
            waiting[id.index()] += 1;
        }
    }
    let mut released: Vec<_> = tasks.computed().filter(|id| waiting[id.index()] == 0).collect();
    let mut release = |id: TaskId, released: &mut Vec<TaskId>| {
        for &later in &successors[id.index()] {
            waiting[later.index()] -= 1;
            released.extend((waiting[later.index()] == 0).then_some(later));
        }
    };
    loop {
        while let Some(id) = released.pop() {
            match scheduler.is_lazy[id.index()] {
                true => release(id, &mut released),
                false => ready.insert(ready.partition_point(|&other| other < id), id),
            }
        }
        let room = Bank::Vector.registers() as i32 - spare - scheduler.live;
        let rank = |&index: &usize| {
            let growth = scheduler.growth(&scheduler.bundle(ready[index]));
            (growth >= 0, if growth > room { growth } else { i32::MIN }, Reverse(heights[ready[index].index()]), growth)
        };
        let Some(best) = (0..ready.len().min(MOST_CANDIDATES)).min_by_key(rank) else { return order };
        let id = ready.remove(best);
        order.extend(scheduler.finish(id));
        release(id, &mut released);
    }
}

/// For each task, the longest chain that starts with it.
fn heights(tasks: &Tasks) -> Vec<u32> {
    let mut heights = vec![0; tasks.len()];
    for id in tasks.ids().rev() {
        heights[id.index()] += latency(&tasks[id]);
        for earlier in tasks[id].predecessors() {
            heights[earlier.index()] = heights[earlier.index()].max(heights[id.index()]);
        }
    }
    heights
}

impl<'a> Scheduler<'a> {
    fn new(tasks: &'a Tasks) -> Scheduler<'a> {
        const DEEPEST_LAZY: u32 = 4;
        let mut depths: Vec<Option<u32>> = Vec::new();
        for task in tasks.ids().map(|id| &tasks[id]) {
            let mut vectors = task.operands.iter().filter(|&&operand| Bank::of(&tasks[operand]) == Some(Bank::Vector));
            let first = vectors.next();
            let is_light = !matches!(task.instr.kind, Kind::Store(_)) && vectors.all(|other| Some(other) == first);
            let deepest =
                task.operands.iter().try_fold(0, |deepest, operand| Some(depths[operand.index()]?.max(deepest)));
            let depth = deepest.filter(|&deepest| is_light && task.readers > 0 && deepest < DEEPEST_LAZY);
            depths.push(if task.is_given() { Some(0) } else { depth.map(|deepest| deepest + 1) });
        }
        let is_live = |id: &TaskId| tasks[*id].is_given() && Bank::of(&tasks[*id]) == Some(Bank::Vector);
        Scheduler {
            tasks,
            is_lazy: depths.iter().map(Option::is_some).collect(),
            is_done: tasks.ids().map(|id| tasks[id].is_given()).collect(),
            unread: tasks.ids().map(|id| tasks[id].readers + u32::from(tasks[id].lasts)).collect(),
            live: tasks.ids().filter(is_live).count() as i32,
        }
    }

    /// Operands first, and otherwise as a stack machine would take them.
    fn bundle(&self, root: TaskId) -> Bundle {
        let (mut bundle, mut pending) = (Bundle::new(), Bundle::from([root]));
        while let Some(&id) = pending.last() {
            match self.tasks[id]
                .predecessors()
                .find(|earlier| !self.is_done[earlier.index()] && !bundle.contains(earlier))
            {
                Some(earlier) => pending.push(earlier),
                None => bundle.extend(pending.pop()),
            }
        }
        bundle
    }

    /// How many more vectors are in use after `bundle`.
    fn growth(&self, bundle: &Bundle) -> i32 {
        let is_vector = |id: &TaskId| Bank::of(&self.tasks[*id]) == Some(Bank::Vector);
        let mut reads: Bundle =
            bundle.iter().flat_map(|&id| &self.tasks[id].operands).copied().filter(is_vector).collect();
        reads.sort_unstable();
        let made = bundle.iter().filter(|id| is_vector(id) && self.unread[id.index()] > 0).count();
        let freed = reads.chunk_by(|a, b| a == b).filter(|same| self.unread[same[0].index()] as usize == same.len());
        made as i32 - freed.count() as i32
    }

    fn finish(&mut self, root: TaskId) -> Bundle {
        let bundle = self.bundle(root);
        self.live += self.growth(&bundle);
        for &id in &bundle {
            self.is_done[id.index()] = true;
            self.tasks[id].operands.iter().for_each(|operand| self.unread[operand.index()] -= 1);
        }
        bundle
    }
}
