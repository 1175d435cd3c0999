//! The values of `--target` that tests try.

use wasm_simd_opt::{Cpu, Engine, Targets};

/// All together, then each engine and each CPU, with their names.
pub fn target_sets() -> impl Iterator<Item = (&'static str, Targets)> {
    let names = ["all"].into_iter().chain(Engine::ALL.map(Engine::name)).chain(Cpu::ALL.map(Cpu::name));
    names.map(|name| (name, name.parse().expect("engines and CPUs parse from their names")))
}
