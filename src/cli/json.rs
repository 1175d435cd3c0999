//! The report for programs. docs/cli.md describes each field.

use std::collections::BTreeMap;

use serde::Serialize;
use wasm_simd_opt::{Report, SourceLine, Symbols, Targets, inert};

use super::gains::{Gain, largest_first};

/// Goes up when a field goes away or changes its meaning.
const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    bytes: Change<usize>,
    rewrites: BTreeMap<&'static str, u32>,
    functions: Vec<Improved<'a>>,
    skipped: Vec<Skipped>,
    restrictions: Vec<String>,
}

#[derive(Serialize)]
struct Change<T> {
    before: T,
    after: T,
}

#[derive(Serialize)]
struct Improved<'a> {
    module: usize,
    index: u32,
    name: Option<String>,
    source: Option<SourceLine<'a>>,
    rewrites: &'a BTreeMap<&'static str, u32>,
    estimated_cost: BTreeMap<String, Change<f64>>,
}

#[derive(Serialize)]
struct Skipped {
    module: usize,
    index: u32,
    name: Option<String>,
    reason: String,
}

pub fn render(report: &Report, symbols: &[Symbols], targets: Targets) -> serde_json::Result<String> {
    let functions = largest_first(report, symbols, targets).into_iter().map(|Gain { module, symbols, function }| {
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
        bytes: Change { before: report.bytes_before, after: report.bytes_after },
        rewrites: report.rewrites(),
        functions: functions.collect(),
        skipped: skipped.collect(),
        restrictions: report.restrictions.iter().map(|restriction| inert(&restriction.to_string())).collect(),
    };
    Ok(serde_json::to_string_pretty(&document)? + "\n")
}
