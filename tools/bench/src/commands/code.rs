//! `code`: the machine code of kernels, before and after.

use anyhow::Result;

use crate::corpus::Selection;
use crate::machine_code::{Compiler, Cpu, MachineCode};
use crate::optimizer::WasmSimdOpt;

#[derive(clap::Args)]
pub struct Arguments {
    /// Whose code to print
    #[arg(long, default_value = "v8")]
    compiler: Compiler,
    /// The CPU to compile for
    #[arg(long, default_value = "x64")]
    cpu: Cpu,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    optimizer: WasmSimdOpt,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    for suite in arguments.selection.optimized_by(&arguments.optimizer)? {
        let compile = |module| MachineCode::compile(module, arguments.compiler, arguments.cpu);
        let builds = [("before", compile(&suite.before)?), ("after", compile(&suite.after)?)];
        for kernel in &suite.kernels {
            for (build, code) in &builds {
                println!("\n{}/{}, {build}:", kernel.name, suite.name);
                for instruction in code.kernel(&kernel.name)? {
                    println!("  {:x}  {}", instruction.address, instruction.text);
                }
            }
        }
    }
    Ok(())
}
