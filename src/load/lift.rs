//! Builds the value graph by running the code on a stack of values.

use smallvec::SmallVec;

use super::merges::Merges;
use super::traps::{Guard, may_trap};
use crate::ir::code::{Arity, BlockKind, Code, Depth, Kind};
use crate::ir::effect::Effect;
use crate::ir::graph::{Args, Home};
use crate::ir::layout::{DiamondId, Layout, Role};
use crate::ir::locals::{Assignments, Definition};
use crate::ir::wiring::{Function, Wire, Wiring};
use crate::ir::{Graph, Local, MemoryState, Node, NodeKind, Op, Pin, Site, Value};
use crate::report::Skip;

pub fn lift(code: &Code) -> Result<Function<'_>, Skip> {
    let length = code.instrs.len();
    let layout = Layout::of(code);
    let wiring = Wiring {
        wires: Vec::with_capacity(length),
        inputs: Vec::with_capacity(length),
        assignments: Assignments::of(code),
        ..Wiring::default()
    };
    let mut lifter = Lifter {
        conditions: vec![Value(0); layout.diamonds.len()],
        function: Function { code, layout, wiring, graph: Graph::with_capacity(length) },
        merges: Merges::default(),
        stack: Vec::new(),
        frames: Vec::new(),
        site: Site(0),
        state: MemoryState::Entry,
        outputs: 0,
        definition: Definition::Entry,
    };
    code.sites().for_each(|site| lifter.step(site));
    let Lifter { mut function, merges, conditions, .. } = lifter;
    merges.finish(&mut function, &conditions)?;
    function.graph.count_uses();
    infer_types(&mut function.graph);
    function.graph.finish_lifting();
    Ok(function)
}

/// An opaque value has the type that its modelled readers expect.
fn infer_types(graph: &mut Graph) {
    for value in graph.values() {
        for index in 0..graph[value].args.len() {
            let arg = graph[value].args[index];
            if graph[arg].ty.is_none() {
                graph[arg].ty = graph[value].operand(index);
            }
        }
    }
}

struct Frame {
    /// The stack's height below the construct's own values.
    base: usize,
    params: Args,
    /// The phis that a branch to its label feeds.
    label: Args,
    /// The phis that it leaves on the stack.
    results: Args,
    is_if_without_else: bool,
}

struct Lifter<'a> {
    function: Function<'a>,
    merges: Merges,
    /// Each value with the instruction that pushed it.
    stack: Vec<(Value, Site)>,
    frames: Vec<Frame>,
    conditions: Vec<Value>,
    site: Site,
    state: MemoryState,

    /// What the current instruction has pushed, and the definition that it reads.
    outputs: u32,
    definition: Definition,
}

impl Lifter<'_> {
    fn step(&mut self, site: Site) {
        (self.site, self.outputs) = (site, 0);
        let kind = self.function.code.kind(site);
        let value = match kind.arity() {
            Some(arity) => self.straight(kind, arity),
            None => {
                self.control(kind);
                None
            }
        };
        let inputs_end = self.function.wiring.inputs.len() as u32;
        self.function.wiring.wires.push(Wire { inputs_end, outputs: self.outputs, value, definition: self.definition });
    }

    fn role(&self) -> Role {
        self.function.layout.place(self.site).role
    }

    fn pop(&mut self, count: u32) -> Args {
        let mut values = Args::new();
        for (value, producer) in self.stack.drain(self.stack.len() - count as usize..) {
            self.function.wiring.inputs.push(producer);
            values.push(value);
        }
        values
    }

    fn push(&mut self, value: Value) -> Value {
        self.stack.push((value, self.site));
        self.outputs += 1;
        value
    }

    /// Pushes values that the current instruction makes.
    fn push_new(&mut self, values: &[Value]) {
        for &value in values {
            let node = &mut self.function.graph[value];
            node.site = self.site;
            node.home = if values.len() == 1 { Home::Stack } else { Home::Nowhere };
            self.push(value);
        }
    }

    fn add(&mut self, kind: NodeKind, args: &[Value]) -> Value {
        // No load moves into or out of what runs only sometimes.
        let is_conditional = self.function.layout.is_conditional(self.site);
        let state = if is_conditional { MemoryState::Isolated(self.site) } else { self.state };
        self.function.graph.add(Node::new(kind, args, self.site, state))
    }

    fn add_pinned(&mut self, pin: Pin, kind: NodeKind, args: &[Value]) -> Value {
        let value = self.add(kind, args);
        self.function.graph[value].pin = Some(pin);
        value
    }

    fn opaque_values(&mut self, count: u32) -> Args {
        (0..count).map(|_| self.add(NodeKind::Opaque, &[])).collect()
    }

    /// Phis for values on the stack. Branches always push them, so they are pinned.
    fn phis(&mut self, kind: NodeKind, count: u32) -> Args {
        (0..count).map(|_| self.add_pinned(Pin::Stack, kind, &[])).collect()
    }

    fn feed(&mut self, phis: &[Value], values: &[Value]) {
        for (&phi, &value) in phis.iter().zip(values) {
            self.function.graph[phi].args.push(value);
        }
    }

    /// Pushes `values` again, as values of the current instruction.
    fn pass_on(&mut self, kind: NodeKind, values: &[Value]) -> Args {
        let phis = self.phis(kind, values.len() as u32);
        self.feed(&phis, values);
        self.push_new(&phis);
        phis
    }

    /// No load moves across the current instruction.
    fn barrier(&mut self) {
        self.state = MemoryState::Since(self.site);
    }

    fn straight(&mut self, kind: &Kind, arity: Arity) -> Option<Value> {
        let args = self.pop(arity.inputs);
        let graph = &self.function.graph;
        let value = match *kind {
            Kind::Op(op) if may_trap(graph, op, &args, self.guard()) => {
                self.barrier();
                self.add_pinned(Pin::Trap, NodeKind::Op(op), &args)
            }
            Kind::Op(op) => self.add(NodeKind::Op(op), &args),
            Kind::Select => match graph[args[0]].ty.or(graph[args[1]].ty) {
                Some(ty) => self.add(NodeKind::Op(Op::Select(ty)), &args),
                None => self.add_pinned(Pin::Stack, NodeKind::Opaque, &args),
            },
            Kind::Load(load) => {
                let is_isolated = self.role() != Role::Plain || load.address.memory.is_shared;
                if is_isolated || matches!(self.state, MemoryState::Stored(_)) {
                    self.barrier();
                }
                let value = self.add_pinned(Pin::Trap, NodeKind::Load(load), &args);
                if is_isolated {
                    self.function.graph[value].state = MemoryState::Isolated(self.site);
                }
                value
            }
            Kind::Store(store) => {
                let value = self.add_pinned(Pin::Effect, NodeKind::Store(store), &args);
                self.state = MemoryState::Stored(value);
                return Some(value);
            }
            Kind::Get(local) => {
                self.definition = self.function.wiring.assignments.reaching(&self.function.layout, local, self.site);
                self.merges.value(&mut self.function, local, self.definition)
            }
            Kind::Set(local) => return Some(self.stored(local, args[0])),
            Kind::Tee(local) => self.stored(local, args[0]),
            Kind::Drop => return None,
            _ => {
                let effect = if let Kind::Opaque(effect, _) = *kind { Some(effect) } else { None };
                if effect.is_none_or(Effect::is_barrier) {
                    self.barrier();
                }
                self.add_pinned(Pin::Effect, effect.map_or(NodeKind::Opaque, NodeKind::Effect), &args);
                let results = self.opaque_values(arity.outputs);
                self.push_new(&results);
                return None;
            }
        };
        Some(self.push(value))
    }

    /// The value that `local` holds once `value` is stored in it.
    fn stored(&mut self, local: Local, mut value: Value) -> Value {
        if self.function.graph[value].home == Home::Nowhere {
            value = self.add(NodeKind::Phi, &[value]);
            self.function.graph[value].home = Home::Local(local);
        }
        self.function.graph[value].ty = self.function.code.locals[local.index()];
        value
    }

    /// What the current instruction may assume, if it stands in an arm of a diamond.
    fn guard(&self) -> Option<Guard> {
        let Role::Arm(id, _) = self.role() else { return None };
        let diamond = &self.function.layout.diamonds[id.index()];
        let in_first_arm = self.site < *diamond.controls.iter().find(|&&control| control > diamond.test)?;
        let is_if = matches!(self.function.code.kind(diamond.test), Kind::Begin(..));
        Some(Guard { condition: self.conditions[id.index()], holds: in_first_arm == is_if })
    }

    fn control(&mut self, kind: &Kind) {
        match self.role() {
            Role::Bracket => return,
            Role::Plain => self.barrier(),
            _ => {}
        }
        match *kind {
            Kind::Entry => self.begin(BlockKind::Block, Arity::new(0, self.function.code.results)),
            Kind::Begin(block, arity) => self.begin(block, arity),
            Kind::Else | Kind::Catch(_) | Kind::End => self.close_arm(kind),
            Kind::Br(depth) => drop(self.branch(&[depth])),
            Kind::BrIf(depth) => {
                self.test();
                let values = self.branch(&[depth]);
                self.pass_on(NodeKind::Phi, &values);
            }
            Kind::BrTable(targets) => {
                self.test();
                let mut depths = self.function.code.targets(targets).to_vec();
                depths.sort_unstable_by_key(|depth| depth.0);
                depths.dedup();
                self.branch(&depths);
            }
            Kind::Opaque(effect, arity) => {
                let args = self.pop(arity.inputs);
                self.add_pinned(Pin::Effect, NodeKind::Effect(effect), &args);
                if let Effect::Branch(depth) = effect {
                    self.branch_opaquely(depth);
                }
                let results = self.opaque_values(arity.outputs);
                self.push_new(&results);
            }
            _ => unreachable!("{kind:?} has an arity"),
        }
    }

    /// Pops a branch's condition.
    fn test(&mut self) {
        let condition = self.pop(1)[0];
        match self.role() {
            Role::DiamondControl(id) => self.conditions[id.index()] = condition,
            _ => drop(self.add_pinned(Pin::Effect, NodeKind::Opaque, &[condition])),
        }
    }

    fn label(&self, depth: Depth) -> Args {
        self.frames[self.frames.len() - 1 - depth.0 as usize].label.clone()
    }

    fn branch(&mut self, depths: &[Depth]) -> Args {
        let values = self.pop(self.label(depths[0]).len() as u32);
        for &depth in depths {
            self.feed(&self.label(depth), &values);
        }
        values
    }

    fn branch_opaquely(&mut self, depth: Depth) {
        let label = self.label(depth);
        let values = self.opaque_values(label.len() as u32);
        values.iter().for_each(|&value| self.function.graph[value].home = Home::Nowhere);
        self.feed(&label, &values);
    }

    fn begin(&mut self, kind: BlockKind, arity: Arity) {
        if kind == BlockKind::If {
            self.test();
        }
        let params = self.pop(arity.inputs);
        if let BlockKind::TryTable(targets) = kind {
            self.function.code.targets(targets).iter().for_each(|&depth| self.branch_opaquely(depth));
        }
        let base = self.stack.len();
        let is_loop = kind == BlockKind::Loop;
        let inside = self.pass_on(if is_loop { NodeKind::LoopPhi } else { NodeKind::Phi }, &params);
        let results = self.phis(NodeKind::Phi, arity.outputs);
        let label = if is_loop { inside } else { results.clone() };
        self.frames.push(Frame { base, params, label, results, is_if_without_else: kind == BlockKind::If });
    }

    fn close_arm(&mut self, closer: &Kind) {
        let Some(mut frame) = self.frames.pop() else { return };
        if self.function.code.kind(Site(self.site.0 - 1)).falls_through() {
            let values = self.pop(frame.results.len() as u32);
            self.feed(&frame.results, &values);
        }
        self.stack.truncate(frame.base);
        match *closer {
            Kind::Else => {
                frame.is_if_without_else = false;
                self.pass_on(NodeKind::Phi, &frame.params);
            }
            Kind::Catch(count) => {
                let caught = self.opaque_values(count);
                self.push_new(&caught);
            }
            _ => return self.end(frame),
        }
        self.frames.push(frame);
    }

    fn end(&mut self, frame: Frame) {
        if frame.is_if_without_else {
            self.feed(&frame.results, &frame.params);
        }
        self.push_new(&frame.results);
        if self.frames.is_empty() {
            self.add_pinned(Pin::Effect, NodeKind::Opaque, &frame.results);
            self.outputs = 0;
        } else if let Role::DiamondControl(id) = self.role()
            && self.function.layout.diamonds[id.index()].join == self.site
        {
            self.join_diamond(id, frame.results.first().copied());
        }
    }

    fn join_diamond(&mut self, id: DiamondId, result: Option<Value>) {
        let Function { code, layout, wiring, graph } = &mut self.function;
        let (diamond, condition) = (&layout.diamonds[id.index()], self.conditions[id.index()]);
        let arms: SmallVec<_, 32> =
            diamond.arms().map(|index| (&code.instrs[index].kind, wiring.wires[index].value)).collect();
        let must_run = arms.iter().any(|&(kind, value)| {
            matches!(kind, Kind::Op(_) | Kind::Select | Kind::Load(_))
                && value.is_some_and(|value| graph[value].is_pinned())
        });
        if let Some(result) = result {
            let node = &mut graph[result];
            if diamond.exits[0] > diamond.exits[1] {
                node.args.reverse();
            }
            node.args.push(condition);
            node.kind = NodeKind::Diamond;
            // If the arms can stay for another reason, they go on computing this result too.
            let stays = must_run || arms.iter().any(|(kind, _)| matches!(kind, Kind::Set(_) | Kind::Tee(_)));
            node.pin = stays.then_some(Pin::Stack);
        }
        if must_run {
            self.add_pinned(Pin::Effect, NodeKind::Opaque, &[condition]);
        }
    }
}
