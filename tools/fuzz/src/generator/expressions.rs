//! Values of any type.

use test_support::differential::values::{Texture, float, integer};
use wasm_simd_opt::ir::{Lane, Ty};

use super::Generator;
use super::catalog::{CATALOG, Operation};
use super::text::{Text, constant, type_name};

impl Generator {
    pub fn vector(&self) -> Text {
        self.expression(Ty::V128)
    }

    pub fn expression(&self, ty: Ty) -> Text {
        if self.choice.one_in(5) || !self.spend() {
            return self.leaf(ty);
        }
        match (self.choice.below(39), ty) {
            (0..4, _) => self.any_operation(ty),
            (4 | 5, _) => self.joined(ty, &|| self.expression(ty)),
            (6, _) => self.any_local(ty).tee(&self.expression(ty)),
            (7, _) => text!("{}{}", self.expression(ty), self.effect()),
            (8..14, Ty::V128) => self.moved_bytes(),
            (14..18, Ty::V128) => self.selection(),
            (18 | 19, Ty::V128) => self.saturation(),
            (20..23, Ty::V128) => self.round_trip(),
            (23..28, Ty::V128) => self.arithmetic(),
            (28..33, Ty::V128) => self.scalarized(),
            (33..36, Ty::V128) => self.idiom(),
            (_, Ty::V128) => self.loaded(),
            (8..14, _) => {
                let lane = if ty == Ty::I32 { Some(self.choice.pick(&Lane::INTEGERS[..3])) } else { ty.lane() };
                self.extract(lane.unwrap_or(Lane::I32), self.choice.sign(), self.choice.below(16), &self.vector())
            }
            _ => self.reduction(ty),
        }
    }

    fn any_operation(&self, ty: Ty) -> Text {
        let operation = self.rarely_trapping(&CATALOG.matching(|operation| operation.op.result() == ty));
        let operands: Vec<_> = operation.operands().map(|ty| self.expression(ty)).collect();
        self.apply(operation, &operands.iter().collect::<Vec<_>>())
    }

    /// A trap hides whatever else the function gets wrong.
    pub fn rarely_trapping<'a>(&self, operations: &[&'a Operation]) -> &'a Operation {
        let [first, second] = [(); 2].map(|()| self.choice.pick(operations));
        if first.may_trap() { second } else { first }
    }

    pub fn leaf(&self, ty: Ty) -> Text {
        match self.choice.below(24) {
            0 | 1 => self.literal(ty),
            2 => text!("(global.get ${})", type_name(ty)),
            3 if ty != Ty::V128 => self.loaded_scalar(ty),
            _ => self.any_local(ty).get(),
        }
    }

    pub fn literal(&self, ty: Ty) -> Text {
        match ty.lane() {
            Some(lane) => constant(ty, self.interesting(lane) as u128),
            None => constant(ty, self.choice.with(|rng| Texture::random(rng).vector(rng))),
        }
    }

    /// The bits of a lane.
    pub fn interesting(&self, lane: Lane) -> i128 {
        let draw = if lane.is_float() { float } else { integer };
        self.choice.with(|rng| draw(rng, lane.bits())).into()
    }

    /// An i32 that is as often zero as not.
    pub fn condition(&self) -> Text {
        match self.choice.below(4) {
            0 => self.expression(Ty::I32),
            _ => text!("(i32.and {}{})", self.leaf(Ty::I32), constant(Ty::I32, 1 << self.choice.below(5))),
        }
    }
}
