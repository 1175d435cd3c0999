//! Keeps true whatever refers to places in the code: DWARF, source maps, annotations and label names.

mod annotations;
mod build_id;
pub mod companions;
pub mod dwarf;
mod labels;
mod links;
mod map;
pub mod seals;
pub mod source_map;
mod text;

use anyhow::{Context, Result, ensure};

pub use text::to_text;

use crate::load::Module;
use crate::pipeline::Outcomes;
use crate::report::Restriction;
use crate::sections::{self, Edit, Section};
use crate::{DebugFile, Link, Optimized, Options};
use map::CodeMap;
use source_map::SourceMap;

fn is_unknown_annotation(section: &Section) -> bool {
    section.name.is_some_and(|name| annotations::is_section(name) && !annotations::can_follow(name, section.data))
}

/// Whether the section is one that `Options::drop_debug_info` is for.
fn is_debug_info(section: &Section) -> bool {
    is_unknown_annotation(section)
        || section.name.is_some_and(|name| dwarf::is_section(name) || [links::SOURCE_MAP, links::DWARF].contains(&name))
}

/// The file that was given for the section, if that links to one.
fn given_for<'a>(section: &Section, options: &'a Options) -> Option<&'a DebugFile> {
    let file = match section.name {
        Some(links::SOURCE_MAP) => options.source_map.as_ref(),
        Some(links::DWARF) => options.separate_dwarf.as_ref(),
        _ => None,
    };
    // A file in the section itself stays another one, unless it makes way for a URL.
    file.filter(|file| matches!(file.link, Link::Url(_)) || !links::is_inline(section))
}

/// The source map that the module holds in a `data:` URL.
pub fn inline_source_map(module: &Module) -> Option<Result<SourceMap>> {
    let section = module.custom_section(links::SOURCE_MAP).filter(|section| links::is_inline(section))?;
    Some(links::inline_file(section).and_then(|json| companions::source_map_of(module, &json)))
}

/// Whether `follow` has anything to do.
pub fn are_held(module: &Module, options: &Options) -> bool {
    let holds = |section: &Section| match section.name {
        Some(labels::SECTION) => labels::are_named(section.data),
        Some(name) => is_debug_info(section) || annotations::is_section(name) || name == build_id::SECTION,
        None => false,
    };
    options.source_map.is_some() || options.separate_dwarf.is_some() || module.sections.iter().any(holds)
}

/// What shows to be out of reach before anything is rewritten.
pub fn restrictions(module: &Module, options: &Options) -> Vec<Restriction> {
    if options.drop_debug_info || !options.enable_simd && !module.bodies.iter().any(|body| body.mentions_vectors) {
        return Vec::new();
    }
    let of_section = |section: &Section| match section.name? {
        _ if given_for(section, options).is_some() => None,
        links::SOURCE_MAP if links::is_inline(section) => {
            ensure_inline_can_follow(module, section).context("the source map in the module").err().map(cannot_update)
        }
        links::DWARF if links::is_inline(section) => Some(Restriction::CannotUpdate("it is in a data: URL".to_owned())),
        links::SOURCE_MAP => Some(Restriction::SourceMap),
        links::DWARF => Some(Restriction::SeparateDwarf),
        name => is_unknown_annotation(section).then(|| Restriction::CannotUpdate(format!("unknown section {name:?}"))),
    };
    let of_map = |file: &DebugFile| {
        let can_follow = SourceMap::parse(&file.contents).and_then(|map| ensure_can_follow(&map));
        can_follow.context("the source map").err().map(cannot_update)
    };
    module.sections.iter().filter_map(of_section).chain(options.source_map.as_ref().and_then(of_map)).collect()
}

fn cannot_update(cause: anyhow::Error) -> Restriction {
    Restriction::CannotUpdate(format!("{cause:#}"))
}

fn ensure_can_follow(map: &SourceMap) -> Result<()> {
    map.immovable_field()
        .map_or(Ok(()), |name| Err(anyhow::anyhow!("its field {name:?} has offsets in a draft format")))
}

fn ensure_inline_can_follow(module: &Module, section: &Section) -> Result<()> {
    let is_before_code = sections::code(&module.sections).is_some_and(|code| section.whole.start < code.whole.start);
    ensure!(!is_before_code, "it stands before the code, which would move with its size");
    inline_source_map(module).map_or(Ok(()), |map| ensure_can_follow(&map?))
}

/// Brings `optimized`, in which only the code has changed so far, in line with that code.
/// Fails with a `Restriction` if the DWARF cannot follow.
pub fn follow(module: &Module, outcomes: &Outcomes, options: &Options, optimized: &mut Optimized) -> Result<()> {
    let mut output = std::mem::take(&mut optimized.module);
    if options.drop_debug_info {
        output = sections::edited(&output, |section| {
            Ok(if is_debug_info(section) && given_for(section, options).is_none() { Edit::Drop } else { Edit::Keep })
        })?;
    }
    let map = CodeMap::new(module, outcomes, &output)?;
    let restrictions = &optimized.report.restrictions;
    if let Some(DebugFile { contents, .. }) = &options.separate_dwarf {
        optimized.separate_dwarf = Some(follow_in(contents, &map, restrictions)?);
    }
    let mut output = follow_in(&output, &map, restrictions)?;
    for (name, file) in [(links::SOURCE_MAP, &options.source_map), (links::DWARF, &options.separate_dwarf)] {
        if let Some(file) = file {
            output = links::relinked(output, name, &file.link)?;
        }
    }
    let new = sections::split(&output)?;
    if let Some(DebugFile { contents, .. }) = &options.source_map {
        let followed = SourceMap::parse(contents)?.followed(&map, &module.sections, &new)?;
        optimized.source_map = Some(followed.unwrap_or_else(|| contents.clone()));
    }
    let [old_link, new_link] = [&module.sections, &new].map(|all| Some(sections::custom(all, links::SOURCE_MAP)?.data));
    if old_link == new_link
        && let Some(Ok(inline)) = inline_source_map(module)
        && let Some(json) = inline.followed(&map, &module.sections, &new)?
    {
        output = links::relinked(output, links::SOURCE_MAP, &links::inline_json(&json))?;
    }
    optimized.module = output;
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
        false => dwarf::follow(&old, map).map_err(cannot_update)?,
    };
    let mut output = sections::edited(file, |section| {
        Ok(match section.name {
            None if section.is_code() => Edit::Replace(map.new_code.to_vec()),
            Some(name) if dwarf::is_section(name) => dwarf.take(name),
            _ if is_restricted => Edit::Keep,
            // Engines ignore hints that they cannot read.
            Some(name) if annotations::can_follow(name, section.data) => {
                annotations::follow(section.data, map).map_or(Edit::Drop, Edit::Replace)
            }
            Some(labels::SECTION) => Edit::Replace(labels::follow(section.data, map)),
            Some(build_id::SECTION) => Edit::Replace(build_id::renewed(section.data, map.new_code)),
            _ => Edit::Keep,
        })
    })?;
    dwarf.append_rest(&mut output);
    Ok(output)
}
