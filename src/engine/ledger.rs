//! Keeps use counts true through a replacement, and so finds what it costs: the nodes that come
//! alive, less those that die. A node with other readers does not die.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::accesses::{Access, Table};
use crate::analysis::affine::Sums;
use crate::analysis::forwarding::Stores;
use crate::cost::operations::holds_register;
use crate::cost::{Cost, Frequency, placed_cost};
use crate::ir::graph::Home;
use crate::ir::layout::{Layout, Role};
use crate::ir::{Graph, NodeKind, Pin, Value, table};

/// A larger cycle that nothing reads is left to the emitter.
const LARGEST_CYCLE: usize = 256;
/// If more would die with a value, there is no telling what its replacement may save.
const LARGEST_CONE: usize = 256;

pub struct Ledger<'a> {
    layout: &'a Layout,
    stores: Stores,
    loads_trap: bool,
    /// In the last change: the nodes that died, and each loss and gain of a reader.
    died: Vec<Value>,
    released: Vec<Value>,
    acquired: Vec<Value>,
    pending: Vec<Value>,
    new_loads: Vec<Access>,
    harmless_loads: Vec<Value>,
    /// Each store on trial, with the earlier stores whose work it does too.
    pub absorbed: Vec<(Value, SmallVec<Value, 4>)>,
    /// Each value on trial that reads a table whole, with that table.
    pub tables: Vec<(Value, Table)>,
    /// Loads that the root does not read, by which loads on trial are in bounds.
    pub witnesses: Vec<Value>,
}

/// What becomes of a load that may trap when it loses its last reader.
#[derive(Clone, Copy, PartialEq)]
enum UnreadLoad {
    StaysUnlessCovered,
    Dies,
}

impl<'a> Ledger<'a> {
    pub fn new(graph: &Graph, layout: &'a Layout, loads_trap: bool) -> Ledger<'a> {
        Ledger {
            layout,
            stores: Stores::of(graph),
            loads_trap,
            died: Vec::new(),
            released: Vec::new(),
            acquired: Vec::new(),
            pending: Vec::new(),
            new_loads: Vec::new(),
            harmless_loads: Vec::new(),
            absorbed: Vec::new(),
            tables: Vec::new(),
            witnesses: Vec::new(),
        }
    }

    /// The change in cost if `new` replaced `old`, unless it cannot.
    pub fn trial(&mut self, graph: &mut Graph, sums: &mut Sums, old: Value, new: Value) -> Option<Cost> {
        let before = graph.checkpoint();
        let delta = self.replace(graph, sums, old, new);
        graph.roll_back(before);
        delta
    }

    /// Gives the readers of `old` the value `new`. After `None`, the graph must be rolled back.
    pub fn replace(&mut self, graph: &mut Graph, sums: &mut Sums, old: Value, new: Value) -> Option<Cost> {
        self.begin();
        if old == new || graph[old].ty != graph[new].ty || graph[new].replacement.is_some() {
            return None;
        }
        self.harmless_loads = self.table_of(new).map(|table| table.lookups.to_vec()).unwrap_or_default();
        let is_store = matches!(graph[old].kind, NodeKind::Store(_));
        let mut delta = self.acquire(graph, sums, old, new)?;
        // Otherwise a rewrite of the one reader could gain by undoing this one.
        if graph[old].readers() == 1 && !holds_register(graph, old) && holds_register(graph, new) {
            delta += Frequency::at(self.layout, graph[old].site).of(Cost::CONSTANT_OPERAND);
        }
        if graph[old].may_trap() && !self.is_covered(graph, sums, old) {
            return None;
        }
        let pin = is_store.then_some(Pin::Effect).or(graph[new].pin);
        graph.set_uses(new, graph[new].uses + graph[old].readers() + u32::from(is_store) - 1, pin);
        let stalls = self.stalls(graph, sums, self.new_loads.iter().map(|load| load.node));
        // Round a loop, what dies may be a reader of `old`, and so now of `new`.
        graph.replace(old, new);
        for value in self.absorbed_by(new).iter().copied().chain([old]).collect::<SmallVec<_, 4>>() {
            self.kill(graph, value);
        }
        self.release(graph, sums, UnreadLoad::StaysUnlessCovered, usize::MAX);
        if stalls != Cost::default() {
            delta += stalls - self.stalls(graph, sums, self.died.iter().copied());
        }
        Some(delta - self.saved(graph))
    }

    /// The most that a replacement of `values` can save, if that is known.
    pub fn most_saved(&mut self, graph: &mut Graph, sums: &mut Sums, values: &[Value]) -> Option<Cost> {
        let before = graph.checkpoint();
        self.begin();
        values.iter().for_each(|&value| self.kill(graph, value));
        self.release(graph, sums, UnreadLoad::Dies, LARGEST_CONE);
        graph.roll_back(before);
        self.pending.is_empty().then(|| self.saved(graph))
    }

    /// Counting uses cannot tell that values round a loop only read each other. This removes those
    /// that `phi` leads to, and returns what that saves.
    pub fn remove_dead_cycle(&mut self, graph: &mut Graph, sums: &mut Sums, phi: Value) -> Cost {
        self.begin();
        unread_cycle(graph, self.layout, phi).into_iter().for_each(|value| self.kill(graph, value));
        self.release(graph, sums, UnreadLoad::StaysUnlessCovered, usize::MAX);
        self.saved(graph)
    }

    fn begin(&mut self) {
        for list in
            [&mut self.died, &mut self.released, &mut self.acquired, &mut self.pending, &mut self.harmless_loads]
        {
            list.clear();
        }
        self.new_loads.clear();
    }

    /// A load is kept for its trap alone, unless it has none, or the new loads trap whenever it would.
    fn is_covered(&self, graph: &Graph, sums: &mut Sums, load: Value) -> bool {
        let others =
            self.new_loads.iter().filter(|other| other.node != load && graph[other.node].state == graph[load].state);
        self.harmless_loads.contains(&load)
            || others.clone().next().is_some()
                && Access::of(graph, sums, load).is_some_and(|access| access.is_covered_by(others))
    }

    fn stalls(&self, graph: &Graph, sums: &mut Sums, values: impl Iterator<Item = Value>) -> Cost {
        let loads = values.filter(|&value| graph[value].is_load());
        let stalled = loads.filter(|&load| self.stores.stall(graph, self.layout, sums, load));
        stalled.map(|load| Frequency::at(self.layout, graph[load].site).of(Cost::STALL)).sum()
    }

    fn acquire(&mut self, graph: &mut Graph, sums: &mut Sums, old: Value, new: Value) -> Option<Cost> {
        let mut cost = Cost::default();
        let role = self.layout.place(graph[old].site).role;
        self.pending.push(new);
        while let Some(value) = self.pending.pop() {
            let node = &graph[value];
            let other_role = self.layout.place(node.site).role;
            let is_in_other_arm = matches!(other_role, Role::Arm(..)) && other_role != role;
            if value == old || node.home == Home::Nowhere || is_in_other_arm && !graph.is_literal(value) {
                return None;
            }
            let (was_dead, mut pin) = (node.uses == 0, node.pin);
            if was_dead && graph.is_fresh(value) {
                match node.kind {
                    NodeKind::Op(op) => table::is_always_available(op).then_some(())?,
                    NodeKind::Store(store) => store.instruction().map(drop)?,
                    NodeKind::Load(load) => {
                        load.instruction()?;
                        pin = self.loads_trap.then_some(Pin::Trap);
                        self.new_loads.extend(Access::of(graph, sums, value));
                    }
                    _ => return None,
                }
            }
            graph.set_uses(value, graph[value].uses + 1 + u32::from(was_dead && pin.is_some()), pin);
            self.acquired.push(value);
            if was_dead {
                graph.settle_args(value);
                cost += placed_cost(graph, self.layout, value);
                self.pending.extend(&graph[value].args);
            }
        }
        Some(cost)
    }

    fn kill(&mut self, graph: &mut Graph, value: Value) {
        graph.set_uses(value, 0, None);
        self.died.push(value);
        self.pending.extend(&graph[value].args);
    }

    /// Takes a use from each pending operand, until `most` nodes have died.
    fn release(&mut self, graph: &mut Graph, sums: &mut Sums, unread_load: UnreadLoad, most: usize) {
        while self.died.len() < most
            && let Some(value) = self.pending.pop()
        {
            let value = graph.resolve(value);
            // It was killed together with this reader.
            let Some(uses) = graph[value].uses.checked_sub(1) else { continue };
            let is_unread_load = uses == 1 && graph[value].may_trap() && graph.access(value).is_some();
            if uses == 0 || is_unread_load && (unread_load == UnreadLoad::Dies || self.is_covered(graph, sums, value)) {
                self.kill(graph, value);
            } else {
                graph.set_uses(value, uses, graph[value].pin);
                self.released.push(value);
            }
        }
    }

    fn saved(&self, graph: &Graph) -> Cost {
        self.died.iter().map(|&value| placed_cost(graph, self.layout, value)).sum()
    }

    pub fn absorbed_by(&self, store: Value) -> &[Value] {
        self.absorbed.iter().find(|entry| entry.0 == store).map_or(&[], |entry| &entry.1)
    }

    pub fn table_of(&self, value: Value) -> Option<&Table> {
        self.tables.iter().find(|entry| entry.0 == value).map(|entry| &entry.1)
    }

    /// The nodes that died in the last change, or would have in the last trial.
    pub fn died(&self) -> &[Value] {
        &self.died
    }

    /// The nodes that lost a reader in the last change, and keep another that they had before.
    pub fn relieved(&mut self, graph: &Graph) -> impl Iterator<Item = Value> {
        self.acquired.sort_unstable();
        let acquired = &self.acquired;
        let gained = |value| {
            acquired.partition_point(|&other| other <= value) - acquired.partition_point(|&other| other < value)
        };
        self.released.iter().copied().filter(move |&value| graph[value].readers() as usize > gained(value))
    }
}

/// The nodes that `phi` is computed from in the loops around it, and that only each other read.
fn unread_cycle(graph: &Graph, layout: &Layout, phi: Value) -> Vec<Value> {
    let around = layout.loops_around(graph[phi].site);
    let start = around.take(LARGEST_CYCLE).last().map_or(graph[phi].site, |outermost| outermost.begin);
    if graph[phi].uses == 0 {
        return Vec::new();
    }
    let (mut members, mut inner_uses) = (vec![phi], FxHashMap::from_iter([(phi, 0)]));
    let mut next = 0;
    while let Some(&member) = members.get(next) {
        next += 1;
        for operand in graph.operands(member) {
            if let Some(uses) = inner_uses.get_mut(&operand) {
                *uses += 1;
            } else if !graph[operand].is_pinned() && graph[operand].site >= start && members.len() < LARGEST_CYCLE {
                members.push(operand);
                inner_uses.insert(operand, 1);
            }
        }
    }
    let mut read: Vec<_> = members.iter().copied().filter(|&member| graph[member].uses > inner_uses[&member]).collect();
    while let Some(value) = read.pop() {
        if inner_uses.remove(&value).is_some() {
            read.extend(graph.operands(value));
        }
    }
    members.retain(|member| inner_uses.contains_key(member));
    members
}
