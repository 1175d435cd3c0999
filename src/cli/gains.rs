//! The changed functions, in the order in which reports list them.

use wasm_simd_opt::cost::Profile;
use wasm_simd_opt::symbols::Symbols;
use wasm_simd_opt::{FunctionReport, Report, Targets};

pub struct Gain<'a> {
    /// Which core module the function is in.
    pub module: usize,
    pub symbols: &'a Symbols<'a>,
    pub function: &'a FunctionReport,
}

pub fn largest_first<'a>(report: &'a Report, symbols: &'a [Symbols<'a>], targets: Targets) -> Vec<Gain<'a>> {
    let modules = report.core_modules().iter().zip(symbols).enumerate();
    let mut gains: Vec<_> = modules
        .flat_map(|(module, (report, symbols))| {
            report.changed.iter().map(move |function| Gain { module, symbols, function })
        })
        .collect();
    let profile = Profile::new(targets);
    gains.sort_by_key(|gain| profile.time(&(gain.function.cost_after - gain.function.cost_before)));
    gains
}
