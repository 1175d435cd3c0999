//! What a caller can ask for.

use std::fmt;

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
    /// How many bytes guarded copies of loops may make a module grow by, if not the default.
    pub max_growth: Option<usize>,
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
