//! Our own kernels, as written by hand and as five compilers build them.

use std::path::Path;

use anyhow::{Result, ensure};
use wasm_simd_opt::{Options, optimize};

use crate::contract::check_on_every_target;
use crate::files::check_each;

const CALLS_PER_FUNCTION: usize = 120;

fn check(path: &Path) -> Result<()> {
    let module = wat::parse_file(path)?;
    ensure!(!optimize(&module, &Options::default())?.report.changed.is_empty(), "nothing improved");
    check_on_every_target(&module, CALLS_PER_FUNCTION)
}

#[test]
fn written_kernels_keep_the_contract() -> Result<()> {
    check_each("corpus", check)
}

#[test]
fn compiled_kernels_keep_the_contract() -> Result<()> {
    check_each("corpus/kernels/modules", check)
}
