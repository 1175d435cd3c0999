//! Selects that something simpler does, or that have nothing to choose.

use rustc_hash::FxHashMap;

use super::context::{Cx, Expr};
use crate::analysis::Byte;
use crate::analysis::bits::Bit;
use crate::ir::{Float, Int, Lane, NodeKind, Op, Relation, Shape, Sign, Value};

/// a < b ? a : b = min(a, b). For floats only `b < a ? b : a` is `pmin(a, b)`, NaN and zeros included.
pub fn extreme(cx: &mut Cx, Expr { op, a, b, c }: Expr) -> Option<Value> {
    cx.orders(c).filter(|_| op == Op::Bitselect).find_map(|test| match test.op {
        Op::Compare(relation, sign, shape) if test.a == b => {
            extreme_by(cx, Expr { op: Op::Compare(relation.negated(), sign, shape), ..test }, a)
        }
        _ => (test.a == a).then(|| extreme_by(cx, test, b))?,
    })
}

/// `test ? test.a : b`
fn extreme_by(cx: &mut Cx, test: Expr, b: Value) -> Option<Value> {
    let a = test.a;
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
            let is_limit = test.b == b || number(test.b)? == number(b)? + slack;
            is_limit.then(|| cx.int(kind, lane, a, b))
        }
        _ => None,
    }
}

/// x < 0 ? -x : x = abs(x), for integers
pub fn absolute(cx: &mut Cx, Expr { op, a, b, c }: Expr) -> Option<Value> {
    let test = cx.orders(c).find(|test| op == Op::Bitselect && cx.constant(test.b).is_some())?;
    let Op::Compare(relation, Sign::Signed, Shape::Vector(lane)) = test.op else { return None };
    let (x, negated) = match (relation, lane.signed(cx.splat_of(test.b, lane)?)) {
        (Relation::Lt, 0 | 1) | (Relation::Le, -1 | 0) => (b, a),
        (Relation::Gt, -1 | 0) | (Relation::Ge, 0 | 1) => (a, b),
        _ => return None,
    };
    let by_subtraction = cx.is(negated, Op::int(Int::Sub, lane)).filter(|sub| cx.constant(sub.a) == Some(0));
    let negation = cx.is(negated, Op::int(Int::Neg, lane)).or(by_subtraction)?;
    (x == test.a && negation.b == x).then(|| cx.int(Int::Abs, lane, x, x))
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
pub fn after_branches(cx: &mut Cx, Expr { op, a, b, c }: Expr) -> Option<Value> {
    let (mask, otherwise) = match op {
        Op::Bitselect => (c, Some(b)),
        Op::AND => (b, None),
        _ => return None,
    };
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
