//! The source lines of a copy, and of a trap in the loop behind it.

use std::collections::BTreeSet;

use sourcemap::{SourceMap, SourceMapBuilder};

use crate::command::Scratch;
use crate::modules::{code_start, instruction_offsets};

/// The lines of trapline.c that read a pixel and a weight.
const PIXEL: u32 = 2;
const WEIGHT: u32 = 8;

/// With `in.wasm`, and `out.wasm` in which the loop has a copy.
fn optimized(compiler_flags: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("trapline.c", include_str!("fixtures/trapline.c"));
    scratch.run("clang-22", &format!("--target=wasm32 -O2 -g {compiler_flags} -c trapline.c"));
    scratch.run("wasm-ld-22", "--no-entry trapline.o -o in.wasm");
    scratch.tool("in.wasm -o out.wasm --enable-simd --max-growth 100000").ok().says("-loop");
    scratch
}

/// Adds `mapped.wasm` and its map, optimized from `in.wasm` with a map that says what its DWARF does.
fn optimize_with_map(scratch: &Scratch) -> impl Fn(usize) -> u32 + use<> {
    let (offsets, mut map) = (instruction_offsets(&scratch.read("in.wasm")), SourceMapBuilder::new(None));
    for (&offset, line) in offsets.iter().zip(dwarf_lines(scratch, "in.wasm", &offsets)) {
        map.add(0, offset as u32, line, 0, Some("trapline.c"), None, false);
    }
    let mut json = Vec::new();
    map.into_sourcemap().to_writer(&mut json).unwrap();
    scratch.write("in.map", json);
    scratch.tool("in.wasm -o mapped.wasm --enable-simd --max-growth 100000 -ism in.map -osm out.map").ok();
    let map = SourceMap::from_slice(&scratch.read("out.map")).unwrap();
    move |offset| map.lookup_token(0, offset as u32).unwrap().get_src_line()
}

fn dwarf_lines(scratch: &Scratch, module: &str, offsets: &[usize]) -> Vec<u32> {
    let start = code_start(&scratch.read(module));
    let addresses: String = offsets.iter().map(|offset| format!(" {}", offset - start)).collect();
    let places = scratch.run("llvm-symbolizer", &format!("--obj={module} --no-inlines --functions=none{addresses}"));
    let line = |place: &str| place.rsplit(':').nth(1).unwrap().parse().unwrap();
    let lines: Vec<_> = places.lines().filter(|place| !place.is_empty()).map(line).collect();
    assert_eq!(lines.len(), offsets.len(), "{places}");
    lines
}

/// Where in the file it traps, once the weights run past the end of memory.
fn trap(scratch: &Scratch, module: &str) -> usize {
    scratch.write(
        "trap.cjs",
        r"const module_ = new WebAssembly.Module(require('fs').readFileSync(process.argv[2]));
          const { sum, memory } = new WebAssembly.Instance(module_).exports;
          try {
            sum(memory.buffer.byteLength - 100, 200);
          } catch (error) {
            console.log(Number(error.stack.match(/wasm-function\[\d+\]:(0x[0-9a-f]+)/)[1]));
          }",
    );
    scratch.run("node", &format!("trap.cjs {module}")).trim().parse().unwrap()
}

#[test]
fn a_trap_in_a_copied_loop_keeps_its_line() {
    for compiler_flags in ["", "-msimd128"] {
        let scratch = optimized(compiler_flags);
        for module in ["in.wasm", "out.wasm"] {
            assert_eq!(dwarf_lines(&scratch, module, &[trap(&scratch, module)]), [WEIGHT], "{module} {compiler_flags}");
        }
        let mapped_line = optimize_with_map(&scratch);
        assert_eq!(mapped_line(trap(&scratch, "mapped.wasm")), WEIGHT, "{compiler_flags}");
    }
}

#[test]
fn a_copy_has_the_lines_of_what_it_was_made_from() {
    const SIMD_PREFIX: u8 = 0xfd;
    let scratch = optimized("");
    // The input is scalar, so these are all in copies.
    let vector_code = |module| {
        let bytes = scratch.read(module);
        Vec::from_iter(instruction_offsets(&bytes).into_iter().filter(|&offset| bytes[offset] == SIMD_PREFIX))
    };
    let lines = dwarf_lines(&scratch, "out.wasm", &vector_code("out.wasm"));
    assert!(BTreeSet::from_iter(&lines).is_superset(&[&PIXEL, &WEIGHT].into()), "{lines:?}");
    scratch.run("llvm-dwarfdump", "--verify out.wasm");

    let mapped_line = optimize_with_map(&scratch);
    assert_eq!(Vec::from_iter(vector_code("mapped.wasm").into_iter().map(mapped_line)), lines);
}
