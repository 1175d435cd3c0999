//! What must still hold of a draft after the packer and the rules have had their way.

use std::collections::BTreeSet;

use super::{Action, Draft};
use crate::ir::layout::Layout;
use crate::ir::{Node, NodeKind, Site, Value};
use crate::loops::checks::traps::Trapping;
use crate::loops::terms::segment_of;

impl Draft {
    /// Whether each step is still in its segment, and each value is read only where it has been computed. Only phis
    /// take values round a loop or out of it.
    pub fn is_well_placed(&self, layout: &Layout) -> bool {
        let graph = &self.graph;
        let is_available = |value: Value, at: Site| {
            let segment = segment_of(&graph[value]);
            (segment..layout.scope_at(segment).end).contains(&at)
        };
        let can_read = |reader: &Node| {
            reader.args.iter().enumerate().all(|(operand, &arg)| {
                let at = match (reader.kind, operand) {
                    (NodeKind::LoopPhi, 0) => reader.site.0 - 1,
                    (NodeKind::LoopPhi, _) => layout.scope_at(reader.site.next()).end.0 - 1,
                    (NodeKind::Phi, _) => reader.site.0 - 2,
                    _ => reader.site.0,
                };
                is_available(arg, Site(at))
            })
        };
        self.steps.iter().all(|step| graph[step.node].site == step.site)
            && self.traps_as_it_must()
            && graph.values().all(|value| can_read(&graph[value]))
    }

    /// Whether it still makes the accesses that its way of trapping relies on. All loads come before the first store.
    fn traps_as_it_must(&self) -> bool {
        let graph = &self.graph;
        let loads = graph.values().filter(|&value| graph[value].is_load());
        let first_store = self.steps.iter().find(|step| step.action == Action::Store).map(|step| step.node);
        let tried = loads.chain(first_store).filter_map(|access| {
            let (address, size) = graph.access(access)?;
            Some((graph[access].args[0], address.offset as i64 + size as i64))
        });
        let tries_each = |is_enough: fn(i64, i64) -> bool| {
            self.buffers.iter().all(|buffer| {
                tried.clone().any(|(own, end)| Some(own) == buffer.pointer && is_enough(end, buffer.length))
            })
        };
        match self.trapping {
            Trapping::Never => true,
            Trapping::InOrder => self.loads_in_order(),
            Trapping::OnlyReading => tries_each(|end, length| end == length),
            Trapping::WithinPages => tries_each(|_, _| true),
        }
    }

    /// Whether it reads a running total, which it does not have: that is a phi with nothing to feed it. The analysis may
    /// have folded such a read away, knowing more than a pass does.
    pub fn reads_a_reduction(&self) -> bool {
        self.graph.values().any(|value| self.graph[value].is_phi() && self.graph[value].args.len() < 2)
    }

    /// Whether each load is first needed by its own step, and so is made there.
    fn loads_in_order(&self) -> bool {
        let (graph, mut seen) = (&self.graph, BTreeSet::new());
        let is_load = |value: Value| graph[value].is_load();
        for step in &self.steps {
            let own = (step.action == Action::Load).then(|| self.operand(*step));
            let mut pending = vec![step.node];
            while let Some(value) = pending.pop() {
                if seen.insert(value) && !graph[value].is_phi() {
                    if is_load(value) && own != Some(value) {
                        return false;
                    }
                    pending.extend(&graph[value].args);
                }
            }
        }
        graph.values().all(|value| !is_load(value) || seen.contains(&value))
    }
}
