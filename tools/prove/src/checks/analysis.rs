//! Proves the analysis rules of every operation, for all operand values, over a seeded spread of
//! demanded bits and of facts about the operands.

use anyhow::Result;
use fastrand::Rng;
use rayon::prelude::*;
use test_support::samples;
use wasm_simd_opt::analysis::bytes::Tracer;
use wasm_simd_opt::analysis::demand::operand_demand;
use wasm_simd_opt::analysis::{Byte, Facts, Known, Range};
use wasm_simd_opt::ir::semantics::Domain;
use wasm_simd_opt::ir::{Lane, Logic, NodeKind, Op, Shape, Sign, Ty, Value};

use super::sketch::Sketch;
use crate::goals::encoder::{Encoder, Place, Places, World};
use crate::goals::prover::{Goal, Prover, Verdict};
use crate::logic::decide::Decider;
use crate::logic::query::Claim;
use crate::tally::Tally;

const CASES_PER_OPERATION: usize = 12;

pub fn check(decider: &Decider) -> Result<()> {
    let operations = samples::operations(&mut Rng::with_seed(0)).into_iter().map(NodeKind::Op);
    let kinds: Vec<_> =
        operations.chain(samples::loads().into_iter().map(NodeKind::Load)).chain([NodeKind::Diamond]).collect();
    let tally = Tally::default();
    (0..kinds.len() * CASES_PER_OPERATION).into_par_iter().for_each(|seed| {
        let (kind, random) = (kinds[seed / CASES_PER_OPERATION], &mut Rng::with_seed(seed as u64));
        let record = |rule, verdict| tally.record(rule, verdict, || format!("{kind:?}, case {seed}"));
        let case = Case::new(random, kind);
        record("result_facts", case.prove(decider, &|encoder| case.facts_hold(encoder)));
        if case.steps().next().is_some() {
            record(
                "Tracer::step",
                case.prove(decider, &|encoder| case.steps().map(|bytes| case.same_bytes(encoder, bytes)).collect()),
            );
        }
        record("Tracer::canonical", case.prove(decider, &|encoder| case.names_hold(encoder)));
        record("operand_demand", prove_demand(decider, random, kind));
    });
    tally.finish("Analysis rules", 0)
}

/// One node over leaves with facts.
struct Case {
    sketch: Sketch,
    root: Value,
}

impl Case {
    fn new(random: &mut Rng, kind: NodeKind) -> Case {
        let mut sketch = Sketch::default();
        let mut args: Vec<Value> = Vec::new();
        for ty in operand_types(kind) {
            let lane = lane_for(random, kind, ty);
            args.push(match (random.u8(..8), args.last()) {
                (0, Some(&last)) if sketch.graph[last].ty == Some(ty) => last,
                (0..3, Some(_)) => sketch.constant(ty, literal(random, ty, lane)),
                _ => sketch.leaf(ty, facts(random, ty, lane)),
            });
        }
        let root = add_typed(&mut sketch, kind, &args);
        Case { sketch, root }
    }

    fn prove(&self, decider: &Decider, goal: Goal) -> Result<Verdict> {
        let world = World { graph: &self.sketch.graph, facts: &self.sketch.facts, places: &Places::default() };
        Prover { decider, world }.prove([self.root], goal)
    }

    fn tracer(&self) -> Tracer<'_> {
        Tracer { graph: &self.sketch.graph, facts: &self.sketch.facts }
    }

    fn ty(&self, value: Value) -> Ty {
        self.sketch.graph[value].ty.expect("a case types all of its nodes")
    }

    fn facts_hold(&self, encoder: &mut Encoder) -> Vec<Claim> {
        let result = encoder.value(self.root, self.ty(self.root));
        encoder.obeys(result, &self.sketch.facts[self.root.index()])
    }

    /// The bytes of the root that can be traced, each with its origin.
    fn steps(&self) -> impl Iterator<Item = [Byte; 2]> {
        let step = |byte| Some([Byte::of(self.root, byte), self.tracer().step(self.root, byte)?]);
        (0..self.ty(self.root).bytes()).filter_map(step)
    }

    /// A byte's name rests on its value's facts, so a leaf tests it as well as a result would. Only
    /// loads have a rule of their own.
    fn names_hold(&self, encoder: &mut Encoder) -> Vec<Claim> {
        let graph = &self.sketch.graph;
        let values =
            graph.values().filter(|&value| value != self.root || matches!(graph[value].kind, NodeKind::Load(_)));
        let bytes = values.flat_map(|value| (0..self.ty(value).bytes()).map(move |byte| Byte::of(value, byte)));
        let with_signs = bytes.flat_map(|byte| [byte, byte.sign()]);
        with_signs.map(|byte| self.same_bytes(encoder, [byte, self.tracer().canonical(byte)])).collect()
    }

    fn same_bytes(&self, encoder: &mut Encoder, bytes: [Byte; 2]) -> Claim {
        let terms = encoder.terms;
        let mut slice =
            |value, lowest: u8, width| terms.slice(encoder.value(value, self.ty(value)), lowest.into(), width);
        let [left, right] = bytes.map(|byte| match byte {
            Byte::Const(bits) => terms.constant(bits.into(), 8),
            Byte::Of(value, index) => slice(value, 8 * index, 8),
            Byte::SignOf(value, index) => terms.fill(slice(value, 8 * index + 7, 1), 8),
            Byte::Free => unreachable!("only a byte that is read is traced"),
        });
        Claim { left, right }
    }
}

/// The demanded bits of a result stay as they are, whatever the other bits of its operands become.
fn prove_demand(decider: &Decider, random: &mut Rng, kind: NodeKind) -> Result<Verdict> {
    let mut sketch = Sketch::default();
    let operand = |ty| {
        let lane = lane_for(random, kind, ty);
        if random.u8(..3) == 0 {
            sketch.constant(ty, literal(random, ty, lane))
        } else {
            sketch.leaf(ty, Facts::NOTHING)
        }
    };
    let args: Vec<_> = operand_types(kind).into_iter().map(operand).collect();
    let before = add_typed(&mut sketch, kind, &args);
    let ty = sketch.graph[before].ty.unwrap_or(Ty::V128);
    let demanded = bit_pattern(random) & ty.all_bits();
    let needed = operand_demand(&kind, demanded, |index| sketch.graph.constant(args[index]));
    let mut disturbed = Vec::new();
    for (index, ty) in operand_types(kind).into_iter().enumerate() {
        let noise = sketch.leaf(ty, Facts::from_bits(needed[index] & ty.all_bits(), 0, 0));
        disturbed.push(sketch.op(Op::Logic(Logic::Xor, ty), &[args[index], noise]));
    }
    let after = add_typed(&mut sketch, kind, &disturbed);
    let places = [before, after].map(|load| (load, Place { anchor: before, start: 0, lookup: None }));
    let world = World { graph: &sketch.graph, facts: &sketch.facts, places: &Places::from_iter(places) };
    Prover { decider, world }.prove(disturbed.iter().copied().chain([before, after]), &|encoder| {
        let [left, right] = [before, after].map(|value| encoder.value(value, ty));
        let mut claims = encoder.agreement(left, right, demanded);
        if let NodeKind::Load(_) = kind {
            let [left, right] = [args[0], disturbed[0]].map(|address| encoder.value(address, Ty::I32));
            claims.push(Claim { left, right });
        }
        claims
    })
}

fn operand_types(kind: NodeKind) -> Vec<Ty> {
    match kind {
        NodeKind::Op(op) => (0..op.arity()).map(|index| op.operand(index)).collect(),
        NodeKind::Load(load) => [Ty::I32, Ty::V128][..load.kind.arity()].to_vec(),
        _ => operand_types(NodeKind::Op(Op::Select(Ty::V128))),
    }
}

fn add_typed(sketch: &mut Sketch, kind: NodeKind, args: &[Value]) -> Value {
    let value = sketch.add(kind, args);
    sketch.graph[value].ty.get_or_insert(Ty::V128);
    value
}

/// Mostly the lanes that the operation reads, but facts may be about any.
fn lane_for(random: &mut Rng, kind: NodeKind, ty: Ty) -> Lane {
    let own = if let NodeKind::Op(op) = kind { samples::operand_lane(op) } else { None };
    ty.lane().or(own.filter(|_| random.u8(..4) > 0)).unwrap_or_else(|| samples::any_lane(random)).integer()
}

fn literal(random: &mut Rng, ty: Ty, lane: Lane) -> u128 {
    let bits = match random.u8(..4) {
        0 => lane.splat(8 * random.u64(..9)),
        1 => lane.splat(samples::value(random, ty, lane) as u64),
        2 => bit_pattern(random),
        _ => samples::value(random, ty, lane),
    };
    bits & ty.all_bits()
}

/// Such sets of bits as masks, shifts and lane moves leave.
fn bit_pattern(random: &mut Rng) -> u128 {
    let lane = samples::any_lane(random);
    let (count, some_lanes) = (random.u32(..lane.bits()), lane.whole_lanes(random.u128(..) & lane.splat(1)));
    let in_each_lane = match random.u8(..6) {
        0 => random.u128(..),
        1 => lane.splat(1 << count),
        2 => lane.splat(lane.ones() << count),
        3 => lane.splat(lane.ones() >> count),
        _ => return some_lanes,
    };
    if random.bool() { in_each_lane } else { in_each_lane & some_lanes }
}

/// Facts that some value satisfies, so that nothing is proved of the empty set.
fn facts(random: &mut Rng, ty: Ty, lane: Lane) -> Facts {
    let shape = if ty == Ty::V128 { Shape::Vector(lane) } else { Shape::Scalar(lane) };
    let from_ranges =
        |ranges: &[Range]| Facts::from_lanes(shape, false, |i| Known::from_range(lane, ranges[i % ranges.len()]));
    let range = |random: &mut Rng| {
        let start = lane.number(samples::value(random, ty, lane) as u64, Sign::Signed);
        let bits = random.u32(..lane.bits());
        Range::new(start, start + i128::from(random.u64(..=1 << bits)))
    };
    let half = 1 << random.u32(..lane.bits() - 1);
    let (witness, known) = (literal(random, ty, lane), bit_pattern(random) & ty.all_bits());
    match random.u8(..8) {
        0 => Facts::NOTHING,
        1 => Facts::mask(lane).restricted(ty.all_bits()),
        2 => from_ranges(&[Range::new(0, 2 * half - 1)]),
        3 => from_ranges(&[Range::new(-half, half - 1)]),
        4 => from_ranges(&[range(random)]),
        5 => from_ranges(&[range(random), range(random), range(random)]),
        6 => Facts::from_bits(known, 0, 0),
        _ => Facts::from_bits(
            known & !witness,
            known & witness,
            bit_pattern(random) & !(witness ^ witness << 1) & ty.all_bits() & !1,
        ),
    }
}
