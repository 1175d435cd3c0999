//! Finds the lanes of a goal that do the same thing, and gives each a place in a new vector.

use smallvec::SmallVec;

use super::lanes::{Element, Operation, Part, result_lane};
use super::recipe::View;
use crate::analysis::{Byte, ByteMap};
use crate::engine::context::Cx;
use crate::ir::{Lane, Op, Sign, Value};

pub struct Member {
    pub element: Element,
    pub operation: Operation,
    /// The bytes of the goal that come from it, each with the byte of the lane that it takes.
    pub wanted: SmallVec<(usize, usize), 8>,
}

/// Lanes with one class of operation.
pub struct Group(pub Vec<Member>);

/// The byte of the new vectors, counted through, that stands for the goal's byte at `position`.
#[derive(Clone, Copy)]
pub struct Place {
    pub position: usize,
    pub byte: usize,
    /// The goal wants that byte's sign.
    pub is_sign: bool,
}

/// A way to compute a group: the width of the new lanes, and what each of them does.
pub struct Arrangement {
    pub lane: Lane,
    pub slots: Vec<Option<View>>,
    pub places: SmallVec<Place, 16>,
    pub is_in_place: bool,
}

pub fn groups(cx: &Cx, goal: &ByteMap) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for (position, (node, byte)) in
        goal.iter().enumerate().filter_map(|(position, byte)| Some((position, byte.place()?)))
    {
        let Some(lane) = result_lane(cx, node) else { continue };
        let (element, wanted) = (Element { node, index: byte / lane.bytes() }, (position, byte % lane.bytes()));
        if let Some(member) = groups.iter_mut().flat_map(|group| &mut group.0).find(|member| member.element == element)
        {
            member.wanted.push(wanted);
        } else if let Some(operation) = Operation::of(cx, element) {
            let member = Member { element, operation, wanted: SmallVec::from([wanted]) };
            match groups.iter_mut().find(|group| group.0[0].operation.class() == member.operation.class()) {
                Some(group) => group.0.push(member),
                None => groups.push_mut(Group(Vec::with_capacity(lane.count().max(4)))).0.push(member),
            }
        }
    }
    groups
}

/// The views of `operations` in `lane`, if one recipe serves them all.
pub fn common_views<'a>(
    cx: &Cx,
    operations: impl Iterator<Item = &'a Operation> + Clone,
    lane: Lane,
) -> Option<Vec<View>> {
    let with_sign = |sign| {
        let mut views: Vec<View> = Vec::with_capacity(operations.size_hint().0);
        for operation in operations.clone() {
            let view = View::of(cx, operation, lane, sign)?;
            views
                .first()
                .is_none_or(|first| (first.recipe, first.input) == (view.recipe, view.input))
                .then(|| views.push(view))?;
        }
        Some(views)
    };
    let mut views = match with_sign(Sign::Signed) {
        Some(views) if views[0].is_idiom => views,
        signed => with_sign(Sign::Unsigned)
            .filter(|views| views[0].is_idiom || signed.is_none() || views[0].prefers_unsigned())
            .or(signed)?,
    };
    if views[0].commutes() {
        let of_view = |view: &View| [0, 1].map(|operand| likeness(cx, &view.parts[operand]));
        let all: SmallVec<_, 16> = views.iter().map(of_view).collect();
        // In a filter, a lane shares each sample with its neighbour, but as the other operand.
        let is_sample = |start: Option<Value>| {
            let readers = all.iter().filter(|own| own.iter().any(|operand| operand.1 == start));
            all.len() > 4
                && start.is_some_and(|start| cx.graph[start].is_load() && !cx.graph[start].is_vector())
                && readers.count() == 2
        };
        let model = all[0];
        for (view, own) in views.iter_mut().zip(&all).skip(1) {
            let agreement =
                |a: Likeness, b: Likeness| usize::from(a.0 == b.0) + usize::from(a.1 == b.1 && !is_sample(a.1));
            if agreement(own[1], model[0]) + agreement(own[0], model[1])
                > agreement(own[0], model[0]) + agreement(own[1], model[1])
            {
                view.parts.reverse();
            }
        }
    }
    Some(views)
}

/// The operation that makes an operand, and the value that it starts from.
type Likeness = (Option<Op>, Option<Value>);

fn likeness(cx: &Cx, part: &Part) -> Likeness {
    let source = cx.origin(part.bytes[0]).source();
    let start = source.filter(|&node| cx.graph[node].is_vector()).or_else(|| part.root_byte(cx).map(|(node, _)| node));
    (source.and_then(|node| cx.graph[node].op()), start)
}

impl Group {
    pub fn nodes(&self) -> SmallVec<Value, 16> {
        let mut nodes: SmallVec<_, 16> = self.0.iter().map(|member| member.element.node).collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    pub fn has_scalars(&self) -> bool {
        self.0.iter().any(|member| member.operation.is_scalar)
    }

    /// Whether the goal mixes the lanes of its nodes, rather than taking one node after another.
    pub fn is_interleaved(&self) -> bool {
        self.0.chunk_by(|a, b| a.element.node == b.element.node).count() > self.nodes().len()
    }

    /// How many low bytes of each lane are wanted.
    pub fn needed_bytes(&self) -> usize {
        self.0.iter().flat_map(|member| &member.wanted).map(|&(_, within)| within + 1).max().unwrap_or(1)
    }

    /// The ways to try: in the goal's own layout, widest lanes first; then packed, narrowest first.
    pub fn layouts(&self, goal: &ByteMap, may_be_in_place: bool) -> SmallVec<(Lane, bool), 8> {
        let needed = self.needed_bytes();
        let widest = self
            .0
            .iter()
            .map(|member| member.operation.lane.bytes().max(member.operation.parts[0].known.lane.bytes()))
            .min();
        let lanes = Lane::INTEGERS.into_iter().filter(|lane| needed <= lane.bytes() && Some(lane.bytes()) <= widest);
        let in_place: SmallVec<_, 4> =
            lanes.clone().rev().filter(|&lane| may_be_in_place && self.is_in_place(goal, lane)).collect();
        let packed = lanes.filter(|lane| !in_place.contains(lane)).map(|lane| (lane, false));
        in_place.iter().map(|&lane| (lane, true)).chain(packed).collect()
    }

    /// Whether each `lane` of the goal wants at most one member, with its bytes where they belong.
    fn is_in_place(&self, goal: &ByteMap, lane: Lane) -> bool {
        let mut owners = [None; 16];
        self.0.iter().enumerate().all(|(owner, member)| {
            member.wanted.iter().all(|&(position, within)| {
                let is_aligned = position % lane.bytes() == within || matches!(goal[position], Byte::SignOf(..));
                is_aligned && *owners[position / lane.bytes()].get_or_insert(owner) == owner
            })
        })
    }

    pub fn arrange(&self, cx: &Cx, goal: &ByteMap, lane: Lane, is_in_place: bool) -> Option<Arrangement> {
        let views = common_views(cx, self.0.iter().map(|member| &member.operation), lane)?;
        let mut slots = vec![None; if is_in_place { lane.count() } else { views.len() }];
        let (mut places, mut whole) = (SmallVec::new(), Vec::new());
        for (packed, (member, view)) in self.0.iter().zip(&views).enumerate() {
            for &(position, within) in &member.wanted {
                let slot = if is_in_place { position / lane.bytes() } else { packed };
                slots[slot].get_or_insert_with(|| view.clone());
                places.push(Place {
                    position,
                    byte: slot * lane.bytes() + within,
                    is_sign: matches!(goal[position], Byte::SignOf(..)),
                });
                // The new lane has the old one's upper bytes too, though its facts may not show what they are.
                let (own_start, size) = (
                    member.element.index * member.operation.lane.bytes(),
                    lane.bytes().min(member.operation.lane.bytes()),
                );
                for within in (0..size).filter(|_| is_in_place) {
                    let position = slot * lane.bytes() + within;
                    if goal[position] == cx.tracer().canonical(Byte::of(member.element.node, own_start + within)) {
                        whole.push(Place { position, byte: position, is_sign: false });
                    }
                }
            }
        }
        places.extend(whole);
        let mut arrangement = Arrangement { lane, slots, places, is_in_place };
        if is_in_place {
            arrangement.free_unread_bytes(goal);
            if self.has_scalars() {
                arrangement.adopt_folded_lanes(cx, goal, &views[0], self.0.len());
            }
        }
        Some(arrangement)
    }
}

impl Arrangement {
    pub fn first(&self) -> Option<&View> {
        self.slots.iter().flatten().next()
    }

    /// How many lanes one instruction does.
    pub fn chunk_size(&self) -> usize {
        self.first().filter(|view| !view.narrows()).map_or(self.lane, |view| view.input.max(self.lane)).count()
    }

    pub fn chunk_count(&self) -> usize {
        self.slots.chunks(self.chunk_size()).filter(|chunk| chunk.iter().any(Option::is_some)).count()
    }

    fn free_unread_bytes(&mut self, goal: &ByteMap) {
        for (view, wanted) in self.slots.iter_mut().zip(goal.chunks(self.lane.bytes())) {
            let Some(view) = view.as_mut().filter(|view| view.carries_upward()) else { continue };
            let read = wanted.iter().rposition(|&byte| byte != Byte::Free).map_or(0, |last| last + 1);
            let is_own_sign = wanted.iter().any(|byte| matches!(byte, Byte::SignOf(..)));
            view.parts.iter_mut().filter(|_| !is_own_sign).for_each(|part| part.bytes[read..].fill(Byte::Free));
        }
    }

    /// x = x + 0 = x * 1, so a few lanes that do nothing can join many that do.
    fn adopt_folded_lanes(&mut self, cx: &Cx, goal: &ByteMap, model: &View, members: usize) {
        let width = self.lane.bytes();
        let is_folded = |&slot: &usize| self.slots[slot].is_none() && goal[slot * width].source().is_some();
        let folded: SmallVec<usize, 16> = (0..self.lane.count()).filter(is_folded).collect();
        let by_constants = self
            .slots
            .iter()
            .flatten()
            .all(|view| view.parts.get(1).is_some_and(|part| cx.origin(part.bytes[0]).source().is_none()));
        for &slot in folded.iter().filter(|_| by_constants && folded.len() <= members) {
            let bytes = slot * width..(slot + 1) * width;
            self.slots[slot] = model.neutral(&goal[bytes.clone()]);
            self.places.extend(
                bytes.filter(|&byte| self.slots[slot].is_some() && goal[byte] != Byte::Free).map(|byte| Place {
                    position: byte,
                    byte,
                    is_sign: false,
                }),
            );
        }
    }
}
