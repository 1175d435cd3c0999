//! The conditions under which code runs.

use smallvec::SmallVec;

use crate::engine::context::Expr;
use crate::ir::{Lane, Logic, Op, Relation, Shape, Sign, Value};
use crate::loops::terms::Terms;

/// That an i32 is not zero, or that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Literal {
    pub value: Value,
    pub holds: bool,
}

impl Literal {
    pub fn of(terms: &Terms, value: Value) -> Literal {
        let mut literal = Literal { value, holds: true };
        while let Some(Expr { op: Op::IsZero(Lane::I32), a, .. }) = terms.expr(literal.value) {
            literal = Literal { value: a, holds: !literal.holds };
        }
        literal
    }

    pub fn negated(self) -> Literal {
        Literal { holds: !self.holds, ..self }
    }

    pub fn constant(self, terms: &Terms) -> Option<bool> {
        terms.graph.constant(self.value).map(|bits| (bits != 0) == self.holds)
    }

    /// As a comparison of integers.
    pub fn comparison(self, terms: &mut Terms) -> (Relation, Sign, Value, Value) {
        let (relation, sign, a, b) = match terms.expr(self.value) {
            Some(Expr { op: Op::Compare(relation, sign, Shape::Scalar(_)), a, b, .. }) => (relation, sign, a, b),
            Some(Expr { op: Op::IsZero(lane), a, .. }) => (Relation::Eq, Sign::Signed, a, terms.number(lane, 0)),
            _ => (Relation::Ne, Sign::Signed, self.value, terms.number(Lane::I32, 0)),
        };
        (if self.holds { relation } else { relation.negated() }, sign, a, b)
    }

    /// How often it is taken to hold. An index is nearly always within its table.
    pub fn eighths(self, terms: &Terms) -> i32 {
        const SMALLEST_TABLE: i128 = 256;
        let is_in_range = match terms.expr(self.value) {
            Some(Expr { op: Op::Compare(relation, Sign::Unsigned, _), b, .. })
                if terms.exact(b, Sign::Unsigned) >= Some(SMALLEST_TABLE) =>
            {
                matches!(relation, Relation::Lt | Relation::Le) == self.holds
            }
            _ => return 4,
        };
        if is_in_range { 7 } else { 1 }
    }

    /// As 0 or 1.
    pub fn truth(self, terms: &mut Terms) -> Value {
        let is_comparison = matches!(terms.graph[self.value].op(), Some(Op::Compare(..)));
        match (terms.known(self.value).range(Sign::Unsigned).max <= 1, self.holds) {
            (true, true) => self.value,
            (true, false) if !is_comparison => terms.op(Op::IsZero(Lane::I32), &[self.value]),
            _ => {
                let (relation, sign, a, b) = self.comparison(terms);
                terms.compare(relation, sign, a, b)
            }
        }
    }
}

/// All of these hold. The outermost branch comes first.
pub type Predicate = SmallVec<Literal, 4>;

pub fn with(predicate: &Predicate, literal: Literal) -> Predicate {
    predicate.iter().copied().chain([literal]).collect()
}

/// 1 if all `literals` hold, and 0 otherwise.
pub fn truth(terms: &mut Terms, literals: &[Literal]) -> Value {
    let truths: SmallVec<_, 4> = literals.iter().map(|literal| literal.truth(terms)).collect();
    truths.into_iter().reduce(|a, b| terms.logic(Logic::And, a, b)).unwrap_or_else(|| terms.number(Lane::I32, 1))
}

/// For two paths that exclude each other: a literal that holds on the first and not on the second, and the
/// predicate of either.
pub fn either(terms: &mut Terms, first: &Predicate, second: &Predicate) -> (Literal, Predicate) {
    let shared = first.iter().zip(second).take_while(|(a, b)| a == b).count();
    let mut predicate = Predicate::from(&first[..shared]);
    let (first, second) = (&first[shared..], &second[shared..]);
    let mut whole = |literals| {
        let value = truth(terms, literals);
        Literal::of(terms, value)
    };
    let (choice, alternatives) = match (first, second) {
        ([a], [b]) if *a == b.negated() => return (*a, predicate),
        ([a, ..], [b, ..]) if *a == b.negated() => {
            // a or (not a and c) = a or c
            let tail = |own: usize, other: usize| usize::from(other == 1 && own > 1);
            (*a, [&first[tail(first.len(), second.len())..], &second[tail(second.len(), first.len())..]])
        }
        _ => (whole(first), [first, second]),
    };
    let [a, b] = alternatives.map(|literals| truth(terms, literals));
    predicate.push(Literal { value: terms.logic(Logic::Or, a, b), holds: true });
    (choice, predicate)
}
