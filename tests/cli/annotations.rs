//! Branch hints, Binaryen's annotations and names.

use crate::command::{Scratch, assert_contains};
use crate::modules::{WASTEFUL, bodies, section, wasteful, wasteful_function, with_section};

fn optimized_lines(text: &str) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write("in.wat", text);
    scratch
        .tool("in.wat -S --max-growth 1000")
        .ok()
        .says("made")
        .text()
        .lines()
        .map(|line| line.trim().to_owned())
        .collect()
}

#[test]
fn branch_hints_stay_on_their_branches() {
    let lines = optimized_lines(&format!(
        r#"(module
             (func (param $v v128)
               {WASTEFUL} (@metadata.code.branch_hint "\01") if unreachable end
               {WASTEFUL} (@metadata.code.branch_hint "\00") br_if 0)
             (func (param i32) local.get 0 (@metadata.code.branch_hint "\01") br_if 0))"#
    ));
    let hinted: Vec<_> = (lines.windows(2))
        .filter_map(|pair| Some((pair[0].strip_prefix("(@metadata.code.branch_hint ")?, pair[1].split(' ').next()?)))
        .collect();
    assert_eq!(hinted, [(r#""\01")"#, "if"), (r#""\00")"#, "br_if"), (r#""\01")"#, "br_if")]);
}

#[test]
fn label_names_stay_on_their_blocks() {
    // The first block is dead and goes; the loop gets a widened copy in front of it.
    let lines = optimized_lines(
        "(module (memory 1 1)
           (func (param $out i32) (param $in i32) (param $end i32)
             (block $first (br $first) (block $dead))
             (loop $next
               (v128.store32_lane 0 (local.get $out)
                 (i8x16.shuffle 0 4 8 12 0 0 0 0 0 0 0 0 0 0 0 0 (v128.load (local.get $in)) (v128.const i64x2 0 0)))
               (local.set $out (i32.add (local.get $out) (i32.const 4)))
               (br_if $next (i32.ne (local.tee $in (i32.add (local.get $in) (i32.const 16))) (local.get $end))))
             (block $last (br_if $last (local.get $end)) (unreachable))))",
    );
    let blocks: Vec<_> = lines.iter().filter(|line| line.starts_with("block") || line.starts_with("loop")).collect();
    let named: Vec<_> = blocks.iter().filter(|line| line.contains('$')).collect();
    assert_eq!(named, [&"block $first", &"loop $next", &"block $last"]);
    assert!(blocks.len() > named.len(), "no block was added: {blocks:?}");
    assert_contains(&lines.join("\n"), "br_if $last\nunreachable");
}

#[test]
fn hints_and_label_names_that_cannot_be_read_are_dropped() {
    let scratch = Scratch::new();
    let nameless =
        wat::parse_str(format!("(module {})", wasteful_function("")).replace("(param $v", "(param").replace("$v", "0"));
    let (module_name, cut_labels) = (b"\x00\x02\x01m", b"\x03\x02\x05\x00");
    let module = with_section(nameless.unwrap(), "name", &[&module_name[..], cut_labels].concat());
    scratch.write("in.wasm", with_section(module, "metadata.code.branch_hint", b"\x09"));
    scratch.write("plain.wasm", wasteful());
    let output = scratch.tool("in.wasm").ok().stdout;
    assert_eq!(bodies(&output), bodies(&scratch.tool("plain.wasm").ok().stdout));
    assert_eq!(section(&output, "name"), Some(&module_name[..]));
    assert_eq!(section(&output, "metadata.code.branch_hint"), None);
}

#[test]
fn binaryens_annotations_stay_on_their_calls_and_functions() {
    let scratch = Scratch::new();
    let module = wat::parse_str(format!(
        r#"(module (import "env" "pure" (func $pure)) (import "env" "effect" (func $effect))
             (func (param $v v128) (result i32) {WASTEFUL} (call $pure) {}))"#,
        "(call $effect)".repeat(12)
    ))
    .unwrap();
    // Function 2 has one annotation as a whole, and one with a value on its call of `$pure`.
    let annotations = |module: &[u8]| {
        let call = bodies(module)[0].windows(4).position(|bytes| bytes == [0x10, 0, 0x10, 1]).unwrap();
        vec![1, 2, 2, 0, 0, call as u8, 1, 0x7f]
    };
    let name = "binaryen.removable.if.unused";
    scratch.write("in.wasm", with_section(module.clone(), name, &annotations(&module)));
    let output = scratch.tool("in.wasm").ok().stdout;
    assert_ne!(annotations(&output), annotations(&module));
    assert_eq!(section(&output, name).unwrap(), annotations(&output));
    let assembled = wat::parse_str(scratch.tool("in.wasm -S").ok().text()).unwrap();
    assert_eq!(section(&assembled, name).unwrap(), [1, 2, 1, 0, 0]);

    let unknown = with_section(wasteful(), "binaryen.novel", b"in another format");
    scratch.write("in.wasm", &unknown);
    assert_eq!(scratch.tool("in.wasm").ok().says("unknown section \"binaryen.novel\"").stdout.len(), unknown.len());
}

#[test]
fn text_has_the_right_labels_after_a_delegate() {
    let scratch = Scratch::new();
    let blocks = "block $outer block $inner local.get 0 br_if $inner end i32.const 1 return end i32.const 2";
    let function = |start: &str| format!("(func (param i32) (result i32) {start} {blocks})");
    let functions = ["try delegate 0", "try $named block $in try delegate $named end end", ""].map(function).concat();
    let module = wat::parse_str(format!("(module {functions})")).unwrap();
    for input in [module.clone(), wat::parse_str(format!("(component (core module {functions}))")).unwrap()] {
        scratch.write("in.wasm", input);
        let text = scratch.tool("in.wasm -S").ok().text();
        assert_eq!(bodies(&wat::parse_str(&text).unwrap()), bodies(&module));
        assert_eq!(text.matches("br_if $inner").count(), 1, "{text}");
    }
}
