//! Reaches the core modules inside a component.

use anyhow::{Context, Result, ensure};
use wasm_encoder::ComponentSectionId;
use wasmparser::{Parser, Validator};

use crate::load::ACCEPTED;
use crate::sections::{self, Edit, Section};

/// Far more than any composition has, and little enough for the stack.
const DEEPEST_NESTING: usize = 100;

/// It gets a section, and the custom sections of each component around that.
type EditSection<'a, 'b> = &'b mut dyn FnMut(&Section<'a>, &[Vec<Section<'a>>]) -> Result<Edit>;

/// Validates `component`, and applies `edit` to the sections of it and of those in it, in the order of the file.
pub fn edited<'a>(component: &'a [u8], edit: EditSection<'a, '_>) -> Result<Vec<u8>> {
    Validator::new_with_features(ACCEPTED).validate_all(component)?;
    edited_inside(component, &mut Vec::new(), edit)
}

fn edited_inside<'a>(
    component: &'a [u8],
    around: &mut Vec<Vec<Section<'a>>>,
    edit: EditSection<'a, '_>,
) -> Result<Vec<u8>> {
    ensure!(around.len() <= DEEPEST_NESTING, "components are nested more than {DEEPEST_NESTING} deep");
    around.push(sections::split(component)?.into_iter().filter(|section| section.name.is_some()).collect());
    let output = sections::edited(component, |section| {
        if section.id == u8::from(ComponentSectionId::Component) {
            return edited_inside(section.data, around, edit).map(Edit::Replace);
        }
        edit(section, around).with_context(|| format!("in the core module at offset {:#x}", section.contents.start))
    });
    around.pop();
    output
}

/// The module, if that is what this section of a component holds.
pub fn core_module<'a>(section: &Section<'a>) -> Option<&'a [u8]> {
    (section.id == u8::from(ComponentSectionId::CoreModule)).then_some(section.data)
}

/// The core modules of a component, or else `bytes` themselves.
pub fn core_modules(bytes: &[u8]) -> Result<Vec<&[u8]>> {
    if !Parser::is_component(bytes) {
        return Ok(vec![bytes]);
    }
    let mut modules = Vec::new();
    edited(bytes, &mut |section, _| {
        modules.extend(core_module(section));
        Ok(Edit::Keep)
    })?;
    Ok(modules)
}
