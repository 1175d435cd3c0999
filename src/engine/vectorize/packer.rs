//! Builds a vector from the bottom up: while its lanes do the same thing, one instruction does it
//! for all, on operands that are built the same way. What is left goes to the shuffle search.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::groups::{Arrangement, Group, Place, common_views, groups};
use super::lanes::{Element, Operation, Part, result_lane};
use super::lower::{Chunk, lower};
use super::recipe::{Recipe, View};
use super::saturation::narrow;
use crate::analysis::{Byte, ByteMap};
use crate::engine::context::Cx;
use crate::engine::gather::{gather, sources};
use crate::engine::reload::{Framing, reload};
use crate::ir::{Lane, NodeKind, Op, Relation, Ty, Value};
use crate::report::Pass;

/// The most vectors that one attempt builds.
const BUDGET: usize = 160;
const DEEPEST: usize = 64;

/// Scalars are always put in lanes. These say when vector operations are done anew too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    /// Even if that takes as many instructions, where it spares the shuffle after them.
    pub in_place: bool,
    /// Even if they have several readers.
    pub shared: bool,
    /// In the order that is wanted, even if that reorders the lanes of their operands.
    pub reordered: bool,
}

/// Knows more of the graph than the bytes of one goal show.
pub trait Guide {
    /// May take bytes of `goal` from vectors that it has `packer` build.
    fn steer(&self, packer: &mut Packer, goal: &mut ByteMap);
    /// Conditions that fill a vector, if `conditions` are only some of those.
    fn peers(&self, conditions: &[Value]) -> Option<&[Value]>;
    /// The new nodes since the last call were made for `goal`, which `vector` meets.
    fn built(&self, cx: &mut Cx, goal: &ByteMap, vector: Value);
}

pub struct Packer<'a, 'b> {
    pub cx: &'a mut Cx<'b>,
    policy: Policy,
    guide: Option<&'a dyn Guide>,
    budget: usize,
    /// Which parts of the policy have made a difference.
    pub used: Policy,
    pub has_regrouped: bool,
    built: FxHashMap<ByteMap, Value>,
    depth: usize,
    connectives: usize,
    /// How many more instructions it may plan, if the attempt is to gain.
    pub(super) instructions_left: i64,
}

impl<'a, 'b> Packer<'a, 'b> {
    pub fn new(cx: &'a mut Cx<'b>, policy: Policy) -> Self {
        Packer {
            cx,
            policy,
            guide: None,
            budget: BUDGET,
            used: Policy::default(),
            has_regrouped: false,
            built: FxHashMap::default(),
            depth: 0,
            connectives: 0,
            instructions_left: i64::MAX,
        }
    }

    /// For a whole copy, of up to `budget` vectors.
    pub fn guided(self, guide: &'a dyn Guide, budget: usize) -> Self {
        Packer { guide: Some(guide), budget, ..self }
    }

    pub fn pack(&mut self, goal: &ByteMap) -> Option<Value> {
        if self.instructions_left < 0 {
            return None;
        }
        let goal = goal.map(|byte| self.cx.origin(byte));
        if let Some(&value) = self.built.get(&goal) {
            return Some(value);
        }
        let regrouped = self.regrouped(&goal);
        let value = self.finish(&regrouped, !0)?;
        self.built.insert(goal, value);
        self.guide.into_iter().for_each(|guide| guide.built(self.cx, &goal, value));
        Some(value)
    }

    /// A vector with `parts` in its lanes.
    pub fn pack_parts<'p>(&mut self, lane: Lane, parts: impl IntoIterator<Item = Option<&'p Part>>) -> Option<Value> {
        let mut goal = [Byte::Free; 16];
        for (bytes, part) in goal.chunks_mut(lane.bytes()).zip(parts) {
            part.into_iter().for_each(|part| bytes.copy_from_slice(&part.bytes[..lane.bytes()]));
        }
        self.pack(&goal)
    }

    pub fn finish(&mut self, goal: &ByteMap, demanded: u128) -> Option<Value> {
        if self.instructions_left < 0 {
            return None;
        }
        let framing = if self.guide.is_some() { Framing::Aligned } else { Framing::Fitted };
        let may_reload = !self.cx.settings.skipped.contains(&Pass::Loads);
        let goal = may_reload.then(|| reload(self.cx, goal, framing)).flatten().unwrap_or(*goal);
        gather(self.cx, &goal, demanded)
    }

    /// `goal`, with the bytes of each group that is worth it taken from new vector operations.
    pub fn regrouped(&mut self, goal: &ByteMap) -> ByteMap {
        let mut result = *goal;
        if self.depth < DEEPEST && self.built.len() < self.budget && self.instructions_left >= 0 {
            self.depth += 1;
            self.guide.inspect(|guide| guide.steer(self, &mut result));
            let goal = &result.clone();
            let mut groups = groups(self.cx, goal);
            groups.sort_by_key(|group| std::cmp::Reverse(group.0.len()));
            for mut group in groups {
                // A larger group may have adopted its lanes.
                if group
                    .0
                    .iter()
                    .flat_map(|member| &member.wanted)
                    .all(|&(position, _)| result[position] == goal[position])
                {
                    self.regroup(&mut group, &mut result);
                }
            }
            self.regroup_bitwise(&mut result);
            self.depth -= 1;
        }
        result
    }

    /// Whether to replace `nodes` by `instructions` new ones.
    fn is_worthwhile(&mut self, nodes: &[Value], instructions: usize, spares_shuffle: bool) -> bool {
        let cx = &self.cx;
        if nodes.iter().any(|&node| node >= cx.first_trial) {
            return false;
        }
        if nodes.iter().any(|&node| !cx.graph[node].is_vector()) {
            return nodes.len() > 1;
        }
        let needed = Policy {
            in_place: instructions >= nodes.len(),
            shared: !nodes.iter().all(|&node| node == cx.root || cx.is_private(node)),
            reordered: false,
        };
        let is_allowed = (!needed.in_place || self.policy.in_place && spares_shuffle && instructions == nodes.len())
            && (!needed.shared || self.policy.shared);
        self.used.in_place |= is_allowed && needed.in_place;
        self.used.shared |= is_allowed && needed.shared;
        is_allowed
    }

    /// A quick look: one operation that keeps its lanes, and is no idiom, gains nothing by being redone.
    fn is_hopeless(&self, group: &Group, nodes: &[Value]) -> bool {
        let operation = &group.0[0].operation;
        let keeps_lanes = group.needed_bytes() * 2 > operation.lane.bytes().max(operation.parts[0].known.lane.bytes());
        nodes.iter().any(|&node| node >= self.cx.first_trial)
            || nodes.len() == 1 && (keeps_lanes || operation.is_scalar)
    }

    fn regroup(&mut self, group: &mut Group, goal: &mut ByteMap) {
        let nodes = group.nodes();
        if self.is_hopeless(group, &nodes) {
            return;
        }
        let is_reordered = !group.has_scalars() && group.is_interleaved();
        if is_reordered && !self.policy.reordered {
            group.0.sort_by_key(|member| (member.element.node, member.element.index));
        }
        for (lane, is_in_place) in group.layouts(goal, self.policy.reordered || !is_reordered) {
            let Some(arrangement) = group.arrange(self.cx, goal, lane, is_in_place) else { continue };
            let is_idiom = arrangement.first().is_some_and(|view| view.is_idiom);
            let instructions = if is_idiom { 0 } else { arrangement.chunk_count() };
            let is_narrower = lane.bytes() < group.0[0].operation.lane.bytes();
            if !self.is_worthwhile(&nodes, instructions, arrangement.is_in_place && is_narrower) {
                continue;
            }
            let Some(vectors) = self.planning(arrangement.chunk_count(), |packer| packer.compute(&arrangement)) else {
                continue;
            };
            let chunk_bytes = arrangement.chunk_size() * lane.bytes();
            for &Place { position, byte, is_sign } in &arrangement.places {
                let new = vectors[byte / chunk_bytes].map_or(Byte::Free, |vector| Byte::of(vector, byte % chunk_bytes));
                goal[position] = self.cx.tracer().canonical(if is_sign { new.sign() } else { new });
            }
            self.has_regrouped = true;
            self.used.reordered |= is_reordered && self.policy.reordered;
            return;
        }
    }

    /// Counts `instructions` before their operands are built, so that a hopeless attempt ends early.
    fn planning<T>(&mut self, instructions: usize, build: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = self.instructions_left;
        self.instructions_left -= instructions as i64;
        let built = if self.instructions_left < 0 { None } else { build(self) };
        if built.is_none() && self.instructions_left >= 0 {
            self.instructions_left = before;
        }
        built
    }

    /// One vector for each chunk of the arrangement that is in use.
    fn compute(&mut self, arrangement: &Arrangement) -> Option<SmallVec<Option<Value>, 4>> {
        let (lane, size, first) = (arrangement.lane, arrangement.chunk_size(), arrangement.first()?);
        let compute_chunk = |slots: &[Option<View>]| {
            let views: SmallVec<_, 16> = (0..size).map(|slot| slots.get(slot).and_then(Option::as_ref)).collect();
            let mut operands = SmallVec::<Value, 2>::new();
            for operand in 0..first.parts.len() {
                let mut vectors = SmallVec::<_, 4>::new();
                for views in views.chunks(first.input.count()) {
                    let is_used = views.iter().any(Option::is_some);
                    let parts = views.iter().map(|view| view.map(|view| &view.parts[operand]));
                    vectors.push(if is_used { Some(self.pack_parts(first.input, parts)?) } else { None });
                }
                operands.extend(match first.recipe {
                    Recipe::Saturate(None, sign, _) => narrow(self.cx, &vectors, first.input, lane, sign),
                    _ => vectors[0],
                });
            }
            if operands.is_empty() {
                Some(None)
            } else {
                lower(self.cx, first.recipe, lane, Chunk(&views), &operands).map(Some)
            }
        };
        arrangement.slots.chunks(size).map(compute_chunk).collect()
    }

    /// Bitwise operations and selects have no lanes: they work on the goal's bytes where they stand.
    fn regroup_bitwise(&mut self, goal: &mut ByteMap) {
        let mut candidates: SmallVec<_, 16> =
            sources(goal).into_iter().filter_map(|node| Some((node, bitwise(self.cx, node)?))).collect();
        while let Some(&(_, op)) = candidates.first() {
            let nodes: SmallVec<_, 16> =
                candidates.iter().filter(|candidate| candidate.1 == op).map(|candidate| candidate.0).collect();
            candidates.retain(|candidate| candidate.1 != op);
            let is_moved = (0..16).any(|position| {
                goal[position].place().is_some_and(|(node, byte)| {
                    nodes.contains(&node)
                        && byte != position
                        && goal[position] != self.cx.tracer().canonical(Byte::of(node, position))
                })
            });
            if self.is_worthwhile(&nodes, 1, is_moved)
                && let Some(vector) = self.planning(1, |packer| packer.compute_bitwise(op, &nodes, goal))
            {
                for (position, byte) in goal
                    .iter_mut()
                    .enumerate()
                    .filter(|(_, byte)| byte.source().is_some_and(|node| nodes.contains(&node)))
                {
                    *byte = self.cx.tracer().canonical(Byte::of(vector, position));
                }
                self.has_regrouped = true;
            }
        }
    }

    fn compute_bitwise(&mut self, op: Op, nodes: &[Value], goal: &ByteMap) -> Option<Value> {
        let mut conditions: SmallVec<Value, 16> = nodes
            .iter()
            .filter(|&&node| op == Op::Bitselect && is_select(self.cx, node))
            .map(|&node| self.cx.graph[node].args[2])
            .collect();
        if let Some(peers) = self.guide.and_then(|guide| guide.peers(&conditions)) {
            conditions = SmallVec::from(peers);
        }
        let truths = if conditions.is_empty() { Vec::new() } else { self.truths(&conditions)? };
        let graph = &self.cx.graph;
        let swaps: SmallVec<bool, 16> =
            nodes.iter().map(|&node| op.is_commutative() && is_commuted(self.cx, nodes[0], node)).collect();
        let operand_byte = |operand: usize, byte: Byte| {
            let (node, index) = byte.place()?;
            let is_swapped = swaps[nodes.iter().position(|&member| member == node)?];
            let arg = graph[node].args[operand ^ usize::from(is_swapped)];
            Some(match operand == 2 && is_select(self.cx, node) {
                true => truths[conditions.iter().position(|&condition| condition == arg)?],
                false => byte.redirected(Byte::of(arg, index)),
            })
        };
        let goals: SmallVec<ByteMap, 3> =
            (0..op.arity()).map(|operand| goal.map(|byte| operand_byte(operand, byte).unwrap_or(Byte::Free))).collect();
        let operands: SmallVec<Value, 3> = goals.iter().map(|goal| self.pack(goal)).collect::<Option<_>>()?;
        Some(self.cx.add(op, &operands))
    }

    /// Vectors that are all zero unless one of the scalar `conditions` holds.
    pub fn masks(&mut self, conditions: &[Value]) -> Option<SmallVec<Value, 4>> {
        let mut padded = conditions.to_vec();
        padded.resize(conditions.len().next_power_of_two(), conditions[0]);
        let truths = self.truths(&padded)?;
        let masked = |source: Value| {
            let bytes = truths.iter().filter_map(|truth| truth.place()).filter(|place| place.0 == source);
            let bits = bytes.clone().fold(0, |bits, (_, byte)| bits | Lane::I8.put(!0, byte));
            let fills = |lane: Lane| lane.whole_lanes(bits) == !0 && self.cx.facts(source).is_mask(lane, !0);
            if Lane::INTEGERS.into_iter().any(fills) { source } else { self.cx.and(source, bits) }
        };
        Some(sources(&truths).into_iter().map(masked).collect())
    }

    /// For each scalar condition, a byte that is -1 where it holds and 0 where it does not.
    fn truths(&mut self, conditions: &[Value]) -> Option<Vec<Byte>> {
        let cx = &self.cx;
        let natural = Lane::of_bytes((16 / conditions.len().next_power_of_two()).min(8))?;
        let operands =
            |operand: usize| conditions.iter().map(|&condition| cx.graph[condition].args[operand]).collect::<Vec<_>>();
        let is_boolean = |value: &Value| cx.facts(*value).zeros as u32 | 1 == !0;
        let joins_booleans = |op: &Op| {
            conditions
                .iter()
                .all(|&condition| cx.is(condition, *op).is_some() && cx.graph[condition].args.iter().all(is_boolean))
        };
        let connective = cx.graph[conditions[0]]
            .op()
            .filter(joins_booleans)
            .filter(|_| self.depth < DEEPEST && self.connectives < self.budget)
            .and_then(|op| match op {
                Op::Logic(kind, Ty::I32) => Some(Op::Logic(kind, Ty::V128)),
                Op::IsZero(Lane::I32) => Some(Op::Not),
                _ => None,
            });
        let (lane, vectors) = match connective {
            Some(op) => {
                (natural, SmallVec::from([Some(self.connected(op, natural, (0..op.arity()).map(operands).collect())?)]))
            }
            None => self.compared(conditions, natural)?,
        };
        let truth = |slot: usize| Some(Byte::of(vectors[slot / lane.count()]?, slot % lane.count() * lane.bytes()));
        (0..conditions.len()).map(truth).collect()
    }

    fn connected(&mut self, op: Op, lane: Lane, sides: Vec<Vec<Value>>) -> Option<Value> {
        self.depth += 1;
        self.connectives += 1;
        let masks: Option<Vec<_>> = sides
            .iter()
            .map(|side| {
                let truths = self.truths(side)?;
                self.pack(&std::array::from_fn(|byte| truths.get(byte / lane.bytes()).copied().unwrap_or(Byte::Free)))
            })
            .collect();
        self.depth -= 1;
        Some(self.cx.add(op, &masks?))
    }

    fn compared(&mut self, conditions: &[Value], natural: Lane) -> Option<(Lane, SmallVec<Option<Value>, 4>)> {
        let cx = &self.cx;
        let is_comparison = |operation: &Operation| matches!(operation.op, Op::Compare(..) | Op::FloatCompare(..));
        let comparisons = conditions
            .iter()
            .map(|&node| Operation::of(cx, Element { node, index: 0 }).filter(is_comparison))
            .collect();
        let tests = conditions.iter().map(|&node| Some(Operation::test(cx, Relation::Ne, node, Lane::I32))).collect();
        let (lane, views) = [comparisons, tests].into_iter().find_map(|operations: Option<Vec<Operation>>| {
            let (operations, mut lanes) = (operations?, Lane::INTEGERS);
            lanes.sort_by_key(|&lane| (lane < natural, lane.bytes().abs_diff(natural.bytes())));
            lanes.into_iter().find_map(|lane| Some((lane, common_views(cx, operations.iter(), lane)?)))
        })?;
        let as_mask = |view: View| {
            if let Recipe::Boolean(op) = view.recipe { Some(View { recipe: Recipe::Direct(op), ..view }) } else { None }
        };
        let slots = views.into_iter().map(as_mask).collect();
        Some((lane, self.compute(&Arrangement { lane, slots, places: SmallVec::new(), is_in_place: false })?))
    }
}

fn is_select(cx: &Cx, node: Value) -> bool {
    matches!(cx.graph[node].kind, NodeKind::Diamond | NodeKind::Op(Op::Select(_)))
}

/// The vector operation for `node`, if that works bit by bit.
pub fn bitwise(cx: &Cx, node: Value) -> Option<Op> {
    match cx.graph[node].kind {
        NodeKind::Op(Op::Logic(kind, _)) => Some(Op::Logic(kind, Ty::V128)),
        NodeKind::Op(op @ (Op::Not | Op::Bitselect)) => Some(op),
        _ => (is_select(cx, node) && !cx.graph[node].is_vector() && result_lane(cx, node).is_none())
            .then_some(Op::Bitselect),
    }
}

/// Whether the operands of `node` are more like those of `model` when exchanged.
fn is_commuted(cx: &Cx, model: Value, node: Value) -> bool {
    let kind = |value: Value, operand: usize| {
        let source = cx.origin(Byte::of(cx.graph[value].args[operand], 0)).source();
        (source.map(|source| cx.graph[source].op()), source.filter(|&source| cx.graph[source].is_vector()))
    };
    let (model, own) = ([0, 1].map(|operand| kind(model, operand)), [0, 1].map(|operand| kind(node, operand)));
    own != model && own == [model[1], model[0]]
}
