//! Questions about a mask's lanes that are asked bit by bit: `any_true`, `all_true` and `bitmask`.

use std::collections::BTreeMap;

use crate::analysis::bits::Bit;
use crate::engine::context::{Cx, Expr};
use crate::ir::{Conversion, Int, Lane, Logic, Op, Relation, Shape, Shift, Sign, Site, Ty, Value, set_bits};

const MOST_STEPS: usize = 400;

fn scalar(cx: &mut Cx, op: Op, value: Value, number: u64) -> Value {
    let number = cx.scalar(op.operand(1), number);
    cx.add(op, &[value, number])
}

fn widened(cx: &mut Cx, value: Value, ty: Ty) -> Value {
    let extend = Op::Convert(Conversion::Bits(Sign::Unsigned), Shape::Scalar(Lane::I64), Lane::I32);
    if ty == Ty::I64 { cx.add(extend, &[value]) } else { value }
}

/// The bits of the root that are read and not known.
fn open_bits(cx: &Cx) -> u128 {
    cx.demanded & !cx.facts(cx.root).known()
}

/// (lane0 & 1) | (lane1 & 1) << 1 | … = bitmask(v)
pub fn bitmask(cx: &mut Cx, root: Expr) -> Option<Value> {
    let joins = |op: Op| {
        matches!(
            op,
            Op::Logic(Logic::Or | Logic::Xor, Ty::I32 | Ty::I64) | Op::Int(Int::Add | Int::Sub, Shape::Scalar(_))
        )
    };
    let (ty, open) = (root.op.result(), open_bits(cx));
    if !joins(root.op) || open.count_ones() < 2 || cx.expr(cx.root) != Some(root) {
        return None;
    }
    let mut sources: BTreeMap<Value, Vec<(u32, u32)>> = BTreeMap::new();
    for to in set_bits(open) {
        let Bit::Of { value, position, is_inverted: false } = cx.tracer().bit(cx.root, to) else { return None };
        sources.entry(cx.graph[value].is_vector().then_some(value)?).or_default().push((to, position));
    }
    let mut result = cx.scalar(ty, (cx.facts(cx.root).ones & cx.demanded) as u64);
    for (vector, bits) in sources {
        let gathered = Lane::INTEGERS.into_iter().rev().find_map(|lane| lane_bits(cx, vector, lane, &bits, ty))?;
        result = cx.add(Op::Logic(Logic::Or, ty), &[gathered, result]);
    }
    Some(result)
}

/// A scalar with just `bits`, each given by its position there and in `vector`, if they are the same
/// bit of consecutive lanes.
fn lane_bits(cx: &mut Cx, vector: Value, lane: Lane, bits: &[(u32, u32)], ty: Ty) -> Option<Value> {
    let (width, (first_to, first_from)) = (lane.bits(), bits[0]);
    let offset = i64::from(first_to) - i64::from(first_from / width);
    let serves = |within: u32| {
        let is_there = |&(to, from): &(u32, u32)| {
            i64::from(to) - i64::from(from / width) == offset
                && cx.facts(vector).run_start(from / width * width + within) == from
        };
        bits.iter().all(is_there)
    };
    let within = [width - 1, first_from % width].into_iter().find(|&within| serves(within))?;
    let raised = cx.shift(Shift::Left, lane, vector, width - 1 - within);
    let all = cx.add(Op::Bitmask(lane), &[raised]);
    let chosen = scalar(
        cx,
        Op::Logic(Logic::And, Ty::I32),
        all,
        bits.iter().fold(0, |set, (_, from)| set | 1 << (from / width)),
    );
    let (chosen, kind) = (widened(cx, chosen, ty), if offset < 0 { Shift::Right(Sign::Unsigned) } else { Shift::Left });
    Some(scalar(cx, Op::Shift(kind, Shape::Scalar(ty.lane()?)), chosen, offset.unsigned_abs()))
}

/// lane0 | lane1 | … = any_true(v), and lane0 & lane1 & … = all_true(v)
pub fn any_or_all(cx: &mut Cx, root: Expr) -> Option<Value> {
    let ty = Some(root.op.result()).filter(|ty| ty.is_integer())?;
    let differs_from = |cx: &Cx, value: Value, number: u128| -> Option<Vec<Bit>> {
        let bits = set_bits(cx.graph[value].ty?.all_bits());
        Some(bits.map(|position| cx.tracer().bit(value, position).inverted_if(number >> position & 1 == 1)).collect())
    };
    let (bits, is_negated) = match root.op {
        Op::IsZero(_) => (differs_from(cx, root.a, 0)?, true),
        Op::Compare(relation, _, Shape::Scalar(_)) if relation.is_equality() => {
            (differs_from(cx, root.a, cx.constant(root.b)?)?, relation == Relation::Eq)
        }
        // A tree is taken whole.
        Op::Logic(..)
            if cx
                .sole_reader(cx.root)
                .is_some_and(|reader| cx.is(reader, root.op).is_some_and(|outer| cx.constant(outer.b).is_none())) =>
        {
            return None;
        }
        Op::Logic(..) | Op::Extract(..) => return of_one_bit(cx, ty),
        _ => return None,
    };
    let mut open = bits.iter().filter(|&&bit| bit != Bit::Const(false));
    match open.next().filter(|&first| open.all(|bit| bit == first)) {
        Some(only) => truth_of(cx, only.inverted_if(is_negated)),
        None => any(cx, bits, is_negated),
    }
}

/// 1 if `bit` is set, where it comes from a test of many lanes.
fn truth_of(cx: &mut Cx, bit: Bit) -> Option<Value> {
    if let Bit::Of { value, position: 0, is_inverted } = bit
        && matches!(cx.graph[value].op(), Some(Op::AnyTrue | Op::AllTrue(_)))
    {
        return Some(if is_inverted { cx.add(Op::IsZero(Lane::I32), &[value]) } else { value });
    }
    any(cx, vec![bit], false).or_else(|| any(cx, vec![bit.inverted_if(true)], true))
}

/// The root, if all that is open in it is copies of one bit.
fn of_one_bit(cx: &mut Cx, ty: Ty) -> Option<Value> {
    let (open, facts) = (open_bits(cx), *cx.facts(cx.root));
    let lowest = set_bits(open).next().filter(|_| facts.ones & cx.demanded == 0)?;
    set_bits(open).all(|position| facts.run_start(position) <= lowest).then_some(())?;
    let bit = cx.tracer().bit(cx.root, lowest);
    let truth = truth_of(cx, bit)?;
    let (truth, shape) = (widened(cx, truth, ty), Shape::Scalar(ty.lane()?));
    if open == cx.demanded && open.count_ones() > 1 {
        let zero = cx.scalar(ty, 0);
        return Some(cx.add(Op::Int(Int::Sub, shape), &[zero, truth]));
    }
    Some(scalar(cx, Op::Int(Int::Mul, shape), truth, open as u64))
}

/// The two bits of which `bit` is the `or`.
fn alternatives(cx: &Cx, bit: Bit) -> Option<[Bit; 2]> {
    let Bit::Of { value, position, is_inverted } = bit else { return None };
    let Expr { op, a, b, .. } = cx.expr(value)?;
    let is_or = match op {
        Op::Logic(kind @ (Logic::Or | Logic::And), _) => kind == Logic::Or,
        Op::Int(kind @ (Int::Min(sign) | Int::Max(sign)), shape)
            if [a, b].iter().all(|&arg| cx.facts(arg).is_mask(shape.lane(), 1 << position)) =>
        {
            (kind == Int::Max(sign)) == (sign == Sign::Unsigned)
        }
        _ => return None,
    };
    (is_or != is_inverted).then(|| [a, b].map(|operand| cx.tracer().bit(operand, position).inverted_if(is_inverted)))
}

/// 1 if any of `bits` is set, or with `is_negated` if none is, where they all come from vectors.
fn any(cx: &mut Cx, bits: Vec<Bit>, is_negated: bool) -> Option<Value> {
    // The bits to be tested, by their value. The latest value is opened first, unless it is tested whole.
    let mut open: BTreeMap<(Site, Value, bool), u128> = BTreeMap::new();
    let mut tested = Vec::new();
    let mut found = bits;
    for _ in 0..MOST_STEPS {
        for bit in found.drain(..) {
            match bit {
                Bit::Const(false) => {}
                Bit::Const(true) => return None,
                Bit::Of { value, position, is_inverted } => {
                    *open.entry((cx.graph[value].site, value, is_inverted)).or_default() |= 1 << position
                }
            }
        }
        let Some(((_, value, is_inverted), chosen)) = open.pop_last() else { break };
        let parts = set_bits(chosen).map(|position| alternatives(cx, Bit::Of { value, position, is_inverted }));
        match parts.collect::<Option<Vec<_>>>().filter(|_| !spans_vector(cx, value, chosen)) {
            Some(parts) => found.extend(parts.into_iter().flatten()),
            None => tested.push((cx.graph[value].is_vector().then_some(value)?, is_inverted, chosen)),
        }
    }
    if !open.is_empty() || !found.is_empty() || tested.iter().map(|(_, _, chosen)| chosen.count_ones()).sum::<u32>() < 2
    {
        return None;
    }
    let is_whole_mask = |lane: &Lane| {
        tested.iter().all(|&(value, is_inverted, chosen)| {
            is_inverted && chosen == lane.splat(1) && cx.facts(value).is_mask(*lane, !0)
        })
    };
    let (test, is_negated) = match Lane::INTEGERS.into_iter().find(is_whole_mask) {
        Some(lane) => {
            let all = tested.into_iter().map(|(value, ..)| value).reduce(|a, b| cx.add(Op::AND, &[a, b]))?;
            (cx.add(Op::AllTrue(lane), &[all]), !is_negated)
        }
        None => {
            let selected: Vec<_> = tested
                .into_iter()
                .map(|(value, is_inverted, chosen)| selection(cx, value, is_inverted, chosen))
                .collect();
            let either = selected.into_iter().reduce(|a, b| cx.add(Op::OR, &[a, b]))?;
            (cx.add(Op::AnyTrue, &[either]), is_negated)
        }
    };
    Some(if is_negated { cx.add(Op::IsZero(Lane::I32), &[test]) } else { test })
}

/// Whether `chosen` has the same bits in both halves of a vector, as no step of a ladder does.
fn spans_vector(cx: &Cx, value: Value, chosen: u128) -> bool {
    cx.graph[value].is_vector() && chosen.rotate_left(64) == chosen
}

/// A vector that is zero unless one of the `chosen` bits of `value` is set, or clear if inverted.
fn selection(cx: &mut Cx, value: Value, is_inverted: bool, chosen: u128) -> Value {
    let facts = cx.facts(value);
    let is_implied = set_bits(!facts.zeros).all(|position| chosen >> facts.run_start(position) & 1 == 1);
    let mask = cx.vector(chosen);
    match is_inverted {
        true => cx.add(Op::AND_NOT, &[mask, value]),
        false if is_implied => value,
        false => cx.add(Op::AND, &[value, mask]),
    }
}

/// any_true(x != 0) = any_true(x), all_true(x != 0) = all_true(x), any_true(x == 0) = !all_true(x)
pub fn test_directly(cx: &mut Cx, root: Expr) -> Option<Value> {
    let (Op::AnyTrue | Op::AllTrue(_)) = root.op else { return None };
    let test = cx.orders(root.a).find(|test| cx.constant(test.b) == Some(0))?;
    let Op::Compare(relation, _, Shape::Vector(lane)) = test.op else { return None };
    // A wider all_true would ask for any lane of each group.
    if !relation.is_equality() || matches!(root.op, Op::AllTrue(asked) if asked > lane) {
        return None;
    }
    let asks_any = (root.op == Op::AnyTrue) == (relation == Relation::Ne);
    let answer = cx.add(if asks_any { Op::AnyTrue } else { Op::AllTrue(lane) }, &[test.a]);
    Some(if relation == Relation::Eq { cx.add(Op::IsZero(Lane::I32), &[answer]) } else { answer })
}
