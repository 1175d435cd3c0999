//! How a lane's operation can be done in vector lanes of a given width, if it can.

use smallvec::SmallVec;

use super::idioms;
use super::lanes::{Operation, Part};
use crate::analysis::{Byte, Known, Range};
use crate::engine::context::Cx;
use crate::ir::{Conversion, Float, Int, Lane, Op, Shape, Shift, Sign, Value, table};

/// Lanes with equal recipes share instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipe {
    Direct(Op),
    /// A comparison that gives 0 or 1.
    Boolean(Op),
    Multiply,
    /// By one scalar.
    Shift(Shift, Value),
    /// By a constant in each lane.
    ShiftEach(Shift),
    /// To the left, by a variable in each lane, modulo the width of this lane.
    Scale(Lane),
    /// To the right, by a variable in each lane.
    Unscale(Sign),
    /// By a constant in each lane.
    Divide(Int),
    /// By a variable in each lane.
    DivideEach(Int),
    CountOnes,
    /// `Clz` or `Ctz`.
    CountZeros(Int),
    Copysign,
    /// The absolute difference.
    Distance(Sign),
    /// The operation, or else a saturating narrowing, and then a clamp to the range.
    Saturate(Option<Int>, Sign, Range),
}

/// One lane of a recipe.
#[derive(Clone, Debug)]
pub struct View {
    pub recipe: Recipe,
    /// The width in which its operands are needed.
    pub input: Lane,
    pub parts: SmallVec<Part, 2>,
    /// It stands for several of the original operations.
    pub is_idiom: bool,
}

impl View {
    pub fn new(recipe: Recipe, input: Lane, parts: &[Part]) -> View {
        View { recipe, input, parts: SmallVec::from(parts), is_idiom: false }
    }

    /// A view that gives the low bytes of `operation`'s result in a `lane`. Where the operands are
    /// narrowed to that lane, they are read with `sign`.
    pub fn of(cx: &Cx, operation: &Operation, lane: Lane, sign: Sign) -> Option<View> {
        idioms::view(cx, operation, lane, sign).or_else(|| plain(cx, operation, lane, sign))
    }

    /// The view that passes `bytes` through unchanged, for a lane whose operation was folded away.
    pub fn neutral(&self, bytes: &[Byte]) -> Option<View> {
        let number = match self.recipe {
            Recipe::Direct(Op::Int(Int::Add | Int::Sub, _)) | Recipe::ShiftEach(_) => 0,
            Recipe::Multiply | Recipe::Divide(Int::Div(_)) => 1,
            _ => return None,
        };
        let bytes = std::array::from_fn(|within| bytes.get(within).copied().unwrap_or(Byte::Free));
        let itself = Part { bytes, known: Known::nothing(self.input), element: None };
        Some(View::new(self.recipe, self.input, &[itself, Part::constant(self.input, number)]))
    }

    pub fn commutes(&self) -> bool {
        matches!(self.recipe, Recipe::Direct(op) | Recipe::Boolean(op) if op.is_commutative())
            || matches!(
                self.recipe,
                Recipe::Multiply | Recipe::Distance(_) | Recipe::Saturate(Some(Int::AddSat(_) | Int::Q15Mul), ..)
            )
    }

    /// Whether it takes several vectors of wide lanes to one of narrow lanes.
    pub fn narrows(&self) -> bool {
        matches!(self.recipe, Recipe::Saturate(None, ..))
    }

    /// Whether this is the cheaper form, where operands fit with either sign.
    pub fn prefers_unsigned(&self) -> bool {
        matches!(self.recipe, Recipe::ShiftEach(_) | Recipe::Unscale(_) | Recipe::Divide(_))
    }

    /// Whether the low bytes of its result depend only on the low bytes of its operands.
    pub fn carries_upward(&self) -> bool {
        matches!(self.recipe, Recipe::Direct(Op::Int(kind, _)) if kind.carries_upward())
            || self.recipe == Recipe::Multiply
    }
}

fn plain(cx: &Cx, operation: &Operation, lane: Lane, sign: Sign) -> Option<View> {
    let parts = &operation.parts[..];
    let own = parts[0].known.lane;
    let view = |recipe| Some(View::new(recipe, lane, parts));
    let direct = |op| table::exists(op).then(|| View::new(Recipe::Direct(op), lane, parts));
    let same_width = |op| direct(op).filter(|_| lane == own && sign == Sign::Signed);
    // The first `count` operands, as read by the operation, are the same numbers in the new lane.
    let fit =
        |count: usize, read: Sign| lane <= own && parts[..count].iter().all(|part| part.range(read).fits(lane, sign));
    let comparison = |op: Op| {
        direct(op).map(|view| if operation.is_scalar { View { recipe: Recipe::Boolean(op), ..view } } else { view })
    };
    // A count with as many readers as there are lanes is taken to be one for them all.
    let varies =
        |count: Value| operation.is_scalar && lane <= own && (cx.graph[count].readers() as usize) < own.count();
    match operation.op {
        Op::Int(Int::Mul, _) if lane <= own => view(Recipe::Multiply),
        Op::Int(kind, _) if kind.carries_upward() && lane <= own => direct(Op::int(kind, lane)),
        Op::Int(Int::Min(read), _) if fit(2, read) => direct(Op::int(Int::Min(sign), lane)),
        Op::Int(Int::Max(read), _) if fit(2, read) => direct(Op::int(Int::Max(sign), lane)),
        Op::Int(Int::Abs, _) if sign == Sign::Signed && fit(1, sign) => direct(Op::int(Int::Abs, lane)),
        Op::Int(kind @ (Int::Div(read) | Int::Rem(read)), _) if fit(2, read) => {
            let kind = if kind == Int::Div(read) { Int::Div(sign) } else { Int::Rem(sign) };
            // The least i32 divided by -1 traps, but as an i64 it gives a number that the lane does not hold.
            let may_overflow = own == Lane::I64 && parts[0].range(read).contains(i32::MIN.into());
            match parts[1].number(read) {
                Some(_) => view(Recipe::Divide(kind)),
                None => view(Recipe::DivideEach(kind)).filter(|_| lane == Lane::I32 && !may_overflow),
            }
        }
        Op::Int(kind @ (Int::Clz | Int::Ctz), _) if (own, lane) == (Lane::I32, Lane::I32) => {
            view(Recipe::CountZeros(kind))
        }
        Op::Int(Int::Popcnt, _) if sign == Sign::Unsigned && fit(1, sign) => view(Recipe::CountOnes),
        Op::Compare(relation, read, _) if fit(2, read) || relation.is_equality() && fit(2, read.other()) => {
            comparison(Op::compare(relation, sign, Shape::Vector(lane)))
        }
        Op::FloatCompare(..) if lane == own => comparison(operation.op),
        Op::Float(Float::Copysign, _) if lane == own => view(Recipe::Copysign),
        Op::Convert(kind, to, from) if to.lane().integer() == lane => {
            let (kind, from) = match kind {
                Conversion::IntToFloat(read) if parts[0].range(read).fits(Lane::I32, Sign::Signed) => {
                    (Conversion::IntToFloat(Sign::Signed), Lane::I32)
                }
                _ => (kind, from),
            };
            direct(Op::Convert(kind, to, from)).map(|view| View { input: from.integer(), ..view })
        }
        Op::Shift(kind, _) => match (operation.count, kind) {
            (None, Shift::Right(read)) => {
                let count = parts[1].number(Sign::Unsigned)?;
                view(Recipe::ShiftEach(Shift::Right(sign))).filter(|_| fit(1, read) && count < lane.bits().into())
            }
            (Some(count), Shift::Left) if varies(count) => view(Recipe::Scale(own)),
            (Some(count), Shift::Right(read)) if varies(count) && lane != Lane::I64 => {
                let keeps_count = lane == own || parts[1].range(Sign::Unsigned).max < lane.bits().into();
                view(Recipe::Unscale(sign)).filter(|_| keeps_count && fit(1, read))
            }
            _ if lane != own => None,
            (None, _) => view(Recipe::ShiftEach(kind)),
            (Some(count), Shift::Left | Shift::Right(_)) => {
                Some(View::new(Recipe::Shift(kind, count), lane, &parts[..1]))
            }
            _ => None,
        },
        Op::Int(..) | Op::Float(..) => same_width(operation.op),
        _ => None,
    }
}
