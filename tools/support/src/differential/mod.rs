//! Runs each function that changed, before and after, and compares results, traps, memory and globals.
//!
//! Wasmtime makes every computed NaN canonical, which hides the bits that the spec leaves open.
//! Node runs the modules with legacy exceptions, and cannot, so those must compute no NaN.

mod cranelift;
pub mod engine;
pub mod excerpt;
mod node;
mod outcome;
mod pages;
mod plan;
mod subject;
pub mod values;

use std::fmt;

use anyhow::{Context, Result};

use outcome::{Ending, Outcome};
use plan::Plan;
pub use subject::Names;
use subject::Subject;

/// Decides the arguments and the memory's contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed(pub u64);

#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub seed: Seed,
    pub calls_per_function: usize,
}

/// How much was compared.
#[derive(Clone, Copy, Debug, Default)]
pub struct Agreement {
    pub functions: usize,
    pub returns: usize,
    pub traps: usize,
}

/// A call that went differently.
#[derive(Debug)]
pub struct Mismatch {
    pub function: String,
    details: String,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.function, self.details)
    }
}

impl std::error::Error for Mismatch {}

/// How long a call may take. The output gets longer, so that only a real hang is a mismatch.
#[derive(Clone, Copy)]
enum Patience {
    Short,
    Long,
}

trait Runner {
    /// Makes the calls in order, on a new instance.
    fn run(&self, plan: &Plan, patience: Patience) -> Result<Vec<Outcome>>;
}

/// Fails with a [`Mismatch`] if the two modules behave differently.
pub fn compare(before: &[u8], after: &[u8], effort: Effort) -> Result<Agreement> {
    let subject = Subject::new(before, after)?;
    if subject.functions.is_empty() {
        return Ok(Agreement::default());
    }
    let runner = |module: &[u8]| -> Result<Box<dyn Runner>> {
        let exposed = subject.expose(module)?;
        Ok(match subject.has_legacy_exceptions {
            true => Box::new(node::Node::new(exposed, &subject)?),
            false => Box::new(cranelift::Cranelift::new(&exposed, &subject)?),
        })
    };
    let (before, after) = (runner(before).context("in the input")?, runner(after).context("in the output")?);
    let mut agreement = Agreement { functions: subject.functions.len(), ..Agreement::default() };
    for mut plan in Plan::all(&subject, effort) {
        let expected = outcomes_of_finite_calls(&*before, &mut plan).context("in the input")?;
        let actual = after.run(&plan, Patience::Long).context("in the output")?;
        for ((call, expected), actual) in plan.calls.iter().zip(&expected).zip(&actual) {
            if let Some(difference) = expected.difference(actual) {
                let details = format!(" of hex {:x?}, with {} pages: {difference}", call.arguments, plan.pages);
                let function = subject.functions[call.function].name.clone();
                return Err(Mismatch { function, details }.into());
            }
            match expected.ending {
                Ending::Returned(_) => agreement.returns += 1,
                _ => agreement.traps += 1,
            }
        }
    }
    Ok(agreement)
}

/// Takes the calls that do not finish out of `plan`. They leave state behind, so the rest run again.
fn outcomes_of_finite_calls(runner: &dyn Runner, plan: &mut Plan) -> Result<Vec<Outcome>> {
    loop {
        let outcomes = runner.run(plan, Patience::Short)?;
        let mut endings = outcomes.iter().map(|outcome| &outcome.ending);
        plan.calls.retain(|_| endings.next() != Some(&Ending::Exhausted));
        if plan.calls.len() == outcomes.len() {
            return Ok(outcomes);
        }
    }
}
