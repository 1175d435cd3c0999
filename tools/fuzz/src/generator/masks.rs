//! Comparisons, masks and selects.

use wasm_simd_opt::ir::{Half, Lane, Relation, Shape, Sign, Ty};

use super::Generator;
use super::spelling::{Extreme, RELATIONS};
use super::text::{Text, shape, zero};

impl Generator {
    fn comparison(&self, lane: Lane) -> Text {
        let lane = match lane {
            Lane::I32 if self.choice.one_in(3) => Lane::F32,
            Lane::I64 if self.choice.one_in(3) => Lane::F64,
            _ => lane,
        };
        let other =
            if self.choice.one_in(3) { self.splat(lane, self.choice.pick(&[0, 0, 1, -1])) } else { self.vector() };
        self.compare(Shape::Vector(lane), self.choice.pick(&RELATIONS), self.choice.sign(), &self.vector(), &other)
    }

    /// Lanes that are 0 or -1.
    pub fn mask(&self, lane: Lane) -> Text {
        let lane = if self.slips() { self.noise.integer_lane() } else { lane.integer() };
        if self.slips() {
            return self.vector();
        }
        if !self.spend() {
            return self.comparison(lane);
        }
        let logic = self.choice.pick(&["and", "or", "xor", "andnot"]);
        match self.choice.below(13) {
            0 => self.not(&self.mask(lane)),
            1 => op!(self, "v128.{logic}"; self.mask(lane), self.mask(lane)),
            2 => self.shift_right(lane, Sign::Signed, &self.vector(), lane.bits() - 1),
            3..6 => self.extend_in_place(lane, Sign::Signed, &self.booleans(lane), 1),
            6 => self.joined(Ty::V128, &|| self.mask(lane)),
            7 => {
                let relation = self.choice.pick(&[Relation::Ne, Relation::Eq, Relation::Lt]);
                self.compare(Shape::Vector(lane), relation, Sign::Signed, &self.mask(lane), &zero())
            }
            8 if lane.bits() < 32 => {
                let wide = lane.doubled();
                op!(self, "{}.narrow_{}_s", shape(lane), shape(wide); self.mask(wide), self.mask(wide))
            }
            9 => op!(self, "{}.neg", shape(lane); self.extend_in_place(lane, Sign::Unsigned, &self.booleans(lane), 1)),
            _ => self.comparison(lane),
        }
    }

    /// As LLVM has them: the lowest bit of each lane counts, and often comes from another width.
    pub fn booleans(&self, lane: Lane) -> Text {
        let other = self.choice.integer_lane();
        if other.bits() > lane.bits() {
            let ratio = other.bytes() / lane.bytes();
            if ratio <= 4 && self.choice.one_in(3) {
                return self.share_vectors(ratio, &|| self.comparison(other), &|masks| {
                    self.packed_by_lanes(other, lane, masks)
                });
            }
            return self.truncate(other, lane, &self.parts(lane, other, || self.mask(other)));
        }
        let source = if self.choice.one_in(4) { self.booleans(other) } else { self.mask(other) };
        self.widen(other, lane, self.choice.pick(&[Half::Low, Half::Low, Half::High]), self.choice.sign(), &source)
    }

    /// Two masks by a shuffle, and the others lane by lane.
    fn packed_by_lanes(&self, from: Lane, to: Lane, masks: &[Text]) -> Text {
        let start =
            self.permute(to, (0..2 * from.count()).map(|index| Some(index * masks.len())), &masks[0], &masks[1]);
        (2 * from.count()..to.count()).fold(start, |packed, index| {
            let scalar = self.extract(from, Sign::Unsigned, index, &masks[index / from.count()]);
            self.replace(
                to,
                index,
                &packed,
                &if from == Lane::I64 { op!(self, "i32.wrap_i64"; scalar) } else { scalar },
            )
        })
    }

    pub fn selection(&self) -> Text {
        let (lane, sign) = (self.choice.lane(), self.choice.sign());
        let of = Shape::Vector(lane);
        let arm = || match self.choice.below(6) {
            0 | 1 => zero(),
            2 => self.splat(lane, self.choice.pick(&[-1, -1, 1])),
            _ => self.vector(),
        };
        match self.choice.below(11) {
            0 | 1 => self.extreme(of, self.choice.pick(&[Extreme::Min, Extreme::Max]), sign, self.vector(), self.vector()),
            2 => self.share_vector(self.vector(), |value| self.magnitude(lane, value)),
            3 | 4 => self.share_vector(self.mask(lane), |mask| {
                let related = || match self.choice.below(4) {
                    0 => self.not(mask),
                    1 => op!(self, "v128.andnot"; self.mask(lane), mask),
                    2 => op!(self, "v128.and"; self.mask(lane), if self.choice.flip() { mask.clone() } else { self.not(mask) }),
                    _ => mask.clone(),
                };
                let inner = self.zeroed(lane, related(), &self.vector());
                match self.choice.below(3) {
                    0 => self.zeroed(lane, related(), &inner),
                    1 => self.select(of, related(), &inner, &arm()),
                    _ => self.select(of, related(), &arm(), &inner),
                }
            }),
            5 => self.share_vector(self.mask(lane), |mask| self.masked_load(lane.integer(), mask)),
            6 => self.mask(lane),
            7 => self.extend_in_place(lane.integer(), Sign::Unsigned, &self.booleans(lane.integer()), 1),
            _ => self.select(of, self.mask(lane), &arm(), &arm()),
        }
    }

    pub fn zeroed(&self, lane: Lane, kept: Text, value: &Text) -> Text {
        match self.choice.flip() {
            true => op!(self, "v128.and"; kept, value),
            false => self.select(Shape::Vector(lane), kept, value, &zero()),
        }
    }

    fn magnitude(&self, lane: Lane, value: &Text) -> Text {
        let (of, name) = (Shape::Vector(lane), shape(lane));
        if !lane.is_float() && self.choice.one_in(3) {
            return self.share_vector(self.shift_right(lane, Sign::Signed, value, lane.bits() - 1), |signs| match self
                .choice
                .flip()
            {
                true => op!(self, "{name}.sub"; op!(self, "v128.xor"; value, signs), signs),
                false => op!(self, "v128.xor"; op!(self, "{name}.add"; value, signs), signs),
            });
        }
        let negated =
            if self.choice.flip() { op!(self, "{name}.neg"; value) } else { op!(self, "{name}.sub"; zero(), value) };
        let (relation, limit) = self.choice.pick(&[
            (Relation::Lt, 0),
            (Relation::Le, 0),
            (Relation::Gt, -1),
            (Relation::Gt, 0),
            (Relation::Ge, 0),
        ]);
        let (yes, no) =
            if matches!(relation, Relation::Lt | Relation::Le) { (&negated, value) } else { (value, &negated) };
        self.select(of, self.compare(of, relation, Sign::Signed, value, &self.splat(lane, limit)), yes, no)
    }

    /// A branch on each lane of `mask` around a load of that lane, then a select by the same mask.
    fn masked_load(&self, lane: Lane, mask: &Text) -> Text {
        let (pointer, stride) = (self.pointer(), lane.bytes() * self.choice.pick(&[1, 1, 3]));
        self.with_local(Ty::V128, |loaded| {
            let start = if self.choice.flip() { zero() } else { self.vector() };
            let step = |index| {
                let bit = self.lane_test(lane, index, mask);
                let place = self.place(&pointer, (index * stride) as i64);
                self.only_if(&bit, &loaded.set(&self.load_lane(lane, index, &place, &loaded.get())))
            };
            let steps: Text = self.choice.replay(lane.count().min(8), step).into_iter().collect();
            text!("{}{steps}{}", loaded.set(&start), self.zeroed(lane, mask.clone(), &loaded.get()))
        })
    }

    /// An i32 that is not zero if this lane of `mask` is set.
    pub fn lane_test(&self, lane: Lane, index: usize, mask: &Text) -> Text {
        let word = Shape::Scalar(Lane::I32);
        let extracted = match self.extract(lane, self.choice.sign(), index, mask) {
            wide if lane == Lane::I64 => op!(self, "i32.wrap_i64"; wide),
            narrow => narrow,
        };
        match self.choice.below(4) {
            0 => extracted,
            1 => op!(self, "i32.and"; op!(self, "{}.bitmask", shape(lane); mask), self.number(word, 1 << index)),
            _ => op!(self, "i32.and"; extracted, self.number(word, 1)),
        }
    }
}
