//! Vectors of which only the sum of the lanes is read, so that addends may change lanes.

use rustc_hash::FxHashMap;

use super::demand::Demand;
use super::ladder::SumStep;
use crate::ir::{Graph, Int, Lane, Op, Value, low_bits};

#[derive(Default)]
pub struct Totals {
    lanes: FxHashMap<Value, Lane>,
}

impl Totals {
    /// Besides ladders, the `summing` nodes read only the total of their operand.
    pub fn find(graph: &Graph, demand: &Demand, order: &[Value], summing: &[(Value, Lane)]) -> Totals {
        // For each value that is only summed: how many of its uses are known to be of that kind.
        let mut summed: FxHashMap<Value, (Lane, u32)> = FxHashMap::default();
        let mut pending = Vec::new();
        let mut count = |pending: &mut Vec<_>, value: Value, lane: Lane, uses: u32| {
            let entry = summed.entry(value).or_insert_with(|| {
                pending.push((value, lane));
                (lane, 0)
            });
            entry.1 += if entry.0 == lane { uses } else { 0 };
        };
        for (input, lane, uses) in order.iter().filter_map(|&last| whole_ladder(graph, demand, last)) {
            count(&mut pending, input, lane, uses);
        }
        for &(reader, lane) in summing {
            count(&mut pending, graph.resolve(graph[reader].args[0]), lane, 1);
        }
        while let Some((value, lane)) = pending.pop() {
            addends(graph, value, lane).iter().for_each(|&addend| count(&mut pending, addend, lane, 1));
        }
        for unread in order.iter().filter_map(|&value| unread_operand(graph, value)) {
            summed.entry(unread).and_modify(|entry| entry.1 += 1);
        }
        // A value with any other reader is not free, and so neither are its addends.
        let mut read_otherwise: Vec<_> = summed
            .iter()
            .filter(|(value, entry)| entry.1 != graph[**value].readers())
            .map(|(&value, _)| value)
            .collect();
        while let Some(value) = read_otherwise.pop() {
            if let Some((lane, _)) = summed.remove(&value) {
                read_otherwise.extend(addends(graph, value, lane));
            }
        }
        summed.retain(|&value, &mut (lane, _)| !addends(graph, value, lane).is_empty());
        Totals { lanes: summed.into_iter().map(|(value, (lane, _))| (value, lane)).collect() }
    }

    /// The lanes of which only the sum is read, if `value` is such an `add`, `sub` or phi.
    pub fn lane(&self, value: Value) -> Option<Lane> {
        self.lanes.get(&value).copied()
    }
}

fn addends(graph: &Graph, value: Value, lane: Lane) -> &[Value] {
    let node = &graph[value];
    if node.is_phi() || [Int::Add, Int::Sub].iter().any(|&kind| node.op() == Some(Op::int(kind, lane))) {
        &node.args
    } else {
        &[]
    }
}

/// Compilers pass any vector that is at hand as the second operand of a shuffle that has no use for one.
fn unread_operand(graph: &Graph, value: Value) -> Option<Value> {
    let Op::Shuffle(mask) = graph[value].op().filter(|_| graph[value].uses > 0)? else { return None };
    let [first, second] = [0, 1].map(|operand| graph.resolve(graph[value].args[operand]));
    (first != second && mask.iter().all(|&index| index < 16)).then_some(second)
}

/// If `last` ends a ladder whose steps nobody else reads: its input, and its own uses of that.
fn whole_ladder(graph: &Graph, demand: &Demand, last: Value) -> Option<(Value, Lane, u32)> {
    let mut sum = SumStep::of(graph, demand, last).filter(|sum| sum.bytes == sum.lane.bytes())?;
    loop {
        let SumStep { step, lane, bytes } = sum;
        let uses = 1 + graph[step.shuffle].args.iter().filter(|&&arg| arg == step.input).count() as u32;
        if graph[step.shuffle].readers() != 1 || demand.of(step.shuffle) & !low_bits(8 * bytes as u32) != 0 {
            return None;
        }
        if bytes == 8 {
            return Some((step.input, lane, uses));
        }
        let follows = |earlier: &SumStep| earlier.lane == lane && earlier.bytes == 2 * bytes;
        sum = SumStep::of(graph, demand, step.input)
            .filter(|earlier| follows(earlier) && graph[step.input].readers() == uses)?;
    }
}
