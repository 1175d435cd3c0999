//! A region in its function.

use std::collections::{BTreeMap, BTreeSet};

use super::region::Region;
use super::strides::Strides;
use super::surroundings::Surroundings;
use super::terms::Terms;
use crate::analysis::Facts;
use crate::cost::Cost;
use crate::ir::{Int, Lane, Local, Relation, Sign, Site, Ty, Value};

#[derive(Clone)]
pub struct Subject<'a> {
    pub surroundings: &'a Surroundings<'a>,
    pub region: &'a Region,
    /// See `Surroundings::caught`.
    pub caught: BTreeSet<Local>,
    /// See `Surroundings::aliases`.
    pub aliases: BTreeMap<Local, (Local, i64)>,
    /// The loop before which the memory's size is read, if the guard need not do that.
    pub sized_at: Option<Site>,
    /// What the rules have saved in each iteration.
    pub saved: Cost,
    pub has_vectors: bool,
    pub can_be_wrapped: bool,
    pub strides: Strides,
    /// Whether its copies are to stand inside the loop, at the start of each iteration.
    pub reenters: bool,
}

impl Subject<'_> {
    pub fn is_live(&self, local: Local, join: Site) -> bool {
        self.surroundings.is_live(local, join) || self.caught.contains(&local)
    }

    /// Whether the region is inside a loop.
    pub fn is_inner(&self) -> bool {
        self.surroundings.function.layout.loop_at(self.region.sites.start).is_some()
    }

    /// A loop that the compiler has vectorized, and that is in no other, is likely to run long.
    pub fn is_outer_vector_loop(&self) -> bool {
        self.has_vectors && !self.is_inner()
    }

    /// Whether a copy of the loop can do its last iteration too, and skip it.
    pub fn can_finish(&self) -> bool {
        let latch = self.region.latch();
        !self.reenters && latch.is_some_and(|latch| latch.target.is_some() || self.can_be_wrapped)
    }

    /// The same loop, for copies inside it. What holds only before its first iteration is forgotten.
    pub fn reentered(&self) -> Self {
        Subject { reenters: true, aliases: BTreeMap::new(), ..self.clone() }
    }

    /// The conditions on which a guess at a stride is wrong.
    pub fn wrong_guesses(&self, terms: &mut Terms) -> Vec<Value> {
        let is_wrong = |(&local, &guess): (&Local, &i64)| {
            let (actual, guess) = (terms.input(local, Ty::I32, || Facts::NOTHING), terms.number(Lane::I32, guess));
            terms.compare(Relation::Ne, Sign::Signed, actual, guess)
        };
        self.strides.iter().map(is_wrong).collect()
    }

    pub fn input(&self, terms: &mut Terms, local: Local) -> Value {
        if let Some(&guess) = self.strides.get(&local) {
            return terms.number(Lane::I32, guess);
        }
        if let Some(&(other, distance)) = self.aliases.get(&local) {
            let other = self.input(terms, other);
            return terms.int_with(Int::Add, other, distance);
        }
        let ty = self.surroundings.function.code.locals[local.index()].unwrap_or(Ty::I32);
        let (surroundings, sites) = (self.surroundings, &self.region.sites);
        let has_moved =
            self.reenters && !surroundings.function.wiring.assignments.within(local, sites.clone()).is_empty();
        terms.input(local, ty, || match has_moved {
            true => surroundings.facts_around(local, sites.start),
            false => surroundings.facts_before(local, sites.start),
        })
    }
}
