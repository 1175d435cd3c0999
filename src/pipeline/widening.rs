//! Widens the loops of one function, where that pays.

use std::collections::BTreeSet;

use super::function::Rewritten;
use crate::cost::{Cost, Frequency, Target, operations::node_cost};
use crate::emit::schedule;
use crate::ir::code::Kind;
use crate::ir::wiring::Function;
use crate::ir::{Code, Graph, Local, Site, Value};
use crate::load::lift;
use crate::report::Skip;
use crate::rewrite::loops::{CountedLoop, Unrolled, splice};
use crate::rewrite::rules::WIDEN_LOOP;
use crate::rewrite::{Settings, rewrite};

/// The branch, and the check for interrupts.
const TRIP_OVERHEAD: u8 = 2;
/// A copy must save a third of the time to be worth its size and its guard.
const WORTHWHILE: (i64, i64) = (2, 3);

struct Widened {
    counted: CountedLoop,
    unrolled: Unrolled,
    code: Code,
    /// For each trip of the original.
    saving: Cost,
}

/// `before` with its loops widened, if any is worth it.
pub fn widen(before: Rewritten, settings: &Settings) -> Result<Option<Rewritten>, Skip> {
    let function = lift(&before.code)?;
    let loops: Vec<_> = CountedLoop::all(&function)
        .into_iter()
        .filter_map(|counted| widen_loop(&function, counted, settings))
        .collect();
    if loops.is_empty() {
        return Ok(None);
    }
    let spliced =
        splice(&before.code, loops.iter().map(|widened| (&widened.counted, &widened.unrolled, &widened.code)));
    let mut whole = lift(&spliced)?;
    rewrite(&mut whole, settings)?;
    let (scheduled, mut report) = (schedule(&whole), before.report);
    report.rewrites.insert(WIDEN_LOOP, loops.len() as u32);
    let mut changed_locals = &before.changed_locals | &scheduled.changed_locals;
    for Widened { counted, saving, .. } in &loops {
        report.cost_after += -Frequency::at(&function.layout, Site::new(counted.body.start)).of(*saving);
        changed_locals.extend(assigned_locals(&before.code, counted));
    }
    Ok(Some(Rewritten { code: scheduled.code, changed_locals, report }))
}

fn assigned_locals(code: &Code, counted: &CountedLoop) -> BTreeSet<Local> {
    let kinds = code.instrs[counted.body.clone()].iter().map(|instr| instr.kind);
    kinds.filter_map(|kind| if let Kind::Set(local) | Kind::Tee(local) = kind { Some(local) } else { None }).collect()
}

fn widen_loop(function: &Function, counted: CountedLoop, settings: &Settings) -> Option<Widened> {
    let unrolled = Unrolled::of(function.code, &counted)?;
    let mut copy = lift(&unrolled.code).ok()?;
    let guarded = unrolled.guarantees(&copy);
    rewrite(&mut copy, &Settings { guarded: Some(&guarded), ..*settings }).ok()?;
    let values = counted.body.clone().filter(|&index| {
        matches!(function.code.instrs[index].kind, Kind::Op(_) | Kind::Select | Kind::Load(_) | Kind::Store(_))
    });
    let old = trip_cost(&function.graph, values.filter_map(|index| function.wiring.wires[index].value))
        .repeated(unrolled.trips as i32);
    let new = trip_cost(
        &copy.graph,
        copy.graph.values().filter(|&value| copy.layout.loop_at(copy.graph[value].site).is_some()),
    );
    let profile = &settings.profile;
    let pays =
        profile.time(&new) * WORTHWHILE.1 <= profile.time(&old) * WORTHWHILE.0 && profile.never_loses(&(new - old));
    let code = pays.then(|| schedule(&copy).code)?;
    Some(Widened { saving: (old - new).shared_by(unrolled.trips as i32), counted, unrolled, code })
}

fn trip_cost(graph: &Graph, values: impl Iterator<Item = Value>) -> Cost {
    let live = values.filter(|&value| graph[value].uses > 0);
    live.map(|value| node_cost(graph, value)).sum::<Cost>() + Cost::new([TRIP_OVERHEAD; Target::COUNT], 0)
}
