//! Loads chosen bodies with walrus, in a copy of the module whose other bodies are stubs.
//! walrus takes some 60 bytes for each byte of code and for each local, so a large module goes in several batches.

use anyhow::Result;
use rayon::prelude::*;
use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{CodeSection, DataSection, ImportSection, MemorySection, RawSection, SectionId};
use wasmparser::{MemoryType, TypeRef};

use super::body::Body;
use super::flatten::flatten;
use super::module::Module;
use crate::ir::Code;
use crate::ir::code::Kind;
use crate::ir::memory::PAGE_BITS;
use crate::report::Skip;

/// Every batch pays for a stub of every function, so more functions call for larger batches.
const BATCH_BYTES_PER_STUB: usize = 32;
const SMALLEST_BATCH: usize = 8 << 10;
/// Each parameter of each stub is a local. A million ordinary functions have fewer.
const MOST_PARAMETERS: usize = 4 << 20;
/// No locals; `unreachable`; `end`.
const STUB: [u8; 3] = [0x00, 0x00, 0x0b];

/// Bodies that are worth one load together, in the module's order.
pub struct Batch<'a, 'b> {
    pub bodies: &'b [&'b Body<'a>],
    footprints: Vec<Result<usize, Skip>>,
}

/// `bodies` are in the module's order.
pub fn batches<'a, 'b>(module: &Module, bodies: &'b [&'b Body<'a>]) -> Vec<Batch<'a, 'b>> {
    let footprint =
        |body: &&Body| if module.parameters > MOST_PARAMETERS { Err(Skip::TooComplex) } else { body.footprint() };
    let footprints: Vec<_> = bodies.par_iter().map(footprint).collect();
    let limit = SMALLEST_BATCH.max(BATCH_BYTES_PER_STUB * module.bodies.len()).max(module.parameters / 4);
    let mut filled = 0;
    let is_last = |footprint: &Result<usize, Skip>| {
        filled += footprint.unwrap_or(0);
        let full = filled >= limit;
        filled = if full { 0 } else { filled };
        full
    };
    let mut rest = bodies;
    let batch = |footprints: &[_]| {
        let bodies;
        (bodies, rest) = rest.split_at(footprints.len());
        Batch { bodies, footprints: footprints.to_vec() }
    };
    footprints.split_inclusive(is_last).map(batch).collect()
}

/// The code of one body alone.
pub fn load(module: &Module, body: &Body) -> Result<Code, Skip> {
    batches(module, &[body])[0].load(module).remove(0)
}

impl Batch<'_, '_> {
    /// The code of each body, or why it cannot be had.
    pub fn load(&self, module: &Module) -> Vec<Result<Code, Skip>> {
        let each = || self.bodies.iter().zip(&self.footprints);
        let loadable: Vec<_> = each().filter(|(_, footprint)| footprint.is_ok()).map(|(&body, _)| body).collect();
        let parse = || walrus::ModuleConfig::new().parse(&stubbed(module, &loadable)?);
        // This fails where the module's types, tables or globals are of a proposal that walrus lacks.
        let loaded = if loadable.is_empty() { None } else { parse().ok() };
        let functions: Vec<_> = loaded.iter().flat_map(|loaded| loaded.funcs.iter()).collect();
        let has_usual_pages: Vec<_> = module.all_memories().map(has_usual_pages).collect();
        let code = |(body, footprint): (&&Body, &Result<usize, Skip>)| {
            (*footprint)?;
            let loaded = loaded.as_ref().ok_or(Skip::Unsupported)?;
            let code = flatten(loaded, functions[body.index().0 as usize].kind.unwrap_local(), body).ok();
            let is_modelled = |code: &Code| memories(code).all(|memory| has_usual_pages[memory as usize]);
            code.filter(is_modelled).ok_or(Skip::Unsupported)
        };
        each().map(code).collect()
    }
}

fn has_usual_pages(memory: MemoryType) -> bool {
    memory.page_size_log2.is_none_or(|bits| bits == PAGE_BITS)
}

/// The memory of each instruction whose meaning rests on what is declared of it.
fn memories(code: &Code) -> impl Iterator<Item = u32> {
    code.instrs.iter().filter_map(|instr| match instr.kind {
        Kind::Load(load) => Some(load.address.memory.index),
        Kind::Store(store) => Some(store.address.memory.index),
        Kind::MemorySize(memory) => Some(memory.index),
        _ => None,
    })
}

/// walrus knows no page sizes. Code that uses a memory with small pages is turned down, so its limits do not matter.
fn without_page_size(memory: MemoryType) -> MemoryType {
    let plain = MemoryType { page_size_log2: None, ..memory };
    if has_usual_pages(memory) { plain } else { MemoryType { initial: 0, maximum: Some(0), ..plain } }
}

fn stubbed(module: &Module, bodies: &[&Body]) -> Result<Vec<u8>> {
    let is = |id: u8, known: SectionId| id == u8::from(known);
    let mut stub = wasm_encoder::Module::new();
    for section in module.sections.iter().filter(|section| section.name.is_none()) {
        if is(section.id, SectionId::Code) {
            let mut code = CodeSection::new();
            let mut chosen = bodies.iter().peekable();
            for body in &module.bodies {
                code.raw(chosen.next_if(|next| next.index() == body.index()).map_or(&STUB, |_| body.bytes()));
            }
            stub.section(&code);
        } else if is(section.id, SectionId::Data) {
            let mut data = DataSection::new();
            for _ in 0..module.data_count.unwrap_or(0) {
                data.passive([]);
            }
            stub.section(&data);
        } else if is(section.id, SectionId::Import) {
            // One by one, as walrus knows no compact imports either.
            let mut imports = ImportSection::new();
            for import in &module.imports {
                let ty = match import.ty {
                    TypeRef::Memory(memory) => TypeRef::Memory(without_page_size(memory)),
                    other => other,
                };
                imports.import(import.module, import.name, RoundtripReencoder.entity_type(ty)?);
            }
            stub.section(&imports);
        } else if is(section.id, SectionId::Memory) {
            let mut memories = MemorySection::new();
            for &memory in &module.memories {
                memories.memory(without_page_size(memory).into());
            }
            stub.section(&memories);
        } else {
            stub.section(&RawSection { id: section.id, data: &module.bytes[section.contents.clone()] });
        }
    }
    Ok(stub.finish())
}
