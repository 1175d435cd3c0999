//! `--explain`.

use crate::command::{Scratch, assert_contains};

#[test]
fn a_rewrite_shows_as_a_diff_with_unread_bytes_marked() {
    let text = Scratch::new().tool("dwarf4.wasm --explain spread --explain scalar").ok().text();
    for expected in [
        "function 1 spread at kernel.c:18",
        " (kernel.c:20)\n  - result = i8x16.shuffle 0 _ _ _ 1 _ _ _ 2 _ _ _ 3 _ _ _ in1 in1",
        ";; read: x___ x___ x___ x___\n  + ",
        "function 2 scalar at kernel.c:",
        "it has no SIMD instructions.",
    ] {
        assert_contains(&text, expected);
    }
    assert!(!text.contains("narrow at"));
}

#[test]
fn it_says_what_held_it_back() {
    let text = Scratch::new().tool("mapped.wasm --explain spread --skip loads").ok().text();
    assert_contains(&text, "Only shuffle masks could change: the module has a source map that was not given.");
    assert_contains(&text, "Passes that were skipped: loads.");
}

/// What is said of a function that returns `body`.
fn explanation(memory: &str, body: &str) -> String {
    let scratch = Scratch::new();
    let function = "(func $f (param $p i32) (param $q i32) (param $a v128) (param $b v128) (result v128)";
    scratch.write("in.wat", format!(r#"(module (import "m" "g" (func $g (result i32))) {memory} {function} {body}))"#));
    scratch.tool("in.wat --explain f").ok().text()
}

fn built_from([first, rest @ ..]: [&str; 4]) -> String {
    let inserts = rest.iter().zip(1..).map(|(scalar, lane)| format!(" {scalar} i32x4.replace_lane {lane}"));
    format!("{first} i32x4.splat{}", inserts.collect::<String>())
}

#[test]
fn slow_operations_have_their_reasons() {
    for (operation, reason) in [
        ("i8x16.shuffle 3 17 9 30 1 22 5 16 8 27 2 19 14 7 25 11", "All 16 bytes are read"),
        ("f32x4.min", "use pmin or pmax"),
        ("i64x2.mul", "Engines emulate it"),
    ] {
        let text = explanation("", &format!("local.get $a local.get $b {operation}"));
        assert_contains(&text, &format!("\n  {operation}\n"));
        assert_contains(&text, reason);
        assert_contains(&text, "Estimated machine instructions: ");
    }
    assert_contains(&explanation("", "local.get $a local.get $b i32x4.add"), "No slow SIMD code stayed.");
}

#[test]
fn vectors_built_lane_by_lane_have_their_reasons() {
    let load = |base: &str, distance: u32| format!("(i32.load (i32.add (local.get {base}) (i32.const {distance})))");
    let near = [0, 4, 8, 12].map(|distance| load("$p", distance));
    let [first, second, third, fourth] = near.each_ref().map(String::as_str);
    let division = "(i32.div_s (local.get $p) (local.get $q))";
    for (memory, scalars, reason) in [
        ("", ["call $g"; 4], "results of calls"),
        ("", ["local.get $p", "local.get $q", division, "call $g"], "i32.div_s, which may trap"),
        ("", ["local.get $p", "local.get $q", division, "call $g"], "unrelated scalars"),
        ("(memory 1)", [first, second, third, fourth], "link with --max-memory"),
        ("(memory 1 1 shared)", [first, second, third, fourth], "The memory is shared"),
        ("(memory 1 1)", [first, &load("$q", 0), &load("$p", 64), &load("$q", 64)], "not a known distance apart"),
    ] {
        let text = explanation(memory, &built_from(scalars));
        assert_contains(&text, "a vector built from 4 scalars");
        assert_contains(&text, reason);
    }
    // The advice holds.
    assert_contains(
        &explanation("(memory 1 1)", &built_from([first, second, third, fourth])),
        "+ result = v128.load in1",
    );
}

#[test]
fn vectors_stored_lane_by_lane_have_their_reasons() {
    for (second, reason) in [
        ("offset=4 1 (local.get $p)", "traps"),
        ("offset=9 1 (local.get $p)", "gaps"),
        ("1 (local.get $q)", "known distance"),
    ] {
        let stores =
            format!("(v128.store32_lane 0 (local.get $p) (local.get $a)) (v128.store32_lane {second} (local.get $a))");
        let text = explanation("(memory 1 1)", &format!("{stores} local.get $b"));
        assert_contains(&text, "a vector written by 2 stores");
        assert_contains(&text, reason);
    }
}

#[test]
fn a_maximum_for_the_memory_is_advised_only_where_it_helps() {
    let load = |distance: u32| format!("(i32.load (i32.add (local.get $p) (i32.const {distance})))");
    let far_apart = [0, 400, 800, 1200].map(load);
    let text = explanation("(memory 1)", &built_from(far_apart.each_ref().map(String::as_str)));
    assert_contains(&text, "No cheaper form was found for any of the targets.");
    assert!(!text.contains("--max-memory"), "{text}");
}

#[test]
fn another_targets_cost_is_named_as_the_reason() {
    let scratch = Scratch::new();
    scratch.write("in.wat", "(module (func $f (param v128) (result v128) (i8x16.shr_s (local.get 0) (i32.const 3))))");
    let text = scratch.tool("in.wat --explain f").ok().text();
    assert_contains(&text, "A cheaper form does not gain on all targets. It is made with --target ");
    let advised = text.split("--target ").nth(1).unwrap().split([' ', '.']).next().unwrap();
    assert_contains(&scratch.tool(&format!("in.wat --explain f --target {advised}")).ok().text(), "signed-byte-shift");
}

#[test]
fn the_allowance_is_named_as_the_reason() {
    let scratch = Scratch::new();
    scratch.write("in.wat", include_str!("../../corpus/losses/xyz.wat"));
    let explained = |flags: &str| scratch.tool(&format!("in.wat --explain xyz {flags}")).ok().text();
    assert_contains(&explained("--max-growth 0"), "A copy of its loop would gain.");
    assert_contains(&explained("--skip loops"), "It would be improved without the limits that are named above.");
    assert_contains(&explained("--max-growth 10000"), "It runs only for what the checked copy in front of it leaves.");
}

#[test]
fn a_rust_name_is_taken_with_or_without_its_hash() {
    let scratch = Scratch::new();
    for symbol in ["_ZN5image4blur17h0123456789abcdefE", "image::blur::h0123456789abcdef"] {
        scratch.write("in.wat", format!("(module (func ${symbol}))"));
        for name in ["blur", "image::blur", "image::blur::h0123456789abcdef", symbol] {
            assert_contains(&scratch.tool(&format!("in.wat --explain {name}")).ok().text(), "function 0 image::blur");
        }
    }
}
