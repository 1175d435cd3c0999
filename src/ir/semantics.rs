//! The one definition of each operation, over any domain of bit vectors: numbers for constant
//! folding, or a solver's terms for proofs.

use super::op::{Conversion, Float, Int, Logic, Op, Relation, Shift};
use super::shape::{Lane, Shape, Sign};

/// A two-operand primitive on words of equal width, as in SMT-LIB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Add,
    Sub,
    Mul,
    Div(Sign),
    Rem(Sign),
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight(Sign),
}

/// Words of up to 128 bits. A truth value is a word of one bit.
pub trait Domain {
    type Word: Copy;

    fn constant(&self, value: u128, width: u32) -> Self::Word;
    fn slice(&self, word: Self::Word, lowest: u32, width: u32) -> Self::Word;
    fn join(&self, low: Self::Word, high: Self::Word) -> Self::Word;
    /// Adds `extra` bits above the word.
    fn extend(&self, word: Self::Word, sign: Sign, extra: u32) -> Self::Word;
    fn apply(&self, primitive: Primitive, a: Self::Word, b: Self::Word) -> Self::Word;
    fn not(&self, word: Self::Word) -> Self::Word;
    fn equal(&self, a: Self::Word, b: Self::Word) -> Self::Word;
    fn less(&self, sign: Sign, a: Self::Word, b: Self::Word) -> Self::Word;
    fn choose(&self, truth: Self::Word, then: Self::Word, otherwise: Self::Word) -> Self::Word;
    /// The float operations that round or may make a NaN; the others are defined on bits here.
    fn float(&self, kind: Float, lane: Lane, operands: &[Self::Word]) -> Self::Word;
    /// `IntToFloat`, `TruncSat` or `FloatToFloat`.
    fn convert(&self, kind: Conversion, to: Lane, from: Lane, word: Self::Word) -> Self::Word;
}

/// The value of `op`, where it does not trap.
pub fn evaluate<D: Domain>(domain: &D, op: Op, args: &[D::Word]) -> D::Word {
    let d = Words(domain);
    let lane_of = |arg: usize, lane: Lane, index: usize| d.lane(args[arg], lane, index);
    let widened = |arg: usize, to: Lane, index: usize, sign: Sign| {
        domain.extend(lane_of(arg, to.halved(), index), sign, to.bits() / 2)
    };
    let lane_wise = |shape: Shape, each: &dyn Fn(D::Word, D::Word) -> D::Word| {
        let (lane, last) = (shape.lane(), args.len() - 1);
        d.pack(shape.count(), |i| each(lane_of(0, lane, i), lane_of(last, lane, i)))
    };
    let comparison = |shape: Shape, holds: &dyn Fn(D::Word, D::Word) -> D::Word| match shape {
        Shape::Scalar(_) => d.boolean(holds(args[0], args[1])),
        Shape::Vector(lane) => lane_wise(shape, &|a, b| domain.extend(holds(a, b), Sign::Signed, lane.bits() - 1)),
    };
    match op {
        Op::Const(ty, bytes) => domain.constant(u128::from_le_bytes(bytes), ty.bits()),
        Op::Int(kind, shape) => lane_wise(shape, &|a, b| d.int(kind, shape.lane(), a, b)),
        Op::Float(kind, shape) => lane_wise(shape, &|a, b| d.float(kind, shape.lane(), a, b)),
        Op::Logic(Logic::And, _) => d.and(args[0], args[1]),
        Op::Logic(Logic::Or, _) => d.or(args[0], args[1]),
        Op::Logic(Logic::Xor, _) => domain.apply(Primitive::Xor, args[0], args[1]),
        Op::Logic(Logic::AndNot, _) => d.and(args[0], domain.not(args[1])),
        Op::Not => domain.not(args[0]),
        Op::Shift(kind, shape) => {
            let lane = shape.lane();
            d.pack(shape.count(), |i| d.shift(kind, lane, lane_of(0, lane, i), args[1]))
        }
        Op::Compare(relation, sign, shape) => comparison(shape, &|a, b| {
            d.relation(relation, domain.less(sign, a, b), domain.less(sign, b, a), domain.equal(a, b))
        }),
        Op::FloatCompare(relation, shape) => comparison(shape, &|a, b| d.float_relation(relation, shape.lane(), a, b)),
        Op::IsZero(lane) => d.boolean(d.is_zero(args[0], lane.bits())),
        Op::Convert(kind, shape, from) => {
            let converted = shape.count().min(shape.with_lane(from).count());
            d.pack(shape.count(), |i| match i < converted {
                true => d.convert(kind, shape.lane(), from, lane_of(0, from, i)),
                false => domain.constant(0, shape.lane().bits()),
            })
        }
        Op::Select(_) => domain.choose(d.is_zero(args[2], 32), args[1], args[0]),
        Op::Bitselect => d.or(d.and(args[0], args[2]), d.and(args[1], domain.not(args[2]))),
        Op::Splat(lane) => d.pack(lane.count(), |_| lane_of(0, lane, 0)),
        Op::Extract(lane, sign, index) => {
            d.resize(lane_of(0, lane, index.into()), lane.bits(), lane.scalar().bits(), sign)
        }
        Op::Replace(lane, index) => d.pack(lane.count(), |i| match i == usize::from(index) {
            true => lane_of(1, lane, 0),
            false => lane_of(0, lane, i),
        }),
        Op::Shuffle(mask) => d.pack(16, |i| lane_of(usize::from(mask[i] / 16), Lane::I8, usize::from(mask[i] % 16))),
        Op::Swizzle => d.pack(16, |i| {
            (0..16).fold(domain.constant(0, 8), |otherwise, from| {
                let chosen = domain.equal(lane_of(1, Lane::I8, i), domain.constant(from as u128, 8));
                domain.choose(chosen, lane_of(0, Lane::I8, from), otherwise)
            })
        }),
        Op::Extend(lane, half, sign) => {
            d.pack(lane.count(), |i| widened(0, lane, half.first_lane(lane.halved()) + i, sign))
        }
        Op::ExtMul(lane, half, sign) => d.pack(lane.count(), |i| {
            let index = half.first_lane(lane.halved()) + i;
            d.mul(widened(0, lane, index, sign), widened(1, lane, index, sign))
        }),
        Op::AddPairs(lane, sign) => {
            d.pack(lane.count(), |i| d.add(widened(0, lane, 2 * i, sign), widened(0, lane, 2 * i + 1, sign)))
        }
        Op::Narrow(lane, sign) => d.pack(lane.count(), |i| {
            let from = lane.doubled();
            d.saturate(lane_of(i / from.count(), from, i % from.count()), from.bits(), lane, sign)
        }),
        Op::Dot => d.pack(4, |i| {
            let factor = |arg, index| widened(arg, Lane::I32, index, Sign::Signed);
            let product = |index| d.mul(factor(0, index), factor(1, index));
            d.add(product(2 * i), product(2 * i + 1))
        }),
        Op::AnyTrue => d.boolean(domain.not(d.is_zero(args[0], 128))),
        Op::AllTrue(lane) => {
            let zero_lanes = d.pack(lane.count(), |i| d.is_zero(lane_of(0, lane, i), lane.bits()));
            d.boolean(d.is_zero(zero_lanes, lane.count() as u32))
        }
        Op::Bitmask(lane) => {
            let tops = d.pack(lane.count(), |i| domain.slice(lane_of(0, lane, i), lane.bits() - 1, 1));
            domain.extend(tops, Sign::Unsigned, 32 - lane.count() as u32)
        }
    }
}

/// Operations on single lanes, built from a domain's primitives.
struct Words<'a, D>(&'a D);

impl<D: Domain> Words<'_, D> {
    fn lane(&self, word: D::Word, lane: Lane, index: usize) -> D::Word {
        self.0.slice(word, index as u32 * lane.bits(), lane.bits())
    }

    fn pack(&self, count: usize, lane: impl Fn(usize) -> D::Word) -> D::Word {
        (1..count).fold(lane(0), |low, index| self.0.join(low, lane(index)))
    }

    fn add(&self, a: D::Word, b: D::Word) -> D::Word {
        self.0.apply(Primitive::Add, a, b)
    }

    fn mul(&self, a: D::Word, b: D::Word) -> D::Word {
        self.0.apply(Primitive::Mul, a, b)
    }

    fn and(&self, a: D::Word, b: D::Word) -> D::Word {
        self.0.apply(Primitive::And, a, b)
    }

    fn or(&self, a: D::Word, b: D::Word) -> D::Word {
        self.0.apply(Primitive::Or, a, b)
    }

    fn is_zero(&self, word: D::Word, width: u32) -> D::Word {
        self.0.equal(word, self.0.constant(0, width))
    }

    fn boolean(&self, truth: D::Word) -> D::Word {
        self.0.extend(truth, Sign::Unsigned, 31)
    }

    fn resize(&self, word: D::Word, from: u32, to: u32, sign: Sign) -> D::Word {
        if to > from { self.0.extend(word, sign, to - from) } else { self.0.slice(word, 0, to) }
    }

    /// Clamps a signed word to what `lane` holds.
    fn saturate(&self, word: D::Word, width: u32, lane: Lane, sign: Sign) -> D::Word {
        let d = self.0;
        let (least, greatest) = lane.limits(sign);
        let (least, greatest) = (d.constant(least as u128, width), d.constant(greatest as u128, width));
        let raised = d.choose(d.less(Sign::Signed, word, least), least, word);
        d.slice(d.choose(d.less(Sign::Signed, greatest, word), greatest, raised), 0, lane.bits())
    }

    fn int(&self, kind: Int, lane: Lane, a: D::Word, b: D::Word) -> D::Word {
        let (d, bits) = (self.0, lane.bits());
        let number = |value: u32| d.constant(value.into(), bits);
        let wide = |primitive, sign| d.apply(primitive, d.extend(a, sign, bits), d.extend(b, sign, bits));
        let negated = || d.apply(Primitive::Sub, number(0), a);
        let bit = |index| d.slice(a, index, 1);
        match kind {
            Int::Add => self.add(a, b),
            Int::Sub => d.apply(Primitive::Sub, a, b),
            Int::Mul => self.mul(a, b),
            Int::Div(sign) => d.apply(Primitive::Div(sign), a, b),
            Int::Rem(sign) => d.apply(Primitive::Rem(sign), a, b),
            Int::Min(sign) => d.choose(d.less(sign, a, b), a, b),
            Int::Max(sign) => d.choose(d.less(sign, a, b), b, a),
            Int::AddSat(sign) => self.saturate(wide(Primitive::Add, sign), 2 * bits, lane, sign),
            Int::SubSat(sign) => self.saturate(wide(Primitive::Sub, sign), 2 * bits, lane, sign),
            Int::Average => {
                let sum = wide(Primitive::Add, Sign::Unsigned);
                d.slice(self.add(sum, d.constant(1, 2 * bits)), 1, bits)
            }
            Int::Q15Mul => {
                let rounded = self.add(wide(Primitive::Mul, Sign::Signed), d.constant(1 << 14, 32));
                self.saturate(d.slice(rounded, 15, 17), 17, lane, Sign::Signed)
            }
            Int::Neg => negated(),
            Int::Abs => d.choose(bit(bits - 1), negated(), a),
            Int::Popcnt => {
                (0..bits).fold(number(0), |sum, i| self.add(sum, d.extend(bit(i), Sign::Unsigned, bits - 1)))
            }
            Int::Clz => (0..bits).fold(number(bits), |n, i| d.choose(bit(i), number(bits - 1 - i), n)),
            Int::Ctz => (0..bits).rev().fold(number(bits), |n, i| d.choose(bit(i), number(i), n)),
        }
    }

    fn shift(&self, kind: Shift, lane: Lane, word: D::Word, count: D::Word) -> D::Word {
        let (d, bits) = (self.0, lane.bits());
        let count = self.resize(d.slice(count, 0, bits.ilog2()), bits.ilog2(), bits, Sign::Unsigned);
        let rest = || d.apply(Primitive::Sub, d.constant(bits.into(), bits), count);
        let left = |count| d.apply(Primitive::ShiftLeft, word, count);
        let right = |sign, count| d.apply(Primitive::ShiftRight(sign), word, count);
        match kind {
            Shift::Left => left(count),
            Shift::Right(sign) => right(sign, count),
            Shift::RotateLeft => self.or(left(count), right(Sign::Unsigned, rest())),
            Shift::RotateRight => self.or(right(Sign::Unsigned, count), left(rest())),
        }
    }

    fn relation(&self, relation: Relation, less: D::Word, greater: D::Word, equal: D::Word) -> D::Word {
        match relation {
            Relation::Eq => equal,
            Relation::Ne => self.0.not(equal),
            Relation::Lt => less,
            Relation::Gt => greater,
            Relation::Le => self.or(less, equal),
            Relation::Ge => self.or(greater, equal),
        }
    }

    fn float_relation(&self, relation: Relation, lane: Lane, a: D::Word, b: D::Word) -> D::Word {
        let (d, bits) = (self.0, lane.bits());
        let infinity = match lane {
            Lane::F32 => d.constant(f32::INFINITY.to_bits().into(), 32),
            _ => d.constant(f64::INFINITY.to_bits().into(), 64),
        };
        let magnitude = |x| self.float(Float::Abs, lane, x, x);
        let is_nan = |x| d.less(Sign::Unsigned, infinity, magnitude(x));
        // Floats order as their signed magnitudes do, and that makes the two zeros equal.
        let rank = |x| {
            let negated = self.int(Int::Neg, lane, magnitude(x), x);
            d.choose(d.slice(x, bits - 1, 1), negated, x)
        };
        let ordered = |truth| self.and(truth, d.not(self.or(is_nan(a), is_nan(b))));
        let less = |x, y| ordered(d.less(Sign::Signed, rank(x), rank(y)));
        self.relation(relation, less(a, b), less(b, a), ordered(d.equal(rank(a), rank(b))))
    }

    fn float(&self, kind: Float, lane: Lane, a: D::Word, b: D::Word) -> D::Word {
        let d = self.0;
        let sign = d.constant(lane.sign_bit().into(), lane.bits());
        match kind {
            Float::Neg => d.apply(Primitive::Xor, a, sign),
            Float::Abs => self.and(a, d.not(sign)),
            Float::Copysign => self.or(self.and(a, d.not(sign)), self.and(b, sign)),
            Float::PMin => d.choose(self.float_relation(Relation::Lt, lane, b, a), b, a),
            Float::PMax => d.choose(self.float_relation(Relation::Lt, lane, a, b), b, a),
            _ if kind.is_unary() => d.float(kind, lane, &[a]),
            _ => d.float(kind, lane, &[a, b]),
        }
    }

    fn convert(&self, kind: Conversion, to: Lane, from: Lane, word: D::Word) -> D::Word {
        match kind {
            Conversion::Bits(sign) => self.resize(word, from.bits(), to.bits(), sign),
            Conversion::SignExtendInPlace => self.resize(word, from.bits(), to.bits(), Sign::Signed),
            Conversion::Trunc(sign) => self.0.convert(Conversion::TruncSat(sign), to, from, word),
            _ => self.0.convert(kind, to, from, word),
        }
    }
}
