//! The instructions with a fixed byte map that the search tries.

use std::sync::Arc;

use super::symbol::{Catalogue, Problem, Symbol, Symbols};
use super::{Plan, Prices};
use crate::analysis::moves::{self, Move, Source};
use crate::cost::shuffles::Operands;
use crate::cost::{Score, masks, operations};
use crate::ir::{Half, Lane, Mask, NodeKind, Op, Relation, Shape, Shift, Sign, Ty, set_bits};

/// An operand of a step.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    Input(u8),
    Zero,
    Count(u32),
}

pub struct Step {
    op: Op,
    slots: Vec<Slot>,
    /// Where `Source::Operand` names an input, not a slot.
    moves: [Move; 16],
    /// The set of the bytes that it clears.
    pub zeros: u16,
    pub inputs: usize,
    pub score: Score,
    /// It changes the width of lanes, so it may be followed further than a mere rearrangement.
    pub is_structural: bool,
}

/// One bit for each step.
type StepSet = [u128; 3];

/// A number for each kind of move: copies from either input, sign fills, and zero.
const SECOND_INPUT: u32 = 16;
const SIGN_FILL: u32 = 32;
const ZERO_FILL: u32 = 48;

pub struct Steps {
    /// Cheapest first.
    pub all: Vec<Step>,
    /// No shuffle that moves anything costs less.
    pub least_shuffle: Score,
    /// For each byte and each kind of move, the steps that make the byte so.
    by_move: Vec<[StepSet; ZERO_FILL as usize + 1]>,
    by_inputs: [StepSet; 2],
}

impl Steps {
    pub fn new(prices: &Prices) -> Steps {
        const FIRST: Slot = Slot::Input(0);
        let mut steps = Vec::new();
        for lane in [Lane::I16, Lane::I32, Lane::I64] {
            for (half, sign) in Half::BOTH.into_iter().flat_map(|half| Sign::BOTH.map(|sign| (half, sign))) {
                steps.push(Step::new(prices, Op::Extend(lane, half, sign), vec![FIRST], true));
            }
            for kind in [Shift::Left, Shift::Right(Sign::Unsigned), Shift::Right(Sign::Signed)] {
                let to_sign = (kind == Shift::Right(Sign::Signed)).then_some(lane.bits() - 1);
                for count in (8..lane.bits()).step_by(8).chain(to_sign) {
                    steps.push(Step::new(prices, Op::shift(kind, lane), vec![FIRST, Slot::Count(count)], false));
                }
            }
        }
        let sign_fill = Op::compare(Relation::Lt, Sign::Signed, Shape::Vector(Lane::I8));
        steps.push(Step::new(prices, sign_fill, vec![FIRST, Slot::Zero], true));
        for (mask, is_structural) in named_masks() {
            let mut add = |mask, slots: [Slot; 2], is_structural| {
                steps.push(Step::new(prices, Op::Shuffle(mask), slots.to_vec(), is_structural));
            };
            add(masks::folded(mask), [FIRST, FIRST], false);
            if mask != masks::folded(mask) {
                add(mask, [FIRST, FIRST], false);
                add(mask, [FIRST, Slot::Input(1)], is_structural);
                add(mask, [FIRST, Slot::Zero], is_structural);
                add(mask, [Slot::Zero, FIRST], false);
            }
        }
        steps.sort_by_key(|step| step.score);
        let mut seen: Vec<[Move; 16]> = Vec::new();
        steps.retain(|step| {
            let is_new = !seen.contains(&step.moves);
            seen.push(step.moves);
            is_new
        });
        let mut indexed = Steps {
            least_shuffle: prices.of(operations::least_shuffle_cost()),
            all: steps,
            by_move: vec![[StepSet::default(); ZERO_FILL as usize + 1]; 16],
            by_inputs: Default::default(),
        };
        for (index, step) in indexed.all.iter().enumerate() {
            let (word, bit) = (index / 128, 1 << (index % 128));
            indexed.by_inputs[step.inputs - 1][word] |= bit;
            for (by_kind, moved) in indexed.by_move.iter_mut().zip(step.moves) {
                let kind = match moved {
                    Move::Copy(Source::Operand(input), from) => u32::from(input) * SECOND_INPUT + u32::from(from),
                    Move::SignOf(_, from) => SIGN_FILL + u32::from(from),
                    _ => ZERO_FILL,
                };
                by_kind[kind as usize][word] |= bit;
            }
        }
        indexed
    }

    /// The cheapest step that gives `goal` from the sources `first` and `second`, which may be one.
    pub fn giving(&self, catalogue: &Catalogue, goal: &Symbols, first: usize, second: usize) -> Option<&Step> {
        let mut possible = self.by_inputs[usize::from(first != second)];
        for (by_kind, &want) in self.by_move.iter().zip(goal).filter(|(_, want)| **want != Symbol::FREE) {
            let (places, other) = (catalogue.places(first, want), catalogue.places(second, want));
            let kinds = u128::from(places.copies)
                | u128::from(other.copies) << SECOND_INPUT
                | u128::from(places.signs) << SIGN_FILL
                | u128::from(want.allows_zero()) << ZERO_FILL;
            let fitting = set_bits(kinds)
                .map(|kind| by_kind[kind as usize])
                .fold(StepSet::default(), |all, set| std::array::from_fn(|word| all[word] | set[word]));
            possible = std::array::from_fn(|word| possible[word] & fitting[word]);
            if possible == StepSet::default() {
                return None;
            }
        }
        let word = possible.iter().position(|&word| word != 0)?;
        Some(&self.all[128 * word + possible[word].trailing_zeros() as usize])
    }
}

fn named_masks() -> Vec<(Mask, bool)> {
    let mut named: Vec<_> = (1..16).map(|skipped| (masks::concat(skipped), false)).collect();
    for lane in Lane::INTEGERS {
        named.extend(Half::BOTH.map(|half| (masks::zip(lane, half), true)));
        named.extend([0, 1].map(|parity| (masks::unzip(lane, parity), lane == Lane::I32)));
        named.extend([0, 1].map(|parity| (masks::transpose(lane, parity), false)));
        named.extend((0..lane.count()).map(|index| (masks::splat(lane, index), false)));
    }
    named.extend(masks::reversals().map(|(lane, group)| (masks::reverse(lane, group), false)));
    named
}

impl Step {
    fn new(prices: &Prices, op: Op, slots: Vec<Slot>, is_structural: bool) -> Step {
        let moves: [Move; 16] = std::array::from_fn(|byte| {
            let moved = match (op, slots.last()) {
                (Op::Shift(kind, shape), Some(&Slot::Count(count))) => moves::shifted(kind, shape, count, byte),
                (Op::Compare(..), _) => Some(Move::SignOf(Source::Operand(0), byte as u8)),
                _ => moves::source_of(&NodeKind::Op(op), byte),
            };
            match moved.expect("every step moves whole bytes") {
                Move::Copy(Source::Operand(slot), from) => match slots[usize::from(slot)] {
                    Slot::Input(input) => Move::Copy(Source::Operand(input), from),
                    _ => Move::Zero,
                },
                other => other,
            }
        });
        let cost = match (op, &slots[..]) {
            (Op::Shuffle(mask), [Slot::Zero, _]) => operations::shuffle_cost(mask, Operands::FirstZero),
            (Op::Shuffle(mask), [_, Slot::Zero]) => operations::shuffle_cost(mask, Operands::SecondZero),
            (Op::Shuffle(mask), [a, b]) if a == b => operations::shuffle_cost(mask, Operands::Same),
            _ => operations::op_cost(op),
        };
        let score = prices.of(cost) + if slots.contains(&Slot::Zero) { prices.constant(0) } else { 0 };
        let inputs = 1 + usize::from(slots.contains(&Slot::Input(1)));
        let zeros = (0..16).fold(0, |set, byte| set | u16::from(moves[byte] == Move::Zero) << byte);
        Step { op, slots, moves, zeros, inputs, score, is_structural }
    }

    pub fn plan(&self, inputs: &[Arc<Plan>]) -> Arc<Plan> {
        let operand = |slot: &Slot| match *slot {
            Slot::Input(input) => inputs[usize::from(input)].clone(),
            Slot::Zero => Arc::new(Plan::Apply(Op::ZERO, Vec::new())),
            Slot::Count(count) => Arc::new(Plan::Apply(Op::constant(Ty::I32, count.into()), Vec::new())),
        };
        Arc::new(Plan::Apply(self.op, self.slots.iter().map(operand).collect()))
    }

    /// What its inputs must be for it to give `goal`.
    pub fn invert(&self, problem: &Problem, goal: &Symbols) -> Option<[Symbols; 2]> {
        let mut inputs = [[Symbol::FREE; 16]; 2];
        for (&moved, &want) in self.moves.iter().zip(goal).filter(|(_, want)| **want != Symbol::FREE) {
            let (input, from, needed) = match moved {
                Move::Zero if want.allows_zero() => continue,
                Move::Copy(Source::Operand(input), from) => (input, from, want),
                Move::SignOf(Source::Operand(input), from) if problem.satisfies(problem.sign(want), want) => {
                    (input, from, problem.top(want))
                }
                _ => return None,
            };
            let slot = &mut inputs[usize::from(input)][usize::from(from)];
            *slot = problem.both(*slot, needed)?;
        }
        Some(inputs)
    }
}

/// What the operands of `narrow` to `to` must be for it to give `goal`.
pub fn invert_narrow(problem: &Problem, goal: &Symbols, to: Lane, sign: Sign) -> Option<[Symbols; 2]> {
    let width = to.bytes();
    let mut inputs = [[Symbol::FREE; 16]; 2];
    for (wanted, wide) in goal.chunks(width).zip(inputs.as_flattened_mut().chunks_mut(2 * width)) {
        let Some(highest) = wanted.iter().rposition(|&want| want != Symbol::FREE) else { continue };
        if wanted[highest].is_top() {
            // Signed saturation keeps the sign, whatever the rest is.
            let only_sign = sign == Sign::Signed
                && highest == width - 1
                && wanted[..highest].iter().all(|&want| want == Symbol::FREE);
            wide[2 * width - 1] = only_sign.then_some(wanted[highest])?;
        } else {
            wide.fill(problem.extension(wanted[highest], sign));
            wide[..=highest].copy_from_slice(&wanted[..=highest]);
        }
    }
    Some(inputs)
}
