//! Source lines by offset in the module's file, from DWARF or a source map.

use std::fmt;
use std::ops::Range;

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::inert;
use crate::load::Module;
use crate::offsets::{dwarf, source_map};
use crate::sections;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct SourceLine<'a> {
    pub file: &'a str,
    /// From 1.
    pub line: u64,
}

impl fmt::Display for SourceLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

struct Row {
    offset: usize,
    file: usize,
    line: u64,
}

#[derive(Default)]
pub struct Lines {
    files: Vec<String>,
    rows: Vec<Row>,
}

impl Lines {
    /// Debug info that cannot be read gives no lines.
    pub fn of(module: &Module, source_map: Option<&[u8]>, dwarf_file: Option<&[u8]>) -> Lines {
        let lines = match source_map {
            Some(json) => Lines::of_source_map(json),
            None => Lines::of_dwarf(module, dwarf_file.unwrap_or(module.bytes)),
        };
        let mut lines = lines.unwrap_or_default();
        lines.rows.sort_by_key(|row| row.offset);
        lines
    }

    pub fn first_in(&self, offsets: Range<usize>) -> Option<SourceLine<'_>> {
        self.rows_in(offsets).next()
    }

    pub fn last_in(&self, offsets: Range<usize>) -> Option<SourceLine<'_>> {
        self.rows_in(offsets).next_back()
    }

    fn rows_in(&self, offsets: Range<usize>) -> impl DoubleEndedIterator<Item = SourceLine<'_>> {
        let position = |offset| self.rows.partition_point(|row| row.offset < offset);
        let rows = &self.rows[position(offsets.start)..position(offsets.end)];
        rows.iter().map(|row| SourceLine { file: &self.files[row.file], line: row.line })
    }

    fn of_source_map(json: &[u8]) -> Result<Lines> {
        let map = source_map::parse(json)?;
        let rows = map.tokens().filter(|token| token.has_source()).map(|token| Row {
            offset: token.get_dst_col() as usize,
            file: token.get_src_id() as usize,
            line: u64::from(token.get_src_line()) + 1,
        });
        Ok(Lines { files: map.sources().map(inert).collect(), rows: rows.collect() })
    }

    fn of_dwarf(module: &Module, file: &[u8]) -> Result<Lines> {
        let code_start = sections::code(&module.sections).map_or(0, |code| code.contents.start);
        let dwarf = dwarf::load(&sections::split(file)?)?;
        let mut lines = Lines::default();
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            let unit = dwarf.unit(header)?;
            let Some(mut rows) = unit.line_program.clone().map(|program| program.rows()) else { continue };
            let mut files = FxHashMap::default();
            while let Some((header, row)) = rows.next_row()? {
                let (Some(entry), Some(line), false) = (row.file(header), row.line(), row.end_sequence()) else {
                    continue;
                };
                let file = *files.entry(row.file_index()).or_insert(lines.files.len());
                if file == lines.files.len() {
                    lines.files.push(inert(&dwarf.attr_string(&unit, entry.path_name())?.to_string_lossy()));
                }
                lines.rows.push(Row {
                    offset: code_start.saturating_add(row.address() as usize),
                    file,
                    line: line.get(),
                });
            }
        }
        Ok(lines)
    }
}
