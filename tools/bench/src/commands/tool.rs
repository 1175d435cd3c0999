//! `tool`: the optimizer's own time and memory, against what `wasm-opt` needs to read and write.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use test_support::process::stdout_of;
use test_support::published::Published;
use test_support::tools;

use crate::optimizer::{NpmPackage, Optimizer, WasmOptReadAndWrite, WasmSimdOpt};
use crate::ratio::Ratio;
use crate::release;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only these modules of corpus/published.tsv
    #[arg(long, value_delimiter = ',', value_parser = Published::named)]
    module: Vec<Published>,
    /// How many runs to take the best of
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    #[command(flatten)]
    optimizer: WasmSimdOpt,
}

#[derive(Clone, Copy)]
struct Usage {
    time: Duration,
    peak_kibibytes: u64,
}

impl Usage {
    const UNKNOWN: Self = Self { time: Duration::MAX, peak_kibibytes: 0 };

    /// Keeps the least time and the most memory.
    fn add_run(&mut self, optimizer: &dyn Optimizer, module: &Path) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let peak = scratch.path().join("peak");
        let command = optimizer.command(module, &scratch.path().join("out.wasm"))?;
        let mut time = tools::GNU_TIME.command()?;
        time.args(["--format=%M", "--output"]).arg(&peak);
        time.arg(command.get_program()).args(command.get_args());
        let start = Instant::now();
        stdout_of(&mut time)?;
        self.time = self.time.min(start.elapsed());
        let kibibytes = fs::read_to_string(peak)?.trim().parse()?;
        self.peak_kibibytes = self.peak_kibibytes.max(kibibytes);
        Ok(())
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut modules = arguments.module.clone();
    if modules.is_empty() {
        modules.extend(Published::all());
    }
    let package = NpmPackage::build(&arguments.optimizer)?;
    print_row(
        "module",
        ["wasm-opt, ms", "CLI, ms", "speedup", "library, ms", "speedup", "wasm-opt, MiB", "CLI, MiB", "npm, ms"],
    );
    for module in modules {
        let path = module.fetch()?;
        let [mut peer, mut cli, mut npm] = [Usage::UNKNOWN; 3];
        let mut library = Duration::MAX;
        for _ in 0..arguments.runs {
            peer.add_run(&WasmOptReadAndWrite, &path)?;
            cli.add_run(&arguments.optimizer, &path)?;
            npm.add_run(&package, &path)?;
            library = library.min(time_library(&path)?);
        }
        print_row(
            module.name,
            [
                peer.time.as_millis().to_string(),
                cli.time.as_millis().to_string(),
                Ratio(peer.time.div_duration_f64(cli.time)).to_string(),
                library.as_millis().to_string(),
                Ratio(peer.time.div_duration_f64(library)).to_string(),
                (peer.peak_kibibytes / 1024).to_string(),
                (cli.peak_kibibytes / 1024).to_string(),
                npm.time.as_millis().to_string(),
            ],
        );
    }
    Ok(())
}

fn time_library(module: &Path) -> Result<Duration> {
    let seconds = stdout_of(Command::new(release::build("time-library")?).arg(module))?;
    Ok(Duration::from_secs_f64(seconds.trim().parse()?))
}

fn print_row(label: &str, cells: [impl std::fmt::Display; 8]) {
    println!("{label:<18}{}", cells.map(|cell| format!("{cell:>14}")).concat());
}
