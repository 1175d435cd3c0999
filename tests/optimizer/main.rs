//! The optimizer against its contract. These share one binary, because linking Wasmtime is slow.

mod cases;
mod contract;
mod files;
mod kernels;
mod published_modules;
mod regressions;
mod saturation;
#[cfg(target_os = "linux")]
mod scale;
mod spec;

#[path = "../support/differential/mod.rs"]
mod differential;
#[path = "../support/features.rs"]
mod features;
#[path = "../support/published.rs"]
mod published;
#[path = "../support/rules.rs"]
mod rules;
#[path = "../support/targets.rs"]
mod targets;
