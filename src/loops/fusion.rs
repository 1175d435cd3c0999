//! Does once what both arms of a branch do alike: `c ? f(x) : g(f(y))` needs only `f(c ? x : y)`. A pass computes both
//! arms in every lane, so this halves the work on a function that is mirrored for negative numbers.

use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::checks::streams::{Span, Stream};
use super::pass::Pass;
use super::terms::Terms;
use crate::analysis::Byte;
use crate::engine::context::Expr;
use crate::engine::vectorize::lookup::LARGEST_TABLE;
use crate::ir::{Op, Value};

/// Arms stay as they are if they are computed from more terms than this, or have fewer or more of their own.
const LARGEST_ARM: usize = 96;
const OWN_TERMS: RangeInclusive<usize> = 4..=32;
/// In vector instructions: a load of each lane from its own address, and a select.
const GATHER: usize = 8;
const SELECT: usize = 3;

pub fn fuse_arms(terms: &mut Terms, pass: &mut Pass) {
    let mut fuser = Fuser { terms, streams: &mut pass.streams, fused: FxHashMap::default() };
    for piece in &mut pass.pieces {
        piece.whole = piece.whole.map(|value| fuser.fused(value, LARGEST_ARM));
        for byte in &mut piece.bytes {
            if let Some((value, index)) = byte.place() {
                *byte = byte.redirected(Byte::of(fuser.fused(value, LARGEST_ARM), index));
            }
        }
    }
}

struct Fuser<'a> {
    terms: &'a mut Terms,
    streams: &'a mut Vec<Stream>,
    fused: FxHashMap<Value, Value>,
}

/// Pairs of terms, one from each arm, that are computed alike, with operands before their readers.
#[derive(Default)]
struct Likeness {
    pairs: Vec<[Value; 2]>,
    /// Where they start from different values.
    leaves: FxHashSet<[Value; 2]>,
}

impl Fuser<'_> {
    /// The expression of `value`, if it is a scalar of the data that may be computed anew from any operands.
    fn pure(&self, value: Value) -> Option<Expr> {
        let is_data = self.terms.lineage(value).varies && !self.terms.graph[value].is_vector();
        self.terms.expr(value).filter(|expr| is_data && !expr.op.can_trap())
    }

    /// `value`, with each operand replaced by `change`.
    fn rebuilt(&mut self, value: Value, mut change: impl FnMut(&mut Self, Value) -> Value) -> Value {
        let Some(Expr { op, .. }) = self.pure(value) else { return value };
        let old = self.terms.graph[value].args.clone();
        let new: SmallVec<_, 3> = old.iter().map(|&arg| change(self, arg)).collect();
        self.terms.source = self.terms.lineage(value).source;
        if new[..] == old[..] { value } else { self.terms.op(op, &new) }
    }

    fn fused(&mut self, value: Value, depth: usize) -> Value {
        if let Some(&known) = self.fused.get(&value).or((depth == 0).then_some(&value)) {
            return known;
        }
        let rebuilt = self.rebuilt(value, |this, arg| this.fused(arg, depth - 1));
        let fused = self.fused_select(rebuilt).unwrap_or(rebuilt);
        self.fused.insert(value, fused);
        fused
    }

    fn fused_select(&mut self, select: Value) -> Option<Value> {
        let Expr { a, b, c: condition, .. } = self.pure(select).filter(|expr| matches!(expr.op, Op::Select(_)))?;
        (self.terms.lineage(a).varies && self.terms.lineage(b).varies).then_some(())?;
        let [then, otherwise] = [self.cone(a)?, self.cone(b)?];
        let own =
            |arm: &[Value], other: &[Value]| Vec::from_iter(arm.iter().copied().filter(|term| !other.contains(term)));
        let arms = [own(&then, &otherwise), own(&otherwise, &then)];
        arms.iter().all(|arm| OWN_TERMS.contains(&arm.len())).then_some(())?;
        let likenesses = arms[0].iter().flat_map(|&x| arms[1].iter().map(move |&y| [x, y])).filter_map(|pair| {
            let mut likeness = Likeness::default();
            self.compare(pair, &arms, &mut likeness);
            let weight = |pair: &[Value; 2]| if self.terms.expr(pair[0]).is_some() { 1 } else { GATHER };
            let saved =
                likeness.pairs.iter().map(weight).sum::<usize>().checked_sub(SELECT * (likeness.leaves.len() + 1))?;
            Some((saved, likeness))
        });
        let (_, likeness) = likenesses.max_by_key(|(saved, _)| *saved)?;
        let mut common: FxHashMap<[Value; 2], Value> = FxHashMap::default();
        for &pair in &likeness.pairs {
            let [first, second] = pair.map(|term| self.terms.graph[term].args.clone());
            let operand = |(&x, &y)| common.get(&[x, y]).copied().unwrap_or_else(|| self.terms.select(condition, x, y));
            let operands: SmallVec<_, 3> = first.iter().zip(&second).map(operand).collect();
            common.insert(pair, self.like(pair, &operands));
        }
        let [then, otherwise] = [0, 1].map(|side| {
            let mut replaced = likeness.pairs.iter().map(|pair| (pair[side], common[pair])).collect();
            self.substituted([a, b][side], &arms[side], &mut replaced)
        });
        Some(self.terms.select(condition, then, otherwise))
    }

    /// The stream of `load`, if that reads a table whose entries must be loaded one by one.
    fn large_table(&self, load: Value) -> Option<&Stream> {
        let is_large = |table: &Span| table.touched().count() > LARGEST_TABLE;
        let is_load = self.terms.graph[load].is_load() && !self.terms.graph[load].is_vector();
        self.streams
            .iter()
            .find(|stream| is_load && stream.table.as_ref().is_some_and(is_large) && stream.loads.contains(&load))
    }

    /// The operations and lookups that lead to `value`, unless they are too many.
    fn cone(&self, value: Value) -> Option<Vec<Value>> {
        let (mut cone, mut pending) = (Vec::new(), vec![value]);
        while let Some(term) = pending.pop() {
            if !cone.contains(&term) && (self.pure(term).is_some() || self.large_table(term).is_some()) {
                (cone.len() < LARGEST_ARM).then(|| cone.push(term))?;
                pending.extend(&self.terms.graph[term].args);
            }
        }
        Some(cone)
    }

    fn compare(&self, pair @ [x, y]: [Value; 2], arms: &[Vec<Value>; 2], likeness: &mut Likeness) {
        let [first, second] = pair.map(|term| &self.terms.graph[term]);
        let is_equal =
            x == y || self.terms.graph.constant(x).is_some_and(|bits| self.terms.graph.constant(y) == Some(bits));
        if is_equal || likeness.pairs.contains(&pair) {
            return;
        }
        let is_unpaired = || likeness.pairs.iter().all(|other| other[0] != x && other[1] != y);
        if first.kind == second.kind && arms[0].contains(&x) && arms[1].contains(&y) && is_unpaired() {
            first.args.iter().zip(&second.args).for_each(|(&x, &y)| self.compare([x, y], arms, likeness));
            likeness.pairs.push(pair);
        } else {
            likeness.leaves.insert(pair);
        }
    }

    /// What `pair` do, done to `operands`. A lookup then has the address of one or the other, and both are in bounds.
    fn like(&mut self, pair: [Value; 2], operands: &[Value]) -> Value {
        let node = &self.terms.graph[pair[0]];
        let (kind, site) = (node.kind, node.site.max(self.terms.graph[pair[1]].site));
        self.terms.source = self.terms.lineage(pair[0]).source;
        let [Some(first), Some(second)] = pair.map(|load| self.large_table(load)) else {
            return self.terms.op(node.op().expect("an arm has operations and lookups"), operands);
        };
        let span = Span { length: first.span.length.min(second.span.length), ..first.span.clone() };
        let stream = Stream { pointer: operands[0], span, table: first.table.clone(), loads: Vec::new(), ..*first };
        let index = self.streams.iter().position(|other| other.pointer == stream.pointer).unwrap_or_else(|| {
            self.streams.push(stream);
            self.streams.len() - 1
        });
        let load = self.terms.node(kind, operands, site);
        self.streams[index].loads.push(load);
        load
    }

    /// `value` of `arm`, computed from what has `replaced` its parts. Lookups and divisions keep their operands.
    fn substituted(&mut self, value: Value, arm: &[Value], replaced: &mut FxHashMap<Value, Value>) -> Value {
        if let Some(&known) = replaced.get(&value).or((!arm.contains(&value)).then_some(&value)) {
            return known;
        }
        let new = self.rebuilt(value, |this, arg| this.substituted(arg, arm, replaced));
        replaced.insert(value, new);
        new
    }
}
