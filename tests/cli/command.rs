//! Runs the tool, and other programs, in a scratch directory.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

pub const TOOL: &str = env!("CARGO_BIN_EXE_wasm-simd-opt");

pub struct Scratch(TempDir);

impl Scratch {
    /// It starts with the modules that clang and emcc made of `fixtures/kernel.c`.
    pub fn new() -> Scratch {
        let scratch = Scratch(TempDir::new().unwrap());
        for entry in fs::read_dir(fixture("modules")).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), scratch.0.path().join(entry.file_name())).unwrap();
        }
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn file_count(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    /// `arguments` are separated by spaces.
    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn tool(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(TOOL, arguments))
    }

    /// The program's stdout. It must succeed.
    pub fn run(&self, program: &str, arguments: &str) -> String {
        Ran::of(&mut self.command(program, arguments)).ok().text()
    }
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/fixtures").join(name)
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(Output { status, stdout, stderr }: Output) -> Ran {
        Ran { code: status.code(), stdout, stderr: String::from_utf8(stderr).unwrap() }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Ran {
        command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}")).into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, Some(code), "{}{}", self.stderr, String::from_utf8_lossy(&self.stdout));
        self
    }

    #[track_caller]
    pub fn ok(self) -> Ran {
        self.exits(0)
    }

    #[track_caller]
    pub fn says(self, expected: &str) -> Ran {
        assert_contains(&self.stderr, expected);
        self
    }

    pub fn text(self) -> String {
        String::from_utf8(self.stdout).unwrap()
    }
}

#[track_caller]
pub fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "{expected:?} is not in:\n{text}");
}
