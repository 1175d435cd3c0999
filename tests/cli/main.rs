//! The tool as its users run it. Needs node, llvm-dwarfdump, llvm-symbolizer and wasm-opt on PATH.

mod annotations;
mod command;
mod companions;
mod components;
mod debug_info;
mod explain;
mod features;
mod files;
mod modules;
mod profiles;
mod reports;
mod seals;
mod source_maps;
