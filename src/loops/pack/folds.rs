//! Sums, minima, maxima and bitwise folds of many scalars, in lanes that are as narrow as the terms allow.

use super::Packing;
use crate::engine::context::Cx;
use crate::engine::terms::Addend;
use crate::engine::vectorize::lanes::Part;
use crate::engine::vectorize::lower::add_pairs;
use crate::ir::{Int, Lane, NodeKind, Op, Shape, Sign, Site, Ty, Value};
use crate::loops::legality::neutral;
use crate::loops::pass::Reduction;
use crate::loops::skeleton::HEADER;

/// How a term goes into a lane.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Narrow(Lane, bool),
    /// It is a product of two 16-bit numbers.
    Product,
}

/// A fold in vector lanes, and the terms that are left for scalar code.
pub struct Folded {
    vector: Option<Value>,
    lane: Lane,
    /// How a lane extends to the scalar.
    sign: Sign,
    rest: Vec<Addend>,
}

fn sign_of(is_signed: bool) -> Sign {
    if is_signed { Sign::Signed } else { Sign::Unsigned }
}

impl Folded {
    /// The scalar `op` on its lanes.
    fn op(&self, op: Op) -> Op {
        match op {
            Op::Int(Int::Min(_), _) => Op::int(Int::Min(self.sign), self.lane),
            Op::Int(Int::Max(_), _) => Op::int(Int::Max(self.sign), self.lane),
            Op::Logic(kind, _) => Op::Logic(kind, Ty::V128),
            _ => Op::int(Int::Add, self.lane),
        }
    }

    /// The fold of the lanes of `vector`. The rules find the best masks for these steps.
    fn across(&self, cx: &mut Cx, op: Op, mut vector: Value) -> Value {
        for bytes in [8, 4, 2, 1].into_iter().filter(|&bytes| bytes >= self.lane.bytes()) {
            let mask = std::array::from_fn(|byte| ((byte + bytes) % 16) as u8);
            let upper = cx.add(Op::Shuffle(mask), &[vector, vector]);
            vector = cx.add(self.op(op), &[upper, vector]);
        }
        cx.add(Op::extract(self.lane, self.sign, 0), &[vector])
    }

    /// The fold of `start` and the terms that are left.
    fn with_rest(&self, cx: &mut Cx, op: Op, start: Value) -> Value {
        let subtract = Op::Int(Int::Sub, Shape::Scalar(op.result().lane().unwrap_or(Lane::I32)));
        let step = |total, term: &Addend| cx.add(if term.is_subtracted { subtract } else { op }, &[total, term.value]);
        self.rest.iter().fold(start, step)
    }

    /// The whole fold as a scalar.
    pub fn total(&self, cx: &mut Cx, op: Op) -> Option<Value> {
        let lanes = self.across(cx, op, self.vector?);
        Some(self.with_rest(cx, op, lanes))
    }
}

impl Packing<'_, '_, '_> {
    /// The value of a reduction's local after the loop. Its terms are folded lane by lane until then.
    pub(super) fn reduction(&mut self, reduction: &Reduction, epilogue: Site, has_run: Option<Value>) -> Option<Value> {
        let &Reduction { op, start, .. } = reduction;
        let addends = reduction.addends.iter().flat_map(|&addend| self.flattened(op, addend)).collect();
        let (folded, cx) = (self.fold(op, addends)?, &mut *self.packer.cx);
        let carry = |cx: &mut Cx, start: Value, step: &dyn Fn(&mut Cx, Value) -> Value| {
            let phi = cx.add_node(NodeKind::LoopPhi, &[start], HEADER);
            cx.graph[phi].ty = cx.graph[start].ty;
            let next = step(cx, phi);
            cx.graph[phi].args.push(next);
            let after = cx.add_node(NodeKind::Phi, &[phi, next], epilogue);
            cx.graph[after].ty = cx.graph[start].ty;
            after
        };
        let scalars =
            if folded.rest.is_empty() { start } else { carry(cx, start, &|cx, phi| folded.with_rest(cx, op, phi)) };
        let Some(vector) = folded.vector else { return Some(scalars) };
        let nothing = cx.splat(folded.lane, neutral(folded.op(op), folded.lane));
        let lanes = carry(cx, nothing, &|cx, phi| cx.add(folded.op(op), &[phi, vector]));
        let lanes = folded.across(cx, op, lanes);
        let whole = cx.add(op, &[scalars, lanes]);
        // What a narrow lane ignores, a scalar may not.
        let is_neutral = neutral(op, op.result().lane()?) == 0 && neutral(folded.op(op), folded.lane) == 0;
        Some(
            has_run
                .filter(|_| !is_neutral)
                .map_or(whole, |has_run| cx.add(Op::Select(op.result()), &[whole, start, has_run])),
        )
    }

    /// The terms of the tree of `op` at `root`, through the nodes that nothing else reads.
    pub(super) fn flattened(&self, op: Op, root: Addend) -> Vec<Addend> {
        let (graph, mut terms, mut pending) = (&*self.packer.cx.graph, Vec::new(), vec![root]);
        while let Some(Addend { value, is_subtracted }) = pending.pop() {
            let node = &graph[value];
            let is_inner = (value == root.value || node.uses == 1) && self.shapes.member(value).lineage.varies;
            match node.op().filter(|own| is_inner && own.associative_family() == Some(op)) {
                Some(own) => pending.extend([
                    Addend { value: node.args[1], is_subtracted: is_subtracted != (own != op) },
                    Addend { value: node.args[0], is_subtracted },
                ]),
                None => terms.push(Addend { value, is_subtracted }),
            }
        }
        terms
    }

    pub(super) fn fold(&mut self, op: Op, addends: Vec<Addend>) -> Option<Folded> {
        let (whole, cx, shapes) = (op.result().lane()?, &*self.packer.cx, self.shapes);
        let top = |value: Value| (std::mem::discriminant(&cx.graph[value].kind), cx.graph[value].op());
        let has_company = |own: &Addend| {
            let is_alike =
                |other: &&Addend| top(other.value) == top(own.value) && other.is_subtracted == own.is_subtracted;
            shapes.member(own.value).lineage.varies && addends.iter().filter(is_alike).count() >= whole.count()
        };
        let (mut terms, rest): (Vec<Addend>, Vec<_>) = addends.iter().partition(|addend| has_company(addend));
        terms.sort_by(|a, b| shapes.order(a.value, b.value));
        let (is_sum, count) = (matches!(op, Op::Int(Int::Add, _)), terms.len());
        let read = if let Op::Int(Int::Min(sign) | Int::Max(sign), _) = op { Some(sign) } else { None };
        let fit = |terms: &[Addend]| {
            let lanes = Lane::INTEGERS.into_iter().filter(|lane| *lane < whole && lane.count().min(8) <= count);
            // Only a sum can widen its lanes to 64 bits as it goes.
            let mut ways =
                lanes.filter(|_| is_sum || whole == Lane::I32).flat_map(|lane| [(lane, false), (lane, true)]);
            ways.find(|&(lane, is_signed)| {
                let range =
                    |term: &Addend| cx.facts(term.value).lane(whole, 0).range(read.unwrap_or(sign_of(is_signed)));
                terms.iter().all(|term| range(term).fits(lane, sign_of(is_signed)))
            })
        };
        let (lane, is_signed) = fit(&terms).filter(|_| !is_sum).unwrap_or((whole, read == Some(Sign::Signed)));
        let mut folded = Folded { vector: None, lane, sign: sign_of(is_signed), rest };
        let fit_of = |term: &Addend| match fit(&[*term]) {
            _ if !is_sum => Fit::Narrow(lane, is_signed),
            Some((Lane::I8, is_signed)) => Fit::Narrow(Lane::I8, is_signed),
            _ if whole == Lane::I32 && count >= Lane::I16.count() && factors(cx, term.value).is_some() => Fit::Product,
            narrow => narrow.map_or(Fit::Narrow(whole, false), |(lane, is_signed)| Fit::Narrow(lane, is_signed)),
        };
        let mut terms: Vec<_> = terms.iter().map(|term| ((term.is_subtracted, fit_of(term)), term.value)).collect();
        terms.sort_by_key(|term| term.0);
        for group in terms.chunk_by(|a, b| a.0 == b.0) {
            let (is_subtracted, fit) = group[0].0;
            for chunk in group.chunks(if let Fit::Narrow(lane, _) = fit { lane.count() } else { Lane::I16.count() }) {
                let values: Vec<_> = chunk.iter().map(|term| term.1).collect();
                let (vector, cx) = (self.lanes(&values, fit, op, folded.lane)?, &mut *self.packer.cx);
                folded.vector = Some(match (folded.vector, is_subtracted) {
                    (None, false) => vector,
                    (None, true) => cx.int(Int::Neg, whole, vector, vector),
                    (Some(total), true) => cx.int(Int::Sub, whole, total, vector),
                    (Some(total), false) => cx.add(folded.op(op), &[total, vector]),
                });
            }
        }
        Some(folded)
    }

    /// Lanes of `to` with the same fold as `values`.
    fn lanes(&mut self, values: &[Value], fit: Fit, op: Op, to: Lane) -> Option<Value> {
        let (cx, whole) = (&*self.packer.cx, op.result().lane()?);
        let Fit::Narrow(lane, is_signed) = fit else {
            let mut pairs: Vec<_> = values.iter().map(|&value| factors(cx, value)).collect::<Option<_>>()?;
            pairs.iter_mut().for_each(|pair| pair.sort_by(|&a, &b| self.shapes.order(a, b)));
            let [a, b] = [0, 1].map(|side| {
                let cx = &*self.packer.cx;
                let mut parts: Vec<_> = pairs.iter().map(|pair| Part::of(cx, pair[side], whole, 0)).collect();
                parts.resize(Lane::I16.count(), Part::constant(Lane::I16, 0));
                self.packer.pack_parts(Lane::I16, parts.iter().map(Some))
            });
            return Some(self.cx().add(Op::Dot, &[a?, b?]));
        };
        let mut parts: Vec<_> = values.iter().map(|&value| Part::of(cx, value, whole, 0)).collect();
        let padding = if neutral(op, whole) == 0 { Part::constant(lane, 0) } else { parts[0] };
        parts.resize(lane.count(), padding);
        let packed = self.packer.pack_parts(lane, parts.iter().map(Some))?;
        Lane::INTEGERS.into_iter().filter(|&wider| lane < wider && wider <= to).try_fold(packed, |sums, wider| {
            // Sums of bytes are small, and the signed form is the cheaper.
            add_pairs(self.packer.cx, sums, wider, sign_of(is_signed || wider == Lane::I32 && lane == Lane::I8))
        })
    }
}

fn factors(cx: &Cx, product: Value) -> Option<[Value; 2]> {
    let expr = cx.is(product, Op::Int(Int::Mul, Shape::Scalar(Lane::I32)))?;
    Some([expr.a, expr.b]).filter(|factors| {
        factors.iter().all(|&factor| cx.facts(factor).lane(Lane::I32, 0).fits(Lane::I16, Sign::Signed))
    })
}
