//! One function's way from code to a validated body.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::Job;
use crate::cost::{Cost, placed_cost};
use crate::emit::{self, EncodedBody, Scheduled};
use crate::ir::{Code, Local};
use crate::load::{Body, lift};
use crate::report::{FunctionReport, Skip};
use crate::rewrite::{Freedom, Settings, rewrite};

/// What engines accept.
const MOST_LOCALS: usize = 50_000;
const MOST_BODY_BYTES: usize = 7_654_321;

pub struct Rewritten {
    pub code: Code,
    /// How many of its locals the input has.
    pub declared_locals: usize,
    pub changed_locals: BTreeSet<Local>,
    pub report: FunctionReport,
}

pub struct Improved {
    pub body: EncodedBody,
    /// The locals that may not hold the values that they did in the input.
    pub changed_locals: BTreeSet<Local>,
    pub report: FunctionReport,
}

/// Applies the rules. If none gains, the report lists no rewrite and the code is the same.
pub fn apply_rules(code: Code, settings: &Settings) -> Result<Rewritten, Skip> {
    let (declared_locals, mut function) = (code.locals.len(), lift(&code)?);
    let tally = rewrite(&mut function, settings)?;
    let (graph, layout) = (&function.graph, &function.layout);
    let cost_after: Cost = graph
        .values()
        .filter(|&value| !tally.rewrites.is_empty() && graph[value].uses > 0)
        .map(|value| placed_cost(graph, layout, value))
        .sum();
    let report = FunctionReport {
        index: settings.function,
        rewrites: tally.rewrites,
        cost_before: cost_after - tally.delta,
        cost_after,
    };
    let Scheduled { code, changed_locals } = match settings.freedom {
        _ if report.rewrites.is_empty() => Scheduled { code, changed_locals: BTreeSet::new() },
        Freedom::Full => emit::schedule(&function),
        Freedom::MasksOnly => emit::patch_in_place(&function),
    };
    Ok(Rewritten { code, declared_locals, changed_locals, report })
}

/// Encodes and validates, unless nothing changed. The outer error is a fault of ours.
pub fn finish(job: &Job, body: &Body, rewritten: &Rewritten) -> Result<Option<Result<Improved, Skip>>> {
    let Rewritten { code, declared_locals, changed_locals, report } = rewritten;
    if report.rewrites.is_empty() {
        return Ok(None);
    }
    let encoded = emit::encode(code, body, *declared_locals, job.tracks_offsets)?;
    if code.locals.len() > MOST_LOCALS || encoded.bytes.len() > MOST_BODY_BYTES {
        return Ok(Some(Err(Skip::TooLarge)));
    }
    body.validate_replacement(&encoded.bytes)
        .with_context(|| format!("internal error: the rewritten function {} is invalid", body.index().0))?;
    Ok((encoded.bytes != body.bytes())
        .then(|| Ok(Improved { body: encoded, changed_locals: changed_locals.clone(), report: report.clone() })))
}
