//! Widens the loops of one function, where that pays.

use std::collections::BTreeSet;

use super::function::{Rewritten, total_cost};
use crate::cost::{Cost, Frequency, operations::node_cost};
use crate::emit::schedule;
use crate::engine::{Settings, rewrite};
use crate::ir::code::Kind;
use crate::ir::wiring::Function;
use crate::ir::{Code, Graph, Instr, Int, Local, Op, Shape, Store, StoreKind, Value};
use crate::load::lift;
use crate::loops::{CountedLoop, Plan, Size, Unrolled, Widened, guard_instructions, splice};
use crate::report::Skip;
use crate::rules::WIDEN_LOOP;

/// A copy must save a fifth of the time to be worth its size and its guard.
const WORTHWHILE: (i64, i64) = (4, 5);
/// A pass of fewer instructions is repeated, up to so many times.
const LONG_PASS: i32 = 64;
const MOST_REPEATS: i64 = 4;
/// An engine that unrolls loops itself gains nothing from a copy that only saves on counting. The guard of
/// such a copy may add this share to the loop's time.
const UNREPAID_GUARD_DIVISOR: i32 = 20;

/// `before` with its loops widened, if any is worth it.
pub fn widen(before: &Rewritten, settings: &Settings) -> Result<Option<Rewritten>, Skip> {
    let function = lift(&before.code)?;
    let (loops, savings): (Vec<_>, Vec<_>) =
        CountedLoop::all(&function).into_iter().filter_map(|counted| widen_loop(&function, counted, settings)).unzip();
    if loops.is_empty() {
        return Ok(None);
    }
    let (mut report, mut changed_locals) = (before.report.clone(), before.changed_locals.clone());
    if report.rewrites.is_empty() {
        report.cost_before = total_cost(&function);
        report.cost_after = report.cost_before;
    }
    report.rewrites.insert(WIDEN_LOOP, loops.len() as u32);
    for (Widened { counted, .. }, saving) in loops.iter().zip(savings) {
        report.cost_after += -Frequency::at(&function.layout, counted.end).of(saving);
        changed_locals.extend(assigned_locals(&before.code, counted));
    }
    let code = Rewritten { code: splice(&before.code, &loops), changed_locals, report, ..*before }.tidied()?;
    code.improved(settings).map(Some)
}

fn assigned_locals(code: &Code, counted: &CountedLoop) -> BTreeSet<Local> {
    let kinds = code.instrs[counted.body.clone()].iter().map(|instr| instr.kind);
    kinds.filter_map(|kind| if let Kind::Set(local) | Kind::Tee(local) = kind { Some(local) } else { None }).collect()
}

/// What one pass through a loop costs.
#[derive(Clone, Copy)]
struct Pass {
    whole: Cost,
    /// Without the counters, the pointers and the branch.
    work: Cost,
}

impl Pass {
    fn of(graph: &Graph, values: impl Iterator<Item = Value>) -> Pass {
        let mut pass = Pass { whole: Cost::TRIP, work: Cost::default() };
        for value in values.filter(|&value| graph[value].uses > 0) {
            let (node, cost) = (&graph[value], node_cost(graph, value));
            let is_bookkeeping = matches!(
                node.op(),
                Some(
                    Op::Int(Int::Add | Int::Sub, Shape::Scalar(_))
                        | Op::Compare(_, _, Shape::Scalar(_))
                        | Op::IsZero(_)
                )
            );
            pass.whole += cost;
            pass.work += if is_bookkeeping { Cost::default() } else { cost };
        }
        pass
    }
}

/// A copy of a loop, after the rules.
struct Draft {
    unrolled: Unrolled,
    code: Code,
    pass: Pass,
}

impl Draft {
    fn of(original: &Code, counted: &CountedLoop, plan: Plan, settings: &Settings) -> Option<Draft> {
        let unrolled = Unrolled::of(original, counted, plan)?;
        let mut copy = lift(&unrolled.code).ok()?;
        let guarded = unrolled.guarantees(counted, &copy);
        rewrite(&mut copy.graph, &copy.layout, &Settings { guarded: Some(&guarded), ..*settings });
        let in_loop = copy.graph.values().filter(|&value| copy.layout.loop_at(copy.graph[value].site).is_some());
        Some(Draft { pass: Pass::of(&copy.graph, in_loop), code: schedule(&copy).code, unrolled })
    }
}

/// The widened loop, and what it saves for each trip of the original.
fn widen_loop(function: &Function, counted: CountedLoop, settings: &Settings) -> Option<(Widened, Cost)> {
    let Function { code, layout, wiring, graph } = function;
    let computes =
        |&index: &usize| matches!(code.instrs[index].kind, Kind::Op(_) | Kind::Select | Kind::Load(_) | Kind::Store(_));
    let trip = Pass::of(graph, counted.body.clone().filter(computes).filter_map(|index| wiring.wires[index].value));
    let weights = &settings.weights;
    let pays = |draft: &Draft, cost: fn(&Pass) -> Cost| {
        let (new, old) = (cost(&draft.pass), cost(&trip).repeated(draft.unrolled.trips as i32));
        weights.time(&new) * WORTHWHILE.1 <= weights.time(&old) * WORTHWHILE.0
    };
    let stores_scalar = |instr: &Instr| matches!(instr.kind, Kind::Store(Store { kind: StoreKind::Scalar(..), .. }));
    let ways = if code.instrs[counted.body.clone()].iter().any(stores_scalar) { &[true, false][..] } else { &[true] };
    let drafts = ways
        .iter()
        .map(|&joins_scalars| Plan { times: 1, joins_scalars })
        .filter_map(|plan| Some((plan, Draft::of(code, &counted, plan, settings)?)));
    let (plan, mut draft) = drafts.min_by_key(|(_, draft)| weights.time(&draft.pass.whole))?;
    let saves_work = pays(&draft, |pass| pass.work);
    // An inner loop often makes few trips, and then a guard costs more than unrolling saves.
    if !saves_work && layout.loop_at(counted.begin).is_some() {
        return None;
    }
    let times =
        (weights.time(&Cost::INSTRUCTION.repeated(LONG_PASS)) / weights.time(&draft.pass.whole)).min(MOST_REPEATS);
    if times > 1 {
        draft = Draft::of(code, &counted, Plan { times: times as usize, ..plan }, settings)?;
    }
    let trips = draft.unrolled.trips as i32;
    let saving = trip.whole.repeated(trips) - draft.pass.whole;
    if trips == 1 && !saves_work || !pays(&draft, |pass| pass.whole) || !weights.never_loses(&-saving) {
        return None;
    }
    let guard = Cost::INSTRUCTION.repeated(guard_instructions(&counted) as i32);
    let repaid_by = if saves_work { saving } else { trip.whole.repeated(trips).shared_by(UNREPAID_GUARD_DIVISOR) };
    let fewest_passes = weights.time(&guard) / weights.time(&repaid_by).max(1) + 1;
    let size = if saves_work { Size::Current } else { Size::Declared };
    Some((
        Widened { counted, unrolled: draft.unrolled, code: draft.code, fewest_passes, size },
        saving.shared_by(trips),
    ))
}
