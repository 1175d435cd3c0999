//! Reads a lane as a scalar, from wherever its bytes come.

use smallvec::SmallVec;

use super::{Part, Scalarizer, Slice};
use crate::analysis::Byte;
use crate::analysis::moves::{self, Move, Source};
use crate::ir::{Lane, Load, LoadKind, Logic, NodeKind, Relation, Shift, Sign, Ty, Value};

/// How far bitwise operations are followed to find the lanes that they work on.
const DEEPEST_LOGIC: u32 = 3;

impl Scalarizer<'_> {
    /// The lane as a scalar, extended by `sign`. Without one, its upper bits may be anything.
    pub(super) fn read(&mut self, slice: Slice, sign: Option<Sign>) -> Value {
        let mut bytes: SmallVec<_, 4> =
            (0..slice.lane.bytes()).map(|within| self.origin(Byte::of(slice.vector, slice.start + within))).collect();
        if let Some(bits) = bytes.iter().rev().try_fold(0, |bits, byte| match byte {
            Byte::Const(low) => Some(bits << 8 | u64::from(*low)),
            _ => None,
        }) {
            let number = slice.lane.integer().number(bits, sign.unwrap_or(Sign::Signed));
            return self.terms.constant(slice.lane.scalar(), number as u128);
        }
        if slice.lane.is_float() {
            let (bits, _) = self.assembled(&bytes, slice.lane);
            return self.terms.resized(bits, slice.lane);
        }
        // Upper bytes that only extend the others are left to the scalar's own.
        let extends = |sign: Sign, low: &[Byte]| {
            let fill = self.tracer().canonical(low[low.len() - 1].extension(sign));
            bytes[low.len()..].iter().all(|&byte| byte == fill)
        };
        let mut shorter = (1..bytes.len()).flat_map(|length| [Sign::Unsigned, Sign::Signed].map(|own| (length, own)));
        let inner = shorter.find(|&(length, own)| extends(own, &bytes[..length]));
        bytes.truncate(inner.map_or(bytes.len(), |(length, _)| length));
        let (low, is_memory) = self.assembled(&bytes, Lane::I32);
        let mut value = self.terms.resized(low, Lane::I32);
        let own_sign = inner.map(|(_, own)| own).or(sign);
        if let Some(own) = own_sign {
            value = match is_memory.then(|| self.loaded(&bytes, Ty::I32, own)).flatten() {
                Some(load) => load,
                None => self.terms.low_bits(value, 8 * bytes.len() as u32, own),
            };
        }
        sign.map_or(value, |sign| self.terms.low_bits(value, slice.lane.bits(), sign))
    }

    /// A scalar whose low bytes are `bytes`, and whether it is one load of them, as a `lane`.
    fn assembled(&mut self, bytes: &[Byte], lane: Lane) -> (Value, bool) {
        if let Some(load) = self.loaded(bytes, lane.scalar(), Sign::Unsigned) {
            return (load, true);
        }
        let (mut total, mut done) = (None, 0);
        while done < bytes.len() {
            let (mut part, length) = self.run(&bytes[done..]);
            if length == bytes.len() {
                return (part, false);
            }
            part = self.terms.resized(part, Lane::I32);
            if done + length < bytes.len() {
                part = self.terms.low_bits(part, 8 * length as u32, Sign::Unsigned);
            }
            part = self.terms.shifted(Shift::Left, part, 8 * done as i64);
            if self.terms.graph.constant(part) != Some(0) {
                total = Some(total.map_or(part, |low| self.terms.logic(Logic::Or, low, part)));
            }
            done += length;
        }
        (total.unwrap_or_else(|| self.terms.number(Lane::I32, 0)), false)
    }

    /// A scalar whose low bytes are the first few of `bytes`, and how many those are.
    fn run(&mut self, bytes: &[Byte]) -> (Value, usize) {
        let (source, index) = match bytes[0] {
            Byte::Of(source, index) => (source, usize::from(index)),
            Byte::Const(bits) => return (self.terms.number(Lane::I32, bits.into()), 1),
            Byte::Free => return (self.terms.number(Lane::I32, 0), 1),
            Byte::SignOf(..) => {
                let condition = self.condition(bytes[0]);
                return (self.mask(condition), bytes.iter().take_while(|&&byte| byte == bytes[0]).count());
            }
        };
        let mut lengths = [2, 1].into_iter().filter(|&length| length <= bytes.len());
        if let Some(found) =
            lengths.find_map(|length| Some((self.loaded(&bytes[..length], Ty::I32, Sign::Unsigned)?, length)))
        {
            return found;
        }
        let size = self.terms.ty(source).bytes();
        let is_next = |&(within, &byte): &(usize, &Byte)| {
            index + within < size && byte == self.origin(Byte::of(source, index + within))
        };
        let length = bytes.iter().enumerate().take_while(is_next).count().max(1);
        let (scalar, start, end) = match self.terms.graph[source].is_vector() {
            true => {
                let slice = Slice::around(source, index, self.lane_for(source, index, length));
                (self.computed(slice), slice.start, slice.start + slice.lane.bytes())
            }
            false => (source, 0, size),
        };
        let lowest = match (index - start, self.terms.lane(scalar)) {
            (0, _) => scalar,
            (skipped, own) => {
                let bits = self.terms.resized(scalar, own.integer());
                self.terms.shifted(Shift::Right(Sign::Unsigned), bits, 8 * skipped as i64)
            }
        };
        (lowest, length.min(end - index))
    }

    /// One scalar load of `bytes`, if they are neighbours in memory.
    fn loaded(&mut self, bytes: &[Byte], ty: Ty, sign: Sign) -> Option<Value> {
        let place = |byte: Byte| {
            let Byte::Of(load, index) = byte else { return None };
            let node = &self.terms.graph[load];
            let NodeKind::Load(Load { kind, .. }) = node.kind else { return None };
            let Move::Copy(Source::Memory, from) = moves::loaded(kind, index.into()) else { return None };
            node.is_vector().then_some((load, from))
        };
        let (whole, skipped) = place(bytes[0])?;
        bytes.iter().zip(skipped..).all(|(&byte, own)| place(byte) == Some((whole, own))).then_some(())?;
        let lane = Lane::of_bytes(bytes.len())?;
        let kind = LoadKind::Scalar(ty, lane, if lane.bytes() == ty.bytes() { Sign::Unsigned } else { sign });
        let part = (self.parts)(self.terms, Part { whole, skipped, kind })?;
        self.terms.lineages[part.index()].varies |= self.terms.lineage(whole).varies;
        Some(part)
    }

    /// 1 if the top bit of the byte that `sign` names is set, and else 0.
    pub(super) fn condition(&mut self, sign: Byte) -> Value {
        let Some((source, index)) = sign.place() else {
            return self.terms.number(Lane::I32, (sign.sign() == Byte::Const(0xff)).into());
        };
        if let Some(&known) = self.conditions.get(&sign) {
            return known;
        }
        let condition = self.tested(source, index).unwrap_or_else(|| {
            let signed = self.loaded(&[Byte::of(source, index)], Ty::I32, Sign::Signed).unwrap_or_else(|| {
                let (scalar, within) = match self.terms.graph[source].is_vector() {
                    true => {
                        let slice = Slice::around(source, index, self.natural_lane(source, index));
                        (self.computed(slice), index - slice.start)
                    }
                    false => (source, index),
                };
                let bits = self.terms.resized(scalar, self.terms.lane(scalar).integer());
                self.terms.low_bits(bits, 8 * (within as u32 + 1), Sign::Signed)
            });
            let zero = self.terms.number(self.terms.lane(signed), 0);
            self.terms.compare(Relation::Lt, Sign::Signed, signed, zero)
        });
        self.conditions.insert(sign, condition);
        condition
    }

    /// The condition that `slice` is the mask of, if it is one.
    pub(super) fn masked(&mut self, slice: Slice) -> Option<Value> {
        let origin = |within: usize| self.origin(Byte::of(slice.vector, slice.start + within));
        let first = origin(0);
        let is_mask =
            matches!(first, Byte::SignOf(..)) && (1..slice.lane.bytes()).all(|within| origin(within) == first);
        is_mask.then(|| self.condition(first))
    }

    pub(super) fn mask(&mut self, condition: Value) -> Value {
        let [ones, zero] = [-1, 0].map(|number| self.terms.number(Lane::I32, number));
        self.terms.select(condition, ones, zero)
    }

    /// The lane in which to compute `length` bytes of `vector` from `index` on. Bitwise operations have any.
    fn lane_for(&self, vector: Value, index: usize, length: usize) -> Lane {
        let holds = |lane: &Lane| index % lane.bytes() + length <= lane.bytes();
        let natural = self.natural_lane(vector, index);
        match self.lane_of(vector) {
            Some(own) => own,
            None => [Lane::I8, Lane::I16].into_iter().filter(|&lane| lane >= natural).find(holds).unwrap_or(Lane::I32),
        }
    }

    /// The lane that `vector` computes in, or the narrowest around `index` that splits no lane of its operands.
    pub(super) fn natural_lane(&self, vector: Value, index: usize) -> Lane {
        self.lane_of(vector).unwrap_or_else(|| {
            let is_whole = |lane: &Lane| {
                !self.is_joined(vector, index - index % lane.bytes(), DEEPEST_LOGIC)
                    && !self.is_joined(vector, (index | (lane.bytes() - 1)) + 1, DEEPEST_LOGIC)
            };
            [Lane::I8, Lane::I16].into_iter().find(is_whole).unwrap_or(Lane::I32)
        })
    }

    /// Whether the byte at `index` belongs with the one before it.
    fn is_joined(&self, vector: Value, index: usize, depth: u32) -> bool {
        if let Some(lane) = self.lane_of(vector) {
            return !index.is_multiple_of(lane.bytes());
        }
        let joins = |&operand: &Value| match [index - 1, index].map(|byte| self.origin(Byte::of(operand, byte))) {
            [low @ Byte::SignOf(..), high] => low == high,
            [Byte::Of(source, low), Byte::Of(other, high)] if (source, low + 1) == (other, high) => {
                !self.terms.graph[source].is_vector() || self.is_joined(source, high.into(), depth - 1)
            }
            _ => false,
        };
        depth > 0
            && !index.is_multiple_of(4)
            && self.is_bitwise(vector)
            && self.terms.graph[vector].args.iter().any(joins)
    }
}
