//! Our own kernels, as written by hand and as five compilers build them.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use wasm_simd_opt::{Options, optimize};

use crate::contract::{check_on_every_target, unlimited_growth};
use crate::files::check_each;

const CALLS_PER_FUNCTION: usize = 120;

fn check(path: &Path, options: &Options) -> Result<()> {
    let module = wat::parse_file(path)?;
    let by_default = Options { max_growth: None, ..options.clone() };
    ensure!(!optimize(&module, &by_default)?.report.changed.is_empty(), "nothing improved");
    check_on_every_target(&module, options, CALLS_PER_FUNCTION)
}

#[test]
fn written_kernels_keep_the_contract() -> Result<()> {
    check_each("corpus", |path| check(path, &unlimited_growth()))
}

#[test]
fn compiled_kernels_keep_the_contract() -> Result<()> {
    check_each("corpus/kernels/modules", |path| check(path, &unlimited_growth()))
}

#[test]
fn kernels_built_for_size_keep_the_contract() -> Result<()> {
    check_each("corpus/kernels/modules/small", |path| check(path, &Options { enable_simd: true, ..unlimited_growth() }))
}

#[test]
fn kernels_built_without_simd_get_it_only_when_it_is_enabled() -> Result<()> {
    check_each("corpus/kernels/modules/plain", |path| {
        let module = fs::read(path)?;
        let as_it_is = optimize(&module, &unlimited_growth())?;
        ensure!(
            as_it_is.module == module && as_it_is.report.lacks_simd,
            "it changed, or the report does not say why not"
        );
        check(path, &Options { enable_simd: true, ..unlimited_growth() })
    })
}
