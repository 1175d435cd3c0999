//! The few lines that every run prints on stderr.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use wasm_simd_opt::{Report, Restriction, Skip, inert};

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

/// For each restriction, the flags that lift it.
pub fn warnings(report: &Report) -> String {
    let warning = |restriction: &Restriction| {
        let update = match restriction {
            Restriction::SourceMap => "--input-source-map and --output-source-map, or ",
            Restriction::SeparateDwarf => "--input-dwarf and --output-dwarf, or ",
            Restriction::CannotUpdate(_) => "",
        };
        format!(
            "warning: only rewrites that move no code were allowed, because {}\n  for the rest, pass {update}--drop-debug-info\n",
            inert(&restriction.to_string())
        )
    };
    report.restrictions.iter().map(warning).collect()
}
