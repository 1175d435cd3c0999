//! `costs`: the cost tables against machine code and timings.

use anyhow::{Result, ensure};
use regex_lite::Regex;
use wasm_simd_opt::{Engine, Target, Targets};

use crate::costs::probe::Probe;
use crate::costs::{catalog, counted, timed};
use crate::engine::EngineName;
use crate::machine_code::{Compiler, Cpu};

/// No count may be further from the machine code than this.
const COUNT_TOLERANCE: u32 = 1;
/// The share of counts that must be exact.
const EXACT_COUNTS: f64 = 0.97;
/// A timing agrees within one instruction or within this factor.
const TIME_FACTOR: f64 = 1.5;
/// The share of timings that should agree. Fewer is only a warning: it depends on the CPU and its load.
const AGREEING_TIMES: f64 = 0.85;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only these engines and CPUs: v8,wasmtime,x64
    #[arg(long, default_value = "all")]
    target: Targets,
    /// Only the entries whose name matches
    #[arg(long, value_name = "REGEX")]
    entry: Option<Regex>,
    /// Draws other random shuffle masks
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Print the entries that agree too
    #[arg(long)]
    all: bool,
    /// Print the loop's machine code under each entry
    #[arg(long)]
    listing: bool,
    /// What surrounds an entry while it is timed
    #[arg(long, default_value = "diluted")]
    mix: timed::Mix,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut probes = catalog::all(arguments.seed);
    probes.retain(|probe| arguments.entry.as_ref().is_none_or(|entry| entry.is_match(&probe.to_string())));
    ensure!(!probes.is_empty(), "no entry matches");
    let (mut totals, mut failed) = (Vec::new(), Vec::new());
    for target in arguments.target.iter() {
        let (engine, compiler) = match target.engine {
            Engine::V8 => (EngineName::V8, Some(Compiler::V8)),
            Engine::SpiderMonkey => (EngineName::Spidermonkey, None),
            Engine::JavaScriptCore => (EngineName::Jsc, None),
            Engine::Wasmtime => (EngineName::Wasmtime, Some(Compiler::Cranelift)),
        };
        let is_x64 = target.cpu == wasm_simd_opt::Cpu::X64;
        if let Some(compiler) = compiler {
            let counts = counted::measure(&probes, compiler, if is_x64 { Cpu::X64 } else { Cpu::Arm64 })?;
            let (total, passed) = compare_counts(arguments, target, &probes, &counts);
            totals.push(total);
            failed.extend((!passed).then(|| target.to_string()));
        }
        // V8, whose counts are known, shows what timing is worth. Wasmtime would use this CPU's AVX-512.
        if is_x64 && target.engine != Engine::Wasmtime {
            // Scalar instructions run on other units than the add that times are measured in.
            let probes: Vec<Probe> = probes.iter().copied().filter(|probe| probe.is_simd()).collect();
            totals.push(compare_times(arguments, target, &probes, &timed::measure(&probes, engine, arguments.mix)?));
        }
    }
    println!("\n{}", totals.join("\n"));
    ensure!(failed.is_empty(), "the tables disagree with the machine code of {}", failed.join(", "));
    Ok(())
}

fn compare_counts(
    arguments: &Arguments,
    target: Target,
    probes: &[Probe],
    counts: &[counted::Count],
) -> (String, bool) {
    let (mut exact, mut beyond) = (0, 0);
    for (probe, count) in probes.iter().zip(counts) {
        let table = probe.counts()[target.index()];
        let error = count.added.abs_diff(table.into());
        exact += usize::from(error == 0);
        beyond += usize::from(error > COUNT_TOLERANCE);
        if error > 0 || arguments.all {
            println!("{:<17} table {table:>2}  code {:>4}  {probe}", target.to_string(), count.added);
            if arguments.listing {
                println!("    {}", count.listing.join("\n    "));
            }
        }
    }
    let total =
        format!("{target}, code: {exact} of {} exact, {beyond} off by more than {COUNT_TOLERANCE}", probes.len());
    (total, beyond == 0 && exact as f64 >= EXACT_COUNTS * probes.len() as f64)
}

fn compare_times(arguments: &Arguments, target: Target, probes: &[Probe], times: &[f64]) -> String {
    let mut agreeing = 0;
    for (probe, &time) in probes.iter().zip(times) {
        let table = probe.counts()[target.index()];
        let expected = f64::from(table);
        let agrees = (time - expected).abs() <= 1.0 || (1.0 / TIME_FACTOR..=TIME_FACTOR).contains(&(time / expected));
        agreeing += usize::from(agrees);
        if !agrees || arguments.all {
            println!("{:<17} table {table:>2}  time {time:>4.1}  {probe}", target.to_string());
        }
    }
    let warning = if (agreeing as f64) < AGREEING_TIMES * probes.len() as f64 { " (too few)" } else { "" };
    format!("{target}, time: {agreeing} of {} within 1 or a factor of {TIME_FACTOR}{warning}", probes.len())
}
