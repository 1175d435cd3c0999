//! What one lane of each vector operation does, in scalars.

use super::{DEEPEST, Scalarizer, Slice};
use crate::analysis::{Byte, Range};
use crate::engine::context::Expr;
use crate::ir::{Conversion, Int, Lane, Logic, Op, Shape, Shift, Sign, Ty, Value};
use crate::loops::terms::Terms;

impl Scalarizer<'_> {
    /// The operation that makes `vector`, if that differs between passes.
    fn operation(&self, vector: Value) -> Option<Expr> {
        self.terms.expr(vector).filter(|_| self.terms.graph[vector].is_vector() && self.terms.lineage(vector).varies)
    }

    pub(super) fn is_bitwise(&self, vector: Value) -> bool {
        self.operation(vector).is_some_and(|expr| matches!(expr.op, Op::Logic(..) | Op::Not | Op::Bitselect))
    }

    /// The lane of the operation that makes `vector`, if it has a scalar form.
    pub(super) fn lane_of(&self, vector: Value) -> Option<Lane> {
        let lane = match self.operation(vector)?.op {
            Op::Int(_, shape) | Op::Float(_, shape) | Op::Shift(_, shape) | Op::Compare(_, _, shape) => shape.lane(),
            Op::FloatCompare(_, shape) => shape.lane().integer(),
            Op::Convert(Conversion::IntToFloat(_) | Conversion::TruncSat(_), to, Lane::I32 | Lane::F32) => to.lane(),
            Op::ExtMul(lane, ..) | Op::AddPairs(lane, _) | Op::Narrow(lane, _) => lane,
            Op::Dot => Lane::I32,
            _ => return None,
        };
        (lane.bytes() <= 4 || self.wide_product(vector).is_some()).then_some(lane)
    }

    /// The product of 32-bit lanes that `vector` is, perhaps after a shift. So the rules spell a division.
    fn wide_product(&self, vector: Value) -> Option<Value> {
        let shift = self.operation(vector).filter(|expr| expr.op == Op::shift(Shift::Right(Sign::Unsigned), Lane::I64));
        let product = shift.map_or(vector, |shift| shift.a);
        matches!(self.operation(product)?.op, Op::ExtMul(Lane::I64, _, Sign::Unsigned)).then_some(product)
    }

    /// A term whose low bytes are `slice`. That is a lane of its operation, if that has lanes.
    pub(super) fn computed(&mut self, slice: Slice) -> Value {
        if let Some(&known) = self.computed.get(&slice) {
            return known;
        }
        let value = self.within(slice.vector, |this, expr| match this.lane_of(slice.vector) {
            Some(_) => this.lanewise(expr, slice),
            None => this.bitwise(expr, slice),
        });
        let index = slice.start / slice.lane.bytes();
        let value =
            value.unwrap_or_else(|| self.terms.op(Op::extract(slice.lane, Sign::Unsigned, index), &[slice.vector]));
        self.computed.insert(slice, value);
        value
    }

    /// What `work` makes of the operation of `vector`. New terms get its source line.
    fn within(&mut self, vector: Value, work: impl FnOnce(&mut Self, Expr) -> Option<Value>) -> Option<Value> {
        let expr = self.operation(vector).filter(|_| self.depth < DEEPEST)?;
        let outer = std::mem::replace(&mut self.terms.source, self.terms.lineages[vector.index()].source);
        self.depth += 1;
        let value = work(self, expr);
        (self.depth, self.terms.source) = (self.depth - 1, outer);
        value
    }

    fn lanewise(&mut self, Expr { op, a, b, .. }: Expr, slice: Slice) -> Option<Value> {
        let (lane, index) = (slice.lane, slice.start / slice.lane.bytes());
        let at = |vector, lane: Lane, index: usize| Slice { vector, start: index * lane.bytes(), lane };
        Some(match op {
            Op::Int(kind, _) => self.integer(kind, slice.of(a), slice.of(b))?,
            Op::Float(kind, _) => {
                let operands = [a, b].map(|operand| self.read(slice.of(operand), None));
                self.terms.op(Op::Float(kind, Shape::Scalar(lane)), &operands[..op.arity()])
            }
            Op::Shift(kind, _) => {
                let count = self.terms.exact(b, Sign::Unsigned)? as u32 % lane.bits();
                let shifted = match kind {
                    _ if lane == Lane::I64 => self.computed(slice.of(a)),
                    Shift::Right(sign) => self.read(slice.of(a), Some(sign)),
                    _ => self.read(slice.of(a), None),
                };
                self.terms.shifted(kind, shifted, count.into())
            }
            Op::Compare(..) | Op::FloatCompare(..) => {
                let condition = self.tested(slice.vector, slice.start)?;
                self.mask(condition)
            }
            Op::Convert(kind, _, from) => {
                let operand = self.read(at(a, from, index), None);
                self.terms.op(Op::Convert(kind, Shape::Scalar(lane), from), &[operand])
            }
            Op::ExtMul(_, half, sign) => {
                let index = half.first_lane(lane.halved()) + index;
                self.product([a, b].map(|factor| at(factor, lane.halved(), index)), sign)
            }
            Op::Dot => {
                let [even, odd] = [2 * index, 2 * index + 1]
                    .map(|index| self.product([a, b].map(|factor| at(factor, Lane::I16, index)), Sign::Signed));
                self.terms.int(Int::Add, even, odd)
            }
            Op::AddPairs(_, sign) => {
                let [even, odd] =
                    [2 * index, 2 * index + 1].map(|index| self.read(at(a, lane.halved(), index), Some(sign)));
                self.terms.int(Int::Add, even, odd)
            }
            Op::Narrow(_, sign) => {
                let from = lane.doubled();
                let wide = self.read(at([a, b][index / from.count()], from, index % from.count()), Some(Sign::Signed));
                self.terms.clamped(wide, Range::of(lane, sign))
            }
            _ => return None,
        })
    }

    fn product(&mut self, factors: [Slice; 2], sign: Sign) -> Value {
        let [x, y] = factors.map(|factor| {
            let narrow = self.read(factor, Some(sign));
            self.terms.resized(narrow, factor.lane.doubled().max(Lane::I32))
        });
        self.terms.int(Int::Mul, x, y)
    }

    fn integer(&mut self, kind: Int, a: Slice, b: Slice) -> Option<Value> {
        let sign = match kind {
            Int::Add | Int::Sub | Int::Mul | Int::Neg => None,
            Int::Min(sign) | Int::Max(sign) | Int::AddSat(sign) | Int::SubSat(sign) => Some(sign),
            Int::Abs | Int::Q15Mul => Some(Sign::Signed),
            Int::Average | Int::Popcnt => Some(Sign::Unsigned),
            Int::Div(_) | Int::Rem(_) | Int::Clz | Int::Ctz => return None,
        };
        let (x, y, terms) = (self.read(a, sign), self.read(b, sign), &mut *self.terms);
        let rounded = |terms: &mut Terms, kind: Int, bits: i64| {
            let exact = terms.int(kind, x, y);
            let raised = terms.int_with(Int::Add, exact, 1 << (bits - 1));
            terms.shifted(Shift::Right(Sign::Signed), raised, bits)
        };
        let unsaturated = match kind {
            Int::AddSat(_) => terms.int(Int::Add, x, y),
            Int::SubSat(_) => terms.int(Int::Sub, x, y),
            Int::Q15Mul => rounded(terms, Int::Mul, 15),
            Int::Average => return Some(rounded(terms, Int::Add, 1)),
            Int::Neg => {
                let zero = terms.number(Lane::I32, 0);
                return Some(terms.int(Int::Sub, zero, x));
            }
            _ => {
                return Some(
                    terms.op(Op::Int(kind, Shape::Scalar(Lane::I32)), &[x, y][..if kind.is_unary() { 1 } else { 2 }]),
                );
            }
        };
        Some(terms.clamped(unsaturated, Range::of(a.lane, sign?)))
    }

    fn bitwise(&mut self, Expr { op, a, b, c }: Expr, slice: Slice) -> Option<Value> {
        let [zero, ones] = [0, -1].map(|number| self.terms.number(Lane::I32, number));
        let [mut x, mut y] = [a, b].map(|operand| slice.of(operand));
        if op.is_commutative() && self.masked(x).is_some() {
            (x, y) = (y, x);
        }
        let mask = match op {
            Op::Bitselect => self.masked(slice.of(c)),
            Op::AND | Op::AND_NOT | Op::OR => self.masked(y),
            Op::XOR | Op::Not => None,
            _ => return None,
        };
        let (x, y) = (self.read(x, None), self.read(y, None));
        if let Some(condition) = mask {
            let (then, otherwise) = match op {
                Op::AND => (x, zero),
                Op::AND_NOT => (zero, x),
                Op::OR => (ones, x),
                _ => (x, y),
            };
            let chosen = self.terms.select(condition, then, otherwise);
            return Some(self.terms.low_lane(chosen, slice.lane));
        }
        Some(match op {
            Op::Not => self.terms.logic(Logic::Xor, x, ones),
            Op::AND_NOT => {
                let inverse = self.terms.logic(Logic::Xor, y, ones);
                self.terms.logic(Logic::And, x, inverse)
            }
            Op::Logic(kind, _) => self.terms.logic(kind, x, y),
            _ => {
                let chosen = self.read(slice.of(c), None);
                let others = self.terms.logic(Logic::Xor, chosen, ones);
                let [x, y] = [(x, chosen), (y, others)].map(|(bits, mask)| self.terms.logic(Logic::And, bits, mask));
                self.terms.logic(Logic::Or, x, y)
            }
        })
    }

    /// The condition for the byte of `mask` at `index`, if that compares lanes or joins masks.
    pub(super) fn tested(&mut self, mask: Value, index: usize) -> Option<Value> {
        self.within(mask, |this, Expr { op, a, b, c }| {
            let mut operands = |lane: Lane, sign| [a, b].map(|side| this.read(Slice::around(side, index, lane), sign));
            let (scalar, operands) = match op {
                Op::Compare(relation, sign, Shape::Vector(lane)) if lane.bytes() <= 4 => {
                    // Equal lanes are equal by either reading, and bytes are mostly unsigned.
                    let reading = if relation.is_equality() && lane == Lane::I8 { Sign::Unsigned } else { sign };
                    (Op::compare(relation, sign, Shape::Scalar(Lane::I32)), operands(lane, Some(reading)))
                }
                Op::FloatCompare(relation, Shape::Vector(lane @ Lane::F32)) => {
                    (Op::FloatCompare(relation, Shape::Scalar(lane)), operands(lane, None))
                }
                Op::Logic(..) | Op::Not | Op::Bitselect => {
                    let origins = [a, b, c].map(|operand| this.origin(Byte::of(operand, index)));
                    origins.iter().all(|origin| matches!(origin, Byte::SignOf(..))).then_some(())?;
                    let [x, y, z] = origins.map(|origin| this.condition(origin));
                    match op {
                        Op::Not => return Some(this.terms.op(Op::IsZero(Lane::I32), &[x])),
                        Op::AND_NOT => {
                            (Op::Logic(Logic::And, Ty::I32), [x, this.terms.op(Op::IsZero(Lane::I32), &[y])])
                        }
                        Op::Logic(kind, _) => (Op::Logic(kind, Ty::I32), [x, y]),
                        _ => return Some(this.terms.select(z, x, y)),
                    }
                }
                _ => return None,
            };
            Some(this.terms.op(scalar, &operands))
        })
    }
}
