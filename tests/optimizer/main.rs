//! The optimizer against its contract. These share one binary, because linking Wasmtime is slow.

mod cases;
mod contract;
mod files;
mod finished_code;
mod handlers;
mod kernels;
mod progress;
mod published_modules;
mod regressions;
mod remains;
mod saturation;
#[cfg(target_os = "linux")]
mod scale;
mod second_runs;
mod spec;
