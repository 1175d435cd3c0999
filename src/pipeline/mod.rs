//! Runs load, rewrite and emit over the functions of one core module.

mod allowance;
mod function;
mod widening;

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

pub use function::Improved;

use crate::ir::Code;
use crate::load::{self, Body, Module};
use crate::report::{FunctionIndex, Pass, Skip};
use crate::rewrite::{Freedom, Settings};
use allowance::Prospect;
use function::{apply_rules, finish};

pub struct Job<'a> {
    pub module: &'a Module<'a>,
    /// For every function; `function` is filled in for each.
    pub settings: Settings<'a>,
    pub is_chosen: &'a (dyn Fn(FunctionIndex) -> bool + Sync),
    /// Whether debug data needs to know where code and variables went.
    pub tracks_offsets: bool,
    /// How many bytes widened loops may make the module grow by, if not the default.
    pub max_growth: Option<usize>,
}

/// The functions that changed, or could not be looked at.
pub type Outcomes = BTreeMap<FunctionIndex, Result<Improved, Skip>>;

pub fn run(job: &Job) -> Result<Outcomes> {
    let bodies: Vec<_> =
        job.module.bodies.iter().filter(|body| body.has_simd && (job.is_chosen)(body.index())).collect();
    let results = for_each_function(job, &bodies, |body, code| {
        let settings = Settings { function: body.index(), ..job.settings };
        match code.and_then(|code| Ok((code.locals.len(), apply_rules(code, &settings)?))) {
            Ok((locals, rewritten)) => Ok((Prospect::of(&rewritten.code), finish(job, body, locals, rewritten)?)),
            Err(skip) => Ok((Prospect::default(), Some(Err(skip)))),
        }
    })?;
    let (mut outcomes, mut prospects) = (Outcomes::new(), Vec::new());
    for (body, (prospect, outcome)) in bodies.into_iter().zip(results) {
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

fn widen_loops<'a>(job: &Job, prospects: &[(&'a Body<'a>, Prospect)], outcomes: &mut Outcomes) -> Result<()> {
    let mut grown: isize = prospects.iter().map(|(body, _)| growth(body, outcomes.get(&body.index()))).sum();
    let (allowance, ranked) = (allowance::allowance(job, prospects), allowance::shortlist(job, prospects, grown));
    let attempt = |bodies: &[&Body], observer| {
        for_each_function(job, bodies, |body, code| {
            // Code takes too much memory to be kept from the first pass, so that is done again.
            let settings = Settings { function: body.index(), observer: None, ..job.settings };
            let Ok((locals, before)) = code.and_then(|code| Ok((code.locals.len(), apply_rules(code, &settings)?)))
            else {
                return Ok(None);
            };
            let widened = widening::widen(before, &Settings { observer, ..settings }).ok().flatten();
            Ok(widened.map(|widened| finish(job, body, locals, widened)).transpose()?.flatten().filter(Result::is_ok))
        })
    };
    let mut bodies = ranked.clone();
    bodies.sort_by_key(|body| body.index());
    let mut offers: BTreeMap<_, _> = bodies.iter().map(|body| body.index()).zip(attempt(&bodies, None)?).collect();
    for body in ranked {
        let Some(offer) = offers.get_mut(&body.index()).and_then(Option::take) else {
            offers.remove(&body.index());
            continue;
        };
        let total = grown + growth(body, Some(&offer)) - growth(body, outcomes.get(&body.index()));
        if usize::try_from(total).is_ok_and(|total| total > allowance) {
            offers.remove(&body.index());
        } else {
            outcomes.insert(body.index(), offer);
            grown = total;
        }
    }
    // An observer is to see only the functions that were taken.
    if job.settings.observer.is_some() {
        bodies.retain(|body| offers.contains_key(&body.index()));
        attempt(&bodies, job.settings.observer)?;
    }
    Ok(())
}

/// Loads `bodies`, which are in the module's order, in batches, and works on them in parallel.
fn for_each_function<T: Send>(
    job: &Job,
    bodies: &[&Body],
    work: impl Fn(&Body, Result<Code, Skip>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let run_batch = |batch: &[&Body]| {
        let loaded = load::load(job.module, batch).ok();
        let code_of = |body| loaded.as_ref().and_then(|code_of| code_of(body).ok()).ok_or(Skip::Unsupported);
        batch.par_iter().map(|body| work(body, code_of(body))).collect::<Result<Vec<_>>>()
    };
    let batches = load::batches(job.module, bodies).into_par_iter().map(run_batch).collect::<Result<Vec<_>>>()?;
    Ok(batches.into_iter().flatten().collect())
}
