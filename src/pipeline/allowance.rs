//! Copies add code, so a module gets only the best of them, as many as its allowance of bytes pays for.
//!
//! Each copy carries what it was charged. So a later run knows how large the module was without them, and has just
//! what this one left: it takes nothing more, unless the allowance has grown or other offers have become better.

use std::cmp::Reverse;

use super::Job;
use crate::load::Body;
use crate::options::Percentage;

/// By default a module may grow by this much of its size, and by the smaller of its size and so many bytes.
const DEFAULT_SHARE: Percentage = Percentage::whole(4);
const DEFAULT_BYTES: usize = 32 << 10;
/// Without a profile, functions are examined up to so many instructions, and one more for every so many bytes of the
/// allowance. Their offers then come to about twice the allowance.
const EXAMINED_FOR_FREE: usize = 100_000;
const BYTES_PER_EXAMINED: usize = 3;

pub struct Allowance {
    /// The module's size without its copies. Custom sections do not count, so that debug data makes no difference.
    size: usize,
    charged: usize,
    bytes: Option<usize>,
    share: Option<Percentage>,
}

impl Allowance {
    pub fn of(job: &Job) -> Allowance {
        let sections = job.module.sections.iter().filter(|section| section.name.is_none());
        let size: usize = sections.map(|section| section.contents.len()).sum();
        let charged = job.module.bodies.iter().fold(0usize, |sum, body| sum.saturating_add(body.prospect.charged));
        Allowance { size: size.saturating_sub(charged), charged, bytes: job.max_growth, share: job.max_growth_share }
    }

    pub fn is_default(&self) -> bool {
        self.bytes.is_none() && self.share.is_none()
    }

    fn for_size(&self, size: usize) -> usize {
        match (self.bytes, self.share) {
            (None, None) => DEFAULT_SHARE.of(size) + size.min(DEFAULT_BYTES),
            (bytes, share) => bytes.unwrap_or(0).saturating_add(share.map_or(0, |share| share.of(size))),
        }
    }

    /// What is left for new copies, once the rules have made the module grow by `grown`.
    pub fn left(&self, grown: isize) -> usize {
        let whole = self.for_size(self.size.saturating_add_signed(grown.min(0)));
        whole.saturating_sub(self.charged).saturating_sub(grown.max(0).unsigned_abs())
    }

    /// What a later run would have, if it knew nothing of that.
    pub fn left_after(&self, grown: isize) -> usize {
        self.for_size(self.size.saturating_add_signed(grown)).saturating_sub(self.charged)
    }

    /// The first of `bodies` that the effort pays for, and the rest. Hot loops are mostly in small functions that do
    /// little else, so those go first.
    pub fn shortlist<'a>(&self, mut bodies: Vec<&'a Body<'a>>) -> (Vec<&'a Body<'a>>, Vec<&'a Body<'a>>) {
        const PROLOGUE: u128 = 32;
        let mut effort = EXAMINED_FOR_FREE.saturating_add(self.for_size(self.size) / BYTES_PER_EXAMINED);
        bodies.sort_by_cached_key(|Body { prospect, .. }| {
            Reverse((u128::from(prospect.promise).pow(2) << 48) / (u128::from(prospect.size) + PROLOGUE).pow(3))
        });
        let is_paid =
            |body: &&&Body| effort.checked_sub(body.prospect.size as usize).map(|left| effort = left).is_some();
        let paid = bodies.iter().take_while(is_paid).count();
        let rest = bodies.split_off(if paid < bodies.len() && self.left(0) == 0 { 0 } else { paid });
        (bodies, rest)
    }
}
