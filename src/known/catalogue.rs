//! The algorithms by which C and Rust libraries round floats and take their extremes.
//!
//! A short form keeps what its algorithms do with NaNs and zeros, so one name may have several.

use std::sync::LazyLock;

use super::formula::Formula;
use crate::ir::Relation::{Eq, Ge, Gt, Le, Lt, Ne};
use crate::ir::concrete::float_bits;
use crate::ir::{Conversion, Float, Int, Lane, Logic, Sign, Ty};

pub struct Routine {
    pub name: &'static str,
    pub lane: Lane,
    pub arity: usize,
    /// Besides the short form itself.
    pub algorithms: Vec<Formula>,
    /// It needs no feature, and cannot trap.
    pub short: Formula,
    /// Equal to `short`, and shorter once the last parameter is a constant.
    pub for_constant: Option<Formula>,
}

impl Routine {
    pub fn parameters(&self) -> Vec<Ty> {
        vec![self.lane.scalar(); self.arity]
    }
}

pub static CATALOGUE: LazyLock<Vec<Routine>> = LazyLock::new(|| {
    [Lane::F32, Lane::F64].into_iter().flat_map(|lane| roundings(lane).into_iter().chain(extremes(lane))).collect()
});

fn roundings(lane: Lane) -> Vec<Routine> {
    let x = &Formula::parameter(0, lane);
    let routine = |name, short, algorithms| Routine { name, lane, arity: 1, algorithms, short, for_constant: None };
    // An instruction may change the bits of a NaN, where these algorithms return it as it came.
    let keeping_nan = |result: &Formula| x.is(Eq, x).select(result, x);
    let below_half = x.literal(float_bits(lane, 0.5) - 1);
    let nudged = x.float(Float::Add, &below_half.float(Float::Copysign, x));
    let rounded = nudged.unary(Float::Trunc);
    let mut routines = vec![
        routine("round", rounded.clone(), vec![by_masks(&nudged, Float::Trunc), round_by_remainder(x)]),
        routine("round, keeping NaN", keeping_nan(&rounded), vec![round_by_adding(x)]),
        routine("rint", keeping_nan(&x.unary(Float::Nearest)), vec![rint_by_adding(x)]),
    ];
    for (name, kind) in [("trunc", Float::Trunc), ("floor", Float::Floor), ("ceil", Float::Ceil)] {
        routines.push(routine(name, keeping_nan(&x.unary(kind)), vec![by_masks(x, kind)]));
    }
    for kind in [Float::Trunc, Float::Floor, Float::Ceil, Float::Nearest, Float::Sqrt, Float::Abs] {
        routines.push(routine("one instruction", x.unary(kind), Vec::new()));
    }
    for (name, whole) in [
        ("lrint", x.unary(Float::Nearest)),
        ("lround", rounded.clone()),
        ("lround, keeping NaN", keeping_nan(&rounded)),
    ] {
        for to in [Lane::I32, Lane::I64] {
            let limit = to.sign_bit() as f64;
            let fits = whole.unary(Float::Abs).is(Lt, &x.real(limit));
            let truncated = |float: &Formula| float.converted(Conversion::Trunc(Sign::Signed), to);
            let guarded = fits.select(&truncated(&whole), &truncated(&whole).literal(to.sign_bit()));
            routines.push(routine(name, truncated(&fits.select(&whole, &x.real(-limit))), vec![guarded]));
        }
    }
    routines
}

fn extremes(lane: Lane) -> Vec<Routine> {
    let [x, y] = &[0, 1].map(|index| Formula::parameter(index, lane));
    let routine = |name, short: Formula, for_number: Formula, algorithms| {
        let for_constant = Some(y.is(Ne, y).select(&short, &for_number));
        Routine { name, lane, arity: 2, algorithms, short, for_constant }
    };
    let without_nans = |result: &Formula| x.is(Ne, x).select(y, &y.is(Ne, y).select(x, result));
    let x_if = |relation| x.is(relation, y).select(x, y);
    let (lesser, greater) = (x_if(Lt), x.is(Lt, y).select(y, x));
    let by_signs = |if_x_negative, otherwise, same: &Formula| {
        let differ = is_negative(x).logic(Logic::Xor, &is_negative(y));
        without_nans(&differ.select(&is_negative(x).select(if_x_negative, otherwise), same))
    };
    let y_is = |bits| bits_of(y).is(Eq, &bits_of(y).literal(bits));
    let x_if_no_less = y.is(Eq, &y.real(0.0)).select(&x_if(Ge), &x_if(Gt));
    vec![
        routine(
            "fmin",
            without_nans(&x.float(Float::Min, y)),
            y_is(0).select(&x_if(Le), &x_if(Lt)),
            vec![by_signs(x, y, &lesser)],
        ),
        routine(
            "fmax",
            without_nans(&x.float(Float::Max, y)),
            y_is(lane.sign_bit()).select(&x_if(Ge), &x_if(Gt)),
            vec![by_signs(y, x, &greater)],
        ),
        routine("fmin, blind to signs of zero", y.is(Ne, y).select(x, &lesser), x_if(Lt), Vec::new()),
        routine("fmax, blind to signs of zero", x.is(Ne, x).select(y, &greater), x_if_no_less, Vec::new()),
    ]
}

fn bits_of(x: &Formula) -> Formula {
    x.reinterpreted(x.lane().integer())
}

fn is_negative(x: &Formula) -> Formula {
    bits_of(x).is(Lt, &bits_of(x).literal(0))
}

fn fraction_bits(x: &Formula) -> u64 {
    u64::from(if x.lane() == Lane::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS }) - 1
}

/// Without its bias.
fn exponent(x: &Formula) -> Formula {
    let (bits, all_ones) = (bits_of(x), (x.lane().sign_bit() - 1) >> fraction_bits(x));
    let field = bits.shifted_down(&bits.literal(fraction_bits(x))).logic(Logic::And, &bits.literal(all_ones));
    field.int(Int::Sub, &bits.literal(all_ones / 2))
}

/// Whether the magnitude of `x` is below 2^`power`, as its exponent shows.
fn is_below(x: &Formula, power: i64) -> Formula {
    let (bits, limit) = (bits_of(x), float_bits(x.lane(), 2f64.powi(power as i32)));
    let field = (x.lane().sign_bit() - 1) >> fraction_bits(x) << fraction_bits(x);
    bits.logic(Logic::And, &bits.literal(field)).is(Lt, &bits.literal(limit))
}

/// `result`, unless `x` is too large to have a fraction, or is no number.
fn if_fractional(x: &Formula, result: &Formula) -> Formula {
    is_below(x, fraction_bits(x) as i64).select(result, x)
}

/// Adding this rounds a smaller magnitude to a whole number.
fn first_without_fraction(x: &Formula) -> f64 {
    (1u64 << fraction_bits(x)) as f64
}

/// Clears the bits of the fraction, after a carry out of them where that rounds away from zero.
fn by_masks(x: &Formula, kind: Float) -> Formula {
    let bits = bits_of(x);
    let fraction = bits.literal((1 << fraction_bits(x)) - 1).shifted_down(&exponent(x));
    let cleared =
        |bits: &Formula| bits.logic(Logic::And, &fraction.logic(Logic::Xor, &bits.literal(!0))).reinterpreted(x.lane());
    let lacks = |mask: &Formula| bits.logic(Logic::And, mask).is(Eq, &bits.literal(0));
    let signed = |magnitude| x.real(magnitude).float(Float::Copysign, x);
    let toward_zero = is_below(x, 0).select(&signed(0.0), &cleared(&bits));
    let away = is_below(x, 0).select(
        &lacks(&bits.literal(x.lane().sign_bit() - 1)).select(x, &signed(1.0)),
        &lacks(&fraction).select(x, &cleared(&bits.int(Int::Add, &fraction))),
    );
    if_fractional(
        x,
        &match kind {
            Float::Floor => is_negative(x).select(&away, &toward_zero),
            Float::Ceil => is_negative(x).select(&toward_zero, &away),
            _ => toward_zero,
        },
    )
}

/// Rounds the magnitude to even, and then corrects by the error.
fn round_by_adding(x: &Formula) -> Formula {
    let (magnitude, large) = (x.unary(Float::Abs), first_without_fraction(x));
    let error = magnitude.plus(large).plus(-large).float(Float::Sub, &magnitude);
    let even = magnitude.float(Float::Add, &error);
    let raised = error.is(Le, &x.real(-0.5)).select(&even.plus(1.0), &even);
    let rounded = error.is(Gt, &x.real(0.5)).select(&even.plus(-1.0), &raised);
    let signed = is_negative(x).select(&rounded.unary(Float::Neg), &rounded);
    if_fractional(x, &is_below(x, -1).select(&x.float(Float::Mul, &x.real(0.0)), &signed))
}

fn round_by_remainder(x: &Formula) -> Formula {
    let whole = x.unary(Float::Trunc);
    let is_nearer_next = x.float(Float::Sub, &whole).unary(Float::Abs).is(Ge, &x.real(0.5));
    is_nearer_next.select(&whole.float(Float::Add, &x.real(1.0).float(Float::Copysign, x)), &whole)
}

fn rint_by_adding(x: &Formula) -> Formula {
    let large = first_without_fraction(x);
    let whole = is_negative(x).select(&x.plus(-large).plus(large), &x.plus(large).plus(-large));
    if_fractional(x, &whole.is(Eq, &x.real(0.0)).select(&x.real(0.0).float(Float::Copysign, x), &whole))
}
