//! The kinds of rewrite that tests must see.

use wasm_simd_opt::known::EXPANSION_KINDS;
use wasm_simd_opt::loops::{COPY_KINDS, REORDER};
use wasm_simd_opt::rules::RULES;

pub fn rule_names() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|rule| rule.name).chain(EXPANSION_KINDS).chain(COPY_KINDS).chain([REORDER])
}
