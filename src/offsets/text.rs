//! The text format. It has no offsets, and assembling it gives other bytes, so whatever rests on those is left out.

use anyhow::Result;
use wasmparser::{Operator, Parser};

use super::{annotations, is_debug_info, labels, seals};
use crate::component;
use crate::load::Module;
use crate::report::FunctionIndex;
use crate::sections::{self, Edit};

/// Prints a module or a component as text that assembles to the same code. Debug info, signatures and relocations
/// would not be true of that, and are left out.
///
/// # Errors
///
/// If `bytes` are invalid.
pub fn to_text(bytes: &[u8]) -> Result<String> {
    let printable = match Parser::is_component(bytes) {
        false => printable(bytes)?,
        true => component::edited(bytes, &mut |section, _| match component::core_module(section) {
            Some(module) => printable(module).map(Edit::Replace),
            None => Ok(seals::of_section(section).map_or(Edit::Keep, |_| Edit::Drop)),
        })?,
    };
    wasmprinter::print_bytes(printable)
}

fn printable(bytes: &[u8]) -> Result<Vec<u8>> {
    let module = Module::parse(bytes)?;
    // After a `delegate`, wasmprinter gives branches the names of the wrong labels.
    let delegates = |function: FunctionIndex| {
        let operators = module.body(function).and_then(|body| body.reader.get_operators_reader().ok());
        operators.into_iter().flatten().map_while(Result::ok).any(|it| matches!(it, Operator::Delegate { .. }))
    };
    sections::edited(bytes, |section| {
        Ok(match section.name {
            _ if is_debug_info(section) || seals::of_section(section).is_some() => Edit::Drop,
            // These are printed at their branches.
            Some(annotations::BRANCH_HINTS) => Edit::Keep,
            Some(name) if annotations::is_section(name) => {
                Edit::Replace(annotations::of_whole_functions(section.data)?)
            }
            Some(labels::SECTION) => Edit::Replace(labels::without(section.data, delegates)),
            // Its symbols are of no use without the relocations.
            Some("linking") => Edit::Drop,
            _ => Edit::Keep,
        })
    })
}
