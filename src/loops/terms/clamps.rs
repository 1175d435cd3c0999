//! Clamps that are spelled as a test for being in range, such as `x & ~255 ? ~x >> 31 : x`. Many are clamps only in
//! the bytes that get stored. Whatever the spelling, the term is evaluated for the numbers below, in and above the
//! range.

use smallvec::SmallVec;

use super::Terms;
use crate::analysis::transfer::result_facts;
use crate::analysis::{Facts, Known, Range};
use crate::engine::context::Expr;
use crate::ir::{Int, Lane, Logic, NodeKind, Op, Relation, Shape, Sign, Ty, Value};

const DEEPEST: u32 = 4;

impl Terms {
    /// A term with the same low `lane` as the scalar `value`.
    pub fn low_lane(&mut self, value: Value, lane: Lane) -> Value {
        let Some(Expr { op: Op::Select(Ty::I32), a, b, .. }) = self.expr(value) else { return value };
        let unlimited = |arm: Value| self.limited(arm).map_or(arm, |extreme| extreme.a);
        let mut ranges = [a, b, unlimited(a), unlimited(b)]
            .into_iter()
            .flat_map(|x| Sign::BOTH.map(|sign| (x, Range::of(lane, sign))));
        let is_clamp = |&(x, range): &(Value, Range)| {
            let all = self.known(x).range(Sign::Signed);
            let gives = |numbers: Range, limit: i128| {
                numbers.min > numbers.max
                    || self.given(self.arm(value, x, numbers), x, numbers, DEEPEST).exactly(lane.ones().into())
                        == Some(limit as u128 & u128::from(lane.ones()))
            };
            self.arm(value, x, range) == x
                && gives(Range::new(all.min, range.min - 1), range.min)
                && gives(Range::new(range.max + 1, all.max), range.max)
        };
        let Some((x, range)) = ranges.find(|found| lane <= Lane::I16 && is_clamp(found)) else { return value };
        self.clamped(x, range)
    }

    /// The signed `value`, brought into `range`.
    pub fn clamped(&mut self, value: Value, range: Range) -> Value {
        let raised = self.int_with(Int::Max(Sign::Signed), value, range.min as i64);
        self.int_with(Int::Min(Sign::Signed), raised, range.max as i64)
    }

    /// The expression of `value`, if that is a minimum or a maximum with a constant.
    fn limited(&self, value: Value) -> Option<Expr> {
        self.expr(value)
            .filter(|expr| matches!(expr.op, Op::Int(Int::Min(_) | Int::Max(_), _)) && self.graph.is_literal(expr.b))
    }

    /// What `value` comes to, past the selects and limits that are decided for `x` in `numbers`.
    fn arm(&self, mut value: Value, x: Value, numbers: Range) -> Value {
        while let Some(Expr { op, a, b, c }) = self.expr(value).filter(|_| value != x) {
            let compared = |relation, sign| {
                let [a, b] = [a, b].map(|side| self.given(side, x, numbers, DEEPEST).lane(Lane::I32, 0).range(sign));
                a.compared(relation, b)
            };
            let is_first = match op {
                Op::Select(_) => self.truth(c, x, numbers, DEEPEST),
                Op::Int(Int::Min(sign), _) => compared(Relation::Le, sign),
                Op::Int(Int::Max(sign), _) => compared(Relation::Ge, sign),
                _ => None,
            };
            let Some(is_first) = is_first else { break };
            value = if is_first { a } else { b };
        }
        value
    }

    fn truth(&self, condition: Value, x: Value, numbers: Range, depth: u32) -> Option<bool> {
        let range = |value, sign| self.given(value, x, numbers, depth).lane(Lane::I32, 0).range(sign);
        match self.expr(condition)? {
            Expr { op: Op::Compare(relation, sign, Shape::Scalar(Lane::I32)), a, b, .. } => {
                range(a, sign).compared(relation, range(b, sign))
            }
            // The high bits of a number are not all zero unless it is small.
            Expr { op: Op::Logic(Logic::And, Ty::I32), a, b, .. } => {
                let first_large = Some(-self.exact(b, Sign::Signed)?).filter(|&n| n > 0 && n.count_ones() == 1)?;
                range(a, Sign::Unsigned).compared(Relation::Ge, Range::new(first_large, first_large))
            }
            _ => None,
        }
    }

    /// The numbers that `value` has for `x` in `numbers`, if `x` is that plus a constant.
    fn before_adding(&self, x: Value, numbers: Range, value: Value) -> Option<Range> {
        let sum = self.expr(x).filter(|sum| sum.op == Op::Int(Int::Add, Shape::Scalar(Lane::I32)) && sum.a == value)?;
        let added = self.exact(sum.b, Sign::Signed)?;
        Some(numbers.map(|number| number - added)).filter(|before| before.fits(Lane::I32, Sign::Signed))
    }

    /// The facts of `value`, for `x` in `numbers`.
    fn given(&self, value: Value, x: Value, numbers: Range, depth: u32) -> Facts {
        let node = &self.graph[value];
        let within =
            |numbers| Facts::from_lanes(Shape::Scalar(Lane::I32), true, |_| Known::from_range(Lane::I32, numbers));
        match node.kind {
            _ if value == x => within(numbers),
            // Compilers move the last addition past the test.
            _ if let Some(before) = self.before_adding(x, numbers, value) => within(before),
            _ if depth == 0 => *self.facts(value),
            NodeKind::Op(Op::Compare(..)) if let Some(holds) = self.truth(value, x, numbers, depth - 1) => {
                Facts::constant(Ty::I32, holds.into())
            }
            NodeKind::Op(_) => {
                let args: SmallVec<_, 3> =
                    node.args.iter().map(|&arg| self.given(arg, x, numbers, depth - 1)).collect();
                result_facts(&node.kind, &SmallVec::<_, 3>::from_iter(&args))
            }
            _ => *self.facts(value),
        }
    }
}
