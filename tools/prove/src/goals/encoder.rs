//! The terms of graph values, down to a cut. Below the cut, values are unknowns that obey their facts.

use rustc_hash::{FxHashMap, FxHashSet};
use wasm_simd_opt::analysis::Facts;
use wasm_simd_opt::analysis::affine::induction_step;
use wasm_simd_opt::ir::semantics::{Domain, Primitive, evaluate};
use wasm_simd_opt::ir::{Graph, Half, Int, Lane, LoadKind, NodeKind, Op, Shape, Sign, Site, Ty, Value, low_bits};

use super::facts::{conformed, in_interval, informative_interval};
use crate::logic::node::{Input, Term};
use crate::logic::query::{Assumption, Claim};
use crate::logic::terms::Terms;

/// The graph as a proof sees it.
#[derive(Clone, Copy)]
pub struct World<'a> {
    pub graph: &'a Graph,
    pub facts: &'a [Facts],
    /// The loads that are known to read near another one.
    pub places: &'a Places,
}

/// Where a load's bytes start, counted from the address operand of the load `anchor`.
#[derive(Clone, Copy)]
pub struct Place {
    pub anchor: Value,
    pub start: i64,
    /// If set, its own address operand may lie further on than the anchor's.
    pub lookup: Option<Lookup>,
}

/// A load stays among the bytes from `start` to `end` after `pointer`.
#[derive(Clone, Copy)]
pub struct Lookup {
    pub pointer: Value,
    pub start: i64,
    pub end: i64,
}

pub type Places = FxHashMap<Value, Place>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unknown {
    Leaf(Value),
    /// The bytes of memory around what this load reads.
    Memory(Value),
    /// How often the loop that begins here has gone round.
    Trips(Site),
    Named(&'static str),
}

/// A loop phi that each trip adds a constant to.
#[derive(Clone, Copy)]
pub struct Induction {
    pub phi: Value,
    pub shape: Shape,
    pub step: u128,
}

impl World<'_> {
    /// The operands that the term of `value` is built from, unless it can only be a leaf.
    pub fn operands(self, value: Value) -> Option<impl Iterator<Item = Value>> {
        let node = &self.graph[value];
        let args = match node.kind {
            NodeKind::Op(_) => &node.args[..],
            NodeKind::Diamond => node.ty.map(|_| &node.args[..])?,
            NodeKind::Load(_) if self.places.get(&value).is_some_and(|place| place.lookup.is_some()) => &node.args[..],
            NodeKind::Load(_) | NodeKind::Store(_) => &node.args[1..],
            NodeKind::LoopPhi => self.induction(value).map(|_| &node.args[..1])?,
            _ => return None,
        };
        Some(args.iter().map(move |&arg| self.graph.resolve(arg)))
    }

    pub fn induction(self, phi: Value) -> Option<Induction> {
        let ty = self.graph[phi].ty.filter(|_| self.graph[phi].kind == NodeKind::LoopPhi)?;
        let shapes = Lane::INTEGERS.into_iter().flat_map(|lane| [Shape::Scalar(lane), Shape::Vector(lane)]);
        let mut fitting = shapes.filter(|shape| shape.ty() == ty);
        fitting.find_map(|shape| Some(Induction { phi, shape, step: induction_step(self.graph, phi, shape.lane())? }))
    }
}

pub struct Encoder<'a> {
    pub world: World<'a>,
    pub terms: &'a Terms,
    /// The values above the cut. Constants always are.
    open: &'a FxHashSet<Value>,
    encoded: FxHashMap<Value, Term>,
    inputs: FxHashMap<(Unknown, i64), Input>,
    /// For each input, which byte of what it is.
    pub origins: Vec<(Unknown, i64)>,
    pub assumptions: Vec<Assumption>,
    /// The loop phis that were taken to be induction variables.
    pub inductions: Vec<Induction>,
}

impl<'a> Encoder<'a> {
    pub fn new(world: World<'a>, terms: &'a Terms, open: &'a FxHashSet<Value>) -> Encoder<'a> {
        let (encoded, inputs, origins, assumptions, inductions) = Default::default();
        Encoder { world, terms, open, encoded, inputs, origins, assumptions, inductions }
    }

    /// `ty` is what the reader takes it for, as the graph does not know the type of every leaf.
    pub fn value(&mut self, value: Value, ty: Ty) -> Term {
        let value = self.world.graph.resolve(value);
        if let Some(&term) = self.encoded.get(&value) {
            return term;
        }
        let is_open = self.open.contains(&value) || self.world.graph.constant(value).is_some();
        let term = is_open.then(|| self.computed(value, ty)).flatten().unwrap_or_else(|| self.leaf(value, ty));
        self.encoded.insert(value, term);
        term
    }

    pub fn unknown(&mut self, unknown: Unknown, first_byte: i64, bytes: usize) -> Term {
        let terms = self.terms;
        terms.pack((first_byte..first_byte + bytes as i64).map(|byte| {
            terms.input(*self.inputs.entry((unknown, byte)).or_insert_with(|| {
                self.origins.push((unknown, byte));
                Input(self.origins.len() as u32 - 1)
            }))
        }))
    }

    /// That the two agree in `bits`, cut into lanes wherever both have a seam between bytes.
    pub fn agreement(&self, left: Term, right: Term, bits: u128) -> Vec<Claim> {
        let terms = self.terms;
        let seams = terms.seams(left) & terms.seams(right) & Lane::I8.splat(1);
        let mut rest = bits & low_bits(terms.width(left));
        let mut claims = Vec::new();
        while left != right && rest != 0 {
            let lowest = rest.trailing_zeros();
            let piece = rest & low_bits((seams & !low_bits(lowest + 1)).trailing_zeros());
            let [left, right] = [left, right]
                .map(|side| terms.masked(terms.slice(side, lowest, piece.ilog2() + 1 - lowest), piece >> lowest));
            claims.push(Claim { left, right });
            rest &= !piece;
        }
        claims
    }

    pub fn holds(&self, truth: Term) -> Claim {
        Claim { left: truth, right: self.terms.constant(1, 1) }
    }

    /// That `facts` are true of `word`.
    pub fn obeys(&self, word: Term, facts: &Facts) -> Vec<Claim> {
        let mut claims = self.agreement(word, conformed(self.terms, word, facts), !0);
        claims.extend(self.agreement(word, self.terms.constant(0, self.terms.width(word)), facts.zeros & facts.ones));
        let bounds = facts.interval.into_iter().flat_map(|interval| in_interval(self.terms, word, interval));
        claims.into_iter().chain(bounds.map(|truth| self.holds(truth))).collect()
    }

    fn leaf(&mut self, value: Value, ty: Ty) -> Term {
        let (terms, facts) = (self.terms, &self.world.facts[value.index()]);
        let word = conformed(terms, self.unknown(Unknown::Leaf(value), 0, ty.bytes()), facts);
        if let Some(interval) = informative_interval(facts, ty.bits()) {
            let assumption = |truth| Assumption::new(terms, truth);
            self.assumptions.extend(in_interval(terms, word, interval).map(assumption));
        }
        word
    }

    fn computed(&mut self, value: Value, ty: Ty) -> Option<Term> {
        let node = &self.world.graph[value];
        let op = match node.kind {
            NodeKind::Op(op) => op,
            NodeKind::Diamond => Op::Select(ty),
            NodeKind::Load(load) => return Some(self.loaded(value, load.kind)),
            NodeKind::LoopPhi => return Some(self.after_trips(self.world.induction(value)?)),
            _ => return None,
        };
        let args: Vec<_> =
            node.args.iter().enumerate().map(|(index, &arg)| self.value(arg, op.operand(index))).collect();
        Some(evaluate(self.terms, op, &args))
    }

    fn loaded(&mut self, load: Value, kind: LoadKind) -> Term {
        let place = self.world.places.get(&load).copied().unwrap_or(Place { anchor: load, start: 0, lookup: None });
        let (terms, bytes) = (self.terms, self.memory(load, place, kind.bytes()));
        let extended = |sign| terms.extend(bytes, sign, kind.result().bits() - terms.width(bytes));
        match kind {
            LoadKind::Vector | LoadKind::Zero(_) => extended(Sign::Unsigned),
            LoadKind::Scalar(_, _, sign) => extended(sign),
            LoadKind::Extend(lane, sign) => evaluate(terms, Op::Extend(lane, Half::Low, sign), &[bytes]),
            LoadKind::Splat(lane) => evaluate(terms, Op::Splat(lane), &[bytes]),
            LoadKind::Lane(lane, index) => {
                let vector = self.value(self.world.graph[load].args[1], Ty::V128);
                evaluate(terms, Op::Replace(lane, index), &[vector, bytes])
            }
        }
    }

    fn memory(&mut self, load: Value, Place { anchor, start, lookup }: Place, size: usize) -> Term {
        let Some(table) = lookup else { return self.unknown(Unknown::Memory(anchor), start, size) };
        let terms = self.terms;
        // No table has more bytes than one byte can tell apart.
        let [address, pointer] =
            [self.world.graph[load].args[0], table.pointer].map(|value| terms.slice(self.value(value, Ty::I32), 0, 8));
        let distance = terms.apply(Primitive::Sub, address, pointer);
        (table.start..=table.end - size as i64).fold(terms.constant(0, 8 * size as u32), |otherwise, entry| {
            let is_chosen = terms.equal(distance, terms.constant(((entry - start) as u8).into(), 8));
            terms.choose(is_chosen, self.unknown(Unknown::Memory(anchor), entry, size), otherwise)
        })
    }

    /// entry + step * trips
    fn after_trips(&mut self, induction: Induction) -> Term {
        self.inductions.push(induction);
        let (terms, Induction { phi, shape, step }) = (self.terms, induction);
        let node = &self.world.graph[phi];
        let trips = self.unknown(Unknown::Trips(node.site), 0, shape.lane().bytes());
        let factors = [terms.constant(step, shape.ty().bits()), terms.pack((0..shape.count()).map(|_| trips))];
        let added = evaluate(terms, Op::Int(Int::Mul, shape), &factors);
        evaluate(terms, Op::Int(Int::Add, shape), &[self.value(node.args[0], shape.ty()), added])
    }
}
