//! Which entries are probed.

use std::collections::HashSet;

use wasm_simd_opt::cost::masks;
use wasm_simd_opt::ir::{Int, Lane, LoadKind, Op, Shape, Sign, StoreKind, Ty, table};

use super::probe::Probe;
use super::shuffles;

const TYPES: [Ty; 5] = [Ty::I32, Ty::I64, Ty::F32, Ty::F64, Ty::V128];

/// Neither a power of two, nor one of the few whose reciprocal needs a correction.
const DIVISOR: u128 = 255;
const SHIFT_COUNT: u128 = 5;

pub fn all(seed: u64) -> Vec<Probe> {
    let operations = table::OPERATIONS.iter().copied().chain(TYPES.map(Op::Select)).flat_map(forms);
    let probes = operations.chain(accesses()).chain(constants().map(Probe::Constant)).chain(shuffles::probes(seed));
    let mut seen = HashSet::new();
    probes.filter(|&probe| probe.instruction(0).is_some() && seen.insert(probe)).collect()
}

fn first_and_last(lane: Lane) -> [u8; 2] {
    [0, lane.count() as u8 - 1]
}

fn forms(op: Op) -> Vec<Probe> {
    match op {
        Op::Int(Int::Div(_) | Int::Rem(_), _) => vec![Probe::ByConstant(op, DIVISOR)],
        Op::Shift(_, Shape::Scalar(_)) => vec![Probe::ByConstant(op, SHIFT_COUNT)],
        Op::Shift(..) => vec![Probe::ByConstant(op, SHIFT_COUNT), Probe::Varying(op)],
        Op::Extract(lane, sign, _) => first_and_last(lane).map(|at| Probe::Varying(Op::Extract(lane, sign, at))).into(),
        Op::Replace(lane, _) => first_and_last(lane).map(|at| Probe::Varying(Op::Replace(lane, at))).into(),
        Op::Swizzle => {
            let within = masks::of_lanes(Lane::I8, |index| (5 * index + 3) % 16);
            let zeroing_with = |zero| within.map(|index| if index % 3 == 0 { zero } else { index });
            let indices = [within, zeroing_with(0x80), zeroing_with(0x10)].map(u128::from_le_bytes);
            indices.map(|bits| Probe::ByConstant(op, bits)).into_iter().chain([Probe::Varying(op)]).collect()
        }
        _ => vec![Probe::Varying(op)],
    }
}

/// Every combination, including some that wasm lacks.
fn accesses() -> Vec<Probe> {
    let (mut loads, mut stores) = (vec![LoadKind::Vector], vec![StoreKind::Vector]);
    for lane in Lane::INTEGERS {
        loads.extend([LoadKind::Splat(lane), LoadKind::Zero(lane)]);
        for sign in Sign::BOTH {
            loads.push(LoadKind::Extend(lane, sign));
            loads.extend(TYPES.map(|ty| LoadKind::Scalar(ty, lane, sign)));
        }
        loads.extend(first_and_last(lane).map(|at| LoadKind::Lane(lane, at)));
        stores.extend(first_and_last(lane).map(|at| StoreKind::Lane(lane, at)));
        stores.extend(TYPES.map(|ty| StoreKind::Scalar(ty, lane)));
    }
    loads.into_iter().map(Probe::Load).chain(stores.into_iter().map(Probe::Store)).collect()
}

fn constants() -> impl Iterator<Item = u128> {
    let elements = [1, 0x7f, 0xff, 0x1200, 0x1234, 0xffff, 0x12_3456, 0x3f80_0000, 0x7fff_ffff, 0x1234_5678_9abc_def1];
    let splats = Lane::INTEGERS.into_iter().flat_map(move |lane| elements.map(|bits| lane.splat(bits & lane.ones())));
    let counting = Lane::INTEGERS.map(|lane| lane.pack(|index| index as u64 + 1));
    let low_only = elements.map(u128::from);
    splats.chain(counting).chain(low_only).chain(low_only.map(|bits| bits << 64)).chain([0, u128::MAX])
}
