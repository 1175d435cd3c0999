//! Makes linked WebAssembly SIMD modules run faster.
//!
//! [`optimize`] takes a module or a component in the binary format, and gives one that behaves the
//! same, with a [`Report`] of what changed.
//!
//! ```
//! use wasm_simd_opt::{Options, optimize};
//!
//! // The shuffle only moves the lane that is then extracted.
//! let input = wat::parse_str(
//!     "(module (func (export \"third\") (param $v v128) (result i32)
//!        (i32x4.extract_lane 0
//!          (i8x16.shuffle 8 9 10 11 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $v) (local.get $v)))))",
//! )?;
//! let options = Options { targets: "v8,x64".parse()?, ..Options::default() };
//! let optimized = optimize(&input, &options)?;
//!
//! assert_eq!(optimized.report.changed.len(), 1);
//! assert!(optimized.module.len() < input.len());
//! # Ok::<(), anyhow::Error>(())
//! ```

// Some items serve only the tests and tools. Lints see them in a build with the feature.
#![cfg_attr(not(feature = "internals"), allow(dead_code, unused_imports))]

#[cfg(feature = "internals")]
pub mod analysis;
#[cfg(not(feature = "internals"))]
mod analysis;
mod component;
mod core_module;
#[cfg(feature = "internals")]
pub mod cost;
#[cfg(not(feature = "internals"))]
mod cost;
mod emit;
#[cfg(feature = "internals")]
pub mod engine;
#[cfg(not(feature = "internals"))]
mod engine;
mod explain;
#[cfg(feature = "internals")]
pub mod ir;
#[cfg(not(feature = "internals"))]
mod ir;
#[cfg(feature = "internals")]
pub mod known;
#[cfg(not(feature = "internals"))]
mod known;
#[cfg(feature = "internals")]
pub mod load;
#[cfg(not(feature = "internals"))]
mod load;
#[cfg(feature = "internals")]
pub mod loops;
#[cfg(not(feature = "internals"))]
mod loops;
mod memo;
mod offsets;
mod options;
mod order;
mod pipeline;
mod profile;
mod report;
#[cfg(feature = "internals")]
pub mod rules;
#[cfg(not(feature = "internals"))]
mod rules;
mod sections;
#[cfg(feature = "internals")]
pub mod symbols;
#[cfg(not(feature = "internals"))]
mod symbols;

use anyhow::{Result, ensure};

pub use cost::{Cost, Cpu, Engine, Target, Targets};
pub use explain::explain;
pub use load::{MAX_MODULE_BYTES, check_size};
pub use offsets::to_text;
pub use options::{DebugFile, Link, Options, Percentage, Progress, Unusable};
pub use profile::{Heat, Profile, Share};
pub use report::{FunctionIndex, FunctionReport, LeftBehind, Pass, Report, Restriction, Skip};
pub use symbols::{Selector, SourceLine, Symbols, inert};

use engine::observer::Observer;

/// What [`optimize`] gives.
#[derive(Clone, Debug)]
pub struct Optimized {
    /// Equal to the input if nothing improved.
    pub module: Vec<u8>,
    /// The source map for `module`, if [`Options::source_map`] was given.
    pub source_map: Option<Vec<u8>>,
    /// The DWARF file for `module`, if [`Options::separate_dwarf`] was given.
    pub separate_dwarf: Option<Vec<u8>>,
    pub report: Report,
}

/// Optimizes a linked module, or the core modules of a component, on rayon's current thread pool.
///
/// # Errors
///
/// If `bytes` are invalid or a relocatable object, if a debug file of `options` is not one or
/// belongs to another module, if [`Options::only`] names no function, or if the module took no time in
/// [`Options::profiles`].
pub fn optimize(bytes: &[u8], options: &Options) -> Result<Optimized> {
    optimize_any(bytes, options, None)
}

/// [`optimize`], telling `observer` of each rewrite.
#[cfg(feature = "internals")]
pub fn optimize_observed(bytes: &[u8], options: &Options, observer: Option<&dyn Observer>) -> Result<Optimized> {
    optimize_any(bytes, options, observer)
}

fn optimize_any(bytes: &[u8], options: &Options, observer: Option<&dyn Observer>) -> Result<Optimized> {
    symbols::ensure_each_matches(&options.only, bytes)?;
    profile::ensure_related(&options.profiles, bytes)?;
    if !wasmparser::Parser::is_component(bytes) {
        return core_module::optimize(bytes, options, None, observer);
    }
    ensure!(
        options.source_map.is_none() && options.separate_dwarf.is_none(),
        "a source map or DWARF file belongs to one core module: optimize that before making the component"
    );
    let mut parts = Vec::new();
    let module = component::edited(bytes, &mut |section, around| {
        let Some(module) = component::core_module(section) else { return Ok(sections::Edit::Keep) };
        let seal = around.iter().find_map(|sections| offsets::seals::of(sections));
        let Optimized { module, report, .. } = core_module::optimize(module, options, seal, observer)?;
        parts.push(report);
        Ok(sections::Edit::Replace(module))
    })?;
    let report = Report::of_component(parts, bytes.len(), module.len());
    Ok(Optimized { module, source_map: None, separate_dwarf: None, report })
}
