//! Checks that the debug files that were given are the module's own, since updating another's would ruin it.

use anyhow::{Context, Result, ensure};
use wasmparser::Parser;

use super::source_map::SourceMap;
use super::{build_id, dwarf};
use crate::load::Module;
use crate::load::mistaken::ensure_is_the_file_itself;
use crate::options::{Options, Unusable};
use crate::sections::{self, Section};

/// One place in so many may be off, as tools that rewrite modules keep debug info only nearly true.
/// Of places in other code, about half are.
const PLACES_PER_STRAY: usize = 10;

pub fn ensure_belong(module: &Module, options: &Options) -> Result<()> {
    if let Some(file) = &options.source_map {
        source_map_of(module, &file.contents).context(Unusable::SourceMap)?;
    }
    if let Some(file) = &options.separate_dwarf {
        ensure_is_dwarf_of(module, &file.contents).context(Unusable::SeparateDwarf)?;
    }
    Ok(())
}

pub fn source_map_of(module: &Module, json: &[u8]) -> Result<SourceMap> {
    ensure_is_the_file_itself(json)?;
    let map = SourceMap::parse(json)?;
    ensure!(
        are_instructions(module, map.lines().map(|line| line.offset).collect())?,
        "it is for JavaScript or for another build: its mappings do not fall on the module's instructions"
    );
    Ok(map)
}

fn ensure_is_dwarf_of(module: &Module, file: &[u8]) -> Result<()> {
    ensure_is_the_file_itself(file)?;
    ensure!(Parser::is_core_wasm(file), "it is not a WebAssembly module");
    let theirs = sections::split(file)?;
    ensure!(sections::custom(&theirs, dwarf::INFO).is_some(), "it holds no DWARF");
    let is_equal = |their: &Section| {
        let our = module.sections.iter().find(|our| (our.id, our.name) == (their.id, their.name))?;
        Some(our.data == their.data)
    };
    let telling = theirs.iter().filter(|their| their.is_code() || their.name == Some(build_id::SECTION));
    let verdicts: Vec<_> = telling.filter_map(is_equal).collect();
    ensure!(!verdicts.contains(&false), "it is from another build: its code or build_id differs from the module's");
    // DWARF that cannot be read cannot be updated either, and stays as it is.
    if let (true, Ok(addresses)) = (verdicts.is_empty(), dwarf::line_addresses(&theirs)) {
        let start = sections::code(&module.sections).map_or(0, |code| code.contents.start);
        let offsets = addresses.into_iter().map(|address| start.saturating_add(address as usize));
        ensure!(
            are_instructions(module, offsets.collect())?,
            "it is from another build: its lines do not fall on the module's instructions"
        );
    }
    Ok(())
}

/// Whether `offsets` in the module's file are where instructions and bodies start and end.
fn are_instructions(module: &Module, mut offsets: Vec<usize>) -> Result<bool> {
    offsets.sort_unstable();
    let mut rest = &offsets[..];
    let mut hits = 0;
    let mut visit = |boundary: usize| {
        while let Some((&offset, later)) = rest.split_first().filter(|&(&offset, _)| offset <= boundary) {
            hits += usize::from(offset == boundary);
            rest = later;
        }
    };
    for body in &module.bodies {
        visit(body.whole.start);
        visit(body.range().start);
        for operator in body.reader.get_operators_reader()?.into_iter_with_offsets() {
            visit(operator?.1 as usize);
        }
        visit(body.whole.end);
    }
    Ok((offsets.len() - hits) * PLACES_PER_STRAY <= offsets.len())
}
