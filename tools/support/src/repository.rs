//! Where the repository's files are.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// The absolute path of a file in this repository.
pub fn in_repository(path: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    root.expect("this package is two folders down").join(path)
}

/// A folder for what is downloaded or built once and then kept, out of version control.
pub fn cache(name: &str) -> Result<PathBuf> {
    let folder = in_repository("target/tmp").join(name);
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// The files in `folder` that have one of `extensions`, in order.
pub fn files_in(folder: &str, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(in_repository(folder)).with_context(|| format!("cannot list {folder}"))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| extensions.iter().any(|wanted| path.extension() == Some(wanted.as_ref())));
    paths.sort();
    ensure!(!paths.is_empty(), "{folder} has no files of the types {extensions:?}");
    Ok(paths)
}

/// The modules in `folder`, as text or binary, in order.
pub fn modules_in(folder: &str) -> Result<Vec<PathBuf>> {
    files_in(folder, &["wat", "wasm"])
}
