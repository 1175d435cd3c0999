//! Finds what kept slow code from being improved, by optimizing it again with each limit lifted.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Context, Result};

use super::leftovers::{Leftover, find};
use crate::cost::{Target, Targets};
use crate::load::Module;
use crate::loops::Verdict;
use crate::report::{FunctionIndex, Pass};
use crate::symbols::Selector;
use crate::{Optimized, Options, core_module};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    BehindCopy,
    /// Passes were skipped, the function was not chosen, or no code could move.
    HeldBack,
    Allowance,
    UnboundedMemory,
    /// Each of these has a faster form, as `--target` names it.
    OtherTargets(Vec<String>),
    None,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Obstacle::BehindCopy => "It runs only for what the checked copy in front of it leaves.",
            Obstacle::HeldBack => "It would be improved without the limits that are named above.",
            Obstacle::Allowance => {
                "A copy of its loop would gain. Pass a larger --max-growth, or a profile that runs it."
            }
            Obstacle::UnboundedMemory => {
                "The addresses may wrap around, as the memory has no maximum below its address space: link with \
                 --max-memory."
            }
            Obstacle::OtherTargets(targets) => {
                let targets = targets.join(" or ");
                return write!(f, "A cheaper form does not gain on all targets. It is made with --target {targets}.");
            }
            Obstacle::None => "No cheaper form was found for any of the targets.",
        })
    }
}

/// A function of an optimized module.
pub struct Trials<'a> {
    pub module: &'a Module<'a>,
    pub function: FunctionIndex,
    pub targets: Targets,
    /// Whether the run that made it had less than all rewrites at hand.
    pub was_held_back: bool,
}

impl Trials<'_> {
    /// One for each of `leftovers`, which are the function's.
    pub fn obstacles(&self, leftovers: &[Leftover]) -> Result<Vec<Obstacle>> {
        let improved = |module: &Module, targets| self.improved(leftovers, module, targets);
        let unhindered = if self.was_held_back { improved(self.module, self.targets)? } else { BTreeSet::new() };
        let bounded = improved(&self.module.with_bounded_memories(), self.targets)?;
        let alone = self.targets.iter().map(|target| Ok((target, improved(self.module, target.into())?)));
        let alone: Vec<(Target, _)> = alone.collect::<Result<_>>()?;
        let remarks = self.optimized(self.module, self.targets, Vec::new())?.report.remarks;
        let copied = remarks.iter().filter(|(_, remark)| matches!(remark.verdict, Verdict::Copied { .. }));
        let copied: BTreeSet<_> = copied.map(|(_, remark)| remark.offset).collect();
        let obstacle = |Leftover { finding, is_behind_copy, loop_offset, .. }: &Leftover| {
            let gaining = alone.iter().filter(|(_, improved)| improved.contains(&*finding.what));
            let gaining: Vec<_> = gaining.map(|(target, _)| target.to_string().replace('-', ",")).collect();
            let could_be_copied = loop_offset.is_some_and(|offset| copied.contains(&offset));
            match () {
                () if *is_behind_copy => Obstacle::BehindCopy,
                () if self.was_held_back && (could_be_copied || unhindered.contains(&*finding.what)) => {
                    Obstacle::HeldBack
                }
                () if could_be_copied => Obstacle::Allowance,
                () if bounded.contains(&*finding.what) => Obstacle::UnboundedMemory,
                () if !gaining.is_empty() => Obstacle::OtherTargets(gaining),
                () => Obstacle::None,
            }
        };
        Ok(leftovers.iter().map(obstacle).collect())
    }

    fn optimized(&self, module: &Module, targets: Targets, skip: Vec<Pass>) -> Result<Optimized> {
        let only = vec![Selector::Indices(self.function.0..=self.function.0)];
        let options =
            Options { targets, skip, only, max_growth: Some(usize::MAX), drop_debug_info: true, ..Options::default() };
        core_module::attempt(module, &options, Vec::new(), None)
    }

    /// The kinds of `leftovers` of which the rules leave fewer in `module`, when they serve `targets`.
    fn improved<'l>(&self, leftovers: &'l [Leftover], module: &Module, targets: Targets) -> Result<BTreeSet<&'l str>> {
        let Optimized { module: bytes, report, .. } = self.optimized(module, targets, vec![Pass::Loops])?;
        if report.changed.is_empty() {
            return Ok(BTreeSet::new());
        }
        let module = Module::parse(&bytes)?;
        let left = find(&module, module.body(self.function).context("it had a body")?, self.targets)?;
        // Else it may only have become slow code of another kind.
        if left.len() >= leftovers.len() {
            return Ok(BTreeSet::new());
        }
        let count = |all: &[Leftover], what| all.iter().filter(|leftover| leftover.finding.what == what).count();
        let kinds = leftovers.iter().map(|leftover| &*leftover.finding.what);
        Ok(BTreeSet::from_iter(kinds).into_iter().filter(|&what| count(&left, what) < count(leftovers, what)).collect())
    }
}
