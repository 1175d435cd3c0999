//! Profiles of a job, recorded as a user would: with `node --cpu-prof` and no other flag.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use test_support::process::stdout_of;
use test_support::published::sha256;
use test_support::repository::cache;
use test_support::tools;

use super::Job;

/// One for each thread that ran wasm. They are kept, so that later runs give the optimizer the same input.
pub fn recorded(job: Job, module: &Path) -> Result<Vec<PathBuf>> {
    let profiles = cache("profiles")?;
    let version = sha256(&[fs::read(module)?, fs::read(job.driver())?].concat());
    let folder = profiles.join(format!("{}-{}", job.name, &version[..12]));
    if !folder.exists() {
        let scratch = tempfile::tempdir_in(&profiles)?;
        let mut node = tools::NODE.command()?;
        node.args(["--cpu-prof", "--cpu-prof-dir"]).arg(scratch.path());
        stdout_of(job.drive(&mut node, module, None))?;
        fs::rename(scratch.path(), &folder)?;
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(&folder)? {
        let path = entry?.path();
        if fs::read_to_string(&path)?.contains("wasm://") {
            files.push(path);
        }
    }
    files.sort();
    ensure!(!files.is_empty(), "no profile in {} has a frame of wasm", folder.display());
    Ok(files)
}
