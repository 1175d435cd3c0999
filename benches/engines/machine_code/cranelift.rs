//! The disassembly of the object file that Wasmtime compiles.

use std::fs;

use anyhow::Result;
use tempfile::NamedTempFile;
use wasmtime::{Config, Engine};

use super::{Cpu, Functions, parse_listing};
use crate::process::stdout_of;
use crate::tools;

pub fn compile(module: &[u8], cpu: Cpu) -> Result<Functions> {
    let mut config = Config::new();
    // For x64 the target stays this machine: naming one would turn off SSE4 and AVX.
    if let Cpu::Arm64 = cpu {
        config.target("aarch64-unknown-linux-gnu")?;
    }
    let object = NamedTempFile::new()?;
    fs::write(&object, Engine::new(&config)?.precompile_module(module)?)?;
    let mut objdump = tools::OBJDUMP.command()?;
    objdump.args(["--disassemble", "--no-show-raw-insn", "--x86-asm-syntax=intel"]);
    parse_listing(
        &stdout_of(objdump.arg(object.path()))?,
        r"^[0-9a-f]+ <(?:wasm\[0\]::function\[(\d+)\])?",
        r"^ +([0-9a-f]+):\s+(\w[^<]*)",
    )
}
