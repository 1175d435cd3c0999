//! Division by constants, which wasm SIMD lacks, by multiplication.

use super::lower::{Chunk, uniform};
use crate::analysis::{Byte, Range};
use crate::engine::context::Cx;
use crate::engine::gather::gather;
use crate::ir::{Half, Int, Lane, Op, Shift, Sign, Value};

const LOGICAL: Shift = Shift::Right(Sign::Unsigned);
const ARITHMETIC: Shift = Shift::Right(Sign::Signed);

pub fn divide(cx: &mut Cx, lane: Lane, sign: Sign, chunk: Chunk, x: Value) -> Option<Value> {
    let (divisors, range) = (chunk.constants(lane, sign)?, chunk.range(lane, sign));
    if divisors.iter().all(|&divisor| divisor > 0) {
        return divide_by_positive(cx, lane, x, range, &divisors);
    }
    let negated: Vec<_> = divisors.iter().map(|divisor| -divisor).collect();
    let is_positive = |divisor: &i128| (2..lane.sign_bit().into()).contains(divisor);
    let quotient = negated.iter().all(is_positive).then(|| divide_by_positive(cx, lane, x, range, &negated))??;
    Some(cx.int(Int::Neg, lane, quotient, quotient))
}

fn divide_by_positive(cx: &mut Cx, lane: Lane, x: Value, range: Range, divisors: &[i128]) -> Option<Value> {
    if range.min >= 0 {
        return divide_unsigned(cx, lane, x, range.max, divisors);
    }
    let negative = cx.shift(ARITHMETIC, lane, x, lane.bits() - 1);
    // A shift rounds down, so a negative number first gets all the bits that will drop out.
    if let Some(divisor) = uniform(divisors).filter(|divisor| divisor.count_ones() == 1) {
        let bias = match divisor {
            2 => cx.shift(LOGICAL, lane, x, lane.bits() - 1),
            _ => cx.and(negative, lane.splat(divisor as u64 - 1)),
        };
        let biased = cx.int(Int::Add, lane, x, bias);
        return Some(cx.shift(ARITHMETIC, lane, biased, divisor.ilog2()));
    }
    let magnitude = cx.int(Int::Abs, lane, x, x);
    let quotient = divide_unsigned(cx, lane, magnitude, range.magnitude().max, divisors)?;
    let inverted = cx.add(Op::XOR, &[quotient, negative]);
    Some(cx.int(Int::Sub, lane, inverted, negative))
}

fn divide_unsigned(cx: &mut Cx, lane: Lane, x: Value, greatest: i128, divisors: &[i128]) -> Option<Value> {
    let (bits, range) = (lane.bits(), Range::new(0, greatest));
    let divisor = uniform(divisors);
    if let Some(divisor) = divisor.filter(|divisor| divisor.count_ones() == 1) {
        return Some(cx.shift(LOGICAL, lane, x, divisor.ilog2()));
    }
    if lane == Lane::I64 {
        return None;
    }
    // x / d = x * ceil(2^k / d) >> k, where rounding up adds less than 1 / d even to the greatest x.
    let factor = |divisor: i128, shift: u32| ((1 << shift) + divisor - 1) / divisor;
    let is_exact =
        |&shift: &u32| divisors.iter().all(|&d| (factor(d, shift) * d - (1 << shift)) * greatest < 1 << shift);
    let shift = (0..=2 * bits).find(is_exact)?;
    let factors: Vec<_> = divisors.iter().map(|&divisor| factor(divisor, shift)).collect();
    let fits = |number: i128| number <= lane.ones().into();
    let needs_wide_product = factors.iter().any(|&factor| !fits(factor * greatest));
    // x / (2^k - 1) = (x + (x >> k) + 1) >> k, below 4^k - 1.
    if let Some(divisor) = divisor.filter(|divisor| needs_wide_product && (divisor + 1).count_ones() == 1)
        && let k = (divisor + 1).ilog2()
        && greatest < divisor * (divisor + 2)
        && fits(greatest + (greatest >> k) + 1)
        && k < bits
    {
        let (next, high) = (cx.int_with(Int::Add, lane, x, 1), cx.shift(LOGICAL, lane, x, k));
        let sum = cx.int(Int::Add, lane, next, high);
        return Some(cx.shift(LOGICAL, lane, sum, k));
    }
    if factors.iter().all(|&factor| fits(factor)) {
        return multiply_high(cx, lane, Sign::Unsigned, x, range, &factors, shift);
    }
    // The factor has one bit more than the lane: add that share of x afterwards, halved.
    let rests: Vec<_> = factors.iter().map(|factor| factor - (1 << bits)).collect();
    let last_shift = shift.checked_sub(bits + 1).filter(|_| rests.iter().all(|&rest| rest >= 0 && fits(rest)))?;
    let high = multiply_high(cx, lane, Sign::Unsigned, x, range, &rests, bits)?;
    let excess = cx.int(Int::Sub, lane, x, high);
    let half = cx.shift(LOGICAL, lane, excess, 1);
    let sum = cx.int(Int::Add, lane, half, high);
    Some(cx.shift(LOGICAL, lane, sum, last_shift))
}

/// (x * factor) >> shift in each lane, with no overflow in between. x lies in `range`.
pub fn multiply_high(
    cx: &mut Cx,
    lane: Lane,
    sign: Sign,
    x: Value,
    range: Range,
    factors: &[i128],
    shift: u32,
) -> Option<Value> {
    let all_factors = Range::new(0, factors.iter().copied().max()?);
    if lane == Lane::I64 || !all_factors.fits(lane, sign) || shift >= 2 * lane.bits() {
        return None;
    }
    let (factor, right) = (cx.vector(lane.pack(|index| factors[index] as u64)), Shift::Right(sign));
    if lane != Lane::I8 && shift < lane.bits() && range.times(all_factors).fits(lane, sign) {
        let product = cx.int(Int::Mul, lane, x, factor);
        return Some(cx.shift(right, lane, product, shift));
    }
    // Whole bytes of the shift come free with picking the halves out of the products.
    let (wide, skipped) = (lane.doubled(), shift.min(lane.bits()));
    let products = Half::BOTH.map(|half| {
        let product = cx.add(Op::ExtMul(wide, half, sign), &[x, factor]);
        cx.shift(right, wide, product, skipped % 8)
    });
    let byte = |byte: usize| {
        Byte::of(
            products[byte / 8],
            byte % 8 / lane.bytes() * wide.bytes() + byte % lane.bytes() + skipped as usize / 8,
        )
    };
    let goal = std::array::from_fn(|index| cx.tracer().canonical(byte(index)));
    let picked = gather(cx, &goal, !0)?;
    Some(cx.shift(right, lane, picked, shift - skipped))
}
