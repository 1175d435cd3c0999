//! Tests the prover's own parts against constant folding: its terms, its polynomials and its SMT-LIB.

use anyhow::{Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;
use test_support::samples;
use wasm_simd_opt::ir::semantics::{Domain, Primitive, evaluate};
use wasm_simd_opt::ir::{Int, Lane, Op, Relation, Sign, Ty, concrete};

use crate::logic::decide::THOROUGH;
use crate::logic::node::{Input, Term};
use crate::logic::polynomial::Expansion;
use crate::logic::query::{Assumption, Claim, Query};
use crate::logic::search::{self, Exhaustion};
use crate::logic::solver::{self, Answer, Method};
use crate::logic::terms::Terms;

const SOLVED_PER_OPERATION: usize = 4;
const CHAINS: u64 = 10_000;
const SOLVED_CHAINS: u64 = 1500;
const CHAIN_LENGTH: usize = 5;

pub fn check() -> Result<()> {
    let operations = samples::operations(&mut Rng::with_seed(0));
    let solved = operations.len() * SOLVED_PER_OPERATION;
    (0..solved)
        .into_par_iter()
        .try_for_each(|seed| check_solver(&mut Rng::with_seed(seed as u64), operations[seed / SOLVED_PER_OPERATION]))?;
    (0..CHAINS)
        .into_par_iter()
        .try_for_each(|seed| check_chain(&mut Rng::with_seed(seed), &operations, seed < SOLVED_CHAINS))?;
    check_exhaustion()?;
    println!("The prover agrees with constant folding on {solved} solved operations and {CHAINS} simplified chains.");
    Ok(())
}

/// A term, with the value that constant folding gives it.
#[derive(Clone, Copy)]
struct Word {
    term: Term,
    bits: u128,
    ty: Ty,
}

#[derive(Default)]
struct Trial {
    terms: Terms,
    /// The value of each input.
    bytes: Vec<u8>,
}

impl Trial {
    fn unknown(&mut self, ty: Ty, bits: u128) -> Word {
        let first = self.bytes.len();
        self.bytes.extend(&bits.to_le_bytes()[..ty.bytes()]);
        let term = self.terms.pack((first..self.bytes.len()).map(|index| self.terms.input(Input(index as u32))));
        Word { term, bits, ty }
    }

    fn apply(&self, op: Op, args: &[Word]) -> Word {
        let (terms, numbers): (Vec<_>, Vec<_>) = args.iter().map(|arg| (arg.term, arg.bits)).unzip();
        Word { term: evaluate(&self.terms, op, &terms), bits: concrete::evaluate(op, &numbers), ty: op.result() }
    }

    /// That `word` has its value, given those of the inputs.
    fn pinned(&self, word: Word) -> Query {
        let pin = |(input, &bits): (Input, &u8)| {
            Assumption::new(&self.terms, self.terms.equal(self.terms.input(input), self.terms.constant(bits.into(), 8)))
        };
        let pins: Vec<_> = (0..).map(Input).zip(&self.bytes).map(pin).collect();
        Query::new(&self.terms, self.claim(word), &pins).0
    }

    fn claim(&self, word: Word) -> Claim {
        Claim { left: word.term, right: self.terms.constant(word.bits, word.ty.bits()) }
    }
}

/// Only a time-out leads to it, so nothing else may run it. The one counterexample is the last value.
fn check_exhaustion() -> Result<()> {
    let terms = Terms::default();
    let word = terms.join(terms.input(Input(0)), terms.slice(terms.input(Input(1)), 2, 5));
    let next = terms.apply(Primitive::Add, word, terms.constant(1, 13));
    let exhaust =
        |truth| search::exhaust(&Query::new(&terms, Claim { left: truth, right: terms.constant(0, 1) }, &[]).0);
    ensure!(matches!(exhaust(terms.equal(next, word)), Exhaustion::Holds), "exhaustion refutes x + 1 != x");
    ensure!(
        matches!(exhaust(terms.less(Sign::Unsigned, next, word)), Exhaustion::Fails(_)),
        "exhaustion misses that x + 1 wraps"
    );
    Ok(())
}

fn check_solver(random: &mut Rng, op: Op) -> Result<()> {
    let (mut trial, operands) = (Trial::default(), samples::operands(random, op));
    let args: Vec<_> =
        operands.iter().enumerate().map(|(index, &bits)| trial.unknown(op.operand(index), bits)).collect();
    let answer = solver::solve(&trial.pinned(trial.apply(op, &args)), Method::Bits, THOROUGH)?;
    ensure!(matches!(answer, Answer::Holds), "z3 does not confirm {op:?} of {operands:x?}");
    Ok(())
}

/// Simplifications only act where one operation reads another, or a constant.
fn check_chain(random: &mut Rng, operations: &[Op], asks_solver: bool) -> Result<()> {
    let is_favoured = |op: &Op| {
        matches!(op, Op::Int(Int::Add | Int::Sub | Int::Mul, _) | Op::Logic(..) | Op::Not | Op::Shift(..))
            || matches!(op, Op::Extend(..) | Op::ExtMul(..) | Op::AddPairs(..) | Op::Dot | Op::Shuffle(_))
            || matches!(op, Op::Narrow(..) | Op::Bitselect | Op::Compare(Relation::Lt, ..))
    };
    let (mut trial, mut words, mut chain) = (Trial::default(), Vec::<Word>::new(), Vec::new());
    while chain.len() < CHAIN_LENGTH {
        let op = operations[random.usize(..operations.len())];
        if !(op.is_simd() && is_favoured(&op)) && random.u8(..8) > 0 {
            continue;
        }
        let mut args = Vec::new();
        for (index, bits) in samples::operands(random, op).into_iter().enumerate() {
            let ty = op.operand(index);
            let earlier = words.iter().rev().filter(|word| word.ty == ty).nth(random.usize(..=index));
            args.push(match earlier.filter(|_| random.u8(..4) > 0) {
                Some(&word) => word,
                None if index > 0 && random.bool() => trial.apply(Op::constant(ty, bits), &[]),
                None => trial.unknown(ty, bits),
            });
        }
        words.push(trial.apply(op, &args));
        chain.push(op);
    }
    let last = words[CHAIN_LENGTH - 1];
    let (query, inputs) = Query::new(&trial.terms, trial.claim(last), &[]);
    let assignment: Vec<_> = inputs.iter().map(|input| trial.bytes[input.0 as usize]).collect();
    let mut values = Vec::new();
    ensure!(!query.is_refuted_by(&assignment, &mut values), "the term for {chain:?} is wrong");
    ensure!(
        Expansion::new(&query).evaluate(query.claim.left, &values) == last.bits,
        "the polynomial for {chain:?} is wrong"
    );
    if !asks_solver {
        return Ok(());
    }
    // Whole numbers stand for one lane at a time.
    let lane = if last.ty == Ty::V128 { trial.apply(Op::extract(Lane::I64, Sign::Unsigned, 1), &[last]) } else { last };
    let answer = solver::solve(&trial.pinned(lane), Method::Integers, THOROUGH)?;
    ensure!(!matches!(answer, Answer::Fails(_)), "the integers for {chain:?} are wrong");
    Ok(())
}
