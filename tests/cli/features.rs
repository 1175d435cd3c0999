//! Proposals beyond standard wasm.

use crate::command::Scratch;
use crate::modules::{WASTEFUL, bodies, wasteful, wasteful_function};

/// For each function of the module with these fields, whether it changes; and the summary.
fn changes(fields: &str) -> (Vec<bool>, String) {
    let scratch = Scratch::new();
    let input = wat::parse_str(format!("(module {fields})")).unwrap();
    scratch.write("in.wasm", &input);
    let ran = scratch.tool("in.wasm").ok();
    wasmparser::Validator::new_with_features(wasmparser::WasmFeatures::all()).validate_all(&ran.stdout).unwrap();
    (bodies(&input).into_iter().zip(bodies(&ran.stdout)).map(|(old, new)| old != new).collect(), ran.stderr)
}

fn wasteful_after(code: &str) -> String {
    format!("(func (param $v v128) (result i32) {code} {WASTEFUL})")
}

#[test]
fn only_code_that_uses_small_pages_is_left_alone() {
    let uses = [
        "",
        "(drop (i32.load $usual (i32.const 0)))",
        "(drop (i32.load $small (i32.const 0)))",
        "(v128.store $imported (i32.const 0) (local.get $v))",
        "(drop (memory.size $small))",
    ];
    let (changed, summary) = changes(&format!(
        r#"(import "" "" (memory $imported 100000 (pagesize 1)))
           (memory $usual 1 (pagesize 65536)) (memory $small 1 4000000000 (pagesize 1)) {}"#,
        uses.map(wasteful_after).join(" ")
    ));
    assert_eq!(changed, [true, true, false, false, false]);
    assert!(summary.contains("left 3 functions unchanged (2, 3, 4)"), "{summary}");
}

#[test]
fn an_instruction_that_is_not_analysed_holds_back_only_its_function() {
    for instruction in [
        "(memory.discard (i32.const 0) (i32.const 0))",
        "(drop (i32.atomic.load acqrel (i32.const 0)))",
        "(drop (i32.load (type $bytes) (ref.null $bytes) (i32.const 0)))",
    ] {
        let (special, usual) = (wasteful_after(instruction), wasteful_function(""));
        let (changed, summary) = changes(&format!("(type $bytes (array (mut i8))) (memory 1) {special} {usual}"));
        assert_eq!(changed, [false, true], "{instruction}");
        assert!(summary.contains("left 1 function unchanged (0)"), "{summary}");
    }
}

#[test]
fn compact_imports_hold_back_nothing() {
    let imports = r#"(import "env" (item "a" (func)) (item "b" (memory 1)))"#;
    assert_eq!(changes(&format!("{imports} {}", wasteful_after("(call 0)"))).0, [true]);
}

#[test]
fn modules_with_types_that_are_not_analysed_pass_through() {
    for declaration in [
        "(type $task (func)) (type (cont $task))",
        "(global (shared i32) (i32.const 0))",
        "(rec (type $a (descriptor $b) (struct)) (type $b (describes $a) (struct)))",
    ] {
        let (changed, summary) = changes(&format!("{declaration} {}", wasteful_function("")));
        assert_eq!(changed, [false], "{declaration}");
        assert!(summary.contains("left 1 function unchanged (0)"), "{summary}");
    }
}

#[test]
fn a_proposal_that_cannot_be_read_is_named() {
    let scratch = Scratch::new();
    let shuffle = wasteful().windows(2).position(|opcode| opcode == [0xfd, 0x0d]).unwrap();
    for (opcode, proposal) in [
        ([0xfd, 0xa0, 0x02], "function 0 uses half-precision SIMD (fp16), which is not supported (at offset 0x"),
        ([0xfc, 0x30, 0x01], "half-precision loads and stores"),
        ([0xfb, 0x82, 0x01], "stringref"),
        ([0xfd, 0xff, 0x7f], "unknown 0xfd subopcode"),
    ] {
        let mut module = wasteful();
        module[shuffle..][..3].copy_from_slice(&opcode);
        scratch.write("in.wasm", module);
        scratch.tool("in.wasm").exits(1).says(proposal);
    }
}
