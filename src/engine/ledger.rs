//! Keeps use counts true through a replacement, and so finds what it costs: the nodes that come
//! alive, less those that die. A node with other readers does not die.

use smallvec::SmallVec;

use super::Settings;
use super::accesses::Access;
use crate::analysis::affine::Sums;
use crate::cost::operations::holds_register;
use crate::cost::{Cost, Frequency, placed_cost};
use crate::ir::graph::Home;
use crate::ir::layout::{Layout, Role};
use crate::ir::{Graph, NodeKind, Pin, Value, table};

#[derive(Default)]
pub struct Ledger {
    /// Each node whose uses changed, with its uses and its pin before that.
    changed: Vec<(Value, u32, Option<Pin>)>,
    released: Vec<Value>,
    pending: Vec<Value>,
    new_loads: Vec<Access>,
    /// Each store on trial, with the earlier stores whose work it does too.
    pub absorbed: Vec<(Value, SmallVec<[Value; 4]>)>,
}

impl Ledger {
    /// The change in cost if `new` replaced `old`, unless it cannot.
    pub fn trial(
        &mut self,
        graph: &mut Graph,
        layout: &Layout,
        settings: &Settings,
        sums: &mut Sums,
        old: Value,
        new: Value,
    ) -> Option<Cost> {
        let delta = self.replace(graph, layout, settings, sums, old, new);
        for (value, uses, pin) in self.changed.drain(..).rev() {
            (graph[value].uses, graph[value].pin) = (uses, pin);
        }
        delta
    }

    /// Moves the uses of `old` to `new`. After `None`, the counts are only good to be undone.
    pub fn replace(
        &mut self,
        graph: &mut Graph,
        layout: &Layout,
        settings: &Settings,
        sums: &mut Sums,
        old: Value,
        new: Value,
    ) -> Option<Cost> {
        self.changed.clear();
        self.released.clear();
        self.pending.clear();
        self.new_loads.clear();
        if old == new || graph[old].ty != graph[new].ty {
            return None;
        }
        let is_store = matches!(graph[old].kind, NodeKind::Store(_));
        let mut gained = self.acquire(graph, layout, settings, sums, old, new)?;
        // Otherwise a rewrite of the one reader could gain by undoing this one.
        if graph[old].readers() == 1 && holds_register(graph, new) && !holds_register(graph, old) {
            gained += Frequency::at(layout, graph[old].site).of(Cost::CONSTANT_OPERAND);
        }
        let (readers, pin) = (graph[old].readers(), is_store.then_some(Pin::Effect).or(graph[new].pin));
        self.set(graph, new, graph[new].uses + readers + u32::from(is_store) - 1, pin);
        if graph[old].may_trap() && !self.is_covered(graph, sums, old) {
            return None;
        }
        Some(gained - self.release(graph, layout, sums, old, new))
    }

    /// A load is kept for its trap alone, unless the new loads trap whenever it would.
    fn is_covered(&self, graph: &Graph, sums: &mut Sums, load: Value) -> bool {
        let others =
            self.new_loads.iter().filter(|other| other.node != load && graph[other.node].state == graph[load].state);
        others.clone().next().is_some()
            && Access::of(graph, sums, load).is_some_and(|access| access.is_covered_by(others))
    }

    fn set(&mut self, graph: &mut Graph, value: Value, uses: u32, pin: Option<Pin>) {
        self.changed.push((value, graph[value].uses, graph[value].pin));
        (graph[value].uses, graph[value].pin) = (uses, pin);
    }

    fn acquire(
        &mut self,
        graph: &mut Graph,
        layout: &Layout,
        settings: &Settings,
        sums: &mut Sums,
        old: Value,
        new: Value,
    ) -> Option<Cost> {
        let mut cost = Cost::default();
        let role = layout.place(graph[old].site).role;
        self.pending.push(new);
        while let Some(value) = self.pending.pop() {
            let node = &graph[value];
            let other_role = layout.place(node.site).role;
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
                        pin = settings.guarded.is_none().then_some(Pin::Trap);
                        self.new_loads.extend(Access::of(graph, sums, value));
                    }
                    _ => return None,
                }
            }
            self.set(graph, value, graph[value].uses + 1 + u32::from(was_dead && pin.is_some()), pin);
            if was_dead {
                graph.settle_args(value);
                cost += placed_cost(graph, layout, value);
                self.pending.extend(&graph[value].args);
            }
        }
        Some(cost)
    }

    fn release(&mut self, graph: &mut Graph, layout: &Layout, sums: &mut Sums, old: Value, new: Value) -> Cost {
        let mut saved = Cost::default();
        for value in self.absorbed_by(new).iter().copied().chain([old]).collect::<SmallVec<[_; 4]>>() {
            self.set(graph, value, 0, None);
            saved += placed_cost(graph, layout, value);
            self.pending.extend(&graph[value].args);
        }
        while let Some(value) = self.pending.pop() {
            // Round a loop, what dies may be a reader of `old`, and so now of `new`.
            let value = Some(graph.resolve(value)).filter(|&value| value != old).unwrap_or(new);
            self.set(graph, value, graph[value].uses - 1, graph[value].pin);
            self.released.push(value);
            if graph[value].uses == 1 && graph[value].may_trap() && self.is_covered(graph, sums, value) {
                self.set(graph, value, 0, None);
            }
            if graph[value].uses == 0 {
                saved += placed_cost(graph, layout, value);
                self.pending.extend(&graph[value].args);
            }
        }
        saved
    }

    pub fn absorbed_by(&self, store: Value) -> &[Value] {
        self.absorbed.iter().find(|entry| entry.0 == store).map_or(&[], |entry| &entry.1)
    }

    /// The nodes that lost a reader in the last replacement, and keep another that they had before.
    pub fn relieved(&mut self) -> impl Iterator<Item = Value> {
        self.released.sort_unstable();
        self.changed.sort_by_key(|change| change.0);
        self.released.chunk_by(|a, b| a == b).filter_map(|releases| {
            let (value, uses, pin) = self.changed[self.changed.partition_point(|change| change.0 < releases[0])];
            (uses as usize > releases.len() + usize::from(pin.is_some())).then_some(value)
        })
    }
}
