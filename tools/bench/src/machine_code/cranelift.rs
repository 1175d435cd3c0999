//! The disassembly of the object file that Wasmtime compiles.

use std::fs;

use anyhow::Result;
use tempfile::NamedTempFile;
use test_support::process::stdout_of;
use test_support::tools;
use wasmtime::{Config, Engine};

use super::{Cpu, Functions, parse_listing};

pub fn compile(module: &[u8], cpu: Cpu) -> Result<Functions> {
    let object = NamedTempFile::new()?;
    match cpu {
        // Naming an x64 target turns off SSE4 and AVX, and only unsafe calls choose single features.
        Cpu::X64 => {
            fs::write(&object, module)?;
            stdout_of(tools::self_on_emulated_avx2()?.arg("precompile").arg(object.path()))?;
        }
        Cpu::Arm64 => {
            let engine = Engine::new(Config::new().target("aarch64-unknown-linux-gnu")?)?;
            fs::write(&object, engine.precompile_module(module)?)?;
        }
    }
    let mut objdump = tools::OBJDUMP.command()?;
    objdump.args(["--disassemble", "--no-show-raw-insn", "--x86-asm-syntax=intel"]);
    parse_listing(
        &stdout_of(objdump.arg(object.path()))?,
        r"^[0-9a-f]+ <(?:wasm\[0\]::function\[(\d+)\])?",
        r"^ +([0-9a-f]+):\s+(\w[^<]*)",
    )
}
