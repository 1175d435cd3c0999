//! Optimizes random modules and compares them before and after: `cargo stress --help`.

mod campaign;
mod clang;
mod generator;
mod minimize;
mod program;
#[cfg(test)]
mod quick;
mod smith;
mod tree;
mod trial;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::{Parser, ValueEnum};
use rayon::prelude::*;
use test_support::differential::Seed;

use campaign::{Sample, Source, Tally};
use trial::{Fault, FaultKind};

/// Optimizes random modules, and checks that they behave as before.
#[derive(Parser)]
#[command(name = "cargo stress")]
struct Arguments {
    /// Stop after this many functions
    #[arg(long, default_value_t = 100_000)]
    functions: usize,
    /// Stop after this long, if that comes first
    #[arg(long)]
    seconds: Option<u64>,
    /// The first module's seed; the others count up from it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[arg(long, default_value = "shapes")]
    source: Source,
    /// Kinds of fault not to look for
    #[arg(long, value_delimiter = ',')]
    ignore: Vec<FaultKind>,
    /// How many faults of each kind to minimize and save
    #[arg(long, default_value_t = 3)]
    keep: usize,
    /// Where to save them. Once one is fixed, move it to snapshots/regressions
    #[arg(long, default_value = "target/findings")]
    findings: PathBuf,
    /// Print the first module and stop
    #[arg(long)]
    print: bool,
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    let sample = |seed| Sample { source: arguments.source, seed: Seed(seed) };
    if arguments.print {
        println!("{}", sample(arguments.seed).text()?);
        return Ok(ExitCode::SUCCESS);
    }
    let mut sought = FaultKind::value_variants().to_vec();
    sought.retain(|kind| !arguments.ignore.contains(kind));
    let (start, limit) = (Instant::now(), arguments.seconds.map_or(Duration::MAX, Duration::from_secs));
    let progress = Mutex::new((Tally::default(), Vec::<(Sample, Fault)>::new()));
    let lock = || progress.lock().expect("no thread panics while it counts");
    let seeds = (arguments.seed..).take_while(|_| start.elapsed() < limit && lock().0.functions < arguments.functions);
    seeds.map(sample).par_bridge().try_for_each(|sample| {
        let (tally, faults) = sample.run(&sought)?;
        let (total, kept) = &mut *lock();
        total.add(tally);
        for fault in faults {
            if fault.kind <= FaultKind::Failure {
                eprintln!("{sample}: {fault}");
            }
            let alike: Vec<_> = kept.iter().filter(|(_, other)| other.kind == fault.kind).collect();
            if alike.len() < arguments.keep && alike.iter().all(|(_, other)| other.details != fault.details) {
                kept.push((sample, fault));
            }
        }
        anyhow::Ok(())
    })?;
    let (tally, kept) = std::mem::take(&mut *lock());
    println!("{tally}\nin {:.0?}", start.elapsed());
    // Each panic has been shown once, and would come again at every step.
    std::panic::set_hook(Box::new(|_| {}));
    kept.par_iter().try_for_each(|(sample, fault)| {
        let function = fault.function.as_deref().unwrap_or("module").replace(' ', "-");
        let path = arguments.findings.join(format!("{:?}-{sample}-{function}.wat", fault.kind).to_lowercase());
        fs::create_dir_all(&arguments.findings)?;
        fs::write(&path, sample.minimized(fault)?)?;
        println!("saved {}", path.display());
        anyhow::Ok(())
    })?;
    Ok(if tally.faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
