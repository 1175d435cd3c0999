//! What becomes of the modules in `corpus/published.tsv`.

use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result, ensure};
use rayon::ThreadPoolBuilder;
use test_support::differential::excerpt::{can_run, excerpts};
use test_support::differential::{Effort, Seed, compare};
use test_support::published::Published;
use test_support::text::check_assembles_to_same_code;
use wasm_simd_opt::load::Module;
use wasm_simd_opt::{Optimized, Options, Report, optimize};

use crate::contract::{check_only_code_changed, check_second_run, unlimited_growth};
use crate::files::assert_snapshot;
use crate::remains::Remains;

const SAMPLED_FUNCTIONS: usize = 64;

fn check(name: &str) -> Result<()> {
    let input = fs::read(Published::named(name)?.fetch()?)?;
    let optimized = optimize_on_threads(&input, 4)?;
    let (size, limit) = (optimized.module.len(), input.len() + input.len() / 25 + input.len().min(32 << 10));
    ensure!(size <= limit, "{size} bytes are over the limit of {limit}");
    check_sample_behaves_as_before(&input, &optimized)?;
    check_only_code_changed(&input, &optimized, &Options::default())?;
    ensure!(optimize_on_threads(&input, 1)?.module == optimized.module, "the output depends on the thread count");
    check_second_run(&optimized.module, &Options::default())?;
    assert_snapshot(
        "snapshots/published",
        name,
        &(describe(&optimized.report)? + &describe_remains(&input, &optimized.module)?),
    );
    Ok(())
}

/// Its ten byte minima and maxima stand after their loops.
#[test]
fn the_ladders_of_onnxruntime_lose_their_padding() -> Result<()> {
    let input = fs::read(Published::named("ort117-jsep")?.fetch()?)?;
    let (before, after) = (Remains::of(&input)?, Remains::of(&optimize(&input, &Options::default())?.module)?);
    ensure!(before.padded_ladder_steps >= 40, "only {} padded steps were seen", before.padded_ladder_steps);
    ensure!(after.padded_ladder_steps == 0, "{} steps are still padded", after.padded_ladder_steps);
    ensure!(after.padded_masks <= 20, "{} masks are still padded", after.padded_masks);
    Ok(())
}

/// The whole module was optimized, so the rules saw its memory as shared if it is, and it runs so too.
fn check_sample_behaves_as_before(input: &[u8], optimized: &Optimized) -> Result<()> {
    let (before, after) = (Module::parse(input)?, Module::parse(&optimized.module)?);
    let mut candidates = Vec::new();
    for function in &optimized.report.changed {
        if can_run(before.body(function.index).context("it has no body")?)? {
            candidates.push(function.index);
        }
    }
    let sample = fastrand::Rng::with_seed(0).choose_multiple(candidates, SAMPLED_FUNCTIONS);
    let [before, after] = excerpts(&before, &after, &sample)?;
    let agreement = compare(&before, &after, Effort { seed: Seed(0), calls_per_function: 40 })?;
    println!("{agreement:?} of {} functions that changed", optimized.report.changed.len());
    ensure!(agreement.functions == sample.len(), "some functions could not be called");
    ensure!(agreement.returns > 0 || optimized.report.changed.is_empty(), "no call returned");
    Ok(())
}

/// Real code on made-up arguments. These modules compile in moments, and need no threads.
#[test]
fn rewritten_functions_of_small_modules_behave_as_before() -> Result<()> {
    for name in ["tfjs", "webp-enc", "argon2", "rapier3d"] {
        let input = fs::read(Published::named(name)?.fetch()?)?;
        let output = optimize(&input, &unlimited_growth())?.module;
        let agreement = compare(&input, &output, Effort { seed: Seed(0), calls_per_function: 60 }).context(name)?;
        println!("{name}: {agreement:?}");
        ensure!(agreement.returns > 0, "no call to {name} returned");
    }
    Ok(())
}

#[test]
fn the_text_of_a_module_with_legacy_exceptions_assembles_to_the_same_code() -> Result<()> {
    let output = optimize(&fs::read(Published::named("wllama")?.fetch()?)?, &Options::default())?.module;
    ensure!(check_assembles_to_same_code(&output)?.contains("delegate"), "it has no delegate");
    Ok(())
}

fn optimize_on_threads(module: &[u8], threads: usize) -> Result<Optimized> {
    ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| optimize(module, &Options::default()))
}

fn describe(report: &Report) -> Result<String> {
    let mut text = format!("bytes: {} -> {}\n", report.bytes_before, report.bytes_after);
    writeln!(text, "functions: {} changed, {} skipped", report.changed.len(), report.skipped.len())?;
    for (rule, count) in report.rewrites() {
        writeln!(text, "{rule}: {count}")?;
    }
    Ok(text)
}

fn describe_remains(input: &[u8], output: &[u8]) -> Result<String> {
    let (before, after) = (Remains::of(input)?, Remains::of(output)?);
    let mut text = format!("\npadded masks: {} -> {}\n", before.padded_masks, after.padded_masks);
    writeln!(text, "padded ladder steps: {} -> {}", before.padded_ladder_steps, after.padded_ladder_steps)?;
    writeln!(text, "lane inserts: {} -> {}", before.lane_inserts, after.lane_inserts)?;
    writeln!(text, "lane extracts: {} -> {}", before.lane_extracts, after.lane_extracts)?;
    Ok(text)
}

/// A test for each module, so that they run side by side and can be chosen by name.
macro_rules! modules {
    ($($test:ident)*) => {
        $(
            #[test]
            fn $test() -> Result<()> {
                check(&stringify!($test).replace('_', "-"))
            }
        )*

        #[test]
        fn every_module_has_a_test() {
            let listed: Vec<_> = Published::all().map(|module| module.name.replace('-', "_")).collect();
            assert_eq!(listed, [$(stringify!($test)),*]);
        }
    };
}

modules! {
    ort117_jsep ort117 tfjs wllama webp_enc jxl_enc vips_jxl ffmpeg tesseract tesseract_relaxed rapier3d argon2 as_sha256
}
