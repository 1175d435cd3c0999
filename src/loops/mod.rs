//! Checked fast copies of loops and of straight-line code.
//!
//! ```text
//! block
//!   block
//!     leave if there are too few iterations, if an access would be out of bounds, or if buffers overlap
//!     loop
//!       the loads, tests and arithmetic of several iterations; leave if any of them would exit or trap
//!       their stores
//!     end
//!     bring the locals up to date, and skip the original if that was all
//!   end
//!   the original code
//! end
//! ```
//!
//! A pass changes nothing until all its checks have passed. So whatever is amiss, the original code takes over at
//! the start of an iteration, and every trap, panic and `break` happens there. `checks::traps` has the three kinds of copy
//! that trap as the original does instead.
//!
//! | Part | Modules |
//! |---|---|
//! | Legality | `trace` runs the code on `terms`; `legality` finds inductions and reductions; `checks` has the rest |
//! | Plan | `plan` picks widths; `pass` is the copy as scalars, and `pack` makes a `draft` of vectors from it |
//! | Cost | `cost` estimates a draft, and `candidate` judges it |
//! | Emission | `lower`, `emit`, `offer` and `splice` |

mod callees;
mod candidate;
pub mod checks;
mod cost;
mod draft;
mod emit;
mod fusion;
mod legality;
mod lower;
mod offer;
mod pack;
mod pass;
mod plan;
mod refusal;
mod region;
mod reordering;
mod scalarize;
mod skeleton;
mod splice;
mod stores;
mod strides;
mod subject;
mod surroundings;
pub mod terms;
mod trace;
mod tries;
mod width;

pub use callees::{Callee, Callees};
pub use candidate::Effort;
pub use offer::{COPY_KINDS, Offer, Savings, offers};
pub use refusal::{Refusal, Remark, Verdict};
pub use reordering::REORDER;
pub use splice::{charge, prices, splice};
