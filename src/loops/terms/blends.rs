//! The range of a blend, `x * w + y * (k - w)`. Its two products are never both large, so it needs half the bits that
//! their ranges add up to, which often decides between lanes of 16 bits and of 32.

use smallvec::SmallVec;

use super::Terms;
use crate::analysis::Range;
use crate::engine::context::Expr;
use crate::ir::{Int, Lane, Logic, Op, Shape, Sign, Ty, Value};

const ADD: Op = Op::Int(Int::Add, Shape::Scalar(Lane::I32));
const MUL: Op = Op::Int(Int::Mul, Shape::Scalar(Lane::I32));

impl Terms {
    /// Numbers of which one has the low bits of `sum`, if that adds up a blend and up to two more terms.
    pub(super) fn blend_range(&self, sum: Value) -> Option<Range> {
        let split = |value: Value| self.expr(value).filter(|expr| expr.op == ADD).map(|expr| [expr.a, expr.b]);
        let parts = |value: Value| split(value).map_or(SmallVec::<_, 2>::from([value]), SmallVec::from);
        let addends: SmallVec<_, 4> = split(sum)?.into_iter().flat_map(parts).collect();
        let pairs = (0..addends.len()).flat_map(|first| (0..addends.len()).map(move |second| (first, second)));
        pairs.filter(|(first, second)| first != second).find_map(|(first, second)| {
            let blend = self.blend(addends[first], addends[second])?;
            let others = addends.iter().enumerate().filter(|&(index, _)| index != first && index != second);
            Some(others.fold(blend, |total, (_, &other)| total.plus(self.known(other).tightest())))
        })
    }

    fn blend(&self, first: Value, second: Value) -> Option<Range> {
        let products = |value: Value| self.orders(value).filter(|expr| expr.op == MUL);
        products(first).find_map(|Expr { a: x, b: weight, .. }| {
            products(second).find_map(|Expr { a: y, b: rest, .. }| {
                let whole = self.complement(weight, rest)?;
                let blended = self.known(x).range(Sign::Signed).hull(self.known(y).range(Sign::Signed));
                Some(blended.times(Range::new(whole, whole)))
            })
        })
    }

    /// The constant that `weight` and `rest` add up to, if neither is negative.
    fn complement(&self, weight: Value, rest: Value) -> Option<i128> {
        let whole = match self.expr(rest)? {
            Expr { op: Op::Int(Int::Sub, _), a, b, .. } if b == weight => self.exact(a, Sign::Signed)?,
            Expr { op: Op::Logic(Logic::Xor, Ty::I32), a, b, .. } if a == weight => {
                self.exact(b, Sign::Signed).filter(|ones| (ones + 1).count_ones() == 1)?
            }
            _ => return None,
        };
        let weights = self.known(weight).range(Sign::Signed);
        (weights.min >= 0 && weights.max <= whole).then_some(whole)
    }
}
