//! The system, by way of the standard library.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::UNIX_EPOCH;

use tempfile::NamedTempFile;

pub use std::fs::{canonicalize, read};
pub use std::path::absolute;

use super::Entry;
use crate::cli::Status;

pub fn run(command: fn(Vec<OsString>) -> Status) -> ExitCode {
    ExitCode::from(command(std::env::args_os().collect()) as u8)
}

pub fn print_usage(usage: &clap::Error) -> io::Result<()> {
    usage.print()
}

pub fn read_stdin(most_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().take(most_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn write_stdout(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes)?;
    stdout.flush()
}

pub fn write_stderr(bytes: &[u8]) -> io::Result<()> {
    io::stderr().write_all(bytes)
}

pub fn stdout_is_terminal() -> bool {
    io::stdout().is_terminal()
}

pub fn stderr_is_terminal() -> bool {
    io::stderr().is_terminal()
}

/// Since some fixed time.
pub fn seconds() -> f64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

pub fn size(path: &Path) -> io::Result<u64> {
    Ok(fs::metadata(path)?.len())
}

pub fn entry(path: &Path) -> io::Result<Entry> {
    Ok(match fs::symlink_metadata(path)? {
        found if found.is_symlink() => Entry::Link,
        found if found.is_file() => Entry::File,
        _ => Entry::Other,
    })
}

/// Where a symbolic link in `folder` points.
pub fn follow(folder: &Path, link: &Path) -> io::Result<PathBuf> {
    Ok(folder.join(fs::read_link(link)?))
}

pub fn append(path: &Path, contents: &[u8]) -> io::Result<()> {
    File::options().append(true).open(path)?.write_all(contents)
}

/// Contents in a file beside the one that they are for, with its permissions. Dropping it deletes it.
pub struct Staged(NamedTempFile);

impl Staged {
    pub fn beside(path: &Path, contents: &[u8]) -> io::Result<Staged> {
        // `create_new` gives the permissions of any new file, where tempfile's own are private.
        let mut temporary =
            tempfile::Builder::new().make_in(path.parent().unwrap_or(path), |path| File::create_new(path))?;
        temporary.write_all(contents)?;
        if let Ok(existing) = fs::metadata(path) {
            temporary.as_file().set_permissions(existing.permissions())?;
        }
        Ok(Staged(temporary))
    }

    pub fn replace(self, path: &Path) -> io::Result<()> {
        self.0.persist(path)?;
        Ok(())
    }
}
