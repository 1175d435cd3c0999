//! What code costs on each engine and CPU, and how those costs are weighed together.

mod amount;
mod caution;
mod frequency;
mod immediates;
pub mod masks;
pub mod operations;
mod sequences;
pub mod shuffles;
mod target;
mod weights;

pub use amount::Cost;
pub use caution::{Caution, MARGIN_DIVISOR};
pub use frequency::{Frequency, placed_cost};
pub use target::{Counts, Cpu, Engine, Target, Targets};
pub use weights::{Score, WHOLE_SHARE, Weights};
