//! Straight-line code as tasks that wait for one another, and back.

use std::ops::Index;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Context;
use crate::emit::{share_temporaries, stackify};
use crate::ir::code::Kind;
use crate::ir::{Code, Instr, Local, Op, Ty, index_type};

index_type!(TaskId);

#[derive(Clone)]
pub struct Task {
    /// A `local.get` stands for what the local holds before the code.
    pub instr: Instr,
    pub ty: Option<Ty>,
    pub operands: SmallVec<TaskId, 3>,
    /// The accesses that must come first. A load stays between the two stores around it, so whichever access traps,
    /// the same bytes have been written.
    pub follows: SmallVec<TaskId, 2>,
    /// How many operands of other tasks name it.
    pub readers: u32,
    /// Whether it is needed after the code too.
    pub lasts: bool,
}

/// In the order of the code.
#[derive(Clone)]
pub struct Tasks {
    all: Vec<Task>,
    assignments: Vec<(Local, TaskId)>,
    /// What it leaves on the stack.
    pub result: Option<TaskId>,
}

/// Whether it has no effect but a store, and no trap but that of an access.
pub fn is_movable(kind: &Kind) -> bool {
    match kind {
        Kind::Op(op) if op.can_trap() => false,
        Kind::Op(_) | Kind::Select | Kind::Load(_) | Kind::Store(_) => true,
        Kind::Get(_) | Kind::Set(_) | Kind::Tee(_) | Kind::Drop => true,
        _ => false,
    }
}

impl Task {
    /// Whether it is there from the start, and is written out for each reader. SpiderMonkey knows a zero only where
    /// it stands.
    pub fn is_given(&self) -> bool {
        matches!(self.instr.kind, Kind::Get(_)) || self.is_immediate()
    }

    pub fn is_immediate(&self) -> bool {
        matches!(self.instr.kind, Kind::Op(op @ Op::Const(ty, _)) if ty != Ty::V128 || op == Op::ZERO)
    }

    pub fn predecessors(&self) -> impl DoubleEndedIterator<Item = TaskId> {
        self.operands.iter().chain(&self.follows).copied()
    }
}

impl Index<TaskId> for Tasks {
    type Output = Task;

    fn index(&self, id: TaskId) -> &Task {
        &self.all[id.index()]
    }
}

impl Tasks {
    pub fn of(instrs: &[Instr], context: &Context) -> Option<Tasks> {
        let mut tasks = Tasks { all: Vec::new(), assignments: Vec::new(), result: None };
        let (mut stack, mut held) = (Vec::new(), FxHashMap::default());
        // The last store, and the loads since.
        let (mut store, mut loads) = (None, SmallVec::new());
        for &instr in instrs {
            let inputs = stack.len().checked_sub(instr.kind.arity()?.inputs as usize)?;
            let operands: SmallVec<TaskId, 3> = stack.drain(inputs..).collect();
            let (id, mut follows) = (TaskId::new(tasks.all.len()), SmallVec::new());
            let ty = match instr.kind {
                Kind::Get(local) if let Some(&value) = held.get(&local) => {
                    stack.push(value);
                    continue;
                }
                Kind::Get(local) => {
                    held.insert(local, id);
                    context.locals[local.index()]
                }
                Kind::Set(local) | Kind::Tee(local) => {
                    held.insert(local, operands[0]);
                    stack.extend(matches!(instr.kind, Kind::Tee(_)).then_some(operands[0]));
                    continue;
                }
                Kind::Op(op) => Some(op.result()),
                Kind::Select => tasks[operands[0]].ty,
                Kind::Load(load) => {
                    follows.extend(store);
                    loads.push(id);
                    Some(load.kind.result())
                }
                Kind::Store(_) => {
                    follows = std::mem::take(&mut loads);
                    follows.extend(store.replace(id));
                    None
                }
                Kind::Drop => continue,
                _ => return None,
            };
            operands.iter().for_each(|operand| tasks.all[operand.index()].readers += 1);
            tasks.all.push(Task { instr, ty, operands, follows, readers: 0, lasts: false });
            stack.extend(ty.map(|_| id));
        }
        let mut held = Vec::from_iter(held);
        held.sort_unstable();
        for (local, id) in held {
            let is_assigned = tasks[id].instr.kind != Kind::Get(local);
            if is_assigned && (context.is_read_later)(local) {
                tasks.assignments.push((local, id));
                tasks.all[id.index()].lasts = true;
            }
            // The next iteration reads it again.
            tasks.all[id.index()].lasts |= !is_assigned && context.is_in_loop;
        }
        tasks.result = stack.pop();
        tasks.result.into_iter().for_each(|result| tasks.all[result.index()].lasts = true);
        stack.is_empty().then_some(tasks)
    }

    /// Makes `reader` a load that stands where `load` does, before the `store`.
    pub fn replace(&mut self, reader: TaskId, instr: Instr, load: TaskId, store: Option<TaskId>) {
        let Task { operands, follows, .. } = self[load].clone();
        self.all[operands[0].index()].readers += 1;
        self.all[reader.index()] = Task { instr, operands, follows, ..self[reader] };
        store.into_iter().for_each(|store| self.all[store.index()].follows.push(reader));
    }

    /// Leaves a number that nothing reads in the place of `load`, which came before the `store`.
    pub fn remove(&mut self, load: TaskId, store: Option<TaskId>) {
        let pointer = self[load].operands[0];
        self.all[pointer.index()].readers -= 1;
        let instr = Instr { kind: Kind::Op(Op::constant(Ty::I32, 0)), ..self[load].instr };
        let (operands, follows) = Default::default();
        self.all[load.index()] = Task { instr, ty: Some(Ty::I32), operands, follows, readers: 0, lasts: false };
        store.into_iter().for_each(|store| self.all[store.index()].follows.retain(|earlier| *earlier != load));
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = TaskId> + use<> {
        (0..self.len()).map(TaskId::new)
    }

    /// Those that need a place in an order.
    pub fn computed(&self) -> impl Iterator<Item = TaskId> {
        self.ids().filter(|&id| !self[id].is_given())
    }

    /// The locals get their values at the end, so until then each holds what it did before.
    pub fn code(&self, order: &[TaskId], context: &Context) -> Code {
        let mut code = Code { locals: context.locals.to_vec(), ..Code::default() };
        let first_temporary = Local::new(code.locals.len());
        let mut temporaries: Vec<Option<Local>> = vec![None; self.len()];
        let on_behalf = |id: TaskId, kind| Instr { kind, origin: self[id].instr.origin.derived() };
        let read =
            |temporaries: &[Option<Local>], id: TaskId| temporaries[id.index()].map_or(self[id].instr.kind, Kind::Get);
        for &id in order {
            let task = &self[id];
            code.instrs.extend(task.operands.iter().map(|&operand| on_behalf(id, read(&temporaries, operand))));
            code.instrs.push(on_behalf(id, task.instr.kind));
            temporaries[id.index()] = task.ty.filter(|_| task.readers > 0 || task.lasts).map(|ty| code.add_local(ty));
            let disposal = task.ty.map(|_| temporaries[id.index()].map_or(Kind::Drop, Kind::Set));
            code.instrs.extend(disposal.map(|kind| on_behalf(id, kind)));
        }
        let outputs = self.result.into_iter().chain(self.assignments.iter().map(|assignment| assignment.1));
        code.instrs.extend(outputs.map(|id| on_behalf(id, read(&temporaries, id))));
        code.instrs.extend(self.assignments.iter().rev().map(|&(local, id)| on_behalf(id, Kind::Set(local))));
        stackify(&mut code, first_temporary);
        share_temporaries(&mut code, first_temporary);
        code
    }
}
