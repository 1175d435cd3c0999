//! One function's way from code to a validated body.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

use super::Job;
use crate::cost::{Cost, placed_cost};
use crate::emit::{self, EncodedBody, Scheduled};
use crate::engine::{Fingerprint, Freedom, Settings, rewrite};
use crate::ir::wiring::Function;
use crate::ir::{Code, Local};
use crate::load::{Body, lift};
use crate::loops::Savings;
use crate::report::{FunctionIndex, FunctionReport, Skip};

/// The progress made by then is kept.
const MOST_ROUNDS: usize = 8;
/// What engines accept.
const MOST_LOCALS: usize = 50_000;
const MOST_BODY_BYTES: usize = 7_654_321;

pub struct Rewritten {
    pub code: Code,
    /// How many of its locals the input has.
    pub declared_locals: usize,
    pub changed_locals: BTreeSet<Local>,
    pub report: FunctionReport,
    /// The clusters in which the rules have found nothing.
    pub settled: FxHashSet<Fingerprint>,
    pub savings: Savings,
}

pub struct Improved {
    pub body: EncodedBody,
    /// The locals that may not hold the values that they did in the input.
    pub changed_locals: BTreeSet<Local>,
    pub report: FunctionReport,
}

impl Rewritten {
    pub fn unchanged(code: Code, index: FunctionIndex) -> Rewritten {
        let report = FunctionReport {
            index,
            rewrites: BTreeMap::new(),
            cost_before: Cost::default(),
            cost_after: Cost::default(),
            is_finished: true,
        };
        let (changed_locals, settled, savings) = Default::default();
        Rewritten { declared_locals: code.locals.len(), code, changed_locals, report, settled, savings }
    }

    pub fn by_rules(self, job: &Job, body: &Body) -> Result<Rewritten, Skip> {
        if body.computes_on_vectors { self.improved(&job.settings) } else { Ok(self) }
    }

    /// Applies the rules until they find nothing in the new code either, as a second run would see it.
    /// Each round looks only at what the last one changed.
    pub fn improved(mut self, settings: &Settings) -> Result<Rewritten, Skip> {
        for _ in 0..MOST_ROUNDS {
            let mut function = lift(&self.code)?;
            let settings = Settings { function: self.report.index, settled: Some(&self.settled), ..*settings };
            let tally = rewrite(&mut function.graph, &function.layout, &settings);
            let freedom = settings.freedom;
            self.settled.extend(tally.settled);
            if tally.rewrites.is_empty() {
                return Ok(self);
            }
            let Scheduled { code, changed_locals } = match freedom {
                Freedom::Full => emit::schedule(&function),
                Freedom::MasksOnly => emit::patch_in_place(&function),
            };
            if self.report.rewrites.is_empty() {
                self.report.cost_before = total_cost(&function) - tally.delta;
                self.report.cost_after = self.report.cost_before;
            }
            self.report.cost_after += tally.delta;
            tally
                .loop_deltas
                .into_iter()
                .for_each(|(offset, delta)| *self.savings.entry(offset).or_default() += -delta);
            tally
                .rewrites
                .into_iter()
                .for_each(|(kind, count)| *self.report.rewrites.entry(kind).or_default() += count);
            self.changed_locals.extend(changed_locals);
            self.code = code;
        }
        self.report.is_finished = false;
        Ok(self)
    }
}

pub fn total_cost(Function { graph, layout, .. }: &Function) -> Cost {
    graph.live_values().map(|value| placed_cost(graph, layout, value)).sum()
}

/// Encodes and validates, unless nothing changed. The outer error is a fault of ours.
pub fn finish(job: &Job, body: &Body, rewritten: &Rewritten) -> Result<Option<Result<Improved, Skip>>> {
    let Rewritten { code, declared_locals, changed_locals, report, .. } = rewritten;
    if report.rewrites.is_empty() {
        return Ok(None);
    }
    let encoded = emit::encode(code, body, *declared_locals, job.tracks_offsets)?;
    if code.locals.len() > MOST_LOCALS || encoded.bytes.len() > MOST_BODY_BYTES {
        return Ok(Some(Err(Skip::TooLarge)));
    }
    body.validate_replacement(&encoded.bytes)
        .with_context(|| format!("internal error: the rewritten function {} is invalid", body.index().0))?;
    // An opcode may have been padded, and the new one is not.
    let moves_code = job.settings.freedom == Freedom::MasksOnly && encoded.bytes.len() != body.bytes().len();
    Ok((encoded.bytes != body.bytes() && !moves_code)
        .then(|| Ok(Improved { body: encoded, changed_locals: changed_locals.clone(), report: report.clone() })))
}
