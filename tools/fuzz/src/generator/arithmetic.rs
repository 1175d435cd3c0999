//! Saturation, widening arithmetic, and operations that known ranges make cheaper.

use wasm_simd_opt::ir::{Half, Lane, Shape, Sign, Ty};

use super::Generator;
use super::spelling::{Extreme, RELATIONS, half_name};
use super::text::{Text, shape, suffix};

impl Generator {
    /// Lanes of `wide` that often, but not always, fit in `narrow`.
    pub fn ranged(&self, wide: Lane, narrow: Lane) -> Text {
        let sign = self.choice.sign();
        let bits = (narrow.bits() + self.choice.pick(&[0, 1, 1, 1, 1, 2]) - 1).min(wide.bits() - 1);
        match self.choice.below(7) {
            0 => self.extend_in_place(wide, sign, &self.vector(), bits),
            1 => self.shift_right(wide, sign, &self.vector(), wide.bits() - bits),
            2 => self.clamp(Shape::Vector(wide), Sign::Signed, self.vector(), narrow.limits(sign)),
            3 => self.vector(),
            _ => self.widen(narrow, wide, self.choice.half(), sign, &self.vector()),
        }
    }

    pub fn saturation(&self) -> Text {
        let (narrow, wide) = self.choice.narrow_and_wide();
        let (from, to) = self.choice.pick(&[
            (Sign::Signed, Sign::Signed),
            (Sign::Signed, Sign::Unsigned),
            (Sign::Unsigned, Sign::Unsigned),
        ]);
        let of = Shape::Vector(wide);
        let count = self.choice.pick(&[1, 2, 2, wide.bytes() / narrow.bytes()]);
        let sources: Vec<_> = (0..count).map(|_| self.vector()).collect();
        let parts = self.choice.replay(count, |index| self.clamp(of, from, sources[index].clone(), narrow.limits(to)));
        self.narrowed(wide, narrow, to, &parts)
    }

    /// For lanes that are in range already.
    fn narrowed(&self, wide: Lane, narrow: Lane, sign: Sign, parts: &[Text]) -> Text {
        match parts {
            [low, high] if wide != Lane::I64 && self.choice.one_in(3) => {
                let once = op!(self, "{}.narrow_{}{}", shape(wide.halved()), shape(wide), suffix(sign); low, high);
                self.truncate(wide.halved(), narrow, &[once])
            }
            _ => self.truncate(wide, narrow, parts),
        }
    }

    /// Widens two vectors, works on them, and narrows the result.
    pub fn round_trip(&self) -> Text {
        let ((narrow, wide), sign) = (self.choice.narrow_and_wide(), self.choice.sign());
        let (of, name) = (Shape::Vector(wide), shape(wide));
        self.share_vectors(2, &|| self.vector(), &|inputs| {
            let work = |index: usize| {
                let half = Half::BOTH[index];
                let widened = |input: usize, sign| self.widen(narrow, wide, half, sign, &inputs[input]);
                match self.choice.below(7) {
                    0 | 1 => {
                        let sum = op!(self, "{name}.{}", self.choice.pick(&["add", "sub"]); widened(0, sign), widened(1, sign));
                        let limits = narrow.limits(sign);
                        match self.choice.below(4) {
                            0 => self.extreme(of, Extreme::Min, self.choice.sign(), sum, self.splat(wide, limits.1)),
                            1 => sum,
                            _ => self.clamp(of, Sign::Signed, sum, limits),
                        }
                    }
                    2 => {
                        let terms = vec![widened(0, Sign::Unsigned), widened(1, Sign::Unsigned), self.splat(wide, 1)];
                        self.shift_right(wide, sign, &self.sum(wide, self.choice.reorder(terms)), 1)
                    }
                    3 | 4 => {
                        let product = self.product(narrow, wide, half, Sign::Signed, [&inputs[0], &inputs[1]]);
                        let rounded = op!(self, "{name}.add"; product, self.splat(wide, 1 << (narrow.bits() - 2)));
                        let scaled = self.shift_right(wide, Sign::Signed, &rounded, narrow.bits() - 1);
                        if self.choice.one_in(3) { scaled } else { self.clamp(of, Sign::Signed, scaled, narrow.limits(Sign::Signed)) }
                    }
                    _ => self.lanewise(wide, &[widened(0, sign), widened(1, sign)], 2),
                }
            };
            self.narrowed(wide, narrow, sign, &self.choice.replay(self.choice.pick(&[1, 2, 2]), work))
        })
    }

    pub fn sum(&self, lane: Lane, terms: Vec<Text>) -> Text {
        self.combine(terms, &|a, b| op!(self, "{}.add", shape(lane); a, b))
    }

    pub fn product(&self, narrow: Lane, wide: Lane, half: Half, sign: Sign, [a, b]: [&Text; 2]) -> Text {
        if narrow.doubled() == wide && self.choice.flip() {
            let half = half_name(half);
            return op!(self, "{}.extmul_{half}_{}{}", shape(wide), shape(narrow), suffix(sign); a, b);
        }
        op!(self, "{}.mul", shape(wide); self.widen(narrow, wide, half, sign, a), self.widen(narrow, wide, half, sign, b))
    }

    /// The even or the odd lanes of `value`, widened.
    fn alternate(&self, narrow: Lane, sign: Sign, parity: usize, value: &Text) -> Text {
        let wide = narrow.doubled();
        match (self.choice.flip(), parity) {
            (true, 0) => self.extend_in_place(wide, sign, value, narrow.bits()),
            (true, _) => self.shift_right(wide, sign, value, narrow.bits()),
            (false, _) => {
                let picks = (0..wide.count()).map(|index| Some(2 * index + parity));
                self.widen(narrow, wide, Half::Low, sign, &self.permute_one(narrow, picks, value))
            }
        }
    }

    fn pairwise(&self) -> Text {
        let (narrow, sign) = (self.choice.pick(&[Lane::I8, Lane::I16, Lane::I16]), self.choice.sign());
        let wide = narrow.doubled();
        self.share_vectors(2, &|| self.vector(), &|inputs| {
            if self.choice.one_in(3) {
                let product =
                    |index: usize| self.product(narrow, wide, Half::BOTH[index], sign, [&inputs[0], &inputs[1]]);
                let products = self.choice.replay(2, product);
                return self.share_vector(products[0].clone(), |low| {
                    self.share_vector(products[1].clone(), |high| {
                        let picks = |parity| (0..wide.count()).map(move |index| Some(2 * index + parity));
                        self.sum(wide, (0..2).map(|parity| self.permute(wide, picks(parity), low, high)).collect())
                    })
                });
            }
            let term = |parity| match [0, 1].map(|input| self.alternate(narrow, sign, parity, &inputs[input])) {
                [a, b] if self.choice.flip() => op!(self, "{}.mul", shape(wide); a, b),
                [a, _] => a,
            };
            self.sum(wide, self.choice.replay(2, term))
        })
    }

    pub fn arithmetic(&self) -> Text {
        let ((narrow, wide), sign) = (self.choice.narrow_and_wide(), self.choice.sign());
        let (lane, float) = (self.choice.integer_lane(), self.choice.float_lane());
        let (of, count) = (Shape::Vector(lane), self.choice.within(1..lane.bits() as usize) as u32);
        let ranged = || self.ranged(wide, narrow);
        match self.choice.below(20) {
            0 => self.product(narrow, wide, self.choice.half(), sign, [&self.vector(), &self.vector()]),
            1 | 2 => self.pairwise(),
            3 => op!(self, "{}.mul", shape(wide); ranged(), if self.choice.flip() { ranged() } else { self.splat(wide, self.interesting(narrow)) }),
            4 => self.compare(Shape::Vector(wide), self.choice.pick(&RELATIONS), sign, &ranged(), &ranged()),
            5 => self.float_from(float, sign, &self.ranged(Lane::I32, self.choice.pick(&[Lane::I16, Lane::I32]))),
            6 => op!(self, "{}.{}", shape(float), self.choice.pick(&["min", "max"]); self.ranged_float(float), self.ranged_float(float)),
            7 => self.integer_from(float, sign, &self.ranged_float(float)),
            8 => self.share_vector(self.vector(), |value| {
                let count = if self.choice.one_in(4) { count } else { count / 8 * 8 };
                let right = self.shift_right(lane, Sign::Unsigned, value, lane.bits() - count);
                op!(self, "{}", self.choice.pick(&["v128.or", "v128.xor", "i32x4.add"]); self.shift(of, "shl", value, count), right)
            }),
            9 => {
                let shifted = self.shift(of, self.choice.pick(&["shl", "shr_s", "shr_u"]), &self.vector(), count);
                self.extend_in_place(lane, sign, &shifted, self.choice.within(1..lane.bits() as usize) as u32)
            }
            10 => {
                let name = self.lanewise_name(lane);
                (0..2).fold(self.vector(), |value, _| op!(self, "{name}"; value, self.splat(lane, self.interesting(lane))))
            }
            11 | 12 => self.fold_of_narrow_terms(narrow, wide),
13 => {
    let (lane, pairs) = self.choice.pick(&[(Lane::I8, Lane::I16), (Lane::I16, Lane::I32)]);
    let small = || self.extend_in_place(lane, sign, &self.vector(), lane.bits() - self.choice.pick(&[1, 1, 2]));
    let term = |_| op!(self, "{}.extadd_pairwise_{}{}", shape(pairs), shape(lane), suffix(sign); small());
    self.sum(pairs, (0..self.choice.within(1..4)).map(term).collect())
}
14 => {
    let one = self.extend_in_place(lane, Sign::Unsigned, &self.mask(lane), 1);
    op!(self, "{}.{}", shape(lane), self.choice.pick(&["add", "sub"]); self.vector(), one)
}
15 | 16 => {
    let (float, of) = (self.float_from(Lane::F32, sign, &self.ranged(Lane::I32, Lane::I16)), Shape::Vector(Lane::F32));
    let factor = self.real(of, self.choice.pick(&[0.3, -0.7, 1.0, 64.0, 64.001, 128.0, 32768.0, 65536.0]));
    self.integer_from(Lane::F32, self.choice.sign(), &op!(self, "f32x4.mul"; float, factor))
}
_ => self.lanewise(wide, &[ranged(), ranged()], 2),
        }
    }

    /// One operation over all the widened parts of some vectors, and perhaps over another vector too.
    fn fold_of_narrow_terms(&self, narrow: Lane, wide: Lane) -> Text {
        self.share_vectors(2, &|| self.vector(), &|inputs| {
            let parts = self.choice.replay(2, |index| self.widened_terms(narrow, wide, &inputs[index..=index]));
            let mut terms = parts.concat();
            terms.extend(self.choice.flip().then(|| self.vector()));
            self.fold(wide, self.choice.reorder(terms))
        })
    }

    /// From i32 lanes.
    pub fn float_from(&self, float: Lane, sign: Sign, value: &Text) -> Text {
        op!(self, "{}.convert{}_i32x4{}", shape(float), if float == Lane::F64 { "_low" } else { "" }, suffix(sign); value)
    }

    pub fn integer_from(&self, float: Lane, sign: Sign, value: &Text) -> Text {
        op!(self, "i32x4.trunc_sat_{}{}{}", shape(float), suffix(sign), if float == Lane::F64 { "_zero" } else { "" }; value)
    }

    /// Floats of which something may be known: a range, a sign, or that they are numbers.
    fn ranged_float(&self, lane: Lane) -> Text {
        let limit =
            || self.real(Shape::Vector(lane), self.choice.pick(&[0.0, -0.0, 1.0, -1.0, 255.0, 0.5, 2147483648.0, 4e9]));
        let name = shape(lane);
        match self.choice.below(7) {
            0 => limit(),
            1 => op!(self, "{name}.abs"; self.vector()),
            2 | 3 => self.float_from(lane, self.choice.sign(), &self.ranged(Lane::I32, Lane::I16)),
            4 | 5 => {
                let step = self.choice.pick(&["min", "max", "pmin", "pmax", "mul", "add", "div"]);
                op!(self, "{name}.{step}"; self.ranged_float(lane), limit())
            }
            _ => self.vector(),
        }
    }

    fn lanewise_name(&self, lane: Lane) -> String {
        let name = self.choice.pick(&[
            "add",
            "add",
            "sub",
            "mul",
            "and",
            "or",
            "xor",
            "min_s",
            "min_u",
            "max_s",
            "max_u",
            "add_sat_u",
            "sub_sat_s",
            "avgr_u",
        ]);
        format!("{}.{name}", if ["and", "or", "xor"].contains(&name) { "v128" } else { shape(lane) })
    }

    /// An expression in which each lane depends only on the same lane of `inputs`.
    pub fn lanewise(&self, lane: Lane, inputs: &[Text], depth: u32) -> Text {
        let Some(depth) = depth.checked_sub(1) else { return inputs[self.choice.below(inputs.len())].clone() };
        let (of, sign) = (Shape::Vector(lane), self.choice.sign());
        let operand = || self.lanewise(lane, inputs, self.choice.below(depth as usize + 1) as u32);
        let invariant = || match self.choice.below(6) {
            0 => text!("({}.splat {})", shape(lane), self.parameter(lane.scalar()).get()),
            1 => self.literal(Ty::V128),
            _ => self.splat(lane, self.interesting(lane)),
        };
        match self.choice.below(12) {
            0 | 1 => {
                self.shift(of, self.choice.pick(&["shl", "shr_s", "shr_u"]), &operand(), self.choice.below(10) as u32)
            }
            2 => self.select(
                of,
                self.compare(of, self.choice.pick(&RELATIONS), sign, &operand(), &invariant()),
                &operand(),
                &operand(),
            ),
            3 => op!(self, "{}.{}", shape(lane), self.choice.pick(&["abs", "neg"]); operand()),
            4 if lane == Lane::I32 => {
                let scaled = op!(self, "f32x4.mul"; self.float_from(Lane::F32, sign, &operand()), self.real(Shape::Vector(Lane::F32), 0.75));
                self.integer_from(Lane::F32, sign, &scaled)
            }
            5..8 => op!(self, "{}", self.lanewise_name(lane); operand(), invariant()),
            _ => op!(self, "{}", self.lanewise_name(lane); operand(), operand()),
        }
    }
}
