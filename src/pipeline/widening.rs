//! Widens the loops of one function, where that pays.

use std::collections::BTreeSet;

use super::function::{Rewritten, rewrite_within_limits};
use crate::cost::{Cost, Frequency, Target, operations::node_cost};
use crate::emit::schedule;
use crate::ir::code::Kind;
use crate::ir::wiring::Function;
use crate::ir::{Code, Graph, Local, Site, Value};
use crate::load::lift;
use crate::report::Skip;
use crate::rewrite::loops::{CountedLoop, Unrolled, Widened, guard_instructions, splice};
use crate::rewrite::rules::WIDEN_LOOP;
use crate::rewrite::{Settings, rewrite};

/// A copy must save a fifth of the time to be worth its size and its guard.
const WORTHWHILE: (i64, i64) = (4, 5);
/// A pass of fewer instructions is repeated, up to so many times.
const LONG_PASS: u8 = 64;
const MOST_REPEATS: i64 = 4;

/// `before` with its loops widened, if any is worth it.
pub fn widen(before: &Rewritten, settings: &Settings) -> Result<Option<Rewritten>, Skip> {
    let function = lift(&before.code)?;
    let (loops, savings): (Vec<_>, Vec<_>) =
        CountedLoop::all(&function).into_iter().filter_map(|counted| widen_loop(&function, counted, settings)).unzip();
    if loops.is_empty() {
        return Ok(None);
    }
    let spliced = splice(&before.code, &loops);
    let (whole, _) = rewrite_within_limits(&spliced, settings)?;
    let (scheduled, mut report) = (schedule(&whole), before.report.clone());
    report.rewrites.insert(WIDEN_LOOP, loops.len() as u32);
    let mut changed_locals = &before.changed_locals | &scheduled.changed_locals;
    for (Widened { counted, .. }, saving) in loops.iter().zip(savings) {
        report.cost_after += -Frequency::at(&function.layout, Site::new(counted.body.start)).of(saving);
        changed_locals.extend(assigned_locals(&before.code, counted));
    }
    Ok(Some(Rewritten { code: scheduled.code, changed_locals, report, ..*before }))
}

fn assigned_locals(code: &Code, counted: &CountedLoop) -> BTreeSet<Local> {
    let kinds = code.instrs[counted.body.clone()].iter().map(|instr| instr.kind);
    kinds.filter_map(|kind| if let Kind::Set(local) | Kind::Tee(local) = kind { Some(local) } else { None }).collect()
}

/// A copy of a loop after the rules, and the cost of one pass through it.
struct Draft {
    unrolled: Unrolled,
    code: Code,
    cost: Cost,
}

impl Draft {
    fn of(original: &Code, counted: &CountedLoop, times: usize, settings: &Settings) -> Option<Draft> {
        let unrolled = Unrolled::of(original, counted, times)?;
        let mut copy = lift(&unrolled.code).ok()?;
        let guarded = unrolled.guarantees(counted, &copy);
        rewrite(&mut copy, &Settings { guarded: Some(&guarded), ..*settings }).ok()?;
        let cost = trip_cost(
            &copy.graph,
            copy.graph.values().filter(|&value| copy.layout.loop_at(copy.graph[value].site).is_some()),
        );
        Some(Draft { code: schedule(&copy).code, cost, unrolled })
    }
}

/// The widened loop, and what it saves for each trip of the original.
fn widen_loop(function: &Function, counted: CountedLoop, settings: &Settings) -> Option<(Widened, Cost)> {
    let computes = |&index: &usize| {
        matches!(function.code.instrs[index].kind, Kind::Op(_) | Kind::Select | Kind::Load(_) | Kind::Store(_))
    };
    let trip = trip_cost(
        &function.graph,
        counted.body.clone().filter(computes).filter_map(|index| function.wiring.wires[index].value),
    );
    let profile = &settings.profile;
    let mut copy = Draft::of(function.code, &counted, 1, settings)?;
    let times = (profile.time(&Cost::new([LONG_PASS; Target::COUNT], 0)) / profile.time(&copy.cost)).min(MOST_REPEATS);
    if times > 1 {
        copy = Draft::of(function.code, &counted, times as usize, settings)?;
    }
    let Draft { unrolled, code, cost } = copy;
    let (trips, old) = (unrolled.trips as i32, trip.repeated(unrolled.trips as i32));
    let pays =
        profile.time(&cost) * WORTHWHILE.1 <= profile.time(&old) * WORTHWHILE.0 && profile.never_loses(&(cost - old));
    let saving = pays.then(|| old - cost)?;
    let guard = Cost::new([1; Target::COUNT], 0).repeated(guard_instructions(&counted) as i32);
    let fewest_passes = profile.time(&guard) / profile.time(&saving) + 1;
    Some((Widened { counted, unrolled, code, fewest_passes }, saving.shared_by(trips)))
}

fn trip_cost(graph: &Graph, values: impl Iterator<Item = Value>) -> Cost {
    let live = values.filter(|&value| graph[value].uses > 0);
    live.map(|value| node_cost(graph, value)).sum::<Cost>() + Cost::TRIP
}
