//! The state on one way through the code, and how two ways become one with selects.

use smallvec::SmallVec;

use super::memory::Cell;
use super::predicate::{self, Literal, Predicate};
use super::{Stop, Trace};
use crate::cost::Cost;
use crate::ir::{Local, Value};

#[derive(Clone, Default)]
pub struct Path {
    pub predicate: Predicate,
    pub odds: Odds,
    /// The least that the original takes to come this way.
    pub spent: Cost,
    /// An index, and a term that equals it under the predicate but is known to be within a table.
    pub limited: Option<(Value, Value)>,
    /// Those that it has assigned.
    pub locals: Vec<(Local, Value)>,
    pub stack: SmallVec<Value, 8>,
    /// What it has stored, in order.
    pub cells: Vec<Cell>,
}

/// How often a path is taken to run, in 64ths of the iterations of its loop.
#[derive(Clone, Copy)]
pub struct Odds(i32);

impl Odds {
    const WHOLE: i32 = 64;

    /// For the ways on which a test holds and fails, if it holds in so many `eighths`.
    pub fn split(self, eighths: i32) -> [Odds; 2] {
        [Odds(self.0 * eighths / 8), Odds(self.0 - self.0 * eighths / 8)]
    }

    pub fn of(self, cost: Cost) -> Cost {
        cost.repeated(self.0).shared_by(Odds::WHOLE)
    }
}

impl Default for Odds {
    fn default() -> Odds {
        Odds(Odds::WHOLE)
    }
}

impl Path {
    pub fn get(&self, local: Local) -> Option<Value> {
        self.locals.iter().find(|entry| entry.0 == local).map(|entry| entry.1)
    }

    pub fn set(&mut self, local: Local, value: Value) {
        match self.locals.iter_mut().find(|entry| entry.0 == local) {
            Some(entry) => entry.1 = value,
            None => self.locals.push((local, value)),
        }
    }

    pub fn pop(&mut self) -> Value {
        self.stack.pop().expect("valid code pops what it has pushed")
    }

    pub fn pop_many(&mut self, count: usize) -> SmallVec<Value, 4> {
        self.stack.drain(self.stack.len() - count..).collect()
    }
}

impl Trace<'_> {
    /// One path for all of `paths`, which exclude each other. Of the locals in which they differ, it keeps those
    /// that `is_live` admits.
    pub(super) fn joined(
        &mut self,
        mut paths: Vec<Path>,
        is_live: &dyn Fn(Local) -> bool,
    ) -> Result<Option<Path>, Stop> {
        // Later paths parted later, so from the back each pair differs in one test.
        let Some(last) = paths.pop() else { return Ok(None) };
        paths.into_iter().rev().try_fold(last, |second, first| self.merged(first, second, is_live)).map(Some)
    }

    fn merged(&mut self, first: Path, second: Path, is_live: &dyn Fn(Local) -> bool) -> Result<Path, Stop> {
        let (choice, predicate) = predicate::either(self.terms, &first.predicate, &second.predicate);
        let mut path = Path { predicate, odds: Odds(first.odds.0 + second.odds.0), ..Path::default() };
        // An invariant branch may go the cheaper way in every iteration.
        path.spent = first.spent - (first.spent - second.spent).at_least(Cost::default());
        let extra = first.odds.of(first.spent - path.spent) + second.odds.of(second.spent - path.spent);
        match self.invariant_branches.contains(&choice.value) {
            true => self.time.least = self.time.least - extra,
            false => path.spent += extra.repeated(Odds::WHOLE).shared_by(path.odds.0.max(1)),
        }
        path.stack = first.stack.iter().zip(&second.stack).map(|(&a, &b)| self.chosen(choice, a, b)).collect();
        for &(local, _) in first.locals.iter().chain(&second.locals) {
            if path.get(local).is_none() && (first.get(local) == second.get(local) || is_live(local)) {
                let [a, b] = [&first, &second].map(|side| self.local(side, local));
                path.locals.push((local, self.chosen(choice, a, b)));
            }
        }
        path.cells = self.merged_cells(choice, &first.cells, &second.cells)?;
        Ok(path)
    }

    pub(super) fn chosen(&mut self, choice: Literal, first: Value, second: Value) -> Value {
        let (then, otherwise) = if choice.holds { (first, second) } else { (second, first) };
        let is_index = then != otherwise && !self.terms.lineage(choice.value).varies;
        let index = is_index.then(|| self.terms.select_index(choice.value, then, otherwise)).flatten();
        index.unwrap_or_else(|| self.terms.select(choice.value, then, otherwise))
    }
}
