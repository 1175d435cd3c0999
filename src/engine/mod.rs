//! Runs rules over one function's graph, and holds the machinery that they build on.

pub mod accesses;
mod clusters;
pub mod context;
pub mod engine_idioms;
pub mod gather;
mod ledger;
mod networks;
pub mod neutral;
mod news;
pub mod observer;
pub mod opcode;
mod placement;
pub mod reload;
pub mod rule;
pub mod search;
mod settings;
mod sweep;
mod tally;
pub mod terms;
pub mod vectorize;
mod versions;

pub use clusters::Fingerprint;
pub use settings::{Freedom, Guarded, Settings};
pub use tally::Tally;
pub use versions::rewrite;
