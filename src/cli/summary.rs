//! The few lines that every run prints on stderr.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use wasm_simd_opt::{LeftBehind, Report, Restriction, Skip, inert};

use super::sizes;

/// How many skipped functions are listed for each reason.
const MOST_INDICES: usize = 8;

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The most frequent first.
pub fn rewrites_by_count(report: &Report) -> Vec<(&'static str, u32)> {
    let mut rewrites: Vec<_> = report.rewrites().into_iter().collect();
    rewrites.sort_by_key(|&(_, count)| Reverse(count));
    rewrites
}

pub fn render(input: &str, report: &Report, was_written: bool) -> String {
    let rewrites = rewrites_by_count(report);
    let total: u32 = rewrites.iter().map(|&(_, count)| count).sum();
    let what = match total {
        0 if report.restrictions.iter().any(Restriction::forbids_any_change) => "left as it is".to_owned(),
        0 => "nothing to improve".to_owned(),
        _ => format!(
            "{} {} in {}",
            if was_written { "made" } else { "could make" },
            counted(total as usize, "rewrite"),
            counted(report.changed.len(), "function")
        ),
    };
    let mut out = format!("{}: {what}; {}\n", inert(input), sizes::raw(report).in_bytes());
    if total > 0 {
        let kinds: Vec<_> = rewrites.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
        out += &format!("  {}\n", kinds.join(", "));
    }
    if report.lacks_simd {
        out += "  the module has no SIMD: pass --enable-simd to let its scalar code be vectorized\n";
    }
    let LeftBehind { copies, bytes, functions } = report.left_behind;
    if copies > 0 {
        let remedy = if report.core_modules()[0].heat.is_some() { "" } else { "--profile, or " };
        let copies = counted(copies, "good loop");
        out += &format!(
            "  the allowance left {copies} behind, for {bytes} more bytes: pass {remedy}a larger --max-growth\n"
        );
    }
    if functions > 0 {
        let functions = counted(functions, "less promising function");
        out += &format!("  the allowance left {functions} unexamined: pass --profile, or a larger --max-growth\n");
    }
    let mut skipped: BTreeMap<Skip, Vec<String>> = BTreeMap::new();
    for &(index, skip) in &report.skipped {
        skipped.entry(skip).or_default().push(index.0.to_string());
    }
    for (skip, indices) in skipped {
        let listed = indices[..indices.len().min(MOST_INDICES)].join(", ");
        let more = if indices.len() > MOST_INDICES { ", ..." } else { "" };
        out += &format!("  left {} unchanged ({listed}{more}): {skip}\n", counted(indices.len(), "function"));
    }
    out
}

/// For each restriction, what lifts it.
pub fn warnings(report: &Report) -> String {
    let warning = |restriction: &Restriction| {
        let advice = match restriction {
            Restriction::SourceMap => {
                "for the rest, pass --input-source-map and --output-source-map, or --drop-debug-info"
            }
            Restriction::SeparateDwarf => "for the rest, pass --input-dwarf and --output-dwarf, or --drop-debug-info",
            Restriction::CannotUpdate(_) => "for the rest, pass --drop-debug-info",
            Restriction::Signed => "optimize it before it is signed",
            Restriction::Relocations => "link it without --emit-relocs, or optimize it after the tool that needs them",
        };
        let outcome = if restriction.forbids_any_change() {
            "nothing was changed"
        } else {
            "only rewrites that move no code were allowed"
        };
        format!("warning: {outcome}, because {}\n  {advice}\n", inert(&restriction.to_string()))
    };
    // The core modules of a component often have the same to say.
    report.restrictions.iter().map(warning).collect::<BTreeSet<_>>().into_iter().collect()
}
