//! Writes files whole or not at all, and stdout for as long as somebody reads it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub fn print(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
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
        let descriptors = fs::canonicalize("/dev/fd").ok();
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(Place::Open(path)) };
            let folder = fs::canonicalize(folder)?;
            if Some(&folder) == descriptors.as_ref() {
                return Ok(if name == "1" { Place::Stdout } else { Place::Open(path) });
            }
            match fs::symlink_metadata(&path) {
                Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(&path)?),
                Ok(found) if !found.is_file() => return Ok(Place::Open(path)),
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
                Place::Open(path) => File::options().append(true).open(path)?.write_all(contents)?,
                Place::File(path) => staged.push((stage(&path, contents)?, path)),
            }
            anyhow::Ok(())
        };
        write().with_context(|| failure(path))?;
    }
    for (temporary, path) in staged {
        temporary.persist(&path).map_err(|failed| failed.error).with_context(|| failure(&path))?;
    }
    Ok(())
}

/// The contents in a file beside the one that they are for.
fn stage(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    // `create_new` gives the permissions of any new file, where tempfile's own are private.
    let mut temporary =
        tempfile::Builder::new().make_in(path.parent().unwrap_or(path), |path| File::create_new(path))?;
    temporary.write_all(contents)?;
    if let Ok(existing) = fs::metadata(path) {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    Ok(temporary)
}
