//! Expands, rewrites and copies the functions of one core module, and shares out the growth.

mod allowance;
mod copies;
mod expansions;
mod function;
mod scope;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rayon::prelude::*;

pub use function::Improved;

use crate::cost::Target;
use crate::engine::Settings;
use crate::ir::marker::Stamp;
use crate::load::{self, Batch, Body, Module};
use crate::loops::{Refusal, Remark};
use crate::options::{Percentage, Progress};
use crate::profile::Heat;
use crate::report::{FunctionIndex, LeftBehind, Skip};
use allowance::Allowance;
use copies::Bid;
use expansions::Expansions;
use function::{Rewritten, finish};
use scope::Scope;

pub struct Job<'a> {
    pub module: &'a Module<'a>,
    /// For every function; `function` is filled in for each.
    pub settings: Settings<'a>,
    pub is_chosen: &'a (dyn Fn(FunctionIndex) -> bool + Sync),
    /// Whether debug data needs to know where code and variables went.
    pub tracks_offsets: bool,
    /// Whether code may move, and the module may have SIMD.
    pub may_copy: bool,
    /// See `Options`.
    pub max_growth: Option<usize>,
    pub max_growth_share: Option<Percentage>,
    /// Where the time goes, if a profile says so.
    pub heat: Option<&'a Heat>,
    /// What is done to a function as it is loaded. `run` fills this in.
    pub expansions: Option<&'a Expansions>,
    pub progress: Option<&'a dyn Progress>,
}

impl Job<'_> {
    /// Of all that decides on the copies of `function`. The allowance does only if it `is_short` of some.
    fn stamp(&self, function: FunctionIndex, is_short: bool) -> Stamp {
        let targets: Vec<_> = self.settings.weights.chosen().map(Target::index).collect();
        let skipped: BTreeSet<_> = self.settings.skipped.iter().collect();
        // The npm package has 32-bit sizes, and must write the same bytes.
        let growth =
            is_short.then(|| (self.max_growth.map(|bytes| bytes.min(u32::MAX as usize)), self.max_growth_share));
        Stamp::of(&format!("{:?}", (targets, skipped, growth, self.heat.map(|heat| heat.share(function)))))
    }

    fn has_examined(&self, body: &Body) -> bool {
        let is_own =
            |&stamp: &Stamp| [false, true].into_iter().any(|is_short| stamp == self.stamp(body.index(), is_short));
        body.prospect.stamps.iter().any(is_own)
    }
}

/// The functions that changed, or could not be looked at.
pub type Outcomes = BTreeMap<FunctionIndex, Result<Improved, Skip>>;

#[derive(Default)]
pub struct Run {
    pub outcomes: Outcomes,
    /// What became of each loop that was examined.
    pub remarks: Vec<(FunctionIndex, Remark)>,
    /// Why the loops of other functions were not.
    pub passed_over: Vec<(FunctionIndex, Refusal)>,
    pub left_behind: LeftBehind,
}

pub fn run(job: &Job) -> Result<Run> {
    let (expansions, module) = Expansions::of(job)?;
    let job = &Job { module: &module, expansions: Some(&expansions), ..*job };
    let allowance = Allowance::of(job);
    let scope = Scope::of(job, &allowance)?;
    let is_wanted = |body: &&Body| {
        body.computes_on_vectors && (job.is_chosen)(body.index())
            || scope.examined.contains(&body.index())
            || expansions.functions.contains(&body.index())
    };
    let bodies: Vec<_> = job.module.bodies.iter().filter(is_wanted).collect();
    let (done, total) = (AtomicUsize::new(0), bodies.iter().map(|body| body.whole.len()).sum());
    let results = for_each_function(job, &bodies, |body, loaded| {
        let (outcome, rewritten) = match loaded.and_then(|loaded| loaded.by_rules(job, body)) {
            Ok(rewritten) => (finish(job, body, &rewritten)?, Some(rewritten)),
            Err(skip) => (body.computes_on_vectors.then_some(Err(skip)), None),
        };
        let examined = rewritten.filter(|_| scope.examined.contains(&body.index()) && !matches!(outcome, Some(Err(_))));
        let bid = examined.map(|rewritten| Bid::of(job, &scope, rewritten)).unwrap_or_default();
        let done = done.fetch_add(body.whole.len(), Ordering::Relaxed) + body.whole.len();
        job.progress.inspect(|progress| progress.advance(done, total));
        Ok((outcome, bid))
    })?;
    let (mut run, mut bids) = (Run { passed_over: scope.passed_over, ..Run::default() }, Vec::new());
    run.left_behind.functions = scope.unexamined;
    for (body, (outcome, (bid, remarks))) in bodies.into_iter().zip(results) {
        run.outcomes.extend(outcome.map(|outcome| (body.index(), outcome)));
        run.remarks.extend(remarks.into_iter().map(|remark| (body.index(), remark)));
        bids.extend(bid.map(|bid| (body, bid)));
    }
    copies::take_best(job, &allowance, &bids, &mut run)?;
    Ok(run)
}

/// Loads `bodies`, which are in the module's order, in batches, and works on them in parallel.
fn for_each_function<T: Send>(
    job: &Job,
    bodies: &[&Body],
    work: impl Fn(&Body, Result<Rewritten, Skip>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let run_batch = |batch: Batch| {
        let loaded = |body: &Body, code| {
            let unchanged = Rewritten::unchanged(code, body.index());
            if let Some(expansions) = job.expansions { expansions.apply(unchanged) } else { unchanged }
        };
        let codes = batch.bodies.par_iter().zip(batch.load(job.module));
        let done = codes.map(|(body, code)| work(body, code.map(|code| loaded(body, code))));
        (batch.bodies[0].index(), done.collect::<Result<Vec<_>>>())
    };
    let mut batches = load::batches(job.module, bodies);
    // One huge function must not be left for last.
    batches.sort_by_key(|batch| Reverse(batch.bodies.iter().map(|body| body.whole.len()).max()));
    let done: BTreeMap<_, _> = batches.into_iter().par_bridge().map(run_batch).collect();
    Ok(done.into_values().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}
