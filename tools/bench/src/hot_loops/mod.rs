//! Where a job's time goes: perf's samples, traced through V8's listing to the loops of the module.

mod listing;
mod nesting;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

use anyhow::{Result, ensure};
use test_support::process::stdout_of;
use test_support::tools;
use wasm_simd_opt::FunctionIndex;
use wasm_simd_opt::load::Module;

use self::listing::{Address, Compiled};
pub use self::nesting::Loop;
use self::nesting::Nesting;
use crate::engine::v8::Tier;
use crate::job::Job;

/// A loop without its inner loops, or else the code of a function outside all loops.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub function: FunctionIndex,
    pub innermost: Option<Loop>,
}

/// How many samples fell in each place.
pub struct Samples(pub BTreeMap<Place, usize>);

impl Samples {
    pub fn record(job: Job, module: &Path, part: Option<&str>) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let [data, listing] = ["perf.data", "listing"].map(|name| scratch.path().join(name));
        let mut perf = tools::PERF.command()?;
        // A fixed period, in nanoseconds, so that the samples of two runs can be compared.
        perf.args(["record", "--event=cpu-clock", "--count=250000", "--no-buildid", "--output"]).arg(&data);
        perf.arg(tools::NODE.path()?).args(Tier::Optimizing.flags()).args(["--no-wasm-inlining", "--print-wasm-code"]);
        stdout_of(job.drive(&mut perf, module, part).stdout(File::create(&listing)?))?;

        let printed = stdout_of(tools::PERF.command()?.args(["script", "--fields=ip", "--input"]).arg(&data))?;
        let mut addresses = printed.split_whitespace().map(Address::parse).collect::<Result<Vec<_>>>()?;
        addresses.sort();
        let functions = listing::parse(BufReader::new(File::open(listing)?))?;
        let samples = Self::trace(&addresses, &functions, &Module::parse(&fs::read(module)?)?)?;
        ensure!(samples.total() > 0, "no sample fell in the module's code");
        Ok(samples)
    }

    fn trace(sorted: &[Address], functions: &[Compiled], module: &Module) -> Result<Self> {
        let mut samples = BTreeMap::new();
        for function in functions {
            let [first, end] = [function.code.start, function.code.end]
                .map(|bound| sorted.partition_point(|&address| address < bound));
            let body = module.bodies.binary_search_by_key(&function.index, |body| body.index());
            let Some(body) = body.ok().filter(|_| first < end) else { continue };
            let nesting = Nesting::of(&module.bodies[body].reader)?;
            // The listing does not name modules, and a driver may load others.
            if !function.positions.iter().all(|&(_, position)| nesting.has_instruction_at(position)) {
                continue;
            }
            for &address in &sorted[first..end] {
                let innermost = function.position_of(address).and_then(|position| nesting.loop_at(position));
                *samples.entry(Place { function: function.index, innermost }).or_default() += 1;
            }
        }
        Ok(Self(samples))
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    pub fn in_function(&self, function: FunctionIndex) -> usize {
        self.0.iter().filter(|(place, _)| place.function == function).map(|(_, count)| count).sum()
    }
}
