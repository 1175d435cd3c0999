//! What a caller can ask for.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::Context;

use crate::cost::Targets;
use crate::profile::Profile;
use crate::report::Pass;
use crate::symbols::Selector;

/// How to optimize. The default makes every rewrite, for every engine and CPU.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The engines and CPUs whose costs count.
    pub targets: Targets,
    /// Passes to leave out.
    pub skip: Vec<Pass>,
    /// The functions to work on. Empty means all.
    pub only: Vec<Selector>,
    /// Lets a module that has no SIMD get some. It then needs an engine that has SIMD.
    pub enable_simd: bool,
    /// How many bytes checked copies may make a module grow by. With neither this nor `max_growth_share`, that is 4% of
    /// its size, plus the smaller of its size and 32 KiB.
    pub max_growth: Option<usize>,
    /// The same, as a share of its size without custom sections. It adds to `max_growth`.
    pub max_growth_share: Option<Percentage>,
    /// Recordings of the module at work, before or after it was optimized. With any, only functions that took time
    /// get copies of loops.
    pub profiles: Vec<Profile>,
    /// The module's source map. The updated one is [`Optimized::source_map`](crate::Optimized::source_map).
    pub source_map: Option<DebugFile>,
    /// The file that holds the module's DWARF, as `emcc -gseparate-dwarf` writes it. The updated one is
    /// [`Optimized::separate_dwarf`](crate::Optimized::separate_dwarf).
    pub separate_dwarf: Option<DebugFile>,
    /// Removes DWARF, and the links to files that were not given, instead of keeping them true. Names stay.
    pub drop_debug_info: bool,
    /// Is told how far the work on each core module has come.
    pub progress: Option<Arc<dyn Progress>>,
}

/// Follows a run. It is called from several threads at once.
pub trait Progress: fmt::Debug + Send + Sync + RefUnwindSafe {
    /// Functions of `done` bytes are finished, out of the `total` that need work.
    fn advance(&self, done: usize, total: usize);
}

/// A share of a size. It parses from text such as `0.5%`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Percentage {
    millionths: u64,
}

impl Percentage {
    pub const fn whole(percent: u32) -> Percentage {
        Percentage { millionths: percent as u64 * 10_000 }
    }

    pub(crate) fn of(self, size: usize) -> usize {
        (size as u128 * u128::from(self.millionths) / 1_000_000).try_into().unwrap_or(usize::MAX)
    }
}

impl FromStr for Percentage {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Percentage> {
        let percent = text.trim().strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok());
        let percent = percent.filter(|percent| percent.is_finite() && *percent >= 0.0);
        let percent = percent.with_context(|| format!("{text:?} is not a percentage such as 2% or 0.5%"))?;
        Ok(Percentage { millionths: (percent * 10_000.0).round() as u64 })
    }
}

/// A file beside the module that holds offsets into its code.
#[derive(Clone, Debug, Default)]
pub struct DebugFile {
    pub contents: Vec<u8>,
    /// How the output is to refer to the updated file.
    pub link: Link,
}

/// What becomes of the URL by which a module refers to a [`DebugFile`].
#[derive(Clone, Debug, Default)]
pub enum Link {
    #[default]
    Keep,
    /// If the module has the URL, its last segment becomes this.
    FileName(String),
    /// The module gets this URL, whether or not it had one.
    Url(String),
}

/// Which file of the [`Options`] an error is about, for a caller that knows its name. `anyhow::Error::downcast_ref` finds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unusable {
    SourceMap,
    SeparateDwarf,
    /// All of them together have nothing of the module.
    Profiles,
}

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Unusable::SourceMap => "cannot use the source map",
            Unusable::SeparateDwarf => "cannot use the DWARF file",
            Unusable::Profiles => "cannot use the profile",
        })
    }
}
