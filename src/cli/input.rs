//! Reads a module, binary or text.

use std::io::{self, Read};

use anyhow::{Context, Result};

use wasm_simd_opt::{MAX_MODULE_BYTES, check_size};

use super::arguments::Stream;

/// Gives the binary format. What is in neither format is left for the library to refuse.
pub fn read_module(input: &Stream) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match input {
        Stream::File(path) => {
            check_size(std::fs::metadata(path)?.len())?;
            bytes = std::fs::read(path)?;
        }
        Stream::Standard => check_size(io::stdin().take(MAX_MODULE_BYTES + 1).read_to_end(&mut bytes)? as u64)?,
    }
    if bytes.first() == Some(&0) {
        return Ok(bytes);
    }
    let (text, _, is_lossy) = encoding_rs::UTF_8.decode(&bytes);
    if wat::Detect::from_bytes(text.as_bytes()) != wat::Detect::WasmText {
        return Ok(bytes);
    }
    if is_lossy {
        str::from_utf8(&bytes).context("the text format must be UTF-8")?;
    }
    Ok(wat::Parser::new().parse_str(Some(input.name("<stdin>").as_ref()), text)?)
}
