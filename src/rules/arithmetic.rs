//! Integer operations that x64 lacks or does slowly, where a cheaper one gives the same bits.

use crate::analysis::Byte;
use crate::cost::{Cpu, Engine, Target};
use crate::engine::context::{Cx, Expr};
use crate::engine::gather::gather;
use crate::engine::vectorize::by_each_policy;
use crate::engine::vectorize::idioms::{may_saturate, q15_factors};
use crate::ir::{Half, Int, Lane, NodeKind, Op, Relation, Shape, Shift, Sign, Value};

/// (x + a) + b = x + (a + b), so that a loop's next trip waits for one step on x and not two
pub fn shorten_recurrence(cx: &mut Cx, root: Expr) -> Option<Value> {
    let family = root.op.associative_family().filter(Op::is_simd)?;
    let is_phi = |value: Value| cx.graph[value].kind == NodeKind::LoopPhi;
    let inner = cx
        .orders(root.a)
        .find(|inner| inner.op.associative_family() == Some(family) && is_phi(inner.a) && !is_phi(inner.b))?;
    // Only a sum has two operations, and there a change of operation is a change of sign.
    let between =
        if inner.op == root.op { family } else { [inner.op, root.op].into_iter().find(|&op| op != family)? };
    let terms = cx.add(between, &[inner.b, root.b]);
    Some(cx.add(inner.op, &[inner.a, terms]))
}

/// x * 2^k = x << k
pub fn multiply_by_shifting(cx: &mut Cx, root: Expr) -> Option<Value> {
    let Op::Int(Int::Mul, Shape::Vector(lane)) = root.op else { return None };
    let factor = cx.splat_of(root.b, lane).filter(|factor| factor.is_power_of_two())?;
    Some(cx.shift(Shift::Left, lane, root.a, factor.ilog2()))
}

/// extend(a) * extend(b) = extmul(a, b), of whichever half needs no shuffle; and the low half of an
/// i64 product is an i32 product
pub fn narrow_product(cx: &mut Cx) -> Option<Value> {
    let Expr { op, a, b, .. } = cx.expr(cx.root)?;
    let is_moved = |value| cx.constant(value).is_some() || cx.origins.moves_bytes(value);
    // With the distance between the factors' lanes, and where the first is.
    let (lane, sign, stride, first) = match op {
        Op::Int(Int::Mul, Shape::Vector(Lane::I64)) if cx.demanded & !Lane::I64.splat(Lane::I32.ones()) == 0 => {
            return Some(cx.int(Int::Mul, Lane::I32, a, b));
        }
        Op::Int(Int::Mul, Shape::Vector(lane)) if lane == Lane::I64 || is_moved(a) && is_moved(b) => {
            let fits =
                |sign: &Sign| [a, b].iter().all(|&factor| cx.range(factor, lane, *sign).fits(lane.halved(), *sign));
            (lane, Sign::BOTH.into_iter().rev().find(fits)?, lane.bytes(), 0)
        }
        Op::ExtMul(lane, half, sign) if is_moved(a) && is_moved(b) => (lane, sign, lane.bytes() / 2, half.first_byte()),
        _ => return None,
    };
    let narrow = lane.halved();
    let candidates = Half::BOTH.map(|half| {
        let [x, y] = [a, b].map(|factor| {
            let byte = |byte: usize| {
                let (index, within) = (byte % 8 / narrow.bytes(), byte % narrow.bytes());
                let is_read = byte / 8 * 8 == half.first_byte() && lane.get(cx.demanded, index) != 0;
                if is_read { cx.origin(Byte::of(factor, first + index * stride + within)) } else { Byte::Free }
            };
            gather(cx, &std::array::from_fn(byte), !0)
        });
        Some(cx.add(Op::ExtMul(lane, half, sign), &[x?, y?]))
    });
    cx.cheapest(candidates)
}

/// extmul(a, b) = extend(a) * extend(b), which x64 does anyway, but a constant need not be extended
pub fn split_product(cx: &mut Cx, root: Expr) -> Option<Value> {
    let Op::ExtMul(lane, half, sign) = root.op else { return None };
    cx.constant(root.b)?;
    let [a, b] = [root.a, root.b].map(|factor| cx.add(Op::Extend(lane, half, sign), &[factor]));
    Some(cx.int(Int::Mul, lane, a, b))
}

/// x >>s k = x >>u k, where x is not negative or the bits shifted in are not read
pub fn logical_shift(cx: &mut Cx, root: Expr) -> Option<Value> {
    let Op::Shift(Shift::Right(Sign::Signed), Shape::Vector(lane)) = root.op else { return None };
    let is_unread = cx
        .constant(root.b)
        .is_some_and(|count| cx.demanded & !lane.splat(lane.ones() >> (count as u32 % lane.bits())) == 0);
    (is_unread || cx.range(root.a, lane, Sign::Signed).min >= 0)
        .then(|| cx.add(Op::shift(Shift::Right(Sign::Unsigned), lane), &[root.a, root.b]))
}

/// A shift of bytes is a shift of 16-bit lanes, less what spills over from one byte into the next.
pub fn byte_shift(cx: &mut Cx, root: Expr) -> Option<Value> {
    let Op::Shift(kind @ (Shift::Left | Shift::Right(Sign::Unsigned)), Shape::Vector(Lane::I8)) = root.op else {
        return None;
    };
    let (x, count) = cx.shifted(cx.root, kind, Lane::I8)?;
    let (wide, kept) = (
        cx.shift(kind, Lane::I16, x, count),
        Lane::I8.splat(if kind == Shift::Left { 0xff << count } else { 0xff >> count }),
    );
    let is_clean = cx.demanded & !(kept | cx.facts(wide).zeros) == 0;
    let doubled = (kind == Shift::Left && count == 1).then(|| cx.int(Int::Add, Lane::I8, x, x));
    let cleaned = if is_clean { wide } else { cx.and(wide, kept) };
    cx.cheapest([Some(cleaned), doubled])
}

/// x >>s k = ((x >>u k) ^ s) - s for bytes, where s is the place that the sign bit moves to
pub fn signed_byte_shift(cx: &mut Cx, _: Expr) -> Option<Value> {
    let (x, count) = cx.shifted(cx.root, Shift::Right(Sign::Signed), Lane::I8)?;
    let wide = cx.shift(Shift::Right(Sign::Unsigned), Lane::I16, x, count);
    let (logical, signs) = (cx.and(wide, Lane::I8.splat(0xff >> count)), cx.splat(Lane::I8, 0x80 >> count));
    let biased = cx.add(Op::XOR, &[logical, signs]);
    Some(cx.int(Int::Sub, Lane::I8, biased, signs))
}

/// The low half of (a * b + 0x4000) >> 15 is q15mulr_sat(a, b), but where both are -32768 it has
/// all the other bits.
pub fn wrapping_q15(cx: &mut Cx) -> Option<Value> {
    let factors = |bytes: &[Byte]| match *bytes {
        [Byte::Free, Byte::Free] => Some(None),
        [Byte::Of(node, low), high] if high == Byte::Free || high == Byte::Of(node, low + 1) => {
            q15_factors(cx, node, low.into()).map(Some)
        }
        _ => None,
    };
    let lanes: Vec<_> = cx.root_bytes?.chunks(2).map(factors).collect::<Option<_>>()?;
    let may_wrap = lanes.iter().flatten().any(may_saturate);
    // There the correction makes it 7% slower than the wide lanes, which no count of instructions shows.
    let loser = Target { engine: Engine::JavaScriptCore, cpu: Cpu::X64 };
    if may_wrap && cx.settings.weights.chosen().any(|target| target == loser) {
        return None;
    }
    by_each_policy(cx, |packer| {
        let [a, b] = [0, 1].map(|side| {
            packer.pack_parts(Lane::I16, lanes.iter().map(|lane| lane.as_ref().map(|factors| &factors[side])))
        });
        let (a, b, cx) = (a?, b?, &mut *packer.cx);
        let product = cx.int(Int::Q15Mul, Lane::I16, a, b);
        let (greater, least) = (cx.int(Int::Max(Sign::Signed), Lane::I16, a, b), cx.splat(Lane::I16, 0x8000));
        let wraps = cx.add(Op::compare(Relation::Eq, Sign::Signed, Shape::Vector(Lane::I16)), &[greater, least]);
        Some(if may_wrap { cx.add(Op::XOR, &[product, wraps]) } else { product })
    })
}

/// extadd_pairwise_u(x) = extadd_pairwise_s(x), where no lane is negative
pub fn signed_pairs(cx: &mut Cx, root: Expr) -> Option<Value> {
    let Op::AddPairs(lane, sign) = root.op else { return None };
    let is_small = cx.range_within(root.a, lane.halved(), Sign::Signed, lane.whole_lanes(cx.demanded)).min >= 0;
    is_small.then(|| cx.add(Op::AddPairs(lane, sign.other()), &[root.a]))
}
