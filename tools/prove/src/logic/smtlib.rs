//! A query in SMT-LIB's bit vectors and floats.

use std::collections::BTreeSet;

use wasm_simd_opt::ir::concrete::float_bits;
use wasm_simd_opt::ir::semantics::Primitive;
use wasm_simd_opt::ir::{Conversion, Float, Lane, Sign};

use super::node::{Binary, Input, Kind, Node};
use super::query::Query;

pub fn input_name(input: Input) -> String {
    format!("x{}", input.0)
}

/// Commands that are satisfiable if the query has a counterexample. An uninterpreted operation is
/// some unknown function: a proof then stands, but a counterexample may not.
pub fn commands(query: &Query, is_uninterpreted: fn(Kind) -> bool) -> Vec<String> {
    let mut declarations = BTreeSet::new();
    let mut values = Vec::new();
    for node in &query.nodes {
        let args: Vec<_> = node.args().iter().map(|arg| format!("t{}", arg.0)).collect();
        let mut declare = |name: String, args: &[String]| {
            let sorts: String = node.args().iter().map(|&arg| sort(query[arg].width)).collect();
            declarations.insert(format!("(declare-fun {name} ({sorts}) {})", sort(node.width)));
            if args.is_empty() { name } else { format!("({name} {})", args.join(" ")) }
        };
        let value = match node.kind {
            Kind::Input(input) => declare(input_name(input), &[]),
            kind if is_uninterpreted(kind) => {
                declare(format!("|{kind:?} {}|", node.width), &if kind.is_commutative() { sorted(&args) } else { args })
            }
            _ => expression(node, &args),
        };
        values.push(value);
    }
    let assumed: Vec<_> = query.assumed.iter().map(|truth| format!("(= t{} #b1)", truth.0)).collect();
    let [left, right] = [query.claim.left, query.claim.right].map(|side| format!("t{}", side.0));
    declarations.into_iter().chain([refutation(&values, [&left, &right], &assumed)]).collect()
}

/// Asserts that the sides differ although `assumed` holds, with `values` named t0, t1 and so on.
pub fn refutation(values: &[String], [left, right]: [&str; 2], assumed: &[String]) -> String {
    let bindings: String =
        values.iter().enumerate().map(|(index, value)| format!("(let ((t{index} {value})) ")).collect();
    format!("(assert {bindings}(and (distinct {left} {right}) {}){})", assumed.join(" "), ")".repeat(values.len()))
}

/// Two operands, the lesser first, so that an unknown function of them commutes.
fn sorted(args: &[String]) -> Vec<String> {
    let (a, b) = (&args[0], &args[1]);
    vec![format!("(ite (bvult {a} {b}) {a} {b})"), format!("(ite (bvult {a} {b}) {b} {a})")]
}

fn sort(width: u32) -> String {
    format!("(_ BitVec {width})")
}

fn number(bits: impl Into<u128>, width: u32) -> String {
    format!("(_ bv{} {width})", bits.into())
}

fn by_sign(sign: Sign, signed: &'static str, unsigned: &'static str) -> &'static str {
    if sign == Sign::Signed { signed } else { unsigned }
}

fn expression(node: &Node, args: &[String]) -> String {
    let call = |name: &str| format!("({name} {})", args.join(" "));
    let truth = |name: &str| format!("(ite {} #b1 #b0)", call(name));
    let divide =
        |name: &str| format!("(ite (= {} {zero}) {zero} {})", args[1], call(name), zero = number(0u8, node.width));
    match node.kind {
        Kind::Const(bits) => number(bits, node.width),
        Kind::Input(input) => input_name(input),
        Kind::Slice { lowest } => call(&format!("(_ extract {} {lowest})", lowest + node.width - 1)),
        Kind::Join => format!("(concat {} {})", args[1], args[0]),
        Kind::Fill => call(&format!("(_ sign_extend {})", node.width - 1)),
        Kind::Not => call("bvnot"),
        Kind::Apply(Binary(primitive)) => match primitive {
            Primitive::Add => call("bvadd"),
            Primitive::Sub => call("bvsub"),
            Primitive::Mul => call("bvmul"),
            Primitive::Div(sign) => divide(by_sign(sign, "bvsdiv", "bvudiv")),
            Primitive::Rem(sign) => divide(by_sign(sign, "bvsrem", "bvurem")),
            Primitive::And => call("bvand"),
            Primitive::Or => call("bvor"),
            Primitive::Xor => call("bvxor"),
            Primitive::ShiftLeft => call("bvshl"),
            Primitive::ShiftRight(sign) => call(by_sign(sign, "bvashr", "bvlshr")),
        },
        Kind::Equal => truth("="),
        Kind::Less(sign) => truth(by_sign(sign, "bvslt", "bvult")),
        Kind::Choose => format!("(ite (= {} #b1) {} {})", args[0], args[1], args[2]),
        Kind::Float(kind, lane) => float(kind, lane, args),
        Kind::Convert(kind, to, from) => conversion(kind, to, from, &args[0]),
    }
}

/// The sizes of the exponent and the significand.
fn format_of(lane: Lane) -> &'static str {
    if lane == Lane::F32 { "8 24" } else { "11 53" }
}

fn from_bits(lane: Lane, bits: &str) -> String {
    format!("((_ to_fp {}) {bits})", format_of(lane))
}

fn to_bits(lane: Lane, float: &str) -> String {
    let nan = number(float_bits(lane, f64::NAN), lane.bits());
    format!("(let ((f {float})) (ite (fp.isNaN f) {nan} (fp.to_ieee_bv f)))")
}

fn float(kind: Float, lane: Lane, args: &[String]) -> String {
    let floats = args.iter().map(|arg| from_bits(lane, arg)).collect::<Vec<_>>();
    let call = |name: &str| format!("({name} {})", floats.join(" "));
    // SMT-LIB's own minimum ignores a NaN, and leaves the sign of zero open.
    let extreme = |first_wins: &str, on_tie: &str| {
        let (a, b, tie) = (&floats[0], &floats[1], from_bits(lane, &format!("({on_tie} {})", args.join(" "))));
        format!("(ite (or (fp.isNaN {a}) {}) {a} (ite {} {tie} {b}))", call(first_wins), call("fp.eq"))
    };
    let result = match kind {
        Float::Add => call("fp.add RNE"),
        Float::Sub => call("fp.sub RNE"),
        Float::Mul => call("fp.mul RNE"),
        Float::Div => call("fp.div RNE"),
        Float::Sqrt => call("fp.sqrt RNE"),
        Float::Ceil => call("fp.roundToIntegral RTP"),
        Float::Floor => call("fp.roundToIntegral RTN"),
        Float::Trunc => call("fp.roundToIntegral RTZ"),
        Float::Nearest => call("fp.roundToIntegral RNE"),
        Float::Min => extreme("fp.lt", "bvor"),
        Float::Max => extreme("fp.gt", "bvand"),
        Float::PMin | Float::PMax | Float::Copysign | Float::Neg | Float::Abs => {
            unreachable!("{kind:?} is defined on bits")
        }
    };
    to_bits(lane, &result)
}

fn conversion(kind: Conversion, to: Lane, from: Lane, arg: &str) -> String {
    match kind {
        Conversion::IntToFloat(sign) => {
            to_bits(to, &format!("((_ {} {}) RNE {arg})", by_sign(sign, "to_fp", "to_fp_unsigned"), format_of(to)))
        }
        Conversion::TruncSat(sign) => {
            let (least, greatest) = to.limits(sign);
            let integer = |limit: i128| number(limit as u64 & to.ones(), to.bits());
            let float = |limit: i128| from_bits(from, &number(float_bits(from, limit as f64), from.bits()));
            let inside = format!("((_ {} {}) RTZ f)", by_sign(sign, "fp.to_sbv", "fp.to_ubv"), to.bits());
            let above = format!("(ite (fp.geq f {}) {} {inside})", float(greatest + 1), integer(greatest));
            let clamped = format!("(ite (fp.leq f {}) {} {above})", float(least), integer(least));
            format!("(let ((f {})) (ite (fp.isNaN f) {} {clamped}))", from_bits(from, arg), integer(0))
        }
        _ => to_bits(to, &format!("((_ to_fp {}) RNE {})", format_of(to), from_bits(from, arg))),
    }
}
