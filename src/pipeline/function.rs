//! One function's way from code to a validated body.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::Job;
use crate::cost::{Cost, placed_cost};
use crate::emit::{self, EncodedBody, Scheduled};
use crate::ir::{Code, Local};
use crate::load::{Body, lift};
use crate::report::{FunctionReport, Skip};
use crate::rewrite::{self, Freedom, Settings};

/// What engines accept.
const MOST_LOCALS: usize = 50_000;
const MOST_BODY_BYTES: usize = 7_654_321;

pub struct Improved {
    pub body: EncodedBody,
    /// The locals that may not hold the values that they did in the input.
    pub changed_locals: BTreeSet<Local>,
    pub report: FunctionReport,
}

/// The outer error is a fault of ours; the inner one leaves the function as it is.
pub fn improve(job: &Job, body: &Body, code: &Code) -> Result<Result<Option<Improved>, Skip>> {
    let (Scheduled { code: improved, changed_locals }, report) = match rewritten(job, body, code) {
        Ok(Some(rewritten)) => rewritten,
        Ok(None) => return Ok(Ok(None)),
        Err(skip) => return Ok(Err(skip)),
    };
    let encoded = emit::encode(&improved, body, code.locals.len(), job.tracks_offsets)?;
    if improved.locals.len() > MOST_LOCALS || encoded.bytes.len() > MOST_BODY_BYTES {
        return Ok(Err(Skip::TooLarge));
    }
    body.validate_replacement(&encoded.bytes)
        .with_context(|| format!("internal error: the rewritten function {} is invalid", body.index().0))?;
    Ok(Ok(Some(Improved { body: encoded, changed_locals, report })))
}

fn rewritten(job: &Job, body: &Body, code: &Code) -> Result<Option<(Scheduled, FunctionReport)>, Skip> {
    let settings = Settings { function: body.index(), ..job.settings };
    let mut function = lift(code)?;
    let tally = rewrite::rewrite(&mut function, &settings)?;
    if tally.rewrites.is_empty() {
        return Ok(None);
    }
    let live = function.graph.values().filter(|&value| function.graph[value].uses > 0);
    let cost_after: Cost = live.map(|value| placed_cost(&function.graph, &function.layout, value)).sum();
    let report = FunctionReport {
        index: body.index(),
        rewrites: tally.rewrites,
        cost_before: cost_after - tally.delta,
        cost_after,
    };
    let code = match settings.freedom {
        Freedom::Full => emit::schedule(&function),
        Freedom::MasksOnly => emit::patch_in_place(&function),
    };
    Ok(Some((code, report)))
}
