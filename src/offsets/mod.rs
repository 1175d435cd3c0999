//! Keeps true whatever refers to places in the code: DWARF, source maps, branch hints and label names.

mod build_id;
pub mod dwarf;
mod hints;
mod labels;
mod links;
mod map;
pub mod source_map;

use anyhow::{Context, Result, ensure};
use wasmparser::Parser;

use crate::load::Module;
use crate::pipeline::Outcomes;
use crate::report::Restriction;
use crate::sections::{self, Edit, Section};
use crate::{DebugFile, Optimized, Options};
use map::CodeMap;

/// Sections that annotate instructions by their offsets.
const CODE_METADATA: &str = "metadata.code.";

fn is_unknown_metadata(name: &str) -> bool {
    name.starts_with(CODE_METADATA) && name != hints::SECTION
}

/// Whether the section is one that `Options::drop_debug_info` is for.
fn is_debug_info(name: &str) -> bool {
    dwarf::is_section(name) || is_unknown_metadata(name) || [links::SOURCE_MAP, links::DWARF].contains(&name)
}

/// Whether `follow` has anything to do.
pub fn are_held(module: &Module, options: &Options) -> bool {
    let holds = |section: &Section| match section.name {
        Some(labels::SECTION) => labels::are_named(section.data),
        Some(name) => is_debug_info(name) || [hints::SECTION, build_id::SECTION].contains(&name),
        None => false,
    };
    options.source_map.is_some() || options.separate_dwarf.is_some() || module.sections.iter().any(holds)
}

/// What the names of the sections show to be out of reach.
pub fn restrictions(module: &Module, options: &Options) -> Vec<Restriction> {
    if options.drop_debug_info || !module.bodies.iter().any(|body| body.computes_on_vectors) {
        return Vec::new();
    }
    let restriction = |name: &str| match name {
        links::SOURCE_MAP => options.source_map.is_none().then_some(Restriction::SourceMap),
        links::DWARF => options.separate_dwarf.is_none().then_some(Restriction::SeparateDwarf),
        _ => is_unknown_metadata(name).then(|| Restriction::CannotUpdate(format!("unknown section {name:?}"))),
    };
    module.sections.iter().filter_map(|section| restriction(section.name?)).collect()
}

/// Brings `optimized`, in which only the code has changed so far, in line with that code.
/// Fails with a `Restriction` if the DWARF cannot follow.
pub fn follow(module: &Module, outcomes: &Outcomes, options: &Options, optimized: &mut Optimized) -> Result<()> {
    let mut output = std::mem::take(&mut optimized.module);
    if options.drop_debug_info {
        output = sections::edited(&output, |section| {
            let is_given = match section.name {
                Some(links::SOURCE_MAP) => options.source_map.is_some(),
                Some(links::DWARF) => options.separate_dwarf.is_some(),
                _ => false,
            };
            Ok(if section.name.is_some_and(is_debug_info) && !is_given { Edit::Drop } else { Edit::Keep })
        })?;
    }
    let map = CodeMap::new(module, outcomes, &output)?;
    let restrictions = &optimized.report.restrictions;
    if let Some(DebugFile { contents, .. }) = &options.separate_dwarf {
        ensure_belongs(contents, module).context("cannot use the DWARF file")?;
        optimized.separate_dwarf = Some(follow_in(contents, &map, restrictions)?);
    }
    let mut output = follow_in(&output, &map, restrictions)?;
    for (name, file) in [(links::SOURCE_MAP, &options.source_map), (links::DWARF, &options.separate_dwarf)] {
        if let Some(file) = file {
            output = links::relinked(output, name, &file.link)?;
        }
    }
    if let Some(DebugFile { contents, .. }) = &options.source_map {
        let code_start = sections::code(&sections::split(&output)?).map_or(0, |code| code.contents.start);
        optimized.source_map = Some(source_map::follow(contents, &map, code_start)?);
    }
    optimized.module = output;
    Ok(())
}

fn ensure_belongs(dwarf_file: &[u8], module: &Module) -> Result<()> {
    ensure!(Parser::is_core_wasm(dwarf_file), "it is not a WebAssembly module");
    let theirs = sections::split(dwarf_file)?;
    ensure!(sections::custom(&theirs, dwarf::INFO).is_some(), "it holds no DWARF");
    let ours = |their: &Section| module.sections.iter().find(|our| (our.id, our.name) == (their.id, their.name));
    let mut telling = theirs.iter().filter(|their| their.is_code() || their.name == Some(build_id::SECTION));
    ensure!(
        telling.all(|their| ours(their).is_none_or(|our| our.data == their.data)),
        "it is from another build: its code or build_id differs from the module's"
    );
    Ok(())
}

/// Updates the sections of a module or of its DWARF file, which is a copy of it.
fn follow_in(file: &[u8], map: &CodeMap, restrictions: &[Restriction]) -> Result<Vec<u8>> {
    if map.is_identity() {
        return Ok(file.to_vec());
    }
    let is_restricted = !restrictions.is_empty();
    let old = sections::split(file)?;
    // Where nothing moves, the DWARF still learns of changed variables, unless its size would shift the code.
    let mut before_code = old.iter().take_while(|section| !section.is_code());
    let keeps_dwarf = restrictions.iter().any(|restriction| matches!(restriction, Restriction::CannotUpdate(_)))
        || is_restricted && before_code.any(|section| section.name.is_some_and(dwarf::is_section));
    let mut dwarf = match keeps_dwarf {
        true => dwarf::Changes::default(),
        false => dwarf::follow(&old, map).map_err(|cause| Restriction::CannotUpdate(format!("{cause:#}")))?,
    };
    let mut output = sections::edited(file, |section| {
        Ok(match section.name {
            None if section.is_code() => Edit::Replace(map.new_code.to_vec()),
            Some(name) if dwarf::is_section(name) => dwarf.take(name),
            _ if is_restricted => Edit::Keep,
            // Engines ignore hints that they cannot read.
            Some(hints::SECTION) => hints::follow(section.data, map).map_or(Edit::Drop, Edit::Replace),
            Some(labels::SECTION) => Edit::Replace(labels::follow(section.data, map)),
            Some(build_id::SECTION) => Edit::Replace(build_id::renewed(section.data, map.new_code)),
            _ => Edit::Keep,
        })
    })?;
    dwarf.append_rest(&mut output);
    Ok(output)
}
