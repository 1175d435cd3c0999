//! Widened loops add code, so a module gets only as many as its allowance of bytes pays for.

use std::cmp::Reverse;

use super::Job;
use crate::ir::Code;
use crate::load::Body;
use crate::rewrite::loops::{has_guard, promising_instructions};

/// A module may grow by this share of its size, and these bytes more.
const GROWTH_DIVISOR: usize = 200;
const GROWTH_BYTES: usize = 256;
/// A small module may double if it is a set of kernels: one with an instruction in a narrow vector
/// loop for every so many bytes. It has no other code to make up for the copies.
const KERNEL_SET_DENSITY: usize = 32;
const LARGEST_KERNEL_SET: usize = 256 << 10;
/// How many instructions of functions are examined: these many, and one for every so many bytes.
const EXAMINED_FOR_FREE: usize = 100_000;
const BYTES_PER_EXAMINED: usize = 200;

/// What a quick look says of a function's loops.
#[derive(Clone, Copy, Default)]
pub struct Prospect {
    promising: usize,
    instructions: usize,
    is_guarded: bool,
}

impl Prospect {
    pub fn of(code: &Code) -> Prospect {
        Prospect {
            promising: promising_instructions(code),
            instructions: code.instrs.len(),
            is_guarded: has_guard(code),
        }
    }
}

/// Custom sections do not count, so that debug data makes no difference to the code.
fn essential_size(job: &Job) -> usize {
    job.module.sections.iter().filter(|section| section.name.is_none()).map(|section| section.contents.len()).sum()
}

/// By how many bytes the bodies may grow in all.
pub fn allowance(job: &Job, prospects: &[(&Body, Prospect)]) -> usize {
    let size = essential_size(job);
    let promising: usize = prospects.iter().map(|(_, prospect)| prospect.promising).sum();
    let is_kernel_set = size <= LARGEST_KERNEL_SET && promising * KERNEL_SET_DENSITY >= size;
    job.max_growth.unwrap_or(GROWTH_BYTES + if is_kernel_set { size } else { size / GROWTH_DIVISOR })
}

/// The functions to examine, first those that consist the most of promising loops.
pub fn shortlist<'a>(job: &Job, prospects: &[(&'a Body<'a>, Prospect)], grown: isize) -> Vec<&'a Body<'a>> {
    // A module with a guard has had its allowance.
    if prospects.iter().any(|(_, prospect)| prospect.is_guarded) {
        return Vec::new();
    }
    let mut ranked: Vec<_> = prospects.iter().filter(|(_, prospect)| prospect.promising > 0).collect();
    ranked.sort_by_key(|(_, prospect)| Reverse(prospect.promising * 1024 / prospect.instructions));
    let size = essential_size(job).saturating_add_signed(grown);
    let mut effort = (EXAMINED_FOR_FREE + size / BYTES_PER_EXAMINED).max(job.max_growth.unwrap_or(0));
    ranked.retain(|(_, prospect)| effort.checked_sub(prospect.instructions).map(|left| effort = left).is_some());
    ranked.into_iter().map(|&(body, _)| body).collect()
}
