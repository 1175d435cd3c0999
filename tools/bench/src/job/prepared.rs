//! A job's module before and after optimization, ready to run.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::NamedTempFile;
use test_support::process::stdout_of;
use wasm_simd_opt::load::Module;

use super::{Job, packages, profile};
use crate::optimizer::{Optimizer, Profiled, WasmSimdOpt};
use crate::ratio::{Build, Percent};

#[derive(clap::Args)]
pub struct Preparation {
    /// Give the optimizer a profile of the whole job, which is recorded on first use
    #[arg(long)]
    profile: bool,
    #[command(flatten)]
    optimizer: WasmSimdOpt,
}

impl Preparation {
    pub fn prepare(&self, job: Job) -> Result<Prepared<'_>> {
        packages::install()?;
        let (before, after) = (job.module()?, NamedTempFile::with_suffix(".wasm")?);
        let profiles = if self.profile { profile::recorded(job, &before)? } else { Vec::new() };
        let optimizer = Profiled(&self.optimizer, profiles);
        stdout_of(&mut optimizer.command(&before, after.path())?)?;
        Ok(Prepared { optimizer, before, after })
    }
}

pub struct Prepared<'a> {
    pub optimizer: Profiled<'a>,
    before: PathBuf,
    after: NamedTempFile,
}

impl Prepared<'_> {
    pub fn module(&self, build: Build) -> &Path {
        build.choose(&self.before, self.after.path())
    }

    /// As the contract counts it: without custom sections.
    pub fn growth(&self) -> Result<Percent> {
        let size = |build| {
            let bytes = fs::read(self.module(build))?;
            let sections = Module::parse(&bytes)?.sections.into_iter().filter(|section| section.name.is_none());
            anyhow::Ok(sections.map(|section| section.whole.len() as f64).sum::<f64>())
        };
        Ok(Percent(100.0 * (size(Build::After)? / size(Build::Before)? - 1.0)))
    }
}
