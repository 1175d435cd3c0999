//! The repository's test data.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The modules in `folder`, as text or binary, in order.
pub fn modules_in(folder: &str) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(in_repository(folder))?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "wat" || extension == "wasm"));
    paths.sort();
    ensure!(!paths.is_empty(), "{folder} has no modules");
    Ok(paths)
}

/// Checks every module in `folder`, and fails with all that went wrong.
pub fn check_each(folder: &str, check: impl Fn(&Path) -> Result<()> + Sync) -> Result<()> {
    let failure = |path: &PathBuf| Some(format!("{}: {:#}", path.display(), check(path).err()?));
    let failures: Vec<_> = modules_in(folder)?.par_iter().filter_map(failure).collect();
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

/// Compares `text` with the file `name`.snap in `folder`.
pub fn assert_snapshot(folder: &str, name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(in_repository(folder));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}
