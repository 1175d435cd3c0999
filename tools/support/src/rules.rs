//! The kinds of rewrite that tests must see.

use wasm_simd_opt::rules::{RULES, WIDEN_LOOP};

pub fn rule_names() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|rule| rule.name).chain([WIDEN_LOOP])
}
