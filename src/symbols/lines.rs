//! Source lines by offset in the module's file, from DWARF or a source map.

use std::fmt;
use std::ops::Range;

use anyhow::Result;
use gimli::{AttributeValue, DebuggingInformationEntry, UnitRef};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::inert;
use crate::load::Module;
use crate::offsets::dwarf::{self, Reader};
use crate::offsets::inline_source_map;
use crate::offsets::source_map::{MappedLine, SourceMap};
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
        let lines = match source_map.map(SourceMap::parse).or_else(|| inline_source_map(module)) {
            Some(map) => map.map(|map| Lines::of_source_map(&map)),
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

    fn of_source_map(map: &SourceMap) -> Lines {
        let rows = map.lines().map(|MappedLine { offset, file, line }| Row { offset, file, line: u64::from(line) + 1 });
        Lines { files: map.files().map(inert).collect(), rows: rows.collect() }
    }

    fn of_dwarf(module: &Module, file: &[u8]) -> Result<Lines> {
        let code_start = sections::code(&module.sections).map_or(0, |code| code.contents.start);
        let dwarf = dwarf::load(&sections::split(file)?)?;
        let mut lines = Lines::default();
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            lines.add_unit(dwarf.unit(header)?.unit_ref(&dwarf), code_start)?;
        }
        Ok(lines)
    }

    fn add_unit(&mut self, unit: UnitRef<Reader>, code_start: usize) -> Result<()> {
        let Some(program) = &unit.line_program else { return Ok(()) };
        let mut files = FxHashMap::default();
        let mut add = |address: u64, file_index: u64, line: u64| {
            let Some(entry) = program.header().file(file_index) else { return anyhow::Ok(()) };
            let file = *files.entry(file_index).or_insert(self.files.len());
            if file == self.files.len() {
                self.files.push(inert(&unit.attr_string(entry.path_name())?.to_string_lossy()));
            }
            self.rows.push(Row { offset: code_start.saturating_add(address as usize), file, line });
            Ok(())
        };
        // A function's first instruction may be inlined from elsewhere, so its declaration goes before that.
        let mut entries = unit.entries();
        while let Some(entry) = entries.next_dfs()? {
            if let (gimli::DW_TAG_subprogram, Some(start)) = (entry.tag(), entry.attr_value(gimli::DW_AT_low_pc))
                && let (Some(start), Some((file, line))) = (unit.attr_address(start)?, declaration(unit, entry.clone()))
            {
                add(start, file, line)?;
            }
        }
        let mut rows = program.clone().rows();
        while let Some((_, row)) = rows.next_row()? {
            if let (Some(line), false) = (row.line(), row.end_sequence()) {
                add(row.address(), row.file_index(), line.get())?;
            }
        }
        Ok(())
    }
}

/// The file and line of a function. A copy of an inline method has them two references away.
fn declaration<'a>(unit: UnitRef<Reader<'a>>, function: DebuggingInformationEntry<Reader<'a>>) -> Option<(u64, u64)> {
    let referred = |entry: &DebuggingInformationEntry<Reader<'a>>| {
        let reference = entry.attr_value(gimli::DW_AT_abstract_origin).or(entry.attr_value(gimli::DW_AT_specification));
        if let Some(AttributeValue::UnitRef(offset)) = reference { unit.entry(offset).ok() } else { None }
    };
    let chain: Vec<_> = std::iter::successors(Some(function), referred).take(3).collect();
    let number = |name| chain.iter().find_map(|entry| entry.attr(name)?.udata_value());
    number(gimli::DW_AT_decl_file).zip(number(gimli::DW_AT_decl_line))
}
