//! Loads chosen bodies with walrus, in a copy of the module whose other bodies are stubs.
//! walrus takes some 60 bytes for each byte of code, so a large module goes in several batches.

use anyhow::Result;
use wasm_encoder::{CodeSection, DataSection, RawSection, SectionId};

use super::flatten::flatten;
use super::module::{Body, Module};
use crate::ir::Code;

/// Every batch pays for a stub of every function, so more functions call for larger batches.
const BATCH_BYTES_PER_STUB: usize = 32;
const SMALLEST_BATCH: usize = 8 << 10;
/// No locals; `unreachable`; `end`.
const STUB: [u8; 3] = [0x00, 0x00, 0x0b];

/// Splits `bodies` into runs that are each worth one load.
pub fn batches<'a, 'b>(module: &Module, bodies: &'b [&'b Body<'a>]) -> Vec<&'b [&'b Body<'a>]> {
    let limit = SMALLEST_BATCH.max(BATCH_BYTES_PER_STUB * module.bodies.len());
    let mut filled = 0;
    let is_last = |body: &&Body| {
        filled += body.whole.len();
        let full = filled >= limit;
        filled = if full { 0 } else { filled };
        full
    };
    bodies.split_inclusive(is_last).collect()
}

/// The code of each of `bodies`, which are in the module's order.
pub fn load(module: &Module, bodies: &[&Body]) -> Result<Vec<Code>> {
    let loaded = walrus::ModuleConfig::new().parse(&stubbed(module, bodies))?;
    let functions: Vec<_> = loaded.funcs.iter().collect();
    bodies.iter().map(|body| flatten(&loaded, functions[body.index().0 as usize].kind.unwrap_local(), body)).collect()
}

fn stubbed(module: &Module, bodies: &[&Body]) -> Vec<u8> {
    let mut stub = wasm_encoder::Module::new();
    for section in module.sections.iter().filter(|section| section.name.is_none()) {
        if section.id == u8::from(SectionId::Code) {
            let mut code = CodeSection::new();
            let mut chosen = bodies.iter().peekable();
            for body in &module.bodies {
                code.raw(chosen.next_if(|next| next.index() == body.index()).map_or(&STUB, |_| body.bytes()));
            }
            stub.section(&code);
        } else if section.id == u8::from(SectionId::Data) {
            let mut data = DataSection::new();
            for _ in 0..module.data_count.unwrap_or(0) {
                data.passive([]);
            }
            stub.section(&data);
        } else {
            stub.section(&RawSection { id: section.id, data: &module.bytes[section.contents.clone()] });
        }
    }
    stub.finish()
}
