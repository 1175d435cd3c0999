//! Loops that hold an exception handler under an invariant branch.

use anyhow::{Result, ensure};
use wasm_simd_opt::{Options, optimize};

use crate::contract::{check_on_every_target, unlimited_growth};

/// `handler` may branch to `$caught`, which is just outside the loop, or to `$done`, which is further out.
fn module(handler: &str) -> Result<Vec<u8>> {
    Ok(wat::parse_str(format!(
        r#"(module (memory 1 2) (tag $odd) (global $seen (mut i32) (i32.const 0))
             (func $inspect (param $x i32) (if (i32.eqz (i32.and (local.get $x) (i32.const 7))) (then (throw $odd))))
             (func (export "brighten") (param $out i32) (param $p i32) (param $n i32) (param $mode i32) (result i32)
               (local $i i32) (local $x i32)
               (block $done
                 (block $caught
                   (loop $next
                     (local.set $x (i32.load8_u (i32.add (local.get $p) (local.get $i))))
                     (if (i32.and (local.get $mode) (i32.const 1)) (then {handler}))
                     (i32.store8 (i32.add (local.get $out) (local.get $i)) (i32.add (local.get $x) (i32.const 9)))
                     (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
                   (return (local.get $i)))
                 (return (i32.add (local.get $i) (i32.const 1000))))
               (i32.add (local.get $i) (i32.const 2000))))"#
    ))?)
}

fn check(handler: &str) -> Result<()> {
    let options = Options { enable_simd: true, ..unlimited_growth() };
    check_on_every_target(&module(handler)?, &options, 400)?;
    // An effect makes the guard turn that way away, so the loop is copied without a look at the handler.
    let behind_effect = module(&format!("(global.set $seen (local.get $i)) {handler}"))?;
    let rewrites = optimize(&behind_effect, &options)?.report.rewrites();
    ensure!(rewrites.contains_key("vectorize-loop"), "there is no copy with {handler}");
    check_on_every_target(&behind_effect, &options, 400)
}

const CALL: &str = "(call $inspect (local.get $x))";

#[test]
fn a_try_table_still_reaches_its_label() -> Result<()> {
    check(&format!("(try_table (catch $odd $caught) {CALL})"))?;
    check(&format!("(try_table (catch_all $done) {CALL})"))?;
    check(&format!("(block $skip (try_table (catch $odd $skip) {CALL}) (local.set $x (i32.const 0)))"))
}

#[test]
fn a_legacy_try_still_reaches_its_handler() -> Result<()> {
    check(&format!("try {CALL} catch $odd (br $caught) end"))?;
    check(&format!("try {CALL} catch_all (local.set $x (i32.const 0)) end"))?;
    check(&format!("try $outer try {CALL} delegate $outer catch $odd (br $done) end"))
}
