//! Runs rules over one function's graph, and holds the machinery that they build on.

pub mod accesses;
pub mod context;
pub mod engine_idioms;
pub mod gather;
mod ledger;
mod networks;
pub mod neutral;
pub mod observer;
mod placement;
pub mod reload;
pub mod rule;
pub mod search;
mod settings;
mod sweep;
mod tally;
pub mod vectorize;

pub use settings::{Freedom, Guarded, Settings};
pub use sweep::rewrite;
pub use tally::Tally;
