//! Writes files whole or not at all, and stdout for as long as somebody reads it.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::system::{self, Entry, Staged};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub fn print(bytes: &[u8]) -> Result<()> {
    match system::write_stdout(bytes) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to stdout"),
    }
}

/// What a path leads to.
#[derive(PartialEq, Eq)]
pub enum Place {
    Stdout,
    /// A device, a pipe, or a file that the shell has opened for us. It is there to be written to, not replaced.
    Open(PathBuf),
    /// It need not exist. The symbolic links that lead to it stay.
    File(PathBuf),
}

impl Place {
    pub fn of(path: &Path) -> io::Result<Place> {
        let descriptors = system::canonicalize("/dev/fd").ok();
        let mut path = system::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(Place::Open(path)) };
            let folder = system::canonicalize(folder)?;
            if Some(&folder) == descriptors.as_ref() {
                return Ok(if name == "1" { Place::Stdout } else { Place::Open(path) });
            }
            match system::entry(&path) {
                Ok(Entry::Link) => path = system::follow(&folder, &path)?,
                Ok(Entry::Other) => return Ok(Place::Open(path)),
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => return Ok(Place::File(folder.join(name))),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }
}

/// No file is replaced until all are written, so that a failure does not part a module from its debug files.
pub fn write_files(files: &[(&Path, &[u8])]) -> Result<()> {
    let failure = |path: &Path| format!("cannot write {}", path.display());
    let mut staged = Vec::new();
    for &(path, contents) in files {
        let mut write = || {
            match Place::of(path)? {
                Place::Stdout => print(contents)?,
                Place::Open(path) => system::append(&path, contents)?,
                Place::File(path) => staged.push((Staged::beside(&path, contents)?, path)),
            }
            anyhow::Ok(())
        };
        write().with_context(|| failure(path))?;
    }
    for (temporary, path) in staged {
        temporary.replace(&path).with_context(|| failure(&path))?;
    }
    Ok(())
}
