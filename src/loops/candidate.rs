//! Makes a finished draft of one plan, and judges it.

use super::cost::{Estimate, Time};
use super::draft::Draft;
use super::legality::{Analysis, Workspace};
use super::lower::lower;
use super::pack::pack;
use super::pass::{self, Pass, Plan};
use super::refusal::Refusal;
use super::subject::Subject;
use super::trace::{Stop, learning};
use super::width::Width;
use crate::cost::{Caution, Cost, Frequency, MARGIN_DIVISOR, Score, Weights};
use crate::engine::Settings;
use crate::ir::Site;
use crate::ir::code::Origin;
use crate::ir::layout::Layout;
use crate::report;

/// What a copy must achieve to be worth its size. Shares are of the original's time, in 1024ths.
#[derive(Clone, Copy)]
struct Bar {
    most_time: Score,
    /// Without counters and pointers.
    most_work: Score,
    /// Where all goes best for the original.
    most_at_worst: Score,
    /// With a smaller saving, short runs would lose more by the guard than long ones gain.
    most_passes_to_repay: i64,
}

/// A CPU runs more scalar instructions at once than vector ones.
const FOR_SCALARS: Bar = Bar { most_time: 768, most_work: 768, most_at_worst: 920, most_passes_to_repay: 16 };
const FOR_INNER_VECTOR_LOOPS: Bar =
    Bar { most_time: 820, most_work: 820, most_at_worst: 980, most_passes_to_repay: 16 };
const FOR_OUTER_VECTOR_LOOPS: Bar =
    Bar { most_time: 900, most_work: 980, most_at_worst: 980, most_passes_to_repay: 32 };
/// The rules do much for vector code, and little for what the packer has made of scalars. They are spared a draft
/// that is past these,
const HOPELESS_VECTORS: Score = 1130;
const HOPELESS_SCALARS: Score = 1024;
/// and in a hurry, one that is below this.
const GOOD_ENOUGH: Score = 400;

/// How much trouble a region is worth.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// There is more code than can be examined, and no telling which of it runs.
    Hurried,
    Usual,
    /// It is known to take time, so that bytes matter less.
    Hot,
}

/// A finished draft, and what it is worth.
pub struct Candidate {
    pub draft: Draft,
    pub layout: Layout,
    pub estimate: Estimate,
    /// Of the original code that one pass, or all of a copy without a loop, stands for.
    pub replaced: Time,
    /// By how much more than that a pass may take on each target, and be no slower than the input.
    leeway: Cost,
    /// `None` for a copy without a loop.
    pub plan: Option<Plan>,
    /// With fewer, the guard would cost more than the copy saves.
    pub fewest_passes: i64,
    most_passes: i128,
    /// Whether it runs only if a guess at a stride is right.
    pub is_guess: bool,
    /// See `Subject::reenters`.
    pub reenters: bool,
}

impl Candidate {
    pub fn iterations(&self) -> Option<usize> {
        self.plan.map(|plan| plan.width.iterations)
    }

    pub fn time(&self) -> Time {
        if self.plan.is_some() { self.estimate.pass } else { self.estimate.once }
    }

    /// The share of the original's time that it takes, in 1024ths.
    pub fn share(&self, weights: &Weights) -> Score {
        weights.share(&self.time().whole, &self.replaced.whole)
    }

    /// How many passes repay the guard, if it clears the `bar`.
    fn passes_to_repay(&self, weights: &Weights, bar: Bar) -> Option<i64> {
        let (old, new, guard) = (self.replaced, self.time(), self.estimate.once.whole);
        let share = |cost: fn(Time) -> Cost| weights.share(&cost(new), &cost(old));
        let saving = old.whole - new.whole;
        // A target that gains next to nothing need not repay the guard, as long as it does not count as slower.
        let slack = saving + self.leeway;
        let is_safe = weights.never_loses(&-slack) && share(|time| time.least) <= bar.most_at_worst;
        (is_safe && share(|time| time.whole) <= bar.most_time).then_some(())?;
        if self.draft.keeps_order() {
            // An engine that unrolls loops itself gains nothing from a copy that only saves on counting.
            let passes = weights.times_to_repay(&guard, &old.whole.shared_by(MARGIN_DIVISOR));
            return weights.never_loses(&-saving).then_some(passes);
        }
        let passes = |each: Cost| self.plan.map_or(1, |_| weights.times_to_repay(&guard, &each));
        let is_worth_it = share(|time| time.work) <= bar.most_work && passes(slack) <= bar.most_passes_to_repay;
        is_worth_it.then(|| passes(saving).min(bar.most_passes_to_repay))
    }

    /// The caution for another draft, if this one gains a good deal overall, but not on some target.
    fn caution(&self, weights: &Weights, bar: Bar) -> Option<Caution> {
        let (old, new) = (self.replaced, self.time());
        (weights.share(&new.work, &old.work) <= bar.most_work.min(bar.most_time) && !self.draft.keeps_order())
            .then_some(())?;
        // What the rules have saved does not count: a second run does not know it, and must make the same drafts.
        let shortfall = new.whole - old.whole + old.whole.margins().repeated(2);
        Caution::default().after_loss(weights, &old.whole, &shortfall, Frequency::ONCE)
    }
}

#[derive(Clone, Copy)]
pub struct Drafter<'a> {
    pub subject: &'a Subject<'a>,
    pub settings: &'a Settings<'a>,
    pub effort: Effort,
}

impl Drafter<'_> {
    pub fn once(&self, workspace: &Workspace, most_iterations: usize) -> Result<Candidate, Refusal> {
        // Nothing is invariant here, so the terms of a loop are of no use.
        let mut workspace = Workspace { lessons: workspace.lessons.without_terms(), ..Workspace::new(self.subject) };
        self.verified(Plan::SINGLE, |plan, weights| {
            let build = |workspace: &mut Workspace| pass::once(self.subject, workspace, most_iterations, plan);
            let (workspace, pass) = built(&mut workspace, build)?;
            let replaced = pass.time;
            self.finished(workspace, pass, replaced, None, weights)
        })
    }

    pub fn looping(&self, workspace: &mut Workspace, analysis: &Analysis, plan: Plan) -> Result<Candidate, Refusal> {
        let replaced = analysis.time.map(|cost| cost.repeated(plan.width.iterations as i32));
        self.verified(plan, |plan, weights| {
            let build = |workspace: &mut Workspace| pass::looping(self.subject, workspace, analysis, plan);
            let (workspace, pass) = built(workspace, build)?;
            self.finished(workspace, pass, replaced, Some(plan), weights)
        })
    }

    /// What `draft` makes of `plan`. If that has dropped a load which was to trap, it gets all checks instead.
    fn verified(
        &self,
        plan: Plan,
        mut draft: impl FnMut(Plan, Weights) -> Result<Candidate, Refusal>,
    ) -> Result<Candidate, Refusal> {
        match self.best(|weights| draft(plan, weights)) {
            Err(Refusal::Unverified) if plan.may_trap && !plan.width.keeps_order() => {
                self.best(|weights| draft(Plan { may_trap: false, ..plan }, weights))
            }
            outcome => outcome,
        }
    }

    /// What `draft` makes with the usual weights, or else with more for the targets that this fails.
    fn best(&self, mut draft: impl FnMut(Weights) -> Result<Candidate, Refusal>) -> Result<Candidate, Refusal> {
        let weights = &self.settings.weights;
        let bar = match self.subject.has_vectors {
            _ if self.subject.is_outer_vector_loop() => FOR_OUTER_VECTOR_LOOPS,
            true => FOR_INNER_VECTOR_LOOPS,
            false => FOR_SCALARS,
        };
        let mut candidate = draft(*weights)?;
        let mut passes = candidate.passes_to_repay(weights, bar);
        if self.effort > Effort::Hurried
            && passes.is_none()
            && let Some(caution) = candidate.caution(weights, bar)
        {
            candidate = draft(caution.weights(*weights))?;
            passes = candidate.passes_to_repay(weights, bar);
        }
        candidate.fewest_passes = passes.ok_or(Refusal::NoGain)?;
        if i128::from(candidate.fewest_passes) > candidate.most_passes { Err(Refusal::TooShort) } else { Ok(candidate) }
    }

    /// Its instructions are chosen by `preferences`.
    fn finished(
        &self,
        workspace: Workspace,
        mut pass: Pass,
        replaced: Time,
        plan: Option<Plan>,
        preferences: Weights,
    ) -> Result<Candidate, Refusal> {
        let (Subject { surroundings, region, has_vectors, .. }, weights) = (self.subject, &self.settings.weights);
        let (most_passes, width) = (pass.most_passes(&workspace.terms), plan.map_or(Width::SINGLE, |plan| plan.width));
        if most_passes < 1 {
            return Err(Refusal::TooShort);
        }
        let mut skipped = self.settings.skipped.to_vec();
        skipped.extend(width.keeps_order().then_some(report::Pass::Loads));
        let settings = &Settings { skipped: &skipped, weights: preferences, ..*self.settings };
        let offset = surroundings.function.layout.place(region.sites.start).offset;
        let layout = Layout::of(&pass.skeleton.code(Origin { offset, length: 0 }));
        let instructions = if *has_vectors { i64::MAX } else { weights.instructions(&replaced.whole) };
        let trips = std::mem::take(&mut pass.trips);
        let draft = pack(workspace.terms, pass, width, instructions, &layout, settings)?;
        if draft.reads_a_reduction() {
            return Err(Refusal::Recurrence);
        }
        let estimated =
            |draft: &Draft, layout: &Layout| Estimate::of(draft, layout, weights, self.subject.sized_at.is_some());
        let estimate = estimated(&draft, &layout);
        // Estimates are not exact, so a copy gives back no more than half of what the rules have saved.
        let saved = self.subject.saved.at_least(Cost::default()).repeated(width.iterations as i32).shared_by(2);
        let leeway = if plan.is_some() { replaced.whole.margins() + saved } else { Cost::default() };
        let (is_guess, reenters) = (!self.subject.strides.is_empty(), self.subject.reenters);
        let mut candidate = Candidate {
            draft,
            layout,
            estimate,
            replaced,
            leeway,
            plan,
            fewest_passes: 1,
            most_passes,
            is_guess,
            reenters,
        };
        let hopeless = if *has_vectors { HOPELESS_VECTORS } else { HOPELESS_SCALARS };
        let (graph, share) = (&candidate.draft.graph, candidate.share(weights));
        if share > hopeless || !graph.values().any(|value| graph[value].is_vector()) {
            return Err(Refusal::NoGain);
        }
        if share > GOOD_ENOUGH || self.effort > Effort::Hurried {
            candidate.draft.apply_rules(&candidate.layout, settings);
        }
        lower(&mut candidate.draft)?;
        if !candidate.draft.is_well_placed(&candidate.layout) {
            return Err(Refusal::Unverified);
        }
        candidate.estimate = estimated(&candidate.draft, &candidate.layout);
        // There is no telling which inner loop runs long, so the gain of one does not make up for the loss of another.
        let loses = |(header, old): &(Site, Cost)| {
            candidate
                .estimate
                .trips
                .get(header)
                .is_some_and(|new| weights.time(new) > weights.time(&(*old + old.margins())))
        };
        if trips.iter().any(loses) { Err(Refusal::NoGain) } else { Ok(candidate) }
    }
}

/// What `build` makes of a copy of `workspace`. The lessons go back to the original.
fn built(
    workspace: &mut Workspace,
    build: impl Fn(&mut Workspace) -> Result<Pass, Stop>,
) -> Result<(Workspace, Pass), Refusal> {
    learning(|| {
        let mut own = workspace.clone();
        let pass = build(&mut own);
        workspace.lessons.clone_from(&own.lessons);
        pass.map(|pass| (own, pass))
    })
}
