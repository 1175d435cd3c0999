//! Applies the rules to a function until none gains. This is the one place that keeps facts true.
//!
//! A sweep computes demanded bits once, then visits operands before their readers, deriving each
//! node's facts just before its rules run. Two things follow:
//!
//! - Facts are never stale. They come from nodes that have had their turn, and so show whatever
//!   earlier rewrites did to free bits. Only a loop's phi looks ahead, and the bits that its facts
//!   speak of count as demanded.
//! - Demand is never too small. A replacement may read bits that were free, but only of nodes that
//!   have had their turn and will not change again before demand is computed anew.

use super::context::Cx;
use super::engine_idioms::is_in_byte_dot_product;
use super::observer::Rewrite;
use super::placement::Placement;
use super::rule::{Apply, Rule, Stage};
use super::{Freedom, Settings, Tally, networks};
use crate::analysis::Facts;
use crate::analysis::bytes::Tracer;
use crate::analysis::phi_facts::loop_facts;
use crate::analysis::relevance::relevant_nodes;
use crate::analysis::totals::Totals;
use crate::cost::Score;
use crate::ir::layout::Layout;
use crate::ir::verify::verify;
use crate::ir::{Graph, NodeKind, Value};
use crate::report::{Pass, Skip};

const MOST_SWEEPS: u8 = 24;

/// What a sweep remembers of a node, to pass it over while nothing about it changes.
#[derive(Clone, Copy, Default)]
struct Memory {
    demanded: u128,
    is_total: bool,
    /// The last sweep that must look at it, and the last in which it lost a reader.
    due_until: u8,
    relieved_until: Option<u8>,
    /// It, or something that it reads, changed in this sweep or lost a reader.
    is_news: bool,
}

struct Sweeper<'a> {
    cx: Cx<'a>,
    rules: Vec<&'static Rule>,
    order: Vec<Value>,
    memory: Vec<Memory>,
    sweep: u8,
    first_late_sweep: u8,
    is_unsettled: bool,
    may_have_dead_cycle: bool,
    tally: Tally,
}

/// `graph` must have true use counts, and sites that are places of `layout`.
pub fn rewrite(graph: &mut Graph, layout: &Layout, settings: &Settings) -> Result<Tally, Skip> {
    if settings.guarded.is_some() {
        for value in graph.values() {
            if matches!(graph[value].kind, NodeKind::Load(_)) {
                graph[value].pin = None;
            }
        }
        graph.count_uses();
    }
    check(graph);
    let mut order = relevant_nodes(graph);
    let mut facts = vec![Facts::NOTHING; graph.next_value().index()];
    for &arg in order.iter().flat_map(|&value| &graph[value].args) {
        if let (Some(ty), Some(bits)) = (graph[arg].ty, graph.constant(arg)) {
            facts[arg.index()] = Facts::constant(ty, bits);
        }
    }
    order.retain(|&value| !graph.is_literal(value));
    let rules = settings.rules.iter().filter(|rule| settings.runs(rule)).collect();
    let hoists = settings.freedom == Freedom::Full && !settings.skipped.contains(&Pass::Constants);
    let cx = Cx {
        first_trial: graph.next_value(),
        graph,
        layout,
        settings,
        root: Value(0),
        demanded: 0,
        root_bytes: None,
        facts,
        origins: Default::default(),
        demand: Default::default(),
        totals: Default::default(),
        sums: Default::default(),
        placement: if hoists { Placement::new(layout) } else { Placement::default() },
        ledger: Default::default(),
        computed: Default::default(),
        accesses: Vec::new(),
    };
    let mut sweeper = Sweeper {
        memory: vec![Memory::default(); cx.facts.len()],
        cx,
        rules,
        order,
        sweep: 0,
        first_late_sweep: u8::from(settings.is_first_round && settings.freedom == Freedom::Full),
        is_unsettled: true,
        may_have_dead_cycle: false,
        tally: Tally::default(),
    };
    while std::mem::take(&mut sweeper.is_unsettled) || sweeper.sweep <= sweeper.first_late_sweep {
        if sweeper.sweep == MOST_SWEEPS {
            return Err(Skip::TooComplex);
        }
        sweeper.sweep();
        sweeper.sweep += 1;
    }
    check(sweeper.cx.graph);
    Ok(sweeper.tally)
}

fn check(graph: &Graph) {
    if cfg!(debug_assertions) {
        verify(graph).expect("the graph is sound");
    }
}

impl Sweeper<'_> {
    fn sweep(&mut self) {
        let cx = &mut self.cx;
        if std::mem::take(&mut self.may_have_dead_cycle) {
            let before: Vec<_> = self.order.iter().map(|&value| cx.graph[value].uses).collect();
            cx.graph.count_uses();
            for (value, _) in self.order.iter().zip(before).filter(|&(&value, uses)| cx.graph[value].uses != uses) {
                self.memory[value.index()].relieved_until = Some(self.sweep);
            }
        }
        let mut order = std::mem::take(&mut self.order);
        order.retain(|&value| cx.graph[value].uses > 0);
        order.iter().for_each(|&value| cx.graph.settle_args(value));
        cx.demand.compute(cx.graph, &order);
        cx.totals =
            Totals::find(cx.graph, &cx.demand, &order, cx.settings.guarded.map_or(&[], |guarded| &guarded.totals));
        cx.computed.clear();
        cx.accesses.clear();
        cx.sums = Default::default();
        self.order.reserve(order.len());
        for value in order {
            if self.cx.graph[value].uses == 0 || !self.visit(value) {
                self.pass(value);
            }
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
        let cx = &mut self.cx;
        cx.graph.settle_args(value);
        (cx.root, cx.first_trial) = (value, cx.graph.next_value());
        if cx.graph[value].kind == NodeKind::LoopPhi {
            self.visit_loop_phi(value);
            return false;
        }
        cx.demanded = cx.demand.of(value);
        let (last, is_total, node) =
            (self.memory[value.index()], cx.totals.lane(value).is_some(), &mut cx.graph[value]);
        node.had_free_bits |= node.ty.is_some_and(|ty| cx.demanded != ty.all_bits()) || is_total;
        let reads_news = cx.graph[value].args.iter().any(|arg| self.memory[arg.index()].is_news);
        let is_news = reads_news || last.relieved_until >= Some(self.sweep) && cx.constant(value).is_none();
        self.memory[value.index()] = Memory { demanded: cx.demanded, is_total, is_news, ..last };
        if reads_news || self.sweep == 0 {
            cx.facts[value.index()] = cx.derived_facts(value);
            cx.origins.update(Tracer { graph: cx.graph, facts: &cx.facts }, value);
        }
        let is_due =
            is_news || last.due_until >= self.sweep || (last.demanded, last.is_total) != (cx.demanded, is_total);
        let stages: &[Stage] = match (self.sweep.checked_sub(self.first_late_sweep), is_due) {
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
            let cx = &mut self.cx;
            cx.graph.truncate(cx.first_trial);
            cx.facts.truncate(cx.first_trial.index());
        }
        // Engines compute equal nodes once, so this is no gain; but costs and rules must see it too.
        let twin = (self.cx.settings.freedom == Freedom::Full).then(|| self.cx.register(value)).flatten();
        twin.inspect(|&twin| self.commit(None, twin)).is_some()
    }

    fn visit_loop_phi(&mut self, phi: Value) {
        let cx = &mut self.cx;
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
        let memory = &mut self.memory[phi.index()];
        memory.is_news = std::mem::replace(&mut cx.facts[phi.index()], facts) != facts;
    }

    fn best_rewrite(&mut self, stages: &[Stage]) -> Option<(&'static Rule, Value)> {
        let cx = &mut self.cx;
        let node = &cx.graph[cx.root];
        let expr = cx.expr(cx.root);
        if expr.is_some() && (node.may_trap() || is_in_byte_dot_product(cx))
            || !matches!(node.kind, NodeKind::Op(_) | NodeKind::Load(_) | NodeKind::Store(_))
        {
            return None;
        }
        // A pattern is first offered whole. Its parts get their turn in a later sweep.
        if self.first_late_sweep > 0 && self.sweep <= self.first_late_sweep && networks::sweeps_to_wait(cx) > self.sweep
        {
            self.memory[cx.root.index()].due_until = self.sweep + 1;
            self.is_unsettled = true;
            return None;
        }
        cx.root_bytes = stages.contains(&Stage::Early).then(|| networks::root_bytes(cx)).flatten();
        cx.ledger.absorbed.clear();
        let orders = [expr, expr.and_then(|expr| expr.commuted())];
        let mut best: Option<(Score, _, _)> = None;
        for &rule in self.rules.iter().filter(|rule| stages.contains(&rule.stage)) {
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
        let cx = &mut self.cx;
        let old = cx.root;
        if let (Some(rule), Some(observer)) = (rule, cx.settings.observer) {
            observer.rewrite(&Rewrite {
                function: cx.settings.function,
                rule: rule.name,
                offset: cx.layout.place(cx.site()).offset,
                graph: cx.graph,
                facts: &cx.facts,
                old,
                new,
                absorbed: cx.ledger.absorbed_by(new),
                demanded: cx.demanded,
                total_of: cx.totals.lane(old),
                is_guarded: cx.settings.guarded.is_some(),
            });
        }
        let delta = cx.ledger.replace(cx.graph, cx.layout, cx.settings, &mut cx.sums, old, new);
        let delta = delta.expect("the replacement was weighed, or is an earlier twin");
        cx.graph[old].replacement = Some(new);
        self.memory.resize(cx.facts.len(), Memory::default());
        for value in cx.ledger.relieved() {
            self.may_have_dead_cycle |= cx.graph[value].kind == NodeKind::LoopPhi;
            self.memory[value.index()].relieved_until = Some(self.sweep + 1);
        }
        self.memory[new.index()].is_news = true;
        for value in cx.graph.values_from(cx.first_trial) {
            let cx = &mut self.cx;
            self.memory[value.index()].due_until = self.sweep + 1;
            if cx.graph[value].uses > 0 && !cx.graph.is_literal(value) {
                cx.origins.update(Tracer { graph: cx.graph, facts: &cx.facts }, value);
                cx.register(value);
                self.pass(value);
            }
        }
        self.is_unsettled = true;
        self.tally.record(rule, delta, self.cx.layout.scope_at(self.cx.site()).innermost_loop);
    }
}
