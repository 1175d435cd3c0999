//! Random functions, dense in the shapes that the optimizer rewrites and in near misses of them.
//!
//! Each shape is written the right way. Near misses come from slips, which now and then change an
//! operation, a constant, a lane or a local.

#[macro_use]
mod text;

mod arithmetic;
mod catalog;
mod chance;
mod control;
mod expressions;
mod idioms;
mod lanes;
mod locals;
mod loops;
mod masks;
mod memory;
mod module;
mod reductions;
pub mod scalar;
mod shuffles;
mod spelling;
mod tiles;

use std::cell::{Cell, RefCell};

pub use catalog::{CATALOG, Operation};
pub use chance::Chance;
pub use module::module;
pub use text::{suffix, type_name};

use control::Label;
use locals::Locals;
use module::Setting;

/// Writes one function. Its state is in cells, so that calls can nest as the code does.
struct Generator {
    setting: Setting,
    /// Decides what is written. Lanes that replay it come out alike.
    choice: Chance,
    /// Decides how it is spelled, and when it slips.
    noise: Chance,
    /// One in this many things slips.
    carefulness: u32,
    /// How many more shapes fit.
    budget: Cell<u32>,
    locals: Locals,
    labels: RefCell<Vec<Label>>,
}

impl Generator {
    fn new(setting: Setting, seeds: &Chance) -> Generator {
        let [choice, noise] = [(); 2].map(|()| Chance::new(seeds.with(|rng| rng.u64(..))));
        Generator {
            setting,
            carefulness: choice.pick(&[u32::MAX, u32::MAX, 150, 60, 25]),
            budget: Cell::new(choice.pick(&[1, 1, 2, 2, 3, 3, 4, 5, 7, 12])),
            choice,
            noise,
            locals: Locals::default(),
            labels: RefCell::default(),
        }
    }

    fn slips(&self) -> bool {
        self.noise.one_in(self.carefulness)
    }

    /// Takes one shape from the budget, if there is one.
    fn spend(&self) -> bool {
        self.budget.replace(self.budget.get().saturating_sub(1)) > 0
    }
}
