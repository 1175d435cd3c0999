//! Writes the module with some bodies replaced. Everything else keeps its bytes and its order.

use std::collections::BTreeMap;

use wasm_encoder::{Encode, SectionId};

use crate::load::Module;
use crate::report::FunctionIndex;

pub fn write_module(module: &Module, replaced: &BTreeMap<FunctionIndex, &[u8]>) -> Vec<u8> {
    let code = module.sections.iter().find(|section| section.id == u8::from(SectionId::Code));
    let (Some(code), Some(first), false) = (code, module.bodies.first(), replaced.is_empty()) else {
        return module.bytes.to_vec();
    };
    let mut contents = Vec::with_capacity(code.contents.len());
    contents.extend_from_slice(&module.bytes[code.contents.start..first.whole.start]);
    for body in &module.bodies {
        match replaced.get(&body.index()) {
            Some(bytes) if bytes.len() == body.bytes().len() => {
                contents.extend_from_slice(&module.bytes[body.whole.start..body.reader.range().start]);
                contents.extend_from_slice(bytes);
            }
            Some(bytes) => bytes.encode(&mut contents),
            None => contents.extend_from_slice(&module.bytes[body.whole.clone()]),
        }
    }
    let mut out = Vec::with_capacity(module.bytes.len() - code.contents.len() + contents.len() + 5);
    // A size may be padded. Where it stays the same, so does its spelling, and nothing moves.
    if contents.len() == code.contents.len() {
        out.extend_from_slice(&module.bytes[..code.contents.start]);
    } else {
        out.extend_from_slice(&module.bytes[..=code.whole.start]);
        contents.len().encode(&mut out);
    }
    out.extend_from_slice(&contents);
    out.extend_from_slice(&module.bytes[code.whole.end..]);
    out
}
