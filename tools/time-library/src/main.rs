//! `time-library MODULE` prints the seconds that the library's first call takes.
//!
//! This is no part of the benchmark's binary, so that a release build of it needs no engine.

use std::hint::black_box;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result};
use wasm_simd_opt::{Options, optimize};

fn main() -> Result<()> {
    let module = fs::read(env::args_os().nth(1).context("usage: time-library MODULE")?)?;
    let start = Instant::now();
    black_box(optimize(&module, &Options::default())?.module);
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}
