//! Branch hints follow their branches, and go with those that were deleted.

use anyhow::Result;
use wasm_encoder::Encode;
use wasmparser::{BinaryReader, BranchHintSectionReader};

use super::map::CodeMap;
use crate::report::FunctionIndex;

pub const SECTION: &str = "metadata.code.branch_hint";

pub fn follow(data: &[u8], map: &CodeMap) -> Result<Vec<u8>> {
    let functions = BranchHintSectionReader::new(BinaryReader::new(data, 0))?;
    let mut out = Vec::with_capacity(data.len());
    functions.count().encode(&mut out);
    for function in functions {
        let function = function?;
        let change = map.change(FunctionIndex(function.func));
        let mut hints = Vec::new();
        for hint in function.hints {
            let hint = hint?;
            let offset = change.map_or(Some(hint.func_offset), |change| change.kept(hint.func_offset));
            hints.extend(offset.map(|offset| (offset, hint.taken)));
        }
        function.func.encode(&mut out);
        hints.len().encode(&mut out);
        for (offset, is_taken) in hints {
            offset.encode(&mut out);
            [u8::from(is_taken)][..].encode(&mut out);
        }
    }
    Ok(out)
}
