//! The changed functions, in the order in which reports list them.

use std::cmp::Reverse;

use wasm_simd_opt::{FunctionReport, Report, Share, Symbols, Targets};

pub struct Gain<'a> {
    /// Which core module the function is in.
    pub module: usize,
    pub symbols: &'a Symbols<'a>,
    pub function: &'a FunctionReport,
    /// With a profile.
    pub time: Option<Time>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time {
    pub share: Share,
    /// Less than `share` where that is a caller's.
    pub own_share: Share,
}

/// By share of time, and where that does not decide, by estimate.
pub fn largest_first<'a>(report: &'a Report, symbols: &'a [Symbols<'a>], targets: Targets) -> Vec<Gain<'a>> {
    let modules = report.core_modules().iter().zip(symbols).enumerate();
    let mut gains: Vec<_> = modules
        .flat_map(|(module, (report, symbols))| {
            let time = |index| {
                report.heat.as_ref().map(|heat| Time { share: heat.share(index), own_share: heat.own_share(index) })
            };
            report.changed.iter().map(move |function| Gain { module, symbols, function, time: time(function.index) })
        })
        .collect();
    let loss = |function: &FunctionReport| (function.cost_after - function.cost_before).weighted_time(targets);
    gains.sort_by_key(|gain| (Reverse(gain.time), loss(gain.function)));
    gains
}
