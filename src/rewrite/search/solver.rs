//! Searches backwards from the goal: picks a last instruction, and then solves for its operands.

use std::rc::Rc;

use smallvec::SmallVec;

use super::fill::{Choices, best_lane_mask, regular_constant};
use super::steps::{Step, Steps, invert_narrow};
use super::symbol::{MOST_SOURCES, Problem, Symbol, Symbols};
use super::{Plan, Prices};
use crate::analysis::moves::{Move, Source};
use crate::cost::shuffles::Operands;
use crate::cost::{Score, operations};
use crate::ir::{Lane, Op, Sign, Ty};

/// The most instructions in a row, not counting those that join more than two sources.
const DEPTH: u32 = 3;
/// Any index from here up makes a swizzle give zero, with no clamp on x64.
const SWIZZLE_ZERO: u8 = 0x80;

pub fn solve(prices: &Prices, steps: &Steps, problem: &Problem) -> Option<Rc<Plan>> {
    let solver = Solver { prices, steps: &steps.0, problem, least: steps.0[0].score };
    solver.solve(&problem.goal, DEPTH, Score::MAX).plan
}

/// The best so far. Without a plan, its score is the bound to beat.
struct Best {
    score: Score,
    plan: Option<Rc<Plan>>,
}

impl Best {
    fn offer(&mut self, score: Score, plan: impl FnOnce() -> Rc<Plan>) {
        if score < self.score {
            *self = Best { score, plan: Some(plan()) };
        }
    }
}

fn apply(op: Op, operands: &[Rc<Plan>]) -> Rc<Plan> {
    Rc::new(Plan::Apply(op, operands.to_vec()))
}

fn constant(bits: u128) -> Rc<Plan> {
    apply(Op::constant(Ty::V128, bits), &[])
}

fn source(index: usize) -> Rc<Plan> {
    Rc::new(Plan::Source(index))
}

fn is_free(goal: &Symbols) -> bool {
    *goal == [Symbol::FREE; 16]
}

struct Solver<'a> {
    prices: &'a Prices,
    steps: &'a [Step],
    problem: &'a Problem,
    /// The score of the cheapest instruction.
    least: Score,
}

impl Solver<'_> {
    fn solve(&self, goal: &Symbols, depth: u32, bound: Score) -> Best {
        let mut best = Best { score: bound, plan: None };
        let is_met_by = |have: &Symbols| have.iter().zip(goal).all(|(&have, &want)| self.problem.satisfies(have, want));
        if let Some(index) = self.problem.sources().iter().position(is_met_by) {
            best.offer(0, || source(index));
        } else if goal.iter().all(|want| want.allows_zero()) {
            best.offer(self.prices.constant(0), || constant(0));
        } else if depth > 0 && bound > self.least {
            self.in_one_step(goal, &mut best);
            self.by_narrowing(goal, depth, &mut best);
            self.by_masking(goal, depth, &mut best);
            if depth > 1 {
                self.by_last_step(goal, depth, &mut best);
            }
            self.by_splitting(goal, depth, &mut best);
        }
        best
    }

    /// Offers `build` of the solutions of `goals`, for `score` more than those cost.
    fn offer_over(
        &self,
        goals: &[Symbols],
        depth: u32,
        score: Score,
        best: &mut Best,
        build: impl FnOnce(&[Rc<Plan>]) -> Rc<Plan>,
    ) {
        let mut total = score;
        let mut plans = SmallVec::<[_; 2]>::new();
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
        let problem = self.problem;
        let copies: SmallVec<[_; MOST_SOURCES]> =
            problem.sources().iter().map(|have| problem.choices(have, goal)).collect();
        let gives = |step: &Step, inputs: [usize; 2]| {
            step.moves.iter().enumerate().all(|(byte, moved)| match *moved {
                Move::Copy(Source::Operand(input), from) => copies[inputs[usize::from(input)]][byte] >> from & 1 == 1,
                Move::SignOf(_, from) => {
                    problem.satisfies(problem.sign(problem.sources[inputs[0]][usize::from(from)]), goal[byte])
                }
                _ => goal[byte].allows_zero(),
            })
        };
        let zeros = goal.map(|want| if want.allows_zero() { u16::MAX } else { 0 });
        let paired = |first: &[u16; 16], second: &[u16; 16]| -> Choices {
            std::array::from_fn(|byte| u32::from(first[byte]) | u32::from(second[byte]) << 16)
        };
        for (a, b) in (0..copies.len()).flat_map(|a| (0..copies.len()).map(move |b| (a, b))) {
            // A byte that neither has can only be a sign fill or a zero.
            if (0..16)
                .any(|byte| copies[a][byte] | copies[b][byte] | zeros[byte] == 0 && (a != b || !goal[byte].is_fill()))
            {
                continue;
            }
            let inputs = 1 + usize::from(a != b);
            let mut affordable = self.steps.iter().take_while(|step| step.score < best.score);
            if let Some(step) = affordable.find(|step| step.inputs == inputs && gives(step, [a, b])) {
                best.offer(step.score, || step.plan(&[source(a), source(b)]));
            }
            let mut shuffle = |choices, operands, extra: Score, second: &dyn Fn() -> Rc<Plan>| {
                if let Some((score, mask)) = best_lane_mask(self.prices, &choices, operands) {
                    best.offer(score + extra, || apply(Op::Shuffle(mask), &[source(a), second()]));
                }
            };
            if a != b {
                shuffle(paired(&copies[a], &copies[b]), Operands::Distinct, 0, &|| source(b));
                continue;
            }
            shuffle(
                paired(&copies[a], &goal.map(|want| if want == Symbol::FREE { !0 } else { 0 })),
                Operands::Same,
                0,
                &|| source(a),
            );
            if copies[a].contains(&0) {
                shuffle(paired(&copies[a], &zeros), Operands::SecondZero, self.prices.constant(0), &|| constant(0));
            }
            self.by_swizzle(goal, a, &copies[a], best);
        }
    }

    fn by_swizzle(&self, goal: &Symbols, from: usize, copies: &[u16; 16], best: &mut Best) {
        if goal.iter().zip(copies).all(|(want, &set)| set != 0 || want.allows_zero()) {
            let index =
                |byte: usize| if goal[byte].allows_zero() { SWIZZLE_ZERO } else { copies[byte].trailing_zeros() as u8 };
            let indices =
                regular_constant(std::array::from_fn(|byte| (goal[byte] != Symbol::FREE).then(|| index(byte))), 0);
            let score = self.op_score(Op::Swizzle) + self.prices.constant(indices);
            best.offer(score, || apply(Op::Swizzle, &[source(from), constant(indices)]));
        }
    }

    fn by_narrowing(&self, goal: &Symbols, depth: u32, best: &mut Best) {
        for (to, sign) in [Lane::I8, Lane::I16].into_iter().flat_map(|to| Sign::BOTH.map(|sign| (to, sign))) {
            let op = Op::Narrow(to, sign);
            let score = self.op_score(op);
            let Some([low, high]) = (score < best.score).then(|| invert_narrow(self.problem, goal, to, sign)).flatten()
            else {
                continue;
            };
            let merged: Option<SmallVec<[_; 16]>> =
                low.iter().zip(high).map(|(&a, b)| self.problem.both(a, b)).collect();
            match merged.and_then(|merged| merged.into_inner().ok()) {
                Some(merged) => self.offer_over(&[merged], depth - 1, score, best, |input| {
                    apply(op, &[input[0].clone(), input[0].clone()])
                }),
                None => self.offer_over(&[low, high], depth - 1, score, best, |inputs| apply(op, inputs)),
            }
        }
    }

    fn by_masking(&self, goal: &Symbols, depth: u32, best: &mut Best) {
        if goal.contains(&Symbol::ZERO) {
            let kept = goal.map(|want| (want != Symbol::FREE).then_some(if want.allows_zero() { 0 } else { 0xff }));
            let mask = regular_constant(kept, 0);
            let rest = goal.map(|want| if want.allows_zero() { Symbol::FREE } else { want });
            let score = self.op_score(Op::AND) + self.prices.constant(mask);
            self.offer_over(&[rest], (depth - 1).min(1), score, best, |input| {
                apply(Op::AND, &[input[0].clone(), constant(mask)])
            });
        }
    }

    fn by_last_step(&self, goal: &Symbols, depth: u32, best: &mut Best) {
        let sources = self.sources_of(goal).count_ones();
        for step in self.steps.iter().filter(|step| step.is_structural || depth == DEPTH) {
            if step.score + self.least >= best.score {
                break;
            }
            let Some(inputs) = step.invert(self.problem, goal) else { continue };
            let inputs = &inputs[..step.inputs];
            // Two inputs are worth solving for only if each is simpler than the goal.
            let is_simpler = |input| !is_free(input) && self.sources_of(input).count_ones() < sources;
            if step.inputs == 1 || inputs.iter().all(is_simpler) {
                let depth = if step.is_structural { depth - 1 } else { 1 };
                self.offer_over(inputs, depth, step.score, best, |inputs| step.plan(inputs));
            }
        }
    }

    /// The first source that has `want`, or has its top bit.
    fn source_of(&self, want: Symbol) -> Option<usize> {
        let (problem, top) = (self.problem, self.problem.top(want));
        let exactly = || problem.sources().iter().position(|have| have.contains(&want));
        let by_sign = || problem.sources().iter().position(|have| have.iter().any(|&have| problem.top(have) == top));
        (!want.allows_zero()).then(|| exactly().or_else(by_sign)).flatten()
    }

    fn sources_of(&self, goal: &Symbols) -> u32 {
        match self.problem.source_count {
            1 => 1,
            _ => goal.iter().filter_map(|&want| self.source_of(want)).fold(0, |set, index| set | 1 << index),
        }
    }

    /// Solves for two sets of bytes apart, and joins them. This always ends in a solution.
    fn by_splitting(&self, goal: &Symbols, depth: u32, best: &mut Best) {
        let sources = self.sources_of(goal);
        let is_missing = |want: Symbol| want.is_fill() && !self.problem.sources().as_flattened().contains(&want);
        let in_first = match sources.count_ones() {
            0 | 1 if depth == DEPTH => goal.map(is_missing),
            2.. if depth > 1 => {
                let middle =
                    (0..MOST_SOURCES).filter(|index| sources >> index & 1 == 1).nth(sources.count_ones() as usize / 2);
                goal.map(|want| self.source_of(want).is_some_and(|index| Some(index) < middle))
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
        if let Some((score, mask)) = best_lane_mask(self.prices, &blends, Operands::Distinct) {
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
