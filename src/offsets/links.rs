//! The sections that give the URL of a file of debug info. A `data:` URL is the file itself.

use anyhow::{Context, Result};
use data_url::DataUrl;
use wasm_encoder::Encode;
use wasmparser::BinaryReader;

use crate::Link;
use crate::sections::{self, Edit, Section};

pub const SOURCE_MAP: &str = "sourceMappingURL";
pub const DWARF: &str = "external_debug_info";

fn url<'a>(section: &Section<'a>) -> &'a str {
    BinaryReader::new(section.data, 0).read_unlimited_string().unwrap_or_default()
}

/// Whether the section has the file itself.
pub fn is_inline(section: &Section) -> bool {
    DataUrl::process(url(section)).is_ok()
}

pub fn inline_file(section: &Section) -> Result<Vec<u8>> {
    Ok(DataUrl::process(url(section))?.decode_to_vec().context("its data: URL is malformed")?.0)
}

pub fn inline_json(json: &[u8]) -> Link {
    Link::Url(format!("data:application/json;base64,{}", data_encoding::BASE64.encode(json)))
}

pub fn relinked(mut module: Vec<u8>, name: &str, link: &Link) -> Result<Vec<u8>> {
    let sections = sections::split(&module)?;
    let old = sections::custom(&sections, name);
    let url = match (link, old) {
        (Link::Url(url), _) => url.clone(),
        (Link::FileName(file), Some(old)) if !is_inline(old) => with_file_name(url(old), file),
        _ => return Ok(module),
    };
    let mut data = Vec::new();
    url.encode(&mut data);
    if old.is_none() {
        sections::append_custom(&mut module, name, &data);
        return Ok(module);
    }
    sections::edited(&module, |section| {
        Ok(if section.name == Some(name) { Edit::Replace(data.clone()) } else { Edit::Keep })
    })
}

/// The query and the fragment stay.
fn with_file_name(url: &str, file: &str) -> String {
    let (path, rest) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
    let file = file.replace('%', "%25").replace('?', "%3F").replace('#', "%23");
    format!("{}{file}{rest}", path.trim_end_matches(|letter| letter != '/'))
}
