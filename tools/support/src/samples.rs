//! Every operation and load, and seeded values that favour the corners.

use fastrand::Rng;
use wasm_simd_opt::ir::concrete::float_bits;
use wasm_simd_opt::ir::memory::Memory;
use wasm_simd_opt::ir::{Address, Lane, Load, LoadKind, Op, Sign, Ty, table};

pub const TYPES: [Ty; 5] = [Ty::I32, Ty::I64, Ty::F32, Ty::F64, Ty::V128];
pub const ADDRESS: Address = Address {
    memory: Memory { index: 0, is_64: false, is_bounded: true, is_shared: false, least_pages: 0, is_fixed: false },
    offset: 0,
};
const SHUFFLES: usize = 8;

/// The operations of the table at every lane index, each `select`, and some shuffles.
pub fn operations(random: &mut Rng) -> Vec<Op> {
    let at_each_index = |&op: &Op| match op {
        Op::Extract(lane, sign, _) => (0..lane.count()).map(|index| Op::extract(lane, sign, index)).collect(),
        Op::Replace(lane, _) => (0..lane.count() as u8).map(|index| Op::Replace(lane, index)).collect(),
        _ => vec![op],
    };
    let shuffles = (0..SHUFFLES).map(|round| {
        let bytes = 1 << (round % 4);
        let lanes: [u8; 16] = std::array::from_fn(|_| random.u8(..32 / bytes));
        Op::Shuffle(std::array::from_fn(|byte| lanes[byte / usize::from(bytes)] * bytes + byte as u8 % bytes))
    });
    table::OPERATIONS.iter().flat_map(at_each_index).chain(TYPES.map(Op::Select)).chain(shuffles).collect()
}

pub fn loads() -> Vec<Load> {
    let with_lane = |lane: Lane| {
        let signed = Sign::BOTH.into_iter().flat_map(move |sign| {
            TYPES.map(|ty| LoadKind::Scalar(ty, lane, sign)).into_iter().chain([LoadKind::Extend(lane, sign)])
        });
        let into_lanes = (0..lane.count() as u8).map(move |index| LoadKind::Lane(lane, index));
        signed.chain(into_lanes).chain([LoadKind::Splat(lane), LoadKind::Zero(lane)])
    };
    let kinds = Lane::INTEGERS.into_iter().flat_map(with_lane).chain([LoadKind::Vector]);
    kinds.map(|kind| Load { kind, address: ADDRESS }).filter(|load| load.instruction().is_some()).collect()
}

/// The lanes in which `op` reads its first operand.
pub fn operand_lane(op: Op) -> Option<Lane> {
    Some(match op {
        Op::Int(_, shape) | Op::Float(_, shape) | Op::Shift(_, shape) => shape.lane(),
        Op::Compare(_, _, shape) | Op::FloatCompare(_, shape) => shape.lane(),
        Op::Convert(_, _, lane) | Op::IsZero(lane) | Op::AllTrue(lane) | Op::Bitmask(lane) => lane,
        Op::Extend(lane, ..) | Op::ExtMul(lane, ..) | Op::AddPairs(lane, _) => lane.halved(),
        Op::Narrow(lane, _) => lane.doubled(),
        Op::Dot => Lane::I16,
        Op::Swizzle => Lane::I8,
        _ => return None,
    })
}

pub fn any_lane(random: &mut Rng) -> Lane {
    Lane::INTEGERS[random.usize(..Lane::INTEGERS.len())]
}

/// A value of the type, made of such lanes.
pub fn value(random: &mut Rng, ty: Ty, lane: Lane) -> u128 {
    (0..lane.count()).fold(0, |bits, index| bits | lane.put(lane_value(random, lane), index)) & ty.all_bits()
}

/// Operands for `op`. At times two are equal, which chance alone would not bring about.
pub fn operands(random: &mut Rng, op: Op) -> Vec<u128> {
    let lane = operand_lane(op).unwrap_or_else(|| any_lane(random));
    let mut operands: Vec<_> = (0..op.arity()).map(|index| value(random, op.operand(index), lane)).collect();
    if op.arity() == 2 && random.u8(..8) == 0 {
        operands[1] = operands[0] & op.operand(1).all_bits();
    }
    operands
}

fn lane_value(random: &mut Rng, lane: Lane) -> u64 {
    let neighbour = |random: &mut Rng, bits: u64| bits.wrapping_add_signed(random.i64(-1..=1));
    let bits = match random.u8(..4) {
        0 => random.u64(..),
        _ if lane.is_float() => {
            let two_to = |exponent| 2f64.powi(exponent);
            let corners = [0.0, 0.5, 1.0, 1.5, 2.5, f64::INFINITY, f64::NAN, f32::MAX.into(), f32::MIN_POSITIVE.into()];
            let corners = corners.into_iter().chain([23, 24, 31, 32, 52, 63, 64].map(two_to)).collect::<Vec<_>>();
            let magnitude = float_bits(lane, corners[random.usize(..corners.len())]);
            neighbour(random, magnitude) ^ if random.bool() { lane.sign_bit() } else { 0 }
        }
        1 => neighbour(random, 0),
        2 => neighbour(random, lane.sign_bit()),
        _ => {
            let power = 1u64 << random.u32(..lane.bits());
            let signed = if random.bool() { power } else { power.wrapping_neg() };
            neighbour(random, signed)
        }
    };
    bits & lane.ones()
}
