//! Collects the offers of all functions, and takes the best.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;
use rayon::prelude::*;

use super::allowance::Allowance;
use super::function::{Improved, Rewritten, finish, total_cost};
use super::scope::Scope;
use super::{Job, Outcomes, Run, for_each_function};
use crate::cost::{Cost, WHOLE_SHARE};
use crate::engine::Settings;
use crate::load::{Body, lift};
use crate::loops::{Effort, Offer, Refusal, Remark, Savings, Verdict, charge, offers, prices, splice};
use crate::profile::Share;
use crate::report::FunctionIndex;

/// How often code runs, by how many loops are around it in its own function. Callers have loops too, so a row
/// function is nearly as likely to be hot as the inside of a nest.
const RUNS_BY_DEPTH: [i128; 4] = [1, 16, 24, 32];
/// From this share of the time on, speed counts for more than bytes.
const HOT: Share = Share(2_000);
/// With a profile and the default allowance, a copy must save this share of the time for every so many bytes.
const LEAST_SAVING: (Share, usize) = (Share(1), 2);

/// A function with offers.
pub struct Bid {
    rewritten: Rewritten,
    offers: Vec<Offer>,
    /// Of one call, before any copy.
    cost: Cost,
}

impl Bid {
    pub fn of(job: &Job, scope: &Scope, rewritten: Rewritten) -> (Option<Bid>, Vec<Remark>) {
        let Ok(function) = lift(&rewritten.code) else { return (None, Vec::new()) };
        let settings = Settings { function: rewritten.report.index, ..job.settings };
        let effort = match job.heat {
            Some(heat) if heat.share(settings.function) >= HOT => Effort::Hot,
            _ if scope.unexamined > 0 => Effort::Hurried,
            _ => Effort::Usual,
        };
        let (offers, remarks) = offers(&function, &scope.callees, &rewritten.savings, &settings, effort);
        let cost = if offers.is_empty() { Cost::default() } else { total_cost(&function) };
        ((!offers.is_empty()).then_some(Bid { rewritten, offers, cost }), remarks)
    }

    /// The time that `offer` saves, in units that are good only for comparing.
    fn worth(&self, job: &Job, offer: &Offer) -> i128 {
        let time = |cost: &Cost| i128::from(job.settings.weights.time(cost));
        match job.heat {
            Some(heat) => {
                let whole = i128::from(heat.share(self.rewritten.report.index).0) << 16;
                // The profile does not say where in the function the time goes, and the estimate may well be wrong.
                let by_equal_parts =
                    whole * i128::from(WHOLE_SHARE - offer.share) / i128::from(WHOLE_SHARE) / self.offers.len() as i128;
                (whole * time(&offer.saving) / time(&self.cost).max(1)).max(by_equal_parts / 2)
            }
            None => {
                // A function with many loops chooses between them, or runs them one after another.
                let runs = RUNS_BY_DEPTH[RUNS_BY_DEPTH.len().min(offer.depth as usize + 1) - 1];
                time(&offer.saving_each) * runs / (self.offers.len().isqrt() as i128)
            }
        }
    }

    fn remark(&self, offer: &Offer, verdict: Verdict) -> (FunctionIndex, Remark) {
        let offset = self.rewritten.code.instrs[offer.sites.start.index()].origin.offset;
        (self.rewritten.report.index, Remark { offset, verdict })
    }

    fn accepted(&self, job: &Job, taken: &[(&Offer, usize)]) -> Rewritten {
        let Rewritten { code, declared_locals, changed_locals, report, settled, .. } = &self.rewritten;
        let (mut changed_locals, mut report) = (changed_locals.clone(), report.clone());
        if report.rewrites.is_empty() {
            (report.cost_before, report.cost_after) = (self.cost, self.cost);
        }
        for (offer, _) in taken {
            *report.rewrites.entry(offer.kind).or_default() += 1;
            report.cost_after = (report.cost_after - offer.saving).at_least(report.cost_after.shared_by(16));
            changed_locals.extend(&offer.assigned);
        }
        let (code, settled) =
            (splice(code, taken, job.stamp(report.index, taken.len() < self.offers.len())), settled.clone());
        Rewritten { code, declared_locals: *declared_locals, changed_locals, report, settled, savings: Savings::new() }
    }

    /// The function with the copies of `taken`, unless it would be too large for them, or for an engine.
    fn finished(&self, job: &Job, body: &Body, taken: &[(&Offer, usize)], before: usize) -> Result<Option<Improved>> {
        let accepted = self.accepted(job, taken);
        // The original code now starts from what a copy leaves, and the rules may see that differently.
        let settled = if body.computes_on_vectors { accepted.improved(&job.settings) } else { Ok(accepted) };
        let Ok(settled) = settled else { return Ok(None) };
        let paid = before + taken.iter().map(|(_, charge)| charge).sum::<usize>();
        Ok(finish(job, body, &settled)?.and_then(Result::ok).filter(|improved| improved.body.bytes.len() <= paid))
    }
}

/// By how much the bodies of `outcomes` have grown, with their sizes.
fn growth(job: &Job, outcomes: &Outcomes) -> isize {
    let grown = outcomes.iter().filter_map(|(&index, outcome)| {
        let (old, new) = (job.module.body(index)?, outcome.as_ref().ok()?.body.bytes.len());
        Some((new + new.ilog2() as usize / 7 + 1) as isize - old.whole.len() as isize)
    });
    grown.sum()
}

pub fn take_best(job: &Job, allowance: &Allowance, bids: &[(&Body, Bid)], run: &mut Run) -> Result<()> {
    let priced = bids.iter().enumerate().flat_map(|(function, (_, bid))| {
        bid.offers
            .iter()
            .zip(prices(&bid.rewritten.code, &bid.offers))
            .map(move |(offer, price)| (function, offer, price))
    });
    let (mut priced, slight): (Vec<_>, Vec<_>) = priced.partition(|&(function, offer, price)| {
        let least = (i128::from(LEAST_SAVING.0.0) << 16) * price as i128 / LEAST_SAVING.1 as i128;
        job.heat.is_none() || !allowance.is_default() || bids[function].1.worth(job, offer) >= least
    });
    let too_slight = Verdict::Refused(Refusal::Slight);
    run.remarks.extend(slight.iter().map(|&(function, offer, _)| bids[function].1.remark(offer, too_slight.clone())));
    priced.sort_by_cached_key(|&(function, offer, price)| {
        Reverse((bids[function].1.worth(job, offer) << 16) / price as i128)
    });
    let cheapest = priced.iter().map(|&(.., price)| price).min();
    let grown = growth(job, &run.outcomes);
    let mut left = allowance.left(grown);
    let mut taken = vec![Vec::new(); bids.len()];
    for (function, offer, price) in priced {
        let verdict = match left.checked_sub(price) {
            Some(rest) => {
                left = rest;
                taken[function].push((offer, price));
                offer.verdict()
            }
            None => {
                run.left_behind.copies += 1;
                run.left_behind.bytes += price;
                Verdict::Refused(Refusal::Allowance)
            }
        };
        run.remarks.push(bids[function].1.remark(offer, verdict));
    }
    // A second run must know what the rules have added. It would draw up another shortlist, too, so it gets nothing
    // to spend on that.
    let was_shortlisted = run.left_behind.functions > 0;
    let surcharge = grown.max(0).unsigned_abs() + if was_shortlisted { left } else { 0 };
    taken.iter_mut().flatten().take(1).for_each(|(_, charge)| *charge += surcharge);
    let finished = bids.par_iter().zip(taken).filter(|(_, taken)| !taken.is_empty()).map(|((body, bid), mut taken)| {
        taken.sort_by_key(|(offer, _)| offer.sites.start);
        let before = match run.outcomes.get(&body.index()) {
            Some(Ok(improved)) => improved.body.bytes.len(),
            _ => body.bytes().len(),
        };
        Ok(bid.finished(job, body, &taken, before)?.map(|improved| (body.index(), Ok(improved))))
    });
    let finished: Vec<_> = finished.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    let would_fit_later = cheapest.is_some_and(|price| price <= allowance.left_after(grown));
    if finished.is_empty() && surcharge > 0 && (would_fit_later || was_shortlisted) {
        record_surcharge(job, surcharge, &mut run.outcomes)?;
    }
    let copied: BTreeSet<_> = finished.iter().map(|(function, _)| *function).collect();
    for (_, remark) in run.remarks.iter_mut().filter(|(function, _)| !copied.contains(function)) {
        if matches!(remark.verdict, Verdict::Copied { .. }) {
            remark.verdict = Verdict::Refused(Refusal::FunctionTooLarge);
        }
    }
    run.outcomes.extend(finished);
    Ok(())
}

/// Where there is no copy to carry it, charges a function that has changed anyway.
fn record_surcharge(job: &Job, bytes: usize, outcomes: &mut Outcomes) -> Result<()> {
    let changed =
        outcomes.iter().filter(|(_, outcome)| outcome.is_ok()).filter_map(|(&index, _)| job.module.body(index));
    let smallest = Vec::from_iter(changed.min_by_key(|body| body.whole.len()));
    let charged = for_each_function(job, &smallest, |body, loaded| {
        let Ok(mut rewritten) = loaded.and_then(|loaded| loaded.by_rules(job, body)) else { return Ok(None) };
        charge(&mut rewritten.code, bytes);
        Ok(finish(job, body, &rewritten)?.map(|outcome| (body.index(), outcome)))
    })?;
    outcomes.extend(charged.into_iter().flatten());
    Ok(())
}
