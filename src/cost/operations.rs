//! Machine instructions for each operation, in the optimizing tiers. x64 is taken to have AVX2.
//! Each row is V8, SpiderMonkey, JavaScriptCore and Wasmtime on x64, then the same on arm64.
//! docs/cost-model.md says what is counted, and how each column is checked.

use super::amount::Cost;
use super::immediates;
use super::shuffles::{self, Operands};
use super::target::{Counts, Cpu, Engine, Target};
use crate::ir::{
    Conversion, Effect, Float, Graph, Half, Int, Lane, LoadKind, Mask, NodeKind, Op, Relation, Shape, Shift, Sign,
    StoreKind, Ty, Value,
};

const FREE: Counts = [0; 8];
const ONE: Counts = [1; 8];
/// On x64, Wasmtime first clears the result's register.
const AFTER_CLEARING: Counts = [1, 1, 1, 2, 1, 1, 1, 1];

pub const fn by_cpu(x64: u8, arm64: u8) -> Counts {
    [x64, x64, x64, x64, arm64, arm64, arm64, arm64]
}

/// An operand that is not on the stack already takes a `local.get`.
const OPERAND_BYTES: usize = 2;

pub fn node_cost(graph: &Graph, value: Value) -> Cost {
    let node = &graph[value];
    let constants = node.args.iter().filter(|&&arg| node.op().is_some() && holds_register(graph, arg));
    own_cost(graph, value) + Cost::CONSTANT_OPERAND.repeated(constants.count() as i32)
}

/// Whether `value` is a constant that an operation pays to read.
pub fn holds_register(graph: &Graph, value: Value) -> bool {
    graph[value].is_vector() && graph.constant(value).is_some_and(|bits| bits != 0)
}

fn own_cost(graph: &Graph, value: Value) -> Cost {
    let node = &graph[value];
    let constant = |operand: usize| graph.constant(node.args[operand]);
    match node.kind {
        NodeKind::Op(Op::Shuffle(mask)) => shuffle_cost(mask, Operands::of(graph, node.args[0], node.args[1])),
        NodeKind::Op(Op::Swizzle) => swizzle_cost(constant(1)),
        NodeKind::Op(op @ Op::Shift(kind, Shape::Vector(lane))) if constant(1).is_none() => {
            Cost::new(variable_shift(kind, lane), size(op))
        }
        NodeKind::Op(op) => op_cost(op),
        NodeKind::Load(load) => {
            Cost::new(load_counts(load.kind), 6) + crossing(matches!(load.kind, LoadKind::Lane(..)))
        }
        NodeKind::Store(store) => {
            Cost::new(store_counts(store.kind), 6)
                + crossing(matches!(store.kind, StoreKind::Lane(lane, index) if index > 0 || lane.bytes() < 8))
        }
        NodeKind::Effect(effect) => effect_cost(effect),
        NodeKind::Diamond => Cost::new([3; 8], 8),
        NodeKind::Phi | NodeKind::LoopPhi | NodeKind::Opaque => Cost::default(),
    }
}

/// Estimates of the least that it takes, such as for a copy of a few bytes.
pub fn effect_cost(effect: Effect) -> Cost {
    let instructions = match effect {
        Effect::ReferenceLocal => 0,
        Effect::Relaxed | Effect::Exit | Effect::Branch(_) => 1,
        Effect::GlobalGet(_) | Effect::GlobalSet(_) => 2,
        Effect::Atomic | Effect::Other => 4,
        Effect::Call(_) => return Cost::CALL,
        // Engines call their runtime for these.
        Effect::BulkMemory(..) | Effect::MemoryGrow(_) => 40,
    };
    Cost::INSTRUCTION.repeated(instructions)
}

pub fn shuffle_cost(mask: Mask, operands: Operands) -> Cost {
    let mut counts = shuffles::counts(mask, operands);
    // With AVX-512, Wasmtime does any shuffle of two inputs in one instruction, and that must not lose much.
    let wasmtime = Target { engine: Engine::Wasmtime, cpu: Cpu::X64 }.index();
    counts[wasmtime] = counts[wasmtime].min(2);
    let mut wasted = FREE;
    wasted[wasmtime] = shuffles::wastes_an_operand_on_wasmtime_48(mask, operands).into();
    Cost::new(counts, size(Op::Shuffle(mask))) + Cost::new(wasted, 0).shared_by(2)
}

pub fn least_shuffle_cost() -> Cost {
    Cost::new(ONE, size(Op::Shuffle([0; 16])))
}

pub fn swizzle_cost(indices: Option<u128>) -> Cost {
    Cost::new(swizzle(indices), size(Op::Swizzle))
}

/// The cost of `op` with a constant count or index, where it takes one.
pub fn op_cost(op: Op) -> Cost {
    let crosses = match op {
        Op::Extract(lane, _, index) => !lane.is_float() && (index > 0 || lane.bytes() < 4),
        Op::Replace(lane, _) => !lane.is_float(),
        _ => false,
    };
    Cost::new(counts(op), size(op)) + crossing(crosses) + weight_of_units(op)
}

/// Corrects a count for the units that its instructions run on.
fn weight_of_units(op: Op) -> Cost {
    match op {
        // On x64 two of the three instructions multiply.
        Op::ExtMul(Lane::I32, ..) => Cost::new(by_cpu(1, 0), 0).shared_by(2),
        // Two micro-operations on Intel's cores.
        Op::Int(Int::Mul, Shape::Vector(Lane::I32)) => Cost::new(by_cpu(1, 0), 0).shared_by(2),
        // JavaScriptCore builds a constant for it each time, through an integer register.
        Op::AddPairs(Lane::I16, _) => Cost::new([0, 0, 4, 0, 0, 0, 0, 0], 0),
        // It moves a shift count in from an integer register too.
        Op::Shift(_, Shape::Vector(_)) => Cost::new([0, 0, 1, 0, 0, 0, 0, 0], 0),
        _ => Cost::default(),
    }
}

/// Moving a lane to or from outside the vector registers takes a second micro-operation.
fn crossing(crosses: bool) -> Cost {
    Cost::new(if crosses { ONE } else { FREE }, 0)
}

fn size(op: Op) -> usize {
    let own = match op {
        Op::Const(Ty::V128, _) | Op::Shuffle(_) => 18,
        // A number is written out for each reader, so sharing one saves nothing.
        Op::Const(..) => 0,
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

        // By a constant: a multiplication and shifts.
        Op::Int(Int::Div(Unsigned), Scalar(I32)) => [3, 3, 3, 2, 4, 4, 4, 5],
        Op::Int(Int::Div(Unsigned), Scalar(_)) => [3, 3, 3, 2, 6, 6, 6, 6],
        Op::Int(Int::Div(Signed), Scalar(I32)) => [6, 6, 6, 5, 6, 6, 6, 10],
        Op::Int(Int::Div(Signed), Scalar(_)) => [6, 6, 6, 5, 8, 8, 8, 9],
        Op::Int(Int::Rem(Unsigned), Scalar(I32)) => [5, 5, 5, 4, 5, 5, 5, 7],
        Op::Int(Int::Rem(Unsigned), Scalar(_)) => [5, 5, 5, 4, 7, 7, 7, 8],
        Op::Int(Int::Rem(Signed), Scalar(I32)) => [8, 8, 8, 7, 7, 7, 7, 12],
        Op::Int(Int::Rem(Signed), Scalar(_)) => [8, 8, 8, 7, 9, 9, 9, 11],
        Op::Int(Int::Popcnt, Scalar(_)) => by_cpu(1, 4),
        // V8 calls a function on arm64.
        Op::Int(Int::Ctz, Scalar(I32)) => [1, 1, 1, 1, 13, 2, 2, 2],
        Op::Int(Int::Ctz, _) => [1, 1, 1, 1, 12, 2, 2, 2],
        Op::Int(Int::Mul, Vector(I64)) => [8, 8, 8, 8, 7, 7, 8, 7],
        Op::Int(Int::Abs, Vector(I64)) => by_cpu(3, 1),
        Op::Int(Int::Neg, Vector(_)) | Op::Not => [2, 2, 1, 2, 1, 1, 1, 1],
        Op::Int(Int::Popcnt, Vector(_)) => [10, 7, 7, 7, 1, 1, 1, 1],
        Op::Int(Int::Q15Mul, _) => [5, 3, 5, 3, 1, 1, 1, 1],

        Op::Float(Float::Min, Vector(_)) => [7, 6, 7, 7, 1, 1, 1, 1],
        Op::Float(Float::Max, Vector(_)) => [8, 6, 8, 8, 1, 1, 1, 1],
        Op::Float(Float::Min | Float::Max, Scalar(_)) => by_cpu(3, 1),
        Op::Float(Float::PMin | Float::PMax, _) => [1, 1, 1, 1, 2, 3, 2, 2],
        Op::Float(Float::Neg, _) => [2, 1, 1, 3, 1, 1, 1, 1],
        Op::Float(Float::Abs, _) => [2, 1, 2, 3, 1, 1, 1, 1],
        Op::Float(Float::Copysign, Scalar(F64)) => [8, 4, 4, 5, 6, 4, 4, 2],
        Op::Float(Float::Copysign, _) => [7, 4, 4, 5, 6, 4, 4, 2],
        Op::Float(kind, Scalar(_)) if kind.is_unary() => AFTER_CLEARING,

        Op::Bitselect => by_cpu(3, 1),
        Op::Select(Ty::V128) => [2, 2, 2, 2, 1, 2, 2, 2],
        Op::Select(_) => [2; 8],

        // On x64, JavaScriptCore treats a constant count as a variable one.
        Op::Shift(Shift::Left, Vector(I8)) => [5, 2, 10, 3, 1, 1, 1, 1],
        Op::Shift(Shift::Right(Unsigned), Vector(I8)) => [5, 2, 6, 2, 1, 1, 1, 1],
        Op::Shift(Shift::Right(Signed), Vector(I8)) => [5, 12, 7, 5, 1, 1, 1, 1],
        Op::Shift(Shift::Right(Signed), Vector(I64)) => [6, 5, 7, 5, 1, 1, 1, 1],
        Op::Shift(_, Vector(_)) => [1, 1, 3, 1, 1, 1, 1, 1],

        Op::Compare(Relation::Ne, _, Vector(_)) => [3, 3, 2, 3, 2, 2, 2, 2],
        Op::Compare(Relation::Lt | Relation::Gt, Unsigned, Vector(_)) => [4, 4, 3, 4, 1, 1, 1, 1],
        Op::Compare(Relation::Le | Relation::Ge, _, Vector(I64)) => [3, 3, 2, 3, 1, 1, 1, 1],
        Op::Compare(Relation::Le | Relation::Ge, _, Vector(_)) => by_cpu(2, 1),
        Op::FloatCompare(Relation::Ne, Vector(_)) => [1, 1, 2, 1, 2, 2, 2, 2],
        // These make a 0 or a 1. Under a branch or a select, only the comparison itself remains.
        Op::FloatCompare(Relation::Eq, Scalar(_)) => [3, 3, 3, 5, 2, 2, 2, 2],
        Op::FloatCompare(Relation::Ne, Scalar(_)) => [3, 3, 3, 5, 4, 2, 2, 2],
        Op::Compare(Relation::Ne, _, Scalar(I64)) => [3, 3, 3, 3, 4, 2, 2, 2],
        Op::Compare(_, _, Scalar(_)) | Op::FloatCompare(_, Scalar(_)) | Op::IsZero(_) => by_cpu(3, 2),

        Op::Convert(Conversion::TruncSat(Signed), Vector(_), F32) => [6, 5, 6, 7, 1, 1, 1, 1],
        Op::Convert(Conversion::TruncSat(Unsigned), Vector(_), F32) => [13, 12, 10, 13, 1, 1, 1, 1],
        Op::Convert(Conversion::TruncSat(Signed), Vector(_), F64) => [5, 4, 5, 4, 2, 2, 2, 2],
        Op::Convert(Conversion::TruncSat(Unsigned), Vector(_), F64) => [8, 6, 8, 6, 2, 2, 2, 2],
        Op::Convert(Conversion::IntToFloat(Unsigned), Vector(F32), _) => by_cpu(8, 1),
        Op::Convert(Conversion::IntToFloat(Unsigned), Vector(F64), _) => [4, 2, 4, 2, 2, 2, 2, 2],
        Op::Convert(Conversion::IntToFloat(Signed), Vector(F64), _) => by_cpu(1, 2),
        Op::Convert(Conversion::Trunc(sign), Scalar(to), from) => scalar_truncation(sign, to, from, Overflow::Traps),
        Op::Convert(Conversion::TruncSat(sign), Scalar(to), from) => {
            scalar_truncation(sign, to, from, Overflow::Saturates)
        }
        Op::Convert(Conversion::IntToFloat(Unsigned), Scalar(_), I64) => by_cpu(3, 1),
        Op::Convert(Conversion::IntToFloat(_), Scalar(_), _) => [1, 2, 2, 2, 1, 1, 1, 1],
        Op::Convert(Conversion::FloatToFloat, Scalar(_), _) => AFTER_CLEARING,
        Op::Convert(Conversion::Bits(_), Scalar(I32), I64)
        | Op::Convert(Conversion::Bits(Unsigned), Scalar(I64), I32) => FREE,

        Op::Splat(F32 | F64) => ONE,
        Op::Splat(I8) => [2, 2, 5, 2, 1, 1, 1, 1],
        Op::Splat(_) => by_cpu(2, 1),
        Op::Extract(F32 | F64, _, 0) => FREE,
        Op::Extract(I8 | I16, Signed, _) => [2, 2, 2, 2, 1, 2, 1, 1],
        Op::Extract(I8 | I16, Unsigned, _) => [1, 1, 1, 2, 1, 2, 1, 1],
        Op::Extend(_, Half::High, _) => by_cpu(2, 1),
        // SpiderMonkey's five instructions take as long as twelve.
        Op::ExtMul(I16, Half::High, Signed) => [5, 12, 5, 5, 1, 1, 1, 1],
        Op::ExtMul(I16, Half::High, Unsigned) => [4, 12, 4, 5, 1, 1, 1, 1],
        Op::ExtMul(..) => by_cpu(3, 1),
        Op::AddPairs(I16, Signed) => [3, 2, 5, 2, 1, 1, 1, 1],
        Op::AddPairs(I16, Unsigned) => [2, 1, 5, 1, 1, 1, 1, 1],
        Op::AddPairs(_, Unsigned) => [3, 4, 3, 3, 1, 1, 1, 1],
        Op::AddPairs(_, Signed) => [2, 1, 3, 1, 1, 1, 1, 1],
        Op::Narrow(..) => by_cpu(1, 2),
        Op::Dot => by_cpu(1, 3),

        Op::AnyTrue => [3, 3, 3, 3, 4, 4, 4, 5],
        Op::AllTrue(_) => [5, 5, 5, 5, 4, 5, 4, 5],
        Op::Bitmask(I8) => [1, 1, 1, 1, 10, 9, 9, 11],
        Op::Bitmask(I16) => [3, 3, 3, 3, 9, 8, 7, 5],
        Op::Bitmask(I32) => [1, 1, 1, 1, 8, 8, 7, 5],
        Op::Bitmask(_) => [1, 1, 1, 1, 4, 4, 5, 5],
        _ => ONE,
    }
}

#[derive(Clone, Copy)]
enum Overflow {
    Traps,
    Saturates,
}

/// The path for a number that is in range.
fn scalar_truncation(sign: Sign, to: Lane, from: Lane, overflow: Overflow) -> Counts {
    let (v8_x64, v8_arm64_trapping) = match (sign, to, from) {
        (Sign::Signed, Lane::I32, Lane::F32) => (6, 7),
        (Sign::Signed, Lane::I32, _) => (6, 5),
        (Sign::Unsigned, Lane::I32, Lane::F32) => (6, 8),
        (Sign::Unsigned, Lane::I32, _) => (8, 5),
        (Sign::Signed, ..) => (8, 8),
        (Sign::Unsigned, ..) => (7, 7),
    };
    let (cranelift_x64, cranelift_arm64) = match (sign, overflow) {
        (Sign::Signed, Overflow::Traps) => (3, 11),
        (Sign::Signed, Overflow::Saturates) => (3, 1),
        (Sign::Unsigned, Overflow::Traps) => (8, 10),
        (Sign::Unsigned, Overflow::Saturates) => (6, 1),
    };
    let v8_arm64 = match overflow {
        Overflow::Traps => v8_arm64_trapping,
        Overflow::Saturates if to == Lane::I32 => 5,
        Overflow::Saturates => 1,
    };
    [v8_x64, 4, 4, cranelift_x64, v8_arm64, 3, 3, cranelift_arm64]
}

/// V8 builds a constant where it stands. The others move it out of loops or read it from memory as
/// an operand, but for SpiderMonkey on arm64, which is taken to build it as V8 does.
pub fn constant(bits: u128) -> Counts {
    let arm64 = immediates::on_arm64(bits);
    [immediates::on_x64(bits), 0, 0, 0, arm64, arm64, 0, 0]
}

pub fn swizzle(indices: Option<u128>) -> Counts {
    let Some(indices) = indices.map(u128::to_le_bytes) else { return [3, 2, 2, 2, 1, 1, 1, 1] };
    let needs_clamp = indices.iter().any(|index| (16..128).contains(index));
    // SpiderMonkey turns it into a shuffle against zero.
    let [_, x64, _, _, _, arm64, _, _] = shuffles::counts(indices.map(|index| index.min(16)), Operands::SecondZero);
    // What it takes to build the indices is the cost of their constant.
    let lookup = if indices.iter().all(|&index| index < 16) { 1 } else { 3 };
    [if needs_clamp { 3 } else { 1 }, x64, 1, 2, 1, arm64.min(lookup), 1, 1]
}

pub fn variable_shift(kind: Shift, lane: Lane) -> Counts {
    match (kind, lane) {
        (Shift::Left, Lane::I8) => [10, 26, 10, 7, 3, 3, 3, 3],
        (Shift::Right(Sign::Signed), Lane::I8) => [8, 26, 7, 8, 4, 4, 4, 4],
        (_, Lane::I8) => [8, 26, 6, 6, 4, 4, 4, 4],
        (Shift::Right(Sign::Signed), Lane::I64) => [8, 7, 7, 7, 4, 4, 4, 4],
        (Shift::Left, _) => [3; 8],
        _ => by_cpu(3, 4),
    }
}

/// Wasmtime folds a load into its splat or lane only if no other access comes before the value's use.
pub fn load_counts(kind: LoadKind) -> Counts {
    match kind {
        LoadKind::Splat(Lane::I8 | Lane::I16) => [1, 1, 4, 3, 2, 2, 2, 2],
        LoadKind::Splat(_) => [1, 1, 2, 3, 2, 2, 2, 2],
        LoadKind::Lane(..) => [1, 1, 2, 2, 2, 2, 2, 2],
        LoadKind::Zero(_) => [1, 1, 1, 2, 1, 1, 1, 2],
        LoadKind::Extend(..) => by_cpu(1, 2),
        LoadKind::Scalar(Ty::I64, lane, Sign::Signed) if lane != Lane::I64 => [2, 1, 1, 1, 2, 1, 1, 1],
        _ => ONE,
    }
}

pub fn store_counts(kind: StoreKind) -> Counts {
    let mut counts = if matches!(kind, StoreKind::Lane(..)) { by_cpu(1, 2) } else { ONE };
    // Some arm64 CPUs write a part of a store that then faults, so V8 checks the bounds itself.
    if kind.written().len() > 1 {
        counts[Target { engine: Engine::V8, cpu: Cpu::Arm64 }.index()] += 3;
    }
    counts
}
