//! Modules from wasm-smith, for the features that our own generator does not write.

use anyhow::Result;
use arbitrary::Unstructured;
use test_support::differential::Seed;
use wasm_smith::{Config, InstructionKind, InstructionKinds, Module};

const RANDOM_BYTES: usize = 12_000;
const MOST_MEMORY_BYTES: u64 = 4 << 16;

pub fn module(seed: Seed) -> Result<Vec<u8>> {
    let mut rng = fastrand::Rng::with_seed(seed.0);
    let bytes: Vec<u8> = std::iter::repeat_with(|| rng.u8(..)).take(RANDOM_BYTES).collect();
    let mut config = Config {
        min_types: 2,
        min_funcs: 8,
        max_imports: 0,
        max_memories: 2,
        max_memory32_bytes: MOST_MEMORY_BYTES,
        max_memory64_bytes: MOST_MEMORY_BYTES.into(),
        memory_max_size_required: true,
        max_table_elements: 100,
        table_max_size_required: true,
        // Any of these could trap before a function is called.
        max_data_segments: 0,
        max_element_segments: 0,
        allow_start_export: false,
        limit_arrays_in_const_exprs: true,
        wide_arithmetic_enabled: true,
        // A wait would never return, and other sizes of page are no standard yet.
        threads_enabled: false,
        custom_page_sizes_enabled: false,
        gc_enabled: rng.u8(..3) == 0,
        disallow_traps: rng.u8(..4) == 0,
        ..Config::default()
    };
    if rng.bool() {
        use InstructionKind::{Control, Memory, Parametric, Variable, Vector};
        config.allowed_instructions = InstructionKinds::new(&[Control, Memory, Parametric, Variable, Vector]);
    }
    Ok(Module::new(config, &mut Unstructured::new(&bytes))?.to_bytes())
}
