//! Tests on counters that come out alike until the last few iterations: the length of a chunk, an index that is held
//! within its row, the step of an inclusive range. A copy takes the outcome for granted, and leaves before it changes.
//! What depends on them then moves by a constant step.

use super::predicate::{self, Literal};
use super::{Path, Trace};
use crate::ir::{Int, Lane, Op, Shape, Site, Value};

/// A comparison or a select on counters, as one iteration has computed it.
#[derive(Clone, Copy)]
pub struct CounterTest {
    site: Site,
    result: Value,
    /// Of a select: its value where the condition holds.
    first_arm: Option<Value>,
}

impl Trace<'_> {
    /// The value of the instruction at `site`, which is in the region itself.
    pub(super) fn steadied(&mut self, path: &Path, site: Site, op: Op, args: &[Value]) -> Value {
        let is_select = matches!(op, Op::Select(_));
        let Some(&holds) = self.lessons.steady.get(&site) else {
            let result = self.operation(&path.predicate, op, args);
            let lineage = self.terms.lineage(result);
            let is_test = is_select || matches!(op, Op::Compare(_, _, Shape::Scalar(_)));
            if is_test && lineage.carried != 0 && !lineage.varies && self.open.is_empty() {
                self.counter_tests.push(CounterTest { site, result, first_arm: is_select.then_some(args[0]) });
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
        for CounterTest { site, result, first_arm } in std::mem::take(&mut self.counter_tests) {
            let Some(expr) = self.terms.expr(result).filter(|_| indices.contains(&result)) else { continue };
            let [counter, limit] = if self.terms.is_invariant(expr.a) { [expr.b, expr.a] } else { [expr.a, expr.b] };
            let holds = match (expr.op, first_arm) {
                _ if !self.terms.is_invariant(limit) => None,
                (Op::Int(Int::Min(_), _), Some(first)) => rises(self, counter).map(|rises| rises == (first == counter)),
                // A rising index starts below its lower limit, so there the copy would leave at once.
                (Op::Int(Int::Max(_), _), Some(first)) => {
                    (rises(self, counter) == Some(false)).then_some(first == counter)
                }
                (Op::Compare(..), None) => [true, false].into_iter().find(|&holds| self.leaves_unless(result, holds)),
                _ => None,
            };
            self.lessons.steady.extend(holds.map(|holds| (site, holds)));
        }
        self.lessons.steady.len() > before
    }

    /// Whether the loop ends anyway once `test` has another outcome.
    fn leaves_unless(&mut self, value: Value, holds: bool) -> bool {
        let other = Literal { value, holds: !holds }.truth(self.terms);
        self.exits.iter().any(|exit| matches!(exit[..], [taken] if taken.truth(self.terms) == other))
    }
}
