//! Straight-line code with more live vectors than there are registers, as in the tile of a matrix product.

use wasm_simd_opt::ir::{Lane, Ty};

use super::Generator;
use super::text::{Text, shape};

impl Generator {
    /// All loads come first, as schedulers for other machines put them.
    pub fn tile(&self) -> Text {
        let (lane, pointer) = (self.choice.pick(&[Lane::I16, Lane::I32, Lane::I32, Lane::F32]), self.pointer());
        let (rows, columns) = (self.choice.within(2..12), self.choice.within(2..12));
        let load = || self.load_low(16, &self.place(&pointer, 16 * self.choice.below(4) as i64));
        let tile = || {
            self.share_vectors(rows + columns, &load, &|loaded| {
                let (rows, columns) = loaded.split_at(rows);
                rows.iter().map(|row| self.tile_row(lane, row, columns)).collect()
            })
        };
        if self.choice.flip() { self.repeat(&tile) } else { tile() }
    }

    fn tile_row(&self, lane: Lane, row: &Text, columns: &[Text]) -> Text {
        let (sum, splats) = (self.parameter(Ty::V128), self.choice.flip());
        let add = |total: Text, (index, column): (usize, &Text)| {
            let index = lane.count() - 1 - index % lane.count();
            let factor = match splats {
                true => self.permute(lane, (0..lane.count()).map(|_| Some(index)), row, row),
                false => row.clone(),
            };
            op!(self, "{}.add", shape(lane); total, op!(self, "{}.mul", shape(lane); factor, column))
        };
        let total = columns.iter().enumerate().fold(sum.get(), add);
        let kept = match self.choice.one_in(3) {
            true => self.store_low(16, &self.place(&self.pointer(), 16 * self.choice.below(4) as i64), &total),
            false => sum.set(&total),
        };
        if self.choice.one_in(10) { text!("{kept}{}", self.effect()) } else { kept }
    }
}
