//! Speedups and their statistics.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A cost before over the same cost after: above 1 is a gain.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Ratio(pub f64);

impl Ratio {
    pub fn geometric_mean(ratios: impl IntoIterator<Item = Self>) -> Option<Self> {
        let logarithms: Vec<f64> = ratios.into_iter().map(|ratio| ratio.0.ln()).collect();
        let mean = logarithms.iter().sum::<f64>() / logarithms.len() as f64;
        (!logarithms.is_empty()).then(|| Self(mean.exp()))
    }

    /// How far this is from 1, in either direction.
    pub fn deviation(self) -> Percent {
        Percent(100.0 * (self.0.max(self.0.recip()) - 1.0))
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{:.2}", self.0))
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Percent(pub f64);

impl fmt::Display for Percent {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{:.1}%", self.0))
    }
}

/// The best times of one piece of work, in any one unit.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Times {
    pub before: f64,
    pub after: f64,
    /// "Before" once more, measured apart, to show the noise.
    pub control: f64,
    /// Of the compiler's own SIMD build, where "before" has none.
    pub rival: Option<f64>,
}

impl Times {
    pub fn speedup(self) -> Ratio {
        Ratio(self.before / self.after)
    }

    pub fn lead_over_rival(self) -> Option<Ratio> {
        Some(Ratio(self.rival? / self.after))
    }

    pub fn noise(self) -> Percent {
        Ratio(self.before / self.control).deviation()
    }
}

/// The builds that take turns in a measurement, one for each field of [`Times`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Build {
    Before,
    After,
    Control,
    Rival,
}

impl Build {
    /// Those that every measurement has.
    pub const OWN: [Self; 3] = [Self::Before, Self::After, Self::Control];

    pub fn choose<T>(self, before: T, after: T) -> T {
        if self == Self::After { after } else { before }
    }

    /// The least of each build's samples.
    pub fn best_times(samples: impl Iterator<Item = (Self, f64)> + Clone) -> Times {
        let best = |build| samples.clone().filter(|sample| sample.0 == build).map(|sample| sample.1).reduce(f64::min);
        let [before, after, control] = Self::OWN.map(|build| best(build).expect("each of them takes its turn"));
        Times { before, after, control, rival: best(Self::Rival) }
    }
}
