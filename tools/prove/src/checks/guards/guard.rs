//! The checks of one copy, what they promise, and the proof that they keep it.

use anyhow::{Result, ensure};
use wasm_simd_opt::analysis::Facts;
use wasm_simd_opt::ir::semantics::{Domain, Primitive};
use wasm_simd_opt::ir::{Lane, Local, Shape, Sign, Ty, Value};
use wasm_simd_opt::loops::checks::HEADER;
use wasm_simd_opt::loops::terms::Terms;

use crate::goals::encoder::{Encoder, Places, Unknown, World};
use crate::goals::prover::{Prover, Verdict};
use crate::logic::decide::Decider;
use crate::logic::node::Term;

pub struct Guard {
    pub terms: Terms,
    /// The copy leaves if any of these is not zero.
    pub leaves: Vec<Value>,
    pub promise: Box<dyn Fn(&mut Encoder) -> Promise>,
}

/// Truths about one pass that is not left: if all of `given` hold, so do all of `then`.
#[derive(Default)]
pub struct Promise {
    pub given: Vec<Term>,
    pub then: Vec<Term>,
}

impl Guard {
    /// Checks that can never pass would keep any promise. That is an error, unless the loop layer sees it too.
    pub fn prove(&self, decider: &Decider) -> Result<Verdict> {
        let graph = &self.terms.graph;
        let is_refused = self.leaves.iter().any(|&leave| graph.constant(leave).is_some_and(|bits| bits != 0));
        let never_passes = self.implies(decider, |encoder, _| vec![encoder.terms.constant(0, 1)])?;
        ensure!(is_refused || matches!(never_passes, Verdict::Refuted(_)), "no input was found that passes the checks");
        self.implies(decider, |_, promised| promised)
    }

    fn implies(&self, decider: &Decider, truths: impl Fn(&Encoder, Vec<Term>) -> Vec<Term>) -> Result<Verdict> {
        let world = World { graph: &self.terms.graph, facts: &self.terms.facts, places: &Places::default() };
        Prover { decider, world }.prove(world.graph.values(), &|encoder| {
            let (words, Promise { mut given, then }) = (encoder.terms, (self.promise)(encoder));
            let stays = |&leave: &Value| words.equal(encoder.value(leave, Ty::I32), words.constant(0, 32));
            given.extend(self.leaves.iter().map(stays));
            let passes = given.into_iter().fold(words.constant(1, 1), |a, b| words.apply(Primitive::And, a, b));
            let implied = |truth| encoder.holds(words.apply(Primitive::Or, words.not(passes), truth));
            truths(encoder, then).into_iter().map(implied).collect()
        })
    }
}

/// Any number that is known before the loop.
pub fn input(terms: &mut Terms, lane: Lane) -> Value {
    terms.fresh_input(Local::new(terms.facts.len()), lane.scalar(), Facts::NOTHING)
}

/// A counter or pointer to which each pass adds `step`.
pub fn moving(terms: &mut Terms, start: Value, step: i64) -> Value {
    let lane = terms.lane(start);
    let by = terms.number(lane, step);
    if step == 0 { start } else { terms.induction(start, by, Shape::Scalar(lane), Facts::NOTHING) }
}

/// How many passes came before this one.
pub fn pass(encoder: &mut Encoder, lane: Lane) -> Term {
    encoder.unknown(Unknown::Trips(HEADER), 0, lane.bytes())
}

/// What the original loop has in this pass for `start + offset`, if each pass adds `step`.
pub fn moved(encoder: &mut Encoder, start: Value, lane: Lane, step: i64, offset: i64) -> Term {
    let words = encoder.terms;
    let travel = words.apply(Primitive::Mul, pass(encoder, lane), words.constant(step as u128, lane.bits()));
    let now = words.apply(Primitive::Add, encoder.value(start, lane.scalar()), travel);
    plus(encoder, now, offset)
}

/// The i32 `repeats`, as wide as `lane`.
pub fn last_pass(encoder: &mut Encoder, repeats: Value, lane: Lane) -> Term {
    encoder.terms.extend(encoder.value(repeats, Ty::I32), Sign::Unsigned, lane.bits() - 32)
}

/// That the copy gets as far as this pass.
pub fn is_made(encoder: &mut Encoder, repeats: Value, lane: Lane) -> Term {
    let (this, last) = (pass(encoder, lane), last_pass(encoder, repeats, lane));
    at_most(encoder, this, last)
}

/// This wraps.
pub fn plus(encoder: &Encoder, word: Term, number: i64) -> Term {
    encoder.terms.apply(Primitive::Add, word, encoder.terms.constant(number as u128, encoder.terms.width(word)))
}

/// As unsigned numbers.
pub fn at_most(encoder: &Encoder, a: Term, b: Term) -> Term {
    encoder.terms.not(encoder.terms.less(Sign::Unsigned, b, a))
}
