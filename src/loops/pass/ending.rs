//! How a copy does the last iteration of its loop too, and skips the original.

use crate::ir::{Lane, Local, Logic, Op, Site, Value};
use crate::loops::checks::count::in_pass;
use crate::loops::draft::Action;
use crate::loops::legality::Analysis;
use crate::loops::subject::Subject;
use crate::loops::terms::Terms;
use crate::loops::trace::predicate::Literal;
use crate::loops::trace::{Path, Trace};

/// The locals that are read after the loop but not carried.
#[derive(Default)]
pub struct Lasting {
    /// Each with its value in a pass, from which that in the last follows.
    pub linear: Vec<(Local, Value)>,
    /// See `Draft::twins`.
    pub twins: Vec<(Local, Local)>,
}

/// `None` unless the copy can supply them all. Only then may it do the last iteration too.
pub fn lasting_locals(subject: &Subject, trace: &mut Trace, path: &Path, analysis: &Analysis) -> Option<Lasting> {
    let latch = subject.region.latch().filter(|_| subject.can_finish())?;
    let exit = subject.surroundings.exit(subject.region, latch);
    let is_lasting =
        |&local: &Local| subject.is_live(local, exit) && analysis.carried.iter().all(|carried| carried.local != local);
    let zero = trace.terms.number(Lane::I32, 0);
    let mut lasting = Lasting::default();
    for local in subject.surroundings.assigned(&subject.region.sites).into_iter().filter(is_lasting) {
        let value = path.get(local)?;
        if in_pass(trace.terms, value, zero).is_some() {
            lasting.linear.push((local, value));
        } else {
            let is_twin = |&other: &Local| {
                path.get(other) == Some(value) && subject.surroundings.are_copies([local, other], latch.site)
            };
            lasting.twins.push((local, analysis.carried.iter().map(|carried| carried.local).find(is_twin)?));
        }
    }
    Some(lasting)
}

pub struct Ending {
    pub epilogue: Site,
    /// The index of the last pass.
    pub most_repeats: Value,
    /// How many passes were not made.
    pub left_over: Value,
}

impl Ending {
    /// They set the `linear` locals, and skip the original if all passes were made and the last `latch` ends the loop.
    pub fn steps(
        &self,
        terms: &mut Terms,
        latch: Literal,
        linear: Vec<(Local, Value)>,
    ) -> Option<Vec<(Site, Action, Value)>> {
        let (relation, sign, a, b) = latch.comparison(terms);
        let mut last = |value| in_pass(terms, value, self.most_repeats);
        let set = |(local, value)| Some((self.epilogue, Action::Set(local), last(value)?));
        let mut steps: Vec<_> = linear.into_iter().map(set).collect::<Option<_>>()?;
        let (a, b) = (last(a)?, last(b)?);
        let ends = terms.compare(relation.negated(), sign, a, b);
        let is_through = terms.op(Op::IsZero(Lane::I32), &[self.left_over]);
        steps.push((self.epilogue, Action::Finish, terms.logic(Logic::And, ends, is_through)));
        Some(steps)
    }
}
