//! Release builds of this workspace's programs, so that the benchmark itself need not be one.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde::Deserialize;
use test_support::process::stdout_of;
use test_support::repository::in_repository;

#[derive(Deserialize)]
struct CargoMessage {
    executable: Option<PathBuf>,
}

/// Brings the program of `package` up to date, and gives its path.
pub fn build(package: &str) -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--quiet", "--message-format=json-render-diagnostics", "--package", package]);
    let messages = stdout_of(cargo.current_dir(in_repository("")).stderr(Stdio::inherit()))?;
    let executable = messages.lines().find_map(|line| serde_json::from_str::<CargoMessage>(line).ok()?.executable);
    executable.with_context(|| format!("{package} has no program"))
}
