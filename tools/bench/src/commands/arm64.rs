//! `arm64`: what can be checked without the hardware, namely outputs and instruction counts.

use std::fmt;
use std::ops::AddAssign;

use anyhow::Result;
use test_support::tools;

use crate::corpus::{Group, Selection, Suite};
use crate::engine::JavaScriptHost;
use crate::machine_code::{Compiler, Cpu, MachineCode, vector_loop_instructions};
use crate::optimizer::{WasmSimdOpt, WithoutWidening};
use crate::timing::{Entry, Lineup};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    optimizer: WasmSimdOpt,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    before: usize,
    after: usize,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.before += other.before;
        self.after += other.after;
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mark = if self.after > self.before { '+' } else { ' ' };
        write!(formatter, "{:>6} -> {:>5}{mark}", self.before, self.after)
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let suites = arguments.selection.optimized_by(&arguments.optimizer)?;
    let entries = Entry::all(&suites);
    let mut engine = JavaScriptHost::v8(tools::emulated_arm64_node()?)?;
    Lineup::load(&mut engine, &entries, 1)?.compare_outputs(&mut engine)?;

    let unwidened = arguments.selection.optimized_by(&WithoutWidening(&arguments.optimizer))?;
    let on_v8 = count(&unwidened, Compiler::V8)?;
    let on_cranelift = count(&unwidened, Compiler::Cranelift)?;
    println!("{:<50}{:>15} {:>15}", "instructions in vector loops", "V8", "Cranelift");
    let mut totals = [Counts::default(); 2];
    for (entry, (v8, cranelift)) in entries.iter().zip(on_v8.into_iter().zip(on_cranelift)) {
        println!("{:<50}{v8}{cranelift}", entry.label());
        if entry.kernel.group == Group::Vectorized {
            totals[0] += v8;
            totals[1] += cranelift;
        }
    }
    println!("{:<50}{}{}", "TOTAL: C and Rust", totals[0], totals[1]);
    println!("all {} outputs are equal on V8 arm64", entries.len());
    Ok(())
}

/// One for each kernel of each suite.
fn count(suites: &[Suite], compiler: Compiler) -> Result<Vec<Counts>> {
    let mut counts = Vec::new();
    for suite in suites {
        let before = MachineCode::compile(&suite.before, compiler, Cpu::Arm64)?;
        let after = MachineCode::compile(&suite.after, compiler, Cpu::Arm64)?;
        for kernel in &suite.kernels {
            counts.push(Counts {
                before: vector_loop_instructions(before.kernel(&kernel.name)?),
                after: vector_loop_instructions(after.kernel(&kernel.name)?),
            });
        }
    }
    Ok(counts)
}
