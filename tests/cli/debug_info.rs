//! DWARF and source maps, as other tools read them.

use serde_json::{Value, json};
use wasm_simd_opt::{Options, Restriction, optimize};

use crate::command::{Scratch, assert_contains, fixture};
use crate::modules::{bodies, code_start, custom_sections, instruction_offsets, section, wasteful, with_section};

pub const MAP_FLAGS: &str = "--input-source-map mapped.wasm.map --output-source-map out.map";
const DWARF_FLAGS: &str = "--input-dwarf separate.wasm.debug.wasm --output-dwarf out.debug.wasm";

/// The lines of kernel.c on which `traps.cjs` makes it trap.
fn trapping_lines() -> Vec<usize> {
    let lines = include_str!("fixtures/kernel.c").lines().zip(1..);
    lines.filter(|(line, _)| line.contains("// traps")).map(|(_, number)| number).collect()
}

fn traps(scratch: &Scratch, arguments: &str) -> Vec<usize> {
    scratch.write("traps.cjs", std::fs::read(fixture("traps.cjs")).unwrap());
    scratch.run("node", &format!("traps.cjs {arguments}")).lines().map(|line| line.parse().unwrap()).collect()
}

/// For each trap of `module`, its functions and lines, inlined ones included.
fn symbolized_traps(scratch: &Scratch, module: &str, dwarf: &str) -> Vec<String> {
    let start = code_start(&scratch.read(module));
    let symbolize = |offset: usize| scratch.run("llvm-symbolizer", &format!("--obj={dwarf} {}", offset - start));
    traps(scratch, module).into_iter().map(symbolize).collect()
}

/// Each is a module and the file that has its DWARF.
fn assert_dwarf_follows(scratch: &Scratch, [before, old_dwarf]: [&str; 2], [after, new_dwarf]: [&str; 2]) {
    assert_ne!(traps(scratch, before), traps(scratch, after));
    let frames = symbolized_traps(scratch, after, new_dwarf);
    assert_eq!(frames, symbolized_traps(scratch, before, old_dwarf));
    assert_eq!(frames.len(), trapping_lines().len());
    for (frames, line) in frames.iter().zip(trapping_lines()) {
        assert_contains(frames, &format!("kernel.c:{line}:"));
    }
    assert_contains(&frames[0], "low_bytes");
    assert_contains(&scratch.run("llvm-dwarfdump", &format!("--verify {new_dwarf}")), "No errors.");
    // wasm-opt does not support DWARF 5, and aborts on that input as clang wrote it.
    if before != "dwarf5.wasm" {
        scratch.run("wasm-opt", &format!("-all -g {new_dwarf} -o accepted.wasm"));
    }

    let variable = |file: &str, name: &str| scratch.run("llvm-dwarfdump", &format!("--name={name} {file}"));
    let locations = |file, name| variable(file, name).matches("DW_AT_location").count();
    assert_eq!([locations(old_dwarf, "padded"), locations(new_dwarf, "padded")], [1, 0]);
    assert_contains(&variable(new_dwarf, "padded"), "DW_TAG_variable");
    assert_eq!([locations(old_dwarf, "divisor"), locations(new_dwarf, "divisor")], [3, 3]);
    assert_contains(&variable(new_dwarf, "calls"), "DW_OP_addr");
}

#[test]
fn dwarf_4_and_5_follow_the_code() {
    let scratch = Scratch::new();
    for module in ["dwarf4.wasm", "dwarf5.wasm"] {
        scratch.tool(&format!("{module} -o out.wasm")).ok();
        assert_dwarf_follows(&scratch, [module; 2], ["out.wasm"; 2]);
    }
}

#[test]
fn a_variable_is_still_in_its_local_where_its_function_traps() {
    let scratch = Scratch::new();
    scratch.tool("dwarf4.wasm -o out.wasm").ok();
    let trap_in_spread = (traps(&scratch, "out.wasm")[2] - code_start(&scratch.read("out.wasm"))) as u64;
    let listing = scratch.run("llvm-dwarfdump", "--name=divisor out.wasm");
    let in_local_2 = regex_lite::Regex::new(r"\[0x(\w+), 0x(\w+)\): DW_OP_WASM_location 0x0 0x2").unwrap();
    let [start, end] =
        in_local_2.captures(&listing).unwrap().extract().1.map(|hex| u64::from_str_radix(hex, 16).unwrap());
    assert!((start..end).contains(&trap_in_spread), "{trap_in_spread:#x} in {listing}");
}

#[test]
fn separate_dwarf_follows_the_code() {
    let scratch = Scratch::new();
    scratch.tool(&format!("separate.wasm -o out.wasm {DWARF_FLAGS}")).ok();
    assert_dwarf_follows(&scratch, ["separate.wasm", "separate.wasm.debug.wasm"], ["out.wasm", "out.debug.wasm"]);
    assert_eq!(bodies(&scratch.read("out.debug.wasm")), bodies(&scratch.read("out.wasm")));
    assert_eq!(section(&scratch.read("out.wasm"), "external_debug_info").unwrap(), b"\x0eout.debug.wasm");
}

#[test]
fn a_source_map_follows_the_code() {
    let scratch = Scratch::new();
    let mut map: Value = serde_json::from_slice(&scratch.read("mapped.wasm.map")).unwrap();
    (map["sourceRoot"], map["sourcesContent"]) = (json!("src"), json!(["int x;"]));
    scratch.write("mapped.wasm.map", format!("\u{feff}{map}\r\n"));
    scratch.tool(&format!("mapped.wasm -o out.wasm {MAP_FLAGS}")).ok();
    assert_ne!(traps(&scratch, "mapped.wasm"), traps(&scratch, "out.wasm"));
    assert_eq!(traps(&scratch, "out.wasm out.map"), trapping_lines());
    let new_map: Value = serde_json::from_slice(&scratch.read("out.map")).unwrap();
    for field in ["sources", "sourceRoot", "sourcesContent"] {
        assert_eq!(new_map[field], map[field]);
    }
    scratch.run("wasm-opt", "-all out.wasm --input-source-map out.map -o accepted.wasm");

    let output = scratch.read("out.wasm");
    assert_eq!(&output[11..19], b"dylink.0");
    assert_eq!(section(&output, "sourceMappingURL").unwrap(), b"\x07out.map");
    let relinked = scratch.tool(&format!("mapped.wasm {MAP_FLAGS} --output-source-map-url /maps/1")).ok().stdout;
    assert_eq!(section(&relinked, "sourceMappingURL").unwrap(), b"\x07/maps/1");
}

#[test]
fn the_code_is_the_same_with_debug_info_as_without() {
    let scratch = Scratch::new();
    for (module, flags) in [("dwarf4", ""), ("dwarf5", ""), ("mapped", MAP_FLAGS), ("separate", DWARF_FLAGS)] {
        let stripped = scratch.tool(&format!("{module}.wasm --only scalar --drop-debug-info")).ok().stdout;
        let is_debug_info = |name: &str| name.contains("debug") || name == "sourceMappingURL";
        assert!(!custom_sections(&stripped).any(|section| is_debug_info(section.name())));
        assert_eq!(bodies(&stripped), bodies(&scratch.read(&format!("{module}.wasm"))));
        scratch.write("twin.wasm", stripped);
        let twin = scratch.tool("twin.wasm").ok().stdout;
        assert_eq!(bodies(&scratch.tool(&format!("{module}.wasm {flags}")).ok().stdout), bodies(&twin), "{module}");
        assert_eq!(scratch.tool(&format!("{module}.wasm --drop-debug-info")).ok().stdout, twin, "{module}");
    }
}

#[test]
fn nothing_moves_under_offsets_that_are_out_of_reach() {
    let scratch = Scratch::new();
    let unknown = with_section(scratch.read("dwarf4.wasm"), "metadata.code.novel", &[0]);
    scratch.write("unknown.wasm", unknown);
    for (module, advice) in [
        ("mapped.wasm", "pass --input-source-map and --output-source-map"),
        ("separate.wasm", "pass --input-dwarf and --output-dwarf"),
        ("split.wasm", "split into .dwo files\n  for the rest, pass --drop-debug-info"),
        ("unknown.wasm", "unknown section \"metadata.code.novel\""),
    ] {
        let (input, output) = (scratch.read(module), scratch.tool(&format!("{module} -q")).ok().says(advice).stdout);
        assert_ne!(bodies(&output), bodies(&input), "{module}");
        assert_eq!(instruction_offsets(&output), instruction_offsets(&input), "{module}");
        assert_eq!(section(&output, "build_id"), section(&input, "build_id"), "{module}");
    }
}

#[test]
fn new_code_gets_a_new_build_id_in_both_files() {
    let scratch = Scratch::new();
    let old = b"\x04\x01\x02\x03\x04";
    for file in ["separate.wasm", "separate.wasm.debug.wasm"] {
        scratch.write(file, with_section(scratch.read(file), "build_id", old));
    }
    let output = scratch.tool(&format!("separate.wasm {DWARF_FLAGS}")).ok().stdout;
    let new = section(&output, "build_id").unwrap();
    assert_eq!((new.len(), new[0]), (old.len(), old[0]));
    assert_ne!(new, old);
    assert_eq!(section(&scratch.read("out.debug.wasm"), "build_id").unwrap(), new);

    scratch.write("in.wasm", with_section(wasteful(), "build_id", old));
    assert_eq!(scratch.tool("in.wasm --skip shuffles,vectorize").ok().stdout, scratch.read("in.wasm"));
}

#[test]
fn damaged_debug_sections_are_updated_or_keep_the_code_in_place() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut updated, mut restricted) = (0, 0);
    for name in ["dwarf4.wasm", "dwarf5.wasm"] {
        let intact = std::fs::read(fixture("modules").join(name)).unwrap();
        let places: Vec<_> =
            custom_sections(&intact).flat_map(|section| section.data_offset()..section.range().end).collect();
        for _ in 0..1000 {
            let mut input = intact.clone();
            for _ in 0..random.usize(1..4) {
                input[places[random.usize(..places.len())] as usize] = [0, 0xff, random.u8(..)][random.usize(..3)];
            }
            let optimized = optimize(&input, &Options::default()).unwrap();
            assert_eq!(wasm_simd_opt::symbols::Symbols::of_each(&input, &Options::default()).unwrap().len(), 1);
            match optimized.report.restrictions[..] {
                [] => updated += 1,
                [Restriction::CannotUpdate(_)] => {
                    restricted += 1;
                    assert_eq!(instruction_offsets(&optimized.module), instruction_offsets(&input));
                    assert_eq!(section(&optimized.module, ".debug_line"), section(&input, ".debug_line"));
                }
                ref other => panic!("unexpected {other:?}"),
            }
        }
    }
    assert!(updated > 100 && restricted > 100, "{updated} updated, {restricted} restricted");
}
