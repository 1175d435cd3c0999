//! `cargo prove`: proves the optimizer's rewrites and analysis rules, with Z3.

mod checks;
mod goals;
mod logic;
mod tally;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use wasm_simd_opt::{Options, Targets};

use logic::decide::{Decider, Decision};

/// Proves that each rewrite keeps the bits that are read. Needs z3 on PATH.
///
/// Fails on a counterexample. What the solver cannot decide is listed, and fails past a ceiling.
#[derive(Parser)]
#[command(name = "cargo prove")]
struct Arguments {
    /// The .wasm or .wat files whose rewrites to prove [default: the corpus, after the other checks]
    modules: Vec<PathBuf>,
    /// The engines and CPUs to optimize for
    #[arg(long, default_value = "all")]
    target: Targets,
    /// How many rewrites may stay unproved. The default is what the corpus has, and the solver's budget counts steps
    #[arg(long, value_name = "COUNT", default_value_t = 5)]
    max_unproved: usize,
    /// Run just this check
    #[arg(long, conflicts_with = "modules")]
    only: Option<Check>,
    /// Run all checks but this one
    #[arg(long, conflicts_with = "modules")]
    skip: Option<Check>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Check {
    /// The prover agrees with constant folding
    Domain,
    /// Deliberately wrong rules are refuted
    WrongRules,
    /// Demanded bits, known bits and byte tracing are right
    Analysis,
    /// The checks of a copy rule out exits, wraps, traps and conflicts, and wrong checks are refuted
    Guards,
    /// Known functions equal their short forms
    Routines,
    /// The rewrites made to the rules' test cases, the kernels and the published modules are right
    Corpus,
}

fn main() -> Result<()> {
    let Arguments { modules, target, max_unproved, only, skip } = Arguments::parse();
    let (decider, options) = (Decider::default(), Options { targets: target, ..Options::default() });
    let run = |check: &Check| match check {
        Check::Domain => checks::domain::check(),
        Check::WrongRules => checks::wrong_rules::check(&decider),
        Check::Analysis => checks::analysis::check(&decider),
        Check::Guards => checks::guards::check(&decider),
        Check::Routines => checks::routines::check(&decider),
        Check::Corpus => checks::modules::check(&decider, &checks::modules::corpus(&options)?, max_unproved),
    };
    if modules.is_empty() {
        let is_chosen = |&&check: &&Check| only.is_none_or(|only| only == check) && skip != Some(check);
        Check::value_variants().iter().filter(is_chosen).try_for_each(run)?;
    } else {
        let subjects: Vec<_> = modules.into_iter().map(|module| (module, options.clone())).collect();
        checks::modules::check(&decider, &subjects, max_unproved)?;
    }
    let [normalized, solved, exhausted, timed_out] =
        [Decision::SameNormalForm, Decision::Solved, Decision::Exhausted, Decision::TimedOut]
            .map(|it| decider.count(&it));
    println!("\nDistinct equations whose sides are not the same term:");
    println!("  {solved} proved by Z3, {normalized} by normal forms, {exhausted} by exhaustion; {timed_out} timed out");
    Ok(())
}
