//! What a rule works with: it reads the graph and its facts, and adds nodes on trial.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ledger::Ledger;
use super::neutral::equal_operand;
use super::placement::Placement;
use super::search::Prices;
use super::{Freedom, Settings};
use crate::analysis::affine::Sums;
use crate::analysis::bytes::Tracer;
use crate::analysis::demand::Demand;
use crate::analysis::origins::Origins;
use crate::analysis::totals::Totals;
use crate::analysis::transfer::result_facts;
use crate::analysis::{Byte, ByteMap, Facts, Known, Range};
use crate::cost::{Caution, Cost, Frequency, Score};
use crate::ir::concrete::{evaluate, float_value};
use crate::ir::graph::Checkpoint;
use crate::ir::layout::{Block, Layout, Role};
use crate::ir::{Conversion, Graph, Int, Lane, MemoryState, Node, NodeKind, Op, Shift, Sign, Site, Ty, Value};
use crate::report::Pass;

/// An operation with its operands. Those that it lacks repeat the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub op: Op,
    pub a: Value,
    pub b: Value,
    pub c: Value,
}

impl Expr {
    pub fn new(op: Op, args: &[Value]) -> Expr {
        let [a, b, c] = [0, 1, 2].map(|index| args.get(index).or(args.last()).copied().unwrap_or_default());
        Expr { op, a, b, c }
    }

    /// The same value with the operands exchanged, if the operation allows.
    pub fn commuted(self) -> Option<Expr> {
        let op = match self.op {
            Op::Compare(relation, sign, shape) => Op::Compare(relation.mirrored(), sign, shape),
            Op::FloatCompare(relation, shape) => Op::FloatCompare(relation.mirrored(), shape),
            op => op.is_commutative().then_some(op)?,
        };
        Some(Expr::new(op, &[self.b, self.a]))
    }
}

/// An operation, its constant shift count, and its block.
type Key = (Expr, Option<u32>, Block);

pub struct Cx<'a> {
    pub graph: &'a mut Graph,
    pub layout: &'a Layout,
    pub settings: &'a Settings<'a>,
    /// The node to be replaced, and the bits of it that a replacement must keep.
    pub root: Value,
    pub demanded: u128,
    /// Where its demanded bytes first come from, if it is a vector that moves or narrows bytes.
    pub root_bytes: Option<ByteMap>,
    /// True of the root and of all nodes before it.
    pub facts: Vec<Facts>,
    pub origins: Origins,
    pub demand: Demand,
    pub totals: Totals,
    pub sums: Sums,
    pub placement: Placement,
    pub ledger: Ledger<'a>,
    /// For the root's region.
    pub caution: Caution,
    /// The vector operations before the root, by block.
    pub computed: FxHashMap<Key, Value>,
    /// The loads and stores before the root.
    pub accesses: Vec<Value>,
    /// All loads of the cluster when the sweep began, in order.
    pub loads: Vec<Value>,
    /// Nodes from here on are on trial.
    pub first_trial: Value,
}

impl<'a> Cx<'a> {
    /// Knows the facts of constants, and none of other nodes.
    pub fn new(graph: &'a mut Graph, layout: &'a Layout, settings: &'a Settings<'a>) -> Cx<'a> {
        let hoists = settings.freedom == Freedom::Full && !settings.skipped.contains(&Pass::Constants);
        // With room for the nodes that the rules add.
        let mut facts = Vec::with_capacity(2 * graph.next_value().index());
        facts.extend(graph.values().map(|value| Facts::at_first_sight(&graph[value])));
        Cx {
            first_trial: graph.next_value(),
            facts,
            ledger: Ledger::new(graph, layout, settings.guarded.is_none()),
            graph,
            layout,
            settings,
            root: Value(0),
            demanded: !0,
            root_bytes: None,
            origins: Origins::default(),
            demand: Demand::default(),
            totals: Totals::default(),
            sums: Sums::default(),
            placement: if hoists { Placement::new(layout) } else { Placement::default() },
            caution: Caution::default(),
            computed: FxHashMap::default(),
            accesses: Vec::new(),
            loads: Vec::new(),
        }
    }

    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        self.graph.roll_back(checkpoint);
        self.facts.truncate(checkpoint.first_new().index());
    }
}

/// Reading.
impl Cx<'_> {
    pub fn expr(&self, value: Value) -> Option<Expr> {
        let node = &self.graph[value];
        Some(Expr::new(node.op()?, &node.args))
    }

    /// The expression of `value` in each order of its operands.
    pub fn orders(&self, value: Value) -> impl Iterator<Item = Expr> + use<> {
        let expr = self.expr(value);
        expr.into_iter().chain(expr.and_then(Expr::commuted))
    }

    /// The expression of `value`, if its operation is `op`.
    pub fn is(&self, value: Value, op: Op) -> Option<Expr> {
        self.expr(value).filter(|expr| expr.op == op)
    }

    pub fn constant(&self, value: Value) -> Option<u128> {
        self.graph.constant(value)
    }

    /// The number in every lane of a constant.
    pub fn splat_of(&self, value: Value, lane: Lane) -> Option<u64> {
        let bits = self.constant(value)?;
        (!self.graph[value].is_vector() || bits == lane.splat(bits as u64)).then(|| lane.get(bits, 0))
    }

    /// The operand and the count, if `value` is this shift by a constant.
    pub fn shifted(&self, value: Value, kind: Shift, lane: Lane) -> Option<(Value, u32)> {
        let Expr { a, b, .. } = self.is(value, Op::shift(kind, lane))?;
        Some((a, self.constant(b)? as u32 % lane.bits()))
    }

    pub fn facts(&self, value: Value) -> &Facts {
        &self.facts[value.index()]
    }

    /// Whether `value` is known to be all ones wherever the root is read.
    pub fn is_ones(&self, value: Value) -> bool {
        self.demanded & !self.facts(value).ones == 0
    }

    /// Whether `value` is 0 or -1 in each lane in which the root is read.
    pub fn is_mask(&self, value: Value, lane: Lane) -> bool {
        self.facts(value).is_mask(lane, self.demanded)
    }

    /// What is known of each lane of `value` in which `bits` has a bit.
    pub fn lanes(&self, value: Value, lane: Lane, bits: u128) -> impl Iterator<Item = Known> {
        let facts = self.facts(value);
        let count = if facts.is_uniform(lane) { 1 } else { lane.count() };
        (0..lane.count())
            .filter(move |&index| lane.get(bits, index) != 0)
            .take(count)
            .map(move |index| facts.lane(lane, index))
    }

    /// The range of `value` over the lanes in which the root is read.
    pub fn range(&self, value: Value, lane: Lane, sign: Sign) -> Range {
        self.range_within(value, lane, sign, self.demanded)
    }

    pub fn range_within(&self, value: Value, lane: Lane, sign: Sign, bits: u128) -> Range {
        self.lanes(value, lane, bits)
            .map(|known| known.range(sign))
            .reduce(Range::hull)
            .unwrap_or(Range::of(lane, sign))
    }

    pub fn tracer(&self) -> Tracer<'_> {
        Tracer { graph: self.graph, facts: &self.facts }
    }

    /// The first source of a byte.
    pub fn origin(&self, byte: Byte) -> Byte {
        self.origins.of(self.tracer(), byte)
    }

    /// The one node that reads `value`, if there is just one.
    pub fn sole_reader(&self, value: Value) -> Option<Value> {
        let reader = self.demand.first_reader(self.graph, value)?;
        let reads = self.graph[reader].args.iter().take(3).filter(|&&arg| arg == value).count();
        (reads as u32 == self.graph[value].readers()).then_some(reader)
    }

    /// Whether `value` has one reader, and so goes when that does.
    pub fn is_private(&self, value: Value) -> bool {
        self.graph[value].readers() <= 1 || self.sole_reader(value).is_some()
    }

    pub fn site(&self) -> Site {
        self.graph[self.root].site
    }

    pub fn prices(&self) -> Prices {
        let in_loop = self.layout.loop_at(self.site()).is_some();
        let frequency = if in_loop { Frequency::LOOPED } else { Frequency::ONCE };
        let is_hoisted = self.placement.for_constants(self.layout, self.site()).is_some();
        Prices {
            weights: self.caution.weights(self.settings.weights),
            frequency,
            constant_frequency: if is_hoisted { Frequency::ONCE } else { frequency },
        }
    }
}

/// Building. Nothing here fails: a result that wasm cannot spell is turned down when it is weighed.
impl Cx<'_> {
    pub fn add(&mut self, op: Op, args: &[Value]) -> Value {
        let expr = Expr::new(op, args);
        if let Some(bits) = self.folded(op, args) {
            return self.add(Op::constant(op.result(), bits), &[]);
        }
        if let Some(operand) = equal_operand(self, expr, op.result().all_bits()) {
            return operand;
        }
        let site = self.site_for(expr);
        // Often the best way to the root's bytes is the root, which is turned down at no further cost.
        if site == self.site() && self.is_same(self.root, op, args) && self.graph[self.root].uses > 0 {
            return self.root;
        }
        let on_trial = || {
            // A node comes after its operands.
            let mut trials = self.graph.values_from(args.iter().fold(self.first_trial, |first, &arg| first.max(arg)));
            trials.find(|&value| self.is_same(value, op, args))
        };
        let found = op.is_simd().then(|| self.computed.get(&self.key(expr, site)).copied()).flatten();
        found.or_else(on_trial).unwrap_or_else(|| self.add_node(NodeKind::Op(op), args, site))
    }

    fn is_same(&self, value: Value, op: Op, args: &[Value]) -> bool {
        self.graph[value].args.iter().eq(args) && self.graph[value].kind == NodeKind::Op(op)
    }

    pub fn add_node(&mut self, kind: NodeKind, args: &[Value], site: Site) -> Value {
        let state = if site == self.site() { self.graph[self.root].state } else { MemoryState::Isolated(site) };
        let value = self.graph.add(Node::new(kind, args, site, state));
        let facts = self.derived_facts(value);
        self.facts.push(facts);
        value
    }

    pub fn derived_facts(&self, value: Value) -> Facts {
        let node = &self.graph[value];
        result_facts(&node.kind, &node.args.iter().map(|&arg| self.facts(arg)).collect::<SmallVec<_, 4>>())
    }

    /// Brings the facts and origins of `value` up to date. Returns whether its readers' may be stale now.
    pub fn derive_again(&mut self, value: Value) -> bool {
        let (facts, moved_bytes) = (self.derived_facts(value), self.origins.moves_bytes(value));
        let has_changed = std::mem::replace(&mut self.facts[value.index()], facts) != facts;
        self.origins.update(Tracer { graph: self.graph, facts: &self.facts }, value);
        // Origins are traced through scalars.
        has_changed || moved_bytes || self.origins.moves_bytes(value) || !self.graph[value].is_vector()
    }

    /// Where a new node goes: before the loops in which it would not change, or else at the root.
    pub fn site_for(&self, expr: Expr) -> Site {
        let ready = match expr.op {
            Op::Const(Ty::V128, bytes) if bytes != [0; 16] => Site(0),
            Op::Splat(_) if !self.graph.is_fresh(expr.a) => self.graph[expr.a].site,
            _ => return self.site(),
        };
        self.placement.before_loops(self.layout, self.site(), ready).unwrap_or(self.site())
    }

    fn key(&self, expr: Expr, site: Site) -> Key {
        // Each shift has a constant node of its own.
        let count = matches!(expr.op, Op::Shift(..)).then(|| self.constant(expr.b)).flatten().map(|count| count as u32);
        (if count.is_some() { Expr::new(expr.op, &[expr.a]) } else { expr }, count, self.layout.place(site).block)
    }

    /// Makes `value` available to later nodes of its block. Returns an earlier twin if there is one.
    pub fn register(&mut self, value: Value) -> Option<Value> {
        let place = self.layout.place(self.graph[value].site);
        let key = self.key(
            self.expr(value).filter(|expr| expr.op.is_simd() && place.role == Role::Plain)?,
            self.graph[value].site,
        );
        Some(*self.computed.entry(key).or_insert(value)).filter(|&twin| twin != value)
    }

    pub fn folded(&self, op: Op, args: &[Value]) -> Option<u128> {
        let constants: SmallVec<u128, 3> = args.iter().map(|&arg| self.constant(arg)).collect::<Option<_>>()?;
        let may_trap = op.can_trap();
        let bits = (!args.is_empty() && !may_trap).then(|| evaluate(op, &constants))?;
        // The engine's own choice of NaN stays.
        let makes_nan = match op {
            Op::Float(_, shape) | Op::Convert(Conversion::FloatToFloat, shape, _) => {
                (0..shape.count()).any(|index| float_value(shape.lane(), shape.lane().get(bits, index)).is_nan())
            }
            _ => false,
        };
        (!makes_nan).then_some(bits)
    }

    pub fn vector(&mut self, bits: u128) -> Value {
        self.add(Op::constant(Ty::V128, bits), &[])
    }

    pub fn splat(&mut self, lane: Lane, number: u64) -> Value {
        self.vector(lane.splat(number))
    }

    pub fn scalar(&mut self, ty: Ty, number: u64) -> Value {
        self.add(Op::constant(ty, number.into()), &[])
    }

    pub fn int(&mut self, kind: Int, lane: Lane, a: Value, b: Value) -> Value {
        self.add(Op::int(kind, lane), &[a, b][..if kind.is_unary() { 1 } else { 2 }])
    }

    /// `a` with the number in each lane as the second operand.
    pub fn int_with(&mut self, kind: Int, lane: Lane, a: Value, number: u64) -> Value {
        let b = self.splat(lane, number);
        self.int(kind, lane, a, b)
    }

    pub fn shift(&mut self, kind: Shift, lane: Lane, value: Value, count: u32) -> Value {
        let count = self.scalar(Ty::I32, count.into());
        self.add(Op::shift(kind, lane), &[value, count])
    }

    pub fn and(&mut self, value: Value, bits: u128) -> Value {
        let mask = self.vector(bits);
        self.add(Op::AND, &[value, mask])
    }

    /// The change in score if `candidate` replaced the root, unless that is impossible or a loss.
    pub fn weigh(&mut self, candidate: Value) -> Option<Score> {
        if candidate == self.root {
            return None;
        }
        let delta = self.ledger.trial(self.graph, &mut self.sums, self.root, candidate)?;
        let weights = self.settings.weights;
        self.caution.accepts(&weights, &delta).then(|| self.caution.weights(weights).score(&delta))
    }

    /// As many of the cheapest instructions as any replacement of `values` can pay for, if that is known.
    pub fn most_instructions_saved(&mut self, values: &[Value]) -> Option<i64> {
        let saved = self.ledger.most_saved(self.graph, &mut self.sums, values)?;
        let (weights, instruction) =
            (&self.settings.weights, Frequency::at(self.layout, self.site()).of(Cost::INSTRUCTION));
        Some(weights.time(&saved) / weights.time(&instruction))
    }

    /// The best of several replacements for the root.
    pub fn cheapest(&mut self, candidates: impl IntoIterator<Item = Option<Value>>) -> Option<Value> {
        let mut candidates: SmallVec<Value, 4> = candidates.into_iter().flatten().collect();
        candidates.dedup();
        let weighed = candidates.into_iter().filter_map(|candidate| Some((self.weigh(candidate)?, candidate)));
        weighed.min().map(|(_, candidate)| candidate)
    }
}
