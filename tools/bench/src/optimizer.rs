//! The programs that turn a "before" module into an "after" module.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use test_support::process::stdout_of;
use test_support::repository::in_repository;
use test_support::tools;

use crate::release;

/// A program that is run as `PROGRAM INPUT -o OUTPUT`.
pub trait Optimizer {
    /// The program with its options, but without files.
    fn program(&self) -> Result<Command>;

    fn command(&self, input: &Path, output: &Path) -> Result<Command> {
        let mut command = self.program()?;
        command.arg(input).arg("-o").arg(output);
        Ok(command)
    }

    fn optimize(&self, module: &[u8]) -> Result<Vec<u8>> {
        let scratch = tempfile::tempdir()?;
        let [input, output] = ["in.wasm", "out.wasm"].map(|name| scratch.path().join(name));
        fs::write(&input, module)?;
        stdout_of(&mut self.command(&input, &output)?)?;
        Ok(fs::read(output)?)
    }
}

#[derive(clap::Args)]
pub struct WasmSimdOpt {
    /// The wasm-simd-opt binary to measure [default: a release build of this tree]
    #[arg(long, value_name = "PATH")]
    optimizer: Option<PathBuf>,
    /// Passed on to the optimizer
    #[arg(long)]
    target: Option<String>,
    /// Passed on to the optimizer
    #[arg(long)]
    skip: Option<String>,
    /// Passed on to the optimizer
    #[arg(long)]
    max_growth: Option<String>,
    /// Passed on to the optimizer. Without it, modules that have no SIMD stay as they are
    #[arg(long)]
    enable_simd: bool,
}

impl Optimizer for WasmSimdOpt {
    fn program(&self) -> Result<Command> {
        let mut command = Command::new(self.optimizer.clone().map_or_else(|| release::build("wasm-simd-opt"), Ok)?);
        command.args(self.target.iter().flat_map(|target| ["--target", target]));
        command.args(self.skip.iter().flat_map(|passes| ["--skip", passes]));
        command.args(self.max_growth.iter().flat_map(|growth| ["--max-growth", growth]));
        command.args(self.enable_simd.then_some("--enable-simd"));
        Ok(command)
    }
}

/// A widened loop does several trips at once, so its instructions cannot be held against the original's.
pub struct WithoutWidening<'a>(pub &'a WasmSimdOpt);

impl Optimizer for WithoutWidening<'_> {
    fn program(&self) -> Result<Command> {
        let mut command = self.0.program()?;
        command.args(["--skip", "loops"]);
        Ok(command)
    }
}

/// The tool, told where a job spends its time.
pub struct Profiled<'a>(pub &'a WasmSimdOpt, pub Vec<PathBuf>);

impl Optimizer for Profiled<'_> {
    fn program(&self) -> Result<Command> {
        let mut command = self.0.program()?;
        for profile in &self.1 {
            command.arg("--profile").arg(profile);
        }
        Ok(command)
    }
}

/// The tool as the npm package ships it: compiled to wasm, on one thread of Node.
pub struct NpmPackage<'a>(&'a WasmSimdOpt);

impl NpmPackage<'_> {
    pub fn build(settings: &WasmSimdOpt) -> Result<NpmPackage<'_>> {
        for arguments in [["ci", "--ignore-scripts"], ["run", "prepack"]] {
            stdout_of(Command::new("npm").args(arguments).current_dir(in_repository("npm")))?;
        }
        Ok(NpmPackage(settings))
    }
}

impl Optimizer for NpmPackage<'_> {
    fn program(&self) -> Result<Command> {
        let mut command = tools::NODE.command()?;
        command.arg(in_repository("npm/dist/command/main.js")).args(self.0.program()?.get_args());
        Ok(command)
    }
}

/// The peer: `wasm-opt -O3`, with the features that the kernels' toolchains enable.
pub struct WasmOptO3;

impl Optimizer for WasmOptO3 {
    fn program(&self) -> Result<Command> {
        let mut command = tools::NODE.command()?;
        command.arg(tools::WASM_OPT.path()?).args([
            "-O3",
            "--enable-simd",
            "--enable-bulk-memory",
            "--enable-nontrapping-float-to-int",
        ]);
        Ok(command)
    }
}

/// The yardstick for the optimizer's own speed: native `wasm-opt` with no passes.
pub struct WasmOptReadAndWrite;

impl Optimizer for WasmOptReadAndWrite {
    fn program(&self) -> Result<Command> {
        let mut command = tools::NATIVE_WASM_OPT.command()?;
        command.arg("--all-features");
        Ok(command)
    }
}
