//! Runs load, rewrite and emit over the functions of one core module.

mod allowance;
mod function;
mod widening;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

pub use function::Improved;

use crate::engine::{Freedom, Settings};
use crate::ir::Code;
use crate::load::{self, Batch, Body, Module};
use crate::profile::Heat;
use crate::report::{FunctionIndex, Pass, Skip};
use allowance::Prospect;
use function::{Rewritten, finish};

/// Widening stops once the allowance is spent, which is checked after every so many functions.
const FUNCTIONS_AT_ONCE: usize = 32;
const SMALLEST_COPY: usize = 160;

pub struct Job<'a> {
    pub module: &'a Module<'a>,
    /// For every function; `function` is filled in for each.
    pub settings: Settings<'a>,
    pub is_chosen: &'a (dyn Fn(FunctionIndex) -> bool + Sync),
    /// Whether debug data needs to know where code and variables went.
    pub tracks_offsets: bool,
    /// How many bytes widened loops may make the module grow by, if not the default.
    pub max_growth: Option<usize>,
    /// Where the time goes, if a profile says so.
    pub heat: Option<&'a Heat>,
}

/// The functions that changed, or could not be looked at.
pub type Outcomes = BTreeMap<FunctionIndex, Result<Improved, Skip>>;

pub fn run(job: &Job) -> Result<Outcomes> {
    let bodies: Vec<_> =
        job.module.bodies.iter().filter(|body| body.computes_on_vectors && (job.is_chosen)(body.index())).collect();
    let results = for_each_function(job, &bodies, |body, code| {
        match code.and_then(|code| {
            Rewritten::unchanged(code, body.index()).improved(&Settings { function: body.index(), ..job.settings })
        }) {
            Ok(rewritten) => Ok((finish(job, body, &rewritten)?, Prospect::of(rewritten))),
            Err(skip) => Ok((Some(Err(skip)), Prospect::None)),
        }
    })?;
    let (mut outcomes, mut prospects) = (Outcomes::new(), Vec::new());
    for (body, (outcome, prospect)) in bodies.into_iter().zip(results) {
        outcomes.extend(outcome.map(|outcome| (body.index(), outcome)));
        prospects.push((body, prospect));
    }
    if job.settings.freedom == Freedom::Full && !job.settings.skipped.contains(&Pass::Loops) {
        widen_loops(job, &prospects, &mut outcomes)?;
    }
    Ok(outcomes)
}

/// By how much `body` has grown, with its size.
fn growth(body: &Body, outcome: Option<&Result<Improved, Skip>>) -> isize {
    let Some(Ok(Improved { body: new, .. })) = outcome else { return 0 };
    (new.bytes.len() + new.bytes.len().ilog2() as usize / 7 + 1) as isize - body.whole.len() as isize
}

fn widen_loops(job: &Job, prospects: &[(&Body, Prospect)], outcomes: &mut Outcomes) -> Result<()> {
    let mut grown: isize = prospects.iter().map(|(body, _)| growth(body, outcomes.get(&body.index()))).sum();
    let allowance = allowance::allowance(job, prospects);
    let widened = |body: &Body, before, observer| {
        widening::widen(before, &Settings { function: body.index(), observer, ..job.settings }).ok().flatten()
    };
    for group in allowance::shortlist(job, prospects, grown).chunks(FUNCTIONS_AT_ONCE) {
        if allowance.saturating_add_signed(-grown) < SMALLEST_COPY {
            break;
        }
        let offers = group
            .par_iter()
            .with_max_len(1)
            .map(|&(body, before)| widened(body, before, None).map_or(Ok(None), |after| finish(job, body, &after)));
        for (&(body, before), offer) in group.iter().zip(offers.collect::<Result<Vec<_>>>()?) {
            let total = grown + growth(body, offer.as_ref()) - growth(body, outcomes.get(&body.index()));
            if let Some(offer @ Ok(_)) = offer
                && usize::try_from(total).unwrap_or(0) <= allowance
            {
                outcomes.insert(body.index(), offer);
                grown = total;
                // An observer sees only the functions that are taken.
                job.settings.observer.and_then(|observer| widened(body, before, Some(observer)));
            }
        }
    }
    Ok(())
}

/// Loads `bodies`, which are in the module's order, in batches, and works on them in parallel.
fn for_each_function<T: Send>(
    job: &Job,
    bodies: &[&Body],
    work: impl Fn(&Body, Result<Code, Skip>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let run_batch = |batch: Batch| {
        let done = batch.bodies.par_iter().zip(batch.load(job.module)).map(|(body, code)| work(body, code));
        (batch.bodies[0].index(), done.collect::<Result<Vec<_>>>())
    };
    let mut batches = load::batches(job.module, bodies);
    // One huge function must not be left for last.
    batches.sort_by_key(|batch| Reverse(batch.bodies.iter().map(|body| body.whole.len()).max()));
    let done: BTreeMap<_, _> = batches.into_iter().par_bridge().map(run_batch).collect();
    Ok(done.into_values().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}
