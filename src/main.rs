//! The command line.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use wasm_simd_opt::{Options, Pass, Targets, optimize};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Arguments {
    input: PathBuf,
    #[arg(short, long)]
    output: PathBuf,
    #[arg(long, default_value = "all")]
    target: Targets,
    #[arg(long, value_delimiter = ',')]
    skip: Vec<Pass>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let bytes = wat::parse_file(&arguments.input)?;
    let options = Options { targets: arguments.target, skip: arguments.skip, max_growth: None };
    let optimized = optimize(&bytes, &options).with_context(|| arguments.input.display().to_string())?;
    std::fs::write(&arguments.output, &optimized.module)?;
    let report = &optimized.report;
    eprintln!(
        "{:?} skipped {:?}; {} -> {} bytes",
        report.rewrites(),
        report.skipped,
        report.bytes_before,
        report.bytes_after
    );
    Ok(())
}
