//! A copy as scalar terms: what a pass computes, what it stores, when it leaves, and what the locals are afterwards.

mod carried;
mod ending;
mod exits;
mod length;

use carried::{State, after_loop};
use ending::{Ending, lasting_locals};
pub use exits::Count;

use super::checks::bounds::Bounds;
use super::checks::count::MOST_REPEATS;
use super::checks::overlap::conflict;
use super::checks::streams::{Span, Stream, streams};
use super::checks::traps::Trapping;
use super::cost::Time;
use super::draft::Action;
use super::legality::{Analysis, Role, Workspace};
use super::refusal::Refusal;
use super::skeleton::{GUARD, Skeleton};
use super::stores::{OrderedLoads, Piece, in_order, pieces};
use super::trace::{Fill, Path, Stop, Trace, predicate};
use crate::analysis::Facts;
use crate::cost::Cost;
use crate::engine::terms::Addend;
use crate::ir::memory::Memory;
use crate::ir::{Int, Lane, Local, Op, Shape, Site, Value};
use crate::loops::subject::Subject;
use crate::loops::width::Width;

/// More pairs of streams than this are not worth checking.
const MOST_CONFLICTS: usize = 80;

/// A local into which every iteration folds some terms.
pub struct Reduction {
    pub local: Local,
    pub op: Op,
    pub start: Value,
    pub addends: Vec<Addend>,
}

#[derive(Default)]
pub struct Outline {
    /// The copy leaves if any of these is not zero.
    pub exits: Vec<Value>,
    pub steps: Vec<(Site, Action, Value)>,
    pub fills: Vec<Fill>,
    pub reductions: Vec<Reduction>,
    /// Whether any pass was made, if the first can be left.
    pub has_run: Option<Value>,
    /// See `Draft::totals`.
    pub totals: Vec<(Local, Lane)>,
    /// See `Draft::twins`.
    pub twins: Vec<(Local, Local)>,
}

pub struct Pass {
    pub outline: Outline,
    pub skeleton: Skeleton,
    pub memory: Memory,
    pub streams: Vec<Stream>,
    pub pieces: Vec<Piece>,
    /// If the accesses keep their order: each load, with how many of the pieces come before it.
    pub ordered_loads: OrderedLoads,
    pub trapping: Trapping,
    /// Where the stores go.
    pub last_segment: Site,
    /// Of the original code that a copy which runs once stands for.
    pub time: Time,
    /// The header of each inner loop, and what a trip of it stands for.
    pub trips: Vec<(Site, Cost)>,
}

#[derive(Clone, Copy)]
pub struct Plan {
    pub width: Width,
    /// Whether gaps between stores are written back.
    pub blends: bool,
    /// Whether another copy may have moved the loop on.
    pub follows_copy: bool,
    /// Whether that one takes all long runs.
    pub is_tail: bool,
    /// Whether it may trap where the original does, instead of checking the memory's size.
    pub may_trap: bool,
}

impl Plan {
    /// For code that runs once.
    pub const SINGLE: Plan =
        Plan { width: Width::SINGLE, blends: true, follows_copy: false, is_tail: false, may_trap: true };

    /// The plan for a loop, given whether the original `is_sure` to make every access of a pass.
    fn trapping_if(self, is_sure: bool, subject: &Subject, analysis: &Analysis) -> Result<Plan, Refusal> {
        if self.width.keeps_order() && !is_sure {
            return Err(Refusal::NoGain);
        }
        // The guard may load before it has seen that a local has settled or a guess is right, from an address that relies on it.
        let has_settled = analysis.carried.iter().any(|carried| matches!(carried.role, Role::Settled(_)));
        Ok(Plan { may_trap: self.may_trap && is_sure && !has_settled && subject.strides.is_empty(), ..self })
    }
}

/// Straight-line code, or a loop of up to `most_iterations` that is unrolled in full.
pub fn once(subject: &Subject, workspace: &mut Workspace, most_iterations: usize, plan: Plan) -> Result<Pass, Stop> {
    let mut trace = workspace.trace(subject, None);
    let (path, live) = match &subject.region.looping {
        None => (trace.block()?, subject.surroundings.escaping(subject.region)),
        Some(looping) => {
            let exit = subject.surroundings.exit(subject.region, looping.latch.ok_or(Refusal::ControlFlow)?);
            let mut live = subject.surroundings.assigned(&subject.region.sites);
            live.retain(|&local| subject.is_live(local, exit));
            (unrolled(&mut trace, most_iterations)?, live)
        }
    };
    let mut outline = Outline::default();
    for local in live.union(&subject.caught) {
        outline.steps.push((GUARD, Action::Set(*local), trace.local(&path, *local)));
    }
    outline.steps.extend(path.stack.iter().map(|&result| (GUARD, Action::Result, result)));
    outline.steps.push((GUARD, Action::Finish, trace.terms.number(Lane::I32, 1)));
    let (is_sure, exits) = (trace.is_sure(), std::mem::take(&mut trace.exits));
    outline.exits.extend(exits.iter().map(|exit| predicate::truth(trace.terms, exit)));
    Ok(finished(trace, &path, outline, None, Plan { may_trap: plan.may_trap && is_sure, ..plan })?)
}

fn unrolled(trace: &mut Trace, most_iterations: usize) -> Result<Path, Stop> {
    let mut path = Path::default();
    for _ in 0..most_iterations {
        let latch;
        (path, latch) = trace.iteration(path)?;
        if !latch.and_then(|latch| latch.constant(trace.terms)).ok_or(Refusal::TooLarge)? {
            return Ok(path);
        }
    }
    Err(Refusal::TooLarge.into())
}

/// A loop that does several iterations in each pass.
pub fn looping(subject: &Subject, workspace: &mut Workspace, analysis: &Analysis, plan: Plan) -> Result<Pass, Stop> {
    let mut trace = workspace.trace(subject, Some(plan.width));
    let mut outline = Outline { exits: subject.wrong_guesses(trace.terms), ..Outline::default() };
    let states = State::all(subject, trace.terms, &analysis.carried, plan, &mut outline);
    let (mut path, mut latches) = (Path::default(), Vec::new());
    for iteration in 0..plan.width.iterations {
        for state in &states {
            state.before(trace.terms, iteration).into_iter().for_each(|value| path.set(state.carried.local, value));
        }
        let latch;
        (path, latch) = trace.iteration(path)?;
        latches.extend(latch);
        for state in &states {
            state.after(&mut trace, iteration, &path, &mut outline)?;
        }
    }
    trace.confirm_invariant_loads()?;
    // Only what the original is sure to do may trap.
    let is_sure = trace.is_sure();
    for inner in &mut trace.inner_loops {
        outline.steps.push((Site(inner.header.0 - 1), Action::Enter, inner.runs));
        outline.steps.push((Site(inner.end.0 - 1), Action::Repeat, inner.repeats.ok_or(Refusal::InnerCount)?));
        outline.fills.append(&mut inner.fills);
    }
    let last_segment = trace.skeleton.segment();
    let epilogue = trace.skeleton.close().next();
    let (lasting, twins) =
        lasting_locals(subject, &mut trace, &path, analysis).map(|own| (own.linear, own.twins)).unzip();
    outline.twins = twins.unwrap_or_default();
    let exits = std::mem::take(&mut trace.exits);
    let count = Count::of(trace.terms, &exits, &latches, lasting.is_some(), &mut outline);
    let is_sure = is_sure && outline.exits.iter().all(|&exit| trace.terms.is_invariant(exit));
    let plan = plan.trapping_if(is_sure, subject, analysis)?;
    let repeats = count.repeats;
    let most_repeats = repeats.unwrap_or_else(|| trace.terms.number(Lane::I32, MOST_REPEATS));
    let mut pass = finished(trace, &path, outline, repeats, plan)?;
    let (terms, outline) = (&mut workspace.terms, &mut pass.outline);
    let (passes, back) = (terms.int_with(Int::Add, most_repeats, 1), terms.number(Lane::I32, -1));
    let remaining = terms.induction(passes, back, Shape::Scalar(Lane::I32), Facts::NOTHING);
    outline.steps.push((last_segment, Action::Repeat, terms.graph[remaining].args[1]));
    let may_leave = outline.exits.iter().any(|&exit| !terms.is_invariant(exit));
    let left_over = if may_leave { after_loop(terms, remaining, epilogue) } else { terms.number(Lane::I32, 0) };
    let made = terms.int(Int::Sub, passes, left_over);
    outline.has_run = may_leave.then_some(made);
    // SpiderMonkey would keep a pointer on the stack, along with the local that it spills round `memory.size`.
    let streams = pass.streams.iter().filter(|_| pass.trapping != Trapping::Never);
    let pointers: Vec<_> = streams.map(|stream| stream.pointer).collect();
    for state in &states {
        state.finish(subject, terms, &path, (made, epilogue), &pointers, outline);
    }
    if let (Some(latch), Some(lasting)) = (count.last_latch, lasting) {
        let ending = Ending { epilogue, most_repeats, left_over };
        outline.steps.extend(ending.steps(terms, latch, lasting).ok_or(Refusal::NoStream)?);
    }
    Ok(Pass { last_segment, ..pass })
}

/// Adds the checks of memory, and lays out the stores.
fn finished(
    trace: Trace,
    path: &Path,
    mut outline: Outline,
    repeats: Option<Value>,
    Plan { blends, is_tail, may_trap, .. }: Plan,
) -> Result<Pass, Refusal> {
    let Trace { terms, accesses, skeleton, events, time, width, inner_loops, .. } = trace;
    let trips = inner_loops.iter().map(|inner| (inner.header, inner.trip.repeated(width.iterations as i32))).collect();
    let (memory, is_loop) = (accesses.memory.ok_or(Refusal::NoStream)?, skeleton.segment() > GUARD);
    let inner_counts = outline.steps.iter().filter(|step| step.1 == Action::Repeat).map(|step| &step.2);
    // Such a load would be made once, and never see another thread's store.
    let waits = |value: &Value| terms.lineage(*value).is_loaded_early;
    let may_wait = outline.exits.iter().chain(&repeats).chain(inner_counts).any(waits);
    let mut streams = streams(terms, accesses, &events, is_loop)?;
    let is_early = |stream: &Stream| stream.table.is_some() || terms.is_invariant(stream.pointer);
    if is_loop && memory.is_shared && (may_wait || repeats.is_none() && streams.iter().any(is_early)) {
        return Err(Refusal::SharedMemory);
    }
    let keeps_order = width.keeps_order();
    let (pieces, ordered_loads) = match keeps_order {
        true => in_order(memory, &streams, &events, &path.cells).ok_or(Refusal::NoStream)?,
        false => (pieces(terms, memory, &mut streams, &path.cells, blends), Vec::new()),
    };
    let trapping = match (keeps_order, may_trap) {
        (true, _) => Trapping::InOrder,
        (false, true) => Trapping::of(terms, memory, &streams, repeats, is_tail),
        (false, false) => Trapping::Never,
    };
    let bounds = Bounds::new(terms, trapping.checked_memory(memory), repeats);
    if keeps_order && streams.iter().any(|stream| bounds.extent(terms, &stream.span).is_none()) {
        return Err(Refusal::NoStream);
    }
    let mut spans: Vec<&Span> = Vec::new();
    for stream in &streams {
        let span = stream.checked();
        if stream.table.is_none() || !spans.contains(&span) {
            spans.push(span);
        }
    }
    for span in &spans {
        match trapping {
            Trapping::WithinPages => outline.exits.push(bounds.leaves_its_page(terms, span).ok_or(Refusal::NoStream)?),
            _ => outline.exits.extend(bounds.violations(terms, span)),
        }
    }
    let first_conflict = outline.exits.len();
    for (later, overtaken) in
        spans.iter().enumerate().filter(|(_, span)| !keeps_order && span.stores().next().is_some())
    {
        for (index, overtaking) in spans.iter().enumerate().filter(|&(index, _)| index != later) {
            outline.exits.extend(conflict(terms, &bounds, overtaken, overtaking, index < later));
        }
        if outline.exits.len() - first_conflict > MOST_CONFLICTS {
            return Err(Refusal::TooManyStreams);
        }
    }
    let is_certain = |exit: &Value| terms.graph.constant(*exit).is_some_and(|bits| bits != 0);
    if let Some(index) = outline.exits.iter().position(is_certain) {
        return Err(if index < first_conflict { Refusal::TooShort } else { Refusal::Dependence });
    }
    outline.exits.retain(|&exit| !terms.graph.is_literal(exit));
    Ok(Pass { outline, skeleton, memory, streams, pieces, ordered_loads, trapping, last_segment: GUARD, time, trips })
}
