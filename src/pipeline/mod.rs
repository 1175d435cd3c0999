//! Runs load, rewrite and emit over the functions of one core module.

mod function;

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

pub use function::Improved;

use crate::load::{self, Body, Module};
use crate::report::{FunctionIndex, Skip};
use crate::rewrite::Settings;

pub struct Job<'a> {
    pub module: &'a Module<'a>,
    /// For every function; `function` is filled in for each.
    pub settings: Settings<'a>,
    pub is_chosen: &'a (dyn Fn(FunctionIndex) -> bool + Sync),
    /// Whether debug data needs to know where code and variables went.
    pub tracks_offsets: bool,
    /// How many bytes guarded loops may make the module grow by, if not the default.
    pub max_growth: Option<usize>,
}

/// The functions that changed, or could not be looked at.
pub type Outcomes = BTreeMap<FunctionIndex, Result<Improved, Skip>>;

pub fn run(job: &Job) -> Result<Outcomes> {
    let bodies: Vec<_> =
        job.module.bodies.iter().filter(|body| body.has_simd && (job.is_chosen)(body.index())).collect();
    let outcomes = for_each_function(job, &bodies, |body, code| function::improve(job, body, code))?;
    Ok(outcomes.into_iter().filter_map(|(index, outcome)| Some((index, outcome.transpose()?))).collect())
}

/// Loads `bodies` in batches and works on them in parallel.
fn for_each_function<T: Send>(
    job: &Job,
    bodies: &[&Body],
    work: impl Fn(&Body, &crate::ir::Code) -> Result<Result<T, Skip>> + Sync,
) -> Result<Vec<(FunctionIndex, Result<T, Skip>)>> {
    let run_batch = |batch: &[&Body]| {
        let loaded = load::load(job.module, batch).ok();
        let run_body = |body: &&Body| match loaded.as_ref().and_then(|code_of| code_of(body).ok()) {
            Some(code) => Ok((body.index(), work(body, &code)?)),
            None => Ok((body.index(), Err(Skip::Unsupported))),
        };
        batch.par_iter().map(run_body).collect::<Result<Vec<_>>>()
    };
    let batches = load::batches(job.module, bodies).into_par_iter().map(run_batch).collect::<Result<Vec<_>>>()?;
    Ok(batches.into_iter().flatten().collect())
}
