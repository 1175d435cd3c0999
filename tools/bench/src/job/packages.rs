//! The npm packages that the drivers import.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use anyhow::Result;
use test_support::process::stdout_of;
use test_support::repository::{cache, in_repository};

use super::WORKLOADS;

/// Installs them with the other downloads, and links to them from where Node looks.
pub fn install() -> Result<()> {
    let (drivers, folder) = (in_repository(WORKLOADS), cache("workloads")?);
    for file in ["package.json", ".npmrc"] {
        fs::copy(drivers.join(file), folder.join(file))?;
    }
    stdout_of(Command::new("npm").args(["install", "--prefer-offline", "--no-audit"]).current_dir(&folder))?;
    let link = drivers.join("node_modules");
    if !link.exists() {
        symlink(folder.join("node_modules"), link)?;
    }
    Ok(())
}
