//! Release builds of this workspace's programs, so that the benchmark itself need not be one.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Mutex;

use anyhow::{Context, Result};
use serde::Deserialize;
use test_support::process::stdout_of;
use test_support::repository::in_repository;

#[derive(Deserialize)]
struct CargoMessage {
    executable: Option<PathBuf>,
}

/// The program of `package`. It is brought up to date only once, so that a run measures one version.
pub fn build(package: &'static str) -> Result<PathBuf> {
    static BUILT: Mutex<BTreeMap<&str, PathBuf>> = Mutex::new(BTreeMap::new());
    let mut built = BUILT.lock().expect("a build does not panic");
    if !built.contains_key(package) {
        built.insert(package, run_cargo(package)?);
    }
    Ok(built[package].clone())
}

fn run_cargo(package: &str) -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--quiet", "--message-format=json-render-diagnostics", "--package", package]);
    let messages = stdout_of(cargo.current_dir(in_repository("")).stderr(Stdio::inherit()))?;
    let executable = messages.lines().find_map(|line| serde_json::from_str::<CargoMessage>(line).ok()?.executable);
    executable.with_context(|| format!("{package} has no program"))
}
