//! Rewrites that have broken other compilers, or follow from ones that did. Each must be refuted, and
//! its nearest right form proved, so that the refutation is of the mistake.

use anyhow::{Result, ensure};
use test_support::samples::ADDRESS;
use wasm_simd_opt::FunctionIndex;
use wasm_simd_opt::analysis::{Facts, Known, Range};
use wasm_simd_opt::engine::observer::Rewrite;
use wasm_simd_opt::ir::Lane::{F32, I8, I16, I32};
use wasm_simd_opt::ir::Shape::{Scalar, Vector};
use wasm_simd_opt::ir::Sign::{Signed, Unsigned};
use wasm_simd_opt::ir::concrete::float_bits;
use wasm_simd_opt::ir::memory::Memory;
use wasm_simd_opt::ir::{
    Address, Conversion, Float, Half, Int, Lane, Load, LoadKind, Logic, MemoryState, NodeKind, Op, Pin, Relation,
    Shift, Site, Store, StoreKind, Ty, Value,
};

use super::sketch::Sketch;
use crate::goals::prover::Verdict;
use crate::goals::rewrite;
use crate::logic::decide::Decider;

const AFTER_EFFECT: MemoryState = MemoryState::Since(Site(0));

/// Builds the old value and the new.
type Rule = fn(&mut Draft) -> [Value; 2];

const RULES: &[(&str, Rule)] = &[
    ("a bit that is free taken as known", free_is_not_known),
    ("both operands of an and freed", both_operands_freed),
    ("unsigned minimum dropped before narrow_u", minimum_before_narrow),
    ("i32 to u8 by two unsigned narrows", two_unsigned_narrows),
    ("a byte compare as a 32-bit mask", mask_width),
    ("bitselect by a lane's top bit", bitselect_reads_all_bits),
    ("all_true by bitmask", all_true_by_bitmask),
    ("the lowest bit as a mask", boolean_as_mask),
    ("vector shift counts added past the width", vector_counts_wrap),
    ("a scalar shift done in narrower lanes", scalar_counts_wrap),
    ("a load widened past the bytes read", widened_load),
    ("loads merged across a side effect", loads_across_effect),
    ("loads merged where addresses may wrap", wrapping_addresses),
    ("a store widened", widened_store),
    ("stores merged across a side effect", stores_across_effect),
    ("not (a < b) as a >= b", negated_float_compare),
    ("a select of x and -x as abs", select_as_abs),
    ("pmin from a compare that is not strict", loose_pmin),
    ("pmin with its operands exchanged", exchanged_pmin),
    ("trunc_sat_u as trunc_sat_s", signed_truncation),
    ("a guarded trunc as trunc_sat", guarded_truncation),
    ("an unclamped Q15 product as q15mulr_sat_s", unclamped_q15),
    ("add_sat regrouped", |draft| regrouped(draft, Op::int(Int::AddSat(Signed), I16))),
    ("avgr_u regrouped", |draft| regrouped(draft, Op::int(Int::Average, I16))),
    ("pmin regrouped", |draft| regrouped(draft, Op::Float(Float::PMin, Vector(F32)))),
    ("float addition regrouped", |draft| regrouped(draft, Op::Float(Float::Add, Vector(F32)))),
    ("addends moved between lanes that are read", moved_addends),
];

pub fn check(decider: &Decider) -> Result<()> {
    for &(name, rule) in RULES {
        let wrong = verdict(decider, rule, Form::Wrong)?;
        ensure!(matches!(wrong, Verdict::Refuted(_)), "the wrong rule \"{name}\" was not refuted: {wrong:?}");
        let right = verdict(decider, rule, Form::Right)?;
        ensure!(right <= Verdict::Exhausted, "the right form of \"{name}\" was not proved: {right:?}");
    }
    println!("All {} wrong rules are refuted, and their right forms proved.", RULES.len());
    Ok(())
}

fn verdict(decider: &Decider, rule: Rule, form: Form) -> Result<Verdict> {
    let mut draft = Draft { sketch: Sketch::default(), form, demanded: !0, total_of: None, absorbed: Vec::new() };
    let [old, new] = rule(&mut draft);
    let Draft { sketch: Sketch { mut graph, facts, .. }, demanded, total_of, absorbed, .. } = draft;
    graph[old].pin = Some(Pin::Effect);
    graph.count_uses();
    let (function, graph, facts) = (FunctionIndex(0), &graph, &facts);
    rewrite::prove(
        decider,
        &Rewrite {
            function,
            rule: "wrong",
            offset: 0,
            graph,
            facts,
            old,
            new,
            absorbed: &absorbed,
            table: None,
            witnesses: &[],
            removed: &[old],
            demanded,
            total_of,
            is_guarded: false,
        },
    )
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Right,
    Wrong,
}

struct Draft {
    sketch: Sketch,
    form: Form,
    demanded: u128,
    total_of: Option<Lane>,
    absorbed: Vec<Value>,
}

impl Draft {
    fn pick<T>(&self, right: T, wrong: T) -> T {
        if self.form == Form::Right { right } else { wrong }
    }

    fn op(&mut self, op: Op, args: &[Value]) -> Value {
        self.sketch.op(op, args)
    }

    fn vectors<const N: usize>(&mut self) -> [Value; N] {
        std::array::from_fn(|_| self.sketch.leaf(Ty::V128, Facts::NOTHING))
    }

    fn within(&mut self, lane: Lane, min: i128, max: i128) -> Value {
        let facts = Facts::from_lanes(Vector(lane), true, |_| Known::from_range(lane, Range::new(min, max)));
        self.sketch.leaf(Ty::V128, facts)
    }

    fn i32(&mut self, bits: u64) -> Value {
        self.sketch.constant(Ty::I32, bits.into())
    }

    /// `op` of `a` and the number in each lane.
    fn with(&mut self, op: Op, a: Value, lane: Lane, number: u64) -> Value {
        let b = self.sketch.constant(Ty::V128, lane.splat(number));
        self.op(op, &[a, b])
    }

    fn shift(&mut self, kind: Shift, lane: Lane, a: Value, count: u64) -> Value {
        let count = self.i32(count);
        self.op(Op::shift(kind, lane), &[a, count])
    }

    fn load(&mut self, kind: LoadKind, memory: Memory, args: &[Value]) -> Value {
        self.sketch.add(NodeKind::Load(Load { kind, address: Address { memory, offset: 0 } }), args)
    }

    /// A pointer, and the 32 bits there and 4 bytes further on, loaded one after the other.
    fn gather(&mut self, memory: Memory, between: impl Fn(&mut Sketch)) -> [Value; 2] {
        let (pointer, four) = (self.sketch.leaf(Ty::I32, Facts::NOTHING), self.i32(4));
        let next = self.op(Op::Int(Int::Add, Scalar(I32)), &[pointer, four]);
        let first = self.load(LoadKind::Zero(I32), memory, &[pointer]);
        between(&mut self.sketch);
        [pointer, self.load(LoadKind::Lane(I32, 1), memory, &[next, first])]
    }
}

const fn float_compare(relation: Relation) -> Op {
    Op::FloatCompare(relation, Vector(F32))
}

fn free_is_not_known(d: &mut Draft) -> [Value; 2] {
    let [x] = d.vectors();
    d.demanded = I16.splat(d.pick(0xff, 0x1ff));
    [d.with(Op::AND, x, I16, 0xff), x]
}

fn both_operands_freed(d: &mut Draft) -> [Value; 2] {
    let [x, y] = d.vectors();
    let [low_x, low_y] = [x, y].map(|operand| d.with(Op::AND, operand, I16, 0xff));
    [d.op(Op::AND, &[low_x, low_y]), d.op(Op::AND, &[x, d.pick(low_y, y)])]
}

fn minimum_before_narrow(d: &mut Draft) -> [Value; 2] {
    let [x] = d.vectors();
    let clamped = d.with(Op::int(Int::Min(d.pick(Signed, Unsigned)), I16), x, I16, 255);
    [clamped, x].map(|input| d.op(Op::Narrow(I8, Unsigned), &[input, input]))
}

fn two_unsigned_narrows(d: &mut Draft) -> [Value; 2] {
    let [x] = d.vectors();
    let raised = d.with(Op::int(Int::Max(Signed), I32), x, I32, 0);
    let clamped = d.with(Op::int(Int::Min(Signed), I32), raised, I32, 255);
    let old = d.op(Op::Shuffle(std::array::from_fn(|byte| 4 * byte as u8 % 16)), &[clamped, clamped]);
    let halves = d.op(Op::Narrow(I16, d.pick(Signed, Unsigned)), &[x, x]);
    [old, d.op(Op::Narrow(I8, Unsigned), &[halves, halves])]
}

fn mask_width(d: &mut Draft) -> [Value; 2] {
    let operands = d.vectors::<2>();
    let mask = d.op(Op::compare(Relation::Eq, Signed, Vector(d.pick(I32, I8))), &operands);
    [d.shift(Shift::Right(Signed), I32, mask, 31), mask]
}

fn bitselect_reads_all_bits(d: &mut Draft) -> [Value; 2] {
    let ([a, b], condition) = (d.vectors(), d.within(I32, d.pick(-1, -2), 0));
    let spread = d.shift(Shift::Right(Signed), I32, condition, 31);
    [spread, condition].map(|mask| d.op(Op::Bitselect, &[a, b, mask]))
}

fn all_true_by_bitmask(d: &mut Draft) -> [Value; 2] {
    let x = d.within(I32, -1, d.pick(0, 1));
    let (tops, all) = (d.op(Op::Bitmask(I32), &[x]), d.i32(0b1111));
    [d.op(Op::AllTrue(I32), &[x]), d.op(Op::compare(Relation::Eq, Signed, Scalar(I32)), &[tops, all])]
}

fn boolean_as_mask(d: &mut Draft) -> [Value; 2] {
    let x = d.within(I32, d.pick(-1, 0), d.pick(0, 1));
    let raised = d.shift(Shift::Left, I32, x, 31);
    [d.shift(Shift::Right(Signed), I32, raised, 31), x]
}

fn vector_counts_wrap(d: &mut Draft) -> [Value; 2] {
    let ([x], second) = (d.vectors(), d.pick(6, 7));
    let first = d.shift(Shift::Left, I16, x, 9);
    [d.shift(Shift::Left, I16, first, second), d.shift(Shift::Left, I16, x, 9 + second)]
}

fn scalar_counts_wrap(d: &mut Draft) -> [Value; 2] {
    let [x] = d.vectors();
    let count = d.sketch.leaf(Ty::I32, Facts::from_bits(d.pick(16, 0), 0, 0));
    let (lane, shifted) = (d.op(Op::extract(I16, Unsigned, 0), &[x]), d.op(Op::shift(Shift::Left, I16), &[x, count]));
    d.demanded = 0xffff;
    [d.op(Op::Shift(Shift::Left, Scalar(I32)), &[lane, count]), d.op(Op::extract(I16, Unsigned, 0), &[shifted])]
}

fn widened_load(d: &mut Draft) -> [Value; 2] {
    let [pointer, old] = d.gather(ADDRESS.memory, |_| {});
    d.demanded = u64::MAX.into();
    [old, d.load(d.pick(LoadKind::Zero(Lane::I64), LoadKind::Vector), ADDRESS.memory, &[pointer])]
}

fn loads_across_effect(d: &mut Draft) -> [Value; 2] {
    let state = d.pick(MemoryState::Entry, AFTER_EFFECT);
    let [pointer, old] = d.gather(ADDRESS.memory, |sketch| sketch.state = state);
    [old, d.load(LoadKind::Zero(Lane::I64), ADDRESS.memory, &[pointer])]
}

fn wrapping_addresses(d: &mut Draft) -> [Value; 2] {
    let memory = Memory { is_bounded: d.pick(true, false), ..ADDRESS.memory };
    let [pointer, old] = d.gather(memory, |_| {});
    [old, d.load(LoadKind::Zero(Lane::I64), memory, &[pointer])]
}

fn widened_store(d: &mut Draft) -> [Value; 2] {
    let ([x], pointer) = (d.vectors(), d.sketch.leaf(Ty::I32, Facts::NOTHING));
    let lane = d.op(Op::extract(I16, Unsigned, 2), &[x]);
    let stores =
        [(StoreKind::Scalar(Ty::I32, I16), lane), (d.pick(StoreKind::Lane(I16, 2), StoreKind::Lane(I32, 1)), x)];
    stores.map(|(kind, stored)| d.sketch.add(NodeKind::Store(Store { kind, address: ADDRESS }), &[pointer, stored]))
}

fn stores_across_effect(d: &mut Draft) -> [Value; 2] {
    let ([x], pointer) = (d.vectors(), d.sketch.leaf(Ty::I32, Facts::NOTHING));
    let store = |d: &mut Draft, kind, offset| {
        d.sketch.add(NodeKind::Store(Store { kind, address: Address { offset, ..ADDRESS } }), &[pointer, x])
    };
    d.absorbed = vec![store(d, StoreKind::Lane(Lane::I64, 1), 8)];
    d.sketch.state = d.pick(MemoryState::Stored(d.absorbed[0]), AFTER_EFFECT);
    [StoreKind::Lane(Lane::I64, 0), StoreKind::Vector].map(|kind| store(d, kind, 0))
}

fn negated_float_compare(d: &mut Draft) -> [Value; 2] {
    let (operands, relation) = (d.vectors::<2>(), d.pick(Relation::Eq, Relation::Lt));
    let compared = d.op(float_compare(relation), &operands);
    [d.op(Op::Not, &[compared]), d.op(float_compare(relation.negated()), &operands)]
}

fn select_as_abs(d: &mut Draft) -> [Value; 2] {
    let [x] = d.vectors();
    let is_negative =
        d.with(d.pick(Op::compare(Relation::Lt, Signed, Vector(I32)), float_compare(Relation::Lt)), x, I32, 0);
    let negated = d.op(Op::Float(Float::Neg, Vector(F32)), &[x]);
    [d.op(Op::Bitselect, &[negated, x, is_negative]), d.op(Op::Float(Float::Abs, Vector(F32)), &[x])]
}

/// `b relation a ? b : a`, and `pmin` of the operands as `ordered` has them.
fn select_as_pmin(d: &mut Draft, relation: Relation, ordered: fn([Value; 2]) -> [Value; 2]) -> [Value; 2] {
    let [a, b] = d.vectors();
    let is_less = d.op(float_compare(relation), &[b, a]);
    [d.op(Op::Bitselect, &[b, a, is_less]), d.op(Op::Float(Float::PMin, Vector(F32)), &ordered([a, b]))]
}

fn loose_pmin(d: &mut Draft) -> [Value; 2] {
    select_as_pmin(d, d.pick(Relation::Lt, Relation::Le), |operands| operands)
}

fn exchanged_pmin(d: &mut Draft) -> [Value; 2] {
    select_as_pmin(d, Relation::Lt, d.pick::<fn(_) -> _>(|operands| operands, |[a, b]: [Value; 2]| [b, a]))
}

fn signed_truncation(d: &mut Draft) -> [Value; 2] {
    let x = d.within(I32, 0, i128::from(float_bits(F32, 2f64.powi(31))) - d.pick(1, 0));
    [Unsigned, Signed].map(|sign| d.op(Op::Convert(Conversion::TruncSat(sign), Vector(I32), F32), &[x]))
}

/// LLVM's guard gives the least integer for NaN and for large numbers, and `trunc_sat` does not.
fn guarded_truncation(d: &mut Draft) -> [Value; 2] {
    let x = d.sketch.leaf(Ty::F32, Facts::NOTHING);
    let (limit, least) = (d.sketch.constant(Ty::F32, float_bits(F32, 2f64.powi(31)).into()), d.i32(I32.sign_bit()));
    let magnitude = d.op(Op::Float(Float::Abs, Scalar(F32)), &[x]);
    let fits = d.op(Op::FloatCompare(Relation::Lt, Scalar(F32)), &[magnitude, limit]);
    let [trapping, saturating] = [Conversion::Trunc(Signed), Conversion::TruncSat(Signed)]
        .map(|kind| d.op(Op::Convert(kind, Scalar(I32), F32), &[x]));
    let old = d.sketch.add(NodeKind::Diamond, &[trapping, least, fits]);
    d.sketch.graph[old].ty = Some(Ty::I32);
    let guarded = d.op(Op::Select(Ty::I32), &[saturating, least, fits]);
    [old, d.pick(guarded, saturating)]
}

fn unclamped_q15(d: &mut Draft) -> [Value; 2] {
    let ([a], b) = (d.vectors(), d.within(I16, d.pick(-32767, -32768), 32767));
    let halves = Half::BOTH.map(|half| {
        let product = d.op(Op::ExtMul(I32, half, Signed), &[a, b]);
        let rounded = d.with(Op::int(Int::Add, I32), product, I32, 1 << 14);
        d.shift(Shift::Right(Signed), I32, rounded, 15)
    });
    let low_halves = std::array::from_fn(|byte| (byte / 2 * 4 + byte % 2) as u8);
    [d.op(Op::Shuffle(low_halves), &halves), d.op(Op::int(Int::Q15Mul, I16), &[a, b])]
}

/// (a op b) op c as (a op c) op b, the way that a ladder regroups lanes.
fn regrouped(d: &mut Draft, wrong: Op) -> [Value; 2] {
    let ([a, b, c], op) = (d.vectors(), d.pick(Op::Logic(Logic::Xor, Ty::V128), wrong));
    [[b, c], [c, b]].map(|rest| rest.into_iter().fold(a, |so_far, next| d.op(op, &[so_far, next])))
}

fn moved_addends(d: &mut Draft) -> [Value; 2] {
    let [x] = d.vectors();
    let halves = Half::BOTH.map(|half| d.op(Op::Extend(I32, half, Signed), &[x]));
    d.total_of = d.pick(Some(I32), None);
    [d.op(Op::int(Int::Add, I32), &halves), d.op(Op::AddPairs(I32, Signed), &[x])]
}
