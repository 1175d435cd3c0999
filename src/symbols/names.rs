//! The names of functions, from the name section and the exports.

use std::collections::{BTreeMap, BTreeSet};

use wasm_encoder::SectionId;
use wasmparser::{BinaryReader, ExportSectionReader, ExternalKind, Name, NameSectionReader};

use super::{Selector, inert};
use crate::load::Module;
use crate::report::FunctionIndex;

/// For each function with a body, its names. That of the name section is first.
pub struct Names<'a>(BTreeMap<FunctionIndex, Vec<&'a str>>);

impl<'a> Names<'a> {
    /// A name section counts as far as it can be read, as it does for engines.
    pub fn of(module: &Module<'a>) -> Names<'a> {
        let data = module.custom_section("name").map_or(&[][..], |section| section.data);
        let declared = NameSectionReader::new(BinaryReader::new(data, 0))
            .map_while(Result::ok)
            .filter_map(|names| if let Name::Function(names) = names { Some(names) } else { None })
            .flat_map(|names| names.into_iter().map_while(Result::ok))
            .map(|naming| (naming.index, naming.name));
        let exported = (module.sections.iter())
            .filter(|section| section.id == u8::from(SectionId::Export))
            .flat_map(|section| ExportSectionReader::new(BinaryReader::new(section.data, 0)))
            .flat_map(|exports| exports.into_iter().map_while(Result::ok))
            .filter(|export| export.kind == ExternalKind::Func)
            .map(|export| (export.index, export.name));
        let mut all: BTreeMap<_, _> = module.bodies.iter().map(|body| (body.index(), Vec::new())).collect();
        for (index, name) in declared.chain(exported) {
            all.entry(FunctionIndex(index)).and_modify(|names| names.push(name));
        }
        Names(all)
    }

    /// Every name as the module spells it, in the order of the functions.
    pub fn raw(&self) -> impl Iterator<Item = (FunctionIndex, &'a str)> {
        self.0.iter().flat_map(|(&index, names)| names.iter().map(move |&name| (index, name)))
    }

    pub fn readable(&self, function: FunctionIndex) -> Option<String> {
        self.0.get(&function)?.first().map(|name| readable(name))
    }

    pub fn matching(&self, selectors: &[Selector]) -> BTreeSet<FunctionIndex> {
        let matches = |index: &FunctionIndex, names: &[&str]| {
            selectors.iter().any(|selector| match selector {
                Selector::Indices(range) => range.contains(&index.0),
                Selector::Name(wanted) => {
                    let with_hash = |name: &str| rustc_demangle::demangle(name).to_string();
                    let is_for = |full: String| is_short_for(wanted, &full);
                    names.iter().any(|name| name == wanted || is_for(readable(name)) || is_for(with_hash(name)))
                }
            })
        };
        self.0.iter().filter(|(index, names)| matches(index, names)).map(|(&index, _)| index).collect()
    }
}

fn readable(name: &str) -> String {
    let as_rust = rustc_demangle::try_demangle(name).ok().map(|symbol| format!("{symbol:#}"));
    // Without the prefix, a C function named `f` would be read as the type `float`.
    let as_cpp = || name.starts_with("_Z").then(|| cpp_demangle::Symbol::new(name).ok()?.demangle().ok())?;
    inert(as_rust.or_else(as_cpp).as_deref().unwrap_or(name))
}

/// Whether `short` is `full`, perhaps without its result type, outer namespaces, parameters or hash.
fn is_short_for(short: &str, full: &str) -> bool {
    full.match_indices(short).any(|(start, _)| {
        let (before, after) = (&full[..start], &full[start + short.len()..]);
        let is_hash = |rest: &str| rest.len() == 16 && rest.bytes().all(|digit| digit.is_ascii_hexdigit());
        (before.is_empty() || before.ends_with("::") || before.ends_with(' '))
            && !before.contains('(')
            && (after.is_empty() || after.starts_with(['(', '<']) || after.strip_prefix("::h").is_some_and(is_hash))
            || before.ends_with("(anonymous namespace)::") && after.starts_with(['(', '<'])
    })
}
