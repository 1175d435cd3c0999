//! Loop widening. A counted loop that fills only some lanes, or gathers and scatters, gets a copy in
//! front of it that does several trips at once:
//!
//! ```text
//! block
//!   leave if there are too few trips, if any would go out of bounds, or if streams overlap
//!   loop  several trips, with the stores last  end
//! end
//! loop  as before, for the trips that remain  end
//! ```
//!
//! Behind the guard no access traps, wraps or aliases, so the rules may merge them freely. Whatever
//! the guard turns away runs, and traps, in the original loop.

mod bounds;
mod builder;
mod counted;
mod guard;
mod stores;
mod streams;
mod unroll;

pub use bounds::Size;
pub use counted::{CountedLoop, promising_instructions};
pub use guard::{Widened, guard_instructions, has_guard, splice};
pub use unroll::{Plan, Unrolled};
