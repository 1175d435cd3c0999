//! The system, by way of npm/src/command/host.ts. Each item does what its namesake in `native` does.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::Entry;
use crate::cli::Status;

mod host {
    use wasm_bindgen::prelude::wasm_bindgen;

    #[wasm_bindgen(raw_module = "../dist/command/host.js")]
    extern "C" {
        pub type Failure;
        pub fn code_of(failure: &Failure) -> String;
        pub fn message_of(failure: &Failure) -> String;

        pub fn command_line() -> Vec<String>;
        pub fn set_status(status: u8);
        pub fn stdout_is_terminal() -> bool;
        pub fn stderr_is_terminal() -> bool;
        pub fn seconds() -> f64;
        #[wasm_bindgen(catch)]
        pub fn read_stdin(most_bytes: f64) -> Result<Vec<u8>, Failure>;
        #[wasm_bindgen(catch)]
        pub fn write_stdout(bytes: &[u8]) -> Result<(), Failure>;
        #[wasm_bindgen(catch)]
        pub fn write_stderr(bytes: &[u8]) -> Result<(), Failure>;

        #[wasm_bindgen(catch)]
        pub fn absolute(path: &str) -> Result<String, Failure>;
        #[wasm_bindgen(catch)]
        pub fn canonicalize(folder: &str) -> Result<String, Failure>;
        #[wasm_bindgen(catch)]
        pub fn follow(folder: &str, link: &str) -> Result<String, Failure>;
        #[wasm_bindgen(catch)]
        pub fn entry(path: &str) -> Result<String, Failure>;
        #[wasm_bindgen(catch)]
        pub fn size(path: &str) -> Result<f64, Failure>;
        #[wasm_bindgen(catch)]
        pub fn read(path: &str) -> Result<Vec<u8>, Failure>;
        #[wasm_bindgen(catch)]
        pub fn append(path: &str, contents: &[u8]) -> Result<(), Failure>;
        #[wasm_bindgen(catch)]
        pub fn stage(path: &str, contents: &[u8]) -> Result<String, Failure>;
        #[wasm_bindgen(catch)]
        pub fn rename(from: &str, to: &str) -> Result<(), Failure>;
        #[wasm_bindgen(catch)]
        pub fn remove(path: &str) -> Result<(), Failure>;
    }
}

impl From<host::Failure> for io::Error {
    fn from(failure: host::Failure) -> io::Error {
        let kind = match &*host::code_of(&failure) {
            "ENOENT" => ErrorKind::NotFound,
            "EPIPE" => ErrorKind::BrokenPipe,
            _ => ErrorKind::Other,
        };
        io::Error::new(kind, host::message_of(&failure))
    }
}

/// Every path has come from a string of the host.
fn text(path: &(impl AsRef<Path> + ?Sized)) -> std::borrow::Cow<'_, str> {
    path.as_ref().to_string_lossy()
}

pub fn run(command: fn(Vec<OsString>) -> Status) -> ExitCode {
    // The standard hook has no stderr here.
    std::panic::set_hook(Box::new(|panic| drop(write_stderr(format!("{panic}\n").as_bytes()))));
    let status = command(host::command_line().into_iter().map(OsString::from).collect()) as u8;
    host::set_status(status);
    ExitCode::from(status)
}

pub fn print_usage(usage: &clap::Error) -> io::Result<()> {
    let write = if usage.use_stderr() { write_stderr } else { write_stdout };
    write(usage.render().to_string().as_bytes())
}

pub fn read_stdin(most_bytes: u64) -> io::Result<Vec<u8>> {
    Ok(host::read_stdin(most_bytes as f64)?)
}

pub fn write_stdout(bytes: &[u8]) -> io::Result<()> {
    Ok(host::write_stdout(bytes)?)
}

pub fn write_stderr(bytes: &[u8]) -> io::Result<()> {
    Ok(host::write_stderr(bytes)?)
}

pub use host::{seconds, stderr_is_terminal, stdout_is_terminal};

pub fn absolute(path: &Path) -> io::Result<PathBuf> {
    Ok(host::absolute(&text(path))?.into())
}

pub fn canonicalize(folder: impl AsRef<Path>) -> io::Result<PathBuf> {
    Ok(host::canonicalize(&text(&folder))?.into())
}

pub fn follow(folder: &Path, link: &Path) -> io::Result<PathBuf> {
    Ok(host::follow(&text(folder), &text(link))?.into())
}

pub fn entry(path: &Path) -> io::Result<Entry> {
    Ok(match &*host::entry(&text(path))? {
        "link" => Entry::Link,
        "file" => Entry::File,
        _ => Entry::Other,
    })
}

pub fn size(path: &Path) -> io::Result<u64> {
    Ok(host::size(&text(path))? as u64)
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    Ok(host::read(&text(path))?)
}

pub fn append(path: &Path, contents: &[u8]) -> io::Result<()> {
    Ok(host::append(&text(path), contents)?)
}

pub struct Staged(String);

impl Staged {
    pub fn beside(path: &Path, contents: &[u8]) -> io::Result<Staged> {
        Ok(Staged(host::stage(&text(path), contents)?))
    }

    pub fn replace(self, path: &Path) -> io::Result<()> {
        Ok(host::rename(&self.0, &text(path))?)
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        // It is gone already if it has replaced its file.
        let _ = host::remove(&self.0);
    }
}
