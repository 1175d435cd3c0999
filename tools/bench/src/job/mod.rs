//! Whole jobs: a module, and the driver in `tools/bench/workloads` that does real work with it.

mod crates;
mod packages;
mod prepared;
mod profile;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde::Deserialize;
use test_support::published::Published;
use test_support::repository::in_repository;

pub use self::prepared::{Preparation, Prepared};

const WORKLOADS: &str = "tools/bench/workloads";

/// The jobs that share a geometric mean.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Family {
    /// Published modules with SIMD
    Simd,
    /// Popular Rust crates, built from source with SIMD
    Crates,
    /// Published modules without SIMD
    Plain,
    /// Published modules without SIMD that the optimizer is not tuned on
    HeldOut,
    /// Outside the means: one repeats the work of ort117, and one is timed on threads
    Further,
}

impl Family {
    /// The name of its mean, if it has one.
    pub fn title(self) -> Option<&'static str> {
        match self {
            Self::Simd => Some("with SIMD"),
            Self::Crates => Some("Rust crates"),
            Self::Plain => Some("without SIMD"),
            Self::HeldOut => Some("held out"),
            Self::Further => None,
        }
    }

    pub fn jobs(self) -> impl Iterator<Item = Job> {
        let names: &[&str] = match self {
            Self::Simd => &["argon2", "ffmpeg", "ort117", "rapier3d", "tesseract", "tfjs", "webp-enc"],
            Self::Crates => &["crates"],
            Self::Plain => &["jpeg-dec", "opencv", "photon", "resvg", "webp-enc-plain"],
            Self::HeldOut => &["avif-enc", "pdfium", "vorbis"],
            Self::Further => &["ort117-jsep", "vips-jxl"],
        };
        names.iter().map(move |&name| Job { name, family: self })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Job {
    pub name: &'static str,
    pub family: Family,
}

impl Job {
    pub fn all() -> impl Iterator<Item = Self> {
        <Family as clap::ValueEnum>::value_variants().iter().flat_map(|family| family.jobs())
    }

    pub fn named(name: &str) -> Result<Self, String> {
        let names = || Self::all().map(|job| job.name).collect::<Vec<_>>().join(", ");
        Self::all().find(|job| job.name == name).ok_or_else(|| format!("the jobs are {}", names()))
    }

    fn module(self) -> Result<PathBuf> {
        if self.family == Family::Crates { crates::build() } else { Published::named(self.name)?.fetch() }
    }

    fn driver(self) -> PathBuf {
        in_repository(&format!("{WORKLOADS}/{}.mjs", self.name.trim_end_matches("-plain")))
    }

    /// Adds to `node` what makes it do the job with `module`, or only the parts that match `part`.
    pub fn drive<'a>(self, node: &'a mut Command, module: &Path, part: Option<&str>) -> &'a mut Command {
        node.arg(self.driver()).arg(module).envs(part.map(|pattern| ("ONLY", pattern)))
    }
}

/// What a driver prints.
#[derive(Default, Deserialize)]
pub struct Outcome {
    pub ms: f64,
    pub digest: String,
    #[serde(default)]
    pub parts: BTreeMap<String, Outcome>,
}
