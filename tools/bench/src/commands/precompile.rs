//! `precompile`: Wasmtime's object file for the CPU that this process sees, which may be an emulated one.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use wasmtime::Engine;

#[derive(clap::Args)]
pub struct Arguments {
    /// A module, which the object file replaces
    file: PathBuf,
}

pub fn run(Arguments { file }: &Arguments) -> Result<()> {
    Ok(fs::write(file, Engine::default().precompile_module(&fs::read(file)?)?)?)
}
