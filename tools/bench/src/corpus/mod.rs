//! The kernels to measure: those of `corpus/kernels/modules/*.wasm` and `corpus/*.wat`.

mod exports;
pub mod inputs;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use test_support::repository::modules_in;

pub use self::exports::{FunctionIndex, kernel_function, kernel_functions};
use self::inputs::Inputs;
use crate::optimizer::Optimizer;

/// One module, before and after optimization.
pub struct Suite {
    pub name: String,
    pub origin: Origin,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
    /// The selected kernels that use SIMD.
    pub kernels: Vec<Kernel>,
    /// How many selected kernels the compiler left scalar.
    pub scalar_kernels: usize,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    C,
    Rust,
    Intrinsics,
    Wat,
}

impl Origin {
    /// Only loops that a compiler vectorized count towards the headline figures.
    pub fn is_headline(self) -> bool {
        matches!(self, Self::C | Self::Rust)
    }
}

/// An exported function `name(out, a, b, n)`.
pub struct Kernel {
    pub name: String,
    pub inputs: Inputs,
    /// Whether the optimizer changed the function's body.
    pub changed: bool,
}

#[derive(clap::Args)]
pub struct Selection {
    /// Only the kernels whose name matches
    #[arg(long, value_name = "REGEX")]
    kernel: Option<Regex>,
    /// Only these modules, by file stem: clang22,rust,lanes
    #[arg(long, value_delimiter = ',')]
    suite: Vec<String>,
}

impl Selection {
    pub fn optimized_by(&self, optimizer: &dyn Optimizer) -> Result<Vec<Suite>> {
        let named = |path: PathBuf| (path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), path);
        let paths = [modules_in("corpus/kernels/modules")?, modules_in("corpus")?].concat();
        let mut modules: Vec<_> = paths.into_iter().map(named).collect();
        for wanted in &self.suite {
            let exists = modules.iter().any(|(name, _)| name == wanted);
            ensure!(exists, "there is no suite {wanted}");
        }
        modules.retain(|(name, _)| self.suite.is_empty() || self.suite.contains(name));

        let mut suites = Vec::new();
        for (name, path) in modules {
            let suite = self.load(name, &path, optimizer);
            suites.push(suite.with_context(|| format!("in {}", path.display()))?);
        }
        suites.retain(|suite| !suite.kernels.is_empty());
        ensure!(!suites.is_empty(), "no kernel with SIMD is selected");
        Ok(suites)
    }

    fn load(&self, name: String, path: &Path, optimizer: &dyn Optimizer) -> Result<Suite> {
        let origin = match name.as_str() {
            _ if path.extension() == Some("wat".as_ref()) => Origin::Wat,
            "rust" => Origin::Rust,
            "emcc" => Origin::Intrinsics,
            _ => Origin::C,
        };
        let before = wat::parse_file(path)?;
        let after = optimizer.optimize(&before)?;
        let (mut kernels, mut scalar_kernels) = (Vec::new(), 0);
        for function in kernel_functions(&before)? {
            if (self.kernel.as_ref()).is_some_and(|pattern| !pattern.is_match(function.name)) {
                continue;
            }
            if !function.uses_simd()? {
                scalar_kernels += 1;
                continue;
            }
            let inputs = match Inputs::in_manifest(function.name)? {
                Some(inputs) => inputs,
                None if origin == Origin::Wat => Inputs::default(),
                None => bail!("{} is missing from kernels.tsv", function.name),
            };
            kernels.push(Kernel {
                name: function.name.to_owned(),
                inputs,
                changed: function.code() != kernel_function(&after, function.name)?.code(),
            });
        }
        Ok(Suite { name, origin, before, after, kernels, scalar_kernels })
    }
}
