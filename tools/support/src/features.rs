//! Which wasm features a module needs.

use anyhow::{Context, Result};
use wasm_simd_opt::Options;
use wasm_simd_opt::load::FEATURES;
use wasmparser::{Validator, WasmFeatures};

/// Checks that `after` is valid under a smallest set of features under which `before` is, and SIMD if enabled.
pub fn check_no_new_feature(before: &[u8], after: &[u8], options: &Options) -> Result<()> {
    let validate = |module, features| Validator::new_with_features(features).validate_all(module).map(drop);
    let needed = FEATURES.iter().fold(FEATURES, |features: WasmFeatures, feature| {
        let fewer = features.difference(feature);
        if validate(before, fewer).is_ok() { fewer } else { features }
    });
    let needed = if options.enable_simd { needed | WasmFeatures::SIMD } else { needed };
    validate(after, needed).with_context(|| format!("the input needs only {needed:?}"))
}
