//! Saturating truncation: a clamp, in any spelling, whose result goes on in narrower lanes.

use super::lanes::{Operation, Part};
use crate::analysis::Range;
use crate::engine::context::Cx;
use crate::ir::{Int, Lane, Op, Sign, Value};

const MOST_STEPS: usize = 4;

/// `input`, read as signed, brought into `bounds`.
pub struct Clamp {
    pub input: Part,
    bounds: Range,
    /// How many `min` and `max` instructions it stands for.
    pub extremes: usize,
}

impl Clamp {
    /// The longest chain of limits by constants that ends with `operation`.
    pub fn of(cx: &Cx, operation: &Operation) -> Option<Clamp> {
        let mut clamp = Clamp::step(operation)?;
        for _ in 1..MOST_STEPS {
            let Some(inner) =
                clamp.input.operation(cx).filter(|inner| inner.int_kind().is_some()).as_ref().and_then(Clamp::step)
            else {
                break;
            };
            clamp =
                Clamp { input: inner.input, bounds: inner.bounds.clamped(clamp.bounds), extremes: clamp.extremes + 1 };
        }
        Some(clamp)
    }

    fn step(operation: &Operation) -> Option<Clamp> {
        let input = operation.parts[0];
        let whole = Range::of(input.known.lane, Sign::Signed);
        let (kind, sign) = match operation.op {
            Op::Narrow(to, sign) => return Some(Clamp { input, bounds: Range::of(to, sign), extremes: 0 }),
            Op::Int(kind @ (Int::Min(sign) | Int::Max(sign)), _) => (kind, sign),
            _ => return None,
        };
        let limit = operation.parts[1].number(Sign::Signed)?;
        // A narrowing reads its input as signed, so an unsigned limit counts only where the two agree.
        let agrees = sign == Sign::Signed || limit >= 0 && input.known.is_non_negative();
        let bounds = if kind == Int::Min(sign) { Range::new(whole.min, limit) } else { Range::new(limit, whole.max) };
        agrees.then_some(Clamp { input, bounds, extremes: 1 })
    }

    /// The bounds that remain after a narrowing to `lane`, if all results fit that lane.
    pub fn bounds_within(&self, lane: Lane, sign: Sign) -> Option<Range> {
        let (input, whole) = (self.input.range(Sign::Signed), Range::of(lane, sign));
        let min = if self.bounds.min <= input.min { whole.min } else { self.bounds.min };
        let max = if self.bounds.max >= input.max { whole.max } else { self.bounds.max };
        input.clamped(self.bounds).fits(lane, sign).then(|| Range::new(min, max).clamped(whole))
    }
}

/// Narrows `vectors` of `from` to one vector of `to`. Only the last step may be unsigned, as each
/// step reads its input as signed.
pub fn narrow(cx: &mut Cx, vectors: &[Option<Value>], from: Lane, to: Lane, sign: Sign) -> Option<Value> {
    if from == to {
        return vectors[0];
    }
    let (low, high) = vectors.split_at(vectors.len() / 2);
    let [low, high] = [low, high].map(|half| narrow(cx, half, from, to.doubled(), Sign::Signed));
    Some(cx.add(Op::Narrow(to, sign), &[low.or(high)?, high.or(low)?]))
}

/// Applies what a clamp has that is tighter than its lane.
pub fn tighten(cx: &mut Cx, mut value: Value, lane: Lane, sign: Sign, bounds: Range) -> Value {
    let whole = Range::of(lane, sign);
    for (kind, limit, natural) in [(Int::Max(sign), bounds.min, whole.min), (Int::Min(sign), bounds.max, whole.max)] {
        if limit != natural {
            value = cx.int_with(kind, lane, value, limit as u64);
        }
    }
    value
}
