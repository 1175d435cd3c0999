//! The steps of a ladder, which folds a vector's lanes together by shuffling it onto itself.

use super::demand::Demand;
use crate::ir::{Graph, Int, Lane, Mask, Op, Shape, Value};

/// `op(shuffle(input, _), input)`, with the operands of `op` in either order.
#[derive(Clone, Copy)]
pub struct Step {
    pub op: Op,
    pub input: Value,
    pub shuffle: Value,
    mask: Mask,
}

impl Step {
    pub fn of(graph: &Graph, value: Value) -> Option<Step> {
        let op = graph[value].op().filter(|op| op.arity() == 2)?;
        [0, 1].into_iter().find_map(|side| {
            let [shuffle, input] = [side, 1 - side].map(|operand| graph.resolve(graph[value].args[operand]));
            let Op::Shuffle(mask) = graph[shuffle].op()? else { return None };
            (graph.resolve(graph[shuffle].args[0]) == input).then_some(Step { op, input, shuffle, mask })
        })
    }

    /// Whether it folds the second `bytes` bytes onto the first.
    pub fn folds(&self, bytes: usize) -> bool {
        bytes < 16 && (0..bytes).all(|byte| usize::from(self.mask[byte]) == bytes + byte)
    }

    /// Whether each byte of the shuffle with a `demanded` bit comes from higher up in the input.
    pub fn moves_down(&self, demanded: u128) -> bool {
        (0..16).all(|byte| Lane::I8.get(demanded, byte) == 0 || (byte + 1..16).contains(&self.mask[byte].into()))
    }
}

/// A step of an integer sum, whose readers want no more of it than the `bytes` that it folds.
pub struct SumStep {
    pub step: Step,
    pub lane: Lane,
    pub bytes: usize,
}

impl SumStep {
    pub fn of(graph: &Graph, demand: &Demand, add: Value) -> Option<SumStep> {
        let Op::Int(Int::Add, Shape::Vector(lane)) = graph[add].op()? else { return None };
        let highest = demand.of(add).checked_ilog2()? as usize / 8;
        let bytes = (highest + 1).next_power_of_two().max(lane.bytes());
        Step::of(graph, add).filter(|step| step.folds(bytes)).map(|step| SumStep { step, lane, bytes })
    }
}
