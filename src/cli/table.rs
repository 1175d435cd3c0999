//! The report for people.

use std::fmt::{self, Write};

use wasm_simd_opt::{Report, Symbols, Target, Targets};

use super::gains::{Gain, largest_first};
use super::summary::rewrites_by_count;

const MOST_FUNCTIONS: usize = 10;
const NARROWEST_COLUMN: usize = 7;

pub fn render(report: &Report, symbols: &[Symbols], targets: Targets) -> Result<String, fmt::Error> {
    if report.changed.is_empty() {
        return Ok("No rewrites.\n".to_owned());
    }
    let mut out = "Rewrites by kind\n".to_owned();
    for (kind, count) in rewrites_by_count(report) {
        writeln!(out, "{count:>8}  {kind}")?;
    }
    let gains = largest_first(report, symbols, targets);
    writeln!(out, "\nFunctions that gained most ({} of {})", gains.len().min(MOST_FUNCTIONS), gains.len())?;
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
    for Gain { module, symbols, function } in gains.into_iter().take(MOST_FUNCTIONS) {
        if !report.parts.is_empty() {
            write!(out, "module {module}, ")?;
        }
        writeln!(out, "{}", symbols.title(function.index))?;
        out += &row("before", &|target| format!("{:.0}", function.cost_before.instructions(target)));
        out += &row("after", &|target| format!("{:.0}", function.cost_after.instructions(target)));
    }
    Ok(out)
}
