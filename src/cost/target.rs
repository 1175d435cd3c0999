//! The engines and CPUs that a module may run on.

use std::fmt;
use std::str::FromStr;

use anyhow::bail;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Engine {
    V8,
    SpiderMonkey,
    JavaScriptCore,
    Wasmtime,
}

impl Engine {
    pub const ALL: [Engine; 4] = [Engine::V8, Engine::SpiderMonkey, Engine::JavaScriptCore, Engine::Wasmtime];

    pub const fn name(self) -> &'static str {
        match self {
            Engine::V8 => "v8",
            Engine::SpiderMonkey => "spidermonkey",
            Engine::JavaScriptCore => "jsc",
            Engine::Wasmtime => "wasmtime",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cpu {
    X64,
    Arm64,
}

impl Cpu {
    pub const ALL: [Cpu; 2] = [Cpu::X64, Cpu::Arm64];

    pub const fn name(self) -> &'static str {
        match self {
            Cpu::X64 => "x64",
            Cpu::Arm64 => "arm64",
        }
    }
}

/// The best that any of a target's costs have been held against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Evidence {
    Timings,
    MachineCode,
    Source,
}

/// One engine on one CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub engine: Engine,
    pub cpu: Cpu,
}

impl Target {
    pub const COUNT: usize = 8;

    /// In the order of every table: the four engines on x64, then on arm64.
    pub fn all() -> impl Iterator<Item = Target> {
        Cpu::ALL.into_iter().flat_map(|cpu| Engine::ALL.map(|engine| Target { engine, cpu }))
    }

    /// Whether all its costs are checked against the engine itself.
    pub fn is_measured(self) -> bool {
        self.cpu == Cpu::X64 || matches!(self.engine, Engine::V8 | Engine::Wasmtime)
    }

    pub(super) fn evidence(self) -> Evidence {
        match (self.cpu, self.engine) {
            (Cpu::X64, _) => Evidence::Timings,
            (Cpu::Arm64, Engine::SpiderMonkey) => Evidence::Source,
            (Cpu::Arm64, _) => Evidence::MachineCode,
        }
    }

    pub const fn index(self) -> usize {
        self.cpu as usize * Engine::ALL.len() + self.engine as usize
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}", self.engine.name(), self.cpu.name())
    }
}

/// Machine instructions on each target.
pub type Counts = [u8; Target::COUNT];

/// The targets to optimize for: by default, all.
///
/// Parses from a comma-separated list of engines (`v8`, `spidermonkey`, `jsc`, `wasmtime`) and CPUs
/// (`x64`, `arm64`). Naming no engine means every engine, and likewise for CPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Targets([bool; Target::COUNT]);

impl Targets {
    pub fn contains(self, target: Target) -> bool {
        self.0[target.index()]
    }

    pub fn iter(self) -> impl Iterator<Item = Target> {
        Target::all().filter(move |&target| self.contains(target))
    }
}

impl From<Target> for Targets {
    fn from(only: Target) -> Targets {
        Targets(std::array::from_fn(|index| index == only.index()))
    }
}

impl Default for Targets {
    fn default() -> Targets {
        Targets([true; Target::COUNT])
    }
}

impl FromStr for Targets {
    type Err = anyhow::Error;

    fn from_str(list: &str) -> anyhow::Result<Targets> {
        let (mut engines, mut cpus) = (Vec::new(), Vec::new());
        for name in list.split(',').map(str::trim).filter(|&name| name != "all") {
            if let Some(engine) = Engine::ALL.into_iter().find(|engine| engine.name().eq_ignore_ascii_case(name)) {
                engines.push(engine);
            } else if let Some(cpu) = Cpu::ALL.into_iter().find(|cpu| cpu.name().eq_ignore_ascii_case(name)) {
                cpus.push(cpu);
            } else {
                bail!("unknown target {name:?}: expected all, v8, spidermonkey, jsc, wasmtime, x64 or arm64");
            }
        }
        let mut chosen = [false; Target::COUNT];
        for target in Target::all() {
            chosen[target.index()] = (engines.is_empty() || engines.contains(&target.engine))
                && (cpus.is_empty() || cpus.contains(&target.cpu));
        }
        Ok(Targets(chosen))
    }
}
