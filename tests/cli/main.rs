//! The tool as its users run it. Needs node, clang-22, wasm-ld-22, llvm-dwarfdump, llvm-symbolizer and wasm-opt on PATH.

mod annotations;
mod command;
mod companions;
mod components;
mod copy_lines;
mod debug_info;
mod explain;
mod features;
mod files;
mod growth;
mod in_place;
mod modules;
mod profiles;
mod reports;
mod scalars;
mod seals;
mod source_maps;
