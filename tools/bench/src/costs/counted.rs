//! Counts the machine instructions that a probe adds to a loop.

use anyhow::{Context, Result};
use wasm_simd_opt::FunctionIndex;
use wasm_simd_opt::ir::Ty;

use super::module::{A, B, Body, OUT, module};
use super::probe::{Operand, Probe};
use crate::machine_code::{Compiler, Cpu, MachineCode, shortest_iteration};

pub struct Count {
    pub added: i32,
    /// The whole iteration, without its moves.
    pub listing: Vec<String>,
}

/// The types of a loop's varying operands and of its result.
#[derive(PartialEq)]
struct Frame {
    operands: Vec<Ty>,
    result: Option<Ty>,
}

impl Frame {
    fn of(probe: Probe) -> Self {
        let varying = |operand| if let Operand::Varying(ty) = operand { Some(ty) } else { None };
        Self { operands: probe.operands().into_iter().filter_map(varying).collect(), result: probe.result() }
    }

    /// Operands come from the previous iteration and the result is stored in the next, so that no
    /// engine can merge the probe with a load or a store. Without a probe, the rest is the same.
    fn around(&self, probe: Option<Probe>) -> Body {
        let mut body = Body::default();
        let mut carried = |(slot, &ty): (u64, &Ty)| (ty, 16 * slot, body.load(ty, B, 16 * slot).keep(ty));
        let inputs: Vec<_> = (1..).zip(&self.operands).map(&mut carried).collect();
        let result = self.result.map(|ty| carried((0, &ty)));
        let address = body.load(Ty::I32, OUT, 0).keep(Ty::I32);
        let mut varying = inputs.iter().map(|&(.., local)| local);
        let local = |operand| match operand {
            Operand::Varying(_) => varying.next(),
            Operand::Repeated => Some(inputs[0].2),
            Operand::Address => Some(address),
            Operand::SetBeforeLoop(ty, bits) => Some(body.constant(ty, bits).keep(ty)),
            Operand::WrittenInLoop(_) => None,
        };
        let operands = probe.map(Probe::operands).unwrap_or_default();
        let locals: Vec<_> = operands.iter().copied().map(local).collect();
        body.repeat(128, |body| {
            if let Some((ty, offset, local)) = result {
                body.store(ty, local, A, offset);
            }
            if let Some(probe) = probe {
                for (operand, local) in operands.iter().zip(locals) {
                    match (operand, local) {
                        (&Operand::WrittenInLoop(bits), _) => body.constant(Ty::V128, bits),
                        (_, local) => body.get(local.expect("every other operand is in a local")),
                    };
                }
                body.probe(probe, 0);
                if let Some((.., local)) = result {
                    body.set(local);
                }
            }
            for &(ty, offset, local) in &inputs {
                body.load(ty, A, offset).set(local);
            }
            body.load(Ty::I32, A, 64).set(address);
        });
        for &(ty, offset, local) in &inputs {
            body.store(ty, local, address, offset);
        }
        body.store(Ty::I32, address, OUT, 0);
        body
    }
}

pub fn measure(probes: &[Probe], compiler: Compiler, cpu: Cpu) -> Result<Vec<Count>> {
    let mut frames = Vec::new();
    for frame in probes.iter().map(|&probe| Frame::of(probe)) {
        if !frames.contains(&frame) {
            frames.push(frame);
        }
    }
    let empty = frames.iter().map(|frame| frame.around(None));
    let module = module(empty.chain(probes.iter().map(|&probe| Frame::of(probe).around(Some(probe)))));
    let code = MachineCode::compile(&module, compiler, cpu)?;
    let iteration = |index: usize| {
        let function = code.function(FunctionIndex(index.try_into()?))?;
        shortest_iteration(function).with_context(|| format!("function {index} has no loop"))
    };
    let count = |(index, &probe): (usize, &Probe)| {
        let frame = frames.iter().position(|frame| *frame == Frame::of(probe)).expect("every frame was collected");
        let (empty, full) = (iteration(frame)?, iteration(frames.len() + index)?);
        Ok(Count {
            added: full.len() as i32 - empty.len() as i32 - i32::from(probe.carriers()),
            listing: full.iter().map(|instruction| instruction.text.clone()).collect(),
        })
    };
    probes.iter().enumerate().map(count).collect()
}
