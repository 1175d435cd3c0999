//! Branch hints and Binaryen's annotations follow their instructions, and go with those that were deleted.
//! All have the format of the code metadata proposal.

use anyhow::{Result, ensure};
use wasm_encoder::Encode;
use wasmparser::BinaryReader;

use super::map::CodeMap;
use crate::report::FunctionIndex;

pub const BRANCH_HINTS: &str = "metadata.code.branch_hint";
const CODE_METADATA: &str = "metadata.code.";
const BINARYEN: &str = "binaryen.";

/// The offset of an annotation that is of a function as a whole.
const WHOLE_FUNCTION: u32 = 0;

/// Whether we know that the section says nothing that a rewrite could make false, and that only its offsets move.
pub fn can_follow(name: &str, data: &[u8]) -> bool {
    name == BRANCH_HINTS || name.starts_with(BINARYEN) && moved(data, |_, offset| Some(offset)).is_ok()
}

pub fn is_section(name: &str) -> bool {
    name.starts_with(CODE_METADATA) || name.starts_with(BINARYEN)
}

pub fn follow(data: &[u8], map: &CodeMap) -> Result<Vec<u8>> {
    moved(data, |function, offset| map.change(function).map_or(Some(offset), |change| change.kept(offset)))
}

/// Only those that hold wherever the instructions are.
pub fn of_whole_functions(data: &[u8]) -> Result<Vec<u8>> {
    moved(data, |_, _| None)
}

fn moved(data: &[u8], new_offset: impl Fn(FunctionIndex, u32) -> Option<u32>) -> Result<Vec<u8>> {
    let mut reader = BinaryReader::new(data, 0);
    let mut out = Vec::with_capacity(data.len());
    let functions = reader.read_var_u32()?;
    functions.encode(&mut out);
    for _ in 0..functions {
        let function = FunctionIndex(reader.read_var_u32()?);
        let mut annotations = Vec::new();
        for _ in 0..reader.read_var_u32()? {
            let (offset, length) = (reader.read_var_u32()?, reader.read_var_u32()?);
            let value = reader.read_bytes(length as usize)?;
            let offset = if offset == WHOLE_FUNCTION { Some(offset) } else { new_offset(function, offset) };
            annotations.extend(offset.map(|offset| (offset, value)));
        }
        function.0.encode(&mut out);
        annotations.len().encode(&mut out);
        for (offset, value) in annotations {
            offset.encode(&mut out);
            value.encode(&mut out);
        }
    }
    ensure!(reader.eof(), "bytes are left over");
    Ok(out)
}
