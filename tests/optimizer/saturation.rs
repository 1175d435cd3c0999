//! The 16-bit saturation cases, on every value that a lane can hold.

use anyhow::{Context, Result, ensure};
use test_support::differential::engine::config;
use test_support::repository::in_repository;
use test_support::targets::target_sets;
use wasm_simd_opt::{Options, optimize};
use wasmtime::{Engine, Instance, Module, Store, V128};

/// Each function of the module, with the bounds that it clamps to before it keeps the low byte.
const CLAMPS: [(&str, i32, i32); 10] = [
    ("signed", -128, 127),
    ("signed_by_selects", -128, 127),
    ("to_unsigned", 0, 255),
    ("to_unsigned_by_nested_selects", 0, 255),
    ("unsigned", 0, 255),
    ("unsigned_by_lanes", 0, 255),
    ("tighter", 16, 235),
    ("tighter_below", -127, 127),
    ("near_too_wide", -129, 128),
    ("near_one_side_only", -32768, 255),
];

#[test]
fn clamps_are_right_for_every_16_bit_value() -> Result<()> {
    let engine = Engine::new(&config())?;
    let original = wat::parse_file(in_repository("snapshots/rules/saturation_16.wat"))?;
    let mut modules = vec![("no target", original.clone())];
    for (name, targets) in target_sets() {
        let optimized = optimize(&original, &Options { targets, ..Options::default() })?.module;
        ensure!(optimized != original, "nothing improved for {name}");
        if modules.iter().all(|(_, earlier)| *earlier != optimized) {
            modules.push((name, optimized));
        }
    }
    modules.iter().try_for_each(|(name, module)| check_clamps(&engine, module).with_context(|| format!("for {name}")))
}

fn check_clamps(engine: &Engine, module: &[u8]) -> Result<()> {
    let mut store = Store::new(engine, ());
    let instance = Instance::new(&mut store, &Module::new(engine, module)?, &[])?;
    let values: Vec<u16> = (0..=u16::MAX).collect();
    for (name, low, high) in CLAMPS {
        let function = instance.get_typed_func::<(V128, V128), V128>(&mut store, name)?;
        let number = |bits: u16| if name.starts_with("unsigned") { i32::from(bits) } else { i32::from(bits as i16) };
        for lanes in values.chunks(16) {
            let bytes = function.call(&mut store, (vector(&lanes[..8]), vector(&lanes[8..])))?.as_u128().to_le_bytes();
            for (&lane, byte) in lanes.iter().zip(bytes) {
                ensure!(byte == number(lane).clamp(low, high) as u8, "{name} of {lane:#06x} is {byte:#04x}");
            }
        }
    }
    Ok(())
}

fn vector(lanes: &[u16]) -> V128 {
    lanes.iter().rev().fold(0, |bits, &lane| bits << 16 | u128::from(lane)).into()
}
