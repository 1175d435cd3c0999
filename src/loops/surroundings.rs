//! What the rest of a function says about a region's locals: what they hold before it, and who reads them after.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::callees::Callees;
use super::region::{Latch, Region};
use crate::analysis::Facts;
use crate::analysis::affine::{Affine, Sums, induction_step};
use crate::analysis::demand::Demand;
use crate::analysis::phi_facts::loop_facts;
use crate::analysis::relevance::relevant_nodes;
use crate::analysis::totals::Totals;
use crate::analysis::transfer::result_facts;
use crate::ir::code::{BlockKind, Kind};
use crate::ir::layout::Construct;
use crate::ir::locals::Definition;
use crate::ir::wiring::Function;
use crate::ir::{Effect, Int, Lane, Local, Logic, NodeKind, Op, Site, Ty, Value, low_bits};

const DEEPEST_FACT: u32 = 4;
const DEEPEST_DELAY: u32 = 3;
const DEEPEST_NEST: usize = 4;

pub struct Surroundings<'a> {
    pub function: &'a Function<'a>,
    pub callees: &'a Callees,
    /// The first and the last instruction that reads each definition, or merges it with others.
    readers: OnceCell<FxHashMap<(Local, Definition), Range<Site>>>,
    totals: OnceCell<Totals>,
    /// The code that each handler of exceptions guards, and where that handler starts.
    handlers: OnceCell<Vec<(Range<Site>, Site)>>,
    /// The instructions after which the memory may be larger.
    growers: OnceCell<Vec<Site>>,
}

impl<'a> Surroundings<'a> {
    pub fn new(function: &'a Function<'a>, callees: &'a Callees) -> Surroundings<'a> {
        let (readers, totals, handlers, growers) = Default::default();
        Surroundings { function, callees, readers, totals, handlers, growers }
    }

    pub fn assigned(&self, sites: &Range<Site>) -> BTreeSet<Local> {
        let instrs = self.function.code.slice(sites);
        let local = |kind| if let Kind::Set(local) | Kind::Tee(local) = kind { Some(local) } else { None };
        instrs.iter().filter_map(|instr| local(instr.kind)).collect()
    }

    /// Whether anything reads what `local` holds where paths meet at `join`.
    pub fn is_live(&self, local: Local, join: Site) -> bool {
        self.function.wiring.merges.contains_key(&(local, Definition::Join(join)))
    }

    /// The locals that `region` assigns and that a handler around it may read, after whatever throws next.
    pub fn caught(&self, region: &Region) -> BTreeSet<Local> {
        let guarding = self.handlers().iter().filter(|(guarded, _)| guarded.contains(&region.sites.start));
        let handlers: Vec<Site> = guarding.map(|&(_, handler)| handler).collect();
        let assigned = if handlers.is_empty() { BTreeSet::new() } else { self.assigned(&region.sites) };
        assigned.into_iter().filter(|&local| handlers.iter().any(|&join| self.is_live(local, join))).collect()
    }

    pub fn has_handlers(&self) -> bool {
        !self.handlers().is_empty()
    }

    fn handlers(&self) -> &[(Range<Site>, Site)] {
        let Function { code, layout, .. } = self.function;
        self.handlers.get_or_init(|| {
            let mut handlers = Vec::new();
            for construct in layout.constructs.iter() {
                for &branch in construct.branches.iter().filter(|&&branch| matches!(code.kind(branch), Kind::Begin(..)))
                {
                    let Construct { begin, first_arm_end, .. } = *layout.construct(layout.construct_at(code, branch));
                    handlers.push((begin..first_arm_end, label_site(construct)));
                }
                let mut arm_end = construct.first_arm_end;
                while construct.kind == BlockKind::Try && arm_end < construct.end {
                    handlers.push((construct.begin..construct.first_arm_end, arm_end));
                    arm_end = layout.scope_at(arm_end.next()).end;
                }
            }
            handlers
        })
    }

    /// Where control goes when the loop `region` ends by `latch`.
    pub fn exit(&self, region: &Region, latch: Latch) -> Site {
        let layout = &self.function.layout;
        let Some(depth) = latch.target else { return Site(region.sites.end.0 - 1) };
        let scope = (0..depth.0).fold(layout.scope_at(latch.site), |scope, _| layout.scope(scope.parent));
        label_site(layout.construct(scope.construct))
    }

    /// The locals whose values from the straight-line `region` are read outside it.
    pub fn escaping(&self, region: &Region) -> BTreeSet<Local> {
        let Function { layout, wiring, .. } = self.function;
        let is_read_outside = |&local: &Local| {
            let definition = wiring.assignments.reaching(layout, local, region.sites.end);
            let readers = self.readers().get(&(local, definition));
            readers.is_some_and(|sites| sites.start < region.sites.start || sites.end > region.sites.end)
        };
        self.assigned(&region.sites).into_iter().filter(is_read_outside).collect()
    }

    fn readers(&self) -> &FxHashMap<(Local, Definition), Range<Site>> {
        let Function { code, wiring, .. } = self.function;
        self.readers.get_or_init(|| {
            let gets = code.sites().filter_map(|site| match *code.kind(site) {
                Kind::Get(local) => Some((local, wiring.wire(site).definition, site)),
                _ => None,
            });
            let merged = wiring.merges.iter().flat_map(|(&(local, definition), merge)| {
                let site = if let Definition::Join(site) = definition { site } else { Site(0) };
                merge.sources.iter().map(move |&source| (local, source, site))
            });
            let mut readers = FxHashMap::<_, Range<Site>>::default();
            for (local, definition, site) in gets.chain(merged) {
                let sites = readers.entry((local, definition)).or_insert(site..site);
                *sites = sites.start.min(site)..sites.end.max(site.next());
            }
            readers
        })
    }

    pub fn value_before(&self, local: Local, site: Site) -> Option<Value> {
        let Function { layout, wiring, graph, .. } = self.function;
        Some(graph.resolve(wiring.defined_value(local, wiring.assignments.reaching(layout, local, site))?))
    }

    /// Whether `a` and `b` hold one and the same value at `site`, so that what is known of its readers holds of both.
    pub fn are_copies(&self, [a, b]: [Local; 2], site: Site) -> bool {
        self.value_before(a, site).is_some_and(|value| self.value_before(b, site) == Some(value))
    }

    pub fn facts_before(&self, local: Local, site: Site) -> Facts {
        self.value_before(local, site).map_or(Facts::NOTHING, |value| self.facts(value, site, DEEPEST_FACT))
    }

    /// For the pointers that `region` moves: another local, which it reads and keeps, that holds the same before it but
    /// for a constant. Otherwise two ways to one buffer would look like two buffers that overlap.
    pub fn aliases(&self, region: &Region) -> BTreeMap<Local, (Local, i64)> {
        let (Function { code, graph, .. }, start) = (self.function, region.sites.start);
        let (assigned, mut sums) = (self.assigned(&region.sites), Sums::default());
        let gets = region.kinds(code).filter_map(|kind| if let Kind::Get(local) = *kind { Some(local) } else { None });
        let sum = |local: Local| {
            let lane = code.locals[local.index()]?.integer_lane()?;
            let is_read = !assigned.contains(&local) || self.is_live(local, start);
            let sum = sums.of(graph, self.value_before(local, start).filter(|_| is_read)?, lane, 0);
            (!sum.terms.is_empty()).then_some((local, lane, sum))
        };
        let (moved, kept): (Vec<_>, Vec<_>) =
            BTreeSet::from_iter(gets).into_iter().filter_map(sum).partition(|entry| assigned.contains(&entry.0));
        let alias = |(local, lane, own): (Local, Lane, Affine)| {
            let (other, _, sum) = kept.iter().find(|other| other.1 == lane && other.2.terms == own.terms)?;
            Some((local, (*other, lane.signed(own.constant.wrapping_sub(sum.constant)))))
        };
        moved.into_iter().filter_map(alias).collect()
    }

    /// The outermost loop around `site` in which the memory cannot grow, as far as can be told from its calls.
    pub fn steady_loop(&self, site: Site) -> Option<Site> {
        let Function { code, layout, .. } = self.function;
        let growers = self.growers.get_or_init(|| {
            let may_grow = |site: &Site| {
                matches!(code.kind(*site), Kind::Opaque(Effect::Call(_) | Effect::MemoryGrow(_), _))
                    && self.callees.of(code.kind(*site)).is_none()
                    && !matches!(code.kind(site.next()), Kind::Opaque(Effect::Exit, _))
            };
            code.sites().filter(may_grow).collect()
        });
        let is_steady = |around: &&Construct| {
            growers.get(growers.partition_point(|&site| site < around.begin)).is_none_or(|&site| site > around.end)
        };
        let around = layout.loops_around(site);
        around.take(DEEPEST_NEST).take_while(is_steady).last().map(|outermost| outermost.begin)
    }

    /// For the code at `site`. What an earlier loop leaves counts as unknown, as it would be once that loop has a copy.
    /// Else a second run could judge this code otherwise.
    fn facts(&self, value: Value, site: Site, depth: u32) -> Facts {
        let Function { graph, layout, .. } = self.function;
        let node = &graph[graph.resolve(value)];
        let has_ended = layout.loop_at(node.site).is_some_and(|innermost| innermost.end < site);
        if node.args.len() > 3 || (depth == 0 || has_ended) && !node.args.is_empty() {
            return Facts::NOTHING;
        }
        let of_arg = |&arg: &Value| match node.kind {
            NodeKind::Op(_) | NodeKind::Phi | NodeKind::Diamond => self.facts(arg, site, depth - 1),
            _ => Facts::NOTHING,
        };
        let args: SmallVec<Facts, 3> = node.args.iter().map(of_arg).collect();
        result_facts(&node.kind, &SmallVec::<_, 3>::from_iter(&args))
    }

    fn phi(&self, local: Local, header: Site) -> Option<Value> {
        let phi = self.function.wiring.defined_value(local, Definition::Join(header))?;
        self.function.graph[phi].replacement.is_none().then_some(phi)
    }

    /// What holds of the scalar `local` at the start of every iteration of the loop at `header`.
    pub fn facts_around(&self, local: Local, header: Site) -> Facts {
        let graph = &self.function.graph;
        let Some((phi, lane)) = self.phi(local, header).and_then(|phi| Some((phi, graph[phi].ty?.lane()?))) else {
            return Facts::NOTHING;
        };
        if let Some(step) = induction_step(graph, phi, lane) {
            let alignment = self.facts_before(local, header).zeros.trailing_ones().min(step.trailing_zeros());
            return Facts::from_bits(low_bits(alignment.min(lane.bits() - 1)), 0, 0);
        }
        self.carried_facts(phi, DEEPEST_DELAY)
    }

    /// A filter hands its samples on from one local to the next, so the facts of one phi may follow from another's.
    fn carried_facts(&self, phi: Value, depth: u32) -> Facts {
        let graph = &self.function.graph;
        let (header, Some(lane)) = (graph[phi].site, graph[phi].ty.and_then(Ty::lane)) else { return Facts::NOTHING };
        let is_handed_on = |value: Value| {
            let is_sibling = graph[value].kind == NodeKind::LoopPhi && graph[value].site == header && value != phi;
            is_sibling && depth > 0 && graph.operands(phi).skip(1).eq([value])
        };
        let settled = |value: Value| match is_handed_on(value) {
            true => Some(self.carried_facts(value, depth - 1)),
            false => {
                (graph[value].site < header || graph.is_literal(value)).then(|| self.facts(value, header, DEEPEST_FACT))
            }
        };
        loop_facts(graph, phi, lane.ones().into(), &settled)
    }

    /// The lanes of the vector `local`, if nothing but their total is read in or after the loop at `header`.
    pub fn total(&self, local: Local, header: Site) -> Option<Lane> {
        let (graph, totals, phi) = (&self.function.graph, self.totals(), self.phi(local, header)?);
        totals.lane(phi).filter(|&lane| graph[phi].args[1..].iter().all(|&next| totals.lane(next) == Some(lane)))
    }

    /// The lanes of the vector `local`, if nothing but their total is read once paths have met at `join`.
    pub fn total_after(&self, local: Local, join: Site) -> Option<Lane> {
        let Function { wiring, graph, .. } = self.function;
        self.totals().lane(graph.resolve(wiring.defined_value(local, Definition::Join(join))?))
    }

    fn totals(&self) -> &Totals {
        self.totals.get_or_init(|| {
            let graph = &self.function.graph;
            let (order, mut demand) = (relevant_nodes(graph), Demand::default());
            demand.compute(graph, &order);
            Totals::find(graph, &demand, &order, &[])
        })
    }

    /// Whether `local` may enter the loop at `header` where a count that was rounded down to whole vectors ends: as
    /// that count, or if it `counts_down`, as what that leaves.
    pub fn starts_after_rounded(&self, local: Local, header: Site, counts_down: bool) -> bool {
        const MOST_VALUES: usize = 24;
        let graph = &self.function.graph;
        let mut values = Vec::from_iter(self.value_before(local, header));
        let (mut next, mut is_main_count, mut has_difference) = (0, counts_down, false);
        while let Some(&value) = values.get(next).filter(|_| next < MOST_VALUES) {
            let node = &graph[value];
            let args = node.args.iter().map(|&arg| graph.resolve(arg));
            match node.kind {
                NodeKind::Op(Op::Logic(Logic::And, _)) => {
                    let rounds = |mask: u128| (1..=6).contains(&mask.trailing_zeros()) && mask.count_ones() > 16;
                    let is_rest = |mask: u128| has_difference && mask < 64 && (mask + 1).is_power_of_two();
                    if args
                        .filter_map(|arg| graph.constant(arg))
                        .any(|mask| rounds(mask) && !is_main_count || is_rest(mask))
                    {
                        return true;
                    }
                }
                // A whole vector is left over where nothing would be, or the count starts from one.
                NodeKind::Op(Op::Select(_)) => values.extend(args.take(2)),
                NodeKind::Op(Op::Int(Int::Add, _)) if args.clone().any(|arg| graph.is_literal(arg)) => {
                    values.extend(args)
                }
                NodeKind::Op(Op::Int(Int::Sub, _)) => {
                    (is_main_count, has_difference) = (false, true);
                    values.extend(args);
                }
                NodeKind::Phi | NodeKind::Diamond => values.extend(args.take(4)),
                _ => {}
            }
            next += 1;
        }
        false
    }
}

/// Where a branch to `construct` arrives.
fn label_site(construct: &Construct) -> Site {
    if construct.kind == BlockKind::Loop { construct.begin } else { construct.end }
}
