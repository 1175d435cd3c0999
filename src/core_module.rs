//! Optimizes one core module, as freely as its debug info allows.

use anyhow::Result;

use crate::cost::Weights;
use crate::engine::observer::Observer;
use crate::engine::{Freedom, Settings};
use crate::load::Module;
use crate::profile::Heat;
use crate::report::{FunctionIndex, Report, Restriction};
use crate::rules::RULES;
use crate::symbols::Names;
use crate::{DebugFile, Optimized, Options, emit, offsets, pipeline};

/// `outer_seal` is that of a component around the module.
pub fn optimize(
    bytes: &[u8],
    options: &Options,
    outer_seal: Option<Restriction>,
    observer: Option<&dyn Observer>,
) -> Result<Optimized> {
    let module = Module::parse(bytes)?;
    offsets::companions::ensure_belong(&module, options)?;
    let seal = outer_seal.or_else(|| offsets::seals::of(&module.sections));
    let restrictions = seal.map_or_else(|| offsets::restrictions(&module, options), |seal| vec![seal]);
    // Only updating DWARF shows whether it can be updated. It nearly always can, so that is tried first.
    attempt(&module, options, restrictions.clone(), observer).or_else(|error| {
        let found = error.downcast::<Restriction>()?;
        attempt(&module, options, [restrictions, vec![found]].concat(), observer)
    })
}

/// Fails with a `Restriction` if there proves to be one more.
pub fn attempt(
    module: &Module,
    options: &Options,
    restrictions: Vec<Restriction>,
    observer: Option<&dyn Observer>,
) -> Result<Optimized> {
    if restrictions.iter().any(Restriction::forbids_any_change) {
        return Ok(untouched(module, options, restrictions));
    }
    let chosen = (!options.only.is_empty()).then(|| Names::of(module).matching(&options.only));
    let settings = Settings {
        function: FunctionIndex(0),
        rules: RULES,
        weights: Weights::new(options.targets),
        freedom: if restrictions.is_empty() { Freedom::Full } else { Freedom::MasksOnly },
        skipped: &options.skip,
        observer,
        guarded: None,
        settled: None,
    };
    let tracks_offsets = offsets::are_held(module, options);
    let heat = Heat::of(module, &options.profiles);
    let lacks_simd = !options.enable_simd && !module.bodies.iter().any(|body| body.mentions_vectors);
    let pipeline::Run { outcomes, remarks, passed_over, left_behind } = pipeline::run(&pipeline::Job {
        module,
        settings,
        is_chosen: &|index| chosen.as_ref().is_none_or(|chosen| chosen.contains(&index)),
        tracks_offsets,
        may_copy: restrictions.is_empty() && !lacks_simd,
        max_growth: options.max_growth,
        max_growth_share: options.max_growth_share,
        heat: heat.as_ref(),
        expansions: None,
        progress: options.progress.as_deref(),
    })?;
    let replaced =
        outcomes.iter().filter_map(|(&index, outcome)| Some((index, &outcome.as_ref().ok()?.body.bytes[..]))).collect();
    let mut optimized = Optimized {
        module: emit::write_module(module, &replaced)?,
        source_map: None,
        separate_dwarf: None,
        report: Report {
            restrictions,
            heat,
            lacks_simd,
            left_behind,
            remarks,
            passed_over,
            bytes_before: module.bytes.len(),
            ..Report::default()
        },
    };
    if tracks_offsets {
        offsets::follow(module, &outcomes, options, &mut optimized)?;
    }
    let report = &mut optimized.report;
    report.bytes_after = optimized.module.len();
    for (index, outcome) in outcomes {
        match outcome {
            Ok(improved) => report.changed.push(improved.report),
            Err(skip) => report.skipped.push((index, skip)),
        }
    }
    Ok(optimized)
}

fn untouched(module: &Module, options: &Options, restrictions: Vec<Restriction>) -> Optimized {
    let contents = |file: &Option<DebugFile>| file.as_ref().map(|file| file.contents.clone());
    let (size, heat) = (module.bytes.len(), Heat::of(module, &options.profiles));
    Optimized {
        module: module.bytes.to_vec(),
        source_map: contents(&options.source_map),
        separate_dwarf: contents(&options.separate_dwarf),
        report: Report { restrictions, heat, bytes_before: size, bytes_after: size, ..Report::default() },
    }
}
