//! Small modules, and ways to look into them.

use wasm_encoder::{CustomSection, RawSection, Section};
use wasmparser::{Parser, Payload};

/// An expression of type `i32` over `$v`, in which the shuffle can go.
pub const WASTEFUL: &str =
    "(i32x4.extract_lane 0 (i8x16.shuffle 8 9 10 11 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $v) (local.get $v)))";

/// `header` is an identifier, an export or an annotation.
pub fn wasteful_function(header: &str) -> String {
    format!("(func {header} (param $v v128) (result i32) {WASTEFUL})")
}

pub fn wasteful_text() -> String {
    format!("(module\n{}\n)\n", wasteful_function("$third"))
}

pub fn wasteful() -> Vec<u8> {
    wat::parse_str(wasteful_text()).unwrap()
}

pub fn with_section(mut module: Vec<u8>, name: &str, data: &[u8]) -> Vec<u8> {
    CustomSection { name: name.into(), data: data.into() }.append_to(&mut module);
    module
}

pub fn without_section(module: &[u8], name: &str) -> Vec<u8> {
    only_sections(module, |payload| !matches!(payload, Payload::CustomSection(section) if section.name() == name))
}

pub fn only_sections(module: &[u8], is_kept: impl Fn(&Payload) -> bool) -> Vec<u8> {
    let mut rest = wasm_encoder::Module::new();
    for (id, range) in payloads(module).filter(is_kept).filter_map(|payload| payload.as_section()) {
        rest.section(&RawSection { id, data: &module[range.start as usize..range.end as usize] });
    }
    rest.finish()
}

fn payloads(module: &[u8]) -> impl Iterator<Item = Payload<'_>> {
    Parser::new(0).parse_all(module).map(Result::unwrap)
}

pub fn custom_sections(module: &[u8]) -> impl Iterator<Item = wasmparser::CustomSectionReader<'_>> {
    payloads(module)
        .filter_map(|payload| if let Payload::CustomSection(section) = payload { Some(section) } else { None })
}

pub fn section<'a>(module: &'a [u8], name: &str) -> Option<&'a [u8]> {
    custom_sections(module).find(|section| section.name() == name).map(|section| section.data())
}

fn body_readers(module: &[u8]) -> impl Iterator<Item = wasmparser::FunctionBody<'_>> {
    payloads(module).filter_map(|payload| if let Payload::CodeSectionEntry(body) = payload { Some(body) } else { None })
}

pub fn bodies(module: &[u8]) -> Vec<&[u8]> {
    body_readers(module).map(|body| body.as_bytes()).collect()
}

/// Where each body starts in the file.
pub fn body_offsets(module: &[u8]) -> Vec<usize> {
    body_readers(module).map(|body| body.range().start as usize).collect()
}

/// Where each instruction is in the file.
pub fn instruction_offsets(module: &[u8]) -> Vec<usize> {
    let operators = body_readers(module).flat_map(|body| body.get_operators_reader().unwrap().into_iter_with_offsets());
    operators.map(|operator| operator.unwrap().1 as usize).collect()
}

pub fn code_start(module: &[u8]) -> usize {
    let start = |payload| {
        if let Payload::CodeSectionStart { unchecked_range, .. } = payload {
            Some(unchecked_range.start as usize)
        } else {
            None
        }
    };
    payloads(module).find_map(start).unwrap()
}

/// A scalar function that runs `body` for each `$i` below `$n`, and returns `$sum`.
pub fn scalar_loop(header: &str, body: &str) -> String {
    format!(
        "(func {header} (param $out i32) (param $in i32) (param $n i32) (result f32) (local $i i32) (local $sum f32)
           (loop $next
             {body}
             (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
           (local.get $sum))"
    )
}

/// A body for `scalar_loop` that gains much from a copy.
pub const BRIGHTEN: &str = "(i32.store8 (i32.add (local.get $out) (local.get $i))
    (i32.add (i32.load8_u (i32.add (local.get $in) (local.get $i))) (i32.const 9)))";
