//! Sequences that an engine turns into one instruction.

use super::profile::Cost;
use super::target::{Cpu, Engine, Target};
use crate::ir::{Graph, Int, Op, Value};

/// What is saved on the nodes before `value`, if it ends the add ladder that V8 turns into `addv`
/// on arm64: upper half onto lower half, each step's input first in its shuffle, and then lane 0.
pub fn saving(graph: &Graph, value: Value) -> Cost {
    let Some(Op::Extract(lane, _, 0)) = graph[value].op() else { return Cost::default() };
    let input_of = |sum: Value, step: u32| {
        let (bytes, args) = (lane.bytes() << step, &graph[sum].args);
        (0..2).filter(|_| graph[sum].op() == Some(Op::int(Int::Add, lane))).find_map(|side| {
            let (shuffle, input) = (&graph[graph.resolve(args[side])], graph.resolve(args[1 - side]));
            let Op::Shuffle(mask) = shuffle.op()? else { return None };
            let folds = (0..bytes).all(|byte| usize::from(mask[byte]) == bytes + byte);
            (folds && graph.resolve(shuffle.args[0]) == input).then_some(input)
        })
    };
    let steps = lane.count().ilog2();
    let mut saved = [0; Target::COUNT];
    if (0..steps).try_fold(graph.resolve(graph[value].args[0]), input_of).is_some() {
        saved[Target { engine: Engine::V8, cpu: Cpu::Arm64 }.index()] = 2 * steps as u8 - 1;
    }
    Cost::new(saved, 0)
}
