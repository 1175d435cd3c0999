//! Makes a finished draft of one plan, and judges it.

use super::cost::{Estimate, Time};
use super::draft::{Action, Draft};
use super::legality::{Analysis, Workspace};
use super::lower::lower;
use super::pack::pack;
use super::pass::{self, Pass, Plan};
use super::refusal::Refusal;
use super::trace::{Mixing, Stop, Subject, Width, learning};
use crate::cost::{Cost, Score, Weights};
use crate::engine::Settings;
use crate::ir::Sign;
use crate::ir::code::Origin;
use crate::ir::layout::Layout;
use crate::report;

/// Shares of the original's time, in 1024ths. A copy may take this much of vector code and of scalar code,
const MOST_OF_VECTORS: Score = 820;
const MOST_OF_SCALARS: Score = 768;
/// and this much where all goes best for the original.
const MOST_AT_WORST: Score = 980;
/// The rules do much for vector code, and little for what the packer has made of scalars. They are spared a draft
/// that is past these,
const HOPELESS_VECTORS: Score = 1130;
const HOPELESS_SCALARS: Score = 1024;
/// and in a hurry, one that is below this.
const GOOD_ENOUGH: Score = 400;
/// An engine that unrolls loops itself gains nothing from a copy that only saves on counting. The guard of such a
/// copy may add this share to the loop's time.
const UNREPAID_GUARD_DIVISOR: i32 = 20;
/// With a smaller saving, short runs would lose more by the guard than long ones gain.
const MOST_PASSES_TO_REPAY: i64 = 16;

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
    /// `None` for a copy without a loop.
    pub plan: Option<Plan>,
    /// With fewer, the guard would cost more than the copy saves.
    pub fewest_passes: i64,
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

    /// How many passes repay the guard, if it is worth its size at all: if it takes no more than the share `most`.
    fn passes_to_repay(&self, weights: &Weights, most: Score) -> Option<i64> {
        let (old, new, guard) = (self.replaced, self.time(), self.estimate.once.whole);
        let share = |cost: fn(Time) -> Cost| weights.share(&cost(new), &cost(old));
        let is_safe = weights.never_loses(&(new.whole - old.whole)) && share(|time| time.least) <= MOST_AT_WORST;
        (is_safe && share(|time| time.whole) <= most).then_some(())?;
        if self.draft.keeps_order {
            return Some(weights.times_to_repay(&guard, &old.whole.shared_by(UNREPAID_GUARD_DIVISOR)));
        }
        let passes = self.plan.map_or(1, |_| weights.times_to_repay(&guard, &(old.whole - new.whole)));
        (share(|time| time.work) <= most && passes <= MOST_PASSES_TO_REPAY).then_some(passes)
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
        let (workspace, pass) =
            built(&mut workspace, |workspace| pass::once(self.subject, workspace, most_iterations))?;
        let replaced = pass.time;
        self.finished(workspace, pass, replaced, None)
    }

    pub fn looping(&self, workspace: &mut Workspace, analysis: &Analysis, plan: Plan) -> Result<Candidate, Refusal> {
        let (workspace, pass) = built(workspace, |workspace| pass::looping(self.subject, workspace, analysis, plan))?;
        let replaced = analysis.time.map(|cost| cost.repeated(plan.width.iterations as i32));
        self.finished(workspace, pass, replaced, Some(plan))
    }

    fn finished(
        &self,
        workspace: Workspace,
        pass: Pass,
        replaced: Time,
        plan: Option<Plan>,
    ) -> Result<Candidate, Refusal> {
        let (Subject { surroundings, region, has_vectors, .. }, weights) = (self.subject, &self.settings.weights);
        let (most_passes, width) = (most_passes(&workspace, &pass), plan.map_or(Width::SINGLE, |plan| plan.width));
        if most_passes < 1 {
            return Err(Refusal::TooShort);
        }
        let mut skipped = self.settings.skipped.to_vec();
        skipped.extend((width.mixing == Mixing::None).then_some(report::Pass::Loads));
        let settings = &Settings { skipped: &skipped, ..*self.settings };
        let offset = surroundings.function.layout.place(region.sites.start).offset;
        let layout = Layout::of(&pass.skeleton.code(Origin { offset, length: 0 }));
        let instructions = if *has_vectors { i64::MAX } else { weights.instructions(&replaced.whole) };
        let draft = pack(workspace.terms, pass, width, instructions, &layout, settings)?;
        let estimated =
            |draft: &Draft, layout: &Layout| Estimate::of(draft, layout, weights, self.subject.sized_at.is_some());
        let estimate = estimated(&draft, &layout);
        let mut candidate = Candidate { draft, layout, estimate, replaced, plan, fewest_passes: 1 };
        let (hopeless, most) =
            if *has_vectors { (HOPELESS_VECTORS, MOST_OF_VECTORS) } else { (HOPELESS_SCALARS, MOST_OF_SCALARS) };
        let (graph, share) = (&candidate.draft.graph, candidate.share(weights));
        if share > hopeless || !graph.values().any(|value| graph[value].is_vector()) {
            return Err(Refusal::NoGain);
        }
        if share > GOOD_ENOUGH || self.effort > Effort::Hurried {
            candidate.draft.polish(&candidate.layout, settings);
        }
        lower(&mut candidate.draft)?;
        if !candidate.draft.is_well_placed(&candidate.layout) {
            return Err(Refusal::Dependence);
        }
        candidate.estimate = estimated(&candidate.draft, &candidate.layout);
        candidate.fewest_passes = candidate.passes_to_repay(weights, most).ok_or(Refusal::NoGain)?;
        if i128::from(candidate.fewest_passes) > most_passes { Err(Refusal::TooShort) } else { Ok(candidate) }
    }
}

/// As far as the ranges of its counts tell.
fn most_passes(workspace: &Workspace, pass: &Pass) -> i128 {
    let counts = pass.outline.steps.iter().filter_map(|&(_, action, distance)| {
        let Action::Enough { margin, step } = action else { return None };
        let most = workspace.terms.known(distance).range(Sign::Unsigned).max - i128::from(margin);
        Some(most.div_euclid(step.into()) + 1)
    });
    counts.min().unwrap_or(i128::MAX)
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
