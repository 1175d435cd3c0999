//! The machine code that V8 and Cranelift make of a module's functions, for x64 and arm64.

mod cranelift;
mod loops;
mod moves;
mod v8;

use std::collections::HashMap;

use anyhow::{Context, Result};
use wasm_simd_opt::FunctionIndex;

pub use self::loops::{shortest_iteration, vector_loop_instructions};
use crate::corpus::kernel_function;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Cpu {
    X64,
    Arm64,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Compiler {
    V8,
    Cranelift,
}

pub struct Instruction {
    pub address: u64,
    /// The mnemonic and operands, as the compiler's disassembler spells them.
    pub text: String,
}

type Functions = HashMap<FunctionIndex, Vec<Instruction>>;

pub struct MachineCode<'a> {
    module: &'a [u8],
    functions: Functions,
}

impl<'a> MachineCode<'a> {
    pub fn compile(module: &'a [u8], compiler: Compiler, cpu: Cpu) -> Result<Self> {
        let functions = match compiler {
            Compiler::V8 => v8::compile(module, cpu)?,
            Compiler::Cranelift => cranelift::compile(module, cpu)?,
        };
        Ok(Self { module, functions })
    }

    pub fn function(&self, index: FunctionIndex) -> Result<&[Instruction]> {
        let code = self.functions.get(&index);
        Ok(code.with_context(|| format!("no code was listed for function {}", index.0))?)
    }

    pub fn kernel(&self, name: &str) -> Result<&[Instruction]> {
        self.function(kernel_function(self.module, name)?.index)
    }
}

/// Reads a listing. `heading` matches the first line of any function, and captures its index if it
/// is the module's own. `instruction` captures an address in hex and a text.
fn parse_listing(listing: &str, heading: &str, instruction: &str) -> Result<Functions> {
    let heading = regex_lite::Regex::new(heading)?;
    let instruction = regex_lite::Regex::new(instruction)?;
    let (mut functions, mut current) = (Functions::new(), None);
    for line in listing.lines() {
        if let Some(captures) = heading.captures(line) {
            let index = captures.get(1).map(|index| index.as_str().parse());
            current = index.transpose()?.map(FunctionIndex);
        } else if let (Some(index), Some(captures)) = (current, instruction.captures(line)) {
            functions.entry(index).or_default().push(Instruction {
                address: u64::from_str_radix(&captures[1], 16)?,
                text: captures[2].split_whitespace().collect::<Vec<_>>().join(" "),
            });
        }
    }
    Ok(functions)
}
