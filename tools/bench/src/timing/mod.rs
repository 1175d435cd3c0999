//! How kernels are timed, whatever the engine.

mod layout;
mod lineup;
pub mod native;
pub mod report;

use anyhow::Result;

pub use self::lineup::{Entry, Lineup};
use crate::corpus::Suite;
use crate::engine::{Engine, Sample, Stopwatch};
use crate::ratio::{Percent, Ratio, Times};

/// Short, so that some samples fall between the interruptions of a busy machine.
const SAMPLE_NANOSECONDS: f64 = 100_000.0;

/// Rounds that only let the engine tier up and show how many repeats fill a sample.
const WARM_UP_ROUNDS: usize = 2;

/// A kernel with a lower speedup, or more noise, is measured again for longer.
const SUSPECT_SPEEDUP: Ratio = Ratio(0.97);
const SUSPECT_NOISE: Percent = Percent(5.0);

#[derive(Clone, Copy)]
pub struct Effort {
    /// How often each build is compiled, each time at another alignment.
    copies: usize,
    rounds: usize,
}

impl Effort {
    pub const QUICK: Self = Self { copies: 1, rounds: 9 };
    pub const NORMAL: Self = Self { copies: 3, rounds: 12 };

    /// Mostly more copies: on JavaScriptCore, few of them may lie where a small loop runs fastest.
    fn for_suspects(self) -> Self {
        Self { copies: 4 * self.copies, rounds: self.rounds }
    }
}

/// The nanoseconds for one call of each kernel of `suites`.
pub fn measure<'a>(engine: &mut dyn Engine, suites: &'a [Suite], effort: Effort) -> Result<Vec<(Entry<'a>, Times)>> {
    // Firefox has address space for only so many memories at once.
    const SUITES_AT_ONCE: usize = 6;
    let batches = suites.chunks(SUITES_AT_ONCE).map(|suites| measure_together(engine, suites, effort));
    Ok(batches.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn measure_together<'a>(
    engine: &mut dyn Engine,
    suites: &'a [Suite],
    effort: Effort,
) -> Result<Vec<(Entry<'a>, Times)>> {
    let is_trusted = |(_, times): &(Entry, Times)| times.speedup() >= SUSPECT_SPEEDUP && times.noise() <= SUSPECT_NOISE;
    let first = measure_once(engine, &Entry::all(suites), effort)?;
    let (mut results, suspect): (Vec<_>, Vec<_>) = first.into_iter().partition(is_trusted);
    if !suspect.is_empty() {
        let entries: Vec<Entry> = suspect.iter().map(|(entry, _)| *entry).collect();
        results.extend(measure_once(engine, &entries, effort.for_suspects())?);
    }
    Ok(results)
}

fn measure_once<'a>(engine: &mut dyn Engine, entries: &[Entry<'a>], effort: Effort) -> Result<Vec<(Entry<'a>, Times)>> {
    let lineup = Lineup::load(engine, entries, effort.copies)?;
    lineup.compare_outputs(engine)?;
    let best = best_times(engine, &lineup.calls(), effort)?;
    // Again, because an engine may have moved to another tier meanwhile.
    lineup.compare_outputs(engine)?;
    Ok(lineup.times(&best))
}

/// The least nanoseconds that each of `calls` takes. They take turns, so all see the same machine.
pub fn best_times(stopwatch: &mut dyn Stopwatch, calls: &[usize], effort: Effort) -> Result<Vec<f64>> {
    let first_sample = |&call| Sample { call, repeats: 16 };
    let mut samples: Vec<Sample> = calls.iter().map(first_sample).collect();
    let mut best = vec![f64::INFINITY; calls.len()];
    for round in 0..WARM_UP_ROUNDS + effort.rounds {
        let elapsed = stopwatch.time(&samples)?;
        for ((sample, best), elapsed) in samples.iter_mut().zip(&mut best).zip(elapsed) {
            let each = (elapsed / f64::from(sample.repeats)).max(1.0);
            if round >= WARM_UP_ROUNDS {
                *best = best.min(each);
            }
            sample.repeats = (SAMPLE_NANOSECONDS / best.min(each)).ceil() as u32;
        }
    }
    Ok(best)
}
