//! Source maps. One for wasm has a single line, whose columns are offsets in the module's file.

use anyhow::{Context, Result, ensure};
use serde::Serializer;
use serde_json::{Map, Value, json};
use sourcemap::RawToken;

use super::build_id;
use super::map::{CodeMap, Copied};
use crate::sections::{self, Section};

const MAPPINGS: &str = "mappings";
/// What the mappings need, in the only order that older versions of Binaryen can read.
const BASIC: [&str; 5] = ["version", "sourceRoot", "sources", "names", MAPPINGS];
/// The standard name, and Sentry's older one.
const DEBUG_IDS: [&str; 2] = ["debugId", "debug_id"];
/// Servers may put a line that starts so before the JSON.
const INCLUSION_GUARD: &str = ")]}";

pub struct SourceMap {
    /// All of them. The `sourcemap` crate would keep only those that it knows.
    fields: Map<String, Value>,
    decoded: sourcemap::SourceMap,
}

pub struct MappedLine {
    /// In the module's file.
    pub offset: usize,
    /// Among the map's `files`.
    pub file: usize,
    /// From 0.
    pub line: u32,
}

/// Whether it is a field of a draft that has offsets in it. Their encodings are still changing, so we move none.
fn holds_offsets(name: &str, value: &Value) -> bool {
    let text = value.as_str().unwrap_or_default();
    match name {
        // Original scopes have tags up to `D`, and generated ranges those from `E` on.
        "scopes" => text.split(',').any(|item| item.starts_with(['E', 'F'])),
        "generatedRanges" | "rangeMappings" => !text.is_empty(),
        _ => false,
    }
}

fn basic(fields: &Map<String, Value>) -> impl Iterator<Item = (&String, &Value)> {
    BASIC.into_iter().filter_map(|name| fields.get_key_value(name))
}

fn object<'a>(fields: impl Iterator<Item = (&'a String, &'a Value)>) -> serde_json::Result<Vec<u8>> {
    let mut json = Vec::new();
    serde_json::Serializer::new(&mut json).collect_map(fields)?;
    Ok(json)
}

impl SourceMap {
    pub fn parse(json: &[u8]) -> Result<SourceMap> {
        let (json, _) = encoding_rs::UTF_8.decode_with_bom_removal(json);
        let start = if json.starts_with(INCLUSION_GUARD) { json.find('\n').unwrap_or(0) } else { 0 };
        let fields: Map<String, Value> = serde_json::from_str(&json[start..]).context("it is not a JSON object")?;
        ensure!(
            fields.get("version") == Some(&json!(3)) && fields.get(MAPPINGS).is_some_and(Value::is_string),
            "it is not a source map: it lacks \"version\": 3 or \"mappings\""
        );
        let decoded = sourcemap::SourceMap::from_slice(&object(basic(&fields))?)?;
        ensure!(
            decoded.tokens().all(|token| token.get_dst_line() == 0),
            "it is not for a WebAssembly module: it maps several lines, as those for JavaScript do"
        );
        Ok(SourceMap { fields, decoded })
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.decoded.sources()
    }

    pub fn lines(&self) -> impl Iterator<Item = MappedLine> {
        self.decoded.tokens().filter(|token| token.has_source()).map(|token| MappedLine {
            offset: token.get_dst_col() as usize,
            file: token.get_src_id() as usize,
            line: token.get_src_line(),
        })
    }

    /// The name of a field that cannot follow the code.
    pub fn immovable_field(&self) -> Option<&str> {
        self.fields.iter().find(|(name, value)| holds_offsets(name, value)).map(|(name, _)| &**name)
    }

    /// The map for the module with the sections `new`, unless this one is true of it too. It lacks immovable fields.
    pub fn followed(mut self, code: &CodeMap, old: &[Section], new: &[Section]) -> Result<Option<Vec<u8>>> {
        let new_start = sections::code(new).map_or(0, |code| code.contents.start);
        let ids = build_id::of(old).zip(build_id::of(new)).filter(|(old, new)| old != new);
        if code.moves_nothing() && new_start == code.old_code.start && ids.is_none() {
            return Ok(None);
        }
        self.fields[MAPPINGS] = self.moved_mappings(code, new_start)?;
        self.fields.retain(|name, value| !holds_offsets(name, value));
        for name in DEBUG_IDS {
            if let (Some(Value::String(text)), Some((old, new))) = (self.fields.get_mut(name), ids)
                && let Some(respelled) = build_id::respelled(text, old, new)
            {
                *text = respelled;
            }
        }
        let others = self.fields.iter().filter(|(name, _)| !BASIC.contains(&name.as_str()));
        Ok(Some(object(basic(&self.fields).chain(others))?))
    }

    fn moved_mappings(&self, code: &CodeMap, new_start: usize) -> Result<Value> {
        let mut tokens: Vec<RawToken> = Vec::new();
        for token in self.decoded.tokens() {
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
        let copies = code.copies(0..code.old_code.len() as u64).filter_map(|Copied { source, new }| {
            let token = self.decoded.lookup_token(0, u32::try_from(code.old_code.start as u64 + source).ok()?)?;
            Some(RawToken { dst_col: u32::try_from(new_start as u64 + new).ok()?, ..token.get_raw_token() })
        });
        tokens.extend(copies);
        tokens.sort_by_key(|token| token.dst_col);
        tokens.dedup_by_key(|token| token.dst_col);
        let (names, files) = (self.decoded.names().map(Into::into), self.files().map(Into::into));
        let mut json = Vec::new();
        sourcemap::SourceMap::new(None, tokens, names.collect(), files.collect(), None).to_writer(&mut json)?;
        Ok(serde_json::from_slice::<Value>(&json)?[MAPPINGS].take())
    }
}
