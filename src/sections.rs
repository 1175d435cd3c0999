//! A module or component as a list of sections, and edits to that list that keep all other bytes.

use std::ops::Range;

use anyhow::Result;
use wasm_encoder::{CustomSection, Encode, Section as _, SectionId};
use wasmparser::BinaryReader;

/// The magic number and the version.
const HEADER_BYTES: usize = 8;

#[derive(Clone)]
pub struct Section<'a> {
    pub id: u8,
    /// For a custom section.
    pub name: Option<&'a str>,
    /// From its id to its end.
    pub whole: Range<usize>,
    /// After its id and size.
    pub contents: Range<usize>,
    /// Its contents, after the name if it has one.
    pub data: &'a [u8],
}

impl Section<'_> {
    pub fn is_code(&self) -> bool {
        self.id == u8::from(SectionId::Code)
    }
}

/// Reads only the framing, so that it serves for components and for files of debug data too.
pub fn split(bytes: &[u8]) -> wasmparser::Result<Vec<Section<'_>>> {
    let mut reader = BinaryReader::new(bytes, 0);
    reader.read_bytes(HEADER_BYTES)?;
    let mut sections = Vec::new();
    while !reader.eof() {
        let start = reader.current_position();
        let id = reader.read_u8()?;
        let mut inner = reader.read_reader()?;
        let contents = reader.current_position() - inner.bytes_remaining()..reader.current_position();
        let name = (id == u8::from(SectionId::Custom)).then(|| inner.read_unlimited_string()).transpose()?;
        let data = inner.read_bytes(inner.bytes_remaining())?;
        sections.push(Section { id, name, whole: start..contents.end, contents, data });
    }
    Ok(sections)
}

pub fn custom<'a, 'b>(sections: &'b [Section<'a>], name: &str) -> Option<&'b Section<'a>> {
    sections.iter().find(|section| section.name == Some(name))
}

pub fn code<'a, 'b>(sections: &'b [Section<'a>]) -> Option<&'b Section<'a>> {
    sections.iter().find(|section| section.is_code())
}

pub enum Edit {
    Keep,
    Drop,
    /// The section's new `data`.
    Replace(Vec<u8>),
}

pub fn edited<'a>(bytes: &'a [u8], mut edit: impl FnMut(&Section<'a>) -> Result<Edit>) -> Result<Vec<u8>> {
    let sections = split(bytes)?;
    let mut out = Vec::with_capacity(bytes.len());
    out.extend_from_slice(&bytes[..HEADER_BYTES]);
    for section in &sections {
        match edit(section)? {
            Edit::Keep => out.extend_from_slice(&bytes[section.whole.clone()]),
            Edit::Drop => {}
            Edit::Replace(data) => {
                let name = &bytes[section.contents.start..section.contents.end - section.data.len()];
                // A size may be padded. Where it stays the same, so does its spelling, and nothing moves.
                if data.len() == section.data.len() {
                    out.extend_from_slice(&bytes[section.whole.start..section.contents.start]);
                } else {
                    out.push(section.id);
                    (name.len() + data.len()).encode(&mut out);
                }
                out.extend_from_slice(name);
                out.extend_from_slice(&data);
            }
        }
    }
    Ok(out)
}

pub fn append_custom(module: &mut Vec<u8>, name: &str, data: &[u8]) {
    CustomSection { name: name.into(), data: data.into() }.append_to(module);
}
