//! Validates a core module, and finds its sections and the functions that compute on vectors.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use wasmparser::{
    BinaryReader, Encoding, FrameKind, FuncToValidate, FuncValidatorAllocations, FunctionBody, OperatorsReader, Parser,
    Payload, ValidPayload, Validator, ValidatorResources, WasmFeatures,
};

use crate::report::FunctionIndex;
use crate::sections::{self, Section};

/// All of standard wasm, and the two other proposals that toolchains emit.
pub const FEATURES: WasmFeatures =
    WasmFeatures::WASM3.union(WasmFeatures::LEGACY_EXCEPTIONS).union(WasmFeatures::WIDE_ARITHMETIC);

/// The largest module that engines accept.
pub const MAX_MODULE_BYTES: u64 = 1 << 30;

pub fn check_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MAX_MODULE_BYTES, "the module is larger than 1 GiB, the most that engines accept");
    Ok(())
}

const SIMD_PREFIX: u8 = 0xfd;
const V128_LOAD: u8 = 0x00;
const V128_STORE: u8 = 0x0b;
const V128_CONST: u8 = 0x0c;
/// How far around a constant a loop is looked for.
const NEAREST_FRAMES: usize = 4;

pub struct Body<'a> {
    /// From its size to its end.
    pub whole: Range<usize>,
    pub reader: FunctionBody<'a>,
    pub computes_on_vectors: bool,
    function: FuncToValidate<ValidatorResources>,
}

impl<'a> Body<'a> {
    pub fn index(&self) -> FunctionIndex {
        FunctionIndex(self.function.index)
    }

    /// Its locals and instructions.
    pub fn bytes(&self) -> &'a [u8] {
        self.reader.as_bytes()
    }

    /// Checks that `bytes` are a valid body for this function.
    pub fn validate_replacement(&self, bytes: &[u8]) -> wasmparser::Result<()> {
        let replacement = FunctionBody::new(BinaryReader::new_features(bytes, 0, FEATURES));
        self.validate(&replacement, &mut FuncValidatorAllocations::default()).map(drop)
    }

    /// Returns whether `body` computes on vectors.
    fn validate(&self, body: &FunctionBody, scratch: &mut FuncValidatorAllocations) -> wasmparser::Result<bool> {
        let FuncToValidate { ref resources, index, ty, features } = self.function;
        let mut validator = FuncToValidate { resources, index, ty, features }.into_validator(std::mem::take(scratch));
        let (bytes, start) = (body.as_bytes(), body.range().start);
        let mut reader = body.get_binary_reader();
        validator.read_locals(&mut reader)?;
        let mut operators = OperatorsReader::new(reader);
        let mut computes_on_vectors = false;
        while !operators.eof() {
            let offset = operators.original_position();
            computes_on_vectors = computes_on_vectors
                || match bytes[offset - start..] {
                    // Compilers copy and clear memory with these, in code that has no other use for vectors.
                    [SIMD_PREFIX, V128_LOAD | V128_STORE, ..] => false,
                    [SIMD_PREFIX, V128_CONST, ref rest @ ..] => {
                        let mut frames = (0..NEAREST_FRAMES).map_while(|depth| validator.get_control_frame(depth));
                        rest.iter().take(16).any(|&byte| byte != 0) && frames.any(|frame| frame.kind == FrameKind::Loop)
                    }
                    [SIMD_PREFIX, ..] => true,
                    _ => false,
                };
            operators.visit_operator(&mut validator.visitor(offset))??;
        }
        operators.finish()?;
        *scratch = validator.into_allocations();
        Ok(computes_on_vectors)
    }
}

pub struct Module<'a> {
    pub bytes: &'a [u8],
    pub sections: Vec<Section<'a>>,
    pub bodies: Vec<Body<'a>>,
    pub data_count: Option<u32>,
}

impl<'a> Module<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Module<'a>> {
        ensure!(!bytes.is_empty(), "the input is empty (at offset 0x0)");
        check_size(bytes.len() as u64)?;
        ensure!(
            b"\0asm".starts_with(&bytes[..bytes.len().min(4)]),
            "not a WebAssembly module: it does not start with \\0asm (at offset 0x0)"
        );
        let mut module = Module { bytes, sections: Vec::new(), bodies: Vec::new(), data_count: None };
        let mut validator = Validator::new_with_features(FEATURES);
        let mut parser = Parser::new(0);
        parser.set_features(FEATURES);
        let mut body_start = 0;
        for payload in parser.parse_all(bytes) {
            let payload = payload?;
            match &payload {
                Payload::Version { encoding: Encoding::Component, .. } => {
                    bail!("expected a core module, found a component")
                }
                Payload::CodeSectionStart { range, size, .. } => body_start = range.end - *size as usize,
                Payload::DataCountSection { count, .. } => module.data_count = Some(*count),
                _ => {}
            }
            if let ValidPayload::Func(function, reader) = validator.payload(&payload)? {
                let whole = body_start..reader.range().end;
                body_start = whole.end;
                module.bodies.push(Body { whole, reader, computes_on_vectors: false, function });
            }
        }
        module.sections = sections::split(bytes)?;
        ensure!(
            module.custom_section("linking").is_none(),
            "this is a relocatable object: link it first, then optimize the linked module"
        );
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

    fn validate_bodies(&mut self) -> wasmparser::Result<()> {
        let outcomes = self.bodies.par_iter_mut().map_init(FuncValidatorAllocations::default, |scratch, body| {
            body.validate(&body.reader, scratch)
                .map(|computes_on_vectors| body.computes_on_vectors = computes_on_vectors)
                .err()
        });
        // The first in the file, whichever thread finds one first.
        outcomes.find_map_first(|error| error).map_or(Ok(()), Err)
    }
}
