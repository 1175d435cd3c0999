//! Builds the module of the job `crates`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use test_support::process::stdout_of;
use test_support::repository::{cache, in_repository};
use test_support::tools;

use super::WORKLOADS;

const TARGET: &str = "wasm32-unknown-unknown";

pub fn build() -> Result<PathBuf> {
    let folder = cache("crates")?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--locked", "--target", TARGET, "--target-dir"]).arg(&folder);
    cargo.env("RUSTC", tools::WASM_RUSTC.path()?.canonicalize()?).env("RUSTFLAGS", "-C target-feature=+simd128");
    stdout_of(cargo.current_dir(in_repository(WORKLOADS).join("crates")))?;
    Ok(folder.join(TARGET).join("release/crates.wasm"))
}
