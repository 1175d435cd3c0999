//! Costs that depend on more than one operation.

use super::amount::Cost;
use super::target::{Cpu, Engine, Target};
use crate::analysis::ladder::Step;
use crate::ir::{Graph, Int, NodeKind, Op, Value};

/// What `value` costs more, or less, for what comes before it.
pub fn adjustment(graph: &Graph, value: Value) -> Cost {
    Cost::new([u8::from(lengthens_recurrence(graph, value)); Target::COUNT], 0) - saving(graph, value)
}

/// Whether `value` is a second step in a row on a value that goes round a loop. The next trip
/// waits for each such step.
fn lengthens_recurrence(graph: &Graph, value: Value) -> bool {
    let family = |value: Value| graph[value].op().filter(Op::is_simd).and_then(|op| op.associative_family());
    let args = |value: Value| graph.operands(value);
    family(value).is_some_and(|own| {
        args(value).any(|arg| family(arg) == Some(own) && args(arg).any(|first| graph[first].kind == NodeKind::LoopPhi))
    })
}

/// What is saved on the nodes before `value`, if it ends the add ladder that V8 turns into `addv`
/// on arm64: upper half onto lower half, each step's input first in its shuffle, and then lane 0.
fn saving(graph: &Graph, value: Value) -> Cost {
    let Some(Op::Extract(lane, _, 0)) = graph[value].op() else { return Cost::default() };
    let input_of = |sum: Value, step: u32| {
        Step::of(graph, sum)
            .filter(|found| found.op == Op::int(Int::Add, lane) && found.folds(lane.bytes() << step))
            .map(|found| found.input)
    };
    let steps = lane.count().ilog2();
    let mut saved = [0; Target::COUNT];
    if (0..steps).try_fold(graph.resolve(graph[value].args[0]), input_of).is_some() {
        saved[Target { engine: Engine::V8, cpu: Cpu::Arm64 }.index()] = 2 * steps as u8 - 1;
    }
    Cost::new(saved, 0)
}
