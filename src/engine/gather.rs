//! Builds a vector with given bytes, from vectors, scalars and constants.

use smallvec::SmallVec;

use super::context::Cx;
use super::search::{MOST_SOURCES, Plan, Problem, Symbol, Symbols, cheapest_plan, regular_constant};
use crate::analysis::{Byte, ByteMap};
use crate::ir::{Conversion, Lane, Op, Shape, Sign, Ty, Value};

/// A scalar that is wanted in more lanes than this is spread by a splat.
const MOST_INSERTS: usize = 2;

/// A vector, with a name for each of its bytes.
struct Supply {
    value: Value,
    bytes: ByteMap,
}

/// A vector with the bytes of `goal`, which are canonical. Of each, only the `demanded` bits count.
pub fn gather(cx: &mut Cx, goal: &ByteMap, demanded: u128) -> Option<Value> {
    let mut rest = *goal;
    let mut supplies: SmallVec<Supply, MOST_SOURCES> = SmallVec::new();
    let mut inserts = Vec::new();
    let sources = sources(goal);
    for &source in &sources {
        if cx.graph[source].is_vector() {
            supplies.push(Supply { value: source, bytes: canonical_bytes(cx, source) });
            continue;
        }
        let (lane, lanes) = placements(cx, source, &rest)?;
        // The first scalar starts the vector, if nothing else does.
        let starts = source == sources[0]
            && !sources.iter().any(|&other| cx.graph[other].is_vector())
            && !goal.contains(&Byte::ZERO);
        match lanes.filter(|lanes| lanes.len() <= MOST_INSERTS && !starts) {
            Some(lanes) => {
                lanes.iter().for_each(|index| rest[index * lane.bytes()..][..lane.bytes()].fill(Byte::Free));
                inserts.extend(lanes.into_iter().map(|index| (source, lane, index)));
            }
            None => {
                let (scalar, lane) = fitted(cx, source, lane);
                let bytes = std::array::from_fn(|byte| cx.tracer().canonical(Byte::of(source, byte % lane.bytes())));
                supplies.push(Supply { value: cx.add(Op::Splat(lane), &[scalar]), bytes });
            }
        }
    }
    let mut vector = from_supplies(cx, &rest, demanded, &supplies)?;
    // A later lane may span bytes that an earlier one had set free, so the earlier goes in last.
    for (source, lane, index) in inserts.into_iter().rev() {
        let (scalar, lane) = fitted(cx, source, lane);
        vector = cx.add(Op::Replace(lane, index as u8), &[vector, scalar]);
    }
    Some(vector)
}

/// The values that `goal` names, in order of appearance.
pub fn sources(goal: &[Byte]) -> SmallVec<Value, 16> {
    let (mut sources, mut last) = (SmallVec::new(), None);
    for source in goal.iter().filter_map(|byte| byte.source()) {
        if last.replace(source) != Some(source) && !sources.contains(&source) {
            sources.push(source);
        }
    }
    sources
}

pub fn canonical_bytes(cx: &Cx, value: Value) -> ByteMap {
    cx.tracer().canonical_bytes(value)
}

/// The lane that holds all that `goal` wants of `scalar`, and the lanes of `goal` that are just that.
fn placements(cx: &Cx, scalar: Value, goal: &ByteMap) -> Option<(Lane, Option<Vec<usize>>)> {
    let whole = cx.graph[scalar].ty?.bytes();
    let highest =
        goal.iter().filter_map(|byte| byte.place()).filter(|place| place.0 == scalar).map(|place| place.1).max()?;
    let own = canonical_bytes(cx, scalar);
    let placed = |lane: Lane| {
        let wanted = goal
            .chunks(lane.bytes())
            .enumerate()
            .filter(|(_, bytes)| bytes.iter().any(|byte| byte.source() == Some(scalar)));
        let is_scalar = |bytes: &[Byte]| bytes.iter().zip(own).all(|(&want, have)| want == Byte::Free || want == have);
        wanted.map(|(index, bytes)| is_scalar(bytes).then_some(index)).collect::<Option<Vec<_>>>()
    };
    let mut lanes = Lane::INTEGERS.into_iter().filter(|lane| (highest + 1..=whole).contains(&lane.bytes()));
    let widest = lanes.clone().rev().find_map(|lane| Some((lane, Some(placed(lane)?))));
    widest.or_else(|| Some((lanes.next()?, None)))
}

/// `scalar` as the operand of a splat or a lane move of the size of `lane`, and that move's lane.
fn fitted(cx: &mut Cx, scalar: Value, lane: Lane) -> (Value, Lane) {
    let own = cx.graph[scalar].ty.and_then(Ty::lane).unwrap_or(lane);
    if own.bytes() == lane.bytes() {
        return (scalar, own);
    }
    let mut convert = |value, from: Lane, to: Lane| match from == to {
        true => value,
        false => cx.add(Op::Convert(Conversion::Bits(Sign::Unsigned), Shape::Scalar(to), from), &[value]),
    };
    let integer = convert(scalar, own, own.integer());
    (convert(integer, own.integer(), Lane::I32), lane)
}

fn from_supplies(cx: &mut Cx, goal: &ByteMap, demanded: u128, supplies: &[Supply]) -> Option<Value> {
    let is_lacking =
        |byte: Byte| matches!(byte, Byte::Const(1..)) && !supplies.iter().any(|supply| supply.bytes.contains(&byte));
    if goal.iter().any(|&byte| is_lacking(byte)) {
        let constants = goal.map(|byte| match byte {
            Byte::Free => None,
            Byte::Const(bits) => Some(bits),
            _ => Some(0),
        });
        let constant = cx.vector(regular_constant(constants, 0));
        let rest = goal.map(|byte| match byte {
            Byte::Const(0xff) => Byte::Free,
            Byte::Const(_) => Byte::ZERO,
            other => other,
        });
        let rest = from_supplies(cx, &rest, demanded, supplies)?;
        return Some(cx.add(Op::OR, &[rest, constant]));
    }
    if supplies.len() > MOST_SOURCES {
        return from_many(cx, goal, demanded, supplies);
    }
    let bytes: SmallVec<_, MOST_SOURCES> = supplies.iter().map(|supply| &supply.bytes).collect();
    let plan = cheapest_plan(cx.prices(), problem(cx, goal, demanded, &bytes)?)?;
    Some(build(cx, &plan, supplies))
}

/// Gathers from each few supplies apart, and then from the results.
fn from_many(cx: &mut Cx, goal: &ByteMap, demanded: u128, supplies: &[Supply]) -> Option<Value> {
    let mut parts = Vec::new();
    for group in supplies.chunks(MOST_SOURCES) {
        let is_here = |byte: &Byte| {
            byte.source().is_some()
                && group.iter().any(|supply| sources(&supply.bytes).first() == byte.source().as_ref())
        };
        let mut wanted = goal.iter().copied().filter(is_here);
        let packed: ByteMap = std::array::from_fn(|_| wanted.next().unwrap_or(Byte::Free));
        parts.push(Supply { value: from_supplies(cx, &packed, !0, group)?, bytes: packed });
    }
    from_supplies(cx, goal, demanded, &parts)
}

/// States `goal` in symbols. `Byte::Free` in a supply is a byte of no use.
fn problem(cx: &Cx, goal: &ByteMap, demanded: u128, supplies: &[&ByteMap]) -> Option<Problem> {
    let mut problem = Problem {
        goal: [Symbol::FREE; 16],
        sources: [[Symbol::ZERO; 16]; MOST_SOURCES],
        source_count: supplies.len(),
        non_negative: 0,
    };
    let all = || supplies.iter().flat_map(|bytes| bytes.iter().copied());
    // A byte and its sign are named after one place that has either.
    let plain = |byte| if let Byte::SignOf(value, index) = byte { Byte::Of(value, index) } else { byte };
    let symbol = |byte: Byte| -> Option<Symbol> {
        if byte == Byte::ZERO {
            return Some(Symbol::ZERO);
        }
        let own_place = |(supply, bytes): (usize, &&ByteMap)| {
            byte.place().filter(|&(_, index)| plain(bytes[index]) == plain(byte)).map(|(_, index)| 16 * supply + index)
        };
        let name = supplies
            .iter()
            .enumerate()
            .find_map(own_place)
            .or_else(|| all().position(|have| plain(have) == plain(byte)))?;
        Some(if matches!(byte, Byte::SignOf(..)) { Symbol::fill(name) } else { Symbol::byte(name) })
    };
    for (place, byte) in all().enumerate() {
        problem.sources[place / 16][place % 16] = symbol(byte)?;
        let is_non_negative = match byte {
            Byte::Of(value, index) => cx.facts(value).zeros.to_le_bytes()[usize::from(index)] >= 0x80,
            _ => matches!(byte, Byte::Const(1..0x80)),
        };
        problem.non_negative |= u64::from(is_non_negative) << place;
    }
    let mut wanted: Symbols = problem.goal;
    for (byte, bits) in demanded.to_le_bytes().into_iter().enumerate().filter(|&(byte, _)| goal[byte] != Byte::Free) {
        let exact = symbol(goal[byte])?;
        wanted[byte] = if bits == 0x80 { problem.top(exact) } else { exact };
    }
    Some(Problem { goal: wanted, ..problem })
}

fn build(cx: &mut Cx, plan: &Plan, supplies: &[Supply]) -> Value {
    match plan {
        Plan::Source(index) => supplies[*index].value,
        Plan::Apply(op, operands) => {
            let args: SmallVec<_, 3> = operands.iter().map(|operand| build(cx, operand, supplies)).collect();
            cx.add(*op, &args)
        }
    }
}
