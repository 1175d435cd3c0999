//! Searches backwards from the goal: picks a last instruction, and then solves for its operands.

use std::sync::Arc;

use smallvec::SmallVec;

use super::fill::{Choices, best_lane_mask, regular_constant};
use super::steps::{Step, Steps, invert_narrow};
use super::symbol::{Catalogue, Problem, Symbol, Symbols};
use super::{Plan, Prices};

use crate::cost::shuffles::Operands;
use crate::cost::{Score, masks, operations};
use crate::ir::{Lane, Op, Sign, Ty, set_bits};

/// The most instructions in a row, not counting those that join more than two sources.
const DEPTH: u32 = 3;
/// Any index from here up makes a swizzle give zero, with no clamp on x64.
const SWIZZLE_ZERO: u8 = 0x80;

pub fn solve(prices: &Prices, steps: &Steps, problem: &Problem) -> Option<Arc<Plan>> {
    solve_below(prices, steps, problem, Score::MAX).plan
}

fn solve_below(prices: &Prices, steps: &Steps, problem: &Problem, bound: Score) -> Best {
    let least = steps.all[0].score;
    let solver = Solver {
        prices,
        steps,
        problem,
        catalogue: Catalogue::new(problem),
        least,
        zero: prices.constant(0),
        narrow: prices.of(operations::op_cost(Op::Narrow(Lane::I8, Sign::Signed))),
        and: prices.of(operations::op_cost(Op::AND)),
        swizzle: prices.of(operations::op_cost(Op::Swizzle)) + prices.constant(!0),
        has_room: problem.goal.iter().any(|want| want.is_top())
            || problem.sources().as_flattened().iter().any(|have| have.is_fill() || have.allows_zero()),
    };
    let packed = solver.by_packing(bound);
    let direct = solver.solve(&problem.goal, DEPTH, packed.score.saturating_add(packed.plan.is_some().into()));
    if direct.plan.is_some() { direct } else { packed }
}

/// The best so far. Without a plan, its score is the bound to beat.
struct Best {
    score: Score,
    plan: Option<Arc<Plan>>,
}

impl Best {
    fn offer(&mut self, score: Score, plan: impl FnOnce() -> Arc<Plan>) {
        if score < self.score {
            *self = Best { score, plan: Some(plan()) };
        }
    }
}

fn apply(op: Op, operands: &[Arc<Plan>]) -> Arc<Plan> {
    Arc::new(Plan::Apply(op, operands.to_vec()))
}

fn constant(bits: u128) -> Arc<Plan> {
    apply(Op::constant(Ty::V128, bits), &[])
}

fn source(index: usize) -> Arc<Plan> {
    Arc::new(Plan::Source(index))
}

/// `plan`, with `sources` in the place of its own.
fn substituted(plan: &Plan, sources: &[Arc<Plan>]) -> Arc<Plan> {
    match plan {
        Plan::Source(index) => sources[*index].clone(),
        Plan::Apply(op, operands) => {
            Arc::new(Plan::Apply(*op, operands.iter().map(|operand| substituted(operand, sources)).collect()))
        }
    }
}

struct Solver<'a> {
    prices: &'a Prices,
    steps: &'a Steps,
    catalogue: Catalogue,
    problem: &'a Problem,
    /// The score of the cheapest instruction.
    least: Score,
    /// The scores of a zero, of a narrowing and of an `and`; and the least of a swizzle with its indices.
    zero: Score,
    narrow: Score,
    and: Score,
    swizzle: Score,
    /// Whether a narrowing of the sources as they are could be of any use.
    has_room: bool,
}

impl Solver<'_> {
    fn solve(&self, goal: &Symbols, depth: u32, bound: Score) -> Best {
        let mut best = Best { score: bound, plan: None };
        let is_met_by =
            |&source: &usize| (0..16).all(|byte| self.catalogue.places(source, goal[byte]).copies >> byte & 1 == 1);
        if let Some(index) = (0..self.problem.source_count).find(is_met_by) {
            best.offer(0, || source(index));
        } else if goal.iter().all(|want| want.allows_zero()) {
            best.offer(self.zero, || constant(0));
        } else if depth > 0 && bound > self.least {
            self.in_one_step(goal, &mut best);
            self.by_narrowing(goal, depth, &mut best);
            self.by_masking(goal, depth, &mut best);
            if depth > 1 {
                self.by_splitting(goal, depth, &mut best);
                self.by_last_step(goal, depth, &mut best);
            }
        }
        best
    }

    /// Where many sources each give no more than two 32-bit lanes, joins them in pairs by a mask
    /// that every engine knows, and solves for the two results.
    fn by_packing(&self, bound: Score) -> Best {
        let mut best = Best { score: bound, plan: None };
        let count = self.problem.source_count;
        let halves: Option<SmallVec<_, 4>> = (0..count).map(|source| self.two_lanes(source)).collect();
        let Some(halves) = halves.filter(|_| count > 2) else { return best };
        let (mut packed, mut plans, mut score) = (Problem { source_count: 2, ..*self.problem }, Vec::new(), 0);
        for (pair, lanes) in halves.chunks(2).enumerate() {
            let symbols = &self.problem.sources[2 * pair..];
            let [first, second] = *lanes else {
                packed.sources[pair] = symbols[0];
                plans.push(source(2 * pair));
                continue;
            };
            let mask = masks::of_lanes(Lane::I32, |lane| if lane < 2 { first[lane] } else { 4 + second[lane - 2] });
            packed.sources[pair] = mask.map(|index| symbols.as_flattened()[usize::from(index)]);
            plans.push(apply(Op::Shuffle(mask), &[source(2 * pair), source(2 * pair + 1)]));
            score += self.prices.of(operations::shuffle_cost(mask, Operands::Distinct));
        }
        if let Best { score: rest, plan: Some(plan) } = solve_below(self.prices, self.steps, &packed, bound - score) {
            best.offer(score + rest, || substituted(&plan, &plans));
        }
        best
    }

    /// Two 32-bit lanes of `source` that hold all that the goal takes from it.
    fn two_lanes(&self, source: usize) -> Option<[usize; 2]> {
        let wanted = self.problem.goal.iter().filter(|&&want| self.catalogue.supplier(want) == 1 << source);
        let lanes = wanted.map(|&want| self.catalogue.places(source, want)).fold(0, |lanes: u32, places| {
            lanes | 1 << ((if places.copies == 0 { places.signs } else { places.copies }).trailing_zeros() / 4)
        });
        match lanes.count_ones() {
            1 => Some([0, 1].map(|lane| lanes.ilog2() as usize & 2 | lane)),
            2 => Some([lanes.trailing_zeros() as usize, lanes.ilog2() as usize]),
            _ => None,
        }
    }

    /// Offers `build` of the solutions of `goals`, for `score` more than those cost.
    fn offer_over(
        &self,
        goals: &[Symbols],
        depth: u32,
        score: Score,
        best: &mut Best,
        build: impl FnOnce(&[Arc<Plan>]) -> Arc<Plan>,
    ) {
        if score >= best.score {
            return;
        }
        let mut total = score;
        let mut plans = SmallVec::<_, 2>::new();
        for goal in goals {
            let Best { score, plan: Some(plan) } = self.solve(goal, depth, best.score.saturating_sub(total)) else {
                return;
            };
            total += score;
            plans.push(plan);
        }
        best.offer(total, || build(&plans));
    }

    fn op_score(&self, op: Op) -> Score {
        self.prices.of(operations::op_cost(op))
    }

    fn in_one_step(&self, goal: &Symbols, best: &mut Best) {
        let (count, needed) = (self.problem.source_count, self.catalogue.suppliers(goal));
        let copies = |source: usize| goal.map(|want| u32::from(self.catalogue.places(source, want).copies));
        let paired = |first: Choices, second: Choices| -> Choices {
            std::array::from_fn(|byte| first[byte] | second[byte] << 16)
        };
        for (a, b) in
            (0..count).flat_map(|a| (0..count).map(move |b| (a, b))).filter(|(a, b)| needed == 1 << a | 1 << b)
        {
            if let Some(step) = self.steps.giving(&self.catalogue, goal, a, b) {
                best.offer(step.score, || step.plan(&[source(a), source(b)]));
            }
            if a == b {
                self.by_swizzle(goal, a, best);
            }
            let mut shuffle = |choices, operands, extra: Score, second: &dyn Fn() -> Arc<Plan>| {
                if best.score - extra > self.steps.least_shuffle
                    && let Some((score, mask)) = best_lane_mask(self.prices, &choices, operands, best.score - extra)
                {
                    best.offer(score + extra, || apply(Op::Shuffle(mask), &[source(a), second()]));
                }
            };
            let wherever = |allows: fn(Symbol) -> bool| goal.map(|want| if allows(want) { 0xffff } else { 0 });
            if a != b {
                shuffle(paired(copies(a), copies(b)), Operands::Distinct, 0, &|| source(b));
            } else if copies(a).contains(&0) {
                shuffle(paired(copies(a), wherever(Symbol::allows_zero)), Operands::SecondZero, self.zero, &|| {
                    constant(0)
                });
            } else {
                shuffle(paired(copies(a), wherever(|want| want == Symbol::FREE)), Operands::Same, 0, &|| source(a));
            }
        }
    }

    fn by_swizzle(&self, goal: &Symbols, from: usize, best: &mut Best) {
        let copies = goal.map(|want| self.catalogue.places(from, want).copies);
        if best.score > self.swizzle && goal.iter().zip(copies).all(|(want, set)| set != 0 || want.allows_zero()) {
            // Zeros can be copied from the source or made, and SpiderMonkey knows other masks for each.
            for makes_zeros in [copies.contains(&0), true] {
                let index = |byte: usize| {
                    if makes_zeros && goal[byte].allows_zero() {
                        SWIZZLE_ZERO
                    } else {
                        copies[byte].trailing_zeros() as u8
                    }
                };
                let indices =
                    regular_constant(std::array::from_fn(|byte| (goal[byte] != Symbol::FREE).then(|| index(byte))), 0);
                let score = self.prices.of(operations::swizzle_cost(Some(indices))) + self.prices.constant(indices);
                best.offer(score, || apply(Op::Swizzle, &[source(from), constant(indices)]));
                if makes_zeros || !goal.contains(&Symbol::ZERO) {
                    break;
                }
            }
        }
    }

    fn by_narrowing(&self, goal: &Symbols, depth: u32, best: &mut Best) {
        let sources = self.catalogue.suppliers(goal).count_ones();
        // One narrowing can join two sources, and needs them to have room above their bytes.
        if best.score <= self.narrow || depth == 1 && (sources > 2 || !self.has_room) {
            return;
        }
        for (to, sign) in [Lane::I8, Lane::I16].into_iter().flat_map(|to| Sign::BOTH.map(|sign| (to, sign))) {
            let op = Op::Narrow(to, sign);
            let Some([low, high]) = invert_narrow(self.problem, goal, to, sign) else { continue };
            let mut merged = low;
            if merged.iter_mut().zip(high).all(|(a, b)| self.problem.both(*a, b).map(|both| *a = both).is_some()) {
                self.offer_over(&[merged], depth - 1, self.narrow, best, |input| {
                    apply(op, &[input[0].clone(), input[0].clone()])
                });
            } else {
                self.offer_over(&[low, high], depth - 1, self.narrow, best, |inputs| apply(op, inputs));
            }
        }
    }

    fn by_masking(&self, goal: &Symbols, depth: u32, best: &mut Best) {
        let is_kept_in_place = || {
            let source = self.catalogue.suppliers(goal).trailing_zeros() as usize;
            (0..16).all(|byte| {
                goal[byte].allows_zero() || self.catalogue.places(source, goal[byte]).copies >> byte & 1 == 1
            })
        };
        if best.score > self.and && goal.contains(&Symbol::ZERO) && (depth > 1 || is_kept_in_place()) {
            let kept = goal.map(|want| (want != Symbol::FREE).then_some(if want.allows_zero() { 0 } else { 0xff }));
            let mask = regular_constant(kept, 0);
            let rest = goal.map(|want| if want.allows_zero() { Symbol::FREE } else { want });
            let score = self.and + self.prices.constant(mask);
            self.offer_over(&[rest], (depth - 1).min(1), score, best, |input| {
                apply(Op::AND, &[input[0].clone(), constant(mask)])
            });
        }
    }

    fn by_last_step(&self, goal: &Symbols, depth: u32, best: &mut Best) {
        let sources = self.catalogue.suppliers(goal).count_ones();
        let nonzero = (0..16).fold(0, |set, byte| set | u16::from(!goal[byte].allows_zero()) << byte);
        // One more instruction can join no more than two sources.
        let is_promising =
            |step: &&Step| (step.is_structural || depth == DEPTH && sources <= 2) && step.inputs as u32 <= sources;
        for step in self.steps.all.iter().filter(is_promising) {
            if step.score + self.least >= best.score {
                break;
            }
            let Some(inputs) = (step.zeros & nonzero == 0).then(|| step.invert(self.problem, goal)).flatten() else {
                continue;
            };
            let inputs = &inputs[..step.inputs];
            // Two inputs are worth solving for only if each is simpler than the goal.
            let is_simpler = |input| (1..sources).contains(&self.catalogue.suppliers(input).count_ones());
            if step.inputs == 1 || inputs.iter().all(is_simpler) {
                let depth = if step.is_structural { depth - 1 } else { 1 };
                self.offer_over(inputs, depth, step.score, best, |inputs| step.plan(inputs));
            }
        }
    }

    /// Solves for two sets of bytes apart, and joins them. This always ends in a solution.
    fn by_splitting(&self, goal: &Symbols, depth: u32, best: &mut Best) {
        let sources = self.catalogue.suppliers(goal);
        let in_first = match set_bits(sources.into()).nth(sources.count_ones() as usize / 2) {
            Some(middle) if sources.count_ones() > 1 => {
                goal.map(|want| (1..1 << middle).contains(&self.catalogue.supplier(want)))
            }
            // The sign fills that the source lacks are made apart.
            Some(only) if depth == DEPTH => {
                goal.map(|want| want.is_fill() && self.catalogue.places(only as usize, want).copies == 0)
            }
            _ => return,
        };
        if !in_first.contains(&true) || (0..16).all(|byte| in_first[byte] || goal[byte].allows_zero()) {
            return;
        }
        let depth = if sources.count_ones() > 2 { depth } else { depth - 1 };
        let parts = |others: Symbol| {
            [true, false].map(|first| -> Symbols {
                std::array::from_fn(|byte| {
                    if in_first[byte] == first || goal[byte] == Symbol::FREE { goal[byte] } else { others }
                })
            })
        };
        self.offer_over(&parts(Symbol::ZERO), depth, self.op_score(Op::OR), best, |parts| apply(Op::OR, parts));
        let blends = std::array::from_fn(|byte| match goal[byte] {
            Symbol::FREE => !0,
            _ => 1 << (byte + if in_first[byte] { 0 } else { 16 }),
        });
        if let Some((score, mask)) = best_lane_mask(self.prices, &blends, Operands::Distinct, best.score) {
            self.offer_over(&parts(Symbol::FREE), depth, score, best, |parts| apply(Op::Shuffle(mask), parts));
        }
        let chosen = regular_constant(
            std::array::from_fn(|byte| (goal[byte] != Symbol::FREE).then(|| 0xff * u8::from(in_first[byte]))),
            0,
        );
        let score = self.op_score(Op::Bitselect) + self.prices.constant(chosen);
        self.offer_over(&parts(Symbol::FREE), depth.min(1), score, best, |parts| {
            apply(Op::Bitselect, &[parts[0].clone(), parts[1].clone(), constant(chosen)])
        });
    }
}
