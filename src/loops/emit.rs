//! Writes a draft as stack code. A value is computed where it is first needed, but not inside a loop that it does
//! not change in, and no load after a store.

use super::draft::{Action, Draft, Step};
use super::skeleton::HEADER;
use crate::emit::share_temporaries;
use crate::ir::code::{Arity, BlockKind, Depth, Kind, Origin};
use crate::ir::graph::Home;
use crate::ir::layout::Layout;
use crate::ir::{Code, Instr, Local, NodeKind, Op, Relation, Shape, Sign, Site, Ty, Value};

/// The inside of a copy's block, as code of its own. Its first locals are those of the function.
pub struct Emitted {
    pub instrs: Vec<Instr>,
    pub temporaries: Vec<Ty>,
    /// How many of `instrs` make its first check, if that is of a count.
    pub first_count: usize,
}

impl Emitted {
    /// The function has so many `locals`.
    pub fn of(code: Code, locals: usize) -> Emitted {
        let temporaries = code.locals[locals..].iter().flatten().copied().collect();
        Emitted { instrs: code.instrs, temporaries, first_count: 0 }
    }

    /// The index after the `end` of its main loop.
    pub fn end_of_loop(&self) -> Option<usize> {
        let start = self.instrs.iter().position(|instr| matches!(instr.kind, Kind::Begin(BlockKind::Loop, _)))?;
        let mut level = 0;
        let closes = |instr: &Instr| {
            level += i32::from(matches!(instr.kind, Kind::Begin(..))) - i32::from(instr.kind == Kind::End);
            level == 0
        };
        Some(start + self.instrs[start..].iter().position(closes)? + 1)
    }
}

#[derive(Clone, Copy)]
pub struct Frame {
    /// How many locals the function has.
    pub locals: usize,
    /// From inside the copy's block to the end of the original code.
    pub finish: Depth,
    pub fewest_passes: i64,
    /// The offset for code that stands for no instruction.
    pub source: u32,
}

pub fn emit(draft: &Draft, layout: &Layout, frame: Frame) -> Emitted {
    let (graph, skeleton) = (&draft.graph, draft.skeleton.code(Origin::default()));
    let code = Code { locals: vec![None; frame.locals], ..Code::default() };
    let count = graph.next_value().index();
    let mut writer = Writer {
        draft,
        layout,
        frame,
        code,
        held: vec![None; count],
        reads_memory: vec![false; count],
        readers: graph.values().map(|value| graph[value].readers()).collect(),
        is_loaded: vec![false; count],
        labels: 0,
        leave: 0,
        starts_with_count: None,
    };
    for value in graph.values().filter(|&value| !graph[value].is_phi()) {
        let is_load = graph[value].is_load();
        writer.reads_memory[value.index()] =
            is_load || graph[value].args.iter().any(|arg| writer.reads_memory[arg.index()]);
    }
    // After the main loop, a phi's local holds what came round.
    for after in writer.phis(draft.skeleton.segment()) {
        graph[after].args.iter().skip(1).for_each(|next| writer.readers[next.index()] -= 1);
    }
    for site in skeleton.sites() {
        match skeleton.kind(site) {
            Kind::Begin(..) => writer.begin(site),
            Kind::End if site.index() + 1 < skeleton.instrs.len() => writer.end(layout.scope_at(site).start, site),
            _ => writer.segment(site),
        }
    }
    writer.outputs();
    let mut code = writer.code;
    share_temporaries(&mut code, Local::new(frame.locals));
    let first_check = code.instrs.iter().position(|instr| matches!(instr.kind, Kind::BrIf(_)));
    let first_count = first_check.filter(|_| writer.starts_with_count == Some(true)).map_or(0, |index| index + 1);
    Emitted { first_count, ..Emitted::of(code, frame.locals) }
}

struct Writer<'a> {
    draft: &'a Draft,
    layout: &'a Layout,
    frame: Frame,
    code: Code,
    /// The local that has each value.
    held: Vec<Option<Local>>,
    reads_memory: Vec<bool>,
    /// How often each value is put on the stack.
    readers: Vec<u32>,
    /// The loads that have been made for their one reader.
    is_loaded: Vec<bool>,
    /// How many blocks are open, and how many were when the label for leaving began.
    labels: u32,
    leave: u32,
    starts_with_count: Option<bool>,
}

impl<'a> Writer<'a> {
    fn push(&mut self, kind: Kind, node: Option<Value>) {
        let offset = node.and_then(|node| self.draft.sources[node.index()]).unwrap_or(self.frame.source);
        self.labels = self.labels + u32::from(matches!(kind, Kind::Begin(..))) - u32::from(kind == Kind::End);
        self.code.instrs.push(Instr { kind, origin: Origin { offset, length: 0 } });
    }

    fn steps(&self, site: Site) -> impl Iterator<Item = Step> + Clone + use<'a> {
        let draft = self.draft;
        draft.steps.iter().copied().filter(move |step| draft.graph[step.node].site == site)
    }

    fn operand_of(&self, site: Site, action: Action) -> Option<Value> {
        self.steps(site).find(|step| step.action == action).map(|step| self.draft.operand(step))
    }

    fn phis(&self, site: Site) -> impl DoubleEndedIterator<Item = Value> + Clone + use<'a> {
        let graph = &self.draft.graph;
        graph.values().filter(move |&value| graph[value].is_phi() && graph[value].site == site)
    }

    fn hold(&mut self, value: Value) -> Local {
        let local = self.code.add_local(self.draft.graph[value].ty.unwrap_or(Ty::V128));
        self.held[value.index()] = Some(local);
        local
    }

    /// Whether it is better written out for each reader. SpiderMonkey knows a zero only where it stands.
    fn is_trivial(&self, value: Value) -> bool {
        let graph = &self.draft.graph;
        graph.is_literal(value) || graph.constant(value) == Some(0) || matches!(graph[value].home, Home::Local(_))
    }

    /// Puts `root` on the stack.
    fn value(&mut self, root: Value) {
        let graph = &self.draft.graph;
        let mut pending = vec![(root, false)];
        while let Some((value, has_operands)) = pending.pop() {
            let node = &graph[value];
            if let Some(local) = self.held[value.index()] {
                self.push(Kind::Get(local), Some(root));
                continue;
            }
            if !has_operands {
                pending.push((value, true));
                pending.extend(node.args.iter().rev().map(|&arg| (arg, false)));
                continue;
            }
            let kind = match (node.kind, node.home) {
                (NodeKind::Op(op), _) => Kind::Op(op),
                (NodeKind::Load(load), _) => Kind::Load(load),
                (NodeKind::Store(store), _) => Kind::Store(store),
                (_, Home::Local(local)) => Kind::Get(local),
                _ => Kind::MemorySize(self.draft.memory),
            };
            self.push(kind, Some(if self.is_trivial(value) { root } else { value }));
            // In order, each load is also a step.
            let is_step = self.draft.keeps_order() && node.is_load();
            if is_step && node.readers() == 2 && value != root {
                self.is_loaded[value.index()] = true;
            } else if self.readers[value.index()] > 1 && !self.is_trivial(value) {
                let local = self.hold(value);
                self.push(Kind::Tee(local), Some(value));
            }
        }
    }

    /// Puts `value` in a local.
    fn save(&mut self, value: Value) {
        if self.held[value.index()].is_none() && !self.is_loaded[value.index()] && !self.is_trivial(value) {
            self.value(value);
            let tee = self.code.instrs.pop_if(|last| matches!(last.kind, Kind::Tee(_)));
            let local = self.held[value.index()].filter(|_| tee.is_some()).unwrap_or_else(|| self.hold(value));
            self.push(Kind::Set(local), Some(value));
        }
    }

    fn leave(&mut self) {
        self.push(Kind::BrIf(Depth(self.labels - self.leave)), None);
    }

    fn segment(&mut self, site: Site) {
        let graph = &self.draft.graph;
        for step in self.steps(site) {
            match step.action {
                Action::Leave => self.value(self.draft.operand(step)),
                Action::Enough { margin, step: per_pass } => {
                    let (distance, least) =
                        (self.draft.operand(step), margin + (self.frame.fewest_passes - 1) * per_pass);
                    let Some(lane) = graph[distance].ty.and_then(Ty::lane) else { continue };
                    if least <= 0 || graph.constant(distance).is_some_and(|distance| distance >= least as u128) {
                        continue;
                    }
                    self.value(distance);
                    self.push(Kind::Op(Op::constant(lane.scalar(), least as u128)), None);
                    self.push(Kind::Op(Op::compare(Relation::Lt, Sign::Unsigned, Shape::Scalar(lane))), None);
                }
                _ => continue,
            }
            self.starts_with_count.get_or_insert(step.action != Action::Leave);
            self.leave();
        }
        if self.draft.keeps_order() {
            return self.accesses_in_order(site);
        }
        let mut stores = self.steps(site).filter(|step| step.action == Action::Store).map(|step| step.node);
        let Some(first) = stores.next() else { return };
        let later = self.steps(site).filter(|step| step.node != first && !is_check(step.action));
        let later =
            later.flat_map(|step| &graph[step.node].args).chain(self.phis(HEADER).map(|phi| &graph[phi].args[1]));
        for &value in later.filter(|value| self.reads_memory[value.index()]).collect::<Vec<_>>() {
            self.save(value);
        }
        [first].into_iter().chain(stores).for_each(|store| self.value(store));
    }

    /// Between two stores, loads may change places. Each waits until it is needed, so as not to hold a register.
    fn accesses_in_order(&mut self, site: Site) {
        let mut due = Vec::new();
        for step in self.steps(site) {
            let node = &self.draft.graph[step.node];
            if step.action == Action::Load {
                due.push(self.draft.operand(step));
            } else if let NodeKind::Store(store) = node.kind {
                node.args.iter().for_each(|&arg| self.value(arg));
                due.drain(..).for_each(|load| self.save(load));
                self.push(Kind::Store(store), Some(step.node));
            }
        }
        due.into_iter().for_each(|load| self.save(load));
    }

    fn begin(&mut self, header: Site) {
        let (graph, end) = (&self.draft.graph, self.layout.scope_at(header.next()).end);
        for value in graph.values().filter(|&value| (header..=end.next()).contains(&graph[value].site)) {
            let (node, is_inside) = (&graph[value], graph[value].site < end);
            // The first operand of this loop's own phis is only read before it.
            let is_own_phi = node.is_phi() && (node.site == header || !is_inside);
            let read_inside = node.args.iter().skip(is_own_phi.into()).filter(|_| is_inside || is_own_phi);
            read_inside.filter(|&&arg| graph[arg].site < header).for_each(|&arg| self.save(arg));
        }
        for phi in self.phis(header).chain(self.phis(end.next()).filter(|_| header != HEADER)) {
            self.value(graph[phi].args[0]);
            let local = self.hold(phi);
            self.push(Kind::Set(local), None);
        }
        if let Some(runs) = self.condition(header) {
            self.value(runs);
            self.push(Kind::Begin(BlockKind::If, Arity::default()), None);
        } else if header == HEADER && self.may_leave_loop() {
            self.push(Kind::Begin(BlockKind::Block, Arity::default()), None);
            self.leave = self.labels;
        }
        self.push(Kind::Begin(BlockKind::Loop, Arity::default()), None);
    }

    /// The condition on which the inner loop at `header` runs, unless it always does.
    fn condition(&self, header: Site) -> Option<Value> {
        let runs = self.operand_of(Site(header.0 - 1), Action::Enter);
        runs.filter(|&runs| self.draft.graph.constant(runs).is_none_or(|bits| bits == 0))
    }

    fn may_leave_loop(&self) -> bool {
        self.draft.steps.iter().any(|step| step.action == Action::Leave && self.draft.graph[step.node].site > HEADER)
    }

    fn end(&mut self, header: Site, end: Site) {
        let graph = &self.draft.graph;
        let after = self.phis(end.next());
        let changed = self.phis(header).chain(after.clone().filter(|_| header != HEADER));
        let changed = changed.filter(|&phi| graph[phi].args[1] != phi);
        let repeats = self.operand_of(Site(end.0 - 1), Action::Repeat);
        // All are computed before any is set, since one may read another.
        repeats.into_iter().chain(changed.clone().map(|phi| graph[phi].args[1])).for_each(|value| self.value(value));
        for local in changed.rev().filter_map(|phi| self.held[phi.index()]).collect::<Vec<_>>() {
            self.push(Kind::Set(local), None);
        }
        self.push(Kind::BrIf(Depth(0)), None);
        self.push(Kind::End, None);
        if self.condition(header).is_some() || header == HEADER && self.may_leave_loop() {
            self.push(Kind::End, None);
        }
        for phi in after.filter(|_| header == HEADER) {
            self.held[phi.index()] = self.held[graph[phi].args[0].index()];
        }
    }

    fn outputs(&mut self) {
        let draft = self.draft;
        let with = |action: Action| {
            draft.steps.iter().filter(move |step| step.action == action).map(|&step| draft.operand(step))
        };
        let sets = draft.steps.iter().filter_map(|&step| match step.action {
            Action::Set(local) => {
                (draft.graph[draft.operand(step)].home != Home::Local(local)).then(|| (local, draft.operand(step)))
            }
            _ => None,
        });
        let finishes = with(Action::Finish).next().filter(|&finishes| draft.graph.constant(finishes) != Some(0));
        let test = finishes.filter(|&finishes| !draft.graph.is_literal(finishes));
        with(Action::Result).chain(test).chain(sets.clone().map(|set| set.1)).for_each(|value| self.value(value));
        sets.rev().for_each(|(local, _)| self.push(Kind::Set(local), None));
        if finishes.is_some() {
            for kind in draft.twins.iter().flat_map(|&(twin, carried)| [Kind::Get(carried), Kind::Set(twin)]) {
                self.push(kind, None);
            }
            self.push(if test.is_some() { Kind::BrIf(self.frame.finish) } else { Kind::Br(self.frame.finish) }, None);
        }
    }
}

fn is_check(action: Action) -> bool {
    matches!(action, Action::Leave | Action::Enough { .. })
}
