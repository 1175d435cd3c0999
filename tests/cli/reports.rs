//! `--report`, and how names are printed.

use serde_json::{Value, json};

use crate::command::{Scratch, assert_contains};
use crate::modules::wasteful_function;

pub fn json_report(scratch: &Scratch, arguments: &str) -> Value {
    serde_json::from_slice(&scratch.tool(&format!("{arguments} --report=json")).ok().stdout).unwrap()
}

#[test]
fn the_table_lists_kinds_and_functions_with_estimates() {
    let table = Scratch::new().tool("dwarf4.wasm --report --target v8").ok().text();
    for expected in
        ["Rewrites by kind", "widen-loop", "estimates", "function 0 narrow at kernel.c:13\n  before", "arm64"]
    {
        assert_contains(&table, expected);
    }
    assert!(!table.contains("wasmtime"));
}

#[test]
fn json_has_the_documented_fields() {
    let scratch = Scratch::new();
    let report = json_report(&scratch, "dwarf5.wasm -o out.wasm");
    let sizes = json!({"before": scratch.read("dwarf5.wasm").len(), "after": scratch.read("out.wasm").len()});
    assert_eq!((&report["version"], &report["bytes"]), (&json!(1), &sizes));
    let best = &report["functions"][0];
    assert_eq!((&best["name"], &best["source"]), (&json!("narrow"), &json!({"file": "kernel.c", "line": 13})));
    let costs = best["estimated_cost"].as_object().unwrap();
    assert_eq!(costs.len(), 8);
    assert!(costs["v8-x64"]["after"].as_f64().unwrap() < costs["v8-x64"]["before"].as_f64().unwrap());
    for field in [&report, best].into_iter().flat_map(|object| object.as_object().unwrap().keys()) {
        assert_contains(include_str!("../../docs/cli.md"), &format!("`{field}`"));
    }
}

#[test]
fn the_gzipped_size_is_about_what_zlib_gives() {
    let scratch = Scratch::new();
    let sizes = &json_report(&scratch, "dwarf5.wasm -o out.wasm")["gzipped_bytes"];
    for (field, file) in [("before", "dwarf5.wasm"), ("after", "out.wasm")] {
        let script = format!("-p zlib.gzipSync(fs.readFileSync('{file}')).length");
        let expected: u64 = scratch.run("node", &script).trim().parse().unwrap();
        assert!(sizes[field].as_u64().unwrap().abs_diff(expected) < expected / 33, "{sizes} against {expected}");
    }
    let line = format!("Gzipped  {} -> {} bytes (", sizes["before"], sizes["after"]);
    assert_contains(&scratch.tool("dwarf5.wasm --report").ok().text(), &line);
}

#[test]
fn source_lines_come_from_debug_files_too() {
    let scratch = Scratch::new();
    for files in
        ["mapped.wasm --input-source-map mapped.wasm.map", "separate.wasm --input-dwarf separate.wasm.debug.wasm"]
    {
        let source = &json_report(&scratch, files)["functions"][0]["source"];
        assert_contains(source["file"].as_str().unwrap(), "kernel.c");
        assert_eq!(source["line"], 13);
    }
}

#[test]
fn names_are_demangled() {
    let scratch = Scratch::new();
    let functions = ["$_ZN5image4blurEPhi", "$_ZN6kernel3dot17h0123456789abcdefE", "$f"].map(wasteful_function);
    scratch.write("in.wat", format!("(module {})", functions.join(" ")));
    let report = json_report(&scratch, "in.wat");
    let names = [0, 1, 2].map(|at| report["functions"][at]["name"].as_str().unwrap());
    assert_eq!(names, ["image::blur(unsigned char*, int)", "kernel::dot", "f"]);
}

#[test]
fn names_cannot_act_on_the_terminal() {
    let scratch = Scratch::new();
    let export = r#"(export "a\1b[2J\u{9b}\u{202e}\nforged")"#;
    scratch.write("in.wat", format!("(module {})", wasteful_function(export)));
    scratch.write("twice.wat", format!("(module (func {export} {export}))"));
    let printed = ["--report", "--report=json", "--explain 0", "-S"]
        .map(|flag| scratch.tool(&format!("in.wat {flag}")).ok().text());
    for text in printed.into_iter().chain([scratch.tool("twice.wat").exits(1).stderr]) {
        assert_contains(&text, "forged");
        assert!(!text.contains(['\x1b', '\u{9b}', '\u{202e}']) && !text.contains("\nforged"), "{text:?}");
    }
}
