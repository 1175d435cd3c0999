//! Vectorizes within what stays scalar: results that are computed alike, long folds, and the addresses of gathers.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Packing;
use crate::engine::terms::Addend;
use crate::engine::vectorize::lanes::Part;
use crate::ir::{Float, Int, NodeKind, Op, Shape, Sign, Site, Value};
use crate::loops::checks::streams::Stream;
use crate::loops::draft::Action;

/// A scalar must take so many operations to repay being read out of a lane.
const LEAST_WORK: u8 = 3;
const SHORTEST_FOLD: usize = 4;

impl Packing<'_, '_, '_> {
    pub(super) fn outputs(&mut self, steps: &[(Site, Action, Value)]) -> Option<()> {
        let values: Vec<_> = steps.iter().filter(|step| matches!(step.1, Action::Set(_))).map(|step| step.2).collect();
        let mut extracted = FxHashMap::default();
        for &(site, action, value) in steps {
            let value =
                if values.contains(&value) { self.through_lane(value, &values, &mut extracted)? } else { value };
            self.step(site, action, value);
        }
        Some(())
    }

    /// `value`, read from a vector that computes it together with those of `others` that are alike, if that pays.
    fn through_lane(
        &mut self,
        value: Value,
        others: &[Value],
        extracted: &mut FxHashMap<Value, Value>,
    ) -> Option<Value> {
        let (shapes, member) = (self.shapes, self.shapes.member(value));
        let lane = self.cx().graph[value].ty?.lane().filter(|_| member.work >= LEAST_WORK && member.lineage.varies);
        if let Some(lane) = lane.filter(|_| !extracted.contains_key(&value)) {
            let alike: Vec<_> = shapes.class(value).iter().copied().filter(|other| others.contains(other)).collect();
            for chunk in alike.chunks(lane.count()).filter(|chunk| 2 * chunk.len() > lane.count()) {
                let parts: Vec<_> = chunk.iter().map(|&other| Part::of(self.packer.cx, other, lane, 0)).collect();
                let vector = self.packer.pack_parts(lane, parts.iter().map(Some))?;
                for (index, &other) in chunk.iter().enumerate() {
                    extracted.insert(other, self.cx().add(Op::extract(lane, Sign::Unsigned, index), &[vector]));
                }
            }
        }
        Some(extracted.get(&value).copied().unwrap_or(value))
    }

    /// Goes through all that the steps need, as it comes to be needed.
    pub(super) fn remaining_scalars(&mut self, streams: &[Stream]) -> Option<()> {
        let pointers: Vec<_> = streams.iter().map(|stream| stream.pointer).collect();
        let (mut seen, mut extracted) = (FxHashSet::default(), FxHashMap::default());
        let mut pending: Vec<_> = self.steps.iter().map(|step| step.node).collect();
        while let Some(value) = pending.pop() {
            if !seen.insert(value) {
                continue;
            }
            if let NodeKind::Load(_) = self.cx().graph[value].kind {
                let pointer = self.cx().graph[value].args[0];
                if !self.is_from_lane(pointer) {
                    self.cx().graph[value].args[0] = self.through_lane(pointer, &pointers, &mut extracted)?;
                }
            } else if let Some(total) = self.lane_of_vector(value).or_else(|| self.long_fold(value)) {
                self.cx().graph[value].replacement = Some(total);
                pending.push(total);
                continue;
            }
            self.addends_through_lanes(value, &mut extracted)?;
            pending.extend(&self.packer.cx.graph[value].args);
        }
        Some(())
    }

    /// A float sum keeps its order, but its terms may be computed together.
    fn addends_through_lanes(&mut self, sum: Value, extracted: &mut FxHashMap<Value, Value>) -> Option<()> {
        let is_sum = matches!(self.cx().graph[sum].op(), Some(Op::Float(Float::Add | Float::Sub, Shape::Scalar(_))));
        for operand in (0..2).filter(|_| is_sum && self.shapes.class(sum).len() < SHORTEST_FOLD) {
            let addend = self.cx().graph[sum].args[operand];
            if self.shapes.class(addend).len() >= SHORTEST_FOLD {
                self.cx().graph[sum].args[operand] = self.through_lane(addend, self.shapes.class(addend), extracted)?;
            }
        }
        Some(())
    }

    /// `scalar`, read from a vector that has it already, if that saves enough.
    fn lane_of_vector(&mut self, scalar: Value) -> Option<Value> {
        let lane = self.cx().graph[scalar].ty?.lane().filter(|_| self.shapes.member(scalar).work >= LEAST_WORK)?;
        let (vector, index) = self.guide.holder(&mut self.packer, scalar)?;
        // The vector may have been put together from that very scalar.
        let (graph, mut seen, mut pending) = (&*self.packer.cx.graph, FxHashSet::default(), vec![vector]);
        while let Some(value) = pending.pop() {
            (value != scalar).then_some(())?;
            pending.extend(graph.operands(value).filter(|&operand| !graph[value].is_phi() && seen.insert(operand)));
        }
        Some(self.cx().add(Op::extract(lane, Sign::Unsigned, index), &[vector]))
    }

    /// Whether the original has this address in a vector, or an index for it.
    fn is_from_lane(&self, pointer: Value) -> bool {
        let graph = &*self.packer.cx.graph;
        let mut near = std::iter::successors(Some(pointer), |&value| {
            graph[value].args.iter().copied().rfind(|&arg| !graph.is_literal(arg))
        });
        near.by_ref().take(4).any(|value| graph[value].is_vector())
    }

    fn long_fold(&mut self, root: Value) -> Option<Value> {
        let is_original = root < self.cx().first_trial;
        let op = self.cx().graph[root].op()?.associative_family().filter(|op| is_original && !op.is_simd())?;
        let terms = self.flattened(op, Addend { value: root, is_subtracted: false });
        if terms.len() < SHORTEST_FOLD || matches!(op, Op::Int(Int::Mul, _)) {
            return None;
        }
        self.fold(op, terms)?.total(self.packer.cx, op)
    }
}
