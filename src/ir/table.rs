//! The one table of wasm's operations: each one's name in wasm-encoder, its name in walrus where
//! that differs, and what it is to us. Relaxed SIMD is absent, so it stays opaque.

use walrus::ir::{BinaryOp, UnaryOp};
use wasm_encoder::{Ieee32, Ieee64, Instruction};

use super::op::Conversion::*;
use super::op::Relation::*;
use super::op::{Float, Int, Logic, Op, Shift};
use super::shape::Half::*;
use super::shape::Lane::*;
use super::shape::Shape::*;
use super::shape::Sign::*;
use super::shape::Ty;

macro_rules! walrus_name {
    ($kind:ident, $name:ident) => {
        $kind::$name
    };
    ($kind:ident, $name:ident, $alias:ident) => {
        $kind::$alias
    };
}

macro_rules! operations {
    (
        unary { $($unary:ident $(as $unary_alias:ident)? = Op::$ua:ident $(($($ub:tt)*))?;)* }
        binary { $($binary:ident = Op::$ba:ident $(($($bb:tt)*))?;)* }
        extract { $($extract:ident = $extract_lane:ident, $extract_sign:ident;)* }
        replace { $($replace:ident = $replace_lane:ident;)* }
    ) => {
        /// Every operation that wasm has, but for constants, shuffles and `select`, at lane index 0.
        pub const OPERATIONS: &[Op] = &[
            $(Op::$ua $(($($ub)*))?,)*
            $(Op::$ba $(($($bb)*))?,)*
            $(Op::Extract($extract_lane, $extract_sign, 0),)*
            $(Op::Replace($replace_lane, 0),)*
            Op::Bitselect,
            Op::Swizzle,
        ];

        pub fn from_unary(op: UnaryOp) -> Option<Op> {
            Some(match op {
                $(walrus_name!(UnaryOp, $unary $(, $unary_alias)?) => Op::$ua $(($($ub)*))?,)*
                $(UnaryOp::$extract { idx } => Op::Extract($extract_lane, $extract_sign, idx),)*
                _ => return None,
            })
        }

        pub fn from_binary(op: BinaryOp) -> Option<Op> {
            Some(match op {
                $(BinaryOp::$binary => Op::$ba $(($($bb)*))?,)*
                $(BinaryOp::$replace { idx } => Op::Replace($replace_lane, idx),)*
                _ => return None,
            })
        }

        /// The instruction for `op`, if wasm has one.
        pub fn instruction(op: Op) -> Option<Instruction<'static>> {
            Some(match op {
                $(Op::$ua $(($($ub)*))? => Instruction::$unary,)*
                $(Op::$ba $(($($bb)*))? => Instruction::$binary,)*
                $(Op::Extract($extract_lane, $extract_sign, index) => Instruction::$extract(index),)*
                $(Op::Replace($replace_lane, index) => Instruction::$replace(index),)*
                Op::Const(ty, bytes) => constant(ty, u128::from_le_bytes(bytes)),
                Op::Select(_) => Instruction::Select,
                Op::Bitselect => Instruction::V128Bitselect,
                Op::Swizzle => Instruction::I8x16Swizzle,
                Op::Shuffle(mask) => Instruction::I8x16Shuffle(mask),
                _ => return None,
            })
        }
    };
}

fn constant(ty: Ty, bits: u128) -> Instruction<'static> {
    match ty {
        Ty::I32 => Instruction::I32Const(bits as i32),
        Ty::I64 => Instruction::I64Const(bits as i64),
        Ty::F32 => Instruction::F32Const(Ieee32::new(bits as u32)),
        Ty::F64 => Instruction::F64Const(Ieee64::new(bits as u64)),
        Ty::V128 => Instruction::V128Const(bits as i128),
    }
}

pub fn exists(op: Op) -> bool {
    instruction(op).is_some()
}

/// Whether any module with SIMD may use `op`. Two scalar kinds are wasm features of their own.
pub fn is_always_available(op: Op) -> bool {
    exists(op) && !matches!(op, Op::Convert(TruncSat(_) | SignExtendInPlace, Scalar(_), _))
}

operations! {
    unary {
        I32Clz = Op::Int(Int::Clz, Scalar(I32));
        I32Ctz = Op::Int(Int::Ctz, Scalar(I32));
        I32Popcnt = Op::Int(Int::Popcnt, Scalar(I32));
        I32Eqz = Op::IsZero(I32);
        I64Clz = Op::Int(Int::Clz, Scalar(I64));
        I64Ctz = Op::Int(Int::Ctz, Scalar(I64));
        I64Popcnt = Op::Int(Int::Popcnt, Scalar(I64));
        I64Eqz = Op::IsZero(I64);
        F32Neg = Op::Float(Float::Neg, Scalar(F32));
        F32Abs = Op::Float(Float::Abs, Scalar(F32));
        F32Sqrt = Op::Float(Float::Sqrt, Scalar(F32));
        F32Ceil = Op::Float(Float::Ceil, Scalar(F32));
        F32Floor = Op::Float(Float::Floor, Scalar(F32));
        F32Trunc = Op::Float(Float::Trunc, Scalar(F32));
        F32Nearest = Op::Float(Float::Nearest, Scalar(F32));
        F64Neg = Op::Float(Float::Neg, Scalar(F64));
        F64Abs = Op::Float(Float::Abs, Scalar(F64));
        F64Sqrt = Op::Float(Float::Sqrt, Scalar(F64));
        F64Ceil = Op::Float(Float::Ceil, Scalar(F64));
        F64Floor = Op::Float(Float::Floor, Scalar(F64));
        F64Trunc = Op::Float(Float::Trunc, Scalar(F64));
        F64Nearest = Op::Float(Float::Nearest, Scalar(F64));
        F32x4Neg = Op::Float(Float::Neg, Vector(F32));
        F32x4Abs = Op::Float(Float::Abs, Vector(F32));
        F32x4Sqrt = Op::Float(Float::Sqrt, Vector(F32));
        F32x4Ceil = Op::Float(Float::Ceil, Vector(F32));
        F32x4Floor = Op::Float(Float::Floor, Vector(F32));
        F32x4Trunc = Op::Float(Float::Trunc, Vector(F32));
        F32x4Nearest = Op::Float(Float::Nearest, Vector(F32));
        F64x2Neg = Op::Float(Float::Neg, Vector(F64));
        F64x2Abs = Op::Float(Float::Abs, Vector(F64));
        F64x2Sqrt = Op::Float(Float::Sqrt, Vector(F64));
        F64x2Ceil = Op::Float(Float::Ceil, Vector(F64));
        F64x2Floor = Op::Float(Float::Floor, Vector(F64));
        F64x2Trunc = Op::Float(Float::Trunc, Vector(F64));
        F64x2Nearest = Op::Float(Float::Nearest, Vector(F64));
        I32TruncF32S as I32TruncSF32 = Op::Convert(Trunc(Signed), Scalar(I32), F32);
        I32TruncSatF32S as I32TruncSSatF32 = Op::Convert(TruncSat(Signed), Scalar(I32), F32);
        F32ConvertI32S as F32ConvertSI32 = Op::Convert(IntToFloat(Signed), Scalar(F32), I32);
        I32TruncF32U as I32TruncUF32 = Op::Convert(Trunc(Unsigned), Scalar(I32), F32);
        I32TruncSatF32U as I32TruncUSatF32 = Op::Convert(TruncSat(Unsigned), Scalar(I32), F32);
        F32ConvertI32U as F32ConvertUI32 = Op::Convert(IntToFloat(Unsigned), Scalar(F32), I32);
        I32TruncF64S as I32TruncSF64 = Op::Convert(Trunc(Signed), Scalar(I32), F64);
        I32TruncSatF64S as I32TruncSSatF64 = Op::Convert(TruncSat(Signed), Scalar(I32), F64);
        F64ConvertI32S as F64ConvertSI32 = Op::Convert(IntToFloat(Signed), Scalar(F64), I32);
        I32TruncF64U as I32TruncUF64 = Op::Convert(Trunc(Unsigned), Scalar(I32), F64);
        I32TruncSatF64U as I32TruncUSatF64 = Op::Convert(TruncSat(Unsigned), Scalar(I32), F64);
        F64ConvertI32U as F64ConvertUI32 = Op::Convert(IntToFloat(Unsigned), Scalar(F64), I32);
        I64TruncF32S as I64TruncSF32 = Op::Convert(Trunc(Signed), Scalar(I64), F32);
        I64TruncSatF32S as I64TruncSSatF32 = Op::Convert(TruncSat(Signed), Scalar(I64), F32);
        F32ConvertI64S as F32ConvertSI64 = Op::Convert(IntToFloat(Signed), Scalar(F32), I64);
        I64TruncF32U as I64TruncUF32 = Op::Convert(Trunc(Unsigned), Scalar(I64), F32);
        I64TruncSatF32U as I64TruncUSatF32 = Op::Convert(TruncSat(Unsigned), Scalar(I64), F32);
        F32ConvertI64U as F32ConvertUI64 = Op::Convert(IntToFloat(Unsigned), Scalar(F32), I64);
        I64TruncF64S as I64TruncSF64 = Op::Convert(Trunc(Signed), Scalar(I64), F64);
        I64TruncSatF64S as I64TruncSSatF64 = Op::Convert(TruncSat(Signed), Scalar(I64), F64);
        F64ConvertI64S as F64ConvertSI64 = Op::Convert(IntToFloat(Signed), Scalar(F64), I64);
        I64TruncF64U as I64TruncUF64 = Op::Convert(Trunc(Unsigned), Scalar(I64), F64);
        I64TruncSatF64U as I64TruncUSatF64 = Op::Convert(TruncSat(Unsigned), Scalar(I64), F64);
        F64ConvertI64U as F64ConvertUI64 = Op::Convert(IntToFloat(Unsigned), Scalar(F64), I64);
        F32DemoteF64 = Op::Convert(FloatToFloat, Scalar(F32), F64);
        F64PromoteF32 = Op::Convert(FloatToFloat, Scalar(F64), F32);
        I32WrapI64 = Op::Convert(Bits(Unsigned), Scalar(I32), I64);
        I64ExtendI32S as I64ExtendSI32 = Op::Convert(Bits(Signed), Scalar(I64), I32);
        I64ExtendI32U as I64ExtendUI32 = Op::Convert(Bits(Unsigned), Scalar(I64), I32);
        I32ReinterpretF32 = Op::Convert(Bits(Unsigned), Scalar(I32), F32);
        F32ReinterpretI32 = Op::Convert(Bits(Unsigned), Scalar(F32), I32);
        I64ReinterpretF64 = Op::Convert(Bits(Unsigned), Scalar(I64), F64);
        F64ReinterpretI64 = Op::Convert(Bits(Unsigned), Scalar(F64), I64);
        I32Extend8S = Op::Convert(SignExtendInPlace, Scalar(I32), I8);
        I32Extend16S = Op::Convert(SignExtendInPlace, Scalar(I32), I16);
        I64Extend8S = Op::Convert(SignExtendInPlace, Scalar(I64), I8);
        I64Extend16S = Op::Convert(SignExtendInPlace, Scalar(I64), I16);
        I64Extend32S = Op::Convert(SignExtendInPlace, Scalar(I64), I32);
        I32x4TruncSatF32x4S = Op::Convert(TruncSat(Signed), Vector(I32), F32);
        I32x4TruncSatF64x2SZero = Op::Convert(TruncSat(Signed), Vector(I32), F64);
        F32x4ConvertI32x4S = Op::Convert(IntToFloat(Signed), Vector(F32), I32);
        F64x2ConvertLowI32x4S = Op::Convert(IntToFloat(Signed), Vector(F64), I32);
        I32x4TruncSatF32x4U = Op::Convert(TruncSat(Unsigned), Vector(I32), F32);
        I32x4TruncSatF64x2UZero = Op::Convert(TruncSat(Unsigned), Vector(I32), F64);
        F32x4ConvertI32x4U = Op::Convert(IntToFloat(Unsigned), Vector(F32), I32);
        F64x2ConvertLowI32x4U = Op::Convert(IntToFloat(Unsigned), Vector(F64), I32);
        F32x4DemoteF64x2Zero = Op::Convert(FloatToFloat, Vector(F32), F64);
        F64x2PromoteLowF32x4 = Op::Convert(FloatToFloat, Vector(F64), F32);
        I8x16Neg = Op::Int(Int::Neg, Vector(I8));
        I8x16Abs = Op::Int(Int::Abs, Vector(I8));
        I8x16Popcnt = Op::Int(Int::Popcnt, Vector(I8));
        I8x16AllTrue = Op::AllTrue(I8);
        I8x16Bitmask = Op::Bitmask(I8);
        I16x8Neg = Op::Int(Int::Neg, Vector(I16));
        I16x8Abs = Op::Int(Int::Abs, Vector(I16));
        I16x8AllTrue = Op::AllTrue(I16);
        I16x8Bitmask = Op::Bitmask(I16);
        I32x4Neg = Op::Int(Int::Neg, Vector(I32));
        I32x4Abs = Op::Int(Int::Abs, Vector(I32));
        I32x4AllTrue = Op::AllTrue(I32);
        I32x4Bitmask = Op::Bitmask(I32);
        I64x2Neg = Op::Int(Int::Neg, Vector(I64));
        I64x2Abs = Op::Int(Int::Abs, Vector(I64));
        I64x2AllTrue = Op::AllTrue(I64);
        I64x2Bitmask = Op::Bitmask(I64);
        I16x8ExtendLowI8x16S as I16x8WidenLowI8x16S = Op::Extend(I16, Low, Signed);
        I16x8ExtendHighI8x16S as I16x8WidenHighI8x16S = Op::Extend(I16, High, Signed);
        I16x8ExtAddPairwiseI8x16S = Op::AddPairs(I16, Signed);
        I16x8ExtendLowI8x16U as I16x8WidenLowI8x16U = Op::Extend(I16, Low, Unsigned);
        I16x8ExtendHighI8x16U as I16x8WidenHighI8x16U = Op::Extend(I16, High, Unsigned);
        I16x8ExtAddPairwiseI8x16U = Op::AddPairs(I16, Unsigned);
        I32x4ExtendLowI16x8S as I32x4WidenLowI16x8S = Op::Extend(I32, Low, Signed);
        I32x4ExtendHighI16x8S as I32x4WidenHighI16x8S = Op::Extend(I32, High, Signed);
        I32x4ExtAddPairwiseI16x8S = Op::AddPairs(I32, Signed);
        I32x4ExtendLowI16x8U as I32x4WidenLowI16x8U = Op::Extend(I32, Low, Unsigned);
        I32x4ExtendHighI16x8U as I32x4WidenHighI16x8U = Op::Extend(I32, High, Unsigned);
        I32x4ExtAddPairwiseI16x8U = Op::AddPairs(I32, Unsigned);
        I64x2ExtendLowI32x4S = Op::Extend(I64, Low, Signed);
        I64x2ExtendHighI32x4S = Op::Extend(I64, High, Signed);
        I64x2ExtendLowI32x4U = Op::Extend(I64, Low, Unsigned);
        I64x2ExtendHighI32x4U = Op::Extend(I64, High, Unsigned);
        V128Not = Op::Not;
        V128AnyTrue = Op::AnyTrue;
        I8x16Splat = Op::Splat(I8);
        I16x8Splat = Op::Splat(I16);
        I32x4Splat = Op::Splat(I32);
        I64x2Splat = Op::Splat(I64);
        F32x4Splat = Op::Splat(F32);
        F64x2Splat = Op::Splat(F64);
    }
    binary {
        I32Add = Op::Int(Int::Add, Scalar(I32));
        I32Sub = Op::Int(Int::Sub, Scalar(I32));
        I32Mul = Op::Int(Int::Mul, Scalar(I32));
        I32DivS = Op::Int(Int::Div(Signed), Scalar(I32));
        I32DivU = Op::Int(Int::Div(Unsigned), Scalar(I32));
        I32RemS = Op::Int(Int::Rem(Signed), Scalar(I32));
        I32RemU = Op::Int(Int::Rem(Unsigned), Scalar(I32));
        I32And = Op::Logic(Logic::And, Ty::I32);
        I32Or = Op::Logic(Logic::Or, Ty::I32);
        I32Xor = Op::Logic(Logic::Xor, Ty::I32);
        I32Shl = Op::Shift(Shift::Left, Scalar(I32));
        I32ShrS = Op::Shift(Shift::Right(Signed), Scalar(I32));
        I32ShrU = Op::Shift(Shift::Right(Unsigned), Scalar(I32));
        I32Rotl = Op::Shift(Shift::RotateLeft, Scalar(I32));
        I32Rotr = Op::Shift(Shift::RotateRight, Scalar(I32));
        I32Eq = Op::Compare(Eq, Signed, Scalar(I32));
        I32Ne = Op::Compare(Ne, Signed, Scalar(I32));
        I32LtS = Op::Compare(Lt, Signed, Scalar(I32));
        I32LtU = Op::Compare(Lt, Unsigned, Scalar(I32));
        I32GtS = Op::Compare(Gt, Signed, Scalar(I32));
        I32GtU = Op::Compare(Gt, Unsigned, Scalar(I32));
        I32LeS = Op::Compare(Le, Signed, Scalar(I32));
        I32LeU = Op::Compare(Le, Unsigned, Scalar(I32));
        I32GeS = Op::Compare(Ge, Signed, Scalar(I32));
        I32GeU = Op::Compare(Ge, Unsigned, Scalar(I32));
        I64Add = Op::Int(Int::Add, Scalar(I64));
        I64Sub = Op::Int(Int::Sub, Scalar(I64));
        I64Mul = Op::Int(Int::Mul, Scalar(I64));
        I64DivS = Op::Int(Int::Div(Signed), Scalar(I64));
        I64DivU = Op::Int(Int::Div(Unsigned), Scalar(I64));
        I64RemS = Op::Int(Int::Rem(Signed), Scalar(I64));
        I64RemU = Op::Int(Int::Rem(Unsigned), Scalar(I64));
        I64And = Op::Logic(Logic::And, Ty::I64);
        I64Or = Op::Logic(Logic::Or, Ty::I64);
        I64Xor = Op::Logic(Logic::Xor, Ty::I64);
        I64Shl = Op::Shift(Shift::Left, Scalar(I64));
        I64ShrS = Op::Shift(Shift::Right(Signed), Scalar(I64));
        I64ShrU = Op::Shift(Shift::Right(Unsigned), Scalar(I64));
        I64Rotl = Op::Shift(Shift::RotateLeft, Scalar(I64));
        I64Rotr = Op::Shift(Shift::RotateRight, Scalar(I64));
        I64Eq = Op::Compare(Eq, Signed, Scalar(I64));
        I64Ne = Op::Compare(Ne, Signed, Scalar(I64));
        I64LtS = Op::Compare(Lt, Signed, Scalar(I64));
        I64LtU = Op::Compare(Lt, Unsigned, Scalar(I64));
        I64GtS = Op::Compare(Gt, Signed, Scalar(I64));
        I64GtU = Op::Compare(Gt, Unsigned, Scalar(I64));
        I64LeS = Op::Compare(Le, Signed, Scalar(I64));
        I64LeU = Op::Compare(Le, Unsigned, Scalar(I64));
        I64GeS = Op::Compare(Ge, Signed, Scalar(I64));
        I64GeU = Op::Compare(Ge, Unsigned, Scalar(I64));
        F32Add = Op::Float(Float::Add, Scalar(F32));
        F32Sub = Op::Float(Float::Sub, Scalar(F32));
        F32Mul = Op::Float(Float::Mul, Scalar(F32));
        F32Div = Op::Float(Float::Div, Scalar(F32));
        F32Min = Op::Float(Float::Min, Scalar(F32));
        F32Max = Op::Float(Float::Max, Scalar(F32));
        F32Copysign = Op::Float(Float::Copysign, Scalar(F32));
        F32Eq = Op::FloatCompare(Eq, Scalar(F32));
        F32Ne = Op::FloatCompare(Ne, Scalar(F32));
        F32Lt = Op::FloatCompare(Lt, Scalar(F32));
        F32Gt = Op::FloatCompare(Gt, Scalar(F32));
        F32Le = Op::FloatCompare(Le, Scalar(F32));
        F32Ge = Op::FloatCompare(Ge, Scalar(F32));
        F64Add = Op::Float(Float::Add, Scalar(F64));
        F64Sub = Op::Float(Float::Sub, Scalar(F64));
        F64Mul = Op::Float(Float::Mul, Scalar(F64));
        F64Div = Op::Float(Float::Div, Scalar(F64));
        F64Min = Op::Float(Float::Min, Scalar(F64));
        F64Max = Op::Float(Float::Max, Scalar(F64));
        F64Copysign = Op::Float(Float::Copysign, Scalar(F64));
        F64Eq = Op::FloatCompare(Eq, Scalar(F64));
        F64Ne = Op::FloatCompare(Ne, Scalar(F64));
        F64Lt = Op::FloatCompare(Lt, Scalar(F64));
        F64Gt = Op::FloatCompare(Gt, Scalar(F64));
        F64Le = Op::FloatCompare(Le, Scalar(F64));
        F64Ge = Op::FloatCompare(Ge, Scalar(F64));
        F32x4Add = Op::Float(Float::Add, Vector(F32));
        F32x4Sub = Op::Float(Float::Sub, Vector(F32));
        F32x4Mul = Op::Float(Float::Mul, Vector(F32));
        F32x4Div = Op::Float(Float::Div, Vector(F32));
        F32x4Min = Op::Float(Float::Min, Vector(F32));
        F32x4Max = Op::Float(Float::Max, Vector(F32));
        F32x4PMin = Op::Float(Float::PMin, Vector(F32));
        F32x4PMax = Op::Float(Float::PMax, Vector(F32));
        F32x4Eq = Op::FloatCompare(Eq, Vector(F32));
        F32x4Ne = Op::FloatCompare(Ne, Vector(F32));
        F32x4Lt = Op::FloatCompare(Lt, Vector(F32));
        F32x4Gt = Op::FloatCompare(Gt, Vector(F32));
        F32x4Le = Op::FloatCompare(Le, Vector(F32));
        F32x4Ge = Op::FloatCompare(Ge, Vector(F32));
        F64x2Add = Op::Float(Float::Add, Vector(F64));
        F64x2Sub = Op::Float(Float::Sub, Vector(F64));
        F64x2Mul = Op::Float(Float::Mul, Vector(F64));
        F64x2Div = Op::Float(Float::Div, Vector(F64));
        F64x2Min = Op::Float(Float::Min, Vector(F64));
        F64x2Max = Op::Float(Float::Max, Vector(F64));
        F64x2PMin = Op::Float(Float::PMin, Vector(F64));
        F64x2PMax = Op::Float(Float::PMax, Vector(F64));
        F64x2Eq = Op::FloatCompare(Eq, Vector(F64));
        F64x2Ne = Op::FloatCompare(Ne, Vector(F64));
        F64x2Lt = Op::FloatCompare(Lt, Vector(F64));
        F64x2Gt = Op::FloatCompare(Gt, Vector(F64));
        F64x2Le = Op::FloatCompare(Le, Vector(F64));
        F64x2Ge = Op::FloatCompare(Ge, Vector(F64));
        I8x16Add = Op::Int(Int::Add, Vector(I8));
        I8x16Sub = Op::Int(Int::Sub, Vector(I8));
        I8x16MinS = Op::Int(Int::Min(Signed), Vector(I8));
        I8x16MinU = Op::Int(Int::Min(Unsigned), Vector(I8));
        I8x16MaxS = Op::Int(Int::Max(Signed), Vector(I8));
        I8x16MaxU = Op::Int(Int::Max(Unsigned), Vector(I8));
        I8x16AddSatS = Op::Int(Int::AddSat(Signed), Vector(I8));
        I8x16AddSatU = Op::Int(Int::AddSat(Unsigned), Vector(I8));
        I8x16SubSatS = Op::Int(Int::SubSat(Signed), Vector(I8));
        I8x16SubSatU = Op::Int(Int::SubSat(Unsigned), Vector(I8));
        I8x16AvgrU = Op::Int(Int::Average, Vector(I8));
        I8x16Shl = Op::Shift(Shift::Left, Vector(I8));
        I8x16ShrS = Op::Shift(Shift::Right(Signed), Vector(I8));
        I8x16ShrU = Op::Shift(Shift::Right(Unsigned), Vector(I8));
        I8x16Eq = Op::Compare(Eq, Signed, Vector(I8));
        I8x16Ne = Op::Compare(Ne, Signed, Vector(I8));
        I8x16LtS = Op::Compare(Lt, Signed, Vector(I8));
        I8x16LtU = Op::Compare(Lt, Unsigned, Vector(I8));
        I8x16GtS = Op::Compare(Gt, Signed, Vector(I8));
        I8x16GtU = Op::Compare(Gt, Unsigned, Vector(I8));
        I8x16LeS = Op::Compare(Le, Signed, Vector(I8));
        I8x16LeU = Op::Compare(Le, Unsigned, Vector(I8));
        I8x16GeS = Op::Compare(Ge, Signed, Vector(I8));
        I8x16GeU = Op::Compare(Ge, Unsigned, Vector(I8));
        I16x8Add = Op::Int(Int::Add, Vector(I16));
        I16x8Sub = Op::Int(Int::Sub, Vector(I16));
        I16x8Mul = Op::Int(Int::Mul, Vector(I16));
        I16x8MinS = Op::Int(Int::Min(Signed), Vector(I16));
        I16x8MinU = Op::Int(Int::Min(Unsigned), Vector(I16));
        I16x8MaxS = Op::Int(Int::Max(Signed), Vector(I16));
        I16x8MaxU = Op::Int(Int::Max(Unsigned), Vector(I16));
        I16x8AddSatS = Op::Int(Int::AddSat(Signed), Vector(I16));
        I16x8AddSatU = Op::Int(Int::AddSat(Unsigned), Vector(I16));
        I16x8SubSatS = Op::Int(Int::SubSat(Signed), Vector(I16));
        I16x8SubSatU = Op::Int(Int::SubSat(Unsigned), Vector(I16));
        I16x8AvgrU = Op::Int(Int::Average, Vector(I16));
        I16x8Shl = Op::Shift(Shift::Left, Vector(I16));
        I16x8ShrS = Op::Shift(Shift::Right(Signed), Vector(I16));
        I16x8ShrU = Op::Shift(Shift::Right(Unsigned), Vector(I16));
        I16x8Eq = Op::Compare(Eq, Signed, Vector(I16));
        I16x8Ne = Op::Compare(Ne, Signed, Vector(I16));
        I16x8LtS = Op::Compare(Lt, Signed, Vector(I16));
        I16x8LtU = Op::Compare(Lt, Unsigned, Vector(I16));
        I16x8GtS = Op::Compare(Gt, Signed, Vector(I16));
        I16x8GtU = Op::Compare(Gt, Unsigned, Vector(I16));
        I16x8LeS = Op::Compare(Le, Signed, Vector(I16));
        I16x8LeU = Op::Compare(Le, Unsigned, Vector(I16));
        I16x8GeS = Op::Compare(Ge, Signed, Vector(I16));
        I16x8GeU = Op::Compare(Ge, Unsigned, Vector(I16));
        I32x4Add = Op::Int(Int::Add, Vector(I32));
        I32x4Sub = Op::Int(Int::Sub, Vector(I32));
        I32x4Mul = Op::Int(Int::Mul, Vector(I32));
        I32x4MinS = Op::Int(Int::Min(Signed), Vector(I32));
        I32x4MinU = Op::Int(Int::Min(Unsigned), Vector(I32));
        I32x4MaxS = Op::Int(Int::Max(Signed), Vector(I32));
        I32x4MaxU = Op::Int(Int::Max(Unsigned), Vector(I32));
        I32x4Shl = Op::Shift(Shift::Left, Vector(I32));
        I32x4ShrS = Op::Shift(Shift::Right(Signed), Vector(I32));
        I32x4ShrU = Op::Shift(Shift::Right(Unsigned), Vector(I32));
        I32x4Eq = Op::Compare(Eq, Signed, Vector(I32));
        I32x4Ne = Op::Compare(Ne, Signed, Vector(I32));
        I32x4LtS = Op::Compare(Lt, Signed, Vector(I32));
        I32x4LtU = Op::Compare(Lt, Unsigned, Vector(I32));
        I32x4GtS = Op::Compare(Gt, Signed, Vector(I32));
        I32x4GtU = Op::Compare(Gt, Unsigned, Vector(I32));
        I32x4LeS = Op::Compare(Le, Signed, Vector(I32));
        I32x4LeU = Op::Compare(Le, Unsigned, Vector(I32));
        I32x4GeS = Op::Compare(Ge, Signed, Vector(I32));
        I32x4GeU = Op::Compare(Ge, Unsigned, Vector(I32));
        I64x2Add = Op::Int(Int::Add, Vector(I64));
        I64x2Sub = Op::Int(Int::Sub, Vector(I64));
        I64x2Mul = Op::Int(Int::Mul, Vector(I64));
        I64x2Shl = Op::Shift(Shift::Left, Vector(I64));
        I64x2ShrS = Op::Shift(Shift::Right(Signed), Vector(I64));
        I64x2ShrU = Op::Shift(Shift::Right(Unsigned), Vector(I64));
        I64x2Eq = Op::Compare(Eq, Signed, Vector(I64));
        I64x2Ne = Op::Compare(Ne, Signed, Vector(I64));
        I64x2LtS = Op::Compare(Lt, Signed, Vector(I64));
        I64x2GtS = Op::Compare(Gt, Signed, Vector(I64));
        I64x2LeS = Op::Compare(Le, Signed, Vector(I64));
        I64x2GeS = Op::Compare(Ge, Signed, Vector(I64));
        I16x8Q15MulrSatS = Op::Int(Int::Q15Mul, Vector(I16));
        I32x4DotI16x8S = Op::Dot;
        I16x8ExtMulLowI8x16S = Op::ExtMul(I16, Low, Signed);
        I16x8ExtMulHighI8x16S = Op::ExtMul(I16, High, Signed);
        I8x16NarrowI16x8S = Op::Narrow(I8, Signed);
        I16x8ExtMulLowI8x16U = Op::ExtMul(I16, Low, Unsigned);
        I16x8ExtMulHighI8x16U = Op::ExtMul(I16, High, Unsigned);
        I8x16NarrowI16x8U = Op::Narrow(I8, Unsigned);
        I32x4ExtMulLowI16x8S = Op::ExtMul(I32, Low, Signed);
        I32x4ExtMulHighI16x8S = Op::ExtMul(I32, High, Signed);
        I16x8NarrowI32x4S = Op::Narrow(I16, Signed);
        I32x4ExtMulLowI16x8U = Op::ExtMul(I32, Low, Unsigned);
        I32x4ExtMulHighI16x8U = Op::ExtMul(I32, High, Unsigned);
        I16x8NarrowI32x4U = Op::Narrow(I16, Unsigned);
        I64x2ExtMulLowI32x4S = Op::ExtMul(I64, Low, Signed);
        I64x2ExtMulHighI32x4S = Op::ExtMul(I64, High, Signed);
        I64x2ExtMulLowI32x4U = Op::ExtMul(I64, Low, Unsigned);
        I64x2ExtMulHighI32x4U = Op::ExtMul(I64, High, Unsigned);
        V128And = Op::Logic(Logic::And, Ty::V128);
        V128Or = Op::Logic(Logic::Or, Ty::V128);
        V128Xor = Op::Logic(Logic::Xor, Ty::V128);
        V128AndNot = Op::Logic(Logic::AndNot, Ty::V128);
    }
    extract {
        I8x16ExtractLaneS = I8, Signed;
        I8x16ExtractLaneU = I8, Unsigned;
        I16x8ExtractLaneS = I16, Signed;
        I16x8ExtractLaneU = I16, Unsigned;
        I32x4ExtractLane = I32, Unsigned;
        I64x2ExtractLane = I64, Unsigned;
        F32x4ExtractLane = F32, Unsigned;
        F64x2ExtractLane = F64, Unsigned;
    }
    replace {
        I8x16ReplaceLane = I8;
        I16x8ReplaceLane = I16;
        I32x4ReplaceLane = I32;
        I64x2ReplaceLane = I64;
        F32x4ReplaceLane = F32;
        F64x2ReplaceLane = F64;
    }
}
