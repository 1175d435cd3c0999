//! The builds of each kernel that are loaded into an engine side by side.

use anyhow::{Result, ensure};

use super::layout;
use crate::corpus::inputs::ELEMENTS;
use crate::corpus::{Kernel, Suite};
use crate::engine::{Call, Engine, Program};
use crate::ratio::{Build, Times};

/// A kernel as one toolchain compiled it.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub suite: &'a Suite,
    pub kernel: &'a Kernel,
}

impl<'a> Entry<'a> {
    pub fn all(suites: &'a [Suite]) -> Vec<Self> {
        let entries = |suite: &'a Suite| {
            let kernels = suite.kernels.iter();
            kernels.map(move |kernel| Self { suite, kernel })
        };
        suites.iter().flat_map(entries).collect()
    }

    pub fn label(self) -> String {
        let length =
            if self.kernel.inputs.n == ELEMENTS { String::new() } else { format!(" n={:4}", self.kernel.inputs.n) };
        format!("{}/{}{length}", self.kernel.name, self.suite.name)
    }
}

pub struct Lineup<'a>(Vec<Contest<'a>>);

/// An entry, and the engine's call for each copy of each of its builds.
struct Contest<'a> {
    entry: Entry<'a>,
    calls: Vec<(Build, usize)>,
}

impl<'a> Lineup<'a> {
    pub fn load(engine: &mut dyn Engine, entries: &[Entry<'a>], copies: usize) -> Result<Self> {
        let contest = |&entry| Contest { entry, calls: Vec::new() };
        let mut contests: Vec<Contest> = entries.iter().map(contest).collect();
        let (mut programs, mut next_call) = (Vec::new(), 0);
        for group in contests.chunk_by_mut(|x, y| x.entry.suite.name == y.entry.suite.name) {
            let suite = group[0].entry.suite;
            let kernels: Vec<&Kernel> = group.iter().map(|contest| contest.entry.kernel).collect();
            let builds = suite.builds().repeat(copies);
            // No two paddings are equal, so that no engine shares code between equal modules.
            for (padding, (build, module)) in builds.into_iter().enumerate() {
                programs.push(Program {
                    module: layout::rearranged(module, &kernels, padding)?,
                    calls: kernels.iter().map(|kernel| Call::of(kernel)).collect(),
                });
                for contest in &mut *group {
                    contest.calls.push((build, next_call));
                    next_call += 1;
                }
            }
        }
        engine.load(&programs)?;
        Ok(Self(contests))
    }

    pub fn compare_outputs(&self, engine: &mut dyn Engine) -> Result<()> {
        let checksums = engine.checksums()?;
        let differs = |contest: &&Contest| {
            let mut neighbours = contest.calls.windows(2);
            neighbours.any(|pair| checksums[pair[0].1] != checksums[pair[1].1])
        };
        let wrong = self.0.iter().filter(differs);
        let labels: Vec<String> = wrong.map(|contest| contest.entry.label()).collect();
        ensure!(labels.is_empty(), "outputs differ: {}", labels.join(", "));
        Ok(())
    }

    /// Every call, with those of one entry next to each other.
    pub fn calls(&self) -> Vec<usize> {
        let calls = self.0.iter().flat_map(|contest| &contest.calls);
        calls.map(|&(_, call)| call).collect()
    }

    /// Sorts out times that are in the order of [`Self::calls`].
    pub fn times(&self, times: &[f64]) -> Vec<(Entry<'a>, Times)> {
        let mut rest = times;
        let best = |contest: &Contest<'a>| {
            let own = rest.split_off(..contest.calls.len()).expect("there is a time for each call");
            let builds = contest.calls.iter().map(|&(build, _)| build);
            (contest.entry, Build::best_times(builds.zip(own.iter().copied())))
        };
        self.0.iter().map(best).collect()
    }
}
