//! Names terms by how they are computed from given ones, so that the same step in different lanes gets one name.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::shapes::{ShapeId, Shapes, commutes};
use crate::ir::{Op, Site, Value};
use crate::loops::terms::Terms;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Leaf {
    /// Which of its lane's given terms it is.
    Place(usize, Option<ShapeId>),
    Constant(Value),
    /// Any other term that depends on no given one.
    Foreign(Option<ShapeId>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Name {
    Leaf(Leaf),
    /// As in a shape, the segment and the depth in loads keep checks in their order.
    Op(Op, Site, u8, SmallVec<Label, 3>),
}

pub struct Labelled {
    pub value: Value,
    pub lane: usize,
    /// Its operands are in the other order than its label's.
    pub is_commuted: bool,
}

#[derive(Clone, Copy)]
enum State {
    InLane(Label, usize),
    /// It reads several lanes.
    Mixed,
}

pub struct Labels<'a> {
    terms: &'a Terms,
    shapes: &'a Shapes,
    labels: FxHashMap<Name, Label>,
    states: FxHashMap<Value, State>,
}

impl<'a> Labels<'a> {
    pub fn new(terms: &'a Terms, shapes: &'a Shapes) -> Labels<'a> {
        Labels { terms, shapes, labels: FxHashMap::default(), states: FxHashMap::default() }
    }

    fn label(&mut self, name: Name) -> Label {
        let next = Label(self.labels.len());
        *self.labels.entry(name).or_insert(next)
    }

    pub fn give(&mut self, value: Value, leaf: Leaf, lane: usize) {
        let label = self.label(Name::Leaf(leaf));
        self.states.insert(value, State::InLane(label, lane));
    }

    /// Those of `operations` that read the given terms of one lane, by label. Operands come before their readers.
    pub fn of(mut self, operations: &[Value]) -> BTreeMap<Label, Vec<Labelled>> {
        let (terms, mut found) = (self.terms, BTreeMap::<_, Vec<_>>::new());
        for &value in operations {
            let node = &terms.graph[value];
            let states: SmallVec<_, 3> = node.args.iter().map(|arg| self.states.get(arg).copied()).collect();
            let mut lanes = states.iter().flatten().map(|&state| match state {
                State::InLane(_, lane) => Some(lane),
                State::Mixed => None,
            });
            let Some(first) = lanes.next().filter(|_| !self.states.contains_key(&value)) else { continue };
            let Some((op, lane)) = node.op().zip(first).filter(|_| lanes.all(|lane| lane == first)) else {
                self.states.insert(value, State::Mixed);
                continue;
            };
            let label = |(&arg, state): (&Value, &Option<State>)| match state {
                Some(State::InLane(label, _)) => *label,
                _ if terms.graph.is_literal(arg) => self.label(Name::Leaf(Leaf::Constant(arg))),
                _ => self.label(Name::Leaf(Leaf::Foreign(self.shapes.member(arg).shape))),
            };
            let mut operands: SmallVec<_, 3> = node.args.iter().zip(&states).map(label).collect();
            // Constants stay last.
            let is_commuted = commutes(op) && operands[0] > operands[1] && !terms.graph.is_literal(node.args[1]);
            if is_commuted {
                operands.reverse();
            }
            let label = self.label(Name::Op(op, node.site, terms.lineage(value).loads, operands));
            self.states.insert(value, State::InLane(label, lane));
            found.entry(label).or_default().push(Labelled { value, lane, is_commuted });
        }
        found
    }
}
