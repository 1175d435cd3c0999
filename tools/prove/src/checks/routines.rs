//! Proves that each algorithm by which a function is known equals its short form, in every bit.

use std::cell::OnceCell;

use anyhow::Result;
use rayon::prelude::*;
use wasm_simd_opt::ir::concrete::float_bits;
use wasm_simd_opt::ir::semantics::{Domain, evaluate};
use wasm_simd_opt::ir::{Float, Graph, Lane, Op};
use wasm_simd_opt::known::catalogue::{CATALOGUE, Routine};
use wasm_simd_opt::known::formula::{Formula, Term};

use crate::goals::encoder::{Places, Unknown, World};
use crate::goals::prover::{Prover, Verdict};
use crate::logic::decide::Decider;
use crate::logic::query::Claim;
use crate::tally::Tally;

/// That the error of a rounding adds back exactly takes Z3 about twice its usual budget in f64.
const PATIENCE: u32 = 5;

pub fn check(decider: &Decider) -> Result<()> {
    let (tally, patient) = (Tally::default(), Decider::with_patience(PATIENCE));
    CATALOGUE.par_iter().for_each(|routine| {
        for (index, formula) in routine.algorithms.iter().chain(&routine.for_constant).enumerate() {
            let verdict = match are_equal(decider, [formula, &routine.short], routine.lane, Prefix::default()) {
                Ok(Verdict::Unproved(_)) => prove_by_binades(&patient, routine, formula),
                decided => decided,
            };
            tally.record(routine.name, verdict, || format!("{:?}, formula {index}", routine.lane));
        }
    });
    tally.finish("Known functions", 0)
}

/// The highest bits of an argument, and how many they are.
#[derive(Clone, Copy, Default)]
struct Prefix {
    bits: u64,
    length: u32,
}

fn prove_by_binades(decider: &Decider, routine: &Routine, formula: &Formula) -> Result<Verdict> {
    let prove = |prefix| {
        let formula = with_plain_roundings(decider, formula, routine.lane, prefix)?;
        are_equal(decider, [&formula, &routine.short], routine.lane, prefix)
    };
    binades(routine.lane).into_par_iter().map(prove).try_reduce(|| Verdict::Proved, |a, b| Ok(a.max(b)))
}

/// `formula`, with `nearest(abs(x))` for each sum that is proved to be just that. Z3 cannot follow
/// a whole chain of additions at once.
fn with_plain_roundings(decider: &Decider, formula: &Formula, lane: Lane, prefix: Prefix) -> Result<Formula> {
    let Term::Apply(op, operands) = formula.term() else { return Ok(formula.clone()) };
    let plain = |operand| with_plain_roundings(decider, operand, lane, prefix);
    let operands: Vec<_> = operands.iter().map(plain).collect::<Result<_>>()?;
    let formula = Formula::of(*op, &Vec::from_iter(&operands));
    let nearest = Formula::parameter(0, lane).unary(Float::Abs).unary(Float::Nearest);
    let is_nearest = matches!(op, Op::Float(Float::Add, _))
        && are_equal(decider, [&formula, &nearest], lane, prefix)? <= Verdict::Exhausted;
    Ok(if is_nearest { nearest } else { formula })
}

/// Prefixes that cover all floats: one for each sign and exponent at which a float may have both a
/// whole part and a fraction, and few for the others.
fn binades(lane: Lane) -> Vec<Prefix> {
    let digits = if lane == Lane::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
    let mixed = float_bits(lane, 0.125)..float_bits(lane, 2f64.powi(digits as i32));
    let (mut found, mut pending) = (Vec::new(), vec![Prefix::default()]);
    while let Some(prefix @ Prefix { bits, length }) = pending.pop() {
        let rest = lane.ones() >> length;
        let least = bits.unbounded_shl(lane.bits() - length) & !lane.sign_bit();
        if length <= lane.bits() - digits && least < mixed.end && least | rest >= mixed.start {
            pending.extend([0, 1].map(|bit| Prefix { bits: bits << 1 | bit, length: length + 1 }));
        } else {
            found.push(prefix);
        }
    }
    found
}

fn are_equal(decider: &Decider, sides: [&Formula; 2], lane: Lane, prefix: Prefix) -> Result<Verdict> {
    let world = World { graph: &Graph::default(), facts: &[], places: &Places::default() };
    Prover { decider, world }.prove([], &|encoder| {
        let terms = encoder.terms;
        let mut arguments = ["x", "y"].map(|name| encoder.unknown(Unknown::Named(name), 0, lane.bytes()));
        if prefix.length > 0 {
            let low = terms.slice(arguments[0], 0, lane.bits() - prefix.length);
            arguments[0] = terms.join(low, terms.constant(prefix.bits.into(), prefix.length));
        }
        // The second side's first test is taken out of both sides, which may leave them the same.
        let first_test = OnceCell::new();
        sides[1].evaluate(terms, &arguments, &|test| first_test.set(test).ok().and(None));
        let [left, right] = sides.map(|side| {
            let [then, otherwise] = [true, false].map(|holds| {
                side.evaluate(terms, &arguments, &|test| (first_test.get() == Some(&test)).then_some(holds))
            });
            first_test.get().map_or(then, |&test| evaluate(terms, Op::Select(side.ty()), &[then, otherwise, test]))
        });
        vec![Claim { left, right }]
    })
}
