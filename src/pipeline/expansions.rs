//! Decides, before all else, in which functions known calls and other routines are expanded.
//!
//! The module is then seen as a second run will see it. And the expansions are made in all of those
//! functions or in none, since a second run could not tell what a part of them had cost.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rayon::prelude::*;

use super::allowance::Allowance;
use super::function::{Rewritten, finish, total_cost};
use super::{Job, for_each_function};
use crate::cost::Frequency;
use crate::known::{Expansion, KnownFunctions, expand, may_have_byte_swap, may_have_short_bulk, recognize};
use crate::load::{Body, Module, lift};
use crate::profile::Share;
use crate::report::{FunctionIndex, Pass};

/// A function that calls a known one may be known itself, once that call is expanded.
const DEEPEST_WRAPPER: usize = 8;

#[derive(Default)]
pub struct Expansions {
    known: KnownFunctions,
    pub functions: BTreeSet<FunctionIndex>,
}

impl Expansions {
    /// With the module as it will be once they are made.
    pub fn of<'a>(job: &Job<'a>) -> Result<(Expansions, Cow<'a, Module<'a>>)> {
        let none = (Expansions::default(), Cow::Borrowed(job.module));
        if !job.may_copy || job.settings.skipped.contains(&Pass::Routines) {
            return Ok(none);
        }
        let (mut known, mut expanded) = (KnownFunctions::new(), BTreeMap::new());
        let mut candidates: Vec<_> = job.module.bodies.iter().filter(|body| may_be_known(body)).collect();
        for round in 0..DEEPEST_WRAPPER {
            let found = recognized(job, &candidates, &known)?;
            known.extend(&found);
            let is_affected = |body: &&Body| {
                (round == 0 && may_have_routine(body)
                    || !found.is_empty() && body.may_call(|callee| found.contains_key(&callee)))
                    && (job.is_chosen)(body.index())
                    && job.heat.is_none_or(|heat| heat.share(body.index()) > Share::NONE)
            };
            let affected: Vec<_> = job.module.bodies.par_iter().filter(is_affected).collect();
            let changed = surveyed(job, &affected, &known)?;
            let is_candidate = |body: &&Body| {
                changed.get(&body.index()).is_some_and(|(new, _)| may_be_known(new))
                    && !known.contains_key(&body.index())
            };
            candidates = affected.into_iter().filter(is_candidate).collect();
            expanded.extend(changed);
            if candidates.is_empty() {
                break;
            }
        }
        let growth: usize = expanded.values().map(|(_, growth)| growth).sum();
        if expanded.is_empty() || growth > Allowance::of(job).left(0) {
            return Ok(none);
        }
        let (functions, mut module) = (expanded.keys().copied().collect(), job.module.clone());
        for body in &mut module.bodies {
            if let Some((new, _)) = expanded.remove(&body.index()) {
                *body = new;
            }
        }
        Ok((Expansions { known, functions }, Cow::Owned(module)))
    }

    pub fn apply(&self, mut rewritten: Rewritten) -> Rewritten {
        if !self.functions.contains(&rewritten.report.index) {
            return rewritten;
        }
        let expansions = expand_and_count(&mut rewritten, &self.known);
        if let Ok(function) = lift(&rewritten.code) {
            let saving = |made: &Expansion| Frequency::at(&function.layout, made.site).of(made.saving);
            rewritten.report.cost_after = total_cost(&function);
            rewritten.report.cost_before = rewritten.report.cost_after + expansions.iter().map(saving).sum();
        }
        rewritten
    }
}

fn may_be_known(body: &Body) -> bool {
    body.prospect.is_small_and_pure && body.takes_floats()
}

fn may_have_routine(body: &Body) -> bool {
    body.prospect.has_bulk_memory_in_loop && may_have_short_bulk(body.bytes())
        || body.prospect.shifts_byte_to_top && may_have_byte_swap(body.bytes())
}

fn expand_and_count(rewritten: &mut Rewritten, known: &KnownFunctions) -> Vec<Expansion> {
    let expansions = expand(&mut rewritten.code, known);
    expansions.iter().for_each(|made| *rewritten.report.rewrites.entry(made.kind).or_default() += 1);
    expansions
}

fn recognized(job: &Job, candidates: &[&Body], known: &KnownFunctions) -> Result<KnownFunctions> {
    let found = for_each_function(job, candidates, |body, loaded| {
        Ok(loaded.ok().and_then(|Rewritten { mut code, .. }| {
            expand(&mut code, known);
            Some((body.index(), recognize(&code)?))
        }))
    })?;
    Ok(found.into_iter().flatten().collect())
}

/// Those of `bodies` that change, as they will be, and by how many bytes each grows at most.
fn surveyed<'a>(
    job: &Job<'a>,
    bodies: &[&Body],
    known: &KnownFunctions,
) -> Result<BTreeMap<FunctionIndex, (Body<'a>, usize)>> {
    let changed = for_each_function(job, bodies, |body, loaded| {
        let (Ok(mut rewritten), Some(body)) = (loaded, job.module.body(body.index())) else { return Ok(None) };
        expand_and_count(&mut rewritten, known);
        let Some(Ok(improved)) = finish(job, body, &rewritten)? else { return Ok(None) };
        // Its size may take a byte more.
        let growth = (improved.body.bytes.len() + 1).saturating_sub(body.bytes().len());
        Ok(Some((body.index(), (body.surveyed_as(&improved.body.bytes)?, growth))))
    })?;
    Ok(changed.into_iter().flatten().collect())
}
