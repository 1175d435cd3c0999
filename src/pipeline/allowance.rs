//! Widened loops add code, so a module gets only as many as its allowance of bytes pays for.

use std::cmp::Reverse;

use super::Job;
use super::function::Rewritten;
use crate::load::Body;
use crate::loops::{has_guard, promising_instructions};
use crate::profile::Share;

/// A module may grow by this share of its size, and these bytes more.
const GROWTH_DIVISOR: usize = 200;
const GROWTH_BYTES: usize = 256;
/// A small set of kernels has no other code to make up for the copies. It is a module of at most the
/// first number of bytes, with an instruction in a promising loop for every second number of them.
const KERNEL_SETS: [(usize, usize); 2] = [(64 << 10, 48), (256 << 10, 16)];
/// Such a module may grow by its own size, and these bytes more.
const KERNEL_SET_BYTES: usize = 4096;
/// How many instructions of functions are examined: these many, and one for every so many bytes.
const EXAMINED_FOR_FREE: usize = 100_000;
const BYTES_PER_EXAMINED: usize = 200;

/// What a quick look says of a function's loops.
pub enum Prospect {
    None,
    /// It has a widened loop already.
    Guarded,
    /// So many of its instructions are in loops that may be worth widening.
    Promising(usize, Box<Rewritten>),
}

impl Prospect {
    pub fn of(rewritten: Rewritten) -> Prospect {
        match promising_instructions(&rewritten.code) {
            _ if has_guard(&rewritten.code) => Prospect::Guarded,
            0 => Prospect::None,
            instructions => Prospect::Promising(instructions, Box::new(rewritten)),
        }
    }

    fn promise(&self) -> Option<(usize, &Rewritten)> {
        if let Prospect::Promising(instructions, rewritten) = self { Some((*instructions, rewritten)) } else { None }
    }
}

/// Custom sections do not count, so that debug data makes no difference to the code.
fn essential_size(job: &Job) -> usize {
    job.module.sections.iter().filter(|section| section.name.is_none()).map(|section| section.contents.len()).sum()
}

/// By how many bytes the bodies may grow in all.
pub fn allowance(job: &Job, prospects: &[(&Body, Prospect)]) -> usize {
    let size = essential_size(job);
    let promising: usize = prospects.iter().filter_map(|(_, prospect)| Some(prospect.promise()?.0)).sum();
    let is_kernel_set = KERNEL_SETS.iter().any(|&(largest, density)| size <= largest && size <= promising * density);
    job.max_growth.unwrap_or(if is_kernel_set { size + KERNEL_SET_BYTES } else { size / GROWTH_DIVISOR + GROWTH_BYTES })
}

/// The functions to examine, first those that consist the most of promising loops.
pub fn shortlist<'a>(
    job: &Job,
    prospects: &'a [(&'a Body<'a>, Prospect)],
    grown: isize,
) -> Vec<(&'a Body<'a>, &'a Rewritten)> {
    // A module with a guard has had its allowance.
    if prospects.iter().any(|(_, prospect)| matches!(prospect, Prospect::Guarded)) {
        return Vec::new();
    }
    let mut ranked: Vec<_> =
        prospects.iter().filter_map(|(body, prospect)| Some((*body, prospect.promise()?))).collect();
    ranked.sort_by_key(|&(_, (promising, rewritten))| Reverse(promising * 1024 / rewritten.code.instrs.len()));
    if let Some(heat) = job.heat {
        ranked.retain(|(body, _)| heat.share(body.index()) > Share::NONE);
        ranked.sort_by_key(|(body, _)| Reverse(heat.share(body.index())));
    }
    let size = essential_size(job).saturating_add_signed(grown);
    let mut effort = (EXAMINED_FOR_FREE + size / BYTES_PER_EXAMINED).max(job.max_growth.unwrap_or(0));
    let is_affordable = |(_, rewritten): &(&Body, &Rewritten)| {
        effort.checked_sub(rewritten.code.instrs.len()).map(|left| effort = left).is_some()
    };
    ranked.into_iter().map(|(body, (_, rewritten))| (body, rewritten)).filter(is_affordable).collect()
}
