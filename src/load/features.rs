//! Which proposals are analysed, which only pass through, and which cannot be read at all.

use std::ops::RangeInclusive;

use wasmparser::{BinaryReader, WasmFeatures};

/// What a function may use and still be rewritten: all of standard wasm, and the two other proposals that toolchains emit.
pub const FEATURES: WasmFeatures =
    WasmFeatures::WASM3.union(WasmFeatures::LEGACY_EXCEPTIONS).union(WasmFeatures::WIDE_ARITHMETIC);

/// What a module may use.
pub const ACCEPTED: WasmFeatures = WasmFeatures::all();

/// The prefixes and opcodes of proposals that compilers emit and wasmparser does not know.
const UNREADABLE: [(u8, RangeInclusive<u32>, &str); 3] = [
    (0xfd, 0x120..=0x14f, "half-precision SIMD (fp16)"),
    (0xfc, 0x30..=0x31, "half-precision loads and stores (fp16)"),
    (0xfb, 0x80..=0xb8, "reference-typed strings (stringref)"),
];

/// The proposal of the instruction that `code` starts with, if it is one of those.
pub fn unreadable_proposal(code: &[u8]) -> Option<&'static str> {
    let mut reader = BinaryReader::new(code, 0);
    let (prefix, opcode) = (reader.read_u8().ok()?, reader.read_var_u32().ok()?);
    UNREADABLE.iter().find(|(known, opcodes, _)| *known == prefix && opcodes.contains(&opcode)).map(|&(.., name)| name)
}
