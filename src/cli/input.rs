//! Reads a module, binary or text.

use anyhow::{Context, Result};

use wasm_simd_opt::{MAX_MODULE_BYTES, check_size};

use super::arguments::Stream;
use super::system;

pub struct Input {
    /// In the binary format. What is in neither format is left for the library to refuse.
    pub bytes: Vec<u8>,
    pub was_text: bool,
}

pub fn read_module(input: &Stream) -> Result<Input> {
    let bytes = match input {
        Stream::File(path) => {
            check_size(system::size(path)?)?;
            system::read(path)?
        }
        Stream::Standard => system::read_stdin(MAX_MODULE_BYTES + 1)?,
    };
    check_size(bytes.len() as u64)?;
    if bytes.first() == Some(&0) {
        return Ok(Input { bytes, was_text: false });
    }
    let (text, _, is_lossy) = encoding_rs::UTF_8.decode(&bytes);
    if wat::Detect::from_bytes(text.as_bytes()) != wat::Detect::WasmText {
        return Ok(Input { bytes, was_text: false });
    }
    if is_lossy {
        str::from_utf8(&bytes).context("the text format must be UTF-8")?;
    }
    let bytes = wat::Parser::new().parse_str(Some(input.name("<stdin>").as_ref()), text)?;
    Ok(Input { bytes, was_text: true })
}
