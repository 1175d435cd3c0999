//! The cheapest sequence of instructions that puts given bytes in given places.
//!
//! The search knows nothing of the graph. It sees symbols for bytes, so its answers can be reused.

mod fill;
mod solver;
mod steps;
mod symbol;

use std::sync::Arc;

pub use fill::{best_mask, regular_constant};
pub use symbol::{MOST_SOURCES, Problem, Symbol, Symbols};

use crate::cost::shuffles::Operands;
use crate::cost::{Cost, Frequency, Score, Weights, masks, operations};
use crate::ir::{Lane, Op, Ty};
use crate::memo::Memo;

#[derive(Debug)]
pub enum Plan {
    Source(usize),
    Apply(Op, Vec<Arc<Plan>>),
}

/// What prices depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Prices {
    pub weights: Weights,
    pub frequency: Frequency,
    /// Lower than `frequency` where constants are built before the loop.
    pub constant_frequency: Frequency,
}

impl Prices {
    fn of(&self, cost: Cost) -> Score {
        self.weights.score(&self.frequency.of(cost))
    }

    /// What a shuffle costs, at the least, if no engine knows its mask.
    fn least_for_unnamed(&self, operands: Operands) -> Score {
        let second = if operands == Operands::Same { 0 } else { 16 };
        self.of(operations::shuffle_cost(masks::of_lanes(Lane::I8, |index| [0, 2, 1, second][index % 4]), operands))
    }

    fn constant(&self, bits: u128) -> Score {
        let built = operations::op_cost(Op::constant(Ty::V128, bits));
        match bits {
            // One zero serves a whole block.
            0 => self.of(built) / 2,
            _ => self.weights.score(&self.constant_frequency.of(built)) + self.of(Cost::CONSTANT_OPERAND),
        }
    }
}

static STEPS: Memo<Prices, Arc<steps::Steps>> = Memo::new();
static PLANS: Memo<(Prices, Problem), Option<Arc<Plan>>> = Memo::new();

pub fn cheapest_plan(prices: Prices, problem: Problem) -> Option<Arc<Plan>> {
    PLANS.get((prices, problem), |(prices, problem)| {
        solver::solve(prices, &STEPS.get(*prices, |prices| Arc::new(steps::Steps::new(prices))), problem)
    })
}
