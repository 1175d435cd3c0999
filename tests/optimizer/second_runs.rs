//! A run knows the copies of an earlier one, and how much of the allowance they used.

use anyhow::{Result, ensure};
use wasm_simd_opt::{Options, Pass, Percentage, optimize};

use crate::contract::{check_second_run, unlimited_growth};

/// It fills one lane of four. `step` is more for each iteration to do.
fn narrow_loop(operation: &str, step: &str) -> String {
    format!(
        "(func (param $p i32) (param $end i32) (local $i v128)
           (loop $next
             (v128.store32_lane 0 (local.get $p) ({operation} (v128.load32_zero (local.get $p))))
             {step}
             (br_if $next (i32.ne (local.tee $p (i32.add (local.get $p) (i32.const 4))) (local.get $end)))))"
    )
}

fn module(fields: &str) -> Result<Vec<u8>> {
    Ok(wat::parse_str(format!("(module (memory 1 1) {fields})"))?)
}

fn copies(module: &[u8], options: &Options) -> Result<u32> {
    Ok(optimize(module, options)?.report.rewrites().get("widen-loop").copied().unwrap_or(0))
}

#[test]
fn a_loop_with_a_vector_counter_is_copied_once() -> Result<()> {
    let count = "(local.set $i (i32x4.add (local.get $i) (v128.const i32x4 4 4 4 4)))";
    let input = module(&narrow_loop("i8x16.add (local.get $i)", count))?;
    assert_eq!(copies(&input, &unlimited_growth())?, 1);
    check_second_run(&optimize(&input, &unlimited_growth())?.module, &unlimited_growth())
}

/// The rules' growth makes the module larger, and a second run must not take that for a larger allowance.
#[test]
fn a_second_run_is_idle_whatever_the_rules_left_of_the_allowance() -> Result<()> {
    let lane = |lane| {
        format!("(i32.div_u (i32x4.extract_lane {lane} (local.get $a)) (i32.const 7)) i32x4.replace_lane {lane} ")
    };
    let division = format!("(func (param $a v128) (result v128) (local.get $a) {})", [0, 1, 2, 3].map(lane).concat());
    let input = module(&(division.repeat(4) + &narrow_loop("i8x16.abs", "").repeat(2)))?;
    let rules_alone = optimize(&input, &Options { max_growth: Some(0), ..Options::default() })?;
    ensure!(rules_alone.module.len() > input.len(), "the rules no longer make this module grow");

    let bytes = (0..2000).step_by(25).map(|bytes| Options { max_growth: Some(bytes), ..Options::default() });
    let share = |percent| Options { max_growth_share: Some(Percentage::whole(percent)), ..Options::default() };
    let mut counts = Vec::new();
    for options in bytes.chain((0..400).step_by(10).map(share)).chain([Options::default()]) {
        let optimized = optimize(&input, &options)?;
        check_second_run(&optimized.module, &options)?;
        counts.push(optimized.report.left_behind.copies);
    }
    assert!((0..=2).all(|left| counts.contains(&left)), "{counts:?}");
    Ok(())
}

#[test]
fn a_larger_allowance_goes_on_where_the_last_run_stopped() -> Result<()> {
    const LOOPS: u32 = 8;
    let input = module(&narrow_loop("i8x16.abs", "").repeat(LOOPS as usize))?;
    let whole = optimize(&input, &unlimited_growth())?.module;
    let half = Options { max_growth: Some((whole.len() - input.len()) / 2), ..Options::default() };
    let (taken, output) = (copies(&input, &half)?, optimize(&input, &half)?.module);
    assert!((1..LOOPS).contains(&taken), "{taken}");
    check_second_run(&output, &half)?;
    assert_eq!(copies(&output, &unlimited_growth())?, LOOPS - taken);
    check_second_run(&optimize(&output, &unlimited_growth())?.module, &unlimited_growth())
}

#[test]
fn another_rotation_by_zero_is_no_marker() -> Result<()> {
    for rotation in [
        "(local.set $p (i32.rotl (local.get $p) (i32.const 0)))",
        "(block (drop (i32.rotl (local.get $p) (i32.const 0))))",
        "(drop (i32.rotl (i32.const 100000) (i32.const 0)))",
    ] {
        let function = narrow_loop("i8x16.abs", "").replace("(loop", &format!("{rotation} (loop"));
        let options = Options { max_growth: Some(10_000), ..Options::default() };
        assert_eq!(copies(&module(&function)?, &options)?, 1, "{rotation}");
    }
    Ok(())
}

/// The copy of a loop changes what is known around it. Here a run that looks again finds a second one.
#[test]
fn a_copy_does_not_make_way_for_another_in_a_second_run() -> Result<()> {
    let input = wat::parse_file("snapshots/regressions/second_run_copies_again.wat")?;
    let options = Options { targets: "v8".parse()?, skip: vec![Pass::Shuffles], ..unlimited_growth() };
    let output = optimize(&input, &options)?.module;
    check_second_run(&output, &options)?;
    assert_eq!(copies(&output, &Options { skip: vec![Pass::Shuffles, Pass::Order], ..options })?, 1);
    Ok(())
}
