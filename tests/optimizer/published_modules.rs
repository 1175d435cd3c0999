//! What becomes of the modules in `corpus/published.tsv`.

use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result, ensure};
use rayon::ThreadPoolBuilder;
use test_support::differential::{Effort, Seed, compare};
use test_support::published::Published;
use wasm_simd_opt::{Optimized, Options, Report, optimize};

use crate::contract::{check_only_code_changed, check_second_run, unlimited_growth};
use crate::files::assert_snapshot;
use crate::remains::Remains;

fn check(name: &str) -> Result<()> {
    let input = fs::read(Published::named(name)?.fetch()?)?;
    let optimized = optimize_on_threads(&input, 4)?;
    let (size, limit) = (optimized.module.len(), input.len() + input.len() / 200 + 256);
    ensure!(size <= limit, "{size} bytes are over the limit of {limit}");
    check_only_code_changed(&input, &optimized)?;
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
