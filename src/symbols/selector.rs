//! How a user names functions.

use std::fmt;
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};

use super::Names;
use crate::component;
use crate::load::Module;

/// Some functions of a module. Converts from `12`, `100-199` or a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selector {
    /// By index, imports included.
    Indices(RangeInclusive<u32>),
    /// By name or export, mangled or not. Outer namespaces and parameters may be left out.
    Name(String),
}

impl From<&str> for Selector {
    fn from(text: &str) -> Selector {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (first.parse(), last.parse()) {
            (Ok(first), Ok(last)) => Selector::Indices(first..=last),
            _ => Selector::Name(text.to_owned()),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Selector::Indices(range) if range.start() == range.end() => write!(f, "the index {}", range.start()),
            Selector::Indices(range) => write!(f, "an index from {} to {}", range.start(), range.end()),
            Selector::Name(name) => write!(f, "the name {name:?}"),
        }
    }
}

/// A misspelled name must not pass for a function with nothing to gain.
pub fn ensure_each_matches(selectors: &[Selector], bytes: &[u8]) -> Result<()> {
    if selectors.is_empty() {
        return Ok(());
    }
    let modules = component::core_modules(bytes)?.into_iter();
    let names = modules.map(|module| Ok(Names::of(&Module::parse(module)?))).collect::<Result<Vec<_>>>()?;
    for selector in selectors {
        let matches = |names: &Names| !names.matching(std::slice::from_ref(selector)).is_empty();
        ensure!(names.iter().any(matches), "no function that is defined here has {selector}");
    }
    Ok(())
}
