//! Validates a core module, and finds its sections and its bodies.

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use wasmparser::{
    Encoding, FuncValidatorAllocations, Import, MemoryType, Parser, Payload, TypeRef, ValidPayload, Validator,
};

use super::body::Body;
use super::features::ACCEPTED;
use super::mistaken::ensure_is_the_file_itself;
use crate::report::FunctionIndex;
use crate::sections::{self, Section};

/// The largest module that engines accept.
pub const MAX_MODULE_BYTES: u64 = 1 << 30;

pub fn check_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MAX_MODULE_BYTES, "the module is larger than 1 GiB, the most that engines accept");
    Ok(())
}

#[derive(Clone, Default)]
pub struct Module<'a> {
    pub bytes: &'a [u8],
    pub sections: Vec<Section<'a>>,
    pub bodies: Vec<Body<'a>>,
    pub data_count: Option<u32>,
    pub(super) imports: Vec<Import<'a>>,
    /// Those that are not imported.
    pub(super) memories: Vec<MemoryType>,
    /// Of all the functions with bodies together.
    pub(super) parameters: usize,
}

impl<'a> Module<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Module<'a>> {
        ensure!(!bytes.is_empty(), "the input is empty (at offset 0x0)");
        check_size(bytes.len() as u64)?;
        ensure_is_the_file_itself(bytes)?;
        ensure!(
            b"\0asm".starts_with(&bytes[..bytes.len().min(4)]),
            "not a WebAssembly module: it does not start with \\0asm (at offset 0x0)"
        );
        let mut module = Module { bytes, ..Module::default() };
        let mut validator = Validator::new_with_features(ACCEPTED);
        let mut parser = Parser::new(0);
        parser.set_features(ACCEPTED);
        let (mut body_start, mut has_exports) = (0, false);
        for payload in parser.parse_all(bytes) {
            let payload = payload?;
            if let Payload::Version { encoding: Encoding::Component, .. } = payload {
                bail!("expected a core module, found a component");
            }
            match (validator.payload(&payload)?, payload) {
                (ValidPayload::Func(function, reader), _) => {
                    let body = Body::new(body_start, reader, function);
                    body_start = body.whole.end;
                    module.parameters += body.parameters();
                    module.bodies.push(body);
                }
                (_, Payload::ImportSection(all)) => module.imports = all.into_imports().collect::<Result<_, _>>()?,
                (_, Payload::MemorySection(all)) => module.memories = all.into_iter().collect::<Result<_, _>>()?,
                (_, Payload::ExportSection(_)) => has_exports = true,
                (_, Payload::CodeSectionStart { unchecked_range, size, .. }) => {
                    body_start = (unchecked_range.end - u64::from(size)) as usize;
                }
                (_, Payload::DataCountSection { count, .. }) => module.data_count = Some(count),
                _ => {}
            }
        }
        module.sections = sections::split(bytes)?;
        // A linker keeps this section under `--emit-relocs`, but by then the memory has its final name.
        let is_object = module.custom_section("linking").is_some()
            && (!has_exports || module.imports.iter().any(|import| import.name == "__linear_memory"));
        ensure!(!is_object, "this is a relocatable object: link it first, then optimize the linked module");
        module.validate_bodies()?;
        Ok(module)
    }

    pub fn custom_section(&self, name: &str) -> Option<&Section<'a>> {
        sections::custom(&self.sections, name)
    }

    /// `None` for an import, and past the last function.
    pub fn body(&self, index: FunctionIndex) -> Option<&Body<'a>> {
        self.bodies.get(index.0.checked_sub(self.bodies.first()?.index().0)? as usize)
    }

    /// As if it had been linked with a maximum for each memory. Its bytes do not show that.
    pub fn with_bounded_memories(&self) -> Module<'a> {
        const ONE_GIB_IN_PAGES: u64 = 1 << 14;
        let mut module = self.clone();
        let imported = module.imports.iter_mut().filter_map(|import| match &mut import.ty {
            TypeRef::Memory(memory) => Some(memory),
            _ => None,
        });
        for memory in imported.chain(&mut module.memories) {
            memory.maximum = Some(memory.maximum.unwrap_or(u64::MAX).min(ONE_GIB_IN_PAGES).max(memory.initial));
        }
        module
    }

    /// In the order of their indices.
    pub(super) fn all_memories(&self) -> impl Iterator<Item = MemoryType> {
        let imported = |import: &Import| if let TypeRef::Memory(memory) = import.ty { Some(memory) } else { None };
        self.imports.iter().filter_map(imported).chain(self.memories.iter().copied())
    }

    fn validate_bodies(&mut self) -> Result<()> {
        let bodies = self.bodies.par_iter_mut();
        let errors = bodies.map_init(FuncValidatorAllocations::default, |scratch, body| body.validate(scratch).err());
        // The first in the file, whichever thread finds one first.
        errors.find_map_first(|error| error).map_or(Ok(()), Err)
    }
}
