//! In the passes that the count allows, the original would go on after every iteration.

use wasm_simd_opt::ir::semantics::{Domain, Primitive, evaluate};
use wasm_simd_opt::ir::{Int, Lane, Op, Relation, Shape, Sign, Ty};
use wasm_simd_opt::loops::checks::count::MOST_REPEATS;
use wasm_simd_opt::loops::checks::{Action, Count, Literal, Outline};
use wasm_simd_opt::loops::terms::Terms;

use super::Case;
use super::guard::{Guard, Promise, at_most, input, is_made, last_pass, moved, moving, pass};
use crate::goals::encoder::Encoder;

/// A loop that goes on while one number stands in `relation` to another.
#[derive(Clone, Copy, Debug)]
pub struct Counted {
    lane: Lane,
    relation: Relation,
    sign: Sign,
    /// What an iteration adds to each, before the test.
    steps: [i64; 2],
    /// In a pass.
    iterations: i64,
    exit: Exit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Side,
    /// The copy may do the loop's last iteration, and then tests its latch itself.
    Latch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    OnePassMore,
    MarginOneShort,
    /// The counter is taken to start before its limit.
    StartUntested,
    LastLatchUntested,
}

const USUAL: Counted = Counted {
    lane: Lane::I32,
    relation: Relation::Lt,
    sign: Sign::Signed,
    steps: [1, 0],
    iterations: 4,
    exit: Exit::Side,
};

impl Case for Counted {
    type Flaw = Flaw;
    const NAME: &'static str = "count";

    fn all() -> Vec<Counted> {
        let orders = [Relation::Lt, Relation::Le, Relation::Gt, Relation::Ge];
        let tests = orders.into_iter().flat_map(|relation| Sign::BOTH.map(|sign| (relation, sign)));
        let mut cases = Vec::new();
        for (relation, sign) in tests.chain([(Relation::Ne, Sign::Signed)]) {
            for (lane, steps, iterations, exit) in [
                (Lane::I32, [1, 0], 4, Exit::Side),
                (Lane::I32, [-4, 0], 2, Exit::Latch),
                (Lane::I32, [3, 0], 2, Exit::Latch),
                (Lane::I32, [16, 0], 1, Exit::Latch),
                (Lane::I32, [1, -1], 2, Exit::Latch),
                (Lane::I64, [4, 0], 2, Exit::Latch),
                (Lane::I64, [-1, 0], 2, Exit::Side),
            ] {
                cases.push(Counted { lane, relation, sign, steps, iterations, exit });
            }
        }
        cases
    }

    fn flawed() -> Vec<(Counted, Flaw)> {
        vec![
            (USUAL, Flaw::OnePassMore),
            (USUAL, Flaw::MarginOneShort),
            (USUAL, Flaw::StartUntested),
            (Counted { exit: Exit::Latch, ..USUAL }, Flaw::LastLatchUntested),
        ]
    }

    fn guard(&self, flaw: Option<Flaw>) -> Guard {
        let Counted { lane, relation, sign, steps, iterations, exit } = *self;
        let (mut terms, mut outline) = (Terms::new(0), Outline::default());
        let starts = [(); 2].map(|()| input(&mut terms, lane));
        let counters = [0, 1].map(|side| moving(&mut terms, starts[side], steps[side] * iterations));
        let stays = (1..=iterations).map(|done| {
            let [left, right] = [0, 1].map(|side| terms.int_with(Int::Add, counters[side], steps[side] * done));
            Literal { value: terms.compare(relation, sign, left, right), holds: true }
        });
        let stays: Vec<_> = stays.collect();
        let exits: Vec<_> = stays.iter().map(|stays| [stays.negated()].into_iter().collect()).collect();
        let Count { repeats, last_latch } = match exit {
            Exit::Side => Count::of(&mut terms, &exits, &[], false, &mut outline),
            Exit::Latch => Count::of(&mut terms, &[], &stays, true, &mut outline),
        };
        let repeats = repeats.map(|it| terms.int_with(Int::Add, it, (flaw == Some(Flaw::OnePassMore)).into()));
        let spares_last = last_latch.is_some() && flaw != Some(Flaw::LastLatchUntested);
        let mut leaves = if flaw == Some(Flaw::StartUntested) { Vec::new() } else { outline.exits };
        // The weakest test that is emitted for this step: that for a single pass.
        for (_, action, distance) in outline.steps {
            let Action::Enough { margin, .. } = action else { continue };
            let least = terms.number(lane, margin.max(0) - i64::from(flaw == Some(Flaw::MarginOneShort)));
            leaves.push(terms.compare(Relation::Lt, Sign::Unsigned, distance, least));
        }
        let promise = move |encoder: &mut Encoder| {
            let (words, mut promise, mut is_spared) = (encoder.terms, Promise::default(), encoder.terms.constant(0, 1));
            if let Some(repeats) = repeats {
                promise.given.push(is_made(encoder, repeats, lane));
                let count = encoder.value(repeats, Ty::I32);
                promise.then.push(at_most(encoder, count, words.constant(MOST_REPEATS as u128, 32)));
                is_spared = words.equal(pass(encoder, lane), last_pass(encoder, repeats, lane));
            }
            for done in 1..=iterations {
                let sides =
                    [0, 1].map(|side| moved(encoder, starts[side], lane, steps[side] * iterations, steps[side] * done));
                let stays =
                    words.slice(evaluate(words, Op::compare(relation, sign, Shape::Scalar(lane)), &sides), 0, 1);
                let may_end = spares_last && done == iterations;
                promise.then.push(if may_end { words.apply(Primitive::Or, stays, is_spared) } else { stays });
            }
            promise
        };
        Guard { terms, leaves, promise: Box::new(promise) }
    }
}
