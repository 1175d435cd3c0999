//! Tests on counters that come out alike until the last few iterations: the length of a chunk, an index that is held
//! within its row, the step of an inclusive range. A copy takes the outcome for granted, and leaves before it changes.
//! What depends on them then moves by a constant step.
//!
//! Others come out otherwise only now and then: at the left edge of a row, or where a position wraps round. Those are
//! taken for granted only by a copy that the loop enters again after each of its own iterations.

use super::predicate::{self, Literal};
use super::{Path, Trace};
use crate::analysis::affine::Atom;
use crate::ir::{Int, Lane, Op, Relation, Shape, Site, Value};
use crate::loops::skeleton::PASS;

/// A comparison or a select on counters, as one iteration has computed it.
#[derive(Clone, Copy)]
pub struct CounterTest {
    site: Site,
    result: Value,
    condition: Value,
    /// Of a select.
    arms: Option<[Value; 2]>,
}

/// The usual outcome of a test.
enum Outcome {
    UntilTheEnd(bool),
    Mostly(bool),
}

/// A rising index passes a limit up to this at once.
const NEAREST_LIMIT: i128 = 16;

impl Trace<'_> {
    /// The value of the instruction at `site`, which is in the region itself.
    pub(super) fn steadied(&mut self, path: &Path, site: Site, op: Op, args: &[Value]) -> Value {
        let is_select = matches!(op, Op::Select(_));
        let Some(&holds) = self.lessons.steady.get(&site) else {
            let result = self.operation(&path.predicate, op, args);
            let lineage = self.terms.lineage(result);
            let is_test = is_select || matches!(op, Op::Compare(_, _, Shape::Scalar(_)));
            if is_test && lineage.carried != 0 && !lineage.varies && self.open.is_empty() {
                let (condition, arms) = if is_select { (args[2], Some([args[0], args[1]])) } else { (result, None) };
                self.counter_tests.push(CounterTest { site, result, condition, arms });
            }
            return result;
        };
        let condition = if is_select { args[2] } else { self.terms.op(op, args) };
        let changes = predicate::truth(self.terms, &[Literal { value: condition, holds: !holds }]);
        self.leave_if(&path.predicate, changes);
        if is_select { args[usize::from(!holds)] } else { self.terms.number(Lane::I32, holds.into()) }
    }

    /// Learns the outcome of the tests that are among `indices`, and returns whether there were any. `rises` says
    /// which way a counter moves.
    pub fn learn_steady_tests(&mut self, indices: &[Value], rises: impl Fn(&mut Self, Value) -> Option<bool>) -> bool {
        let before = self.lessons.steady.len();
        for test in std::mem::take(&mut self.counter_tests).into_iter().filter(|test| indices.contains(&test.result)) {
            let holds = match self.outcome(test, &rises) {
                Some(Outcome::UntilTheEnd(holds)) => Some(holds),
                Some(Outcome::Mostly(holds)) => {
                    self.lessons.would_reenter = true;
                    self.subject.reenters.then_some(holds)
                }
                None => None,
            };
            self.lessons.steady.extend(holds.map(|holds| (test.site, holds)));
        }
        self.lessons.steady.len() > before
    }

    fn outcome(&mut self, test: CounterTest, rises: impl Fn(&mut Self, Value) -> Option<bool>) -> Option<Outcome> {
        if let Some(holds) = [true, false].into_iter().find(|&holds| self.leaves_unless(test.condition, holds)) {
            return Some(Outcome::UntilTheEnd(holds));
        }
        let (relation, sign, a, b) = Literal { value: test.condition, holds: true }.comparison(self.terms);
        let [counter, limit] = if self.terms.is_invariant(a) { [b, a] } else { [a, b] };
        let sum = self.terms.sum(counter);
        let is_local = |atom| matches!(atom, Atom::Lane(value, _) if self.terms.graph[value].is_phi());
        let is_linear = self.terms.split(&sum, PASS).1.terms.iter().all(|term| is_local(term.0));
        (is_linear && self.terms.is_invariant(limit)).then_some(())?;
        if relation.is_equality() {
            return Some(Outcome::Mostly(relation == Relation::Ne));
        }
        let picks_counter = test.arms?.iter().position(|&arm| arm == counter)? == 0;
        let is_near = self.terms.exact(limit, sign).is_some_and(|limit| limit <= NEAREST_LIMIT);
        Some(match self.terms.graph[test.result].op() {
            Some(Op::Int(Int::Min(_), _)) if !rises(self, counter)? => Outcome::UntilTheEnd(!picks_counter),
            Some(Op::Int(Int::Min(_), _)) if is_near => Outcome::Mostly(!picks_counter),
            Some(Op::Int(Int::Min(_), _)) => Outcome::UntilTheEnd(picks_counter),
            Some(Op::Int(Int::Max(_), _)) if !rises(self, counter)? => Outcome::UntilTheEnd(picks_counter),
            _ => Outcome::Mostly(picks_counter),
        })
    }

    /// Whether the loop ends anyway once `test` has another outcome.
    fn leaves_unless(&mut self, value: Value, holds: bool) -> bool {
        let other = Literal { value, holds: !holds }.truth(self.terms);
        self.exits.iter().any(|exit| matches!(exit[..], [taken] if taken.truth(self.terms) == other))
    }
}
