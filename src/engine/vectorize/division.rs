//! Integer division, which wasm SIMD lacks: by constants through multiplication, and by variables
//! through floats.

use super::lower::{Chunk, uniform};
use crate::analysis::{Byte, Range};
use crate::engine::context::Cx;
use crate::engine::gather::gather;
use crate::ir::{Conversion, Float, Half, Int, Lane, Op, Shape, Shift, Sign, Value};

const LOGICAL: Shift = Shift::Right(Sign::Unsigned);
const ARITHMETIC: Shift = Shift::Right(Sign::Signed);
/// A quotient that is no whole number misses the next one by at least one part in the dividend. Below
/// this, rounding to an f32 does not make up that much. An f64 has room for any 32 bits.
const EXACT_IN_F32: i128 = 1 << 23;

/// A vector, and the range of the lanes that are in use.
#[derive(Clone, Copy)]
pub struct Bounded {
    pub value: Value,
    pub range: Range,
}

impl Bounded {
    pub fn constants(cx: &mut Cx, lane: Lane, numbers: &[i128]) -> Option<Bounded> {
        let range = Range::new(0, numbers.iter().copied().max()?);
        Some(Bounded { value: cx.vector(lane.pack(|index| numbers[index] as u64)), range })
    }
}

/// The quotients or remainders of i32 lanes. Where the scalar instruction would trap, any number.
pub fn divide_each(cx: &mut Cx, kind: Int, chunk: Chunk, x: Value, mut y: Value) -> Option<Value> {
    const LANE: Lane = Lane::I32;
    let (Int::Div(sign) | Int::Rem(sign)) = kind else { return None };
    let [dividends, divisors] = [0, 1].map(|operand| chunk.range(operand, LANE, sign));
    // The least number has a remainder by -1, though it has no quotient.
    if kind == Int::Rem(sign) && dividends.contains(i32::MIN.into()) && divisors.contains(-1) {
        y = cx.int(Int::Abs, LANE, y, y);
    }
    let float = if dividends.magnitude().max < EXACT_IN_F32 { Lane::F32 } else { Lane::F64 };
    let reading = |range: Range| if range.fits(LANE, Sign::Signed) { Sign::Signed } else { sign };
    let mut goal = [Byte::Free; 16];
    for (bytes, lanes) in (0..16).step_by(4 * float.count()).zip(chunk.0.chunks(float.count())) {
        if lanes.iter().all(Option::is_none) {
            continue;
        }
        let [a, b] = [(x, dividends), (y, divisors)].map(|(operand, range)| {
            let byte = |byte| {
                if byte < 4 * float.count() {
                    cx.tracer().canonical(Byte::of(operand, bytes + byte))
                } else {
                    Byte::Free
                }
            };
            let lowered = if bytes == 0 { operand } else { gather(cx, &std::array::from_fn(byte), !0)? };
            Some(cx.add(Op::Convert(Conversion::IntToFloat(reading(range)), Shape::Vector(float), LANE), &[lowered]))
        });
        let ratios = cx.add(Op::Float(Float::Div, Shape::Vector(float)), &[a?, b?]);
        let whole =
            cx.add(Op::Convert(Conversion::TruncSat(reading(dividends)), Shape::Vector(LANE), float), &[ratios]);
        (0..4 * float.count()).for_each(|byte| goal[bytes + byte] = Byte::of(whole, byte));
    }
    let quotients = gather(cx, &goal, !0)?;
    if kind == Int::Div(sign) {
        return Some(quotients);
    }
    let multiples = cx.int(Int::Mul, LANE, quotients, y);
    Some(cx.int(Int::Sub, LANE, x, multiples))
}

pub fn divide(cx: &mut Cx, lane: Lane, sign: Sign, chunk: Chunk, x: Value) -> Option<Value> {
    let (divisors, range) = (chunk.constants(lane, sign)?, chunk.range(0, lane, sign));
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
    let (bits, dividend) = (lane.bits(), Bounded { value: x, range: Range::new(0, greatest) });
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
        let factors = Bounded::constants(cx, lane, &factors)?;
        return multiply_high(cx, lane, Sign::Unsigned, dividend, factors, shift);
    }
    // The factor has one bit more than the lane: add that share of x afterwards, halved.
    let rests: Vec<_> = factors.iter().map(|factor| factor - (1 << bits)).collect();
    let last_shift = shift.checked_sub(bits + 1).filter(|_| rests.iter().all(|&rest| rest >= 0 && fits(rest)))?;
    let rests = Bounded::constants(cx, lane, &rests)?;
    let high = multiply_high(cx, lane, Sign::Unsigned, dividend, rests, bits)?;
    let excess = cx.int(Int::Sub, lane, x, high);
    let half = cx.shift(LOGICAL, lane, excess, 1);
    let sum = cx.int(Int::Add, lane, half, high);
    Some(cx.shift(LOGICAL, lane, sum, last_shift))
}

/// (x * factor) >> shift in each lane, with no overflow in between.
pub fn multiply_high(cx: &mut Cx, lane: Lane, sign: Sign, x: Bounded, factor: Bounded, shift: u32) -> Option<Value> {
    if lane == Lane::I64 || !factor.range.fits(lane, sign) || shift >= 2 * lane.bits() {
        return None;
    }
    let right = Shift::Right(sign);
    if lane != Lane::I8 && shift < lane.bits() && x.range.times(factor.range).fits(lane, sign) {
        let product = cx.int(Int::Mul, lane, x.value, factor.value);
        return Some(cx.shift(right, lane, product, shift));
    }
    // Picking the high halves of the products shifts them by a whole lane.
    let (wide, skipped) = (lane.doubled(), if shift < lane.bits() { 0 } else { lane.bits() });
    let (before, after) = if skipped == 0 { (shift, 0) } else { (0, shift - skipped) };
    let products = Half::BOTH.map(|half| {
        let product = cx.add(Op::ExtMul(wide, half, sign), &[x.value, factor.value]);
        cx.shift(LOGICAL, wide, product, before)
    });
    let byte = |byte: usize| {
        Byte::of(
            products[byte / 8],
            byte % 8 / lane.bytes() * wide.bytes() + byte % lane.bytes() + skipped as usize / 8,
        )
    };
    let goal = std::array::from_fn(|index| cx.tracer().canonical(byte(index)));
    let picked = gather(cx, &goal, !0)?;
    Some(cx.shift(right, lane, picked, after))
}

/// Rounding keeps order, so a quotient is right everywhere if it is on both sides of each step. A
/// larger divisor may be rounded itself, but gives less than a half.
#[test]
fn every_small_quotient_is_exact_in_f32() {
    let limit = EXACT_IN_F32 as i32;
    for divisor in 1..=2 * limit {
        let quotient = |dividend: i32| (dividend as f32 / divisor as f32) as i32;
        let mut steps = (divisor..limit).step_by(divisor as usize).zip(1..);
        assert!(steps.all(|(multiple, exact)| quotient(multiple) == exact && quotient(multiple - 1) == exact - 1));
        assert_eq!(quotient(limit - 1), (limit - 1) / divisor);
    }
}
