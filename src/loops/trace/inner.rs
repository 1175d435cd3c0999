//! Inner loops that stay loops. One run of such a loop serves all the iterations of a pass, each in a lane, so it
//! must go round equally often for all of them.
//!
//! A local is first taken to be uniform: it moves by the same amount in every lane. One that proves not to be is
//! varying, and gets a lane of a vector phi in each iteration. A vector of which only the total is read may go round
//! as that total, in one lane.

use std::ops::Range;

use super::path::Odds;
use super::predicate::{self, Predicate};
use super::{Path, Stop, Trace};
use crate::analysis::affine::Affine;
use crate::analysis::{Byte, ByteMap, Facts};
use crate::cost::Cost;
use crate::ir::{Int, Lane, Local, NodeKind, Op, Relation, Sign, Site, Ty, Value};
use crate::loops::refusal::Refusal;
use crate::loops::width::Mixing;

/// An operand that is to be a vector with these bytes.
pub struct Fill {
    pub reader: Value,
    pub operand: usize,
    pub bytes: ByteMap,
}

impl Fill {
    /// Gives one lane of an operand the bytes from `first` on.
    pub fn put(fills: &mut Vec<Fill>, reader: Value, operand: usize, (lane, index): (Lane, usize), first: Byte) {
        let found = fills.iter().position(|fill| (fill.reader, fill.operand) == (reader, operand));
        let position = found.unwrap_or_else(|| {
            fills.push(Fill { reader, operand, bytes: [Byte::Free; 16] });
            fills.len() - 1
        });
        for (within, byte) in fills[position].bytes[index * lane.bytes()..][..lane.bytes()].iter_mut().enumerate() {
            *byte = first.place().map_or(first, |(value, start)| Byte::of(value, start + within));
        }
    }
}

pub struct InnerLoop {
    /// Its `loop` in the original code.
    original: Site,
    pub header: Site,
    pub end: Site,
    /// The conditions on which it runs at all, and on which it goes round.
    pub runs: Value,
    pub repeats: Option<Value>,
    merges: Vec<Merge>,
    pub fills: Vec<Fill>,
    /// Of one trip of the original, without the loops in it.
    pub trip: Cost,
}

impl InnerLoop {
    /// Its conditions and phis.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.merges.iter().flat_map(|merge| &merge.phis).copied().chain([self.runs]).chain(self.repeats)
    }
}

/// What takes a value round an inner loop, or out of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Carrier {
    Local(Local),
    /// One of the loop's stores.
    Cell(usize),
}

/// The phis for one carrier, at the start or at the end of the loop.
struct Merge {
    carrier: Carrier,
    /// Of what it carries. The lanes need not all make the same stores.
    ty: Ty,
    site: Site,
    phis: Vec<Value>,
}

/// An inner loop that the current iteration is in.
pub struct Rolled {
    index: usize,
    assigned: Vec<Local>,
    /// The carried locals, with their values before the loop and at the start of a trip.
    entries: Vec<(Local, Value, Value)>,
    odds: Odds,
}

/// Where phis stand, and the place in the original code that lessons about them go by.
#[derive(Clone, Copy)]
pub struct Joint {
    pub index: usize,
    kind: NodeKind,
    pub site: Site,
    original: Site,
}

impl Trace<'_> {
    pub(super) fn enter_inner_loop(&mut self, sites: &Range<Site>, path: &mut Path) -> Result<Rolled, Stop> {
        let (index, runs) = (self.inner_loops_met, predicate::truth(self.terms, &path.predicate));
        if self.iteration == 0 {
            // A test that may skip a loop nearly always lets it run, so the other way is not worth a copy.
            self.invariant_branches.retain(|&branch| path.predicate.iter().all(|literal| literal.value != branch));
            let header = self.skeleton.open();
            let (merges, fills, trip) = Default::default();
            self.inner_loops.push(InnerLoop {
                original: sites.start,
                header,
                end: header,
                runs,
                repeats: None,
                merges,
                fills,
                trip,
            });
        }
        let inner = self.inner_loops.get(index).filter(|inner| (inner.original, inner.runs) == (sites.start, runs));
        let joint = Joint {
            index,
            kind: NodeKind::LoopPhi,
            site: inner.ok_or(Refusal::InnerCount)?.header,
            original: sites.start,
        };
        self.open_loop(joint, path);
        self.inner_loops_met += 1;
        let assigned = Vec::from_iter(self.subject.surroundings.assigned(sites));
        let mut entries = Vec::new();
        for &local in assigned.iter().filter(|&&local| self.subject.is_live(local, sites.start)).collect::<Vec<_>>() {
            let entry = self.local(path, local);
            let value = match self.terms.ty(entry) {
                _ if self.lessons.kept.contains(&(sites.start, local)) => entry,
                _ if self.is_summed(local, sites.start) => self.total_in_phi(joint, Carrier::Local(local), 0, entry),
                _ if self.lessons.varying.contains(&(sites.start, Carrier::Local(local))) => {
                    self.lane_of_phi(joint, Carrier::Local(local), 0, entry)
                }
                Ty::I32 | Ty::I64 => {
                    let zero = self.terms.constant(self.terms.ty(entry), 0);
                    let moved = self.uniform_phi(joint, Carrier::Local(local), 0, zero);
                    self.terms.int(Int::Add, entry, moved)
                }
                _ => self.uniform_phi(joint, Carrier::Local(local), 0, entry),
            };
            entries.push((local, self.available(entry)?, value));
            path.set(local, value);
        }
        self.segment = joint.site.next();
        // Its copy runs just as often, so the branches around it do not count.
        let odds = std::mem::take(&mut path.odds);
        Ok(Rolled { index, assigned, entries, odds })
    }

    /// `back` goes round again, and `exit` goes to `join`.
    pub(super) fn leave_inner_loop(
        &mut self,
        Rolled { index, assigned, entries, odds }: Rolled,
        entry: &Predicate,
        back: &Path,
        join: Site,
        exit: &mut Path,
    ) -> Result<(), Stop> {
        if self.iteration == 0 {
            self.inner_loops[index].end = self.skeleton.close();
        }
        let InnerLoop { original, header, end, .. } = self.inner_loops[index];
        let start = Joint { index, kind: NodeKind::LoopPhi, site: header, original };
        for (local, before, current) in entries {
            let next = self.local(back, local);
            let next = self.available(next)?;
            if self.lessons.kept.contains(&(original, local)) {
                (next == before).then_some(()).ok_or(Refusal::Recurrence)?;
            } else if next == current {
                self.lessons.kept.insert((original, local));
                return Err(Stop::Retry);
            } else if self.is_summed(local, original) {
                self.total_in_phi(start, Carrier::Local(local), 1, next);
            } else if self.lessons.varying.contains(&(original, Carrier::Local(local))) {
                self.lane_of_phi(start, Carrier::Local(local), 1, next);
            } else if let Some(lane) = self.terms.ty(next).integer_lane() {
                let moved = self.terms.difference(next, before);
                let moved = self.terms.total(&moved, lane);
                self.uniform_phi(start, Carrier::Local(local), 1, moved);
            } else {
                self.uniform_phi(start, Carrier::Local(local), 1, next);
            }
        }
        let after = Joint { index, kind: NodeKind::Phi, site: end.next(), original: Site(original.0 + 1) };
        for local in assigned {
            let Some(value) = exit.get(local).filter(|_| self.subject.is_live(local, join)) else {
                exit.locals.retain(|entry| entry.0 != local);
                continue;
            };
            if self.terms.segment(value) < header {
                continue;
            }
            let value = if self.has_totals && self.subject.surroundings.total_after(local, join) == Some(Lane::I32) {
                let zero = self.terms.constant(Ty::V128, 0);
                self.total_in_phi(after, Carrier::Local(local), 0, zero);
                self.total_in_phi(after, Carrier::Local(local), 1, value)
            } else {
                self.after_loop(after, Carrier::Local(local), self.available(value)?)
            };
            exit.set(local, value);
        }
        self.close_loop(after, back, exit)?;
        let repeats = self.repeats(back.predicate.get(entry.len()..).unwrap_or_default());
        let is_uniform = *self.inner_loops[index].repeats.get_or_insert(repeats) == repeats;
        let is_inside = |value: &Value| self.terms.segment(*value) > header;
        if !is_uniform && self.learned.is_empty()
            || !back.predicate.starts_with(entry)
            || exit.stack.iter().any(is_inside)
        {
            return Err(Refusal::InnerCount.into());
        }
        (exit.predicate, exit.odds, exit.limited) = (entry.clone(), odds, None);
        self.segment = end.next();
        Ok(())
    }

    /// A test of two pointers for equality is the same in all lanes, once what they share is taken out.
    fn repeats(&mut self, literals: &[predicate::Literal]) -> Value {
        if let [literal] = literals
            && let (relation @ (Relation::Eq | Relation::Ne), sign, a, b) = literal.comparison(self.terms)
        {
            let (difference, lane) = (self.terms.difference(b, a), self.terms.lane(a));
            let (limit, moving) = self.terms.split(&difference, self.segment);
            let [limit, counter] =
                [limit, Affine::default().plus(!0, &moving, lane)].map(|sum| self.terms.total(&sum, lane));
            return self.terms.compare(relation, sign, counter, limit);
        }
        predicate::truth(self.terms, literals)
    }

    /// What stands for `value` outside the loop.
    pub(super) fn after_loop(&mut self, joint: Joint, carrier: Carrier, value: Value) -> Value {
        let (ty, header) = (self.terms.ty(value), self.inner_loops[joint.index].header);
        let zero = self.terms.constant(ty, 0);
        if self.lessons.varying.contains(&(joint.original, carrier)) {
            self.lane_of_phi(joint, carrier, 0, zero);
            return self.lane_of_phi(joint, carrier, 1, value);
        }
        self.uniform_phi(joint, carrier, 0, zero);
        let Some(lane) = ty.integer_lane() else {
            return self.uniform_phi(joint, carrier, 1, value);
        };
        let sum = self.terms.sum(value);
        let (outer, inner) = self.terms.split(&sum, header);
        let [outer, inner] = [outer, inner].map(|part| self.terms.total(&part, lane));
        let inner = self.uniform_phi(joint, carrier, 1, inner);
        self.terms.int(Int::Add, outer, inner)
    }

    fn is_summed(&self, local: Local, header: Site) -> bool {
        self.width.mixing == Mixing::Totals && self.subject.surroundings.total(local, header) == Some(Lane::I32)
    }

    /// Like `lane_of_phi`, for the total of `vector`. The result has the phi's in its first lane, and zeros.
    fn total_in_phi(&mut self, joint: Joint, carrier: Carrier, operand: usize, vector: Value) -> Value {
        self.has_totals = true;
        let zero = self.terms.constant(Ty::V128, 0);
        let words = self.words(vector, 0..Lane::I32.count());
        let total = words[1..].iter().fold(words[0], |total, &word| self.terms.int(Int::Add, total, word));
        let total = self.lane_of_phi(joint, carrier, operand, total);
        self.terms.op(Op::Replace(Lane::I32, 0), &[zero, total])
    }

    fn phis(&mut self, joint: Joint, carrier: Carrier, ty: Ty, count: usize, varies: bool) -> Vec<Value> {
        let merges = &mut self.inner_loops[joint.index].merges;
        if let Some(merge) =
            merges.iter().find(|merge| (merge.carrier, merge.ty, merge.site) == (carrier, ty, joint.site))
        {
            return merge.phis.clone();
        }
        let phis: Vec<_> = (0..count)
            .map(|_| self.terms.unknown(joint.kind, if varies { Ty::V128 } else { ty }, joint.site, Facts::NOTHING))
            .collect();
        for &phi in &phis {
            self.terms.lineages[phi.index()].varies = varies;
            self.terms.keep_as_atom(phi);
        }
        merges.push(Merge { carrier, ty, site: joint.site, phis: phis.clone() });
        phis
    }

    /// The one phi of all lanes, with `value` as its `operand`.
    fn uniform_phi(&mut self, joint: Joint, carrier: Carrier, operand: usize, value: Value) -> Value {
        let phi = self.phis(joint, carrier, self.terms.ty(value), 1, false)[0];
        match self.terms.graph[phi].args.get(operand) {
            None => self.terms.graph[phi].args.push(value),
            Some(&first) if first == value => {}
            Some(_) => self.learned.push((joint.original, carrier)),
        }
        self.terms.depend(phi, value);
        phi
    }

    /// The current iteration's part of the vector phis, with `value` as that part of their `operand`.
    pub(super) fn lane_of_phi(&mut self, joint: Joint, carrier: Carrier, operand: usize, value: Value) -> Value {
        let (ty, iterations) = (self.terms.ty(value), self.width.iterations);
        let (lane, words) = ty.lane().map_or((Lane::I32, 4), |lane| (lane, 1));
        let phis = self.phis(joint, carrier, ty, (iterations * words).div_ceil(lane.count()), true);
        let mut whole = value;
        for word in 0..words {
            let slot = if self.width.mixing == Mixing::Lanes {
                word * iterations + self.iteration
            } else {
                self.iteration * words + word
            };
            let (phi, index) = (phis[slot / lane.count()], slot % lane.count());
            self.terms.depend(phi, value);
            let fills = &mut self.inner_loops[joint.index].fills;
            Fill::put(fills, phi, operand, (lane, index), Byte::of(value, word * lane.bytes()));
            let part = self.terms.op(Op::extract(lane, Sign::Unsigned, index), &[phi]);
            whole = match ty {
                Ty::V128 => self.terms.op(Op::Replace(lane, word as u8), &[if word == 0 { phi } else { whole }, part]),
                _ => part,
            };
        }
        whole
    }
}
