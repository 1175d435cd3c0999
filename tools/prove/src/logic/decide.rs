//! Decides each distinct query once, by the cheapest means that can.

use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, anyhow, ensure};
use rustc_hash::FxHashMap;

use super::node::Kind;
use super::polynomial::Expansion;
use super::query::{Assignment, Query};
use super::search::{self, Exhaustion};
use super::solver::{self, Answer, Budget, Method};
use super::{addends, cases, extremes, operands};

const BRIEF: Budget = Budget(300_000);
const MODERATE: Budget = Budget(3_000_000);
pub const THOROUGH: Budget = Budget(12_000_000);

/// From best to worst.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    SameNormalForm,
    Solved,
    Exhausted,
    TimedOut,
    Refuted(Assignment),
}

/// Threads that meet the same query wait for the first.
type Slot = Arc<OnceLock<Result<Decision, String>>>;

pub struct Decider {
    decided: Mutex<FxHashMap<Query, Slot>>,
    /// Multiplies every budget.
    patience: u32,
}

impl Default for Decider {
    fn default() -> Decider {
        Decider::with_patience(1)
    }
}

impl Decider {
    pub fn with_patience(patience: u32) -> Decider {
        Decider { decided: Mutex::default(), patience }
    }

    pub fn decide(&self, query: &Query) -> Result<Decision> {
        let known = self.decided().get(query).cloned();
        let slot = match known {
            Some(slot) => slot,
            None => match search::sample(query) {
                Some(assignment) => return Ok(Decision::Refuted(assignment)),
                None => self.decided().entry(query.clone()).or_default().clone(),
            },
        };
        slot.get_or_init(|| self.decide_anew(query).map_err(|error| format!("{error:#}")))
            .clone()
            .map_err(|error| anyhow!(error))
    }

    /// How many distinct queries ended in `decision`.
    pub fn count(&self, decision: &Decision) -> usize {
        self.decided().values().filter(|slot| matches!(slot.get(), Some(Ok(made)) if made == decision)).count()
    }

    fn decide_anew(&self, query: &Query) -> Result<Decision> {
        let difference = Expansion::new(query).difference();
        if difference.is_empty() || extremes::are_of_same_numbers(query) {
            return Ok(Decision::SameNormalForm);
        }
        let Some(parts) =
            cases::split(query).or_else(|| operands::split(query)).or_else(|| addends::split(query, difference))
        else {
            return solve(query, self.patience);
        };
        let mut worst = Decision::SameNormalForm;
        for part in parts {
            worst = worst.max(self.decide(&part)?);
            if worst > Decision::Exhausted {
                return solve(query, self.patience);
            }
        }
        Ok(worst)
    }

    fn decided(&self) -> impl std::ops::DerefMut<Target = FxHashMap<Query, Slot>> {
        self.decided.lock().expect("no thread panics with the lock")
    }
}

fn solve(query: &Query, patience: u32) -> Result<Decision> {
    for &(method, Budget(steps)) in attempts(query) {
        match solver::solve(query, method, Budget(steps * patience))? {
            Answer::Holds => return Ok(Decision::Solved),
            Answer::Fails(assignment) if query.is_refuted_by(&assignment, &mut Vec::new()) => {
                return Ok(Decision::Refuted(assignment));
            }
            Answer::Fails(_) => ensure!(method == Method::Uninterpreted, "z3 and the evaluator disagree on {query:?}"),
            Answer::Unknown => {}
        }
    }
    Ok(match search::exhaust(query) {
        Exhaustion::Holds => Decision::Exhausted,
        Exhaustion::Fails(assignment) => Decision::Refuted(assignment),
        Exhaustion::TooLarge => Decision::TimedOut,
    })
}

fn attempts(query: &Query) -> &'static [(Method, Budget)] {
    use Method::{Bits, Integers, Uninterpreted};
    if query.has(Kind::is_float) && query.has(Kind::is_division) && query.inputs <= 2 {
        // Trying all values is quicker than relating the two divisions.
        &[]
    } else if query.has(Kind::is_float) {
        &[(Uninterpreted, MODERATE), (Bits, THOROUGH)]
    } else if query.has(Kind::is_division) {
        &[(Uninterpreted, BRIEF), (Integers, BRIEF), (Bits, MODERATE), (Integers, MODERATE)]
    } else if query.inputs <= 2 {
        &[(Bits, MODERATE)]
    } else if query.has(Kind::is_costly) {
        &[(Uninterpreted, BRIEF), (Integers, BRIEF), (Bits, THOROUGH)]
    } else {
        &[(Bits, BRIEF), (Integers, BRIEF), (Bits, THOROUGH)]
    }
}
