//! What the original code and a copy of it take.

use std::collections::BTreeMap;
use std::ops::{AddAssign, Range};

use super::draft::{Action, Draft};
use super::skeleton::HEADER;
use crate::analysis::affine::induction_step;
use crate::cost::operations::{by_cpu, node_cost};
use crate::cost::{Cost, Weights};
use crate::ir::graph::Home;
use crate::ir::layout::Layout;
use crate::ir::{Float, Graph, Int, MemoryState, Node, NodeKind, Op, Shape, Site, Ty, Value};

/// In instructions: a division, a branch that is sometimes mispredicted, and the
/// wait of a load for stores that cannot hand it all its bytes.
const FLOAT_DIVISION: i32 = 8;
const INTEGER_DIVISION: i32 = 16;
const BRANCH_ON_DATA: i32 = 8;
const STALL: i32 = 40;
/// A store hands a vector to a load in about ten cycles. A scalar may take none.
const FORWARDING: i64 = 40;
/// A loop inside one that gets a copy is a short one.
const INNER_TRIPS: i32 = 8;
/// Entering and leaving one more loop.
const LOOP_EXIT: i32 = 4;
/// A store is still on its way to the cache for about so many instructions.
const STORE_WINDOW: i32 = 100;
const VECTORS_IN_REGISTERS: usize = 10;
/// x64 has so many left for pointers and counters. One more is read back for its accesses, and read and written for its
/// step. The guard, for its part, writes and reads the pointer and both ends of its span.
const INTEGERS_IN_REGISTERS: usize = 8;
const SPILLED_POINTER: u8 = 6;
/// SpiderMonkey calls into its runtime, which takes 7 ns.
const MEMORY_SIZE: [u8; 8] = [2, 120, 3, 2, 2, 120, 3, 2];

#[derive(Clone, Copy, Default)]
pub struct Time {
    pub whole: Cost,
    /// Without counters, pointers and tests, which an engine that unrolls loops also saves on.
    pub work: Cost,
    /// At its best for scalar code: every branch is predicted, each inner loop makes one iteration, and the CPU has
    /// more units for integers than for vectors.
    pub least: Cost,
}

impl Time {
    fn of(cost: Cost) -> Time {
        Time { whole: cost, work: cost, least: cost }
    }

    fn instructions(count: i32) -> Time {
        Time::of(Cost::INSTRUCTION.repeated(count))
    }

    pub fn branch() -> Time {
        Time { work: Cost::default(), ..Time::instructions(1) }
    }

    pub fn branch_on_data() -> Time {
        Time { least: Cost::INSTRUCTION, ..Time::instructions(BRANCH_ON_DATA) }
    }

    pub fn call() -> Time {
        Time::of(Cost::CALL)
    }

    pub fn map(self, change: impl Fn(Cost) -> Cost) -> Time {
        Time { whole: change(self.whole), work: change(self.work), least: change(self.least) }
    }

    /// Inside so many inner loops.
    pub fn looped(self, depth: u32) -> Time {
        Time { least: self.least, ..(0..depth).fold(self, |time, _| time.map(|cost| cost.repeated(INNER_TRIPS))) }
    }

    /// Of an instruction of the original, which need not become a node.
    pub fn of_instruction(graph: &mut Graph, kind: NodeKind, args: &[Value], is_on_data: bool) -> Time {
        let value = graph.add(Node::new(kind, args, Site(0), MemoryState::Entry));
        let time = Time::of_node(graph, value, is_on_data);
        graph.truncate(value);
        time
    }

    fn of_node(graph: &Graph, value: Value, is_on_data: bool) -> Time {
        let is_variable = |operand: usize| !graph.is_literal(graph[value].args[operand]);
        let whole = match graph[value].op() {
            // These nearly always feed a branch or a select, and then make no 0 or 1.
            Some(Op::Compare(_, _, Shape::Scalar(_)) | Op::FloatCompare(_, Shape::Scalar(_)) | Op::IsZero(_)) => {
                Cost::INSTRUCTION
            }
            Some(Op::Select(ty)) if ty.lane().is_some_and(|lane| !lane.is_float()) => Cost::INSTRUCTION,
            Some(Op::Float(Float::Div | Float::Sqrt, _)) => Cost::INSTRUCTION.repeated(FLOAT_DIVISION),
            Some(Op::Int(Int::Div(_) | Int::Rem(_), _)) if is_variable(1) => {
                Cost::INSTRUCTION.repeated(INTEGER_DIVISION)
            }
            _ => node_cost(graph, value),
        };
        let on_integers = |op: Op| op.result().is_integer() && (op.arity() == 0 || op.operand(0).is_integer());
        let is_bookkeeping = !is_on_data && graph[value].op().is_some_and(on_integers);
        let is_integer = graph[value].ty.is_some_and(Ty::is_integer)
            && graph[value].op().is_some_and(|op| op.arity() > 0 && op.operand(0) == op.result());
        Time {
            whole,
            work: if is_bookkeeping { Cost::default() } else { whole },
            least: if is_integer { whole - whole.shared_by(4) } else { whole },
        }
    }
}

impl AddAssign for Time {
    fn add_assign(&mut self, other: Time) {
        *self = Time { whole: self.whole + other.whole, work: self.work + other.work, least: self.least + other.least };
    }
}

#[derive(Default)]
pub struct Estimate {
    /// What runs once: the guard and what follows the loop, or all of a copy that has no loop.
    pub once: Time,
    pub pass: Time,
    /// One trip of each loop without the loops in it, by its header.
    pub trips: BTreeMap<Site, Cost>,
}

impl Estimate {
    /// With `is_size_known`, the memory's size was read before an outer loop.
    pub fn of(draft: &Draft, layout: &Layout, weights: &Weights, is_size_known: bool) -> Estimate {
        let (graph, mut estimate) = (&draft.graph, Estimate::default());
        let mut add = |site: Site, time: Time| match layout.loop_at(site) {
            Some(innermost) => {
                estimate.pass += time.looped(innermost.loop_depth - 1);
                *estimate.trips.entry(innermost.begin).or_default() += time.whole;
            }
            None => estimate.once += time,
        };
        let mut is_on_data = vec![false; graph.next_value().index()];
        for value in graph.values() {
            let node = &graph[value];
            let reads_data = !node.is_phi() && node.args.iter().any(|arg| is_on_data[arg.index()]);
            is_on_data[value.index()] = reads_data || node.is_vector() || node.is_load();
            add(node.site, Time::of_node(graph, value, is_on_data[value.index()]));
            if node.kind == NodeKind::Opaque && node.home == Home::Stack && !node.is_pinned() && !is_size_known {
                add(node.site, Time::of(Cost::new(MEMORY_SIZE, 0)));
            }
        }
        for step in &draft.steps {
            let site = graph[step.node].site;
            match step.action {
                Action::Repeat => add(site, Time { work: Cost::default(), ..Time::of(Cost::TRIP) }),
                Action::Leave if site > HEADER => add(site, Time::instructions(1)),
                Action::Enough { .. } => add(site, Time::instructions(2)),
                Action::Leave | Action::Enter | Action::Finish => add(site, Time::branch()),
                Action::Load | Action::Store | Action::Set(_) | Action::Result => {}
            }
        }
        // What a loop carries past the registers is loaded and stored in every iteration.
        for header in layout.constructs.iter().skip(1).map(|construct| construct.begin) {
            let phis = || graph.values().filter(|&value| graph[value].site == header);
            let carried =
                |is_wanted: fn(Ty) -> bool| phis().filter(|&phi| graph[phi].ty.is_some_and(is_wanted)).count();
            let vectors = carried(|ty| ty == Ty::V128).saturating_sub(VECTORS_IN_REGISTERS);
            add(header.next(), Time::instructions(2 * vectors as i32));
            let pointers = carried(Ty::is_integer).saturating_sub(INTEGERS_IN_REGISTERS);
            let spills = Time::of(Cost::new(by_cpu(SPILLED_POINTER, 0), 0).repeated(pointers as i32));
            [Site(0), header.next()].into_iter().for_each(|site| add(site, spills));
        }
        if draft.skeleton.segment() > HEADER {
            let length = weights.instructions(&estimate.pass.whole);
            let wait = match dependence(draft, 1 + i64::from(STORE_WINDOW) / length.max(1)) {
                Some(Dependence::Stalled) => STALL,
                Some(Dependence::Forwarded { passes }) => (FORWARDING / passes - length).max(0) as i32,
                None => 0,
            };
            estimate.pass += Time::instructions(wait);
            estimate.once += Time::instructions(LOOP_EXIT);
        }
        estimate
    }
}

/// A load reads bytes that a recent pass stored. The worst comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Dependence {
    /// It reads others with them.
    Stalled,
    Forwarded {
        passes: i64,
    },
}

/// The worst one on the last so many `passes`.
fn dependence(Draft { graph, memory, .. }: &Draft, passes: i64) -> Option<Dependence> {
    let accesses = |is_store: bool| {
        let own = graph.values().filter(move |&value| matches!(graph[value].kind, NodeKind::Store(_)) == is_store);
        own.filter_map(|value| {
            let (address, size) = graph.access(value)?;
            Some((graph[value].args[0], address.offset as i64..address.offset as i64 + size as i64))
        })
    };
    let lane = memory.address_lane();
    let on_store = |(pointer, stored): (Value, Range<i64>)| {
        let step = (graph[pointer].kind == NodeKind::LoopPhi).then(|| induction_step(graph, pointer, lane)).flatten();
        let step = step.map_or(0, |step| lane.signed(step as u64));
        let of_load = |(_, loaded): (Value, Range<i64>)| {
            let moved = (1..=passes).map(|later| (later, loaded.start + later * step, loaded.end + later * step));
            let overlapping = moved.filter(|&(_, start, end)| start < stored.end && stored.start < end);
            let kind = |(passes, start, end)| match start < stored.start || end > stored.end {
                true => Some(Dependence::Stalled),
                // A computed address seldom repeats.
                false => (step != 0).then_some(Dependence::Forwarded { passes }),
            };
            overlapping.filter_map(kind).min()
        };
        accesses(false).filter(|load| load.0 == pointer).filter_map(of_load).min()
    };
    accesses(true).filter_map(on_store).min()
}
