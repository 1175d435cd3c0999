//! Installs the tool as a user would, and runs it outside the checkout.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
/// Kept between runs, and shared by both installs, so that dependencies are built once.
const BUILD: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/install");

fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn cargo(directory: impl AsRef<Path>, arguments: &[&str]) -> String {
    stdout(Command::new(env!("CARGO")).args(arguments).args(["--locked", "--target-dir", BUILD]).current_dir(directory))
}

fn assert_installs(home: &TempDir, source: &[&str]) {
    let unoptimized = ["--debug", "--config=profile.dev.opt-level=0", "--config=profile.dev.package.'*'.opt-level=0"];
    cargo(home, &[&["install", "--root", "."], source, &unoptimized].concat());
    let mut tool = Command::new(home.path().join("bin/wasm-simd-opt"));
    let report = stdout(tool.arg(Path::new(CHECKOUT).join("corpus/lanes.wat")).arg("--report").current_dir(home));
    assert!(report.contains("spread_and"), "{report}");
}

#[test]
fn installs_from_its_package_which_holds_no_corpus() {
    cargo(CHECKOUT, &["package", "--allow-dirty", "--no-verify"]);
    let home = TempDir::new().unwrap();
    let package = concat!(env!("CARGO_PKG_NAME"), "-", env!("CARGO_PKG_VERSION"));
    let files =
        stdout(Command::new("tar").arg("-xvzf").arg(format!("{BUILD}/package/{package}.crate")).current_dir(&home));
    assert!(!files.contains("corpus") && !files.contains(".wasm"), "{files}");
    assert_installs(&home, &["--path", package]);
}

/// This takes the last commit, not the working tree.
#[test]
fn installs_from_a_git_url() {
    assert_installs(&TempDir::new().unwrap(), &["--git", &format!("file://{CHECKOUT}"), env!("CARGO_PKG_NAME")]);
}
