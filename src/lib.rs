//! Makes linked WebAssembly SIMD modules run faster.

#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod cost;
mod emit;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod load;
mod memo;
mod pipeline;
mod report;
#[doc(hidden)]
pub mod rewrite;

use anyhow::Result;

pub use cost::{Cpu, Engine, Target, Targets};
pub use report::{FunctionIndex, FunctionReport, Pass, Report, Skip};

use rewrite::observer::Observer;
use rewrite::{Freedom, Settings};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub targets: Targets,
    pub skip: Vec<Pass>,
    pub max_growth: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Optimized {
    pub module: Vec<u8>,
    pub report: Report,
}

pub fn optimize(bytes: &[u8], options: &Options) -> Result<Optimized> {
    optimize_observed(bytes, options, None)
}

#[doc(hidden)]
pub fn optimize_observed(bytes: &[u8], options: &Options, observer: Option<&dyn Observer>) -> Result<Optimized> {
    let module = load::Module::parse(bytes)?;
    let holds_offsets = |name: &str| {
        name.starts_with(".debug_")
            || name.starts_with("metadata.code.")
            || ["sourceMappingURL", "external_debug_info"].contains(&name)
    };
    let is_frozen = module.sections.iter().filter_map(|section| section.name).any(holds_offsets);
    let settings = Settings {
        function: FunctionIndex(0),
        profile: cost::Profile::new(options.targets),
        freedom: if is_frozen { Freedom::MasksOnly } else { Freedom::Full },
        skipped: &options.skip,
        observer,
        guarded: None,
    };
    let outcomes = pipeline::run(&pipeline::Job {
        module: &module,
        settings,
        is_chosen: &|_| true,
        tracks_offsets: false,
        max_growth: options.max_growth,
    })?;
    let replaced =
        outcomes.iter().filter_map(|(&index, outcome)| Some((index, &outcome.as_ref().ok()?.body.bytes[..]))).collect();
    let module = emit::write_module(&module, &replaced);
    let mut report = Report { bytes_before: bytes.len(), bytes_after: module.len(), ..Report::default() };
    for (index, outcome) in outcomes {
        match outcome {
            Ok(improved) => report.changed.push(improved.report),
            Err(skip) => report.skipped.push((index, skip)),
        }
    }
    Ok(Optimized { module, report })
}
