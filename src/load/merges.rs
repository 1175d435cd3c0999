//! Gives locals their phis, only where some instruction reads one.

use smallvec::SmallVec;

use crate::ir::code::{BlockKind, Kind};
use crate::ir::graph::Home;
use crate::ir::layout::{Construct, Role};
use crate::ir::locals::Definition;
use crate::ir::wiring::{Function, Merge};
use crate::ir::{Graph, Local, MemoryState, Node, NodeKind, Op, Site, Value};
use crate::report::Skip;

/// Phis can grow with the product of locals and branches. Real code needs a few per instruction.
const PHI_OPERANDS_PER_INSTRUCTION: usize = 16;
const PHI_OPERANDS_FOR_FREE: usize = 200_000;
/// Each round clears the needless phis of one more level of loops.
const PRUNING_ROUNDS: usize = 8;

/// The phis that still lack their operands.
#[derive(Default)]
pub struct Merges {
    unfinished: Vec<(Local, Site, Value)>,
}

impl Merges {
    pub fn value(&mut self, function: &mut Function, local: Local, definition: Definition) -> Value {
        if let Some(value) = function.wiring.defined_value(local, definition) {
            return value;
        }
        let ty = function.code.locals[local.index()];
        let (kind, site) = match (definition, ty) {
            (Definition::Join(site), _) => (NodeKind::Phi, site),
            (_, Some(ty)) if local.index() >= function.code.params => (NodeKind::Op(Op::constant(ty, 0)), Site(0)),
            _ => (NodeKind::Opaque, Site(0)),
        };
        let value =
            function.graph.add(Node { ty, home: Home::Local(local), ..Node::new(kind, &[], site, MemoryState::Entry) });
        function.wiring.merges.insert((local, definition), Merge { value, sources: SmallVec::new() });
        if kind == NodeKind::Phi {
            self.unfinished.push((local, site, value));
        }
        value
    }

    /// Fills in every phi. `conditions` has the condition of each diamond.
    pub fn finish(mut self, function: &mut Function, conditions: &[Value]) -> Result<(), Skip> {
        let mut budget = PHI_OPERANDS_FOR_FREE + PHI_OPERANDS_PER_INSTRUCTION * function.code.instrs.len();
        while let Some((local, site, phi)) = self.unfinished.pop() {
            let construct = function.layout.construct(function.layout.construct_at(function.code, site));
            let mut sources = Sources { function, local, found: SmallVec::new(), budget };
            let (kind, condition) = sources.at(site, construct, conditions);
            let mut sources = sources.found;
            budget = budget.checked_sub(sources.len()).ok_or(Skip::TooComplex)?;
            if kind != NodeKind::Diamond {
                sources.dedup();
            }
            let args = sources.iter().map(|&source| self.value(function, local, source)).chain(condition).collect();
            (function.graph[phi].kind, function.graph[phi].args) = (kind, args);
            function.wiring.merges.insert((local, Definition::Join(site)), Merge { value: phi, sources });
        }
        prune_phis(&mut function.graph);
        Ok(())
    }
}

/// The definitions of one local that meet at a join.
struct Sources<'a> {
    function: &'a Function<'a>,
    local: Local,
    found: SmallVec<Definition, 2>,
    /// Past so many, the function is given up.
    budget: usize,
}

impl Sources<'_> {
    fn at(&mut self, site: Site, construct: &Construct, conditions: &[Value]) -> (NodeKind, Option<Value>) {
        let Function { code, layout, wiring, .. } = self.function;
        match code.kind(site) {
            Kind::Begin(..) => {
                self.before(site);
                self.branches(construct);
                return (NodeKind::LoopPhi, None);
            }
            Kind::Else => self.before(construct.begin),
            Kind::Catch(_) => self.throws(construct),
            _ => {
                if let Some(id) = construct.diamond
                    && let diamond = &layout.diamonds[id.index()]
                    && !wiring.assignments.within(self.local, diamond.test..diamond.join).is_empty()
                {
                    diamond.exits.iter().for_each(|&exit| self.before(exit));
                    return (NodeKind::Diamond, Some(conditions[id.index()]));
                }
                construct.fallthroughs.iter().for_each(|&exit| self.before(exit));
                if construct.kind != BlockKind::Loop {
                    self.branches(construct);
                }
            }
        }
        (NodeKind::Phi, None)
    }

    fn before(&mut self, site: Site) {
        self.found.push(self.function.wiring.assignments.reaching(&self.function.layout, self.local, site));
    }

    fn branches(&mut self, construct: &Construct) {
        let Function { code, layout, .. } = self.function;
        for &branch in &construct.branches {
            match code.kind(branch) {
                Kind::Begin(..) => self.throws(layout.construct(layout.construct_at(code, branch))),
                _ => self.before(branch),
            }
        }
    }

    /// A handler may see any value that the local has in the guarded body.
    fn throws(&mut self, guarded: &Construct) {
        self.before(guarded.begin);
        let sets = self.function.wiring.assignments.within(self.local, guarded.begin..guarded.first_arm_end);
        // Nothing in a diamond throws, and its phi keeps its condition alive.
        let layout = &self.function.layout;
        let seen = |&set: &Site| match layout.place(set).role {
            Role::Arm(id, _) => Definition::Join(layout.diamonds[id.index()].join),
            _ => Definition::Set(set),
        };
        self.found.extend(sets.iter().take(self.budget.saturating_add(1).saturating_sub(self.found.len())).map(seen));
    }
}

/// Replaces each phi that can only have one value by that value.
fn prune_phis(graph: &mut Graph) {
    let mut phis: Vec<_> = graph.values().filter(|&value| graph[value].is_phi()).collect();
    phis.sort_by_key(|&phi| graph[phi].site);
    for _ in 0..PRUNING_ROUNDS {
        let before = phis.len();
        phis.retain(|&phi| {
            graph.settle_args(phi);
            let mut others = graph[phi].args.iter().copied().filter(|&arg| arg != phi);
            let only = others.next().filter(|&first| {
                // In unreachable code the only value may come later, or be out of reach.
                others.all(|arg| arg == first)
                    && graph[first].site <= graph[phi].site
                    && graph[first].home != Home::Nowhere
            });
            graph[phi].replacement = only;
            only.is_none()
        });
        if phis.len() == before {
            break;
        }
    }
}
