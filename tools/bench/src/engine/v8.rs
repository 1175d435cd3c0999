//! V8's compilers, as Node's flags choose them.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use test_support::process::stdout_of;
use test_support::repository::in_repository;

#[derive(Clone, Copy)]
pub enum Tier {
    Baseline,
    Optimizing,
}

impl Tier {
    pub fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Baseline => &["--liftoff", "--no-wasm-tier-up", "--no-wasm-dynamic-tiering"],
            Self::Optimizing => &["--no-liftoff"],
        }
    }

    /// Has `node` compile all of `module` on one thread. Its last line of output is the time in ms.
    pub fn compile(self, mut node: Command, module: &Path) -> Result<String> {
        node.args(self.flags())
            .args(["--no-wasm-lazy-compilation", "--wasm-num-compilation-tasks=0"])
            .arg(in_repository("tools/bench/src/js/compile.mjs"))
            .arg(module);
        stdout_of(&mut node)
    }
}
