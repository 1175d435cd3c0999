//! The promise of text output.

use anyhow::{Result, ensure};
use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{Encode, IndirectNameMap, NameMap, NameSection, RawSection};
use wasm_simd_opt::load::{Body, Module};
use wasm_simd_opt::to_text;
use wasmparser::Operator;

/// Gives the text. Every label gets a name first, since a printer can only mistake a label that has one.
pub fn check_assembles_to_same_code(bytes: &[u8]) -> Result<String> {
    let module = Module::parse(bytes)?;
    let text = to_text(&with_label_names(&module)?)?;
    let assembled = wat::parse_str(&text)?;
    let assembled = Module::parse(&assembled)?;
    ensure!(module.bodies.len() == assembled.bodies.len(), "the number of functions changed");
    for (old, new) in module.bodies.iter().zip(&assembled.bodies) {
        ensure!(instructions(old)? == instructions(new)?, "the text of function {} is other code", old.index().0);
    }
    Ok(text)
}

fn with_label_names(module: &Module) -> Result<Vec<u8>> {
    use Operator::{Block, If, Loop, Try, TryTable};
    let mut functions = IndirectNameMap::new();
    for body in &module.bodies {
        let mut labels = NameMap::new();
        let mut count = 0;
        for operator in body.reader.get_operators_reader()? {
            if let Block { .. } | Loop { .. } | If { .. } | Try { .. } | TryTable { .. } = operator? {
                labels.append(count, &format!("l{count}"));
                count += 1;
            }
        }
        functions.append(body.index().0, &labels);
    }
    let mut named = wasm_encoder::Module::new();
    for section in module.sections.iter().filter(|section| section.name != Some("name")) {
        named.section(&RawSection { id: section.id, data: &module.bytes[section.contents.clone()] });
    }
    let mut names = NameSection::new();
    names.labels(&functions);
    named.section(&names);
    Ok(named.finish())
}

/// Without the padding that numbers may have.
fn instructions(body: &Body) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for operator in body.reader.get_operators_reader()? {
        RoundtripReencoder.instruction(operator?)?.encode(&mut bytes);
    }
    Ok(bytes)
}
