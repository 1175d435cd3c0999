//! Debug files that are not the module's own.

use wasmparser::Payload;

use crate::command::Scratch;
use crate::modules::{only_sections, without_section};

/// As `llvm-objcopy --only-keep-debug` leaves it, from a linker that wrote no build id.
fn only_dwarf(module: &[u8]) -> Vec<u8> {
    let is_dwarf =
        |payload: &Payload| matches!(payload, Payload::CustomSection(it) if it.name().starts_with(".debug_"));
    only_sections(module, is_dwarf)
}

#[test]
fn a_wrong_source_map_is_refused_and_not_overwritten() {
    let scratch = Scratch::new();
    let cases: [(&[u8], &str); 7] = [
        (&scratch.read("mapped.wasm"), "it is not a JSON object"),
        (br#"{"name":"app","scripts":{"build":"x"}}"#, "it is not a source map"),
        (br#"{"version":3,"sections":[]}"#, "it is not a source map"),
        (br#"{"version":3,"sources":["a.ts"],"names":[],"mappings":"AAAA;AACA"}"#, "not for a WebAssembly module"),
        (br#"{"version":3,"sources":["a.ts"],"names":[],"mappings":"AAAA,4DACA,w4JACA"}"#, "it is for JavaScript"),
        (b"\x1f\x8b\x08", "gzip"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ];
    let refusal = |module: &str, contents: &[u8], cause: &str| {
        scratch.write("wrong.map", contents);
        let ran = scratch.tool(&format!("{module} -o out.wasm -ism wrong.map -osm wrong.map")).exits(1);
        ran.says("cannot use the source map wrong.map: ").says(cause);
        assert_eq!(scratch.read("wrong.map"), contents);
    };
    cases.into_iter().for_each(|(contents, cause)| refusal("mapped.wasm", contents, cause));
    refusal("dwarf4.wasm", &scratch.read("mapped.wasm.map"), "another build");
    assert!(!scratch.path("out.wasm").exists());
}

#[test]
fn a_wrong_dwarf_file_is_refused_and_not_overwritten() {
    let scratch = Scratch::new();
    for (contents, cause) in [
        (scratch.read("dwarf4.wasm"), "from another build: its code"),
        (only_dwarf(&scratch.read("dwarf4.wasm")), "from another build: its lines"),
        (scratch.read("separate.wasm"), "holds no DWARF"),
        (scratch.read("mapped.wasm.map"), "not a WebAssembly module"),
    ] {
        scratch.write("wrong", &contents);
        let ran = scratch.tool("separate.wasm -o out.wasm --input-dwarf wrong --output-dwarf wrong").exits(1);
        ran.says("cannot use the DWARF file wrong: ").says(cause);
        assert_eq!(scratch.read("wrong"), contents);
    }
}

#[test]
fn dwarf_without_code_is_known_by_its_lines_before_and_after_optimizing() {
    let scratch = Scratch::new();
    for (module, dwarf) in [("separate.wasm", "separate.wasm.debug.wasm"), ("dwarf5.wasm", "dwarf5.wasm")] {
        scratch.write("in.wasm", without_section(&scratch.read(module), "build_id"));
        scratch.write("in.debug", only_dwarf(&scratch.read(dwarf)));
        scratch.tool("in.wasm -o out.wasm --input-dwarf in.debug --output-dwarf out.debug").ok().says("made");
        scratch.tool("out.wasm --check --input-dwarf out.debug").ok();
        scratch.tool("out.wasm --check --input-dwarf in.debug").exits(1).says("from another build");
    }
}
