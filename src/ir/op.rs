//! Operations on values, by kind, lane shape and sign. `table` says which of them wasm has.

use super::shape::{Half, Lane, Shape, Sign, Ty};

/// The byte indices of a shuffle; those from 16 up read the second operand.
pub type Mask = [u8; 16];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Little-endian bytes, since a `u128` would pad every operation to 32 bytes.
    Const(Ty, [u8; 16]),
    Int(Int, Shape),
    Float(Float, Shape),
    Logic(Logic, Ty),
    Not,
    /// The count is one scalar, taken modulo the lane's width.
    Shift(Shift, Shape),
    /// Gives 0 or -1 in each lane of a vector, and 0 or 1 for scalars. `Eq` and `Ne` are `Signed`.
    Compare(Relation, Sign, Shape),
    FloatCompare(Relation, Shape),
    IsZero(Lane),
    /// To the shape, from the lane. Between lanes of two sizes, a vector converts its lowest two.
    Convert(Conversion, Shape, Lane),
    Select(Ty),
    Bitselect,
    Splat(Lane),
    /// Lanes of 32 bits and more are `Unsigned`.
    Extract(Lane, Sign, u8),
    Replace(Lane, u8),
    Shuffle(Mask),
    Swizzle,
    /// This and the next three name the lane of their result.
    Extend(Lane, Half, Sign),
    ExtMul(Lane, Half, Sign),
    AddPairs(Lane, Sign),
    /// Saturates to the given sign. The input is always read as signed.
    Narrow(Lane, Sign),
    Dot,
    AnyTrue,
    AllTrue(Lane),
    Bitmask(Lane),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Int {
    Add,
    Sub,
    Mul,
    Div(Sign),
    Rem(Sign),
    Min(Sign),
    Max(Sign),
    AddSat(Sign),
    SubSat(Sign),
    Average,
    Q15Mul,
    Neg,
    Abs,
    Popcnt,
    Clz,
    Ctz,
}

impl Int {
    pub const fn is_unary(self) -> bool {
        matches!(self, Int::Neg | Int::Abs | Int::Popcnt | Int::Clz | Int::Ctz)
    }

    /// Whether each bit of the result depends only on operand bits at or below it.
    pub const fn carries_upward(self) -> bool {
        matches!(self, Int::Add | Int::Sub | Int::Mul | Int::Neg)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Float {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    PMin,
    PMax,
    Copysign,
    Neg,
    Abs,
    Sqrt,
    Ceil,
    Floor,
    Trunc,
    Nearest,
}

impl Float {
    pub const fn is_unary(self) -> bool {
        use Float::*;
        matches!(self, Neg | Abs | Sqrt | Ceil | Floor | Trunc | Nearest)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Logic {
    And,
    Or,
    Xor,
    AndNot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shift {
    Left,
    Right(Sign),
    RotateLeft,
    RotateRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Eq,
    Ne,
    Lt,
    Gt,
    Le,
    Ge,
}

impl Relation {
    /// The relation with its operands exchanged.
    pub const fn mirrored(self) -> Relation {
        match self {
            Relation::Lt => Relation::Gt,
            Relation::Gt => Relation::Lt,
            Relation::Le => Relation::Ge,
            Relation::Ge => Relation::Le,
            symmetric => symmetric,
        }
    }

    /// The opposite, for integers. For floats it holds of `Eq` and `Ne` only.
    pub const fn negated(self) -> Relation {
        match self {
            Relation::Eq => Relation::Ne,
            Relation::Ne => Relation::Eq,
            Relation::Lt => Relation::Ge,
            Relation::Ge => Relation::Lt,
            Relation::Gt => Relation::Le,
            Relation::Le => Relation::Gt,
        }
    }

    pub const fn is_equality(self) -> bool {
        matches!(self, Relation::Eq | Relation::Ne)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conversion {
    IntToFloat(Sign),
    TruncSat(Sign),
    /// Traps on NaN and out of range, and otherwise equals `TruncSat`.
    Trunc(Sign),
    FloatToFloat,
    /// Takes the source lane's low bits and extends them: wrap, extend and reinterpret.
    Bits(Sign),
    /// `i32.extend8_s` and its like, whose operand has the result's type.
    SignExtendInPlace,
}

impl Op {
    pub const ZERO: Op = Op::constant(Ty::V128, 0);
    pub const AND: Op = Op::Logic(Logic::And, Ty::V128);
    pub const OR: Op = Op::Logic(Logic::Or, Ty::V128);
    pub const XOR: Op = Op::Logic(Logic::Xor, Ty::V128);
    pub const AND_NOT: Op = Op::Logic(Logic::AndNot, Ty::V128);

    pub const fn constant(ty: Ty, bits: u128) -> Op {
        Op::Const(ty, (bits & ty.all_bits()).to_le_bytes())
    }

    pub const fn int(kind: Int, lane: Lane) -> Op {
        Op::Int(kind, Shape::Vector(lane))
    }

    pub const fn shift(kind: Shift, lane: Lane) -> Op {
        Op::Shift(kind, Shape::Vector(lane))
    }

    pub const fn compare(relation: Relation, sign: Sign, shape: Shape) -> Op {
        let sign = if relation.is_equality() { Sign::Signed } else { sign };
        Op::Compare(relation, sign, shape)
    }

    pub const fn extract(lane: Lane, sign: Sign, index: usize) -> Op {
        let sign = if lane.bits() < 32 { sign } else { Sign::Unsigned };
        Op::Extract(lane, sign, index as u8)
    }

    pub const fn constant_bits(&self) -> Option<u128> {
        match self {
            Op::Const(_, bytes) => Some(u128::from_le_bytes(*bytes)),
            _ => None,
        }
    }

    pub const fn result(&self) -> Ty {
        match *self {
            Op::Const(ty, _) | Op::Logic(_, ty) | Op::Select(ty) => ty,
            Op::Int(_, shape) | Op::Float(_, shape) => shape.ty(),
            Op::Shift(_, shape) | Op::Convert(_, shape, _) => shape.ty(),
            Op::Compare(_, _, Shape::Scalar(_)) | Op::FloatCompare(_, Shape::Scalar(_)) => Ty::I32,
            Op::IsZero(_) | Op::AnyTrue | Op::AllTrue(_) | Op::Bitmask(_) => Ty::I32,
            Op::Extract(lane, ..) => lane.scalar(),
            _ => Ty::V128,
        }
    }

    pub const fn arity(&self) -> usize {
        match *self {
            Op::Const(..) => 0,
            Op::Int(kind, _) if kind.is_unary() => 1,
            Op::Float(kind, _) if kind.is_unary() => 1,
            Op::Not | Op::IsZero(_) | Op::Convert(..) | Op::Splat(_) | Op::Extract(..) => 1,
            Op::Extend(..) | Op::AddPairs(..) | Op::AnyTrue | Op::AllTrue(_) | Op::Bitmask(_) => 1,
            Op::Select(_) | Op::Bitselect => 3,
            _ => 2,
        }
    }

    pub const fn operand(&self, index: usize) -> Ty {
        match (*self, index) {
            (Op::Shift(_, Shape::Vector(_)), 1) | (Op::Select(_), 2) => Ty::I32,
            (Op::Logic(_, ty) | Op::Select(ty), _) => ty,
            (Op::Int(_, shape) | Op::Float(_, shape) | Op::Shift(_, shape), _) => shape.ty(),
            (Op::Compare(_, _, shape) | Op::FloatCompare(_, shape), _) => shape.ty(),
            (Op::Convert(Conversion::SignExtendInPlace, shape, _), _) => shape.ty(),
            (Op::Convert(_, shape, from), _) => shape.with_lane(from).ty(),
            (Op::IsZero(lane) | Op::Splat(lane), _) | (Op::Replace(lane, _), 1) => lane.scalar(),
            _ => Ty::V128,
        }
    }

    /// On some operands.
    pub const fn can_trap(&self) -> bool {
        matches!(self, Op::Int(Int::Div(_) | Int::Rem(_), _) | Op::Convert(Conversion::Trunc(_), ..))
    }

    pub const fn is_commutative(&self) -> bool {
        use Int::*;
        matches!(
            self,
            Op::Int(Add | Mul | Min(_) | Max(_) | AddSat(_) | Average | Q15Mul, _)
                | Op::Logic(Logic::And | Logic::Or | Logic::Xor, _)
                | Op::Compare(Relation::Eq | Relation::Ne, ..)
                | Op::FloatCompare(Relation::Eq | Relation::Ne, _)
                | Op::ExtMul(..)
                | Op::Dot
        )
    }

    /// The associative operation that it is, or of which it is the inverse.
    pub const fn associative_family(&self) -> Option<Op> {
        match *self {
            Op::Int(Int::Sub, shape) => Some(Op::Int(Int::Add, shape)),
            Op::Int(Int::Add | Int::Mul | Int::Min(_) | Int::Max(_), _)
            | Op::Logic(Logic::And | Logic::Or | Logic::Xor, _) => Some(*self),
            _ => None,
        }
    }

    /// Whether the operation reads or makes a vector.
    pub const fn is_simd(&self) -> bool {
        matches!(self.result(), Ty::V128) || self.arity() > 0 && matches!(self.operand(0), Ty::V128)
    }
}
