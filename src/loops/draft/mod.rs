//! A copy as a graph of vector operations, with the steps that give it its effects and its control flow.

mod verify;

use super::checks::traps::Trapping;
use super::skeleton::{GUARD, Skeleton};
use super::terms::segment_of;
use crate::engine::{Guarded, Settings, rewrite};
use crate::ir::layout::Layout;
use crate::ir::memory::Memory;
use crate::ir::{Graph, Lane, Local, MemoryState, Node, NodeKind, Pin, Site, Value};

/// What is done with the operand of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Go to the original code unless it is the distance of a `Bound` that allows enough passes.
    Enough {
        margin: i64,
        step: i64,
    },
    /// Go to the original code unless it is zero. From a pass, the locals are first brought up to that pass.
    Leave,
    /// Load it now. Then all loads are steps, and stand among the stores as they did.
    Load,
    /// The node is a store.
    Store,
    /// Run the next inner loop unless it is zero.
    Enter,
    /// Go round the loop again unless it is zero.
    Repeat,
    Set(Local),
    /// It is what the region leaves on the stack.
    Result,
    /// Skip the original code unless it is zero.
    Finish,
}

#[derive(Clone, Copy)]
pub struct Step {
    pub action: Action,
    pub node: Value,
    /// Where it must run.
    site: Site,
}

/// A load runs no earlier than the site that it has, and after the checks of that segment which do not read it.
/// All stores come after all loads of a pass, so that a load is a function of its address alone, unless it is a step.
pub struct Draft {
    pub graph: Graph,
    pub skeleton: Skeleton,
    pub memory: Memory,
    pub trapping: Trapping,
    /// Within a segment, in the order in which they run.
    pub steps: Vec<Step>,
    /// For each node, the offset of the instruction that it was made from, if that is known.
    pub sources: Vec<Option<u32>>,
    pub buffers: Vec<Buffer>,
    /// The locals of which only the total of these lanes is read.
    pub totals: Vec<(Local, Lane)>,
    /// Locals that each iteration leaves equal to a carried one, with that one.
    pub twins: Vec<(Local, Local)>,
}

/// What the checks have made sure of for a stream.
pub struct Buffer {
    /// `None` once nothing reads it.
    pub pointer: Option<Value>,
    /// How many bytes can be read from there.
    pub length: i64,
    /// If a load may trap: the offset of the instruction that first reads the stream.
    pub first_read: Option<u32>,
}

impl Buffer {
    pub fn readable(all: &[Buffer]) -> Vec<(Value, i64)> {
        all.iter().filter_map(|buffer| Some((buffer.pointer?, buffer.length))).collect()
    }
}

impl Step {
    pub fn new(graph: &mut Graph, site: Site, action: Action, operand: Value) -> Step {
        Step::of(graph, action, Node::new(NodeKind::Opaque, &[operand], site, MemoryState::Entry))
    }

    pub fn of(graph: &mut Graph, action: Action, node: Node) -> Step {
        Step { action, site: node.site, node: graph.add(Node { pin: Some(Pin::Effect), ..node }) }
    }
}

impl Draft {
    pub fn operand(&self, step: Step) -> Value {
        self.graph[step.node].args[0]
    }

    pub fn keeps_order(&self) -> bool {
        self.trapping == Trapping::InOrder
    }

    /// Applies the rules.
    pub fn apply_rules(&mut self, layout: &Layout, settings: &Settings) {
        let reader = |&(local, lane): &(Local, Lane)| {
            self.steps.iter().find(|step| step.action == Action::Set(local)).map(|step| (step.node, lane))
        };
        let guarded = Guarded {
            readable: Buffer::readable(&self.buffers),
            totals: self.totals.iter().filter_map(reader).collect(),
        };
        self.graph.finish_lifting();
        rewrite(&mut self.graph, layout, &Settings { guarded: Some(&guarded), ..*settings });
        self.compact();
    }

    /// Leaves out what is dead, puts operands before their readers, and moves each node to its earliest segment.
    pub fn compact(&mut self) {
        let old = std::mem::replace(&mut self.graph, Graph::with_capacity(self.steps.len() * 8));
        let old_sources = std::mem::take(&mut self.sources);
        let source_of = |value: Value| old_sources.get(value.index()).copied().flatten();
        let mut moved: Vec<Option<Value>> = vec![None; old.next_value().index()];
        let (mut phis, mut twins) = (Vec::new(), rustc_hash::FxHashMap::default());
        let mut pending: Vec<_> = self.steps.iter().rev().map(|step| (step.node, None)).collect();
        // The operands of phis wait until all else is done, since they may lead back to their readers.
        let mut waiting = Vec::new();
        while let Some((named, inherited)) = pending.pop().or_else(|| waiting.pop()) {
            let (value, node) = (old.resolve(named), &old[old.resolve(named)]);
            let source = source_of(value).or(source_of(named)).or(inherited);
            if moved[value.index()].is_some() {
                continue;
            }
            let missing = node.args.iter().rev().filter(|&&arg| moved[old.resolve(arg).index()].is_none());
            let missing: Vec<_> = missing.map(|&arg| (arg, source)).collect();
            if !node.is_phi() && !missing.is_empty() {
                pending.push((named, source));
                pending.extend(missing);
                continue;
            }
            let mut new = Node { uses: 0, replacement: None, state: MemoryState::Entry, ..node.clone() };
            if node.is_phi() {
                waiting.extend(missing);
                phis.push(value);
            } else {
                new.args = old.operands(value).filter_map(|arg| moved[arg.index()]).collect();
                let earliest = if node.op().is_some() { GUARD } else { node.site };
                new.site = new.args.iter().map(|&arg| segment_of(&self.graph[arg])).fold(earliest, Site::max);
            }
            let key = new.op().map(|op| (op, new.args.clone()));
            let twin = key.as_ref().and_then(|key| twins.get(key).copied());
            let added = twin.unwrap_or_else(|| {
                self.sources.push(source);
                self.graph.add(new)
            });
            twins.extend(key.map(|key| (key, added)));
            moved[value.index()] = Some(added);
        }
        let new = |value: Value| moved[old.resolve(value).index()];
        for (phi, added) in phis.into_iter().filter_map(|phi| Some((phi, new(phi)?))) {
            self.graph[added].args = old[phi].args.iter().filter_map(|&arg| new(arg)).collect();
        }
        self.steps.iter_mut().for_each(|step| step.node = new(step.node).unwrap_or(step.node));
        self.buffers.iter_mut().for_each(|buffer| buffer.pointer = buffer.pointer.and_then(new));
        self.graph.count_uses();
        self.keep_lines_of_traps();
    }

    fn keep_lines_of_traps(&mut self) {
        for load in self.graph.values().filter(|&value| self.graph[value].is_load()) {
            let buffer = self.buffers.iter().find(|buffer| buffer.pointer == Some(self.graph[load].args[0]));
            if let Some(at) = buffer.and_then(|buffer| buffer.first_read) {
                self.sources[load.index()] = Some(at);
            }
        }
    }
}
