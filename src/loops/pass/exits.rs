//! Sorts the exits of a pass into those that bound the number of passes, and those that are tested.

use super::Outline;
use crate::ir::{Int, Sign, Value};
use crate::loops::checks::count::{Bound, Family};
use crate::loops::draft::Action;
use crate::loops::skeleton::GUARD;
use crate::loops::terms::Terms;
use crate::loops::trace::predicate::{self, Literal, Predicate};

/// How many passes the exits allow.
pub struct Count {
    pub repeats: Option<Value>,
    /// The latch of a pass's last iteration, if the last pass may end by it.
    pub last_latch: Option<Literal>,
}

impl Count {
    pub fn of(
        terms: &mut Terms,
        exits: &[Predicate],
        latches: &[Literal],
        may_finish: bool,
        outline: &mut Outline,
    ) -> Count {
        let mut sort = |exits: &mut dyn Iterator<Item = Predicate>, terms: &mut Terms| {
            let (mut families, mut is_counted) = (Vec::<Family>::new(), true);
            for exit in exits {
                match exit.first().filter(|_| exit.len() == 1).and_then(|taken| Family::of(terms, taken.negated())) {
                    Some(new) if families.iter_mut().any(|family| family.absorb(&new)) => {}
                    Some(new) => families.push(new),
                    None => {
                        outline.exits.push(predicate::truth(terms, &exit));
                        is_counted = false;
                    }
                }
            }
            (families, is_counted)
        };
        let (by_latch, is_counted) = sort(&mut latches.iter().map(|latch| Predicate::from([latch.negated()])), terms);
        let (by_side_exits, _) = sort(&mut exits.iter().cloned(), terms);
        let last_latch = latches.last().copied().filter(|_| may_finish && is_counted && by_latch.len() == 1);
        let spared = last_latch.map(|_| latches.len());
        let families =
            by_latch.iter().map(|family| (family, spared)).chain(by_side_exits.iter().map(|family| (family, None)));
        let mut repeats = None;
        for (family, spared) in families {
            let (bound @ Bound { distance, margin, step }, is_past) = family.bound(terms, spared);
            outline.steps.push((GUARD, Action::Enough { margin, step }, distance));
            outline.exits.extend(is_past);
            let own = bound.repeats(terms);
            repeats = Some(repeats.map_or(own, |others| terms.int(Int::Min(Sign::Unsigned), others, own)));
        }
        Count { repeats, last_latch }
    }
}
