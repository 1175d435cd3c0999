//! Selects that something simpler does, or that have nothing to choose.

use rustc_hash::FxHashMap;

use crate::analysis::Byte;
use crate::analysis::bits::Bit;
use crate::engine::context::{Cx, Expr};
use crate::ir::concrete::float_value;
use crate::ir::{Float, Int, Lane, NodeKind, Op, Relation, Shape, Sign, Value};

/// The root as `mask ? then : otherwise`, where `None` is zero.
pub fn as_select(Expr { op, a, b, c }: Expr) -> Option<(Value, [Option<Value>; 2])> {
    match op {
        Op::Bitselect => Some((c, [Some(a), Some(b)])),
        Op::AND => Some((b, [Some(a), None])),
        Op::AND_NOT => Some((b, [None, Some(a)])),
        _ => None,
    }
}

/// a < b ? a : b = min(a, b). For floats only `b < a ? b : a` is `pmin(a, b)`, NaN and zeros included.
pub fn extreme(cx: &mut Cx, root: Expr) -> Option<Value> {
    let (mask, arms) = as_select(root)?;
    cx.orders(mask).find_map(|test| {
        if let Some(clamp) = float_clamp(cx, test, arms) {
            return Some(clamp);
        }
        let negated = match test.op {
            Op::Compare(relation, sign, shape) => {
                Some(Expr { op: Op::Compare(relation.negated(), sign, shape), ..test })
            }
            _ => None,
        };
        [(Some(test), arms), (negated, [arms[1], arms[0]])].into_iter().find_map(|(test, [kept, limit])| {
            let (test, kept) = (test?, kept?);
            let limit =
                (kept == test.a || is_limited(cx, kept, test)).then(|| limit.unwrap_or_else(|| cx.vector(0)))?;
            extreme_by(cx, test, kept, limit)
        })
    })
}

/// x < lo ? lo : pmin(x, hi) = pmax(pmin(x, hi), lo), and the same from above
fn float_clamp(cx: &mut Cx, test: Expr, [then, otherwise]: [Option<Value>; 2]) -> Option<Value> {
    let Op::FloatCompare(relation, shape @ Shape::Vector(lane)) = test.op else { return None };
    let limited = otherwise?;
    let inner = cx.expr(limited).filter(|inner| inner.a == test.a)?;
    let number = |value| cx.splat_of(value, lane).map(|bits| float_value(lane, bits));
    let (limit, other) = (number(test.b)?, number(inner.b)?);
    let kind = match (relation, inner.op) {
        (Relation::Lt, Op::Float(Float::PMin, own)) if own == shape && limit <= other => Float::PMax,
        (Relation::Gt, Op::Float(Float::PMax, own)) if own == shape && limit >= other => Float::PMin,
        _ => return None,
    };
    (then.map_or(Some(0), |then| cx.constant(then)) == cx.constant(test.b))
        .then(|| cx.add(Op::Float(kind, shape), &[limited, test.b]))
}

/// Whether `value` is `test.a` within a limit on the side that `test` leaves open, as the inner
/// half of `x > lo ? min(x, hi) : lo` is.
fn is_limited(cx: &Cx, value: Value, test: Expr) -> bool {
    let Op::Compare(relation, sign, Shape::Vector(lane)) = test.op else { return false };
    let number = |value| cx.splat_of(value, lane).map(|bits| lane.number(bits, sign));
    cx.orders(value).filter(|inner| inner.a == test.a).any(|inner| {
        match (relation, number(test.b).zip(number(inner.b))) {
            (Relation::Gt | Relation::Ge, Some((lo, hi))) => inner.op == Op::int(Int::Min(sign), lane) && lo < hi,
            (Relation::Lt | Relation::Le, Some((hi, lo))) => inner.op == Op::int(Int::Max(sign), lane) && lo < hi,
            _ => false,
        }
    })
}

/// `test ? a : b`, where `a` is `test.a`, or that within a further limit.
fn extreme_by(cx: &mut Cx, test: Expr, a: Value, b: Value) -> Option<Value> {
    match test.op {
        Op::FloatCompare(Relation::Lt, shape) if test.b == b => Some(cx.add(Op::Float(Float::PMin, shape), &[b, a])),
        Op::FloatCompare(Relation::Gt, shape) if test.b == b => Some(cx.add(Op::Float(Float::PMax, shape), &[b, a])),
        Op::Compare(relation, sign, Shape::Vector(lane)) => {
            let (kind, slack) = match relation {
                Relation::Lt => (Int::Min(sign), 1),
                Relation::Le => (Int::Min(sign), -1),
                Relation::Gt => (Int::Max(sign), -1),
                Relation::Ge => (Int::Max(sign), 1),
                _ => return None,
            };
            // a < 256 ? a : 255 is a minimum too.
            let number = |value| cx.splat_of(value, lane).map(|bits| lane.number(bits, sign));
            let is_limit = test.b == b || [0, slack].contains(&(number(test.b)? - number(b)?));
            is_limit.then(|| cx.int(kind, lane, a, b))
        }
        _ => None,
    }
}

/// The operand of `value`, if that negates it.
fn negated(cx: &Cx, value: Value) -> Option<(Value, Lane)> {
    match cx.expr(value)? {
        Expr { op: Op::Int(Int::Neg, Shape::Vector(lane)), a, .. } => Some((a, lane)),
        Expr { op: Op::Int(Int::Sub, Shape::Vector(lane)), a, b, .. } if cx.constant(a) == Some(0) => Some((b, lane)),
        _ => None,
    }
}

/// Whether `mask` is set where `x` is negative, and clear where it is positive; or else the reverse.
fn marks_negative(cx: &Cx, mask: Value, x: Value, lane: Lane) -> Option<bool> {
    let is_sign =
        |byte: usize| cx.origin(Byte::of(mask, byte)) == cx.origin(Byte::of(x, byte | (lane.bytes() - 1)).sign());
    let by_comparison = cx.orders(mask).filter(|test| test.a == x).find_map(|test| {
        match (test.op, lane.signed(cx.splat_of(test.b, lane)?)) {
            (Op::Compare(relation, Sign::Signed, shape), limit) if shape == Shape::Vector(lane) => {
                match (relation, limit) {
                    (Relation::Lt, 0 | 1) | (Relation::Le, -1 | 0) => Some(true),
                    (Relation::Gt, -1 | 0) | (Relation::Ge, 0 | 1) => Some(false),
                    _ => None,
                }
            }
            _ => None,
        }
    });
    by_comparison.or_else(|| (0..16).all(is_sign).then_some(true))
}

/// x < 0 ? -x : x = abs(x), for integers
pub fn absolute(cx: &mut Cx, root: Expr) -> Option<Value> {
    let (mask, [Some(then), Some(otherwise)]) = as_select(root)? else { return None };
    [(then, otherwise, true), (otherwise, then, false)].into_iter().find_map(|(negation, x, is_first)| {
        let (_, lane) = negated(cx, negation).filter(|found| found.0 == x)?;
        (marks_negative(cx, mask, x, lane)? == is_first).then(|| cx.int(Int::Abs, lane, x, x))
    })
}

/// With m = x < 0: (x ^ m) - m = (x + m) ^ m = max(x, -x) = abs(x)
pub fn absolute_by_logic(cx: &mut Cx, Expr { op, a, b, .. }: Expr) -> Option<Value> {
    let (x, lane) = match op {
        Op::Int(Int::Max(Sign::Signed), shape) => negated(cx, b).filter(|&found| found == (a, shape.lane())),
        _ => cx.orders(a).filter(|inner| inner.b == b).find_map(|inner| match (op, inner.op) {
            (Op::Int(Int::Sub, Shape::Vector(lane)), Op::XOR) | (Op::XOR, Op::Int(Int::Add, Shape::Vector(lane))) => {
                marks_negative(cx, b, inner.a, lane)?.then_some((inner.a, lane))
            }
            _ => None,
        }),
    }?;
    Some(cx.int(Int::Abs, lane, x, x))
}

/// m ? x + y : x = x + (y & m), and m ? c : d = ((c ^ d) & m) ^ d for constants
pub fn mask_the_difference(cx: &mut Cx, Expr { op, a, b, c }: Expr) -> Option<Value> {
    if op != Op::Bitselect {
        return None;
    }
    if let (Some(first), Some(second)) = (cx.constant(a), cx.constant(b)) {
        let difference = cx.and(c, first ^ second);
        return Some(cx.add(Op::XOR, &[difference, b]));
    }
    [(a, b, Op::AND), (b, a, Op::AND_NOT)].into_iter().find_map(|(changed, x, masking)| {
        let change = cx.orders(changed).find(|change| change.a == x)?;
        let ignores_zero = match change.op {
            Op::Int(Int::Add | Int::Sub | Int::AddSat(_) | Int::SubSat(_), shape) => cx.is_mask(c, shape.lane()),
            op => op == Op::OR || op == Op::XOR,
        };
        let masked = ignores_zero.then(|| cx.add(masking, &[change.b, c]))?;
        Some(cx.add(change.op, &[x, masked]))
    })
}

/// m ? x : y = x, where x is built under branches on the lanes of m, and is y in the lanes left out
pub fn after_branches(cx: &mut Cx, root: Expr) -> Option<Value> {
    let (mask, [Some(a), otherwise]) = as_select(root)? else { return None };
    if cx.graph[a].kind != NodeKind::Diamond || !cx.is_mask(mask, Lane::I8) {
        return None;
    }
    let agrees = |byte: usize| {
        let mut branches = Branches { cx, clear: cx.tracer().bit(mask, 8 * byte as u32), found: FxHashMap::default() };
        let wanted = otherwise.map_or(Byte::ZERO, |value| cx.origin(Byte::of(value, byte)));
        branches.clear == Bit::Const(true) || branches.byte(Byte::of(a, byte)) == Some(wanted)
    };
    (0..16).filter(|&byte| Lane::I8.get(cx.demanded, byte) != 0).all(agrees).then_some(a)
}

/// Follows bytes through diamonds, on the assumption that one bit is clear.
struct Branches<'a, 'b> {
    cx: &'a Cx<'b>,
    clear: Bit,
    found: FxHashMap<Byte, Option<Byte>>,
}

impl Branches<'_, '_> {
    const MOST_DIAMONDS: usize = 32;

    fn byte(&mut self, byte: Byte) -> Option<Byte> {
        let byte = self.cx.origin(byte);
        let Some((node, index)) = byte.place().filter(|&(node, _)| self.cx.graph[node].kind == NodeKind::Diamond)
        else {
            return Some(byte);
        };
        if let Some(&found) = self.found.get(&byte) {
            return found;
        }
        self.found.insert(byte, None);
        let args = (self.found.len() <= Self::MOST_DIAMONDS).then(|| &self.cx.graph[node].args)?;
        let arm = |arm: usize| byte.redirected(Byte::of(args[arm], index));
        let found = match self.cx.tracer().truth(args[2], 0, 32) {
            Some(bit) if bit == self.clear => self.byte(arm(1)),
            Some(bit) if bit == self.clear.inverted_if(true) => self.byte(arm(0)),
            _ => self.byte(arm(0)).filter(|&first| self.byte(arm(1)) == Some(first)),
        };
        self.found.insert(byte, found);
        found
    }
}
