//! `jobs`: whole modules at real work.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use test_support::process::stdout_of;
use test_support::tools;

use super::chart::svg;
use crate::engine::v8::Tier;
use crate::job::{Family, Job, Outcome, Preparation, Prepared};
use crate::ratio::{Build, Ratio, Times};

#[derive(clap::Args)]
pub struct Arguments {
    /// The jobs to run [default: all]
    #[arg(long, value_delimiter = ',', value_parser = Job::named)]
    job: Vec<Job>,
    /// Run the jobs of these families
    #[arg(long, value_delimiter = ',')]
    family: Vec<Family>,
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
    /// Run on JavaScriptCore, in Bun, instead of V8
    #[arg(long, conflicts_with_all = ["baseline_tier", "compile_time"])]
    jsc: bool,
    /// Draw the speedups as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    #[command(flatten)]
    preparation: Preparation,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { job: jobs, family: families, .. } = arguments;
    let is_all = jobs.is_empty() && families.is_empty();
    println!("{:<28}{:>11}{:>11}{:>9}{:>8}{:>9}", "job", "before, ms", "after, ms", "speedup", "noise", "growth");
    let mut speedups = Vec::new();
    for job in Job::all().filter(|job| is_all || jobs.contains(job) || families.contains(&job.family)) {
        speedups.push((job, measure(job, arguments).with_context(|| format!("in the job {}", job.name))?));
    }
    for members in speedups.chunk_by(|x, y| x.0.family == y.0.family) {
        let family = members[0].0.family;
        if let Some((title, mean)) = family.title().zip(Ratio::geometric_mean(members.iter().map(|member| member.1))) {
            let label = format!("geometric mean, {title} ({} of {})", members.len(), family.jobs().count());
            println!("{label:<50}{:>9.3}", mean.0);
        }
    }
    if let Some((job, speedup)) = speedups.iter().min_by(|x, y| x.1.0.total_cmp(&y.1.0)) {
        println!("{:<50}{:>9.3}", format!("worst: {}", job.name), speedup.0);
    }
    if let Some(path) = &arguments.chart {
        let bars: Vec<_> = speedups.iter().map(|(job, speedup)| (job.name, *speedup)).collect();
        fs::write(path, svg("Speedup of whole jobs", &bars))?;
    }
    Ok(())
}

/// Prints the job's rows, and gives the speedup of the whole.
fn measure(job: Job, arguments: &Arguments) -> Result<Ratio> {
    let prepared = arguments.preparation.prepare(job)?;
    let outcomes = alternate(job, &prepared, arguments)?;
    let best =
        |ms: &dyn Fn(&Outcome) -> f64| Build::best_times(outcomes.iter().map(|(build, outcome)| (*build, ms(outcome))));
    let whole = best(&|outcome| outcome.ms);
    println!("{}{:>+8.2}%", row(job.name, whole), prepared.growth()?.0);
    for part in outcomes[0].1.parts.keys() {
        println!("{}", row(&format!("  {part}"), best(&|outcome| outcome.parts[part].ms)));
    }
    Ok(whole.speedup())
}

fn row(label: &str, times: Times) -> String {
    let (Times { before, after, .. }, speedup, noise) = (times, times.speedup().0, times.noise());
    format!("{label:<28}{before:>11.2}{after:>11.2}{speedup:>9.3}{noise:>8}")
}

/// Runs the builds in turns, each time in a new process.
fn alternate(job: Job, prepared: &Prepared, arguments: &Arguments) -> Result<Vec<(Build, Outcome)>> {
    let mut outcomes: Vec<(Build, Outcome)> = Vec::new();
    for build in Build::OWN.repeat(arguments.processes.into()) {
        let outcome = run_process(job, prepared.module(build), arguments)?;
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

fn run_process(job: Job, module: &Path, arguments: &Arguments) -> Result<Outcome> {
    let tier = if arguments.baseline_tier { Tier::Baseline } else { Tier::Optimizing };
    if arguments.compile_time {
        let ms = tier.compile(tools::NODE.command()?, module)?.trim().parse()?;
        return Ok(Outcome { ms, ..Outcome::default() });
    }
    let (host, flags) = if arguments.jsc { (tools::BUN, &[][..]) } else { (tools::NODE, tier.flags()) };
    let printed =
        stdout_of(job.drive(host.command()?.args(flags).env("DO_NOT_TRACK", "1"), module, arguments.part.as_deref()))?;
    Ok(serde_json::from_str(&printed)?)
}
