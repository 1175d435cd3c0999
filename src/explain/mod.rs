//! Tells the author of a kernel what was done to it, and what is still slow.

mod diff;
mod finding;
mod instruction;
mod lanes;
mod leftovers;
mod loops;
mod obstacles;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::Mutex;

use anyhow::Result;

use crate::engine::observer::{Observer, Rewrite};
use crate::load::Body;
use crate::report::{FunctionIndex, Report};
use crate::symbols::{self, Selector, Symbols, inert};
use crate::{Options, core_module};
use obstacles::Trials;

/// How many places are listed for slow code that repeats.
const MOST_PLACES: usize = 4;

/// Describes for people, in no fixed format, each rewrite that [`optimize`](crate::optimize) makes in
/// `functions`, what becomes of their loops, and the slow SIMD code that stays in them.
///
/// # Errors
///
/// As `optimize`, and if one of `functions` names none.
pub fn explain(bytes: &[u8], options: &Options, functions: &[Selector]) -> Result<String> {
    symbols::ensure_each_matches(functions, bytes)?;
    let report = crate::optimize(bytes, options)?.report;
    let mut sections = Vec::new();
    for (input, report) in Symbols::of_each(bytes, options)?.iter().zip(report.core_modules()) {
        let recorder = Recorder { functions: input.names.matching(functions), steps: Mutex::default() };
        // The first run has found the restrictions, so this one makes no rewrite that it takes back.
        let optimized = core_module::attempt(&input.module, options, report.restrictions.clone(), Some(&recorder))?;
        let output =
            &Symbols::of(&optimized.module, optimized.source_map.as_deref(), optimized.separate_dwarf.as_deref())?;
        let steps = recorder.steps.into_inner().expect("a panic in an observer ends the run");
        for &function in &recorder.functions {
            sections.push(Subject { function, input, output, options, report }.describe(&steps)?);
        }
    }
    Ok(sections.join("\n"))
}

struct Step {
    function: FunctionIndex,
    rule: &'static str,
    offset: u32,
    diff: Vec<String>,
}

struct Recorder {
    functions: BTreeSet<FunctionIndex>,
    steps: Mutex<Vec<Step>>,
}

impl Observer for Recorder {
    fn rewrite(&self, rewrite: &Rewrite) {
        // Copies are tried in several forms, of which most are dropped.
        if self.functions.contains(&rewrite.function) && !rewrite.is_guarded {
            let &Rewrite { function, rule, offset, .. } = rewrite;
            let step = Step { function, rule, offset, diff: diff::lines(rewrite) };
            self.steps.lock().expect("a panic in an observer ends the run").push(step);
        }
    }
}

struct Subject<'a> {
    function: FunctionIndex,
    input: &'a Symbols<'a>,
    output: &'a Symbols<'a>,
    options: &'a Options,
    report: &'a Report,
}

impl Subject<'_> {
    fn describe(&self, steps: &[Step]) -> Result<String> {
        let mut out = format!("{}\n", self.input.title(self.function));
        let Some((before, after)) = self.input.module.body(self.function).zip(self.output.module.body(self.function))
        else {
            return Ok(out + "\nIt is imported.\n");
        };
        if let Some((_, skip)) = self.report.skipped.iter().find(|(index, _)| *index == self.function) {
            return Ok(format!("{out}\nIt was left as it is: {skip}.\n"));
        }
        let limits = self.limits();
        limits.iter().try_for_each(|limit| writeln!(out, "{limit}"))?;
        self.write_loops(&mut out)?;
        if !before.computes_on_vectors {
            let what = if before.mentions_vectors {
                "only loads, stores or passes on vectors"
            } else {
                "has no SIMD instructions"
            };
            return Ok(format!("{out}\nThe rules have nothing to work on: it {what}.\n"));
        }
        let mut steps = steps.iter().filter(|step| step.function == self.function).peekable();
        if steps.peek().is_some() && self.report.changed.iter().any(|changed| changed.index == self.function) {
            writeln!(out, "\nRewrites, in order (_ is a byte that nothing reads):")?;
            for step in steps {
                writeln!(out, "\n  {} at {}", step.rule, self.place(self.input, step.offset))?;
                step.diff.iter().try_for_each(|line| writeln!(out, "  {line}"))?;
            }
        } else {
            writeln!(out, "\nNo rewrites.")?;
        }
        self.write_leftovers(&mut out, after, !limits.is_empty())?;
        Ok(out)
    }

    fn write_loops(&self, out: &mut String) -> Result<()> {
        if let Some(reason) = loops::passed_over(self.report, self.function) {
            writeln!(out, "\nIts loops were not examined. {reason}")?;
        }
        let remarks = loops::remarks(self.report, self.function);
        if !remarks.is_empty() {
            writeln!(out, "\nLoops and copies:\n")?;
        }
        for remark in remarks {
            writeln!(out, "  at {}: {}", self.place(self.input, remark.offset), loops::describe(&remark.verdict))?;
        }
        Ok(())
    }

    /// What kept rewrites from being tried at all.
    fn limits(&self) -> Vec<String> {
        let (Options { only, skip, .. }, mut limits) = (self.options, Vec::new());
        for restriction in &self.report.restrictions {
            let what = if restriction.forbids_any_change() { "Nothing" } else { "Only shuffle masks" };
            limits.push(format!("{what} could change: {}.", inert(&restriction.to_string())));
        }
        if !only.is_empty() && !self.input.names.matching(only).contains(&self.function) {
            limits.push("It is not among the functions chosen for this run.".to_owned());
        }
        if !skip.is_empty() {
            let passes: Vec<_> = skip.iter().map(|pass| format!("{pass:?}").to_lowercase()).collect();
            limits.push(format!("Passes that were skipped: {}.", passes.join(", ")));
        }
        limits
    }

    fn write_leftovers(&self, out: &mut String, body: &Body, was_held_back: bool) -> Result<()> {
        let (module, targets) = (&self.output.module, self.options.targets);
        let leftovers = leftovers::find(module, body, targets)?;
        if leftovers.is_empty() {
            return Ok(writeln!(out, "\nNo slow SIMD code stayed.")?);
        }
        let obstacles = Trials { module, function: self.function, targets, was_held_back }.obstacles(&leftovers)?;
        let mut alike: BTreeMap<_, Vec<u32>> = BTreeMap::new();
        for (leftover, obstacle) in leftovers.into_iter().zip(obstacles) {
            alike.entry((leftover.loop_depth, leftover.finding, obstacle)).or_default().push(leftover.offset);
        }
        let mut alike = Vec::from_iter(alike);
        alike.sort_by_key(|((loop_depth, ..), offsets)| (Reverse(*loop_depth), offsets[0]));
        writeln!(out, "\nSlow code that stayed, most deeply looped first (offsets are in the output):")?;
        for ((loop_depth, finding, obstacle), offsets) in alike {
            let mut places: Vec<_> = offsets.iter().take(MOST_PLACES).map(|&at| self.place(self.output, at)).collect();
            if offsets.len() > MOST_PLACES {
                places.push(format!("{} more", offsets.len() - MOST_PLACES));
            }
            writeln!(out, "\n  {}\n    at {}; loop depth {loop_depth}", finding.what, places.join(", "))?;
            finding.why.iter().try_for_each(|sentence| writeln!(out, "    {sentence}"))?;
            writeln!(out, "    {obstacle}")?;
        }
        Ok(())
    }

    /// An offset in the module, as `wasm-tools print -p` and stack traces give it, and its source line.
    fn place(&self, symbols: &Symbols, offset: u32) -> String {
        let start = symbols.module.body(self.function).map_or(0, |body| body.range().start);
        let source = symbols.source_at(self.function, offset).map(|line| format!(" ({line})"));
        format!("{:#x}{}", start + offset as usize, source.unwrap_or_default())
    }
}
