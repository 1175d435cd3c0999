//! Chooses how to copy a region: how many iterations go in a pass, and which invariant branches get a copy for
//! each way.

use super::cost::{Estimate, Time};
use super::draft::{Action, Draft};
use super::legality::{Analysis, Carried, Role, Workspace, analyse};
use super::lower::lower;
use super::pack::pack;
use super::pass::{self, Pass, Plan};
use super::refusal::Refusal;
use super::trace::predicate::Literal;
use super::trace::{Stop, Subject, Width, learning};
use crate::cost::{Cost, Score};
use crate::engine::Settings;
use crate::ir::Sign;
use crate::ir::code::Origin;
use crate::ir::layout::Layout;

/// The most instructions of the original that one pass stands for.
const LONGEST_PASS: usize = 6000;
/// A pass of fewer instructions is doubled, so that counting takes less of its time.
const SHORT_PASS: i32 = 32;
/// How many invariant branches may double the number of copies.
const MOST_ASSUMPTIONS: usize = 2;
/// An engine that unrolls loops itself gains nothing from a copy that only saves on counting. The guard of such a
/// copy may add this share to the loop's time.
const UNREPAID_GUARD_DIVISOR: i32 = 20;

const MOST_PASSES_TO_REPAY: i64 = 16;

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

pub struct Planner<'a> {
    pub subject: &'a Subject<'a>,
    pub settings: &'a Settings<'a>,
    /// Whether the region is known to take time, so that bytes matter less.
    pub is_hot: bool,
}

impl Candidate {
    pub fn iterations(&self) -> Option<usize> {
        self.plan.map(|plan| plan.width.iterations)
    }

    pub fn time(&self) -> Time {
        if self.plan.is_some() { self.estimate.pass } else { self.estimate.once }
    }
}

impl Planner<'_> {
    /// The copies to put before the region, in order.
    pub fn copies(&self) -> Result<Vec<Candidate>, Refusal> {
        let mut workspace = Workspace::new(self.subject);
        if self.subject.region.looping.is_none() {
            return Ok(vec![self.once(&workspace, 1)?]);
        }
        self.versions(&mut workspace, false)
    }

    /// The share of the original's time that `candidate` takes, in 1024ths.
    pub fn share(&self, candidate: &Candidate) -> Score {
        1024 * self.settings.weights.time(&candidate.time().whole)
            / self.settings.weights.time(&candidate.replaced.whole).max(1)
    }

    /// How many times as long a pass of `repeats` times `time` may be made, within so many `instructions`.
    fn lengthening(&self, time: Time, repeats: usize, instructions: i32) -> Option<usize> {
        let length = self.settings.weights.instructions(&time.whole) * repeats as i64;
        [4, 2].into_iter().find(|&times| length * times as i64 <= instructions.into())
    }

    fn versions(&self, workspace: &mut Workspace, follows_copy: bool) -> Result<Vec<Candidate>, Refusal> {
        let analysis = analyse(self.subject, workspace)?;
        if self.is_remainder(workspace, &analysis) {
            return Err(Refusal::Remainder);
        }
        let whole = self.widths(workspace, &analysis, follows_copy);
        let branch = analysis.invariant_branches.first().filter(|_| workspace.lessons.assumed.len() < MOST_ASSUMPTIONS);
        let Some(&value) = branch.filter(|_| self.is_hot || matches!(whole, Err(Refusal::NoGain))) else {
            return whole;
        };
        let mut ways: Vec<Vec<Candidate>> = Vec::new();
        for holds in [true, false] {
            let mut workspace = workspace.clone();
            workspace.lessons.assumed.push(Literal { value, holds });
            ways.extend(self.versions(&mut workspace, follows_copy || !ways.is_empty()));
        }
        let per_iteration = |copies: &[Candidate]| {
            self.settings.weights.time(&copies[0].time().whole) / copies[0].iterations().unwrap_or(1) as Score
        };
        match whole {
            Ok(whole)
                if ways.len() < 2
                    || 5 * ways.iter().map(|way| per_iteration(way)).sum::<Score>() > 8 * per_iteration(&whole) =>
            {
                Ok(whole)
            }
            Err(refusal) if ways.is_empty() => Err(refusal),
            _ => Ok(ways.into_iter().flatten().collect()),
        }
    }

    fn is_remainder(&self, workspace: &Workspace, analysis: &Analysis) -> bool {
        let header = self.subject.region.sites.start;
        let starts_rounded = |carried: &Carried| {
            let Role::Induction { step, .. } = carried.role else { return false };
            let counts_down = workspace.terms.exact(step, Sign::Signed).is_some_and(|step| step < 0);
            self.subject.surroundings.starts_after_rounded(carried.local, header, counts_down)
        };
        // It also runs in full where the compiler's own checks for overlap fail, as they do in place.
        !self.is_hot && !self.subject.has_vectors && analysis.carried.iter().any(starts_rounded)
    }

    /// The best copy, and for short rows a narrower one after it.
    fn widths(
        &self,
        workspace: &mut Workspace,
        analysis: &Analysis,
        follows_copy: bool,
    ) -> Result<Vec<Candidate>, Refusal> {
        let (filling, sites) = (analysis.filling, &self.subject.region.sites);
        if analysis.has_fixed_count && !follows_copy && !analysis.has_inner_loops && self.subject.can_finish() {
            let unrolled = self.once(workspace, (2 * filling).max(4));
            if unrolled.is_ok() {
                return unrolled.map(|candidate| vec![candidate]);
            }
        }
        let fits = |iterations: &usize| iterations * (sites.end.index() - sites.start.index()) <= LONGEST_PASS;
        let transposes = analysis.has_inner_loops && self.subject.has_vectors;
        let plan = |iterations| Plan { width: Width { iterations, transposes }, blends: true, follows_copy };
        let mut best = Err(Refusal::TooLarge);
        for iterations in (0..=filling.ilog2()).rev().map(|power| 1 << power).filter(fits) {
            let narrower = self.variants(workspace, analysis, plan(iterations));
            // That a narrow copy gains nothing is not why there is no wide one.
            if matches!((&best, &narrower), (Err(Refusal::Dependence | Refusal::TooManyStreams), Err(Refusal::NoGain)))
            {
                break;
            }
            best = narrower;
            if !matches!(
                best,
                Err(Refusal::Dependence | Refusal::MixedWidths | Refusal::TooManyStreams | Refusal::TooShort)
            ) {
                break;
            }
        }
        let is_inner = self.subject.is_inner();
        // A short vector loop that cannot be bettered still spends much of its time on counting.
        if matches!(best, Err(Refusal::NoGain)) && self.subject.has_vectors && !is_inner && !analysis.has_inner_loops {
            let times = self.lengthening(analysis.time, filling, 3 * SHORT_PASS);
            let unrolled = times.map(|times| self.looping(workspace, analysis, plan(filling * times)));
            return unrolled.unwrap_or(best).map(|candidate| vec![candidate]);
        }
        let mut copies = vec![best?];
        let Some(first) = copies[0].plan else { return Ok(copies) };
        let wider =
            |times: usize| Plan { width: Width { iterations: first.width.iterations * times, ..first.width }, ..first };
        // Rows are often short, so only a loop that is not in another one gains by a longer pass.
        if !is_inner && (self.is_hot || self.subject.has_vectors) {
            let times = self.lengthening(copies[0].time(), 1, 2 * SHORT_PASS);
            let longer = times.map(wider).filter(|plan| fits(&plan.width.iterations));
            if let Some(Ok(longer)) = longer.map(|plan| self.looping(workspace, analysis, plan)) {
                let shorter = std::mem::replace(&mut copies[0], longer);
                let tail = (!self.subject.has_vectors)
                    .then(|| self.looping(workspace, analysis, Plan { follows_copy: true, ..first }));
                copies.extend(tail.and_then(Result::ok).filter(|_| shorter.fewest_passes < 4));
            }
        }
        let is_row = !self.subject.has_vectors
            && !analysis.has_fixed_count
            && analysis.narrowest <= 2
            && first.width.iterations > 1;
        if is_row && (self.is_hot || is_inner && analysis.narrowest == 1) {
            let half = Plan {
                width: Width { iterations: first.width.iterations / 2, ..first.width },
                follows_copy: true,
                ..first
            };
            copies.extend(self.looping(workspace, analysis, half).ok().filter(|tail| tail.fewest_passes == 1));
        }
        Ok(copies)
    }

    /// The best of `plan` and of those that differ from it in ways that can matter here.
    fn variants(&self, workspace: &mut Workspace, analysis: &Analysis, plan: Plan) -> Result<Candidate, Refusal> {
        let mut tried = vec![self.looping(workspace, analysis, plan)];
        let is_legal = matches!(tried[0], Ok(_) | Err(Refusal::NoGain));
        if is_legal && plan.width.transposes {
            tried.push(self.looping(
                workspace,
                analysis,
                Plan { width: Width { transposes: false, ..plan.width }, ..plan },
            ));
        }
        if is_legal && analysis.has_gaps {
            tried.push(self.looping(workspace, analysis, Plan { blends: false, ..plan }));
        }
        // Lanes of one channel may fill only half a vector.
        if is_legal && analysis.has_channels_in_memory && plan.width.iterations < 16 && !self.subject.has_vectors {
            let width = Width { iterations: 2 * plan.width.iterations, ..plan.width };
            tried.push(self.looping(workspace, analysis, Plan { width, ..plan }));
        }
        // A wider pass must earn its bytes.
        let rank = |candidate: &Candidate| {
            self.share(candidate) * if candidate.iterations() > Some(plan.width.iterations) { 6 } else { 5 }
        };
        let best = tried.into_iter().min_by_key(|candidate| candidate.as_ref().map_or(Score::MAX, rank));
        best.unwrap_or(Err(Refusal::NoGain))
    }

    fn once(&self, workspace: &Workspace, most_iterations: usize) -> Result<Candidate, Refusal> {
        // Nothing is invariant here, so the terms of a loop are of no use.
        let mut workspace = Workspace { lessons: workspace.lessons.without_terms(), ..Workspace::new(self.subject) };
        let (workspace, pass) =
            built(&mut workspace, |workspace| pass::once(self.subject, workspace, most_iterations))?;
        let replaced = pass.time;
        self.finished(workspace, pass, replaced, None)
    }

    fn looping(&self, workspace: &mut Workspace, analysis: &Analysis, plan: Plan) -> Result<Candidate, Refusal> {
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
        let (settings, weights) = (self.settings, &self.settings.weights);
        let distances = pass.outline.steps.iter().filter_map(|&(_, action, distance)| match action {
            Action::Enough { margin, step } => {
                let most = workspace.terms.known(distance).range(Sign::Unsigned).max - i128::from(margin);
                Some(most.div_euclid(step.into()) + 1)
            }
            _ => None,
        });
        let most_passes = distances.min().unwrap_or(i128::MAX);
        if most_passes < 1 {
            return Err(Refusal::TooShort);
        }
        let offset = self.subject.surroundings.function.layout.place(self.subject.region.sites.start).offset;
        let layout = Layout::of(&pass.skeleton.code(Origin { offset, length: 0 }));
        let draft = pack(workspace.terms, pass, plan.is_some_and(|plan| plan.width.transposes), &layout, settings)?;
        let estimate = Estimate::of(&draft, &layout, weights);
        let mut candidate = Candidate { draft, layout, estimate, replaced, plan, fewest_passes: 1 };
        // The rules do much for vector code, and only so much for what the packer has made of scalars.
        let has_vectors = candidate.draft.graph.values().any(|value| candidate.draft.graph[value].is_vector());
        if !has_vectors || !self.subject.has_vectors && self.share(&candidate) > 1024 {
            return Err(Refusal::NoGain);
        }
        candidate.draft.polish(&candidate.layout, settings);
        lower(&mut candidate.draft)?;
        if !candidate.draft.is_well_placed(&candidate.layout) {
            return Err(Refusal::Dependence);
        }
        candidate.estimate = Estimate::of(&candidate.draft, &candidate.layout, weights);
        candidate.fewest_passes = self.fewest_passes(&candidate).ok_or(Refusal::NoGain)?;
        if i128::from(candidate.fewest_passes) > most_passes { Err(Refusal::TooShort) } else { Ok(candidate) }
    }

    /// How many passes repay the guard, if the copy is worth its size at all.
    fn fewest_passes(&self, candidate: &Candidate) -> Option<i64> {
        let (weights, old, new) = (&self.settings.weights, candidate.replaced, candidate.time());
        // A CPU runs more scalar than vector instructions at once, so a copy of scalar code must save more of them.
        let (left, of) = if self.subject.has_vectors { (4, 5) } else { (2, 3) };
        let pays = |cost: fn(Time) -> Cost| weights.time(&cost(new)) * of <= weights.time(&cost(old)) * left;
        let saves_work = pays(|time| time.work);
        // An inner loop often makes few iterations, and then a guard costs more than unrolling saves.
        let may_only_count = self.subject.has_vectors && !self.subject.is_inner() && candidate.iterations() > Some(1);
        if !pays(|time| time.whole) || !weights.never_loses(&(new.whole - old.whole)) || !saves_work && !may_only_count
        {
            return None;
        }
        let repaid_by = if saves_work { old.whole - new.whole } else { old.whole.shared_by(UNREPAID_GUARD_DIVISOR) };
        let passes = candidate.plan.map_or(1, |_| weights.times_to_repay(&candidate.estimate.once.whole, &repaid_by));
        // With so small a saving, short runs would lose more by the guard than long ones gain.
        Some(passes).filter(|&passes| !saves_work || passes <= MOST_PASSES_TO_REPAY)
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
