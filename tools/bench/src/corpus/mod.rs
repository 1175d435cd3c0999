//! The kernels to measure.

mod exports;
pub mod files;
mod group;
pub mod inputs;

use std::fs;

use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;

pub use self::exports::{SIMD_PREFIX, kernel_function, kernel_functions};
use self::files::{Origin, SuiteFile};
pub use self::group::Group;
use self::inputs::{ELEMENTS, Inputs};
use crate::optimizer::Optimizer;
use crate::ratio::Build;

/// A copy of a loop pays for its checks once a run, so losses show in the short ones.
const LOSS_LENGTHS: [u16; 8] = [16, 17, 24, 32, 48, 64, 256, ELEMENTS];

/// One module, before and after optimization.
pub struct Suite {
    pub name: String,
    pub origin: Origin,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
    rival: Option<Vec<u8>>,
    /// Those that are selected.
    pub kernels: Vec<Kernel>,
}

impl Suite {
    pub fn builds(&self) -> Vec<(Build, &[u8])> {
        let own = Build::OWN.map(|build| (build, build.choose(&self.before[..], &self.after[..])));
        own.into_iter().chain(self.rival.as_deref().map(|module| (Build::Rival, module))).collect()
    }
}

/// A call of an exported function `name(out, a, b, n)`.
pub struct Kernel {
    pub name: String,
    pub inputs: Inputs,
    pub group: Group,
    /// Whether the optimizer changed the function's body.
    pub changed: bool,
}

#[derive(clap::Args)]
pub struct Selection {
    /// Only the kernels whose name matches
    #[arg(long, value_name = "REGEX")]
    kernel: Option<Regex>,
    /// Only these suites, or folders of them: clang22,small/apps,plain,losses
    #[arg(long, value_delimiter = ',')]
    suite: Vec<String>,
    /// The values of `n` to call with [default: 2048, and from 16 up for the losses]
    #[arg(long, value_delimiter = ',', value_parser = clap::value_parser!(u16).range(1..=i64::from(ELEMENTS)))]
    elements: Vec<u16>,
    /// Add the held-out suites. They are for final figures, never for tuning
    #[arg(long)]
    held_out: bool,
}

impl Selection {
    pub fn optimized_by(&self, optimizer: &dyn Optimizer) -> Result<Vec<Suite>> {
        let mut files = SuiteFile::all(self.held_out)?;
        for wanted in &self.suite {
            ensure!(files.iter().any(|file| file.goes_by(wanted)), "there is no suite {wanted}");
        }
        files.retain(|file| self.suite.is_empty() || self.suite.iter().any(|wanted| file.goes_by(wanted)));

        let mut suites = Vec::new();
        for file in &files {
            suites.extend(self.load(file, optimizer).with_context(|| format!("in {}", file.path.display()))?);
        }
        ensure!(!suites.is_empty(), "no kernel is selected");
        Ok(suites)
    }

    /// Gives nothing if none of its kernels is selected.
    fn load(&self, file: &SuiteFile, optimizer: &dyn Optimizer) -> Result<Option<Suite>> {
        let before = wat::parse_file(&file.path)?;
        let mut functions = kernel_functions(&before)?;
        functions.retain(|function| self.kernel.as_ref().is_none_or(|pattern| pattern.is_match(function.name)));
        if functions.is_empty() {
            return Ok(None);
        }
        let after = optimizer.optimize(&before)?;
        let mut kernels = Vec::new();
        for function in functions {
            let inputs = match Inputs::in_manifest(function.name)? {
                Some(inputs) => inputs,
                None if file.origin == Origin::Wat => Inputs::default(),
                None => bail!("{} is missing from kernels.tsv", function.name),
            };
            let group = Group::of(file, function.uses_simd()?);
            let changed = function.code() != kernel_function(&after, function.name)?.code();
            let kernel = |&n| Kernel { name: function.name.to_owned(), inputs: Inputs { n, ..inputs }, group, changed };
            kernels.extend(self.lengths(file.origin).iter().map(kernel));
        }
        let rival = file.rival.as_ref().map(fs::read).transpose()?;
        Ok(Some(Suite { name: file.name.clone(), origin: file.origin, before, after, rival, kernels }))
    }

    fn lengths(&self, origin: Origin) -> &[u16] {
        match origin {
            _ if !self.elements.is_empty() => &self.elements,
            Origin::Loss => &LOSS_LENGTHS,
            _ => &[ELEMENTS],
        }
    }
}
