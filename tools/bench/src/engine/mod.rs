//! The engines. They only run what they are told; `timing` decides what that is.

mod cranelift;
mod driver;
mod javascript;
pub mod v8;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use test_support::tools;

pub use self::javascript::JavaScriptHost;
use crate::corpus::Kernel;
use crate::corpus::inputs::Inputs;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineName {
    V8,
    Spidermonkey,
    Jsc,
    Wasmtime,
}

impl EngineName {
    pub fn title(self) -> &'static str {
        match self {
            Self::V8 => "V8",
            Self::Spidermonkey => "SpiderMonkey",
            Self::Jsc => "JavaScriptCore",
            Self::Wasmtime => "Wasmtime",
        }
    }

    /// Starts the engine with its optimizing tier.
    pub fn start(self) -> Result<Box<dyn Engine>> {
        Ok(match self {
            Self::V8 => Box::new(JavaScriptHost::v8(tools::NODE.command()?)?),
            Self::Spidermonkey => Box::new(JavaScriptHost::firefox()?),
            Self::Jsc => Box::new(JavaScriptHost::bun()?),
            Self::Wasmtime => Box::new(cranelift::Wasmtime::default()),
        })
    }
}

/// A module and the kernels to call in it.
#[derive(Serialize)]
pub struct Program<'a> {
    pub module: Vec<u8>,
    pub calls: Vec<Call<'a>>,
}

#[derive(Serialize)]
pub struct Call<'a> {
    kernel: &'a str,
    inputs: Inputs,
}

impl<'a> Call<'a> {
    pub fn of(kernel: &'a Kernel) -> Self {
        Self { kernel: &kernel.name, inputs: kernel.inputs }
    }
}

/// A call to repeat under one timer.
#[derive(Clone, Copy, Serialize)]
pub struct Sample {
    /// Counts through the calls of all loaded programs.
    pub call: usize,
    pub repeats: u32,
}

/// A hash of all buffers after one call on fresh inputs.
#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct Checksum(i32);

pub trait Stopwatch {
    /// How many nanoseconds each sample takes, after one untimed call that fills the caches.
    fn time(&mut self, samples: &[Sample]) -> Result<Vec<f64>>;
}

pub trait Engine: Stopwatch {
    /// Compiles and instantiates `programs`, in place of those loaded earlier.
    fn load(&mut self, programs: &[Program]) -> Result<()>;

    /// One for each call. This also puts the inputs in memory.
    fn checksums(&mut self) -> Result<Vec<Checksum>>;
}
