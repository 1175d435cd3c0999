//! Several inputs in one run.

use crate::command::Scratch;
use crate::modules::{wasteful, wasteful_text};

#[test]
fn each_input_is_replaced_and_a_bad_one_stops_no_other() {
    let scratch = Scratch::new();
    scratch.write("a.wasm", wasteful());
    scratch.write("bad.wasm", "precious");
    scratch.write("text.wat", wasteful_text());
    scratch.write("z.wasm", wasteful());
    let (expected, files) = (scratch.tool("a.wasm").ok().stdout, scratch.file_count());
    scratch.tool("--check a.wasm z.wasm").exits(3);
    scratch.tool("--check a.wasm bad.wasm").exits(1);

    let ran = scratch.tool("--in-place a.wasm bad.wasm text.wat z.wasm").exits(1);
    ran.says("error: bad.wasm: ").says("error: text.wat: --in-place would lose").says("z.wasm: made 1 rewrite");
    assert_eq!([scratch.read("a.wasm"), scratch.read("z.wasm")], [&expected[..]; 2]);
    assert_eq!(scratch.read("bad.wasm"), b"precious");
    assert_eq!(scratch.read("text.wat"), wasteful_text().as_bytes());
    assert_eq!(scratch.file_count(), files);
    scratch.tool("--check a.wasm z.wasm").ok();
}

#[test]
fn flags_that_are_for_one_input_are_refused() {
    let scratch = Scratch::new();
    for (arguments, reason) in [
        ("a.wasm b.wasm", "need --in-place or --check"),
        ("a.wasm b.wasm -o c.wasm", "need --in-place or --check"),
        ("--in-place a.wasm -o c.wasm", "cannot be used with"),
        ("--in-place -", "not stdin"),
        ("--in-place a.wasm b.wasm --report", "take one input"),
        ("--in-place a.wasm b.wasm -ism a.map -osm a.map", "belongs to one input"),
    ] {
        scratch.tool(arguments).exits(2).says(reason);
    }
}
