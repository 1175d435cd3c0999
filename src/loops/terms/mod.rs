//! The graph of a copy while it is built. Equal values are one node, so a value that is the same in all iterations
//! of a pass is seen to be, and each node stands in the earliest segment that has its operands.

mod affine;
mod blends;
mod clamps;
mod simplify;

pub use affine::PASSES;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::skeleton::{GUARD, HEADER, PASS};
use crate::analysis::affine::Sums;
use crate::analysis::transfer::result_facts;
use crate::analysis::{Facts, Known, Range};
use crate::engine::context::Expr;
use crate::ir::graph::Home;
use crate::ir::{
    Conversion, Graph, Int, Lane, Local, Logic, MemoryState, Node, NodeKind, Op, Relation, Shape, Shift, Sign, Site,
    Ty, Value, low_bits,
};

/// What a value is made from.
#[derive(Clone, Copy, Default)]
pub struct Lineage {
    /// The offset of the instruction that first computed it.
    pub source: u32,
    /// The longest chain of loads that leads to it.
    pub loads: u8,
    /// It depends on data that differs between passes, and not only on inductions.
    pub varies: bool,
    /// It depends on a load that is made before the loop.
    pub is_loaded_early: bool,
    /// One bit for each local that the loop carries, if it depends on that local's value before the iteration.
    pub carried: u64,
}

#[derive(Clone)]
pub struct Terms {
    pub graph: Graph,
    pub facts: Vec<Facts>,
    pub lineages: Vec<Lineage>,
    /// The offset of the instruction that is being traced.
    pub source: u32,
    sums: Sums,
    operations: FxHashMap<Expr, Value>,
    inputs: FxHashMap<Local, Value>,
    inductions: FxHashMap<(Value, Value), Value>,
}

impl Terms {
    pub fn new(source: u32) -> Terms {
        Terms {
            graph: Graph::with_capacity(64),
            facts: Vec::new(),
            lineages: Vec::new(),
            source,
            sums: Sums::default(),
            operations: FxHashMap::default(),
            inputs: FxHashMap::default(),
            inductions: FxHashMap::default(),
        }
    }

    /// A node that equals no other, in `earliest` or a later segment.
    pub fn node(&mut self, kind: NodeKind, args: &[Value], earliest: Site) -> Value {
        let site = args.iter().map(|&arg| self.segment(arg)).fold(earliest, Site::max);
        let mut lineage = Lineage { source: self.source, ..Lineage::default() };
        for Lineage { loads, varies, is_loaded_early, carried, .. } in args.iter().map(|&arg| self.lineage(arg)) {
            lineage.loads = lineage.loads.max(loads);
            lineage.varies |= varies;
            lineage.is_loaded_early |= is_loaded_early;
            lineage.carried |= carried;
        }
        if let NodeKind::Load(_) = kind {
            lineage.loads = lineage.loads.saturating_add(1);
            lineage.varies |= site > GUARD;
            lineage.is_loaded_early |= site == GUARD;
        }
        // A counter that is turned into a float is data from there on.
        lineage.varies |= site > GUARD && matches!(kind, NodeKind::Op(Op::Convert(Conversion::IntToFloat(_), ..)));
        let facts = result_facts(&kind, &args.iter().map(|&arg| self.facts(arg)).collect::<SmallVec<_, 3>>());
        self.facts.push(facts);
        self.lineages.push(lineage);
        self.graph.add(Node::new(kind, args, site, MemoryState::Entry))
    }

    /// A value of which only `facts` are known.
    pub fn unknown(&mut self, kind: NodeKind, ty: Ty, site: Site, facts: Facts) -> Value {
        let value = self.node(kind, &[], site);
        (self.graph[value].ty, self.facts[value.index()]) = (Some(ty), facts);
        value
    }

    /// What `local` holds before the copy.
    pub fn input(&mut self, local: Local, ty: Ty, facts: impl FnOnce() -> Facts) -> Value {
        if let Some(&value) = self.inputs.get(&local) {
            return value;
        }
        let value = self.fresh_input(local, ty, facts());
        self.inputs.insert(local, value);
        value
    }

    pub fn fresh_input(&mut self, local: Local, ty: Ty, facts: Facts) -> Value {
        if let Some(bits) = facts.exactly(ty.all_bits()) {
            return self.constant(ty, bits);
        }
        let value = self.unknown(NodeKind::Opaque, ty, GUARD, facts);
        self.graph[value].home = Home::Local(local);
        value
    }

    /// A phi of the main loop that starts as `start`. What comes back round is added later.
    pub fn carried(&mut self, start: Value, facts: Facts) -> Value {
        let phi = self.unknown(NodeKind::LoopPhi, self.ty(start), HEADER, facts);
        self.graph[phi].args.push(start);
        self.lineages[phi.index()].varies = true;
        phi
    }

    /// A phi of the main loop to which each pass adds `step`.
    pub fn induction(&mut self, start: Value, step: Value, shape: Shape, facts: Facts) -> Value {
        let shared = (!shape.is_vector() && facts == Facts::NOTHING).then_some((start, step));
        if let Some(&phi) = shared.and_then(|key| self.inductions.get(&key)) {
            return phi;
        }
        let phi = self.carried(start, facts);
        self.lineages[phi.index()].varies = false;
        let stays = self.graph.constant(step) == Some(0);
        let next = if stays { phi } else { self.node(NodeKind::Op(Op::Int(Int::Add, shape)), &[phi, step], PASS) };
        self.graph[phi].args.push(next);
        self.inductions.extend(shared.map(|key| (key, phi)));
        phi
    }

    /// Notes that the phi of an inner loop gets `value`, perhaps in only some of its lanes.
    pub fn depend(&mut self, phi: Value, value: Value) {
        let Lineage { is_loaded_early, carried, .. } = self.lineage(value);
        self.lineages[phi.index()].carried |= carried;
        self.lineages[phi.index()].is_loaded_early |= is_loaded_early;
    }

    pub fn op(&mut self, op: Op, args: &[Value]) -> Value {
        let expr = Expr::new(op, args);
        if let Some(&value) = self.operations.get(&expr) {
            return value;
        }
        let value = self.simplified(expr).unwrap_or_else(|| {
            let value = self.node(NodeKind::Op(op), args, GUARD);
            self.folded(value)
        });
        self.operations.insert(expr, value);
        value
    }

    /// The new `value`, or the constant that its facts show it to be.
    fn folded(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        if !ty.is_integer() || self.graph[value].args.is_empty() {
            return value;
        }
        if let Some(range) = self.blend_range(value) {
            let known = self.known(value).within(range);
            self.facts[value.index()] = Facts::from_lanes(Shape::Scalar(Lane::I32), true, |_| known);
        }
        // Sums are found from the bottom up, so that no depth limit cuts one short.
        if !self.lineage(value).varies {
            self.sum(value);
        }
        self.facts(value).exactly(ty.all_bits()).map_or(value, |bits| self.constant(ty, bits))
    }

    pub fn constant(&mut self, ty: Ty, bits: u128) -> Value {
        self.op(Op::constant(ty, bits), &[])
    }

    pub fn number(&mut self, lane: Lane, number: i64) -> Value {
        self.constant(lane.scalar(), number as u128)
    }

    pub fn int(&mut self, kind: Int, a: Value, b: Value) -> Value {
        self.op(Op::Int(kind, Shape::Scalar(self.lane(a))), &[a, b])
    }

    pub fn int_with(&mut self, kind: Int, a: Value, number: i64) -> Value {
        let b = self.number(self.lane(a), number);
        self.int(kind, a, b)
    }

    pub fn logic(&mut self, kind: Logic, a: Value, b: Value) -> Value {
        self.op(Op::Logic(kind, self.ty(a)), &[a, b])
    }

    pub fn compare(&mut self, relation: Relation, sign: Sign, a: Value, b: Value) -> Value {
        self.op(Op::compare(relation, sign, Shape::Scalar(self.lane(a))), &[a, b])
    }

    /// 1 if the i32 `value` is one of `numbers`, and else 0.
    pub fn is_among(&mut self, value: Value, numbers: &std::ops::Range<i64>) -> Value {
        let (relation, value, limit) = match numbers.end - numbers.start {
            1 => (Relation::Eq, value, numbers.start),
            count => (Relation::Lt, self.int_with(Int::Add, value, -numbers.start), count),
        };
        let limit = self.number(Lane::I32, limit);
        self.compare(relation, Sign::Unsigned, value, limit)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.op(Op::Select(self.ty(then)), &[then, otherwise, condition])
    }

    pub fn shifted(&mut self, kind: Shift, value: Value, count: i64) -> Value {
        let lane = self.lane(value);
        let count = self.number(lane, count);
        self.op(Op::Shift(kind, Shape::Scalar(lane)), &[value, count])
    }

    /// So many low `bits` of the scalar `value`, extended by `sign`.
    pub fn low_bits(&mut self, value: Value, bits: u32, sign: Sign) -> Value {
        let (ty, lowest) = (self.ty(value), if sign == Sign::Signed { -(1 << (bits - 1)) } else { 0 });
        let fits = |range: Range| range.clamped(Range::new(lowest, lowest + (1 << bits) - 1)) == range;
        if bits == ty.bits() || fits(self.known(value).range(sign)) {
            value
        } else if sign == Sign::Signed {
            let raised = self.shifted(Shift::Left, value, (ty.bits() - bits).into());
            self.shifted(Shift::Right(sign), raised, (ty.bits() - bits).into())
        } else {
            let mask = self.constant(ty, low_bits(bits));
            self.logic(Logic::And, value, mask)
        }
    }

    /// The low bits of the scalar `value`, or those and zeros, as a scalar of `to`.
    pub fn resized(&mut self, mut value: Value, to: Lane) -> Value {
        for step in [self.lane(value).integer(), to.integer(), to] {
            let from = self.lane(value);
            if from != step && from != to {
                value = self.op(Op::Convert(Conversion::Bits(Sign::Unsigned), Shape::Scalar(step), from), &[value]);
            }
        }
        value
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.graph[value].ty.expect("every term has a type")
    }

    /// The lane that holds the scalar `value`.
    pub fn lane(&self, value: Value) -> Lane {
        self.ty(value).lane().expect("the term is a scalar")
    }

    pub fn expr(&self, value: Value) -> Option<Expr> {
        Some(Expr::new(self.graph[value].op()?, &self.graph[value].args))
    }

    /// The expression of `value` in each order of its operands.
    pub fn orders(&self, value: Value) -> impl Iterator<Item = Expr> + use<> {
        let expr = self.expr(value);
        expr.into_iter().chain(expr.and_then(Expr::commuted))
    }

    pub fn facts(&self, value: Value) -> &Facts {
        &self.facts[value.index()]
    }

    pub fn known(&self, value: Value) -> Known {
        self.facts(value).lane(self.lane(value), 0)
    }

    /// The scalar constant `value` as a number.
    pub fn exact(&self, value: Value, sign: Sign) -> Option<i128> {
        Some(self.ty(value).lane()?.number(self.graph.constant(value)? as u64, sign))
    }

    pub fn lineage(&self, value: Value) -> Lineage {
        self.lineages[value.index()]
    }

    /// The first segment that can read `value`.
    pub fn segment(&self, value: Value) -> Site {
        segment_of(&self.graph[value])
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        self.graph[value].site == GUARD
    }
}

pub fn segment_of(node: &Node) -> Site {
    if node.kind == NodeKind::LoopPhi { node.site.next() } else { node.site }
}
