//! Operations on numbers, for constant folding.

use smallvec::SmallVec;

use super::op::{Conversion, Float, Op};
use super::semantics::{self, Domain, Primitive};
use super::shape::{Lane, Sign, low_bits};

/// The value of `op`, where it does not trap. A NaN that arithmetic makes is the canonical one.
pub fn evaluate(op: Op, args: &[u128]) -> u128 {
    let word = |(index, &bits)| Numbers.constant(bits, op.operand(index).bits());
    let args: SmallVec<Word, 3> = args.iter().enumerate().map(word).collect();
    semantics::evaluate(&Numbers, op, &args).bits
}

/// A float lane's value. Every `f32` is exactly an `f64`.
pub fn float_value(lane: Lane, bits: u64) -> f64 {
    match lane {
        Lane::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The bits of the float nearest to `value`.
pub fn float_bits(lane: Lane, value: f64) -> u64 {
    match (lane, value.is_nan()) {
        (Lane::F32, true) => 0x7fc0_0000,
        (Lane::F32, false) => (value as f32).to_bits().into(),
        (_, true) => 0x7ff8 << 48,
        (_, false) => value.to_bits(),
    }
}

#[derive(Clone, Copy)]
struct Word {
    bits: u128,
    width: u32,
}

impl Word {
    fn signed(self) -> i128 {
        let unused = 128 - self.width;
        ((self.bits << unused) as i128) >> unused
    }

    fn number(self, sign: Sign) -> i128 {
        match sign {
            Sign::Signed => self.signed(),
            Sign::Unsigned => self.bits as i128,
        }
    }
}

struct Numbers;

impl Domain for Numbers {
    type Word = Word;

    fn constant(&self, value: u128, width: u32) -> Word {
        Word { bits: value & low_bits(width), width }
    }

    fn slice(&self, word: Word, lowest: u32, width: u32) -> Word {
        self.constant(word.bits >> lowest, width)
    }

    fn join(&self, low: Word, high: Word) -> Word {
        self.constant(low.bits | high.bits << low.width, low.width + high.width)
    }

    fn extend(&self, word: Word, sign: Sign, extra: u32) -> Word {
        self.constant(word.number(sign) as u128, word.width + extra)
    }

    fn apply(&self, primitive: Primitive, a: Word, b: Word) -> Word {
        let bits = match primitive {
            Primitive::Add => a.bits.wrapping_add(b.bits),
            Primitive::Sub => a.bits.wrapping_sub(b.bits),
            Primitive::Mul => a.bits.wrapping_mul(b.bits),
            Primitive::Div(sign) => a.number(sign).checked_div(b.number(sign)).unwrap_or(0) as u128,
            Primitive::Rem(sign) => a.number(sign).checked_rem(b.number(sign)).unwrap_or(0) as u128,
            Primitive::And => a.bits & b.bits,
            Primitive::Or => a.bits | b.bits,
            Primitive::Xor => a.bits ^ b.bits,
            Primitive::ShiftLeft => a.bits << b.bits,
            Primitive::ShiftRight(sign) => (a.number(sign) >> b.bits) as u128,
        };
        self.constant(bits, a.width)
    }

    fn not(&self, word: Word) -> Word {
        self.constant(!word.bits, word.width)
    }

    fn equal(&self, a: Word, b: Word) -> Word {
        self.constant((a.bits == b.bits).into(), 1)
    }

    fn less(&self, sign: Sign, a: Word, b: Word) -> Word {
        self.constant((a.number(sign) < b.number(sign)).into(), 1)
    }

    fn choose(&self, truth: Word, then: Word, otherwise: Word) -> Word {
        if truth.bits == 1 { then } else { otherwise }
    }

    // An f64 has over twice an f32's digits, so rounding through it gives the f32 result exactly.
    fn float(&self, kind: Float, lane: Lane, operands: &[Word]) -> Word {
        let [a, b] = [0, operands.len() - 1].map(|i| float_value(lane, operands[i].bits as u64));
        let value = match kind {
            Float::Add => a + b,
            Float::Sub => a - b,
            Float::Mul => a * b,
            Float::Div => a / b,
            Float::Min | Float::Max if a.is_nan() || b.is_nan() => f64::NAN,
            Float::Min => std::cmp::min_by(a, b, f64::total_cmp),
            Float::Max => std::cmp::max_by(a, b, f64::total_cmp),
            Float::Sqrt => a.sqrt(),
            Float::Ceil => a.ceil(),
            Float::Floor => a.floor(),
            Float::Trunc => a.trunc(),
            Float::Nearest => a.round_ties_even(),
            Float::PMin | Float::PMax | Float::Copysign | Float::Neg | Float::Abs => {
                unreachable!("{kind:?} is defined on bits")
            }
        };
        self.constant(float_bits(lane, value).into(), lane.bits())
    }

    fn convert(&self, kind: Conversion, to: Lane, from: Lane, word: Word) -> Word {
        let bits = match (kind, to) {
            (Conversion::IntToFloat(sign), Lane::F32) => (word.number(sign) as f32).to_bits().into(),
            (Conversion::IntToFloat(sign), _) => (word.number(sign) as f64).to_bits().into(),
            (Conversion::TruncSat(sign), _) => {
                let (least, greatest) = to.limits(sign);
                (float_value(from, word.bits as u64) as i128).clamp(least, greatest) as u128
            }
            _ => float_bits(to, float_value(from, word.bits as u64)).into(),
        };
        self.constant(bits, to.bits())
    }
}
