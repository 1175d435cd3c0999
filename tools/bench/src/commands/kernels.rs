//! `kernels`: the speedup of each kernel on each engine.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};

use crate::corpus::files::Origin;
use crate::corpus::{Selection, Suite};
use crate::engine::EngineName;
use crate::optimizer::{WasmOptO3, WasmSimdOpt};
use crate::timing::report::Report;
use crate::timing::{self, Effort, Entry, native};

#[derive(clap::Args)]
pub struct Arguments {
    /// The engines to run on
    #[arg(long, value_delimiter = ',')]
    #[arg(default_value = "v8,spidermonkey,jsc,wasmtime")]
    engine: Vec<EngineName>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    optimizer: WasmSimdOpt,
    /// Also time `wasm-opt -O3` on V8, and the C kernels compiled natively for SSE4.2
    #[arg(long)]
    peers: bool,
    /// Take fewer samples, at one code alignment
    #[arg(long)]
    quick: bool,
    /// Also write all times to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let effort = if arguments.quick { Effort::QUICK } else { Effort::NORMAL };
    let suites = arguments.selection.optimized_by(&arguments.optimizer)?;
    let mut report = Report::default();
    for &engine in &arguments.engine {
        let start = Instant::now();
        let results = timing::measure(&mut *engine.start()?, &suites, effort);
        for (entry, times) in results.with_context(|| format!("on {}", engine.title()))? {
            report.row(entry).engines.insert(engine, times);
        }
        eprintln!("{} took {:.1?}", engine.title(), start.elapsed());
    }
    if arguments.peers {
        let suites = arguments.selection.optimized_by(&WasmOptO3)?;
        measure_peers(&suites, effort, &mut report)?;
    }

    print!("{report}");
    if let Some(path) = &arguments.json {
        fs::write(path, serde_json::to_string_pretty(&report)?)?;
    }
    Ok(())
}

fn measure_peers(suites: &[Suite], effort: Effort, report: &mut Report) -> Result<()> {
    for (entry, times) in timing::measure(&mut *EngineName::V8.start()?, suites, effort)? {
        report.row(entry).wasm_opt = Some(times);
    }
    let mut in_c = Entry::all(suites);
    in_c.retain(|entry| entry.suite.origin == Origin::C);
    for (&entry, time) in in_c.iter().zip(native::measure(&in_c, effort)?) {
        report.row(entry).native = Some(time);
    }
    Ok(())
}
