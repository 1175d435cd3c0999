//! The allowance, and `--max-growth`.

use wasmparser::{Parser, Payload};

use crate::command::Scratch;
use crate::modules::{BRIGHTEN, bodies, scalar_loop, with_section};

/// With `in.wasm`, which has so many loops and bytes of data.
fn scratch(loops: usize, data: usize) -> Scratch {
    let (functions, data) = (scalar_loop("", BRIGHTEN).repeat(loops), "x".repeat(data));
    let text = format!(r#"(module (memory 4) (func (param v128)) {functions} (data (i32.const 0) "{data}"))"#);
    let scratch = Scratch::new();
    scratch.write("in.wasm", wat::parse_str(text).unwrap());
    scratch
}

/// Without custom sections.
fn size(module: &[u8]) -> usize {
    let payloads = Parser::new(0).parse_all(module).map(Result::unwrap);
    let counted = payloads.filter(|payload| !matches!(payload, Payload::CustomSection(_)));
    counted.filter_map(|payload| payload.as_section()).map(|(_, range)| (range.end - range.start) as usize).sum()
}

/// `flags` give `allowance` bytes, of which the module could use more.
#[track_caller]
fn assert_allows(scratch: &Scratch, flags: &str, allowance: usize) {
    let output = scratch.tool(&format!("in.wasm -o out.wasm {flags}")).ok().says("the allowance left");
    let growth = size(&scratch.read("out.wasm")) - size(&scratch.read("in.wasm"));
    assert!((allowance / 2..=allowance).contains(&growth), "{growth} of {allowance}: {}", output.stderr);
    assert!(scratch.tool(&format!("in.wasm --max-growth {allowance}")).ok().stdout == scratch.read("out.wasm"));
    scratch.tool(&format!("out.wasm --check {flags}")).ok();
}

#[test]
fn the_default_is_4_percent_and_the_smaller_of_the_size_and_32_kib() {
    for scratch in [scratch(40, 0), scratch(600, 100_000)] {
        let size = size(&scratch.read("in.wasm"));
        assert_allows(&scratch, "", size * 4 / 100 + size.min(32 << 10));
    }
}

#[test]
fn the_limit_is_bytes_a_percentage_or_both() {
    let scratch = scratch(100, 100_000);
    let size = size(&scratch.read("in.wasm"));
    for (limit, allowance) in
        [("3000", 3000), ("2%", size / 50), ("0.5%+2000", size / 200 + 2000), ("2000+1%", size / 100 + 2000)]
    {
        assert_allows(&scratch, &format!("--max-growth {limit}"), allowance);
    }
    for nothing in ["0", "0%", "0%+0"] {
        assert!(scratch.tool(&format!("in.wasm --max-growth {nothing}")).ok().stdout == scratch.read("in.wasm"));
    }
}

#[test]
fn custom_sections_add_nothing_to_the_allowance() {
    let scratch = scratch(40, 0);
    scratch.write("padded.wasm", with_section(scratch.read("in.wasm"), "notes", &vec![0; 100_000]));
    let [plain, padded] = ["in.wasm", "padded.wasm"].map(|file| scratch.tool(file).ok().says("left").stdout);
    assert!(bodies(&plain) == bodies(&padded));
}

#[test]
fn a_bad_limit_is_a_wrong_argument() {
    let scratch = scratch(1, 0);
    for (limit, cause) in [
        ("", "expected bytes or a percentage"),
        ("-1", "expected bytes or a percentage"),
        ("1.5", "expected bytes or a percentage"),
        ("4k", "expected bytes or a percentage"),
        ("2%+", "expected bytes or a percentage"),
        ("%", "is not a percentage"),
        ("-2%", "is not a percentage"),
        ("nan%", "is not a percentage"),
        ("inf%", "is not a percentage"),
        ("1%+2%", "at most one percentage"),
        ("1+2", "at most one percentage"),
    ] {
        scratch.tool(&format!("in.wasm -o out.wasm --max-growth={limit}")).exits(2).says("--max-growth").says(cause);
    }
    assert!(!scratch.path("out.wasm").exists());
}

#[test]
fn the_summary_says_how_many_bytes_would_buy_the_loops_left_behind() {
    let scratch = scratch(5, 0);
    let summary = scratch.tool("in.wasm --max-growth 0").ok().stderr;
    let advice =
        r"the allowance left 5 good loops behind, for (\d+) more bytes: pass --profile, or a larger --max-growth";
    let found = regex_lite::Regex::new(advice).unwrap().captures(&summary).expect(&summary);
    let bytes: usize = found[1].parse().unwrap();

    scratch.tool(&format!("in.wasm -o out.wasm --max-growth {}", bytes - 1)).ok().says("left 1 good loop behind");
    scratch.tool("out.wasm --check --max-growth 100000").exits(3).says("1 vectorize-loop");
    let enough = scratch.tool(&format!("in.wasm --max-growth {bytes}")).ok().says("5 vectorize-loop");
    assert!(!enough.stderr.contains("allowance"), "{}", enough.stderr);
}
