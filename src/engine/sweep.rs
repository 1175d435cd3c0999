//! Applies the rules to a cluster until none gains. This is the one place that keeps facts true.
//!
//! A sweep computes demanded bits once, then visits operands before their readers, deriving each
//! node's facts just before its rules run. Two things follow:
//!
//! - Facts are never stale. They come from nodes that have had their turn, and so show whatever
//!   earlier rewrites did to free bits. Only a loop's phi looks ahead, and the bits that its facts
//!   speak of count as demanded.
//! - Demand is never too small. A replacement may read bits that were free, but only of nodes that
//!   have had their turn and will not change again before demand is computed anew.

use rustc_hash::FxHashMap;

use super::context::Cx;
use super::engine_idioms::is_in_byte_dot_product;
use super::news::News;
use super::observer::{Observer, Rewrite};
use super::rule::{Apply, Rule, RuleIndex, Stage};
use super::{Freedom, networks};
use crate::analysis::Facts;
use crate::analysis::bytes::Tracer;
use crate::analysis::phi_facts::loop_facts;
use crate::analysis::totals::Totals;
use crate::cost::{Caution, Cost, Score};
use crate::ir::region::Region;
use crate::ir::{NodeKind, Site, Value};

/// The progress made by then is kept.
const MOST_SWEEPS: u8 = 24;
/// The first sweep looks for idioms. The late rules join in with this one.
const FIRST_LATE_SWEEP: u8 = 1;

#[derive(Default)]
pub struct Cautions {
    pub by_region: FxHashMap<Region, Caution>,
    pub elsewhere: Caution,
}

impl Cautions {
    pub fn of(&self, region: Region) -> Caution {
        self.by_region.get(&region).copied().unwrap_or(self.elsewhere)
    }
}

/// What was done to a cluster.
#[derive(Default)]
pub struct Version {
    pub rewrites: Vec<&'static str>,
    pub deltas: FxHashMap<Region, Cost>,
}

/// What a sweep remembers of a node.
#[derive(Clone, Copy, Default)]
struct Record {
    demanded: u128,
    is_total: bool,
    /// Its facts, or the origins of its bytes, may have changed in this sweep.
    is_altered: bool,
}

pub struct Sweeper<'a> {
    pub cx: Cx<'a>,
    rules: RuleIndex,
    records: Vec<Record>,
    news: News,
}

impl<'a> Sweeper<'a> {
    pub fn new(cx: Cx<'a>) -> Sweeper<'a> {
        let rules = RuleIndex::new(cx.settings.rules, |rule| cx.settings.runs(rule));
        Sweeper { cx, rules, records: Vec::new(), news: News::default() }
    }

    pub fn has_rules_for(&self, nodes: &[Value]) -> bool {
        nodes.iter().any(|&value| self.rules.of(&self.cx.graph[value], &[Stage::Early, Stage::Late]).next().is_some())
    }

    /// Rewrites `nodes`, and then forgets all that it learned of them.
    pub fn run(&mut self, nodes: &[Value], cautions: &Cautions, observer: Option<&dyn Observer>) -> Version {
        let first_new = self.cx.graph.next_value();
        self.records.resize(first_new.index(), Record::default());
        self.news.begin(nodes, first_new.index());
        let mut run = Run {
            cx: &mut self.cx,
            rules: &self.rules,
            records: &mut self.records,
            news: &mut self.news,
            cautions,
            observer,
            order: nodes.to_vec(),
            sweep: 0,
            has_changed: true,
            last_due: FIRST_LATE_SWEEP,
            relieved_phis: Vec::new(),
            version: Version::default(),
        };
        while run.sweep <= run.last_due && run.sweep < MOST_SWEEPS {
            run.sweep();
            run.sweep += 1;
        }
        let Run { version, cx, .. } = run;
        let seen: Vec<_> = nodes.iter().copied().chain(cx.graph.values_from(first_new)).collect();
        cx.origins.forget(&seen);
        for value in seen {
            cx.demand.forget(value);
            cx.facts[value.index()] = Facts::at_first_sight(&cx.graph[value]);
        }
        version
    }
}

/// The sweeps over one cluster.
struct Run<'r, 'a> {
    cx: &'r mut Cx<'a>,
    rules: &'r RuleIndex,
    records: &'r mut Vec<Record>,
    news: &'r mut News,
    cautions: &'r Cautions,
    observer: Option<&'r dyn Observer>,
    order: Vec<Value>,
    sweep: u8,
    /// Since demand was computed.
    has_changed: bool,
    /// The last sweep that has something to look at.
    last_due: u8,
    /// Loop phis that lost a reader, and may be left with only their own cycle.
    relieved_phis: Vec<Value>,
    version: Version,
}

impl Run<'_, '_> {
    fn sweep(&mut self) {
        self.remove_dead_cycles();
        let (cx, mut order) = (&mut *self.cx, std::mem::take(&mut self.order));
        if std::mem::take(&mut self.has_changed) {
            order.iter().filter(|&&value| cx.graph[value].uses == 0).for_each(|&value| cx.demand.forget(value));
            order.retain(|&value| cx.graph[value].uses > 0);
            order.iter().for_each(|&value| cx.graph.settle_args(value));
            cx.demand.compute(cx.graph, &order);
            // What is known of a pointer holds for all of its bits, even where only some are read.
            for &(pointer, _) in cx.settings.guarded.iter().flat_map(|guarded| &guarded.readable) {
                cx.demand.protect(cx.graph, cx.graph.resolve(pointer), !0);
            }
            let summing = cx.settings.guarded.map_or(&[][..], |guarded| &guarded.totals);
            cx.totals = Totals::find(cx.graph, &cx.demand, &order, summing);
            cx.sums = Default::default();
            cx.loads = order.iter().copied().filter(|&value| cx.graph[value].is_load()).collect();
        }
        cx.computed.clear();
        cx.accesses.clear();
        self.order.reserve(order.len());
        for value in order {
            if self.cx.graph[value].uses == 0 || !self.visit(value) {
                self.pass(value);
            }
        }
    }

    fn remove_dead_cycles(&mut self) {
        let mut phis = std::mem::take(&mut self.relieved_phis);
        phis.sort_unstable();
        phis.dedup();
        for phi in phis {
            let cx = &mut *self.cx;
            let saved = cx.ledger.remove_dead_cycle(cx.graph, &mut cx.sums, phi);
            let in_loop = Site(cx.graph[phi].site.0 + 1);
            *self.version.deltas.entry(Region::at(cx.layout, in_loop)).or_default() += -saved;
            self.announce_relieved();
        }
    }

    /// What has lost a reader may now die with another.
    fn announce_relieved(&mut self) {
        let cx = &mut *self.cx;
        for value in cx.ledger.relieved(cx.graph).filter(|&value| cx.graph.constant(value).is_none()) {
            self.relieved_phis.extend((cx.graph[value].kind == NodeKind::LoopPhi).then_some(value));
            self.news.announce(value);
        }
    }

    /// Records that `value` has had its turn.
    fn pass(&mut self, value: Value) {
        self.order.push(value);
        if matches!(self.cx.graph[value].kind, NodeKind::Load(_) | NodeKind::Store(_)) {
            self.cx.accesses.push(value);
        }
    }

    /// Returns whether `value` was replaced.
    fn visit(&mut self, value: Value) -> bool {
        let cx = &mut *self.cx;
        cx.graph.settle_args(value);
        (cx.root, cx.first_trial) = (value, cx.graph.next_value());
        if cx.graph[value].kind == NodeKind::LoopPhi {
            self.visit_loop_phi(value);
            return false;
        }
        cx.demanded = cx.demand.of(value);
        let (is_total, node) = (cx.totals.lane(value).is_some(), &mut cx.graph[value]);
        node.had_free_bits |= node.ty.is_some_and(|ty| cx.demanded != ty.all_bits()) || is_total;
        let is_stale = self.sweep == 0 || node.args.iter().any(|arg| self.records[arg.index()].is_altered);
        let is_altered = is_stale && cx.derive_again(value);
        let demanded = cx.demanded;
        let last = std::mem::replace(&mut self.records[value.index()], Record { demanded, is_total, is_altered });
        let only_moves = !cx.graph[value].is_vector() || cx.origins.moves_bytes(value);
        let is_due = self.news.take_turn(value, &cx.graph[value].args, only_moves)
            || (last.demanded, last.is_total) != (demanded, is_total);
        // A copy is finished, and was judged as a whole.
        if cx.layout.is_in_copy(cx.site()) {
            return false;
        }
        let stages: &[Stage] = match (self.sweep.checked_sub(FIRST_LATE_SWEEP), is_due) {
            (None, _) => &[Stage::Early],
            (Some(_), true) => &[Stage::Early, Stage::Late],
            (Some(0), false) => &[Stage::Late],
            (Some(_), false) => &[],
        };
        if !stages.is_empty() {
            if let Some((rule, replacement)) = self.best_rewrite(stages) {
                self.commit(Some(rule), replacement);
                return true;
            }
            let cx = &mut *self.cx;
            cx.graph.truncate(cx.first_trial);
            cx.facts.truncate(cx.first_trial.index());
        }
        // Engines compute equal nodes once, so this is no gain; but costs and rules must see it too.
        let twin = (self.cx.settings.freedom == Freedom::Full).then(|| self.cx.register(value)).flatten();
        twin.inspect(|&twin| self.commit(None, twin)).is_some()
    }

    fn visit_loop_phi(&mut self, phi: Value) {
        let cx = &mut *self.cx;
        let site = cx.graph[phi].site;
        let settled = |value: Value| match (cx.graph[value].ty, cx.constant(value)) {
            (Some(ty), Some(bits)) => Some(Facts::constant(ty, bits)),
            _ => (cx.graph[value].site < site).then(|| *cx.facts(value)),
        };
        // The lanes of a sum may be regrouped, so nothing lasts of them.
        let facts = match cx.totals.lane(phi) {
            Some(_) => Facts::NOTHING,
            None => loop_facts(cx.graph, phi, cx.demand.of(phi), &settled),
        };
        cx.demand.protect(cx.graph, phi, facts.known() | facts.repeats | facts.repeats >> 1);
        let is_altered = std::mem::replace(&mut cx.facts[phi.index()], facts) != facts;
        self.records[phi.index()].is_altered = is_altered;
        if is_altered {
            self.news.announce(phi);
        }
    }

    fn best_rewrite(&mut self, stages: &[Stage]) -> Option<(&'static Rule, Value)> {
        let cx = &mut *self.cx;
        let node = &cx.graph[cx.root];
        let (expr, mut rules) = (cx.expr(cx.root), self.rules.of(node, stages).peekable());
        if rules.peek().is_none() || expr.is_some() && (node.may_trap() || is_in_byte_dot_product(cx)) {
            return None;
        }
        // A pattern is first offered whole. Its parts get their turn in a later sweep.
        let may_wait = self.sweep <= FIRST_LATE_SWEEP && cx.settings.freedom == Freedom::Full;
        if may_wait && networks::sweeps_to_wait(cx) > self.sweep {
            self.news.make_due(cx.root);
            self.last_due = self.last_due.max(self.sweep + 1);
            return None;
        }
        cx.caution = self.cautions.of(Region::at(cx.layout, cx.site()));
        cx.root_bytes = stages.contains(&Stage::Early).then(|| networks::root_bytes(cx)).flatten();
        cx.ledger.absorbed.clear();
        cx.ledger.tables.clear();
        cx.ledger.witnesses.clear();
        let orders = [expr, expr.and_then(|expr| expr.commuted())];
        let mut best: Option<(Score, _, _)> = None;
        for rule in rules {
            let candidate = match rule.apply {
                Apply::Expr(apply) => orders.into_iter().flatten().find_map(|expr| apply(cx, expr)),
                Apply::Node(apply) => apply(cx),
            };
            if let Some(candidate) = candidate
                && let Some(score) = cx.weigh(candidate)
                && best.is_none_or(|(least, ..)| score < least)
            {
                best = Some((score, rule, candidate));
            }
        }
        best.map(|(_, rule, candidate)| (rule, candidate))
    }

    fn commit(&mut self, rule: Option<&'static Rule>, new: Value) {
        let cx = &mut *self.cx;
        let old = cx.root;
        if let (Some(rule), Some(observer)) = (rule, self.observer) {
            cx.ledger.trial(cx.graph, &mut cx.sums, old, new);
            observer.rewrite(&Rewrite {
                function: cx.settings.function,
                rule: rule.name,
                offset: cx.layout.place(cx.site()).offset,
                graph: cx.graph,
                facts: &cx.facts,
                old,
                new,
                absorbed: cx.ledger.absorbed_by(new),
                table: cx.ledger.table_of(new),
                witnesses: &cx.ledger.witnesses,
                removed: cx.ledger.died(),
                demanded: cx.demanded,
                total_of: cx.totals.lane(old),
                is_guarded: cx.settings.guarded.is_some(),
            });
        }
        let delta = cx.ledger.replace(cx.graph, &mut cx.sums, old, new);
        let delta = delta.expect("the replacement was weighed, or is an earlier twin");
        if let Some(rule) = rule {
            self.version.rewrites.push(rule.name);
            *self.version.deltas.entry(Region::at(cx.layout, cx.site())).or_default() += delta;
        }
        self.records.resize(cx.facts.len(), Record::default());
        self.announce_relieved();
        self.records[new.index()].is_altered = true;
        self.news.announce(new);
        for value in self.cx.graph.values_from(self.cx.first_trial) {
            let cx = &mut *self.cx;
            self.news.make_due(value);
            if cx.graph[value].uses > 0 && !cx.graph.is_literal(value) {
                cx.origins.update(Tracer { graph: cx.graph, facts: &cx.facts }, value);
                cx.register(value);
                self.pass(value);
            }
        }
        (self.has_changed, self.last_due) = (true, self.last_due.max(self.sweep + 1));
    }
}
