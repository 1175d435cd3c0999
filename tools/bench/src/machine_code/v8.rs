//! The listing of V8's optimizing compiler.

use std::fs;

use anyhow::Result;
use tempfile::NamedTempFile;
use test_support::tools;

use super::{Cpu, Functions, parse_listing};
use crate::engine::v8::Tier;

pub fn compile(module: &[u8], cpu: Cpu) -> Result<Functions> {
    let file = NamedTempFile::new()?;
    fs::write(&file, module)?;
    let mut node = match cpu {
        Cpu::X64 => tools::NODE.command()?,
        Cpu::Arm64 => tools::emulated_arm64_node()?,
    };
    // A loop in the listing is then one iteration, without the interrupt check and its slow path.
    node.args(["--print-wasm-code", "--no-wasm-loop-unrolling", "--no-wasm-loop-peeling", "--no-wasm-stack-checks"]);
    parse_listing(
        &Tier::Optimizing.compile(node, file.path())?,
        r"^(?:--- WebAssembly code ---|index: (\d+))",
        r"^0x([0-9a-f]+) +[0-9a-f]+ +[0-9a-f]+ +(?:REX\.W )?(.+)",
    )
}
