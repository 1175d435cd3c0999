//! The report for people.

use std::fmt::{self, Write};

use wasm_simd_opt::{Report, Symbols, Target, Targets};

use super::gains::{Gain, Time, largest_first};
use super::sizes::{self, Change};
use super::summary::rewrites_by_count;

const MOST_FUNCTIONS: usize = 10;
const NARROWEST_COLUMN: usize = 7;

pub fn render(
    report: &Report,
    gzipped: Change<usize>,
    symbols: &[Symbols],
    targets: Targets,
) -> Result<String, fmt::Error> {
    if report.changed.is_empty() {
        return Ok("No rewrites.\n".to_owned());
    }
    let mut out = format!("Size     {}\nGzipped  {}\n", sizes::raw(report).in_bytes(), gzipped.in_bytes());
    out += "\nRewrites by kind\n";
    for (kind, count) in rewrites_by_count(report) {
        writeln!(out, "{count:>8}  {kind}")?;
    }
    let gains = largest_first(report, symbols, targets);
    let order =
        if gains[0].time.is_some() { "Changed functions that took most time" } else { "Functions that gained most" };
    writeln!(out, "\n{order} ({} of {})", gains.len().min(MOST_FUNCTIONS), gains.len())?;
    writeln!(
        out,
        "Costs are estimates, not timings: machine instructions a call, with a guess at each loop's trips.\n"
    )?;
    let row = |label: &str, cell: &dyn Fn(Target) -> String| {
        let padded =
            |target: Target| format!("  {:>1$}", cell(target), target.engine.name().len().max(NARROWEST_COLUMN));
        format!("  {label:6}{}\n", targets.iter().map(padded).collect::<String>())
    };
    out += &row("", &|target| target.engine.name().to_owned());
    out += &row("", &|target| target.cpu.name().to_owned());
    for Gain { module, symbols, function, time } in gains.into_iter().take(MOST_FUNCTIONS) {
        if !report.parts.is_empty() {
            write!(out, "module {module}, ")?;
        }
        writeln!(out, "{}", symbols.title(function.index))?;
        match time {
            Some(Time { share, own_share }) if share == own_share => writeln!(out, "  {share} of the time")?,
            Some(Time { share, own_share }) => {
                writeln!(out, "  {own_share} of the time, and may be inlined where {share} went")?
            }
            None => {}
        }
        out += &row("before", &|target| format!("{:.0}", function.cost_before.instructions(target)));
        out += &row("after", &|target| format!("{:.0}", function.cost_after.instructions(target)));
    }
    Ok(out)
}
