//! The promises that hold for every module.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use test_support::differential::{Effort, Seed, compare};
use test_support::features::check_no_new_feature;
use test_support::targets::target_sets;
use wasm_encoder::SectionId;
use wasm_simd_opt::load::Module;
use wasm_simd_opt::{Optimized, Options, optimize};

/// The defaults, but with room for every guarded loop, which small modules otherwise lack.
pub fn unlimited_growth() -> Options {
    Options { max_growth: Some(usize::MAX), ..Options::default() }
}

/// Checks every promise, for each set of targets. Behaviour comes first, so that nothing hides a miscompile.
pub fn check_on_every_target(module: &[u8], options: &Options, calls_per_function: usize) -> Result<()> {
    let mut runs: Vec<(String, Options, Optimized)> = Vec::new();
    for (seed, (name, targets)) in (0..).map(Seed).zip(target_sets()) {
        let (label, options) = (format!("for --target {name}"), Options { targets, ..options.clone() });
        let optimized = optimize(module, &options).context(label.clone())?;
        if runs.iter().all(|(.., earlier)| earlier.module != optimized.module) {
            check_behaviour(module, &optimized, &options, Effort { seed, calls_per_function })
                .context(label.clone())?;
        }
        runs.push((label, options, optimized));
    }
    runs.into_iter().try_for_each(|(label, options, optimized)| {
        ensure!(optimized.report.skipped.is_empty(), "{label}, these were skipped: {:?}", optimized.report.skipped);
        ensure!(optimized.report.changed.iter().all(|function| function.is_finished), "{label}, the rules never end");
        check_second_run(&optimized.module, &options).context(label)
    })
}

fn check_behaviour(module: &[u8], optimized: &Optimized, options: &Options, effort: Effort) -> Result<()> {
    let agreement = compare(module, &optimized.module, effort)?;
    check_only_code_changed(module, optimized, options)?;
    ensure!(agreement.functions == optimized.report.changed.len(), "some functions could not be called");
    ensure!(agreement.functions == 0 || agreement.returns > 0, "all {} calls trapped", agreement.traps);
    Ok(())
}

pub fn check_second_run(output: &[u8], options: &Options) -> Result<()> {
    let again = optimize(output, options)?;
    let changes = again.report.changed.iter().map(|function| (function.index.0, &function.rewrites));
    ensure!(again.module == output, "a second run changed these functions: {:?}", changes.take(8).collect::<Vec<_>>());
    Ok(())
}

/// Only the bodies that the report names differ, and they need no new feature.
pub fn check_only_code_changed(input: &[u8], optimized: &Optimized, options: &Options) -> Result<()> {
    let (before, after) = (Module::parse(input)?, Module::parse(&optimized.module)?);
    ensure!(before.sections.len() == after.sections.len(), "the number of sections changed");
    for (old, new) in before.sections.iter().zip(&after.sections) {
        let is_same = before.bytes[old.whole.clone()] == after.bytes[new.whole.clone()];
        // The name section names labels, whose indices may change.
        let may_differ = old.id == SectionId::Code as u8 || old.name == Some("name");
        ensure!((old.id, old.name) == (new.id, new.name) && (is_same || may_differ), "section {} changed", old.id);
    }
    let changed: HashSet<_> = optimized.report.changed.iter().map(|function| function.index).collect();
    for (old, new) in before.bodies.iter().zip(&after.bodies) {
        let is_same = before.bytes[old.whole.clone()] == after.bytes[new.whole.clone()];
        ensure!(is_same != changed.contains(&old.index()), "the report is wrong about function {}", old.index().0);
    }
    ensure!(!changed.is_empty() || optimized.module == input, "nothing improved, yet the module changed");
    check_no_new_feature(input, &optimized.module, options)
}
