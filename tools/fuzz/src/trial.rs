//! Optimizes one module and looks for faults.

use std::fmt;
use std::panic::catch_unwind;

use anyhow::{Context, Result};
use clap::ValueEnum;
use test_support::differential::{Agreement, Effort, Mismatch, Names, Seed, compare};
use test_support::targets::target_sets;
use wasm_simd_opt::{Options, Pass, Report, optimize};

const CALLS_PER_FUNCTION: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum FaultKind {
    /// The output behaves differently
    Miscompile,
    /// The optimizer panicked, or refused a valid module
    Failure,
    /// The rules did not come to rest on a small function
    Endless,
    /// A second run changed the output
    Unsettled,
}

pub struct Fault {
    pub kind: FaultKind,
    /// The function's name, if it is known.
    pub function: Option<String>,
    pub details: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}: {}", self.kind, self.details)
    }
}

#[derive(Default)]
pub struct Verdict {
    pub report: Report,
    pub agreement: Agreement,
    pub faults: Vec<Fault>,
}

/// The options and the calls, all from a seed.
pub struct Trial {
    target: &'static str,
    options: Options,
    effort: Effort,
}

impl Trial {
    pub fn new(seed: Seed) -> Trial {
        let mut rng = fastrand::Rng::with_seed(seed.0);
        let sets: Vec<_> = target_sets().collect();
        let (target, targets) = sets[if rng.u8(..4) == 0 { 0 } else { rng.usize(..sets.len()) }];
        let max_growth = (rng.u8(..10) > 0).then_some(usize::MAX);
        // A rule that usually loses to another gets its turn when that one's pass is off.
        let skip = Pass::value_variants().iter().copied().filter(|_| rng.u8(..24) == 0).collect();
        let effort = Effort { seed, calls_per_function: CALLS_PER_FUNCTION };
        Trial {
            target,
            options: Options { targets, skip, max_growth, enable_simd: true, ..Options::default() },
            effort,
        }
    }

    /// Its options, as the command takes them.
    pub fn flags(&self) -> String {
        let skipped = self.options.skip.iter().map(|pass| format!(" --skip {pass:?}").to_lowercase());
        let growth = self.options.max_growth.map(|bytes| format!(" --max-growth {bytes}"));
        [format!("--enable-simd --target {}", self.target)].into_iter().chain(skipped).chain(growth).collect()
    }

    /// An error is a fault of the module or of the harness, not of the optimizer.
    pub fn run(&self, module: &[u8], sought: &[FaultKind]) -> Result<Verdict> {
        let (output, report) = match self.optimize(module) {
            Ok(optimized) => optimized,
            Err(fault) => return Ok(Verdict { faults: vec![fault], ..Verdict::default() }),
        };
        let names = Names::of(module)?.functions;
        let name = |index: u32| names.get(&index).map(|&name| name.to_owned());
        let mut verdict = Verdict { report, ..Verdict::default() };
        if sought.contains(&FaultKind::Miscompile) {
            match compare(module, &output, self.effort).map_err(anyhow::Error::downcast::<Mismatch>) {
                Ok(agreement) => verdict.agreement = agreement,
                Err(Ok(mismatch)) => {
                    let changed = &verdict.report.changed;
                    let culprit =
                        changed.iter().find(|function| name(function.index.0).as_ref() == Some(&mismatch.function));
                    let details = format!("{:?} {mismatch}", culprit.map(|function| &function.rewrites));
                    verdict.faults.push(Fault {
                        kind: FaultKind::Miscompile,
                        function: Some(mismatch.function),
                        details,
                    });
                }
                Err(Err(error)) => return Err(error).context("cannot run the module"),
            }
        }
        for &(index, skip) in &verdict.report.skipped {
            verdict.faults.push(Fault { kind: FaultKind::Failure, function: name(index.0), details: skip.to_string() });
        }
        for function in verdict.report.changed.iter().filter(|function| !function.is_finished) {
            let details = format!("a budget ran out after {:?}", function.rewrites);
            verdict.faults.push(Fault { kind: FaultKind::Endless, function: name(function.index.0), details });
        }
        if sought.contains(&FaultKind::Unsettled) {
            match self.optimize(&output) {
                Ok((_, again)) => verdict.faults.extend(again.changed.iter().map(|function| Fault {
                    kind: FaultKind::Unsettled,
                    function: name(function.index.0),
                    details: format!("the second run made {:?}", function.rewrites),
                })),
                Err(fault) => verdict.faults.push(fault),
            }
        }
        verdict.faults.retain(|fault| sought.contains(&fault.kind));
        Ok(verdict)
    }

    fn optimize(&self, module: &[u8]) -> Result<(Vec<u8>, Report), Fault> {
        let details = match catch_unwind(|| optimize(module, &self.options)) {
            Ok(Ok(optimized)) => return Ok((optimized.module, optimized.report)),
            Ok(Err(error)) => format!("{error:#}"),
            Err(panic) => {
                let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                format!("panic: {}", message.unwrap_or_default())
            }
        };
        Err(Fault { kind: FaultKind::Failure, function: None, details })
    }
}
