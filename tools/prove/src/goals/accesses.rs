//! Which accesses of a rewrite touch the same memory, and that the new ones trap just when the old do.
//! The optimizer's address analysis only suggests each distance, which is then proved.

use anyhow::Result;
use wasm_simd_opt::analysis::affine::Sums;
use wasm_simd_opt::engine::observer::Rewrite;
use wasm_simd_opt::ir::memory::Memory;
use wasm_simd_opt::ir::semantics::{Domain, Primitive};
use wasm_simd_opt::ir::{Address, Graph, NodeKind, Sign, Value, low_bits};

use super::cut;
use super::encoder::{Encoder, Place, Unknown, World};
use super::prover::{Prover, Verdict};
use crate::logic::node::Term;
use crate::logic::query::Claim;
use crate::logic::terms::Terms;

const PAGE_BYTES: u128 = 1 << 16;
/// Addresses further apart than this could lie on either side of a wrap.
const NEAR: u64 = 1 << 15;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Age {
    Old,
    New,
}

#[derive(Clone, Copy)]
struct Member {
    value: Value,
    address: Address,
    size: usize,
    age: Age,
    /// From the anchor's address operand to its own.
    distance: i64,
}

impl Member {
    fn of(graph: &Graph, value: Value, age: Age) -> Option<Member> {
        let (address, size) = match graph[value].kind {
            NodeKind::Load(load) => (load.address, load.kind.bytes()),
            NodeKind::Store(store) => (store.address, store.kind.written().len()),
            _ => return None,
        };
        Some(Member { value, address, size, age, distance: 0 })
    }

    fn start(&self) -> i128 {
        i128::from(self.distance) + i128::from(self.address.offset)
    }

    fn end(&self) -> i128 {
        self.start() + self.size as i128
    }
}

/// Accesses that are a constant distance apart. The first, a new one, is the anchor.
pub struct Group {
    members: Vec<Member>,
    /// How many low bits of the anchor's address operand are constant, and their value.
    alignment: (u32, u64),
}

/// The new loads, with the old loads of the same memory state near them.
pub fn groups_of_loads(world: World, olds: &[Value], new: Value, witnesses: &[Value]) -> Vec<Group> {
    let graph = world.graph;
    let load =
        |value: Value, age| Member::of(graph, value, age).filter(|_| matches!(graph[value].kind, NodeKind::Load(_)));
    let new_loads: Vec<_> = cut::made_for(world, new).into_iter().filter_map(|value| load(value, Age::New)).collect();
    if new_loads.is_empty() {
        return Vec::new();
    }
    let old_loads = olds
        .iter()
        .chain(witnesses)
        .copied()
        .chain(cut::cone(world, olds, |_| true))
        .filter_map(|value| load(value, Age::Old));
    let (mut groups, mut sums) = (Vec::<Group>::new(), Sums::default());
    for member in new_loads.into_iter().chain(old_loads) {
        let mut in_its_state =
            groups.iter_mut().filter(|group| graph[group.members[0].value].state == graph[member.value].state);
        if !in_its_state.any(|group| group.admit(graph, &mut sums, member)) && member.age == Age::New {
            groups.push(Group::around(graph, &mut sums, member));
        }
    }
    groups
}

impl Group {
    pub fn of_stores(graph: &Graph, olds: &[Value], new: Value) -> Option<Group> {
        let mut sums = Sums::default();
        let mut group = Group::around(graph, &mut sums, Member::of(graph, new, Age::New)?);
        let admit =
            |&old: &Value| Member::of(graph, old, Age::Old).is_some_and(|old| group.admit(graph, &mut sums, old));
        olds.iter().all(admit).then_some(group)
    }

    fn around(graph: &Graph, sums: &mut Sums, anchor: Member) -> Group {
        let address = sums.of(graph, graph[anchor.value].args[0], anchor.address.memory.address_lane(), 0);
        let bits = address.alignment(graph).min(NEAR.ilog2());
        Group { members: vec![anchor], alignment: (bits, address.constant & low_bits(bits) as u64) }
    }

    /// Adds `other` if its address seems unable to wrap apart from the anchor's.
    fn admit(&mut self, graph: &Graph, sums: &mut Sums, other: Member) -> bool {
        let (memory, (bits, low)) = (self.memory(), self.alignment);
        let lane = memory.address_lane();
        let [from, to] = [self.members[0], other].map(|member| sums.of(graph, graph[member.value].args[0], lane, 0));
        let is_near = |&distance: &i64| match memory.is_bounded {
            true => distance.unsigned_abs() < NEAR,
            false => low.wrapping_add_signed(distance) >> bits == 0,
        };
        let distance = to.plus(!0, &from, lane).exact().map(|distance| lane.signed(distance)).filter(is_near);
        let distance = distance.filter(|_| other.address.memory == memory && !memory.is_shared);
        self.members.extend(distance.map(|distance| Member { distance, ..other }));
        distance.is_some()
    }

    /// True once the group is proved.
    pub fn places(&self) -> impl Iterator<Item = (Value, Place)> {
        self.members.iter().map(|member| {
            (member.value, Place { anchor: self.members[0].value, start: member.start() as i64, lookup: None })
        })
    }

    /// `pointer` with the anchor's constant low bits, if it is they that rule out a wrap.
    fn aligned(&self, terms: &Terms, pointer: Term) -> Term {
        let (bits, low) = self.alignment;
        if bits == 0 || self.memory().is_bounded || self.members.iter().all(|member| member.distance == 0) {
            return pointer;
        }
        terms.join(terms.constant(low.into(), bits), terms.slice(pointer, bits, terms.width(pointer) - bits))
    }

    pub fn prove(&self, prover: Prover, rewrite: &Rewrite) -> Result<Verdict> {
        let distances = prover.prove([], &|encoder| self.distances(encoder))?;
        Ok(distances.max(prover.prove([], &|encoder| self.traps(encoder, rewrite.is_guarded))?))
    }

    fn memory(&self) -> Memory {
        self.members[0].address.memory
    }

    fn of_age(&self, age: Age) -> impl Iterator<Item = &Member> + Clone {
        self.members.iter().filter(move |member| member.age == age)
    }

    fn distances(&self, encoder: &mut Encoder) -> Vec<Claim> {
        let (terms, graph, ty) = (encoder.terms, encoder.world.graph, self.memory().address_lane().scalar());
        let anchor = encoder.value(graph[self.members[0].value].args[0], ty);
        let claim = |member: &Member| Claim {
            left: encoder.value(graph[member.value].args[0], ty),
            right: terms.apply(Primitive::Add, anchor, terms.constant(member.distance as u128, ty.bits())),
        };
        let distances: Vec<_> = self.members.iter().map(claim).collect();
        [distances, encoder.agreement(anchor, self.aligned(terms, anchor), !0)].concat()
    }

    /// If the old accesses succeed, so do the new, and no address has wrapped apart from the anchor's.
    /// If the new ones succeed, so do the old ones within their reach, which the optimizer may drop.
    /// Behind a guard, all of them are taken to succeed.
    fn traps(&self, encoder: &mut Encoder, is_guarded: bool) -> Vec<Claim> {
        let (terms, lane) = (encoder.terms, self.memory().address_lane());
        // One byte more than an address, so that sums do not wrap.
        let wide = lane.bits() + 8;
        let pointer = encoder.unknown(Unknown::Named("the anchor's address operand"), 0, lane.bytes());
        let pointer = self.aligned(terms, pointer);
        let size = encoder.unknown(Unknown::Named("the memory's size"), 0, lane.bytes() + 1);
        let plus =
            |word, number: i128| terms.apply(Primitive::Add, word, terms.constant(number as u128, terms.width(word)));
        let widened = |word| terms.extend(word, Sign::Unsigned, 8);
        let operand = |member: &Member| widened(plus(pointer, member.distance.into()));
        let at_most = |a, b| terms.not(terms.less(Sign::Unsigned, b, a));
        let succeeds =
            |member: &Member| at_most(plus(operand(member), member.end() - i128::from(member.distance)), size);
        let is_in_line = |member: &Member| terms.equal(operand(member), plus(widened(pointer), member.distance.into()));
        let largest = low_bits(lane.bits()) + 1 - if self.memory().is_bounded { PAGE_BYTES } else { 0 };
        let size_is_possible = at_most(size, terms.constant(largest, wide));
        let and = |a, b| terms.apply(Primitive::And, a, b);
        // The two outermost accesses decide, and assuming no others lets more queries coincide.
        let implied_by = |age: Age, truth| {
            let lowest = self.of_age(age).min_by_key(|member| (member.distance, member.end()));
            let highest = self.of_age(age).max_by_key(|member| (member.end(), member.distance));
            let given = lowest.into_iter().chain(highest).map(succeeds).fold(size_is_possible, and);
            encoder.holds(terms.apply(Primitive::Or, terms.not(given), truth))
        };
        let is_within_reach = |old: &&Member| {
            self.of_age(Age::New).any(|new| new.distance <= old.distance)
                && self.of_age(Age::New).any(|new| new.end() >= old.end())
        };
        let all = |truths: &mut dyn Iterator<Item = _>| truths.fold(terms.constant(1, 1), and);
        let mut members = self.members.clone();
        members.sort_by_key(|member| (member.distance, member.end()));
        let aged = |age| members.iter().filter(move |member| member.age == age);
        if is_guarded {
            return vec![implied_by(Age::Old, all(&mut members.iter().map(is_in_line)))];
        }
        vec![
            implied_by(Age::Old, all(&mut members.iter().map(is_in_line).chain(aged(Age::New).map(succeeds)))),
            implied_by(Age::New, all(&mut aged(Age::Old).filter(is_within_reach).map(succeeds))),
        ]
    }
}
