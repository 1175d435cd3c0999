//! Reaches the core modules inside a component.

use anyhow::{Context, Result, ensure};
use wasm_encoder::ComponentSectionId;
use wasmparser::{Parser, Validator};

use crate::load::ACCEPTED;
use crate::sections::{self, Edit};

/// Far more than any composition has, and little enough for the stack.
const DEEPEST_NESTING: usize = 100;

type EditModule<'a, 'b> = &'b mut dyn FnMut(&'a [u8]) -> Result<Edit>;

/// Validates `component`, and applies `edit` to each core module in it, in the order of the file.
pub fn map_core_modules<'a>(component: &'a [u8], edit: EditModule<'a, '_>) -> Result<Vec<u8>> {
    Validator::new_with_features(ACCEPTED).validate_all(component)?;
    map_nested(component, 0, edit)
}

fn map_nested<'a>(component: &'a [u8], depth: usize, edit: EditModule<'a, '_>) -> Result<Vec<u8>> {
    ensure!(depth <= DEEPEST_NESTING, "components are nested more than {DEEPEST_NESTING} deep");
    sections::edited(component, |section| {
        if section.id == u8::from(ComponentSectionId::CoreModule) {
            edit(section.data).with_context(|| format!("in the core module at offset {:#x}", section.contents.start))
        } else if section.id == u8::from(ComponentSectionId::Component) {
            map_nested(section.data, depth + 1, edit).map(Edit::Replace)
        } else {
            Ok(Edit::Keep)
        }
    })
}

/// The core modules of a component, or else `bytes` themselves.
pub fn core_modules(bytes: &[u8]) -> Result<Vec<&[u8]>> {
    if !Parser::is_component(bytes) {
        return Ok(vec![bytes]);
    }
    let mut modules = Vec::new();
    map_core_modules(bytes, &mut |module| {
        modules.push(module);
        Ok(Edit::Keep)
    })?;
    Ok(modules)
}
