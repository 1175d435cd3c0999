//! What people call a module's functions, and where in the source its code comes from.

mod inert;
mod lines;
mod names;
mod selector;

use anyhow::Result;

pub use inert::inert;
pub use lines::SourceLine;
pub(crate) use names::Names;
pub use selector::Selector;
pub(crate) use selector::ensure_each_matches;

use crate::load::Module;
use crate::report::FunctionIndex;
use crate::{Options, component};
use lines::Lines;

/// The names and source lines of one core module. All text that it gives is inert.
pub struct Symbols<'a> {
    pub(crate) module: Module<'a>,
    pub(crate) names: Names<'a>,
    lines: Lines,
}

impl<'a> Symbols<'a> {
    /// For each core module of `bytes`, in the order of `Report::core_modules`.
    pub fn of_each(bytes: &'a [u8], options: &Options) -> Result<Vec<Symbols<'a>>> {
        let [source_map, dwarf] =
            [&options.source_map, &options.separate_dwarf].map(|file| file.as_ref().map(|file| &file.contents[..]));
        component::core_modules(bytes)?.into_iter().map(|module| Symbols::of(module, source_map, dwarf)).collect()
    }

    pub(crate) fn of(bytes: &'a [u8], source_map: Option<&[u8]>, dwarf: Option<&[u8]>) -> Result<Symbols<'a>> {
        let module = Module::parse(bytes)?;
        Ok(Symbols { names: Names::of(&module), lines: Lines::of(&module, source_map, dwarf), module })
    }

    /// Demangled.
    pub fn name(&self, function: FunctionIndex) -> Option<String> {
        self.names.readable(function)
    }

    /// Where the function starts.
    pub fn source(&self, function: FunctionIndex) -> Option<SourceLine<'_>> {
        self.lines.first_in(self.module.body(function)?.range())
    }

    /// Where the instruction at `offset` in the function's body comes from.
    pub(crate) fn source_at(&self, function: FunctionIndex, offset: u32) -> Option<SourceLine<'_>> {
        let start = self.module.body(function)?.range().start;
        self.lines.last_in(start..start + offset as usize + 1)
    }

    /// All that is known of the function, on one line.
    pub fn title(&self, function: FunctionIndex) -> String {
        let name = self.name(function).map(|name| format!(" {name}")).unwrap_or_default();
        let source = self.source(function).map(|source| format!(" at {source}")).unwrap_or_default();
        format!("function {}{name}{source}", function.0)
    }
}
