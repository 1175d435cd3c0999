//! Writes the module with some bodies replaced. Everything else keeps its bytes and its order.

use std::collections::BTreeMap;

use anyhow::Result;
use wasm_encoder::Encode;

use crate::load::Module;
use crate::report::FunctionIndex;
use crate::sections::{self, Edit, Section};

pub fn write_module(module: &Module, replaced: &BTreeMap<FunctionIndex, &[u8]>) -> Result<Vec<u8>> {
    sections::edited(module.bytes, |section| {
        let changes = section.is_code() && !replaced.is_empty();
        Ok(if changes { Edit::Replace(code_section(module, section, replaced)) } else { Edit::Keep })
    })
}

fn code_section(module: &Module, old: &Section, replaced: &BTreeMap<FunctionIndex, &[u8]>) -> Vec<u8> {
    let mut contents = Vec::with_capacity(old.contents.len());
    contents.extend_from_slice(&module.bytes[old.contents.start..module.bodies[0].whole.start]);
    for body in &module.bodies {
        match replaced.get(&body.index()) {
            // The size keeps its padding, so that nothing moves.
            Some(bytes) if bytes.len() == body.bytes().len() => {
                contents.extend_from_slice(&module.bytes[body.whole.start..body.range().start]);
                contents.extend_from_slice(bytes);
            }
            Some(bytes) => bytes.encode(&mut contents),
            None => contents.extend_from_slice(&module.bytes[body.whole.clone()]),
        }
    }
    contents
}
