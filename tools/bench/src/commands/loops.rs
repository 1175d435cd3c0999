//! `loops`: a job's hottest loops, and what the optimizer made of them.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;
use test_support::process::stdout_of;
use wasm_simd_opt::{Options, Symbols};

use crate::hot_loops::{Place, Samples};
use crate::job::{Job, Preparation};
use crate::optimizer::Optimizer;
use crate::ratio::{Build, Percent, Ratio};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_parser = Job::named)]
    job: Job,
    /// Only the parts of the job whose name matches
    #[arg(long, value_name = "REGEX")]
    part: Option<String>,
    /// How many loops to list
    #[arg(long, default_value_t = 20)]
    top: usize,
    /// List the loops of the output, which hold the time that remains
    #[arg(long)]
    remaining: bool,
    /// Also print what the optimizer explains of the listed functions
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    preparation: Preparation,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let prepared = arguments.preparation.prepare(arguments.job)?;
    let record = |build| Samples::record(arguments.job, prepared.module(build), arguments.part.as_deref());
    let (before, after) = (record(Build::Before)?, record(Build::After)?);
    let listed = if arguments.remaining { &after } else { &before };
    let mut hottest: Vec<(Place, usize)> = listed.0.clone().into_iter().collect();
    hottest.sort_by_key(|&(_, count)| Reverse(count));
    hottest.truncate(arguments.top);

    let input = fs::read(prepared.module(Build::Before))?;
    let symbols = &Symbols::of_each(&input, &Options::default())?[0];
    let share = |count: usize| Percent(100.0 * count as f64 / listed.total() as f64);
    let speedup = |before: usize, after: usize| Ratio(before as f64 / after as f64);
    println!(" share   loop at  depth  instructions  SIMD  function's speedup  function");
    for &(Place { function, innermost }, count) in &hottest {
        let place = innermost.map_or(format!("{:>8}", "no loop"), |at| {
            format!("{:>#8x}{:>7}{:>14}{:>6}", at.offset, at.depth, at.instructions, at.simd_instructions)
        });
        let speedup = speedup(before.in_function(function), after.in_function(function));
        let name = symbols.name(function).unwrap_or_default();
        println!("{:>6}  {place:<35}{speedup:>20}  {} {name}", share(count), function.0);
    }
    let (covered, whole) =
        (share(hottest.iter().map(|(_, count)| count).sum()), speedup(before.total(), after.total()));
    println!("{covered:>6}  of {} samples in the module, whose speedup is {whole}", listed.total());

    if arguments.explain {
        let functions: BTreeSet<_> = hottest.iter().map(|(place, _)| place.function).collect();
        let mut command = prepared.optimizer.program()?;
        command.args(functions.iter().map(|function| format!("--explain={}", function.0)));
        print!("\n{}", stdout_of(command.arg(prepared.module(Build::Before)))?);
    }
    Ok(())
}
