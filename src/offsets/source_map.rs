//! Source maps. One for wasm has a single line, whose columns are offsets in the module's file.

use anyhow::{Context, Result, ensure};
use sourcemap::{RawToken, SourceMap};

use super::map::CodeMap;

pub fn parse(json: &[u8]) -> Result<SourceMap> {
    let (json, _) = encoding_rs::UTF_8.decode_with_bom_removal(json);
    let map = SourceMap::from_slice(json.as_bytes()).context("cannot read the source map")?;
    ensure!(
        map.tokens().all(|token| token.get_dst_line() == 0),
        "the source map is not for a WebAssembly module: it maps several lines, as those for JavaScript do"
    );
    Ok(map)
}

/// `new_start` is where the code section's contents are in the output.
pub fn follow(json: &[u8], code: &CodeMap, new_start: usize) -> Result<Vec<u8>> {
    let old = parse(json)?;
    if code.is_identity() && new_start == code.old_code.start {
        return Ok(json.to_vec());
    }
    let mut tokens: Vec<RawToken> = Vec::new();
    for token in old.tokens() {
        let column = token.get_dst_col() as usize;
        let moved = match column.checked_sub(code.old_code.start) {
            Some(offset) => new_start as u64 + code.moved(offset as u64),
            None => column.min(new_start) as u64,
        };
        let dst_col = u32::try_from(moved).unwrap_or(u32::MAX);
        // The tokens of deleted instructions land on the next one, whose own token comes last.
        tokens.pop_if(|last| last.dst_col == dst_col);
        tokens.push(RawToken { dst_col, ..token.get_raw_token() });
    }
    let mut out = Vec::new();
    with_tokens(old, tokens).to_writer(&mut out)?;
    Ok(out)
}

fn with_tokens(mut old: SourceMap, tokens: Vec<RawToken>) -> SourceMap {
    // While a map has a root, it gives its sources with that in front.
    let root = old.get_source_root().map(str::to_owned);
    old.set_source_root(None::<&str>);
    let mut new = SourceMap::new(
        old.get_file().map(Into::into),
        tokens,
        old.names().map(Into::into).collect(),
        old.sources().map(Into::into).collect(),
        Some(old.source_contents().map(|contents| contents.map(Into::into)).collect()),
    );
    new.set_source_root(root);
    new.set_debug_id(old.get_debug_id());
    old.ignore_list().for_each(|&source| new.add_to_ignore_list(source));
    new
}
