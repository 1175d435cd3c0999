//! Finds the two stages of a separable transform that was unrolled in full, as in a DCT or a Hadamard sum.
//!
//! The first stage does the same to each row, and the second to each column of the results. So each operation of a
//! stage is one vector, with a row or a column in each lane, and all that crosses lanes is one transposition.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::labels::{Labelled, Labels, Leaf};
use super::shapes::{Anchor, Shapes};
use crate::analysis::sets::Sets;
use crate::ir::{Value, index_type};
use crate::loops::terms::Terms;

pub const LANES: usize = 4;
/// With fewer terms in nearly full vectors, a stage would not repay the transposition.
const FEWEST_TERMS: usize = 16;

index_type!(PackId);

#[derive(Default)]
pub struct Stages {
    /// The terms that one vector computes, by lane.
    packs: Vec<[Option<Value>; LANES]>,
    homes: FxHashMap<Value, (PackId, usize)>,
    /// The inputs that those terms read.
    inputs: FxHashSet<Value>,
}

impl Stages {
    /// Also puts the operands of its terms in one order for all lanes. `stored` has the offsets of stored values.
    pub fn of(terms: &mut Terms, shapes: &Shapes, stored: &FxHashMap<Value, u64>) -> Option<Stages> {
        let is_word = |&value: &Value| terms.graph[value].ty.is_some_and(|ty| ty.bytes() == 16 / LANES);
        let data: Vec<_> =
            terms.graph.live_values().filter(|&value| terms.lineage(value).varies).filter(is_word).collect();
        let (inputs, operations): (Vec<_>, Vec<_>) = data.iter().partition(|&&value| is_input(terms, shapes, value));
        if operations.len() < 3 * FEWEST_TERMS {
            return None;
        }
        let rows = rows(terms, shapes, &inputs, &operations)?;
        let mut first = Labels::new(terms, shapes);
        for (row, inputs) in rows.iter().enumerate() {
            for (place, &input) in inputs.iter().enumerate() {
                first.give(input, Leaf::Place(place, shapes.member(input).shape), row);
            }
        }
        let mut first = first.of(&operations);
        first.retain(|_, alike| alike.len() == rows.len());
        let mut second = Labels::new(terms, shapes);
        for (column, alike) in first.values().enumerate() {
            alike.iter().for_each(|term| second.give(term.value, Leaf::Place(term.lane, None), column));
        }
        let mut second = second.of(&operations);
        // Columns are in the order of what they store, or load besides.
        let mut offsets = BTreeMap::new();
        for Labelled { value, lane, .. } in second.values().flatten() {
            let loaded = terms.graph[*value].args.iter().filter_map(|&arg| Some(terms.graph.access(arg)?.0.offset));
            let least = offsets.entry(*lane).or_insert(u64::MAX);
            *least = loaded.chain(stored.get(value).copied()).fold(*least, u64::min);
        }
        let mut columns = Vec::from_iter(offsets.keys().copied());
        columns.sort_by_key(|column| offsets[column]);
        for term in second.values_mut().flatten() {
            term.lane = columns.iter().position(|&column| column == term.lane)?;
        }
        let mut stages = Stages::default();
        let is_worthwhile = [&first, &second].map(|stage| stages.add(stage.values()) >= FEWEST_TERMS) == [true; 2];
        let labelled = first.values().chain(second.values()).flatten();
        for term in labelled.filter(|term| is_worthwhile && term.is_commuted) {
            terms.graph[term.value].args.reverse();
        }
        let read = stages.homes.keys().flat_map(|&term| &terms.graph[term].args).copied();
        stages.inputs = read.filter(|&arg| is_input(terms, shapes, arg)).collect();
        is_worthwhile.then_some(stages)
    }

    /// Returns how many terms it has put in vectors that are nearly full.
    fn add<'a>(&mut self, stage: impl Iterator<Item = &'a Vec<Labelled>>) -> usize {
        let first = self.packs.len();
        for alike in stage {
            let mut numbers = BTreeMap::new();
            for &Labelled { value, lane, .. } in alike {
                let id = *numbers.entry(lane / LANES).or_insert_with(|| {
                    self.packs.push([None; LANES]);
                    PackId::new(self.packs.len() - 1)
                });
                if *self.packs[id.index()][lane % LANES].get_or_insert(value) == value {
                    self.homes.insert(value, (id, lane % LANES));
                }
            }
        }
        (first..self.packs.len()).map(|id| self.size(PackId::new(id))).filter(|&size| size >= LANES - 1).sum()
    }

    pub fn home(&self, value: Value) -> Option<(PackId, usize)> {
        self.homes.get(&value).copied()
    }

    pub fn is_input(&self, value: Value) -> bool {
        self.inputs.contains(&value)
    }

    pub fn pack(&self, id: PackId) -> &[Option<Value>; LANES] {
        &self.packs[id.index()]
    }

    pub fn size(&self, id: PackId) -> usize {
        self.pack(id).iter().flatten().count()
    }
}

/// Whether `value` is a load, or joins loads from different places as the difference of two blocks does. Those are
/// best computed as they lie in memory.
fn is_input(terms: &Terms, shapes: &Shapes, value: Value) -> bool {
    let is_load = |value: Value| terms.graph[value].is_load();
    let stream = |value: Value| shapes.member(value).anchor.map(|anchor| anchor.0);
    match terms.graph[value].args[..] {
        [a, b] if terms.graph[value].op().is_some() => is_load(a) && is_load(b) && stream(a) != stream(b),
        _ => is_load(value),
    }
}

/// The inputs of each row, in order. Operations that are done alike at least once for each lane tie them together.
fn rows(terms: &Terms, shapes: &Shapes, inputs: &[Value], operations: &[Value]) -> Option<Vec<Vec<Value>>> {
    let mut labels = Labels::new(terms, shapes);
    inputs.iter().for_each(|&input| labels.give(input, Leaf::Place(0, shapes.member(input).shape), 0));
    let mut sets = Sets::new(terms.graph.next_value().index());
    for Labelled { value, .. } in labels.of(operations).into_values().filter(|alike| alike.len() >= LANES).flatten() {
        let operands = terms.graph[value].args.iter().filter(|&&arg| terms.lineage(arg).varies);
        operands.for_each(|operand| sets.join(value.index(), operand.index()));
    }
    let mut rows: BTreeMap<usize, Vec<Value>> = BTreeMap::new();
    inputs.iter().for_each(|&input| rows.entry(sets.find(input.index())).or_default().push(input));
    let longest = rows.values().map(Vec::len).max().filter(|&longest| longest >= LANES)?;
    let mut rows: Vec<_> = rows.into_values().filter(|row| row.len() == longest).collect();
    let anchor = |input: &Value| shapes.member(*input).anchor;
    rows.iter_mut().for_each(|row| row.sort_by_key(|input| (shapes.member(*input).shape, anchor(input))));
    rows.sort_by_key(|row| row.iter().map(anchor).collect::<SmallVec<Anchor, 8>>());
    (rows.len() >= LANES).then_some(rows)
}
