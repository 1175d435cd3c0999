//! Machine instructions for each operation, in the optimizing tiers. x64 is taken to have AVX2.
//! Each row is V8, SpiderMonkey, JavaScriptCore and Wasmtime on x64, then the same on arm64.

use super::profile::Cost;
use super::shuffles::{self, Operands};
use super::target::Counts;
use crate::ir::{
    Conversion, Float, Graph, Half, Int, Lane, LoadKind, Mask, NodeKind, Op, Relation, Shape, Shift, Sign, StoreKind,
    Ty, Value,
};

const FREE: Counts = [0; 8];
const ONE: Counts = [1; 8];

const fn by_cpu(x64: u8, arm64: u8) -> Counts {
    [x64, x64, x64, x64, arm64, arm64, arm64, arm64]
}

/// An operand that is not on the stack already takes a `local.get`.
const OPERAND_BYTES: usize = 2;

pub fn node_cost(graph: &Graph, value: Value) -> Cost {
    let node = &graph[value];
    let is_held = |arg: &&Value| graph[**arg].is_vector() && graph.constant(**arg).is_some_and(|bits| bits != 0);
    let held = if node.op().is_some() { node.args.iter().filter(is_held).count() } else { 0 };
    own_cost(graph, value) + Cost::CONSTANT_OPERAND.repeated(held as i32)
}

fn own_cost(graph: &Graph, value: Value) -> Cost {
    let node = &graph[value];
    let constant = |operand: usize| graph.constant(node.args[operand]);
    match node.kind {
        NodeKind::Op(Op::Shuffle(mask)) => shuffle_cost(mask, Operands::of(graph, node.args[0], node.args[1])),
        NodeKind::Op(op @ Op::Swizzle) => Cost::new(swizzle(constant(1)), size(op)),
        NodeKind::Op(op @ Op::Shift(kind, Shape::Vector(lane))) if constant(1).is_none() => {
            Cost::new(variable_shift(kind, lane), size(op))
        }
        NodeKind::Op(op) => op_cost(op),
        NodeKind::Load(load) => {
            Cost::new(load_counts(load.kind), 6) + crossing(matches!(load.kind, LoadKind::Lane(..)))
        }
        NodeKind::Store(store) => {
            Cost::new(store_counts(store.kind), 6)
                + crossing(matches!(store.kind, StoreKind::Lane(lane, index) if index > 0 || lane.bytes() < 4))
        }
        NodeKind::Diamond => Cost::new([3; 8], 8),
        NodeKind::Phi | NodeKind::LoopPhi | NodeKind::Opaque => Cost::default(),
    }
}

pub fn shuffle_cost(mask: Mask, operands: Operands) -> Cost {
    Cost::new(shuffles::counts(mask, operands), size(Op::Shuffle(mask)))
}

/// The cost of `op` with a constant count or index, where it takes one.
pub fn op_cost(op: Op) -> Cost {
    let crosses = match op {
        Op::Extract(lane, _, index) => !lane.is_float() && (index > 0 || lane.bytes() < 4),
        Op::Replace(lane, _) => !lane.is_float(),
        _ => false,
    };
    Cost::new(counts(op), size(op)) + crossing(crosses)
}

/// Moving a lane to or from outside the vector registers takes a second micro-operation.
fn crossing(crosses: bool) -> Cost {
    Cost::new(if crosses { ONE } else { FREE }, 0)
}

fn size(op: Op) -> usize {
    let own = match op {
        Op::Const(Ty::V128, _) | Op::Shuffle(_) => 18,
        Op::Const(..) => 2,
        Op::Extract(..) | Op::Replace(..) => 3,
        _ if op.is_simd() => 2,
        _ => 1,
    };
    own + OPERAND_BYTES * op.arity().saturating_sub(1)
}

pub fn counts(op: Op) -> Counts {
    use Lane::{F32, F64, I8, I16, I32, I64};
    use Shape::{Scalar, Vector};
    use Sign::{Signed, Unsigned};
    match op {
        Op::Const(Ty::V128, bytes) => constant(u128::from_le_bytes(bytes)),
        Op::Const(..) => FREE,
        Op::Shuffle(mask) => shuffles::counts(mask, Operands::Distinct),
        Op::Swizzle => swizzle(Some(0)),

        Op::Int(Int::Div(Unsigned), Scalar(_)) => [3; 8],
        Op::Int(Int::Div(Signed), Scalar(_)) => [4; 8],
        Op::Int(Int::Rem(_), Scalar(_)) => [5; 8],
        Op::Int(Int::Popcnt, Scalar(_)) => by_cpu(1, 4),
        Op::Int(Int::Mul, Vector(I64)) => by_cpu(8, 7),
        Op::Int(Int::Abs, Vector(I64)) => by_cpu(3, 1),
        Op::Int(Int::Neg, Vector(_)) => by_cpu(2, 1),
        Op::Int(Int::Popcnt, Vector(_)) => [8, 9, 9, 8, 1, 1, 1, 1],
        Op::Int(Int::Q15Mul, _) => [5, 3, 4, 3, 1, 1, 1, 1],

        Op::Float(Float::Min | Float::Max, Vector(_)) => [8, 6, 8, 8, 1, 1, 1, 1],
        Op::Float(Float::Min | Float::Max, Scalar(_)) => by_cpu(4, 1),
        Op::Float(Float::PMin | Float::PMax, _) => [1, 1, 1, 1, 2, 3, 2, 2],
        Op::Float(Float::Abs | Float::Neg, _) => [1, 1, 2, 3, 1, 1, 1, 1],
        Op::Float(Float::Copysign, _) => [4; 8],

        Op::Not => [2, 2, 2, 2, 1, 1, 1, 1],
        Op::Bitselect => by_cpu(3, 1),
        Op::Select(Ty::V128 | Ty::F32 | Ty::F64) => [3; 8],
        Op::Select(_) => [2; 8],

        Op::Shift(Shift::Left, Vector(I8)) => [5, 2, 5, 2, 1, 1, 1, 1],
        Op::Shift(Shift::Right(Unsigned), Vector(I8)) => [5, 2, 5, 2, 1, 1, 1, 1],
        Op::Shift(Shift::Right(Signed), Vector(I8)) => by_cpu(5, 1),
        Op::Shift(Shift::Right(Signed), Vector(I64)) => by_cpu(5, 1),

        Op::Compare(Relation::Ne, _, Vector(_)) => by_cpu(3, 2),
        Op::Compare(Relation::Lt | Relation::Gt, Unsigned, Vector(_)) => by_cpu(4, 1),
        Op::Compare(Relation::Le | Relation::Ge, _, Vector(I64)) => by_cpu(3, 1),
        Op::Compare(Relation::Le | Relation::Ge, _, Vector(_)) => by_cpu(2, 1),
        Op::FloatCompare(Relation::Ne, Vector(_)) => by_cpu(1, 2),
        Op::Compare(_, _, Scalar(_)) | Op::FloatCompare(_, Scalar(_)) => [2; 8],

        Op::Convert(Conversion::TruncSat(Signed), Vector(_), F32) => [5, 5, 6, 7, 1, 1, 1, 1],
        Op::Convert(Conversion::TruncSat(Unsigned), Vector(_), F32) => [13, 12, 13, 13, 1, 1, 1, 1],
        Op::Convert(Conversion::TruncSat(Signed), Vector(_), F64) => by_cpu(4, 2),
        Op::Convert(Conversion::TruncSat(Unsigned), Vector(_), F64) => by_cpu(6, 2),
        Op::Convert(Conversion::IntToFloat(Unsigned), Vector(F32), _) => by_cpu(8, 1),
        Op::Convert(Conversion::IntToFloat(Unsigned), Vector(F64), _) => by_cpu(2, 2),
        Op::Convert(Conversion::IntToFloat(Signed), Vector(F64), _) => by_cpu(1, 2),
        Op::Convert(Conversion::TruncSat(_) | Conversion::Trunc(_), Scalar(_), _) => by_cpu(4, 3),
        Op::Convert(Conversion::IntToFloat(_), Scalar(_), _) => [2; 8],

        Op::Splat(F32 | F64) => ONE,
        Op::Splat(_) => by_cpu(2, 1),
        Op::Extract(F32 | F64, _, 0) => FREE,
        Op::Extract(I8 | I16, Signed, _) => by_cpu(2, 1),
        Op::Extend(_, Half::High, _) => by_cpu(2, 1),
        Op::ExtMul(I16, Half::High, _) => by_cpu(5, 1),
        Op::ExtMul(..) => by_cpu(3, 1),
        Op::AddPairs(I16, Signed) => by_cpu(2, 1),
        Op::AddPairs(I32, Unsigned) => by_cpu(3, 1),
        Op::Narrow(..) => by_cpu(1, 2),
        Op::Dot => by_cpu(1, 3),

        Op::AnyTrue => by_cpu(3, 4),
        Op::AllTrue(_) => by_cpu(5, 4),
        Op::Bitmask(I8) => by_cpu(1, 9),
        Op::Bitmask(I16) => by_cpu(3, 8),
        Op::Bitmask(I32) => by_cpu(1, 8),
        Op::Bitmask(_) => by_cpu(1, 4),
        _ => ONE,
    }
}

/// V8, and SpiderMonkey on arm64, build constants in integer registers. The others load them.
pub fn constant(bits: u128) -> Counts {
    let (low, high) = (bits as u64, (bits >> 64) as u64);
    let nonzero_parts = |half: u64| (0..4).filter(|part| half >> (16 * part) & 0xffff != 0).count().max(1) as u8;
    let is_small_splat = |lane: Lane| bits == lane.splat(low) && low & lane.ones() < 256;
    let (x64, arm64) = match bits {
        0 | u128::MAX => (1, 1),
        _ if [Lane::I8, Lane::I16, Lane::I32].into_iter().any(is_small_splat) => (3, 1),
        _ if high == 0 => (2, nonzero_parts(low) + 1),
        _ if high == low => (3, nonzero_parts(low) + 1),
        _ => (4, nonzero_parts(low) + nonzero_parts(high) + 2),
    };
    [x64, 1, 1, 1, arm64, arm64, 1, 1]
}

pub fn swizzle(indices: Option<u128>) -> Counts {
    let needs_no_clamp = |bits: u128| bits.to_le_bytes().iter().all(|index| !(16..128).contains(index));
    match indices {
        Some(bits) if needs_no_clamp(bits) => [1, 1, 2, 2, 1, 2, 1, 1],
        Some(_) => [2, 1, 2, 2, 1, 2, 1, 1],
        None => by_cpu(2, 1),
    }
}

pub fn variable_shift(kind: Shift, lane: Lane) -> Counts {
    match (kind, lane) {
        (_, Lane::I8) => by_cpu(10, 4),
        (Shift::Right(Sign::Signed), Lane::I64) => by_cpu(8, 4),
        _ => by_cpu(3, 3),
    }
}

pub fn load_counts(kind: LoadKind) -> Counts {
    match kind {
        LoadKind::Lane(..) | LoadKind::Splat(_) | LoadKind::Extend(..) => by_cpu(1, 2),
        _ => ONE,
    }
}

pub fn store_counts(kind: StoreKind) -> Counts {
    match kind {
        StoreKind::Lane(..) => by_cpu(1, 2),
        _ => ONE,
    }
}
