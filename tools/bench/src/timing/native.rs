//! The limit to compare with: the C kernels compiled for this CPU with SSE4.2.

use std::fs;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;
use test_support::process::stdout_of;
use test_support::repository::files_in;
use test_support::repository::in_repository;
use test_support::tools;

use super::{Effort, Entry, best_times};
use crate::corpus::files::C_FOLDERS;
use crate::corpus::inputs;
use crate::engine::{Sample, Stopwatch};

/// The nanoseconds for one call of each entry's kernel.
pub fn measure(entries: &[Entry], effort: Effort) -> Result<Vec<f64>> {
    let scratch = tempfile::tempdir()?;
    fs::write(scratch.path().join("image"), inputs::image())?;
    let sources = C_FOLDERS.iter().map(|folder| files_in(folder, &["c"])).collect::<Result<Vec<_>>>()?;
    stdout_of(
        tools::CLANG
            .command()?
            .args(["-O3", "-msse4.2", "-fno-math-errno", "-rdynamic", "-o"])
            .arg(scratch.path().join("native"))
            .arg(in_repository("tools/bench/src/timing/native.c"))
            .args(sources.concat())
            .arg("-lm"),
    )?;
    let calls: Vec<usize> = (0..entries.len()).collect();
    best_times(&mut Native { scratch, entries }, &calls, effort)
}

struct Native<'a> {
    scratch: TempDir,
    entries: &'a [Entry<'a>],
}

impl Stopwatch for Native<'_> {
    fn time(&mut self, samples: &[Sample]) -> Result<Vec<f64>> {
        let mut native = Command::new(self.scratch.path().join("native"));
        native.arg(self.scratch.path().join("image"));
        for sample in samples {
            let kernel = self.entries[sample.call].kernel;
            let numbers = [kernel.inputs.a, kernel.inputs.b, kernel.inputs.n.into(), sample.repeats as usize];
            native.arg(&kernel.name);
            native.args(numbers.map(|number| number.to_string()));
        }
        let printed = stdout_of(&mut native)?;
        printed.lines().map(|line| Ok(line.parse()?)).collect()
    }
}
