//! What counts is the finished loop or block, on every chosen target.

use anyhow::{Result, ensure};
use wasm_simd_opt::{Options, Pass, optimize};
use wasmprinter::print_bytes;

use crate::contract::{check_on_every_target, unlimited_growth};

/// The text of a loop around `body` after the rules. Each trip moves `$out` on by `step` bytes, and `$p` by 16.
fn optimized_loop(body: &str, step: u32, targets: &str) -> Result<String> {
    let module = wat::parse_str(format!(
        r#"(module (memory 1 1)
             (func (export "f") (param $out i32) (param $p i32) (param $n i32) (local $x v128)
               (loop $next
                 (local.set $x (v128.load (local.get $p)))
                 {body}
                 (local.set $out (i32.add (local.get $out) (i32.const {step})))
                 (local.set $p (i32.add (local.get $p) (i32.const 16)))
                 (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))))"#
    ))?;
    check_on_every_target(&module, &unlimited_growth(), 100)?;
    let options = Options { targets: targets.parse()?, skip: vec![Pass::Loops], ..Options::default() };
    print_bytes(optimize(&module, &options)?.module)
}

fn stored(value: &str, targets: &str) -> Result<String> {
    optimized_loop(&format!("(v128.store (local.get $out) {value})"), 16, targets)
}

const MIRRORED: &str = "(i8x16.shuffle 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0 (local.get $x) (local.get $x))";
const ROTATED: &str = "(v128.or (i32x4.shl (local.get $x) (i32.const 8)) (i32x4.shr_u (local.get $x) (i32.const 24)))";

/// A swizzle saves V8 four instructions, and costs Wasmtime one.
#[test]
fn a_loop_that_would_be_slower_on_one_target_stays() -> Result<()> {
    ensure!(stored(MIRRORED, "v8")?.contains("swizzle"));
    ensure!(!stored(MIRRORED, "all")?.contains("swizzle"));
    Ok(())
}

#[test]
fn one_rewrite_may_lose_what_another_wins() -> Result<()> {
    let text = stored(&format!("(i8x16.add {MIRRORED} {ROTATED})"), "all")?;
    ensure!(text.matches("swizzle").count() == 2, "{text}");
    Ok(())
}

#[test]
fn short_loops_gain_by_default() -> Result<()> {
    let clamped = "(f32x4.min (f32x4.convert_i32x4_s (local.get $x)) (v128.const f32x4 6 6 6 6))";
    ensure!(stored(clamped, "all")?.contains("pmin"));
    ensure!(stored(ROTATED, "all")?.contains("swizzle"));
    Ok(())
}

/// Writes the lanes at `written` and every 8 bytes from there, and reads those at 4, 12, 20 and 28.
fn gathers_after_scatter(written: u32, step: u32) -> Result<bool> {
    let stores: String = (0..4)
        .map(|lane| format!("(v128.store32_lane offset={} {lane} (local.get $out) (local.get $x))", written + 8 * lane))
        .collect();
    let gathered = (1..4).fold("(v128.load32_zero offset=4 (local.get $out))".to_owned(), |vector, lane| {
        format!("(v128.load32_lane offset={} {lane} (local.get $out) {vector})", 4 + 8 * lane)
    });
    Ok(optimized_loop(&format!("{stores} (v128.store (local.get $p) {gathered})"), step, "all")?
        .contains("load32_lane"))
}

#[test]
fn a_wide_load_does_not_overlap_a_recent_narrow_store() -> Result<()> {
    ensure!(gathers_after_scatter(0, 32)?, "merged over the stores of this iteration");
    ensure!(gathers_after_scatter(32, 32)?, "merged over the stores of the last iteration");
    ensure!(!gathers_after_scatter(1024, 32)?, "not merged, though the stores are far off");
    Ok(())
}
