//! `jobs`: published modules at real work on V8, through the drivers in `tools/bench/workloads`.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use serde::Deserialize;
use tempfile::NamedTempFile;
use test_support::process::stdout_of;
use test_support::published::Published;
use test_support::repository::in_repository;

use crate::engine::v8::Tier;
use crate::optimizer::{Optimizer, WasmSimdOpt};
use crate::ratio::{Build, Ratio, Times};
use crate::tools;

const HEADLINE_JOBS: [&str; 7] = ["argon2", "ffmpeg", "ort117", "rapier3d", "tesseract", "tfjs", "webp-enc"];

/// Outside the mean: the first repeats the work of ort117, and the second is timed on threads.
const FURTHER_JOBS: [&str; 2] = ["ort117-jsep", "vips-jxl"];

#[derive(clap::Args)]
pub struct Arguments {
    /// The jobs to run [default: all]
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(all_jobs()))]
    job: Vec<String>,
    /// Only the parts of a job whose name matches
    #[arg(long, value_name = "REGEX", requires = "job")]
    part: Option<String>,
    /// How many processes each of before, after and the control gets
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    processes: u8,
    /// Use only V8's baseline compiler, Liftoff
    #[arg(long)]
    baseline_tier: bool,
    /// Time the compilation of the whole module instead of the job
    #[arg(long)]
    compile_time: bool,
    #[command(flatten)]
    optimizer: WasmSimdOpt,
}

/// What one process reports.
#[derive(Default, Deserialize)]
struct Outcome {
    ms: f64,
    digest: String,
    #[serde(default)]
    parts: BTreeMap<String, Outcome>,
}

fn all_jobs() -> impl Iterator<Item = &'static str> {
    HEADLINE_JOBS.into_iter().chain(FURTHER_JOBS)
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let workloads = in_repository("tools/bench/workloads");
    stdout_of(Command::new("npm").arg("install").current_dir(workloads))?;
    println!("{:<28}{:>11}{:>11}{:>9}{:>8}", "job", "before, ms", "after, ms", "speedup", "noise");
    let is_selected = |job: &&str| arguments.job.is_empty() || arguments.job.iter().any(|name| name == job);
    let mut speedups = Vec::new();
    for job in all_jobs().filter(is_selected) {
        let outcomes = alternate(job, arguments).with_context(|| format!("in the job {job}"))?;
        let best = |ms: &dyn Fn(&Outcome) -> f64| {
            Build::best_times(outcomes.iter().map(|(build, outcome)| (*build, ms(outcome))))
        };
        let whole = best(&|outcome| outcome.ms);
        print_row(job, whole);
        for part in outcomes[0].1.parts.keys() {
            print_row(&format!("  {part}"), best(&|outcome| outcome.parts[part].ms));
        }
        if HEADLINE_JOBS.contains(&job) {
            speedups.push(whole.speedup());
        }
    }
    let label = format!("geometric mean of {} of the {}", speedups.len(), HEADLINE_JOBS.len());
    if let Some(mean) = Ratio::geometric_mean(speedups) {
        println!("{label:<50}{:>9.3}", mean.0);
    }
    Ok(())
}

fn print_row(label: &str, times: Times) {
    let (Times { before, after, .. }, speedup, noise) = (times, times.speedup().0, times.noise());
    println!("{label:<28}{before:>11.2}{after:>11.2}{speedup:>9.3}{noise:>8}");
}

/// Runs the builds in turns, each time in a new process.
fn alternate(job: &str, arguments: &Arguments) -> Result<Vec<(Build, Outcome)>> {
    let before = Published::named(job)?.fetch()?;
    let after = NamedTempFile::with_suffix(".wasm")?;
    stdout_of(&mut arguments.optimizer.command(&before, after.path())?)?;
    let mut outcomes: Vec<(Build, Outcome)> = Vec::new();
    for build in Build::ALL.repeat(arguments.processes.into()) {
        let outcome = run_process(job, build.choose(&before, after.path()), arguments)?;
        if let Some((_, first)) = outcomes.first() {
            let differs = |part: &&String| first.parts[*part].digest != outcome.parts[*part].digest;
            let parts: Vec<&String> = first.parts.keys().filter(differs).collect();
            ensure!(
                outcome.digest == first.digest,
                "the output of the build {build:?} differs, in the parts {parts:?}"
            );
        }
        outcomes.push((build, outcome));
    }
    Ok(outcomes)
}

fn run_process(job: &str, module: &Path, arguments: &Arguments) -> Result<Outcome> {
    let tier = if arguments.baseline_tier { Tier::Baseline } else { Tier::Optimizing };
    let mut node = tools::NODE.command()?;
    if arguments.compile_time {
        let ms = tier.compile(node, module)?.trim().parse()?;
        return Ok(Outcome { ms, ..Outcome::default() });
    }
    node.args(tier.flags())
        .arg(in_repository(&format!("tools/bench/workloads/{job}.mjs")))
        .arg(module)
        .envs(arguments.part.iter().map(|pattern| ("ONLY", pattern)));
    Ok(serde_json::from_str(&stdout_of(&mut node)?)?)
}
