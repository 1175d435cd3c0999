//! Estimates a probe's instructions from its throughput.

use anyhow::Result;
use wasm_simd_opt::ir::{Conversion, Float, Int, Lane, Local, Op, Shape, Sign, Ty};

use super::module::{A, B, Body, N, OUT, kernel_name, module};
use super::probe::{Operand, Probe};
use crate::corpus::inputs::Inputs;
use crate::corpus::{Group, Kernel};
use crate::engine::{Call, EngineName, Program};
use crate::timing::{Effort, best_times};

/// Enough independent copies of the probe to hide its latency, and few enough to stay in registers.
const COPIES: usize = 10;
const INTEGER_SUMS: usize = 4;
const STRIDE: u64 = 16 * COPIES as u64;
const ITERATIONS: u64 = 100;

const PLAIN_ADD: Probe = Probe::Varying(Op::int(Int::Add, Lane::I32));
const ADD_I32: Op = Op::Int(Int::Add, Shape::Scalar(Lane::I32));

/// What else the loop does with each vector result.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Mix {
    /// Three plain instructions, so that time follows the count
    Diluted,
    /// One, so that an instruction that few of the CPU's units can run stands out
    Dense,
}

impl Mix {
    /// The instructions before the one that accumulates the result.
    fn padding(self, probe: Probe) -> &'static [Op] {
        const PADDING: &[Op] = &[Op::int(Int::Sub, Lane::I16), Op::int(Int::Add, Lane::I8)];
        if matches!((self, probe.result()), (Self::Diluted, Some(Ty::V128))) { PADDING } else { &[] }
    }

    /// The instructions of one copy that are not the probe's own.
    fn overhead(self, probe: Probe) -> f64 {
        self.padding(probe).len() as f64 + f64::from(probe.carriers() + u8::from(probe.result().is_some()))
    }
}

/// The time of each probe in plain adds.
pub fn measure(probes: &[Probe], engine: EngineName, mix: Mix) -> Result<Vec<f64>> {
    // Several references, since the address of a loop can slow it down.
    const REFERENCES: usize = 4;
    let all = || [PLAIN_ADD; REFERENCES].into_iter().chain(probes.iter().copied());
    let kernel =
        |index| Kernel { name: kernel_name(index), inputs: Inputs::floats(), group: Group::Written, changed: false };
    let kernels: Vec<Kernel> = (0..all().count()).map(kernel).collect();
    let mut engine = engine.start()?;
    engine.load(&[Program {
        module: module(all().map(|probe| body(probe, mix))),
        calls: kernels.iter().map(Call::of).collect(),
    }])?;
    engine.checksums()?;
    let times = best_times(&mut *engine, &Vec::from_iter(0..kernels.len()), Effort::NORMAL)?;
    let (references, times) = times.split_at(REFERENCES);
    let instruction = references.iter().copied().fold(f64::INFINITY, f64::min) / (1.0 + mix.overhead(PLAIN_ADD));
    let own = |(time, &probe): (&f64, &Probe)| time / instruction - mix.overhead(probe);
    Ok(times.iter().zip(probes).map(own).collect())
}

/// Vectors tend to zero, which keeps them clear of NaNs and subnormals.
fn accumulation(ty: Ty) -> Op {
    match ty.lane() {
        None => Op::int(Int::Min(Sign::Unsigned), Lane::I8),
        Some(lane) if lane.is_float() => Op::Float(Float::Add, Shape::Scalar(lane)),
        Some(lane) => Op::Int(Int::Add, Shape::Scalar(lane)),
    }
}

/// A constant of the same class for each copy, so that the engine cannot share one between them.
fn varied(bits: u128, copy: usize) -> u128 {
    let vary = |byte: u8| if matches!(byte, 0 | 0xff) { byte } else { byte ^ (2 * copy as u8) };
    u128::from_le_bytes(bits.to_le_bytes().map(vary))
}

fn body(probe: Probe, mix: Mix) -> Body {
    let mut body = Body::default();
    let ty = probe.result().unwrap_or(Ty::V128);
    let sum_count = if matches!(ty, Ty::I32 | Ty::I64) { INTEGER_SUMS } else { COPIES };
    let sums: Vec<Local> = (0..sum_count).map(|index| body.load(ty, B, 16 * index as u64).keep(ty)).collect();
    let operands = probe.operands();
    let held = operands.iter().find_map(|operand| match *operand {
        Operand::SetBeforeLoop(ty, bits) => Some(body.constant(ty, bits).keep(ty)),
        _ => None,
    });
    body.get(A).constant(Ty::I32, (STRIDE * ITERATIONS).into()).op(ADD_I32).set(N);
    body.repeat(STRIDE, |body| {
        for copy in 0..COPIES {
            let offset = 16 * copy as u64;
            // One vector is loaded. Any other is the sum of another copy, which costs nothing to read.
            let (mut loaded, mut other_sums) = (None, (1..).map(|ahead| sums[(copy + ahead) % sum_count]));
            let is_access = operands[0] == Operand::Address;
            for &operand in &operands {
                match operand {
                    Operand::Varying(Ty::V128) if loaded.is_some() || is_access => {
                        body.get(other_sums.next().expect("the sums go round"))
                    }
                    Operand::Varying(Ty::V128) | Operand::Repeated => {
                        let vector = *loaded.get_or_insert_with(|| body.load(Ty::V128, A, offset).keep(Ty::V128));
                        body.get(vector)
                    }
                    Operand::Varying(float @ (Ty::F32 | Ty::F64)) => body.load(float, A, offset),
                    Operand::Varying(integer) => {
                        body.get(A).constant(Ty::I32, copy as u128).op(ADD_I32);
                        let widen = Op::Convert(Conversion::Bits(Sign::Unsigned), Shape::Scalar(Lane::I64), Lane::I32);
                        if integer == Ty::I64 { body.op(widen) } else { &mut *body }
                    }
                    Operand::Address => body.get(A),
                    // SpiderMonkey sees a shuffle's zero only if it is written there. The copies share it.
                    Operand::SetBeforeLoop(ty, 0) => body.constant(ty, 0),
                    Operand::SetBeforeLoop(..) => body.get(held.expect("it was set above")),
                    Operand::WrittenInLoop(bits) => body.constant(Ty::V128, varied(bits, copy)),
                };
            }
            body.probe(probe, offset);
            for (op, sum) in mix.padding(probe).iter().zip(other_sums) {
                body.get(sum).op(*op);
            }
            if probe.result().is_some() {
                let sum = sums[copy % sum_count];
                body.get(sum).op(accumulation(ty)).set(sum);
            }
        }
    });
    for (index, &sum) in sums.iter().enumerate() {
        body.store(ty, sum, OUT, 16 * index as u64);
    }
    body
}
