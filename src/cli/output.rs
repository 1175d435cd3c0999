//! Writes files whole or not at all, and stdout for as long as somebody reads it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

pub fn print(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to stdout"),
    }
}

/// No file is replaced until all are written, so that a failure does not part a module from its debug files.
pub fn write_files(files: &[(&Path, &[u8])]) -> Result<()> {
    let failure = |path: &Path| format!("cannot write {}", path.display());
    let mut staged = Vec::new();
    for &(path, contents) in files {
        staged.extend(stage(path, contents).with_context(|| failure(path))?);
    }
    for (temporary, path) in staged {
        temporary.persist(&path).map_err(|failed| failed.error).with_context(|| failure(&path))?;
    }
    Ok(())
}

/// The contents in a file beside the one that they are for, and that one's path.
fn stage(path: &Path, contents: &[u8]) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe is there to be written to, not replaced.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, contents).map(|()| None);
    }
    // A symbolic link stays, and what it points to is replaced.
    let path = if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    // `create_new` gives the permissions of any new file, where tempfile's own are private.
    let mut temporary =
        tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |path| File::create_new(path))?;
    temporary.write_all(contents)?;
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    Ok(Some((temporary, path)))
}
