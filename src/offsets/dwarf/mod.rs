//! Rewrites DWARF through gimli, so that it describes the new code.

mod entries;
mod lines;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use gimli::write::{self, EndianVec};
use gimli::{EndianSlice, LittleEndian, UnitType};

use super::map::{CodeMap, CodeOffset, TOMBSTONES};
use crate::sections::{self, Edit, Section};

pub type Reader<'a> = EndianSlice<'a, LittleEndian>;

pub const INFO: &str = ".debug_info";

/// The sections that gimli reads and writes anew, perhaps in another form.
const CONVERTED: [&str; 11] = [
    INFO,
    ".debug_abbrev",
    ".debug_addr",
    ".debug_line",
    ".debug_line_str",
    ".debug_loc",
    ".debug_loclists",
    ".debug_ranges",
    ".debug_rnglists",
    ".debug_str",
    ".debug_str_offsets",
];
/// Optional indexes into the others. Debuggers build their own where these are absent.
const INDEXES: [&str; 6] = [
    ".debug_aranges",
    ".debug_names",
    ".debug_pubnames",
    ".debug_pubtypes",
    ".debug_gnu_pubnames",
    ".debug_gnu_pubtypes",
];
/// It holds no offset of any kind.
const MACROS: &str = ".debug_macinfo";

pub fn is_section(name: &str) -> bool {
    name.starts_with(".debug_")
}

pub fn load<'a>(sections: &[Section<'a>]) -> gimli::Result<gimli::Dwarf<Reader<'a>>> {
    gimli::Dwarf::load(|id| {
        Ok(Reader::new(sections::custom(sections, id.name()).map_or(&[], |section| section.data), LittleEndian))
    })
}

/// The places that the line tables name, but for those in code that the linker removed.
pub fn line_addresses(sections: &[Section]) -> gimli::Result<Vec<CodeOffset>> {
    let dwarf = load(sections)?;
    let (mut addresses, mut sequence) = (Vec::new(), Vec::new());
    let mut headers = dwarf.units();
    while let Some(header) = headers.next()? {
        let Some(mut rows) = dwarf.unit(header)?.line_program.map(|program| program.rows()) else { continue };
        while let Some((_, row)) = rows.next_row()? {
            sequence.push(row.address());
            if row.end_sequence() {
                // Older linkers, and Binaryen, move such code to 0.
                let is_live = (1..TOMBSTONES).contains(&sequence[0]);
                addresses.extend(sequence.drain(..).filter(|&address| is_live && address > 0));
            }
        }
    }
    Ok(addresses)
}

/// What becomes of each DWARF section, by name.
#[derive(Default)]
pub struct Changes(BTreeMap<&'static str, Edit>);

impl Changes {
    pub fn take(&mut self, name: &str) -> Edit {
        self.0.remove(name).unwrap_or(Edit::Keep)
    }

    /// Adds the sections that the input did not have.
    pub fn append_rest(self, module: &mut Vec<u8>) {
        for (name, edit) in self.0 {
            if let Edit::Replace(data) = edit {
                sections::append_custom(module, name, &data);
            }
        }
    }
}

pub fn follow(sections: &[Section], map: &CodeMap) -> Result<Changes> {
    let mut seen = Vec::new();
    for name in sections.iter().filter_map(|section| section.name).filter(|name| is_section(name)) {
        ensure!(CONVERTED.contains(&name) || INDEXES.contains(&name) || name == MACROS, "unsupported section {name:?}");
        ensure!(!seen.contains(&name), "two sections named {name:?}");
        seen.push(name);
    }
    ensure!(seen.is_empty() || seen.contains(&INFO), "there is no {INFO} section");
    let mut changes: BTreeMap<_, _> = CONVERTED.into_iter().chain(INDEXES).map(|name| (name, Edit::Drop)).collect();
    convert(&load(sections)?, map)?.for_each_mut(|id, section| {
        if !section.slice().is_empty() {
            changes.insert(id.name(), Edit::Replace(section.take()));
        }
        anyhow::Ok(())
    })?;
    Ok(Changes(changes))
}

fn convert(old: &gimli::Dwarf<Reader>, map: &CodeMap) -> Result<write::Sections<EndianVec<LittleEndian>>> {
    let mut sections = write::Sections::new(EndianVec::new(LittleEndian));
    let mut new = write::Dwarf::new();
    let mut units = new.convert(old)?;
    while let Some((mut unit, root)) = units.read_unit()? {
        ensure!(unit.read_unit.dwo_id.is_none(), "it is split into .dwo files");
        ensure!(unit.read_unit.header.type_() == UnitType::Compilation, "it has type units or partial units");
        if let Some(mut program) = unit.read_line_program(None, None)? {
            lines::follow(&mut program, map)?;
            let (program, files) = program.program();
            unit.set_line_program(program, files);
        }
        entries::follow(&mut unit, root, map)?;
        // Written one by one, the units need not all be in memory.
        unit.write(&mut sections)?;
    }
    new.write(&mut sections)?;
    Ok(sections)
}
