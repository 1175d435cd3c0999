//! The seeded runs of `cargo test`, and checks that the tools would notice a fault.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use test_support::differential::{Agreement, Effort, Mismatch, Seed, compare};
use test_support::text::check_assembles_to_same_code;
use wasm_simd_opt::{Options, optimize};

use crate::campaign::{Sample, Source, Tally};
use crate::minimize::minimize;
use crate::tree::Tree;
use crate::trial::FaultKind::{self, Endless, Failure, Miscompile, Unsettled};

fn run(source: Source, modules: u64, sought: &[FaultKind]) -> Result<Tally> {
    let samples = (0..modules).into_par_iter().map(|seed| Sample { source, seed: Seed(seed) });
    let mut total = Tally::default();
    for (sample, outcome) in samples.map(|sample| (sample, sample.run(sought))).collect::<Vec<_>>() {
        let (tally, faults) = outcome?;
        ensure!(faults.is_empty(), "{sample}: {}\n`cargo stress` minimizes it", faults[0]);
        total.add(tally);
    }
    Ok(total)
}

#[test]
fn generated_functions_behave_as_before_and_every_rule_fires() -> Result<()> {
    let mut tally = run(Source::Shapes, 24, &[Miscompile, Failure])?;
    ensure!(tally.returns > tally.traps, "{tally}");
    tally.add(run(Source::Scalar, 24, &[Miscompile, Failure, Endless, Unsettled])?);
    ensure!(tally.silent_rules().is_empty(), "{tally}");
    Ok(())
}

#[test]
fn one_run_settles_generated_functions() -> Result<()> {
    let tally = run(Source::Shapes, 12, &[Failure, Endless, Unsettled])?;
    ensure!(!tally.rewrites.is_empty(), "{tally}");
    Ok(())
}

#[test]
fn compiled_programs_behave_as_before() -> Result<()> {
    let tally = run(Source::Clang, 6, &[Miscompile, Failure, Endless, Unsettled])?;
    ensure!(tally.returns > tally.traps, "{tally}");
    Ok(())
}

/// Else the checks in front of a fast copy would fail, and the copy would go untested.
#[test]
fn most_calls_of_scalar_programs_return_and_some_trap() -> Result<()> {
    for seed in [0, 4, 5, 9].map(Seed) {
        let text = Sample { source: Source::Scalar, seed }.text()?;
        // Only functions that differ are run.
        let touched = text.replace("(local $frame", "(local f64)(local $frame");
        let effort = Effort { seed, calls_per_function: 16 };
        let Agreement { returns, traps, .. } = compare(&wat::parse_str(text)?, &wat::parse_str(touched)?, effort)?;
        ensure!(returns > 3 * traps && traps > 0, "with {seed:?}, {returns} calls returned and {traps} trapped");
    }
    Ok(())
}

#[test]
fn wasm_smith_modules_behave_as_before() -> Result<()> {
    let tally = run(Source::Smith, 150, &[Miscompile, Failure, Endless, Unsettled])?;
    ensure!(tally.returns > 0, "{tally}");
    Ok(())
}

#[test]
fn the_harness_sees_each_kind_of_difference_on_both_engines() -> Result<()> {
    let pairs = [
        ("(return (local.get $a))", "(return (i8x16.replace_lane 15 (local.get $a) (i32.const 0)))"),
        ("(global.set 0 (local.get $a))", ""),
        ("(i32.store8 (local.get $p) (i32.const 1))", "(i32.store8 (local.get $p) (i32.const 2))"),
        ("(drop (i64.load (local.get $p)))", "(drop (i32.load (local.get $p)))"),
        ("(drop (i32.load offset=8 (local.get $p)))", "(drop (i32.load (i32.add (local.get $p) (i32.const 8))))"),
    ];
    let settings = [("", "1"), ("try end", "1"), ("", "1 65536 shared"), ("try end", "1 65536 shared")];
    for ((before, after), (engine, limits)) in
        pairs.into_iter().flat_map(|pair| settings.map(|setting| (pair, setting)))
    {
        let module = |code| {
            let function =
                format!("(func (param $p i32) (param $a v128) (result v128) {engine} {code} (local.get $a))");
            wat::parse_str(format!("(module (memory {limits}) (global (mut v128) (v128.const i64x2 0 0)) {function})"))
        };
        let outcome = compare(&module(before)?, &module(after)?, Effort { seed: Seed(0), calls_per_function: 400 });
        ensure!(outcome.as_ref().is_err_and(|error| error.is::<Mismatch>()), "{before} and {after} gave {outcome:?}");
    }
    Ok(())
}

#[test]
fn the_minimizer_keeps_only_what_matters() -> Result<()> {
    let module = Tree::parse(&crate::generator::module(Seed(0), 30));
    let has_shuffle = |bytes: &[u8]| wasmprinter::print_bytes(bytes).is_ok_and(|text| text.contains("i8x16.shuffle"));
    let small = minimize(module, &has_shuffle).indented(0);
    ensure!(small.contains("i8x16.shuffle") && small.len() < 400, "{small}");
    Ok(())
}

#[test]
fn the_text_of_generated_functions_assembles_to_the_same_code() -> Result<()> {
    let mut delegates = 0;
    for seed in (0..24).map(Seed) {
        let output = optimize(&wat::parse_str(crate::generator::module(seed, 100))?, &Options::default())?.module;
        delegates += check_assembles_to_same_code(&output)?.matches("delegate").count();
    }
    ensure!(delegates > 0, "no function had a delegate");
    Ok(())
}
