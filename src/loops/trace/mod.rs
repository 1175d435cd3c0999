//! Runs a region's code on terms instead of numbers, one iteration after another.
//!
//! Both arms of a branch are followed and joined with selects (if-conversion). A way out of the region is not
//! followed: its condition is recorded, and the copy leaves for the original code if that holds. Stores are collected,
//! and loads see those at a known distance. Nothing in the result can trap, once its addresses are checked.

mod control;
mod inner;
mod memory;
mod path;
pub mod predicate;
mod promotion;
mod steady;

use std::collections::{BTreeMap, BTreeSet};

use inner::Carrier;
pub use inner::{Fill, InnerLoop};
pub use memory::{Accesses, Base, Cell, Event};
pub use path::Path;
use predicate::{Literal, Predicate};

use super::cost::Time;
use super::refusal::Refusal;
use super::skeleton::{GUARD, Skeleton};
use super::subject::Subject;
use super::terms::Terms;
use super::width::Width;
use crate::ir::concrete::float_bits;
use crate::ir::{Conversion, Float, Int, Lane, Local, Logic, Op, Relation, Shape, Sign, Site, Value};
use crate::load::{Guard, may_trap};

/// How many instructions one trace may run.
const MOST_STEPS: usize = 12_000;
const MOST_UNSWITCHED: usize = 2;
/// A pass computes every case of a switch, so one with more than this cannot gain.
const MOST_CASES: usize = 12;

/// What tracing has shown to be wrong of the simplest view of a region. A trace that adds to this starts over.
#[derive(Clone, Default)]
pub struct Lessons {
    /// Inner loops that do not unroll.
    rolled: BTreeSet<Site>,
    /// Locals that differ between the lanes by more than a fixed amount, at the start or the end of such a loop.
    varying: BTreeSet<(Site, Carrier)>,
    /// Locals that such a loop assigns only on its way out of the region.
    kept: BTreeSet<(Site, Local)>,
    /// Loads from an invariant address that the region also writes.
    rewritten: BTreeSet<Site>,
    /// Loads in an inner loop of what that stores in every trip.
    promoted: BTreeSet<Site>,
    /// The outcomes of tests on counters. A copy leaves before they change.
    steady: BTreeMap<Site, bool>,
    /// Whether a copy that is entered again could take more of those for granted.
    pub would_reenter: bool,
    /// The way that invariant branches are taken to go. The guard checks it.
    pub assumed: Vec<Literal>,
    /// The tests for the cases of switches.
    cases: BTreeSet<Value>,
}

impl Lessons {
    /// Whether one more branch may be assumed. Each doubles the number of copies, and a switch multiplies it.
    pub fn may_unswitch(&self) -> bool {
        let (cases, others): (Vec<&Literal>, Vec<_>) =
            self.assumed.iter().partition(|literal| self.cases.contains(&literal.value));
        others.len() < MOST_UNSWITCHED && cases.len() < MOST_CASES && cases.iter().all(|case| !case.holds)
    }

    /// Those that hold in any workspace.
    pub fn without_terms(&self) -> Lessons {
        Lessons { assumed: Vec::new(), cases: BTreeSet::new(), steady: BTreeMap::new(), ..self.clone() }
    }
}

pub enum Stop {
    Refused(Refusal),
    /// There is a new lesson.
    Retry,
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Stop {
        Stop::Refused(refusal)
    }
}

/// Repeats `attempt` while it learns something. There are only so many lessons, but each try takes time.
pub fn learning<T>(mut attempt: impl FnMut() -> Result<T, Stop>) -> Result<T, Refusal> {
    const MOST_TRIES: usize = 12;
    let outcome = (0..MOST_TRIES).find_map(|_| match attempt() {
        Ok(found) => Some(Ok(found)),
        Err(Stop::Refused(refusal)) => Some(Err(refusal)),
        Err(Stop::Retry) => None,
    });
    outcome.unwrap_or(Err(Refusal::TooLarge))
}

pub struct Trace<'a> {
    pub subject: &'a Subject<'a>,
    pub terms: &'a mut Terms,
    pub accesses: &'a mut Accesses,
    lessons: &'a mut Lessons,
    pub width: Width,
    pub skeleton: Skeleton,
    /// Where the instruction that is being traced will run.
    segment: Site,
    iteration: usize,
    /// The copy must leave if any of these holds.
    pub exits: Vec<Predicate>,
    pub events: Vec<Event>,
    /// Whether some of those are for two addresses of which the original picks one.
    has_alternatives: bool,
    pub inner_loops: Vec<InnerLoop>,
    /// Whether one of those carries a vector as its total.
    pub has_totals: bool,
    /// How many inner loops this iteration has come to, and those that it is in.
    inner_loops_met: usize,
    open: Vec<promotion::Open>,
    /// The invariant conditions that were branched on.
    pub invariant_branches: Vec<Value>,
    counter_tests: Vec<steady::CounterTest>,
    /// Of the original code, for the first iteration or for all of a region that runs once.
    pub time: Time,
    steps: usize,
    /// Additions to `Lessons::varying`, which wait for the end of the iteration.
    learned: Vec<(Site, Carrier)>,
}

impl<'a> Trace<'a> {
    /// Whether the original makes every access of an iteration that it begins.
    pub fn is_sure(&self) -> bool {
        let Subject { region, surroundings, .. } = self.subject;
        region.is_straight(surroundings.function.code) && self.exits.is_empty() && !self.has_alternatives
    }

    /// Without a `width`, the region is run to its end, once.
    pub fn new(
        subject: &'a Subject<'a>,
        terms: &'a mut Terms,
        accesses: &'a mut Accesses,
        lessons: &'a mut Lessons,
        width: Option<Width>,
    ) -> Trace<'a> {
        let mut skeleton = Skeleton::new();
        if width.is_some() {
            skeleton.open();
        }
        Trace {
            subject,
            terms,
            accesses,
            exits: lessons.assumed.iter().map(|literal| Predicate::from([literal.negated()])).collect(),
            lessons,
            width: width.unwrap_or(Width::SINGLE),
            segment: skeleton.segment(),
            skeleton,
            iteration: 0,
            events: Vec::new(),
            has_alternatives: false,
            inner_loops: Vec::new(),
            has_totals: false,
            inner_loops_met: 0,
            open: Vec::new(),
            invariant_branches: Vec::new(),
            counter_tests: Vec::new(),
            time: Time::default(),
            steps: 0,
            learned: Vec::new(),
        }
    }

    fn runs_once(&self) -> bool {
        self.skeleton.segment() == GUARD
    }

    pub fn local(&mut self, path: &Path, local: Local) -> Value {
        path.get(local).unwrap_or_else(|| self.subject.input(self.terms, local))
    }

    /// Inner loops run once for all lanes, so they cannot read what an earlier lane computes after them.
    fn available(&self, value: Value) -> Result<Value, Stop> {
        let is_late = !self.open.is_empty() && self.terms.segment(value) > self.segment;
        if is_late { Err(Refusal::Recurrence.into()) } else { Ok(value) }
    }

    fn leave_if(&mut self, predicate: &Predicate, condition: Value) {
        let literal = Literal::of(self.terms, condition);
        if literal.constant(self.terms) != Some(false) {
            self.exits.push(predicate::with(predicate, literal));
        }
    }

    /// The value of `op`, in a form that cannot trap. Where the original would, the copy leaves.
    fn operation(&mut self, predicate: &Predicate, op: Op, args: &[Value]) -> Value {
        match op {
            Op::Int(kind @ (Int::Div(sign) | Int::Rem(sign)), shape) => {
                // A signed divisor is 0 or -1 if the next number is below 2.
                let unsafe_divisors = if sign == Sign::Signed { 2 } else { 1 };
                let shifted = self.terms.int_with(Int::Add, args[1], unsafe_divisors - 1);
                let (limit, one) =
                    (self.terms.number(shape.lane(), unsafe_divisors), self.terms.number(shape.lane(), 1));
                let may_trap = self.terms.compare(Relation::Lt, Sign::Unsigned, shifted, limit);
                self.leave_if(predicate, may_trap);
                let divisor = self.terms.select(may_trap, one, args[1]);
                self.terms.int(kind, args[0], divisor)
            }
            Op::Convert(Conversion::Trunc(sign), to, from) => {
                let condition = predicate::truth(self.terms, &predicate[predicate.len().saturating_sub(2)..]);
                if may_trap(&self.terms.graph, op, args, Some(Guard { condition, holds: true })) {
                    let fits = self.fits(args[0], to.lane(), sign);
                    let overflows = self.terms.op(Op::IsZero(Lane::I32), &[fits]);
                    self.leave_if(predicate, overflows);
                }
                self.terms.op(Op::Convert(Conversion::TruncSat(sign), to, from), args)
            }
            Op::Extract(Lane::I32, _, index) if self.has_totals => {
                self.words(args[0], index.into()..usize::from(index) + 1)[0]
            }
            _ => self.terms.op(op, args),
        }
    }

    /// A condition under which `float` can be truncated to `to`.
    fn fits(&mut self, float: Value, to: Lane, sign: Sign) -> Value {
        let (terms, (least, greatest)) = (&mut *self.terms, to.limits(sign));
        let shape = Shape::Scalar(terms.lane(float));
        let compare = |terms: &mut Terms, relation, value, limit: i128| {
            let limit = terms.constant(shape.ty(), float_bits(shape.lane(), limit as f64).into());
            terms.op(Op::FloatCompare(relation, shape), &[value, limit])
        };
        if sign == Sign::Signed {
            let magnitude = terms.op(Op::Float(Float::Abs, shape), &[float]);
            return compare(terms, Relation::Lt, magnitude, greatest + 1);
        }
        let (above, below) =
            (compare(terms, Relation::Gt, float, least - 1), compare(terms, Relation::Lt, float, greatest + 1));
        terms.logic(Logic::And, above, below)
    }
}
