//! Pieces of the text format.

use std::fmt;

use wasm_simd_opt::ir::{Lane, Sign, Ty};

/// Folded instructions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text(pub String);

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl FromIterator<Text> for Text {
    fn from_iter<I: IntoIterator<Item = Text>>(pieces: I) -> Text {
        Text(pieces.into_iter().map(|piece| piece.0).collect())
    }
}

macro_rules! text {
    ($($format:tt)*) => { $crate::generator::text::Text(format!($($format)*)) };
}

/// One operation of the catalog, by name, on the given operands. It may come out commuted, or slip.
macro_rules! op {
    ($generator:expr, $name:literal $(, $argument:expr)*; $($operand:expr),+) => {
        $generator.op(&format!($name $(, $argument)*), &[$(&$operand),+])
    };
}

pub fn shape(lane: Lane) -> &'static str {
    match lane {
        Lane::I8 => "i8x16",
        Lane::I16 => "i16x8",
        Lane::I32 => "i32x4",
        Lane::I64 => "i64x2",
        Lane::F32 => "f32x4",
        Lane::F64 => "f64x2",
    }
}

pub fn type_name(ty: Ty) -> &'static str {
    match ty {
        Ty::I32 => "i32",
        Ty::I64 => "i64",
        Ty::F32 => "f32",
        Ty::F64 => "f64",
        Ty::V128 => "v128",
    }
}

pub fn suffix(sign: Sign) -> &'static str {
    match sign {
        Sign::Signed => "_s",
        Sign::Unsigned => "_u",
    }
}

pub fn constant(ty: Ty, bits: u128) -> Text {
    let float = |is_negative: bool, nan_payload: Option<u128>, magnitude: String| {
        let magnitude = nan_payload.map_or(magnitude, |payload| format!("nan:{payload:#x}"));
        text!("({}.const {}{magnitude})", type_name(ty), if is_negative { "-" } else { "" })
    };
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits as u64));
    match ty {
        Ty::I32 => text!("(i32.const {})", bits as i32),
        Ty::I64 => text!("(i64.const {})", bits as i64),
        Ty::F32 => {
            float(single.is_sign_negative(), single.is_nan().then_some(bits & 0x7f_ffff), format!("{:e}", single.abs()))
        }
        Ty::F64 => {
            let payload = double.is_nan().then_some(bits & 0xf_ffff_ffff_ffff);
            float(double.is_sign_negative(), payload, format!("{:e}", double.abs()))
        }
        Ty::V128 => text!("(v128.const i64x2 {:#x} {:#x})", bits as u64, (bits >> 64) as u64),
    }
}

pub fn float_bits(lane: Lane, value: f64) -> u64 {
    if lane == Lane::F32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

pub fn zero() -> Text {
    constant(Ty::V128, 0)
}
