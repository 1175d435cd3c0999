//! Which assignment of a local a given instruction sees.
//!
//! Control flow is structured, so the answer follows from the nearest assignment on either side
//! and from how blocks nest. No walk over the blocks in between is needed.

use std::ops::Range;

use super::code::{Code, Kind, Local, Site};
use super::layout::Layout;

/// Where a local last got its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    Entry,
    Set(Site),
    /// Paths meet after this `loop`, `else`, `catch` or `end`.
    Join(Site),
}

/// The sites that assign each local, in order.
#[derive(Debug, Default)]
pub struct Assignments {
    starts: Vec<u32>,
    sites: Vec<Site>,
}

impl Assignments {
    pub fn of(code: &Code) -> Assignments {
        let assigned = |site| match *code.kind(site) {
            Kind::Set(local) | Kind::Tee(local) => Some((local, site)),
            _ => None,
        };
        let all: Vec<_> = code.sites().filter_map(assigned).collect();
        let mut starts = vec![0; code.locals.len() + 1];
        for (local, _) in &all {
            starts[local.index()] += 1;
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut sites = vec![Site(0); all.len()];
        for &(local, site) in all.iter().rev() {
            starts[local.index()] -= 1;
            sites[starts[local.index()] as usize] = site;
        }
        Assignments { starts, sites }
    }

    fn all(&self, local: Local) -> &[Site] {
        &self.sites[self.starts[local.index()] as usize..self.starts[local.index() + 1] as usize]
    }

    pub fn within(&self, local: Local, range: Range<Site>) -> &[Site] {
        let sites = self.all(local);
        &sites[sites.partition_point(|&s| s < range.start)..sites.partition_point(|&s| s < range.end)]
    }

    /// The definition of `local` just before the instruction at `site`.
    pub fn reaching(&self, layout: &Layout, local: Local, site: Site) -> Definition {
        let sites = self.all(local);
        let (earlier, later) = sites.split_at(sites.partition_point(|&s| s < site));
        let previous = earlier.last().copied();
        if previous.is_some_and(|previous| layout.place(previous).scope == layout.place(site).scope) {
            return previous.map_or(Definition::Entry, Definition::Set);
        }
        if let Some(&next) = later.first()
            && let Some(id) = layout.common_scope(site, next).innermost_loop
            && previous < Some(layout.construct(id).begin)
        {
            return Definition::Join(layout.construct(id).begin);
        }
        let Some(previous) = previous else { return Definition::Entry };
        if let Some(arm) = layout.outermost_without(site, previous)
            && layout.construct(arm.construct).begin < previous
        {
            return Definition::Join(arm.start);
        }
        match layout.outermost_without(previous, site) {
            Some(closed) => Definition::Join(layout.construct(closed.construct).end),
            None => Definition::Set(previous),
        }
    }
}
