//! What a loop carries from one iteration to the next, and how it moves through memory. One iteration is traced
//! with an unknown for each carried local.

mod reductions;

use std::collections::{BTreeMap, BTreeSet};

pub use reductions::{addends, neutral};

use super::cost::Time;
use super::refusal::Refusal;
use super::skeleton::{HEADER, PASS};
use super::strides::{self, Strides};
use super::terms::Terms;
use super::trace::predicate::Literal;
use super::trace::{Accesses, Base, Cell, Lessons, Path, Stop, Trace, learning};
use crate::analysis::Facts;
use crate::analysis::affine::{Affine, Atom, induction_step};
use crate::cost::{Targets, Weights};
use crate::engine::context::Expr;
use crate::ir::{Float, Lane, Local, Logic, Op, Shape, Sign, Ty, Value};
use crate::loops::subject::Subject;
use crate::loops::width::Width;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Each iteration adds `step`, which is invariant.
    Induction { shape: Shape, step: Value },
    /// Each iteration sets it to this invariant. The guard checks that it starts so, too.
    Settled(Value),
    /// Each iteration folds something into it with this operation, and nothing else reads it.
    Reduction(Op),
    /// It is one of several that are computed alike, as the channels of a pixel are. They share a vector.
    Channel(Op),
    /// It goes through the iterations in their order.
    Sequential,
}

#[derive(Clone)]
pub struct Carried {
    pub local: Local,
    /// Stands for its value before an iteration.
    pub unknown: Value,
    /// What holds of it before every iteration.
    pub facts: Facts,
    pub role: Role,
}

/// All that the traces of one region have in common.
#[derive(Clone)]
pub struct Workspace {
    pub terms: Terms,
    pub accesses: Accesses,
    pub lessons: Lessons,
    /// The analysis leaves these even where it refuses the loop.
    pub guesses: Vec<Strides>,
}

impl Workspace {
    pub fn new(subject: &Subject) -> Workspace {
        let source = subject.surroundings.function.layout.place(subject.region.sites.start).offset;
        Workspace {
            terms: Terms::new(source),
            accesses: Accesses::default(),
            lessons: Lessons::default(),
            guesses: Vec::new(),
        }
    }

    pub fn trace<'a>(&'a mut self, subject: &'a Subject, width: Option<Width>) -> Trace<'a> {
        Trace::new(subject, &mut self.terms, &mut self.accesses, &mut self.lessons, width)
    }
}

pub struct Analysis {
    pub carried: Vec<Carried>,
    /// Of one iteration of the original.
    pub time: Time,
    /// The fewest iterations in which every stream touches whole vectors.
    pub filling: usize,
    /// The size of the narrowest access that moves.
    pub narrowest: i64,
    /// An iteration stores fewer bytes than it moves on by.
    pub has_gaps: bool,
    /// An iteration stores several narrow values side by side.
    pub has_channels_in_memory: bool,
    pub has_inner_loops: bool,
    pub stores: bool,
    /// Its latch compares a counter with a limit that is a constant away.
    pub has_fixed_count: bool,
    pub invariant_branches: Vec<Value>,
}

/// The lineage of a term has one bit for each.
const MOST_CARRIED: usize = 64;

/// In instructions. With less, the original hides its work behind the wait for each addition.
const LEAST_WORK_PER_ADDITION: usize = 14;

pub fn analyse(subject: &Subject, workspace: &mut Workspace) -> Result<Analysis, Refusal> {
    let header = subject.region.sites.start;
    let mut locals = subject.surroundings.assigned(&subject.region.sites);
    locals.retain(|&local| subject.is_live(local, header));
    if locals.len() > MOST_CARRIED {
        return Err(Refusal::TooLarge);
    }
    let unknown = |(index, local): (usize, Local)| {
        let (start, facts) =
            (subject.input(&mut workspace.terms, local), subject.surroundings.facts_around(local, header));
        let unknown = workspace.terms.carried(start, facts);
        let lineage = &mut workspace.terms.lineages[unknown.index()];
        (lineage.varies, lineage.carried) = (false, 1u64 << index);
        workspace.terms.keep_as_atom(unknown);
        Carried { local, unknown, facts, role: Role::Sequential }
    };
    let mut carried: Vec<_> = locals.into_iter().enumerate().map(unknown).collect();
    learning(|| attempt(subject, workspace, &mut carried))
}

fn attempt(subject: &Subject, workspace: &mut Workspace, carried: &mut [Carried]) -> Result<Analysis, Stop> {
    let Workspace { terms, accesses, lessons, guesses } = workspace;
    let mut trace = Trace::new(subject, terms, accesses, lessons, Some(Width::SINGLE));
    let before = |carried: &Carried| {
        (carried.local, if let Role::Settled(value) = carried.role { value } else { carried.unknown })
    };
    let (after, latch) = trace.iteration(Path { locals: carried.iter().map(before).collect(), ..Path::default() })?;
    trace.confirm_invariant_loads()?;
    let nexts: Vec<_> = carried.iter().map(|carried| trace.local(&after, carried.local)).collect();
    let mut has_settled = false;
    for (carried, &next) in carried.iter_mut().zip(&nexts).filter(|(carried, _)| carried.role == Role::Sequential) {
        // It changes only in the iterations that are left to the original, as the number of a row does.
        if subject.reenters && next == carried.unknown && trace.terms.ty(next).is_integer() {
            let value = subject.input(trace.terms, carried.local);
            (carried.role, has_settled) = (Role::Settled(value), true);
        }
        // A flag that tells the first iteration from the others would never pass the guard.
        if trace.terms.is_invariant(next) && trace.terms.lineage(next).loads > 0 && trace.terms.ty(next).is_integer() {
            (carried.role, has_settled) = (Role::Settled(next), true);
        }
    }
    if has_settled {
        return Err(Stop::Retry);
    }
    let read_elsewhere = read_besides_locals(&trace, &after, latch);
    for (index, own) in carried.iter_mut().enumerate().filter(|(_, own)| own.role == Role::Sequential) {
        let others = nexts.iter().enumerate().filter(|&(other, _)| other != index);
        let readers = others.fold(read_elsewhere, |set, (_, &next)| set | trace.terms.lineage(next).carried);
        let reduction =
            |terms: &mut Terms| addends(terms, nexts[index], own.unknown).map(|found| Role::Reduction(found.0));
        own.role = induction(trace.terms, own.unknown, nexts[index])
            .or_else(|| (readers >> index & 1 == 0).then(|| reduction(trace.terms))?)
            .unwrap_or(Role::Sequential);
    }
    if learn_steady_tests(&mut trace, carried, &nexts) {
        carried
            .iter_mut()
            .filter(|own| !matches!(own.role, Role::Settled(_)))
            .for_each(|own| own.role = Role::Sequential);
        return Err(Stop::Retry);
    }
    if !only_sums_wait(&trace, carried, &nexts, read_elsewhere)
        && find_channels(trace.terms, carried, &nexts)
        && !subject.has_vectors
    {
        return Err(Refusal::Recurrence.into());
    }
    *guesses = strides::guesses(&mut trace, carried);
    let (filling, narrowest) = filling(&mut trace, carried).ok_or(Refusal::NoStream)?;
    let has_fixed_count = latch.is_some_and(|latch| has_fixed_count(trace.terms, carried, latch));
    let stored = |base| after.cells.iter().filter(move |cell| cell.access.base == base);
    let lane = trace.accesses.memory.unwrap_or_default().address_lane();
    let leaves_gaps = |cell: &Cell| {
        let step = step(trace.terms, carried, trace.accesses.base(cell.access.base), lane);
        step.is_some_and(|step| stored(cell.access.base).map(|cell| cell.access.size).sum::<i64>() < step.abs())
    };
    let is_composite = |cell: &Cell| {
        let is_joined = matches!(trace.terms.graph[cell.value].op(), Some(Op::Logic(Logic::Or, _)));
        if cell.access.size > 2 { is_joined } else { stored(cell.access.base).count() > 2 }
    };
    Ok(Analysis {
        has_gaps: after.cells.iter().any(leaves_gaps),
        has_channels_in_memory: after.cells.iter().any(is_composite),
        carried: carried.to_vec(),
        time: trace.time,
        filling,
        narrowest,
        has_inner_loops: !trace.inner_loops.is_empty(),
        stores: !after.cells.is_empty(),
        has_fixed_count,
        invariant_branches: trace.invariant_branches,
    })
}

/// The carried locals that an address, a stored value, an exit or an inner loop depends on.
fn read_besides_locals(trace: &Trace, after: &Path, latch: Option<Literal>) -> u64 {
    let atoms = trace.events.iter().flat_map(|event| &trace.accesses.base(event.access.base).terms);
    let addresses = atoms.filter_map(|term| if let Atom::Lane(value, _) = term.0 { Some(value) } else { None });
    let exits = trace.exits.iter().flatten().copied().chain(latch).map(|literal| literal.value);
    let inner = trace.inner_loops.iter().flat_map(|inner| inner.values());
    let values = addresses.chain(exits).chain(inner).chain(after.cells.iter().map(|cell| cell.value));
    values.fold(0, |set, value| set | trace.terms.lineage(value).carried)
}

fn induction(terms: &mut Terms, unknown: Value, next: Value) -> Option<Role> {
    let Some(lane) = terms.ty(unknown).lane() else {
        terms.graph[unknown].args.push(next);
        let uniform = |lane: Lane| {
            let steps = induction_step(&terms.graph, unknown, lane)?;
            (steps == lane.splat(steps as u64)).then_some((lane, steps))
        };
        let found = Lane::INTEGERS.into_iter().find_map(uniform);
        terms.graph[unknown].args.pop();
        return found.map(|(lane, steps)| Role::Induction {
            shape: Shape::Vector(lane),
            step: terms.constant(Ty::V128, steps),
        });
    };
    let step = (!lane.is_float()).then(|| terms.difference(next, unknown))?;
    let (_, changing) = terms.split(&step, PASS);
    changing.terms.is_empty().then(|| Role::Induction { shape: Shape::Scalar(lane), step: terms.total(&step, lane) })
}

/// See `Trace::learn_steady_tests`. Those matter that an address or the step of a local has as a term.
fn learn_steady_tests(trace: &mut Trace, carried: &[Carried], nexts: &[Value]) -> bool {
    let is_counter = |&&next: &&Value| trace.terms.ty(next).is_integer() && !trace.terms.lineage(next).varies;
    let counters: Vec<_> = nexts.iter().filter(is_counter).collect();
    let sums: Vec<_> = counters.into_iter().map(|&next| trace.terms.sum(next)).collect();
    let bases = trace.events.iter().map(|event| trace.accesses.base(event.access.base));
    let terms = bases.chain(&sums).flat_map(|sum| &sum.terms);
    let indices: Vec<_> =
        terms.filter_map(|term| if let Atom::Lane(value, _) = term.0 { Some(value) } else { None }).collect();
    trace.learn_steady_tests(&indices, |trace, counter| {
        let (sum, lane) = (trace.terms.sum(counter), trace.terms.lane(counter));
        // What remains of a slice goes down by the length of each chunk.
        let remains = carried.iter().any(|own| own.unknown == counter && own.role == Role::Sequential);
        step(trace.terms, carried, &sum, lane).map(|step| step > 0).or(remains.then_some(false))
    })
}

/// Whether all that waits for earlier iterations is float sums that nothing else reads, of terms that take long to
/// compute. The terms can then go in lanes, and still be added one by one.
fn only_sums_wait(trace: &Trace, carried: &[Carried], nexts: &[Value], read_elsewhere: u64) -> bool {
    let terms = &*trace.terms;
    let mut additions = Vec::new();
    for (index, own) in carried.iter().enumerate().filter(|(_, own)| own.role == Role::Sequential) {
        let is_link = |value: Value| terms.lineage(value).carried >> index & 1 == 1;
        let earlier = |&link: &Value| {
            let Expr { op: Op::Float(Float::Add | Float::Sub, Shape::Scalar(_)), a, b, .. } = terms.expr(link)? else {
                return None;
            };
            (is_link(a) != is_link(b)).then_some(if is_link(a) { a } else { b })
        };
        let chain: Vec<_> = std::iter::successors(Some(nexts[index]), earlier).collect();
        if chain.last() != Some(&own.unknown) || read_elsewhere >> index & 1 == 1 {
            return false;
        }
        additions.push(chain.len() - 1);
    }
    let least = additions.iter().max().zip(additions.iter().sum::<usize>().checked_sub(1));
    let work = Weights::new(Targets::default()).instructions(&trace.time.work);
    !trace.subject.has_vectors
        && trace.inner_loops.is_empty()
        && least.is_some_and(|(longest, others)| work >= (LEAST_WORK_PER_ADDITION * longest + 2 * others) as i64)
}

/// Gives scalars that feed on themselves in the same way a common role. Returns whether one is left that makes
/// each iteration wait for the data of the last, with none such to make up for it.
fn find_channels(terms: &Terms, carried: &mut [Carried], nexts: &[Value]) -> bool {
    let feeds_on_itself = |&index: &usize| {
        let lineage = terms.lineage(nexts[index]);
        carried[index].role == Role::Sequential
            && lineage.carried >> index & 1 == 1
            && lineage.varies
            && !terms.graph[nexts[index]].is_vector()
    };
    let serial: Vec<_> = (0..carried.len()).filter(feeds_on_itself).collect();
    let op = |index: usize| terms.graph[nexts[index]].op();
    for &index in &serial {
        if let Some(own) = op(index).filter(|_| serial.iter().any(|&other| other != index && op(other) == op(index))) {
            carried[index].role = Role::Channel(own);
        }
    }
    !serial.is_empty() && !carried.iter().any(|carried| matches!(carried.role, Role::Channel(_)))
}

/// What an iteration adds to `sum`, if that is a constant.
fn step(terms: &Terms, carried: &[Carried], sum: &Affine, lane: Lane) -> Option<i64> {
    let (_, changing) = terms.split(sum, PASS);
    let total = changing.terms.iter().try_fold(0u64, |total, &(atom, coefficient)| {
        let Atom::Lane(value, _) = atom else { return None };
        let Role::Induction { step, .. } = carried.iter().find(|carried| carried.unknown == value)?.role else {
            return None;
        };
        Some(total.wrapping_add(coefficient.wrapping_mul(terms.graph.constant(step)? as u64)))
    });
    total.map(|total| lane.signed(total))
}

/// See the fields of `Analysis`.
fn filling(trace: &mut Trace, carried: &[Carried]) -> Option<(usize, i64)> {
    /// A row that is a run-time stride from the next is worth a vector only if it has so many bytes.
    const SHORTEST_ROW: usize = 4;
    let (terms, lane) = (&*trace.terms, trace.accesses.memory?.address_lane());
    let mut touched: BTreeMap<_, (Base, BTreeSet<_>, i64)> = BTreeMap::new();
    for access in trace.events.iter().map(|event| event.access) {
        // Addresses from the lanes of one vector of indices are one stream.
        let whole = |&(atom, coefficient): &(Atom, u64)| match atom {
            Atom::Lane(value, _) => (Atom::Lane(value, 0), coefficient),
            Atom::Trips(_) => (atom, coefficient),
        };
        let stream: Vec<_> = trace.accesses.base(access.base).terms.iter().map(whole).collect();
        let (_, bytes, narrowest) = touched.entry(stream).or_insert((access.base, BTreeSet::new(), access.size));
        bytes.extend(access.bytes().map(|byte| (access.base, byte)));
        *narrowest = access.size.min(*narrowest);
    }
    let has_channels = carried.iter().any(|carried| matches!(carried.role, Role::Channel(_)));
    let is_induction = |atom| {
        let role = carried.iter().find(|carried| matches!(atom, Atom::Lane(value, _) if value == carried.unknown));
        role.is_some_and(|carried| matches!(carried.role, Role::Induction { .. }))
    };
    let streams = touched.into_values().filter_map(|(base, bytes, narrowest)| {
        let base = trace.accesses.base(base);
        let in_inner_loop = base.terms.iter().any(|term| terms.segment_of(term.0) > HEADER.next());
        let fresh = match step(terms, carried, base, lane) {
            // Gaps do not matter once it has several vectors.
            Some(step) if bytes.len() > 16 => step.unsigned_abs().try_into().unwrap_or(usize::MAX),
            Some(step) => bytes.len().min(step.unsigned_abs().try_into().unwrap_or(usize::MAX)),
            None if in_inner_loop && base.terms.iter().any(|term| is_induction(term.0)) => bytes.len(),
            None => Some(bytes.len()).filter(|&bytes| bytes >= SHORTEST_ROW * narrowest as usize || has_channels)?,
        };
        (fresh > 0).then(|| (16 >> fresh.trailing_zeros().min(4), narrowest))
    });
    let (filling, narrowest) = streams.reduce(|a, b| (a.0.max(b.0), a.1.min(b.1)))?;
    // Records at computed addresses may be the same in two iterations, so each pass does one.
    let is_computed = |term: &(Atom, u64)| matches!(term.0, Atom::Lane(value, _) if terms.lineage(value).varies);
    let mut stores =
        trace.events.iter().filter(|event| event.is_store).map(|event| trace.accesses.base(event.access.base));
    let scatters = !trace.subject.has_vectors && stores.any(|base| base.terms.iter().any(is_computed));
    Some((if has_channels || scatters { 1 } else { filling }, narrowest))
}

fn has_fixed_count(terms: &mut Terms, carried: &[Carried], latch: Literal) -> bool {
    let (_, _, a, b) = latch.comparison(terms);
    let (mut distance, lane) = (terms.difference(a, b), terms.lane(a));
    for carried in carried.iter().filter(|carried| terms.ty(carried.unknown) == lane.scalar()).collect::<Vec<_>>() {
        let is_counter =
            matches!(carried.role, Role::Induction { step, .. } if terms.exact(step, Sign::Signed).is_some());
        let coefficient = distance.coefficient(Atom::Lane(carried.unknown, 0));
        if is_counter && coefficient != 0 {
            let start = terms.graph[carried.unknown].args[0];
            distance = distance.plus(coefficient, &terms.difference(start, carried.unknown), lane);
        }
    }
    distance.exact().is_some()
}
