//! The report for programs. docs/cli.md describes each field.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use wasm_simd_opt::{Heat, Report, SourceLine, Symbols, Targets, inert};

use super::gains::{Gain, largest_first};
use super::sizes::{self, Change};

/// Goes up when a field goes away or changes its meaning.
const VERSION: u32 = 1;
const MOST_HOT_FUNCTIONS: usize = 10;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    bytes: Change<usize>,
    gzipped_bytes: Change<usize>,
    rewrites: BTreeMap<&'static str, u32>,
    functions: Vec<Improved<'a>>,
    hottest: Vec<Hot>,
    skipped: Vec<Skipped>,
    restrictions: Vec<String>,
}

#[derive(Serialize)]
struct Improved<'a> {
    module: usize,
    index: u32,
    name: Option<String>,
    source: Option<SourceLine<'a>>,
    rewrites: &'a BTreeMap<&'static str, u32>,
    estimated_cost: BTreeMap<String, Change<f64>>,
    time_share: Option<f64>,
    own_time_share: Option<f64>,
}

#[derive(Serialize)]
struct Hot {
    module: usize,
    index: u32,
    name: Option<String>,
    own_time_share: f64,
}

#[derive(Serialize)]
struct Skipped {
    module: usize,
    index: u32,
    name: Option<String>,
    reason: String,
}

pub fn render(
    report: &Report,
    gzipped_bytes: Change<usize>,
    symbols: &[Symbols],
    targets: Targets,
) -> serde_json::Result<String> {
    let gains = largest_first(report, symbols, targets);
    let functions = gains.into_iter().map(|Gain { module, symbols, function, time }| {
        let costs = targets.iter().map(|target| {
            let [before, after] = [function.cost_before, function.cost_after].map(|cost| cost.instructions(target));
            (target.to_string(), Change { before, after })
        });
        Improved {
            module,
            index: function.index.0,
            name: symbols.name(function.index),
            source: symbols.source(function.index),
            rewrites: &function.rewrites,
            estimated_cost: costs.collect(),
            time_share: time.map(|time| time.share.fraction()),
            own_time_share: time.map(|time| time.own_share.fraction()),
        }
    });
    let skipped = report.core_modules().iter().zip(symbols).enumerate().flat_map(|(module, (report, symbols))| {
        report.skipped.iter().map(move |&(index, skip)| Skipped {
            module,
            index: index.0,
            name: symbols.name(index),
            reason: skip.to_string(),
        })
    });
    let document = Document {
        version: VERSION,
        bytes: sizes::raw(report),
        gzipped_bytes,
        rewrites: report.rewrites(),
        functions: functions.collect(),
        hottest: hottest(report, symbols),
        skipped: skipped.collect(),
        restrictions: report.restrictions.iter().map(|restriction| inert(&restriction.to_string())).collect(),
    };
    Ok(serde_json::to_string_pretty(&document)? + "\n")
}

/// Whether they changed or not.
fn hottest(report: &Report, symbols: &[Symbols]) -> Vec<Hot> {
    let mut shares = Vec::new();
    for (module, report) in report.core_modules().iter().enumerate() {
        shares.extend(report.heat.iter().flat_map(Heat::own_shares).map(|(index, share)| (module, index, share)));
    }
    shares.sort_by_key(|&(_, _, share)| Reverse(share));
    let hot = shares.into_iter().take(MOST_HOT_FUNCTIONS).map(|(module, index, share)| Hot {
        module,
        index: index.0,
        name: symbols[module].name(index),
        own_time_share: share.fraction(),
    });
    hot.collect()
}
