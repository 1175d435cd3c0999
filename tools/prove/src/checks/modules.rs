//! Proves each rewrite that the optimizer makes to some modules.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use test_support::published::Published;
use test_support::repository::modules_in;
use wasm_simd_opt::engine::observer::{Observer, Rewrite};
use wasm_simd_opt::{Options, Pass, optimize_observed};

use crate::goals;
use crate::logic::decide::Decider;
use crate::tally::Tally;

const FOLDERS: [&str; 5] = [
    "snapshots/rules",
    "corpus",
    "corpus/kernels/modules",
    "corpus/kernels/modules/plain",
    "corpus/kernels/modules/small",
];

/// A module, and the options to prove its rewrites under.
pub type Subject = (PathBuf, Options);

/// The rules' test cases, the kernels and the published modules.
pub fn corpus(options: &Options) -> Result<Vec<Subject>> {
    let mut subjects = Vec::new();
    for folder in FOLDERS {
        let options = Options { enable_simd: true, ..options.clone() };
        subjects.extend(modules_in(folder)?.into_iter().map(|module| (module, options.clone())));
    }
    // Thousands of drafts of copies get the rules in these, too many to prove on every run.
    let without_copies = Options { skip: [Pass::Loops].into(), ..options.clone() };
    for module in Published::all() {
        subjects.push((module.fetch()?, without_copies.clone()));
    }
    Ok(subjects)
}

pub fn check(decider: &Decider, subjects: &[Subject], most_unproved: usize) -> Result<()> {
    let tally = Tally::default();
    for (module, options) in subjects {
        let start = Instant::now();
        optimize_observed(&wat::parse_file(module)?, options, Some(&Checker { decider, tally: &tally, module }))
            .with_context(|| format!("cannot optimize {}", module.display()))?;
        eprintln!("{:6.1} s  {}", start.elapsed().as_secs_f32(), module.display());
    }
    tally.finish("Rewrites", most_unproved)
}

struct Checker<'a> {
    decider: &'a Decider,
    tally: &'a Tally,
    module: &'a Path,
}

impl Observer for Checker<'_> {
    fn rewrite(&self, rewrite: &Rewrite) {
        let Rewrite { function, offset, old, new, demanded, total_of, .. } = *rewrite;
        self.tally.record(rewrite.rule, goals::rewrite::prove(self.decider, rewrite), || {
            let place = format!("{}, function {}, offset {offset:#x}", self.module.display(), function.0);
            let summed = total_of.map_or(String::new(), |lane| format!(", summed as {lane:?}"));
            format!("{place}: v{} became v{} in bits {demanded:#x}{summed}", old.0, new.0)
        });
    }
}
