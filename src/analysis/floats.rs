//! What a float vector can hold, from the few operations that make it.

use super::bytes::Tracer;
use crate::ir::concrete::{float_bits, float_value};
use crate::ir::{Conversion, Float, Lane, Op, Shape, Value};

const DEEPEST: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nan {
    Never,
    /// Only as arithmetic makes them.
    Quiet,
    Any,
}

/// Bounds on the lanes that are not NaN. Either zero counts as the other.
#[derive(Clone, Copy, Debug)]
pub struct FloatRange {
    pub min: f64,
    pub max: f64,
    pub nan: Nan,
    pub is_integral: bool,
}

impl FloatRange {
    const ANY: FloatRange =
        FloatRange { min: f64::NEG_INFINITY, max: f64::INFINITY, nan: Nan::Any, is_integral: false };

    pub fn excludes_zero(&self) -> bool {
        self.min > 0.0 || self.max < 0.0
    }

    fn is_finite(&self) -> bool {
        self.min.is_finite() && self.max.is_finite()
    }
}

impl Tracer<'_> {
    /// The range of all lanes of `value`.
    pub fn float_range(self, value: Value, lane: Lane) -> FloatRange {
        self.float_range_within(value, lane, DEEPEST)
    }

    fn float_range_within(self, value: Value, lane: Lane, depth: u32) -> FloatRange {
        let node = &self.graph[value];
        let arg = |operand: usize| self.float_range_within(node.args[operand], lane, depth - 1);
        // Rounding never reverses an order, so rounded bounds hold.
        let spanning = |numbers: &[f64], nan, is_integral| {
            let rounded = numbers.iter().map(|&number| float_value(lane, float_bits(lane, number)));
            let (min, max) = rounded
                .fold((f64::INFINITY, f64::NEG_INFINITY), |(min, max), number| (number.min(min), number.max(max)));
            FloatRange { min, max, nan, is_integral }
        };
        let arithmetic = FloatRange { nan: Nan::Quiet, ..FloatRange::ANY };
        match node.op().filter(|_| depth > 0 && node.is_vector()) {
            Some(Op::Const(_, bytes)) => {
                let numbers: Vec<_> = (0..lane.count())
                    .map(|index| float_value(lane, lane.get(u128::from_le_bytes(bytes), index)))
                    .collect();
                if numbers.iter().any(|number| number.is_nan()) {
                    FloatRange::ANY
                } else {
                    spanning(&numbers, Nan::Never, false)
                }
            }
            Some(Op::Convert(Conversion::IntToFloat(sign), Shape::Vector(to), from)) if to == lane => {
                let ranges =
                    (0..lane.count()).map(|index| self.facts[node.args[0].index()].lane(from, index).range(sign));
                spanning(
                    &ranges.flat_map(|range| [range.min as f64, range.max as f64]).collect::<Vec<_>>(),
                    Nan::Never,
                    true,
                )
            }
            Some(Op::Float(kind, Shape::Vector(own))) if own == lane => {
                let (a, b) = (arg(0), if kind.is_unary() { FloatRange::ANY } else { arg(1) });
                let quieted = |nan: Nan| nan.min(Nan::Quiet);
                let corners = |combine: fn(f64, f64) -> f64| match a.is_finite() && b.is_finite() {
                    true => spanning(
                        &[combine(a.min, b.min), combine(a.min, b.max), combine(a.max, b.min), combine(a.max, b.max)],
                        quieted(a.nan.max(b.nan)),
                        false,
                    ),
                    false => arithmetic,
                };
                let both_integral = a.is_integral && b.is_integral;
                match kind {
                    Float::Add => corners(|x, y| x + y),
                    Float::Sub => corners(|x, y| x - y),
                    Float::Mul => corners(|x, y| x * y),
                    Float::Div if b.excludes_zero() => corners(|x, y| x / y),
                    Float::Min => {
                        spanning(&[a.min.min(b.min), a.max.min(b.max)], quieted(a.nan.max(b.nan)), both_integral)
                    }
                    Float::Max => {
                        spanning(&[a.min.max(b.min), a.max.max(b.max)], quieted(a.nan.max(b.nan)), both_integral)
                    }
                    // These give their first operand if either is NaN.
                    Float::PMin => spanning(
                        &[a.min.min(b.min), if b.nan == Nan::Never { a.max.min(b.max) } else { a.max }],
                        a.nan,
                        both_integral,
                    ),
                    Float::PMax => spanning(
                        &[if b.nan == Nan::Never { a.min.max(b.min) } else { a.min }, a.max.max(b.max)],
                        a.nan,
                        both_integral,
                    ),
                    Float::Abs => spanning(
                        &[a.min.max(-a.max).max(0.0), a.max.max(-a.min)],
                        if a.nan == Nan::Never { a.nan } else { Nan::Any },
                        a.is_integral,
                    ),
                    Float::Ceil | Float::Floor | Float::Trunc | Float::Nearest => {
                        spanning(&[a.min.floor(), a.max.ceil()], quieted(a.nan), true)
                    }
                    Float::Div | Float::Sqrt => arithmetic,
                    Float::Neg | Float::Copysign => FloatRange::ANY,
                }
            }
            _ => FloatRange::ANY,
        }
    }
}
