//! Exits that compare a counter with a limit need no test in the loop. They bound the number of passes instead.

use crate::analysis::affine::Affine;
use crate::ir::{Int, Lane, Relation, Sign, Value};
use crate::loops::terms::Terms;
use crate::loops::trace::predicate::Literal;

/// A copy makes at most one pass more than this. What remains is the original's.
pub const MOST_REPEATS: i64 = i32::MAX as i64;
const LONGEST_STEP: i64 = 1 << 20;

/// Pass `p` takes none of some exits while `distance >= margin + p * step`, as an unsigned number.
#[derive(Clone, Copy)]
pub struct Bound {
    pub distance: Value,
    pub margin: i64,
    pub step: i64,
}

impl Bound {
    /// How often a pass can follow the first, given that the first can run. An i32.
    pub fn repeats(self, terms: &mut Terms) -> Value {
        let room = terms.int_with(Int::Add, self.distance, -self.margin);
        let repeats = terms.quotient(room, self.step);
        let limited = terms.int_with(Int::Min(Sign::Unsigned), repeats, MOST_REPEATS);
        terms.resized(limited, Lane::I32)
    }
}

/// The loop goes on while `left` stands in `relation` to `right`. That is `Ne`, `Lt` or `Le`.
#[derive(Clone)]
struct Test {
    relation: Relation,
    sign: Sign,
    lane: Lane,
    left: Affine,
    right: Affine,
}

/// Tests that differ only in the constants of their counters, as those of successive iterations do.
pub struct Family {
    tests: Vec<Test>,
    /// What a pass adds to each side.
    steps: [i64; 2],
}

impl Family {
    /// The family of the exit that is taken unless `stays`, if it compares a counter with a limit.
    pub fn of(terms: &mut Terms, stays: Literal) -> Option<Family> {
        let (relation, sign, a, b) = stays.comparison(terms);
        let lane = terms.lane(a);
        let (relation, left, right) = match relation {
            Relation::Ne => (relation, terms.difference(a, b), Affine::default()),
            Relation::Lt | Relation::Le => (relation, terms.sum(a), terms.sum(b)),
            Relation::Gt | Relation::Ge => (relation.mirrored(), terms.sum(b), terms.sum(a)),
            Relation::Eq => return None,
        };
        let steps = [terms.step(&left, lane)?, terms.step(&right, lane)?];
        let is_simple = steps.contains(&0) || steps[0] > 0 && steps[1] < 0;
        (steps != [0; 2] && is_simple && steps.iter().all(|step| step.unsigned_abs() <= LONGEST_STEP as u64))
            .then(|| Family { tests: vec![Test { relation, sign, lane, left, right }], steps })
    }

    /// Takes in the one test of `other` if it belongs.
    pub fn absorb(&mut self, other: &Family) -> bool {
        let (own, new) = (&self.tests[0], &other.tests[0]);
        let sides = [(&own.left, &new.left), (&own.right, &new.right)];
        let shifts =
            sides.map(|(own_side, new_side)| own.lane.signed(new_side.constant.wrapping_sub(own_side.constant)));
        let is_near = |side: usize| shifts[side].unsigned_abs() <= 2 * self.steps[side].unsigned_abs();
        // Where both sides move, they must close in on each other together.
        let is_in_step = self.steps.contains(&0) || shifts[0] >= 0 && shifts[1] <= 0;
        let belongs = (own.relation, own.sign, own.lane) == (new.relation, new.sign, new.lane)
            && sides.iter().all(|(own_side, new_side)| own_side.terms == new_side.terms)
            && is_near(0)
            && is_near(1)
            && is_in_step;
        self.tests.extend(belongs.then(|| new.clone()));
        belongs
    }

    /// The bound, and a condition on which it does not hold. The last `spared` part of a pass needs no test.
    pub fn bound(&self, terms: &mut Terms, spared: Option<usize>) -> (Bound, Option<Value>) {
        let Test { relation, sign, lane, .. } = self.tests[0];
        let closing = self.steps[0] - self.steps[1];
        // How far each test is ahead of the first, in the direction in which the counter moves.
        let lead = |test: &Test| {
            let gap = |test: &Test| test.left.constant.wrapping_sub(test.right.constant);
            lane.signed(gap(test).wrapping_sub(gap(&self.tests[0]))) * closing.signum()
        };
        let earliest = self.tests.iter().min_by_key(|test| lead(test)).unwrap_or(&self.tests[0]);
        let spread = self.tests.iter().map(lead).max().unwrap_or(0) - lead(earliest);
        // Only if the tests are evenly spaced does one step less spare just the last, and leave it to the next pass.
        let spacing = spared.map(|parts| (parts, closing.abs() / parts as i64)).filter(|&(parts, spacing)| {
            spacing * parts as i64 == closing.abs()
                && self.tests.iter().map(lead).eq((0..parts as i64).map(|part| part * spacing))
        });
        let spread = spread - spacing.map_or(0, |(_, spacing)| spacing);
        let [left, right] = [&earliest.left, &earliest.right].map(|side| terms.start(side, lane));
        let (least, greatest) = lane.limits(sign);
        let (from, to, is_strict) = match relation {
            _ if closing > 0 => (left, right, relation != Relation::Le),
            Relation::Ne => (right, left, true),
            // The sides move apart, so the test holds until one of them wraps.
            _ if self.steps[0] < 0 => (terms.number(lane, least as i64), left, false),
            _ => (right, terms.number(lane, greatest as i64), false),
        };
        let distance = terms.difference(to, from);
        let bound = Bound {
            distance: terms.total(&distance, lane),
            margin: spread + i64::from(is_strict),
            step: closing.abs(),
        };
        (bound, (relation != Relation::Ne).then(|| terms.compare(relation.negated(), sign, left, right)))
    }
}

/// What `value` is in the pass after so many `repeats`, if it moves by a constant step.
pub fn in_pass(terms: &mut Terms, value: Value, repeats: Value) -> Option<Value> {
    if terms.is_invariant(value) {
        return Some(value);
    }
    let lane = terms.ty(value).integer_lane()?;
    let sum = terms.sum(value);
    let (step, repeats) = (terms.step(&sum, lane)?, terms.resized(repeats, lane));
    let (start, moved) = (terms.start(&sum, lane), terms.times(repeats, step));
    Some(terms.int(Int::Add, start, moved))
}
