//! Seeded choices.

use std::cell::Cell;
use std::ops::Range;

use fastrand::Rng;
use test_support::differential::values::pick;
use wasm_simd_opt::ir::{Half, Lane, Sign};

pub struct Chance(Cell<u64>);

impl Chance {
    pub fn new(seed: u64) -> Chance {
        Chance(Cell::new(seed))
    }

    pub fn with<T>(&self, draw: impl FnOnce(&mut Rng) -> T) -> T {
        let mut rng = Rng::with_seed(self.0.get());
        let drawn = draw(&mut rng);
        self.0.set(rng.get_seed());
        drawn
    }

    /// Calls `make` for each index, with the same choices every time.
    pub fn replay<T>(&self, count: usize, make: impl Fn(usize) -> T) -> Vec<T> {
        let start = self.0.get();
        let replayed = |index| {
            self.0.set(start);
            make(index)
        };
        (0..count).map(replayed).collect()
    }

    pub fn below(&self, limit: usize) -> usize {
        self.within(0..limit)
    }

    pub fn within(&self, range: Range<usize>) -> usize {
        self.with(|rng| rng.usize(range))
    }

    pub fn one_in(&self, odds: u32) -> bool {
        self.with(|rng| rng.u32(..odds) == 0)
    }

    pub fn flip(&self) -> bool {
        self.one_in(2)
    }

    pub fn pick<T: Copy>(&self, choices: &[T]) -> T {
        self.with(|rng| pick(rng, choices))
    }

    /// `items` in their order, reversed, or mixed.
    pub fn reorder<T>(&self, mut items: Vec<T>) -> Vec<T> {
        match self.below(5) {
            0 => items.reverse(),
            1 => self.with(|rng| rng.shuffle(&mut items)),
            _ => {}
        }
        items
    }

    pub fn sign(&self) -> Sign {
        self.pick(&Sign::BOTH)
    }

    pub fn half(&self) -> Half {
        self.pick(&Half::BOTH)
    }

    pub fn integer_lane(&self) -> Lane {
        self.pick(&[Lane::I8, Lane::I8, Lane::I16, Lane::I16, Lane::I32, Lane::I32, Lane::I32, Lane::I64])
    }

    pub fn float_lane(&self) -> Lane {
        self.pick(&[Lane::F32, Lane::F32, Lane::F64])
    }

    pub fn lane(&self) -> Lane {
        if self.one_in(4) { self.float_lane() } else { self.integer_lane() }
    }

    /// An integer lane, and one that is wider.
    pub fn narrow_and_wide(&self) -> (Lane, Lane) {
        use Lane::{I8, I16, I32, I64};
        self.pick(&[(I8, I16), (I8, I16), (I16, I32), (I16, I32), (I8, I32), (I8, I32), (I32, I64), (I16, I64)])
    }
}
