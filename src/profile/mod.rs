//! Reads V8's CPU profiles, and finds in them how hot each function of a module is.

mod formats;
mod heat;
mod matching;

use std::borrow::Cow;
use std::io::Read;

use anyhow::{Context, Result, anyhow, ensure};
use flate2::read::MultiGzDecoder;

pub use heat::{Heat, Share};

use crate::component;
use crate::load::Module;
use crate::load::mistaken::{GZIP, ensure_is_no_pointer};
use crate::options::Unusable;

/// A small archive can unpack to more than any machine holds.
const MOST_UNPACKED_BYTES: u64 = 2 << 30;

type Microseconds = u64;

/// Where the time went in one recording, in whichever modules and scripts ran.
#[derive(Clone, Debug)]
pub struct Profile {
    scripts: Vec<Script>,
}

/// What the profile shows of one module or file of JavaScript, in the order of its bytes.
type Script = Vec<Frame>;

/// A function that was on the stack in some sample.
#[derive(Clone, Debug)]
struct Frame {
    /// Where its body starts in the module.
    offset: usize,
    name: String,
    self_time: Microseconds,
}

impl Profile {
    /// Reads a `.cpuprofile`, from `node --cpu-prof` or Chrome, or a trace from Chrome's Performance panel.
    /// Either may be gzipped.
    ///
    /// # Errors
    ///
    /// If `bytes` are neither.
    pub fn parse(bytes: &[u8]) -> Result<Profile> {
        ensure_is_no_pointer(bytes)?;
        let bytes = if bytes.starts_with(GZIP) { Cow::Owned(unpacked(bytes)?) } else { Cow::Borrowed(bytes) };
        let (json, ..) = encoding_rs::UTF_8.decode(&bytes);
        let scripts = formats::scripts(&json).context("not a .cpuprofile or a Chrome trace")?;
        Ok(Profile { scripts })
    }
}

fn unpacked(gzip: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    MultiGzDecoder::new(gzip).take(MOST_UNPACKED_BYTES + 1).read_to_end(&mut bytes).context("cannot unpack it")?;
    ensure!(bytes.len() as u64 <= MOST_UNPACKED_BYTES, "it unpacks to more than 2 GiB");
    Ok(bytes)
}

/// One thread may well have run none of `bytes`, and one core module of a component none of its code.
pub fn ensure_related(profiles: &[Profile], bytes: &[u8]) -> Result<()> {
    if profiles.is_empty() {
        return Ok(());
    }
    for module in component::core_modules(bytes)? {
        if !matching::self_times(&Module::parse(module)?, profiles).is_empty() {
            return Ok(());
        }
    }
    let cause = anyhow!("no sample is from this module: profile this very build, and pass the file of each thread");
    Err(cause.context(Unusable::Profiles))
}
