//! Computations in wide lanes that one narrow instruction does.

use smallvec::SmallVec;

use super::lanes::{Operation, Part};
use super::recipe::{Recipe, View};
use super::saturation::Clamp;
use crate::engine::context::Cx;
use crate::ir::{Int, Lane, Op, Shift, Sign, Value};
use crate::report::Pass;

pub fn view(cx: &Cx, operation: &Operation, lane: Lane, sign: Sign) -> Option<View> {
    let idiom = |recipe, parts: &[Part]| View { is_idiom: true, ..View::new(recipe, lane, parts) };
    let is_narrower = lane < operation.parts[0].known.lane;
    match operation.op {
        Op::Int(Int::Min(_) | Int::Max(_), _) | Op::Narrow(..)
            if is_narrower && !cx.settings.skipped.contains(&Pass::Saturation) =>
        {
            saturated(cx, operation, lane, sign)
        }
        Op::Shift(Shift::Right(_), _) if is_narrower && lane <= Lane::I16 => match sign {
            Sign::Unsigned => {
                average(cx, operation, lane).map(|parts| idiom(Recipe::Direct(Op::int(Int::Average, lane)), &parts))
            }
            Sign::Signed => q15_product(cx, operation, lane)
                .filter(|factors| !may_saturate(factors))
                .map(|parts| idiom(Recipe::Direct(Op::int(Int::Q15Mul, lane)), &parts)),
        },
        // abs(a - b) = max(a, b) - min(a, b)
        Op::Int(Int::Abs, _) if is_narrower => {
            let difference = operation.parts[0].operation(cx).filter(|inner| inner.int_kind() == Some(Int::Sub))?;
            let is_needed = !operation.parts[0].range(Sign::Signed).fits(lane, Sign::Signed);
            (is_needed && all_fit(&difference.parts, lane, sign))
                .then(|| idiom(Recipe::Distance(sign), &difference.parts))
        }
        _ => None,
    }
}

fn all_fit(parts: &[Part], lane: Lane, sign: Sign) -> bool {
    parts.iter().all(|part| part.range(Sign::Signed).fits(lane, sign))
}

/// truncate(clamp(x)) = clamp(narrow(x)), and where x is a sum, narrow(a + b) = add_sat(a, b)
fn saturated(cx: &Cx, operation: &Operation, lane: Lane, sign: Sign) -> Option<View> {
    let clamp = Clamp::of(cx, operation).filter(|_| lane <= Lane::I16)?;
    let (input, bounds) = (clamp.input.range(Sign::Signed), clamp.bounds_within(lane, sign)?);
    if input.fits(lane, sign) {
        return None;
    }
    let fused = clamp.input.operation(cx).and_then(|inner| match inner.op {
        Op::Int(Int::Add, _) if all_fit(&inner.parts, lane, sign) => Some((Int::AddSat(sign), inner.parts)),
        Op::Int(Int::Sub, _) if all_fit(&inner.parts, lane, sign) => Some((Int::SubSat(sign), inner.parts)),
        Op::Shift(Shift::Right(Sign::Signed), _) if sign == Sign::Signed => {
            Some((Int::Q15Mul, SmallVec::from(q15_product(cx, &inner, lane)?)))
        }
        _ => None,
    });
    Some(match fused {
        Some((kind, parts)) => {
            View { is_idiom: true, ..View::new(Recipe::Saturate(Some(kind), sign, bounds), lane, &parts) }
        }
        None => {
            let from =
                [Lane::I16, Lane::I32].into_iter().find(|&from| from > lane && input.fits(from, Sign::Signed))?;
            View {
                is_idiom: clamp.extremes > 0,
                ..View::new(Recipe::Saturate(None, sign, bounds), from, &[clamp.input])
            }
        }
    })
}

/// The variable terms of a sum of up to three, and its constant.
fn addends(cx: &Cx, sum: &Part) -> Option<(SmallVec<Part, 4>, i128)> {
    let split =
        |part: &Part| part.operation(cx).filter(|inner| inner.int_kind() == Some(Int::Add)).map(|inner| inner.parts);
    let mut terms = SmallVec::<Part, 4>::new();
    for part in split(sum)? {
        terms.extend(split(&part).unwrap_or_else(|| SmallVec::from([part])));
    }
    let constant = terms.iter().filter_map(|term| term.number(Sign::Signed)).sum();
    terms.retain(|term| term.number(Sign::Signed).is_none());
    Some((terms, constant))
}

/// (a + b + 1) >> 1
fn average(cx: &Cx, shift: &Operation, lane: Lane) -> Option<[Part; 2]> {
    let (terms, 1) = addends(cx, &shift.parts[0]).filter(|_| shift.parts[1].number(Sign::Signed) == Some(1))? else {
        return None;
    };
    <[Part; 2]>::try_from(&terms[..]).ok().filter(|terms| all_fit(terms, lane, Sign::Unsigned))
}

/// (a * b + 0x4000) >> 15
fn q15_product(cx: &Cx, shift: &Operation, lane: Lane) -> Option<[Part; 2]> {
    let is_by_15 = shift.parts[1].number(Sign::Signed) == Some(15);
    let (terms, 0x4000) = addends(cx, &shift.parts[0]).filter(|_| is_by_15 && lane == Lane::I16)? else { return None };
    let [product] = terms[..] else { return None };
    factors(cx, &product).filter(|factors| all_fit(factors, lane, Sign::Signed))
}

fn factors(cx: &Cx, product: &Part) -> Option<[Part; 2]> {
    product.operation(cx).filter(|inner| inner.int_kind() == Some(Int::Mul))?.parts.into_inner().ok()
}

/// Only -32768 squared does not fit a Q15 product.
pub fn may_saturate(factors: &[Part; 2]) -> bool {
    factors.iter().all(|factor| factor.range(Sign::Signed).min <= -32768)
}

/// The factors, if the two bytes of `node` from `byte` on are those of a rounded Q15 product: the
/// low half of (a * b + 0x4000) >> 15, or the high half of a * b * 2 + 0x8000.
pub fn q15_factors(cx: &Cx, node: Value, byte: usize) -> Option<[Part; 2]> {
    let (index, within) = Lane::I32.split(byte);
    let lane = || Part::of(cx, node, Lane::I32, index);
    match (cx.graph[node].op()?, within) {
        (Op::Shift(Shift::Right(_), _), 0) => q15_product(cx, &lane().operation(cx)?, Lane::I16),
        (Op::Int(Int::Add, _), 2) => {
            let (terms, 0x8000) = addends(cx, &lane())? else { return None };
            let [product, two] = factors(cx, terms.first().filter(|_| terms.len() == 1)?)?;
            factors(cx, &product)
                .filter(|factors| two.number(Sign::Signed) == Some(2) && all_fit(factors, Lane::I16, Sign::Signed))
        }
        _ => None,
    }
}
