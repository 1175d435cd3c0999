//! Which terms are computed alike. Two have one shape if the same operations lead to them from the same kinds of
//! loads, whatever the addresses and the constants.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::stages::{LANES, Stages};
use crate::ir::{Float, LoadKind, NodeKind, Op, Site, Ty, Value, index_type};
use crate::loops::checks::streams::Stream;
use crate::loops::terms::{Lineage, Terms};

/// The work of a division or a square root.
const SLOW_OPERATION: u8 = 3;

index_type!(ShapeId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Top {
    /// A constant, an invariant, an index or a phi.
    Given(Option<Ty>),
    /// With its segment, and how many loads lead to it. Checks are ordered by those, so a class must not mix them.
    Load(LoadKind, Site, u8),
    /// With its segment: one vector cannot hold terms from inside an inner loop and from after it.
    Op(Op, Site),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    top: Top,
    operands: SmallVec<ShapeId, 3>,
}

/// The stream and the offset of the lowest load that a term is computed from.
pub type Anchor = Option<(usize, u64)>;

#[derive(Clone, Copy, Default)]
pub struct Member {
    pub shape: Option<ShapeId>,
    pub anchor: Anchor,
    /// Its place in its class.
    pub rank: usize,
    /// How many operations on data it takes, up to a limit.
    pub work: u8,
    pub lineage: Lineage,
}

pub struct Shapes {
    shapes: Vec<Shape>,
    /// For each shape, the live terms that have it, in the order of their anchors.
    classes: Vec<Vec<Value>>,
    members: Vec<Member>,
    /// In a transform, these say what shares a vector.
    pub stages: Option<Stages>,
}

impl Shapes {
    /// Also counts the uses of the terms that `roots` lead to.
    pub fn of(terms: &mut Terms, roots: impl Iterator<Item = Value>, streams: &[Stream], is_loop: bool) -> Shapes {
        let mut pending: Vec<_> = roots.collect();
        while let Some(value) = pending.pop() {
            terms.graph[value].uses += 1;
            pending.extend(terms.graph[value].args.iter().filter(|_| terms.graph[value].uses == 1));
        }
        let members = terms.lineages.iter().map(|&lineage| Member { lineage, ..Member::default() }).collect();
        let mut all = Shapes { shapes: Vec::new(), classes: Vec::new(), members, stages: None };
        for (index, stream) in streams.iter().enumerate() {
            for &load in stream.loads.iter().filter(|&&load| terms.lineage(load).varies) {
                all.members[load.index()].anchor = terms.graph.access(load).map(|(address, _)| (index, address.offset));
            }
        }
        let mut numbers = FxHashMap::default();
        for value in terms.graph.live_values() {
            let shape = all.shape(terms, value, is_loop);
            let id = *numbers.entry(shape.clone()).or_insert_with(|| {
                all.shapes.push(shape);
                all.classes.push(Vec::new());
                ShapeId::new(all.shapes.len() - 1)
            });
            all.members[value.index()].shape = Some(id);
            all.classes[id.index()].push(value);
        }
        for class in &mut all.classes {
            let anchor = |value: &Value| all.members[value.index()].anchor;
            class.sort_by_key(anchor);
            // Terms that start from one load, as the arms of a branch do, each go with the same term of other loads.
            let variants =
                class.chunk_by(|a, b| anchor(a) == anchor(b)).flat_map(|same| same.iter().copied().enumerate());
            let mut variants = Vec::from_iter(variants);
            if variants.iter().filter(|variant| variant.0 == 0).count() >= LANES {
                variants.sort_by_key(|variant| variant.0);
                *class = variants.into_iter().map(|variant| variant.1).collect();
            }
            class.iter().enumerate().for_each(|(rank, value)| all.members[value.index()].rank = rank);
        }
        all
    }

    fn shape(&mut self, terms: &Terms, value: Value, is_loop: bool) -> Shape {
        let (node, lineage) = (&terms.graph[value], terms.lineage(value));
        let leaf = |top| Shape { top, operands: SmallVec::new() };
        match node.kind {
            _ if is_loop && !lineage.varies || node.args.is_empty() => leaf(Top::Given(node.ty)),
            NodeKind::Load(load) => leaf(Top::Load(load.kind, node.site, lineage.loads)),
            NodeKind::Op(op) => {
                let operands = node.args.iter().map(|arg| self.members[arg.index()]);
                let own = if matches!(op, Op::Float(Float::Div | Float::Sqrt, _)) { SLOW_OPERATION } else { 1 };
                let work = operands.clone().fold(own, |work, operand| work.saturating_add(operand.work));
                let anchor = operands.clone().filter_map(|operand| operand.anchor).min();
                let mut operands: SmallVec<_, _> = operands.filter_map(|operand| operand.shape).collect();
                if commutes(op) {
                    operands.sort_unstable();
                }
                (self.members[value.index()].work, self.members[value.index()].anchor) = (work, anchor);
                let op = if let Op::Extract(lane, sign, _) = op { Op::Extract(lane, sign, 0) } else { op };
                Shape { top: Top::Op(op, node.site), operands }
            }
            _ => leaf(Top::Given(node.ty)),
        }
    }

    pub fn member(&self, value: Value) -> Member {
        self.members.get(value.index()).copied().unwrap_or_default()
    }

    /// The terms that are computed as `value` is, from data.
    pub fn class(&self, value: Value) -> &[Value] {
        let is_computed = |id: &ShapeId| matches!(self.shapes[id.index()].top, Top::Op(..));
        self.member(value).shape.filter(is_computed).map_or(&[], |id| &self.classes[id.index()])
    }

    pub fn computed_classes(&self) -> impl Iterator<Item = &[Value]> {
        self.classes.iter().map(|class| self.class(class[0]))
    }

    /// As `class`, for loads too.
    pub fn alike(&self, value: Value) -> &[Value] {
        self.member(value).shape.map_or(&[], |id| &self.classes[id.index()])
    }

    /// An order in which neighbours are alike from the top down, and then read neighbouring bytes.
    pub fn order(&self, a: Value, b: Value) -> Ordering {
        if let Some(stages) = &self.stages {
            let place = |value| stages.home(value).map(|(pack, lane)| (LANES - stages.size(pack), pack, lane));
            return place(a).ok_or(a).cmp(&place(b).ok_or(b));
        }
        let (a, b) = (self.member(a), self.member(b));
        let mut pair = a.shape.zip(b.shape).filter(|(x, y)| x != y);
        while let Some((x, y)) = pair {
            let [first, second] = [x, y].map(|id| &self.shapes[id.index()]);
            if first.top != second.top {
                let earliest = |top: Top| self.shapes.iter().position(|shape| shape.top == top);
                return earliest(first.top).cmp(&earliest(second.top));
            }
            pair = first.operands.iter().copied().zip(second.operands.iter().copied()).find(|(x, y)| x != y);
        }
        a.rank.cmp(&b.rank)
    }
}

/// Floats do too, but for the bits of a NaN, which the spec leaves open.
pub fn commutes(op: Op) -> bool {
    op.is_commutative() || matches!(op, Op::Float(Float::Add | Float::Mul, _))
}
