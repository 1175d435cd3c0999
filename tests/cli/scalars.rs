//! Scalar loops: when they may be vectorized, and what `--explain` says of those that are not.

use crate::command::{Scratch, assert_contains};
use crate::modules::{BRIGHTEN, scalar_loop};

const ROOM: &str = "--max-growth 100000";
const ADVICE: &str = "the module has no SIMD: pass --enable-simd";

/// With `in.wasm`, which has `fields`, and a function `f` that loops over `body`.
fn scratch(fields: &str, body: &str) -> Scratch {
    let (scratch, function) = (Scratch::new(), scalar_loop("$f", body));
    scratch.write("in.wasm", wat::parse_str(format!("(module {fields} (memory 1) {function})")).unwrap());
    scratch
}

#[test]
fn a_module_without_simd_stays_as_it_is_and_the_flag_is_named() {
    let scratch = scratch("", BRIGHTEN);
    assert_eq!(scratch.tool(&format!("in.wasm {ROOM}")).ok().says(ADVICE).stdout, scratch.read("in.wasm"));
    scratch.tool(&format!("in.wasm {ROOM} --check")).ok().says(ADVICE);
    assert_contains(&scratch.tool(&format!("in.wasm {ROOM} --explain f")).ok().text(), "Pass --enable-simd");
}

#[test]
fn the_flag_lets_it_have_simd() {
    let scratch = scratch("", BRIGHTEN);
    scratch.tool(&format!("in.wasm {ROOM} --enable-simd --check")).exits(3);
    let first = scratch.tool(&format!("in.wasm {ROOM} --enable-simd -o out.wasm")).ok().says("1 vectorize-loop");
    let second = scratch.tool(&format!("out.wasm {ROOM} --check")).ok();
    assert!(!(first.stderr + &second.stderr).contains(ADVICE));
}

#[test]
fn a_module_with_simd_needs_no_flag_and_either_pass_turns_it_off() {
    let scratch = scratch("(func (param $v v128) (result v128) (i8x16.abs (local.get $v)))", BRIGHTEN);
    scratch.tool(&format!("in.wasm {ROOM}")).ok().says("1 vectorize-loop");
    for pass in ["scalars", "loops"] {
        assert_eq!(scratch.tool(&format!("in.wasm {ROOM} --skip {pass}")).ok().stdout, scratch.read("in.wasm"));
    }
}

#[test]
fn each_loop_is_explained() {
    let import = r#"(import "env" "log" (func $log (param i32))) (global $count (mut i32) (i32.const 0))"#;
    let call = format!("{BRIGHTEN} (call $log (local.get $i))");
    let global = format!("{BRIGHTEN} (global.set $count (local.get $i))");
    let float_sum = "(local.set $sum (f32.add (local.get $sum)
        (f32.load (i32.add (local.get $in) (i32.shl (local.get $i) (i32.const 2))))))";
    let from_last = "(i32.store8 offset=1 (i32.add (local.get $out) (local.get $i))
        (i32.mul (i32.load8_u (i32.add (local.get $out) (local.get $i))) (i32.const 3)))";
    for (body, flags, verdict) in [
        (BRIGHTEN, ROOM, "vectorize-loop. "),
        (BRIGHTEN, "--max-growth 0", "no copy. Its copy does not fit in the allowance."),
        (&call, ROOM, "no copy. It calls a function that is not small and pure."),
        (&global, ROOM, "no copy. It uses a global"),
        (float_sum, ROOM, "no copy. Each iteration needs a value from the one before. A float sum"),
        (from_last, ROOM, "no copy. "),
    ] {
        let text = scratch(import, body).tool(&format!("in.wasm --enable-simd --explain f {flags}")).ok().text();
        assert_contains(&text, verdict);
        assert_eq!(text.matches("\n  at 0x").count(), 1, "{text}");
    }
}
