//! Which loads of a rewrite read the same memory, and that the new ones trap just when the old do.
//! The optimizer's address analysis only suggests each distance, which is then proved.

use anyhow::Result;
use wasm_simd_opt::analysis::affine::Sums;
use wasm_simd_opt::ir::memory::Memory;
use wasm_simd_opt::ir::semantics::{Domain, Primitive};
use wasm_simd_opt::ir::{Graph, Load, NodeKind, Sign, Value, low_bits};
use wasm_simd_opt::rewrite::observer::Rewrite;

use super::cut;
use super::encoder::{Encoder, Place, Places, Unknown, World};
use super::prover::{Prover, Verdict};
use crate::logic::query::Claim;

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
    load: Load,
    age: Age,
    /// From the anchor's address operand to its own.
    distance: i64,
}

impl Member {
    fn start(&self) -> i128 {
        i128::from(self.distance) + i128::from(self.load.address.offset)
    }

    fn end(&self) -> i128 {
        self.start() + self.load.kind.bytes() as i128
    }
}

/// Loads of one run that are a constant distance apart. The first, a new one, is the anchor.
pub struct Group(Vec<Member>);

/// The new loads, with the old loads near them.
pub fn groups(world: World, old: Value, new: Value) -> Vec<Group> {
    let graph = world.graph;
    let load_of = |value: Value| if let NodeKind::Load(load) = graph[value].kind { Some((value, load)) } else { None };
    let new_loads: Vec<_> = cut::made_for(world, new).into_iter().filter_map(load_of).collect();
    if new_loads.is_empty() {
        return Vec::new();
    }
    let roots = [old];
    let old_loads = roots.into_iter().chain(cut::cone(world, &roots, |_| true)).filter_map(load_of);
    let loads = new_loads.into_iter().map(|load| (load, Age::New)).chain(old_loads.map(|load| (load, Age::Old)));
    let (mut groups, mut sums) = (Vec::<Group>::new(), Sums::default());
    for ((value, load), age) in loads {
        let member = Member { value, load, age, distance: 0 };
        match groups.iter_mut().find_map(|group| Some((distance(graph, &mut sums, &group.0[0], &member)?, group))) {
            Some((distance, group)) => group.0.push(Member { distance, ..member }),
            None => groups.extend((age == Age::New).then(|| Group(vec![member]))),
        }
    }
    groups
}

fn distance(graph: &Graph, sums: &mut Sums, anchor: &Member, other: &Member) -> Option<i64> {
    let memory = anchor.load.address.memory;
    let lane = memory.address_lane();
    let sees_the_same = other.load.address.memory == memory && graph[other.value].run == graph[anchor.value].run;
    let [from, to] = [anchor, other].map(|member| sums.of(graph, graph[member.value].args[0], lane, 0));
    let distance = lane.signed(to.plus(!0, &from, lane).exact().filter(|_| sees_the_same && !memory.is_shared)?);
    (distance == 0 || memory.is_bounded && distance.unsigned_abs() < NEAR).then_some(distance)
}

/// True once each group is proved.
pub fn places(groups: &[Group]) -> Places {
    let place = |group: &Group, member: &Member| Place { anchor: group.0[0].value, start: member.start() as i64 };
    groups.iter().flat_map(|group| group.0.iter().map(move |member| (member.value, place(group, member)))).collect()
}

impl Group {
    pub fn prove(&self, prover: Prover, rewrite: &Rewrite) -> Result<Verdict> {
        let distances = prover.prove([], &|encoder| self.distances(encoder))?;
        Ok(distances.max(prover.prove([], &|encoder| self.traps(encoder, rewrite.is_guarded))?))
    }

    fn memory(&self) -> Memory {
        self.0[0].load.address.memory
    }

    fn of_age(&self, age: Age) -> impl Iterator<Item = &Member> + Clone {
        self.0.iter().filter(move |member| member.age == age)
    }

    fn distances(&self, encoder: &mut Encoder) -> Vec<Claim> {
        let (terms, graph, ty) = (encoder.terms, encoder.world.graph, self.memory().address_lane().scalar());
        let anchor = encoder.value(graph[self.0[0].value].args[0], ty);
        let claim = |member: &Member| Claim {
            left: encoder.value(graph[member.value].args[0], ty),
            right: terms.apply(Primitive::Add, anchor, terms.constant(member.distance as u128, ty.bits())),
        };
        self.0.iter().map(claim).collect()
    }

    /// If the old loads succeed, so do the new, and no address has wrapped apart from the anchor's.
    /// If the new ones succeed, so do the old ones within their reach, which the optimizer may drop.
    /// Behind a guard, all of them are taken to succeed.
    fn traps(&self, encoder: &mut Encoder, is_guarded: bool) -> Vec<Claim> {
        let (terms, lane) = (encoder.terms, self.memory().address_lane());
        // One byte more than an address, so that sums do not wrap.
        let wide = lane.bits() + 8;
        let pointer = encoder.unknown(Unknown::Named("the new load's address operand"), 0, lane.bytes());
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
        // The two outermost loads decide, and assuming no others lets more queries coincide.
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
        let mut members = self.0.clone();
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
