//! The sections that give the URL of a file of debug info.

use anyhow::Result;
use wasm_encoder::Encode;
use wasmparser::BinaryReader;

use crate::Link;
use crate::sections::{self, Edit};

pub const SOURCE_MAP: &str = "sourceMappingURL";
pub const DWARF: &str = "external_debug_info";

pub fn relinked(mut module: Vec<u8>, name: &str, link: &Link) -> Result<Vec<u8>> {
    let old = sections::custom(&sections::split(&module)?, name).map(|section| section.data);
    let url = match (link, old) {
        (Link::Keep, _) | (Link::FileName(_), None) => return Ok(module),
        (Link::FileName(file), Some(data)) => {
            let old_url = BinaryReader::new(data, 0).read_unlimited_string().unwrap_or_default();
            format!("{}{file}", old_url.trim_end_matches(|letter| letter != '/'))
        }
        (Link::Url(url), _) => url.clone(),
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
