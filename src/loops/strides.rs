//! Guesses at strides that are known only at run time. Such a stride is often the number of channels, or that of a dense
//! array, so that one record follows another. A copy for that case has wide loads instead of gathers.

use std::collections::{BTreeMap, BTreeSet};

use super::legality::{Carried, Role};
use super::skeleton::PASS;
use super::trace::{Event, Trace};
use crate::analysis::affine::{Affine, Atom, Sums};
use crate::engine::accesses::hull;
use crate::ir::code::Kind;
use crate::ir::graph::Home;
use crate::ir::{Lane, Local, Shape, Ty};

/// What some i32 locals, which a loop does not assign, are taken to hold. The guard checks that they do.
pub type Strides = BTreeMap<Local, i64>;

/// A longer record is a row, and rows are seldom dense.
const MOST_CHANNELS: i64 = 4;

/// The likely values, after a `trace` of one iteration: for dense records, and for three channels in pixels of four.
pub fn guesses(trace: &mut Trace, carried: &[Carried]) -> Vec<Strides> {
    let Some(records) = records(trace, carried) else { return Vec::new() };
    let subject = trace.subject;
    let (surroundings, start) = (subject.surroundings, subject.region.sites.start);
    let (code, assigned) = (surroundings.function.code, surroundings.assigned(&subject.region.sites));
    let gets =
        subject.region.kinds(code).filter_map(|kind| if let Kind::Get(local) = *kind { Some(local) } else { None });
    let mut sums = Sums::default();
    // An unrolled loop has several locals that are multiples of one number.
    let multiple = |local: Local| {
        let is_kept = !assigned.contains(&local) && code.locals[local.index()] == Some(Ty::I32);
        let value = surroundings.value_before(local, start).filter(|_| is_kept)?;
        let Affine { terms, constant: 0 } = sums.of(&surroundings.function.graph, value, Lane::I32, 0) else {
            return None;
        };
        let [(atom, factor)] = terms[..] else { return None };
        Some((local, (atom, Lane::I32.signed(factor))))
    };
    let multiples: BTreeMap<_, _> = BTreeSet::from_iter(gets).into_iter().filter_map(multiple).collect();
    let guess = |is_padded: bool| {
        let mut numbers = BTreeMap::new();
        for record in &records {
            let channels = if is_padded && record.channels == 3 { 4 } else { record.channels };
            let (&(atom, factor), bytes) = (multiples.get(&record.step)?, record.count * channels * record.size);
            let per_unit =
                factor.checked_mul(record.scale).filter(|&per_unit| per_unit > 0 && bytes % per_unit == 0)?;
            let number = numbers.entry(atom).or_insert(0);
            *number = (bytes / per_unit).max(*number);
        }
        let value = |(&local, (atom, factor)): (&Local, &(Atom, i64))| Some((local, numbers.get(atom)? * factor));
        Some(multiples.iter().filter_map(value).collect::<Strides>())
    };
    let mut guesses: Vec<_> = [false, true].into_iter().filter_map(guess).collect();
    guesses.dedup();
    guesses
}

/// What an iteration reads or writes by one induction whose step is not a constant.
struct Records {
    /// The address moves by `scale` times this.
    step: Local,
    scale: i64,
    count: i64,
    channels: i64,
    /// Of a channel.
    size: i64,
}

fn records(trace: &mut Trace, carried: &[Carried]) -> Option<Vec<Records>> {
    (trace.inner_loops.is_empty() && !trace.accesses.memory?.is_64).then_some(())?;
    let mut records = Vec::new();
    for Carried { unknown, role, .. } in carried {
        let Role::Induction { shape: Shape::Scalar(Lane::I32), step } = *role else { continue };
        let step = trace.terms.sum(step);
        let [(Atom::Lane(stride, _), factor)] = step.terms[..] else { continue };
        let Home::Local(local) = trace.terms.graph[stride].home else { return None };
        let moved = |event: &&Event| trace.accesses.base(event.access.base).coefficient(Atom::Lane(*unknown, 0)) != 0;
        let events = trace.events.iter().filter(moved);
        let Some(first) = events.clone().next().map(|event| event.access) else { continue };
        let (fixed, moving) = trace.terms.split(trace.accesses.base(first.base), PASS);
        let [(_, scale)] = moving.terms[..] else { return None };
        let own = events.clone().map(|event| event.access).filter(|access| access.base == first.base);
        let (bytes, size) = (hull(own.clone().map(|access| access.bytes()))?, own.map(|access| access.size).min()?);
        // Other buffers may share the induction. The records of this one differ only by multiples of a stride.
        let is_same_buffer = |base: &_| fixed.terms.iter().all(|term| trace.accesses.base(*base).terms.contains(term));
        let count = BTreeSet::from_iter(events.map(|event| event.access.base).filter(is_same_buffer)).len() as i64;
        let channels =
            Some((bytes.end - bytes.start) / size).filter(|&channels| channels <= MOST_CHANNELS && size < 16)?;
        let scale = Lane::I32.signed(scale.wrapping_mul(factor));
        records.push(Records { step: local, scale, count, channels, size });
    }
    (!records.is_empty()).then_some(records)
}
