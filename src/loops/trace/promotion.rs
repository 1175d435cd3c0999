//! Inner loops that store to one place in every trip, as `c[i] += a[k] * b[k]` does where buffers may overlap. The value
//! goes round in a register, and only that of the last trip is stored.

use super::inner::{Carrier, Joint};
use super::memory::Access;
use super::{Event, Path, Stop, Trace};
use crate::analysis::affine::Affine;
use crate::ir::Value;
use crate::loops::refusal::Refusal;

/// An inner loop that the current iteration is in.
pub struct Open {
    pub start: Joint,
    /// How many cells and events there were before it.
    cells: usize,
    events: usize,
    /// Its loads of what the trip before has stored, each with a term of their type.
    promoted: Vec<(Access, Value)>,
}

impl Trace<'_> {
    pub(super) fn open_loop(&mut self, start: Joint, path: &Path) {
        self.open.push(Open { start, cells: path.cells.len(), events: self.events.len(), promoted: Vec::new() });
    }

    pub(super) fn moves_in_inner_loop(&self, address: &Affine) -> bool {
        self.open.first().is_some_and(|outermost| !self.terms.split(address, outermost.start.site).1.terms.is_empty())
    }

    /// What a load reads in each trip, if it reads `first` in the first.
    pub(super) fn promoted(&mut self, path: &Path, access: Access, first: Value) -> Result<Value, Stop> {
        let [open] = &mut self.open[..] else { return Err(Refusal::InnerStore.into()) };
        // After a store of this trip, it has read that.
        if let Some(cell) = path.cells[open.cells..].iter().rfind(|cell| cell.access.overlaps(&access)) {
            return if cell.access == access { Ok(first) } else { Err(Refusal::InnerStore.into()) };
        }
        if access.size as usize != self.terms.ty(first).bytes() || self.terms.segment(first) > open.start.site {
            return Err(Refusal::InnerStore.into());
        }
        open.promoted.push((access, first));
        let (start, carrier) = (open.start, Carrier::Cell(open.promoted.len() - 1));
        Ok(self.lane_of_phi(start, carrier, 0, first))
    }

    /// Ends the innermost open loop. Each of its stores must be made both on the way `back` and on the way to the `exit`.
    pub(super) fn close_loop(&mut self, after: Joint, back: &Path, exit: &mut Path) -> Result<(), Stop> {
        let Open { start, cells, events, promoted } = self.open.pop().ok_or(Refusal::ControlFlow)?;
        let (stored, own) = (&back.cells[cells..], &self.events[events..]);
        let reads_one =
            |event: &&Event| !event.is_store && stored.iter().any(|cell| cell.access.overlaps(&event.access));
        let unknown =
            own.iter().filter(reads_one).map(|event| event.site).filter(|site| !self.lessons.promoted.contains(site));
        let unknown: Vec<_> = unknown.collect();
        if back.cells != exit.cells
            || unknown.contains(&Event::WRITE_BACK)
            || !unknown.is_empty() && !self.open.is_empty()
        {
            return Err(Refusal::InnerStore.into());
        }
        if !unknown.is_empty() {
            self.lessons.promoted.extend(unknown);
            return Err(Stop::Retry);
        }
        if stored.iter().any(|cell| self.terms.segment(cell.value) > self.segment) {
            return Err(Refusal::Recurrence.into());
        }
        for (number, &(access, first)) in promoted.iter().enumerate() {
            let last = stored.iter().rfind(|cell| cell.access.overlaps(&access));
            let last = last.filter(|cell| cell.access == access && self.terms.ty(cell.value) == self.terms.ty(first));
            let next = last.ok_or(Refusal::InnerStore)?.value;
            self.lane_of_phi(start, Carrier::Cell(number), 1, next);
        }
        // Every access of a trip follows the stores of the one before.
        self.events.splice(events..events, stored.iter().map(|cell| Event::store(cell.access)));
        for (number, cell) in exit.cells[cells..].iter_mut().enumerate() {
            cell.value = self.after_loop(after, Carrier::Cell(number), cell.value);
        }
        Ok(())
    }
}
