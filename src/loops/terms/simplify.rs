//! One spelling for scalar terms. Minima, maxima and absolute values become operations of their own, as in vectors.

use smallvec::SmallVec;

use super::Terms;
use crate::engine::context::Expr;
use crate::ir::concrete::evaluate;
use crate::ir::{Conversion, Int, Lane, Logic, Op, Relation, Shape, Shift, Sign, Ty, Value};

const DEEPEST_TEST: u32 = 4;

impl Terms {
    /// A simpler term that equals `expr`.
    pub(super) fn simplified(&mut self, expr: Expr) -> Option<Value> {
        let Expr { op, a, b, c } = expr;
        let args = &[a, b, c][..op.arity()];
        if let Op::Select(_) = op {
            return self.simplified_select(c, a, b);
        }
        if op.arity() == 0 || !op.result().is_integer() || !op.operand(0).is_integer() {
            return None;
        }
        if let Some(bits) = args.iter().map(|&arg| self.graph.constant(arg)).collect::<Option<SmallVec<_, 2>>>() {
            return Some(self.constant(op.result(), evaluate(op, &bits)));
        }
        if self.graph.is_literal(a)
            && let Some(commuted) = expr.commuted()
        {
            return Some(self.op(commuted.op, &[b, a]));
        }
        let literal = self.exact(b, Sign::Signed).map(|number| number as i64);
        match (op, literal) {
            (Op::Int(Int::Add, _) | Op::Shift(..) | Op::Logic(Logic::Xor, _), Some(0)) => Some(a),
            (Op::Shift(kind @ Shift::Right(_), Shape::Scalar(Lane::I32)), Some(count @ 1..32))
                if let Some((index, offset)) = self.past_aligned_index(a) =>
            {
                let shifted = self.shifted(kind, index, count);
                Some(self.int_with(Int::Add, shifted, offset >> count))
            }
            (Op::Shift(Shift::Right(sign), Shape::Scalar(Lane::I32)), Some(count @ 2..16)) => {
                self.rounded_in_steps(a, sign, count)
            }
            (Op::Shift(Shift::Right(Sign::Unsigned), Shape::Scalar(Lane::I64)), Some(count @ 1..64)) => {
                self.division(a, count as u32)
            }
            (Op::Convert(Conversion::Bits(_), Shape::Scalar(Lane::I32), Lane::I64), _) => self.unextended(a),
            // Compilers clear the bits of a constant that are shifted out, and so hide that an xor negates.
            (Op::Shift(Shift::Left, Shape::Scalar(Lane::I32)), Some(count @ 1..32)) if !self.lineage(a).varies => {
                let flip = self.expr(a).filter(|flip| flip.op == Op::Logic(Logic::Xor, Ty::I32))?;
                let bits = self.exact(flip.b, Sign::Signed).filter(|bits| bits >> (31 - count) == 1)? as i64;
                let whole = self.number(Lane::I32, bits | -1 << (32 - count));
                let flipped = self.logic(Logic::Xor, flip.a, whole);
                Some(self.op(op, &[flipped, b]))
            }
            (Op::Int(Int::Mul, _), Some(1)) => Some(a),
            (Op::Int(Int::Sub, _), Some(number)) => Some(self.int_with(Int::Add, a, number.wrapping_neg())),
            (Op::Int(Int::Add, _), Some(number)) => {
                let inner = self.expr(a).filter(|inner| inner.op == op)?;
                let earlier = self.exact(inner.b, Sign::Signed)? as i64;
                Some(self.int_with(Int::Add, inner.a, number.wrapping_add(earlier)))
            }
            (Op::Logic(Logic::And, Ty::I32), Some(bits)) if let Some((index, offset)) = self.past_aligned_index(a) => {
                let masked = self.logic(Logic::And, index, b);
                Some(self.int_with(Int::Add, masked, offset & bits))
            }
            (Op::Logic(Logic::And, ty), Some(bits)) => {
                let is_within = |value: Value| !(self.facts(value).zeros | bits as u128) & ty.all_bits() == 0;
                if is_within(a) {
                    return Some(a);
                }
                // !x & 255 = x ^ 255 for a byte
                let flip = self.expr(a).filter(|flip| flip.op == Op::Logic(Logic::Xor, ty) && is_within(flip.a))?;
                let flipped = self.constant(ty, self.graph.constant(flip.b)? & bits as u128);
                Some(self.logic(Logic::Xor, flip.a, flipped))
            }
            // Compilers spell i + 1 as i | 1 where i is even, in some lanes and not in others.
            (Op::Logic(Logic::Or, ty), Some(bits)) => {
                let is_sum = bits as u128 & !self.facts(a).zeros & ty.all_bits() == 0;
                (is_sum && ((0..=0xff).contains(&bits) || !self.lineage(a).varies)).then(|| self.int(Int::Add, a, b))
            }
            // And they spell -1 - i as !i, and -2 - i as i ^ -2.
            (Op::Logic(Logic::Xor, ty), Some(bits)) if !self.lineage(a).varies => {
                (!(bits as u128 | self.facts(a).zeros) & ty.all_bits() == 0).then(|| self.int(Int::Sub, b, a))
            }
            (Op::Convert(Conversion::SignExtendInPlace, _, from), _) => {
                self.known(a).fits(from, Sign::Signed).then_some(a)
            }
            // Once every reader limits it, the rules can truncate as signed, which takes half as long.
            (Op::Compare(_, Sign::Unsigned, _), Some(limit @ 0..=0xff_ffff))
                if matches!(self.graph[a].op(), Some(Op::Convert(Conversion::TruncSat(Sign::Unsigned), ..))) =>
            {
                let limited = self.int_with(Int::Min(Sign::Unsigned), a, limit + 1);
                Some(self.op(op, &[limited, b]))
            }
            (Op::Compare(relation, sign, _), _) => {
                self.decided(relation, sign, a, b).map(|holds| self.number(Lane::I32, holds.into()))
            }
            (Op::Int(kind @ (Int::Min(sign) | Int::Max(sign)), _), _) => {
                let is_less = self.decided(Relation::Le, sign, a, b)?;
                Some(if is_less == (kind == Int::Min(sign)) { a } else { b })
            }
            (Op::Int(Int::Sub, _) | Op::Logic(Logic::Xor, _), None) => self.absolute_by_logic(expr),
            _ => None,
        }
    }

    /// The operands of `sum`, if it adds a constant to an index within bits that are zero there.
    fn past_aligned_index(&self, sum: Value) -> Option<(Value, i64)> {
        let Expr { a, b, .. } = self.expr(sum).filter(|sum| sum.op == Op::Int(Int::Add, Shape::Scalar(Lane::I32)))?;
        let (offset, alignment) = (self.exact(b, Sign::Signed)? as i64, self.facts(a).zeros.trailing_ones().min(31));
        (!self.lineage(a).varies && (0..1 << alignment).contains(&offset)).then_some((a, offset))
    }

    /// (x + c * 2^j) >> k = ((x >> j) + c) >> (k - j), where only the sum would need more than 16 bits
    fn rounded_in_steps(&mut self, sum: Value, sign: Sign, count: i64) -> Option<Value> {
        let Expr { a: x, b, .. } =
            self.expr(sum).filter(|sum| sum.op == Op::Int(Int::Add, Shape::Scalar(Lane::I32)))?;
        let bias = self.exact(b, Sign::Signed).filter(|bias| (1..1 << 15).contains(bias))? as i64;
        let (first, known) = (count.min(bias.trailing_zeros().into()), self.known(x));
        let narrow = Sign::BOTH.into_iter().find(|&own| known.range(sign).fits(Lane::I16, own))?;
        let is_needless = Sign::BOTH.into_iter().any(|own| self.known(sum).fits(Lane::I16, own));
        (first > 0 && !is_needless && (sign == Sign::Signed || narrow == sign || known.is_non_negative())).then(|| {
            let halved = self.shifted(Shift::Right(sign), x, first);
            let raised = self.int_with(Int::Add, halved, bias >> first);
            self.shifted(Shift::Right(sign), raised, count - first)
        })
    }

    /// The i32 that the i64 `value` is the unsigned extension of.
    fn unextended(&self, value: Value) -> Option<Value> {
        let extend = Op::Convert(Conversion::Bits(Sign::Unsigned), Shape::Scalar(Lane::I64), Lane::I32);
        self.expr(value).filter(|expr| expr.op == extend).map(|expr| expr.a)
    }

    /// (x * m) >> k = x / d in 64 bits, where m is 2^k / d rounded up, and x is too small for the error to show
    fn division(&mut self, product: Value, count: u32) -> Option<Value> {
        let Expr { a, b, .. } = self.expr(product).filter(|expr| matches!(expr.op, Op::Int(Int::Mul, _)))?;
        let (x, factor) = (self.unextended(a)?, self.exact(b, Sign::Unsigned).filter(|m| (1..1 << 32).contains(m))?);
        let divisor = ((1 << count) + factor - 1) / factor;
        let error = (factor * divisor - (1 << count)) * self.known(x).range(Sign::Unsigned).max;
        (error < 1 << count && (3..1 << 31).contains(&divisor)).then(|| {
            let quotient = self.int_with(Int::Div(Sign::Unsigned), x, divisor as i64);
            self.resized(quotient, Lane::I64)
        })
    }

    /// How a comparison comes out, if it always does so.
    fn decided(&mut self, relation: Relation, sign: Sign, a: Value, b: Value) -> Option<bool> {
        if relation.is_equality()
            && !self.lineage(a).varies
            && let Some(difference) = self.difference(a, b).exact()
        {
            return Some((difference == 0) == (relation == Relation::Eq));
        }
        self.known(a).range(sign).compared(relation, self.known(b).range(sign))
    }

    /// With m = x >> 31: (x ^ m) - m = (x + m) ^ m = abs(x)
    fn absolute_by_logic(&mut self, expr: Expr) -> Option<Value> {
        let lane = self.lane(expr.a);
        let (shape, orders) = (Shape::Scalar(lane), [Some(expr), expr.commuted()]);
        let inner_op = match expr.op {
            Op::Int(..) => Op::Logic(Logic::Xor, lane.scalar()),
            _ => Op::Int(Int::Add, shape),
        };
        let x = orders.into_iter().flatten().find_map(|Expr { a, b: mask, .. }| {
            let sign = self.expr(mask).filter(|sign| sign.op == Op::Shift(Shift::Right(Sign::Signed), shape))?;
            let is_sign = self.exact(sign.b, Sign::Signed) == Some((lane.bits() - 1).into());
            (is_sign && self.orders(a).any(|inner| inner == Expr::new(inner_op, &[sign.a, mask]))).then_some(sign.a)
        })?;
        Some(self.op(Op::Int(Int::Abs, shape), &[x]))
    }

    fn simplified_select(&mut self, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
        if let Some(bits) = self.graph.constant(condition).or((then == otherwise).then_some(0)) {
            return Some(if bits == 0 { otherwise } else { then });
        }
        let arm = |value: Value, holds: bool| match self.expr(value) {
            Some(Expr { op: Op::Select(_), a, b, c }) if c == condition => Some(if holds { a } else { b }),
            _ => None,
        };
        if let (inner_then, inner_otherwise) = (arm(then, true), arm(otherwise, false))
            && inner_then.or(inner_otherwise).is_some()
        {
            return Some(self.select(condition, inner_then.unwrap_or(then), inner_otherwise.unwrap_or(otherwise)));
        }
        // Compilers write a zero for a value on the paths where a test has shown it to be one.
        if self.graph.constant(otherwise) == Some(0) && self.is_zero_unless(condition, then, DEEPEST_TEST) {
            return Some(then);
        }
        let test = self.expr(condition)?;
        if test.op == Op::IsZero(Lane::I32) {
            return Some(self.select(test.a, otherwise, then));
        }
        let Op::Compare(relation, sign, shape) = test.op else { return None };
        let negated = Expr { op: Op::Compare(relation.negated(), sign, shape), ..test };
        let readings = [(test, then, otherwise), (negated, otherwise, then)];
        readings.into_iter().filter(|_| shape.ty() == self.ty(then)).collect::<SmallVec<_, 2>>().into_iter().find_map(
            |(test, then, otherwise)| {
                let mut orders = [Some(test), test.commuted()].into_iter().flatten();
                orders.find_map(|test| {
                    self.extreme(test, then, otherwise).or_else(|| self.absolute(test, then, otherwise))
                })
            },
        )
    }

    /// Whether `value` is zero whenever `condition` is.
    fn is_zero_unless(&self, condition: Value, value: Value, depth: u32) -> bool {
        let is_part = |part: Value| depth > 0 && self.is_zero_unless(part, value, depth - 1);
        let keeps_its_bits = |mask: u128| !(self.facts(value).zeros | mask) & Ty::I32.all_bits() == 0;
        condition == value
            || match self.expr(condition) {
                Some(Expr { op: Op::Logic(Logic::Or, Ty::I32), a, b, .. }) => is_part(a) || is_part(b),
                Some(Expr { op: Op::Logic(Logic::And, Ty::I32), a, b, .. }) => {
                    let is_operand =
                        self.orders(a).any(|inner| inner.op == Op::Logic(Logic::Or, Ty::I32) && inner.a == value);
                    is_operand && self.graph.constant(b).is_some_and(keeps_its_bits)
                }
                _ => false,
            }
    }

    /// x < y ? x : y = min(x, y). The first arm may have x within a limit on the other side.
    fn extreme(&mut self, test: Expr, kept: Value, limit: Value) -> Option<Value> {
        let Op::Compare(relation, sign, shape) = test.op else { return None };
        let (kind, opposite, slack) = match relation {
            Relation::Lt => (Int::Min(sign), Int::Max(sign), 1),
            Relation::Le => (Int::Min(sign), Int::Max(sign), -1),
            Relation::Gt => (Int::Max(sign), Int::Min(sign), -1),
            Relation::Ge => (Int::Max(sign), Int::Min(sign), 1),
            _ => return None,
        };
        let number = |value| self.exact(value, sign);
        // x < 256 ? x : 255 is a minimum too.
        (test.b == limit || number(test.b)? - number(limit)? == slack).then_some(())?;
        let is_limited = || {
            let inner = self.expr(kept).filter(|inner| inner.op == Op::Int(opposite, shape) && inner.a == test.a)?;
            let (own, other) = (number(limit)?, number(inner.b)?);
            Some(if kind == Int::Min(sign) { other < own } else { other > own })
        };
        (kept == test.a || is_limited()?).then(|| self.int(kind, kept, limit))
    }

    /// x > y ? x - y : y - x = abs(x - y), where that cannot overflow, and so for y = 0
    fn absolute(&mut self, test: Expr, then: Value, otherwise: Value) -> Option<Value> {
        let Op::Compare(relation @ (Relation::Gt | Relation::Ge), sign, shape) = test.op else { return None };
        let is_minus_one = relation == Relation::Gt && self.exact(test.b, sign) == Some(-1);
        let y = if is_minus_one { self.number(shape.lane(), 0) } else { test.b };
        let [x_range, y_range] = [test.a, y].map(|operand| self.known(operand).range(sign));
        let is_difference = |value: Value, a: Value, b: Value| {
            self.expr(value) == Some(Expr::new(Op::Int(Int::Sub, shape), &[a, b]))
                || value == a && self.graph.constant(b) == Some(0)
        };
        let is_distance = is_difference(then, test.a, y) && is_difference(otherwise, y, test.a);
        (is_distance && x_range.plus(y_range.negated()).fits(shape.lane(), Sign::Signed))
            .then(|| self.op(Op::Int(Int::Abs, shape), &[then]))
    }
}
