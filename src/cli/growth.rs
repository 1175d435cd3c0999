//! The value of `--max-growth`.

use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use wasm_simd_opt::Percentage;

#[derive(Clone, Copy, Default)]
pub struct Growth {
    pub bytes: Option<usize>,
    pub share: Option<Percentage>,
}

impl FromStr for Growth {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Growth> {
        let mut growth = Growth::default();
        for part in text.strip_prefix('+').unwrap_or(text).split('+').map(str::trim) {
            let is_repeated = if part.ends_with('%') {
                growth.share.replace(part.parse()?).is_some()
            } else {
                let bytes: u64 = part.parse().ok().context("expected bytes or a percentage, as in 4096 or 2%")?;
                growth.bytes.replace(bytes.try_into().unwrap_or(usize::MAX)).is_some()
            };
            ensure!(!is_repeated, "expected at most one percentage and one number of bytes");
        }
        Ok(growth)
    }
}
