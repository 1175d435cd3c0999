//! The repository's test data.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use test_support::repository::{in_repository, modules_in};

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
