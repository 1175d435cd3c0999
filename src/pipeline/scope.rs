//! Chooses the functions that are examined for copies.

use std::collections::BTreeSet;

use anyhow::Result;

use super::allowance::Allowance;
use super::{Job, for_each_function};
use crate::load::Body;
use crate::loops::{Callee, Callees, Refusal};
use crate::profile::Share;
use crate::report::{FunctionIndex, Pass};

pub struct Scope {
    pub examined: BTreeSet<FunctionIndex>,
    /// Why the others that have promise are not.
    pub passed_over: Vec<(FunctionIndex, Refusal)>,
    /// How many of those were left for lack of time.
    pub unexamined: usize,
    pub callees: Callees,
}

impl Scope {
    pub fn of(job: &Job, allowance: &Allowance) -> Result<Scope> {
        let skips = |pass| job.settings.skipped.contains(&pass);
        let refusal = |body: &Body| match job.heat {
            _ if !job.may_copy || skips(Pass::Loops) || skips(Pass::Scalars) && !body.computes_on_vectors => {
                Some(Refusal::Skipped)
            }
            Some(heat) if heat.share(body.index()) == Share::NONE => Some(Refusal::Cold),
            _ if job.has_examined(body) => Some(Refusal::Examined),
            _ => None,
        };
        let (mut wanted, mut passed_over) = (Vec::new(), Vec::new());
        let has_promise = |body: &&Body| body.computes_on_vectors || body.prospect.promise > 0;
        for body in job.module.bodies.iter().filter(has_promise).filter(|body| (job.is_chosen)(body.index())) {
            match refusal(body) {
                Some(refusal) => passed_over.push((body.index(), refusal)),
                None => wanted.push(body),
            }
        }
        let (examined, unpaid) = if job.heat.is_some() { (wanted, Vec::new()) } else { allowance.shortlist(wanted) };
        passed_over.extend(unpaid.iter().map(|body| (body.index(), Refusal::NotExamined)));
        // A second run must know the same callees as the first, though it passes over some of their callers.
        let callers = examined.iter().copied().chain(job.module.bodies.iter().filter(|body| job.has_examined(body)));
        let called: BTreeSet<_> = callers.flat_map(|body| &body.prospect.callees).collect();
        let pure: Vec<_> = called
            .into_iter()
            .filter_map(|&index| job.module.body(index))
            .filter(|body| body.prospect.is_small_and_pure)
            .collect();
        let callees = for_each_function(job, &pure, |body, loaded| {
            Ok(loaded.ok().map(|loaded| (body.index(), Callee::new(loaded.code, body.bytes()))))
        })?;
        let callees = Callees(callees.into_iter().flatten().collect());
        let examined = examined.iter().map(|body| body.index()).collect();
        Ok(Scope { examined, passed_over, unexamined: unpaid.len(), callees })
    }
}
