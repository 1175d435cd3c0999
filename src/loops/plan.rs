//! Chooses how to copy a region: how many iterations go in a pass, and which invariant branches are unswitched:
//! those get a copy for each way.

use super::candidate::{Candidate, Drafter, Effort};
use super::checks::traps::Trapping;
use super::cost::Time;
use super::legality::{Analysis, Carried, Role, Workspace, analyse};
use super::pass::Plan;
use super::refusal::Refusal;
use super::subject::Subject;
use super::trace::predicate::Literal;
use super::width::{Mixing, Width};
use crate::cost::Score;
use crate::ir::Sign;

/// The most instructions of the original that one pass stands for.
const LONGEST_PASS: usize = 6000;
/// In a hurry, only a pass that stands for no more than this is drafted in several ways.
const LONGEST_VARIED_PASS: usize = 600;
/// A pass of fewer instructions is doubled, so that counting takes less of its time.
const SHORT_PASS: i32 = 32;
/// A tail without `memory.size` takes runs of up to so many times what the copy before it could be entered for.
const TAIL_REACH: i64 = 4;

/// The copies to put before the region, in order.
pub fn copies(drafter: &Drafter) -> Result<Vec<Candidate>, Refusal> {
    let mut workspace = Workspace::new(drafter.subject);
    if drafter.subject.region.looping.is_none() {
        return Ok(vec![drafter.once(&workspace, 1)?]);
    }
    let general = unswitched(drafter, &mut workspace, false);
    let is_wanted = drafter.effort == Effort::Hot || drafter.effort == Effort::Usual && general.is_err();
    let weights = &drafter.settings.weights;
    let bar = general.as_ref().map_or(Score::MAX, |copies| copies[0].share(weights) / 2);
    if workspace.lessons.would_reenter && (general.is_err() || drafter.effort > Effort::Hurried) {
        let subject = &drafter.subject.reentered();
        let inside = unswitched(&Drafter { subject, ..*drafter }, &mut Workspace::new(subject), true);
        if inside.as_ref().is_ok_and(|inside| inside[0].share(weights) < bar) {
            return inside;
        }
    }
    let mut copies = Vec::new();
    for strides in std::mem::take(&mut workspace.guesses).into_iter().filter(|_| is_wanted) {
        let subject = &Subject { strides, ..drafter.subject.clone() };
        let dense = unswitched(&Drafter { subject, ..*drafter }, &mut Workspace::new(subject), !copies.is_empty());
        copies.extend(dense.into_iter().filter(|dense| dense[0].share(weights) < bar).flatten());
    }
    if copies.is_empty() {
        return general;
    }
    copies.extend(general.and_then(|_| unswitched(drafter, &mut workspace, true)).into_iter().flatten());
    Ok(copies)
}

fn unswitched(drafter: &Drafter, workspace: &mut Workspace, follows_copy: bool) -> Result<Vec<Candidate>, Refusal> {
    let analysis = analyse(drafter.subject, workspace)?;
    let mut planner = Planner { drafter, workspace, analysis: &analysis, follows_copy };
    if planner.is_remainder() {
        return Err(Refusal::Remainder);
    }
    let whole = planner.copies();
    let is_wanted =
        drafter.effort == Effort::Hot || matches!(whole, Err(Refusal::NoGain)) && planner.may_vary(analysis.filling);
    let branch = analysis.invariant_branches.first().filter(|_| workspace.lessons.may_unswitch());
    let Some(&value) = branch.filter(|_| is_wanted) else { return whole };
    let mut ways: Vec<Vec<Candidate>> = Vec::new();
    for holds in [true, false] {
        let mut workspace = workspace.clone();
        workspace.lessons.assumed.push(Literal { value, holds });
        ways.extend(unswitched(drafter, &mut workspace, follows_copy || !ways.is_empty()));
    }
    let per_iteration = |copies: &[Candidate]| {
        drafter.settings.weights.time(&copies[0].time().whole) / copies[0].iterations().unwrap_or(1) as Score
    };
    let apart: Score = ways.iter().map(|way| per_iteration(way)).sum();
    match whole {
        Ok(whole) if ways.len() < 2 || 5 * apart > 8 * per_iteration(&whole) => Ok(whole),
        Err(refusal) if ways.is_empty() => Err(refusal),
        _ => Ok(ways.into_iter().flatten().collect()),
    }
}

/// Plans for a loop whose invariant branches are settled.
struct Planner<'a> {
    drafter: &'a Drafter<'a>,
    workspace: &'a mut Workspace,
    analysis: &'a Analysis,
    follows_copy: bool,
}

impl Planner<'_> {
    fn draft(&mut self, plan: Plan) -> Result<Candidate, Refusal> {
        self.drafter.looping(self.workspace, self.analysis, plan)
    }

    fn plan(&self, iterations: usize, mixing: Mixing) -> Plan {
        Plan { width: Width { iterations, mixing }, follows_copy: self.follows_copy, ..Plan::SINGLE }
    }

    fn share(&self, candidate: &Candidate) -> Score {
        candidate.share(&self.drafter.settings.weights)
    }

    /// How many instructions of the original so many `iterations` are.
    fn length(&self, iterations: usize) -> usize {
        let sites = &self.drafter.subject.region.sites;
        iterations * (sites.end.index() - sites.start.index())
    }

    fn may_vary(&self, iterations: usize) -> bool {
        self.drafter.effort > Effort::Hurried || self.length(iterations) <= LONGEST_VARIED_PASS
    }

    /// Without that, there is no better way to pack a vector loop.
    fn moves_lanes(&self) -> bool {
        let subject = self.drafter.subject;
        subject.region.moves_lanes(subject.surroundings.function.code)
    }

    /// How many times as long a pass of `time` may be made, within so many `instructions`.
    fn lengthening(&self, time: Time, instructions: i32) -> Option<usize> {
        let length = self.drafter.settings.weights.instructions(&time.whole);
        [4, 2].into_iter().find(|&times| length * times as i64 <= instructions.into())
    }

    fn is_remainder(&self) -> bool {
        let Drafter { subject, effort, .. } = *self.drafter;
        let starts_rounded = |carried: &Carried| {
            let Role::Induction { step, .. } = carried.role else { return false };
            let counts_down = self.workspace.terms.exact(step, Sign::Signed).is_some_and(|step| step < 0);
            subject.surroundings.starts_after_rounded(carried.local, subject.region.sites.start, counts_down)
        };
        // It also runs in full where the compiler's own checks for overlap fail, as they do in place.
        // So it does for any stride but the one that the compiler guessed.
        let has_strides = !self.workspace.guesses.is_empty() || !subject.strides.is_empty();
        let may_run_in_full = effort == Effort::Hot && self.analysis.stores || has_strides;
        !may_run_in_full && !subject.has_vectors && self.analysis.carried.iter().any(starts_rounded)
    }

    /// The best copy, and narrower ones for what it leaves.
    fn copies(&mut self) -> Result<Vec<Candidate>, Refusal> {
        let (subject, analysis) = (self.drafter.subject, self.analysis);
        let is_first = !self.follows_copy && subject.strides.is_empty();
        if analysis.has_fixed_count && is_first && !analysis.has_inner_loops && subject.can_finish() {
            let whole = self.drafter.once(self.workspace, (2 * analysis.filling).max(4));
            if whole.is_ok() {
                return whole.map(|candidate| vec![candidate]);
            }
        }
        let copies = match self.widest() {
            Ok(best) => Ok(self.with_tails(best)),
            Err(Refusal::NoGain) => self.lengthened().map(|longer| vec![longer]),
            Err(refusal) => Err(refusal),
        };
        // Packing must clearly do less work, since its guard takes longer.
        let weights = &self.drafter.settings.weights;
        let work = |candidate: &Candidate| weights.share(&candidate.time().work, &candidate.replaced.work);
        match (self.unrolled(), copies) {
            (Some(unrolled), Ok(copies)) if 15 * work(&unrolled) > 16 * work(&copies[0]) => Ok(copies),
            (Some(unrolled), _) => Ok(vec![unrolled]),
            (None, copies) => copies,
        }
    }

    /// The copy that fills its vectors, or the widest that is legal.
    fn widest(&mut self) -> Result<Candidate, Refusal> {
        let mut best = Err(Refusal::TooLarge);
        for iterations in (0..=self.analysis.filling.ilog2()).rev().map(|power| 1 << power) {
            let narrower = if self.length(iterations) <= LONGEST_PASS { self.variants(iterations) } else { continue };
            // That a narrow copy gains nothing is not why there is no wide one.
            if matches!(
                (&best, &narrower),
                (Err(Refusal::Dependence | Refusal::Unverified | Refusal::TooManyStreams), Err(Refusal::NoGain))
            ) {
                break;
            }
            best = narrower;
            if !matches!(
                best,
                Err(Refusal::Dependence
                    | Refusal::Unverified
                    | Refusal::MixedWidths
                    | Refusal::TooManyStreams
                    | Refusal::TooShort)
            ) {
                break;
            }
        }
        best
    }

    /// The best of the plans for so many `iterations` that differ in ways that can matter here.
    fn variants(&mut self, iterations: usize) -> Result<Candidate, Refusal> {
        let (analysis, has_vectors) = (self.analysis, self.drafter.subject.has_vectors);
        let [mixing, other] = match has_vectors && analysis.has_inner_loops {
            true => [Mixing::Lanes, Mixing::Scalars],
            false => [Mixing::Scalars, Mixing::Lanes],
        };
        let plan = self.plan(iterations, mixing);
        let first = self.draft(plan);
        let is_legal = matches!(first, Ok(_) | Err(Refusal::NoGain));
        let may_take_apart =
            has_vectors && self.may_vary(iterations) && (self.moves_lanes() || analysis.has_inner_loops);
        let may_scalarize = may_take_apart && analysis.stores && !analysis.has_inner_loops;
        let others = [
            may_take_apart.then(|| self.plan(iterations, other)),
            (may_take_apart && analysis.has_inner_loops).then(|| self.plan(iterations, Mixing::Totals)),
            may_scalarize.then(|| self.plan(iterations, Mixing::Afresh)),
            // The compiler may have filled its vectors with lanes that are wider than they need be.
            (may_scalarize && iterations == 1).then(|| self.plan(2, Mixing::Afresh)),
            analysis.has_gaps.then_some(Plan { blends: false, ..plan }),
            // Lanes of one channel may fill only half a vector.
            (analysis.has_channels_in_memory && iterations < 16 && !has_vectors && self.may_vary(iterations))
                .then(|| self.plan(2 * iterations, mixing)),
        ];
        let others: Vec<_> = others.into_iter().flatten().filter(|_| is_legal).map(|plan| self.draft(plan)).collect();
        // A wider pass must earn its bytes.
        let rank = |candidate: &Candidate| {
            self.share(candidate) * if candidate.iterations() > Some(iterations) { 6 } else { 5 }
        };
        let tried = [first].into_iter().chain(others);
        tried.min_by_key(|candidate| candidate.as_ref().map_or(Score::MAX, rank)).unwrap_or(Err(Refusal::NoGain))
    }

    /// Several iterations of a short vector loop may share work where one gains nothing.
    fn lengthened(&mut self) -> Result<Candidate, Refusal> {
        let (subject, &Analysis { time, filling, has_inner_loops, .. }) = (self.drafter.subject, self.analysis);
        let times = self.lengthening(time.map(|cost| cost.repeated(filling as i32)), 3 * SHORT_PASS);
        let times = times.filter(|_| subject.is_outer_vector_loop() && !has_inner_loops && self.moves_lanes());
        self.draft(self.plan(filling * times.ok_or(Refusal::NoGain)?, Mixing::Scalars)).or(Err(Refusal::NoGain))
    }

    /// A short vector loop that cannot be bettered still spends much of its time on counting. An inner one often makes
    /// few iterations, and then a guard costs more than that.
    fn unrolled(&mut self) -> Option<Candidate> {
        let Drafter { subject, .. } = *self.drafter;
        let is_outer = subject.is_outer_vector_loop() && subject.region.is_straight(subject.surroundings.function.code);
        let is_short = self.drafter.settings.weights.instructions(&self.analysis.time.whole) <= SHORT_PASS.into();
        let times = self.lengthening(self.analysis.time, 3 * SHORT_PASS).filter(|_| is_outer && is_short)?;
        self.draft(self.plan(times, Mixing::None)).ok()
    }

    /// `best`, after a longer copy for long runs, and before a shorter one for short rows.
    fn with_tails(&mut self, best: Candidate) -> Vec<Candidate> {
        let (Drafter { subject, effort, .. }, analysis) = (*self.drafter, self.analysis);
        let Some(plan) = best.plan else { return vec![best] };
        let (is_hot, iterations) = (effort == Effort::Hot, plan.width.iterations);
        let of = |iterations| Plan { width: Width { iterations, ..plan.width }, ..plan };
        let tail_of = |iterations| Plan { follows_copy: true, is_tail: true, ..of(iterations) };
        // Rows are often short, so only a loop that is not in another one gains by a longer pass.
        let times = self
            .lengthening(best.time(), 2 * SHORT_PASS)
            .filter(|_| !subject.is_inner() && (is_hot || subject.has_vectors));
        let times = times.filter(|times| self.length(times * iterations) <= LONGEST_PASS);
        let mut copies = match times.map(|times| (times, self.draft(of(times * iterations)))) {
            Some((times, Ok(mut longer))) => {
                let needs_tail = !subject.has_vectors || iterations >= 16;
                let tail = needs_tail.then(|| self.draft(tail_of(iterations)).ok()).flatten();
                let tail = tail.filter(|tail| tail.fewest_passes < longer.fewest_passes * times as i64);
                // Its guard is the cheaper one, so it keeps the runs that the longer pass would hardly shorten.
                if tail.as_ref().is_some_and(|tail| tail.draft.trapping == Trapping::WithinPages) {
                    longer.fewest_passes *= TAIL_REACH;
                }
                [longer].into_iter().chain(tail).collect()
            }
            _ => vec![best],
        };
        let is_row = !subject.has_vectors && !analysis.has_fixed_count && analysis.narrowest <= 2 && iterations > 1;
        if is_row && (is_hot || subject.is_inner() && analysis.narrowest == 1) {
            copies.extend(self.draft(tail_of(iterations / 2)).ok().filter(|tail| tail.fewest_passes == 1));
        }
        copies
    }
}
