//! The changed functions, in the order in which reports list them.

use wasm_simd_opt::{FunctionReport, Report, Symbols, Targets};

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
    gains.sort_by_key(|gain| (gain.function.cost_after - gain.function.cost_before).weighted_time(targets));
    gains
}
