//! Expressions, as numeric code has them.

use test_support::differential::values::{float, integer};
use wasm_simd_opt::ir::{Lane, Sign, Ty};

use super::author::{Author, apply, binary, by, choice, is_float, number, unary, word};
use super::streams::table;
use super::{Element, Expression, Helper, Parameter};
use crate::generator::{suffix, type_name};

impl Author {
    pub fn value(&mut self, ty: Ty, depth: u32) -> Expression {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        match self.chance.below(20) {
            0 | 1 => self.leaf(ty),
            2 | 3 => choice(self.condition(depth), self.value(ty, depth), self.operand(ty, depth)),
            4 => {
                let (left, right) = (self.value(ty, depth), self.operand(ty, depth));
                self.extreme(left, right)
            }
            5 => self.converted(ty, depth),
            6 if self.chance.flip() => self.looked_up(self.element_of(ty), depth),
            7 if self.chance.flip() => self.mirrored(ty, depth),
            _ if is_float(ty) => self.float_value(ty, depth),
            _ => self.integer_value(ty, depth),
        }
    }

    /// Arms that do the same to different values, and then something of their own.
    fn mirrored(&mut self, ty: Ty, depth: u32) -> Expression {
        let (element, factor, looks_up) = (self.element_of(ty), self.invariant(ty), self.chance.flip());
        let (names, last_key) =
            ([(); 3].map(|()| self.chance.pick(&["add", "sub", "mul"])), self.chance.pick(&[15, 127, 255]));
        let [then, otherwise] = [(); 2].map(|()| {
            let mut value = self.value(ty, depth.min(1));
            if looks_up {
                let key = by("and", self.convert(value, Ty::I32), last_key);
                value = Expression::Load(element, table().indexed(element.lane, key));
            }
            let x = self.shared(value);
            let alike = names.into_iter().cycle().take(6).fold(x.clone(), |value, name| {
                binary(name, value, if name == "mul" { factor.clone() } else { x.clone() })
            });
            match self.chance.below(4) {
                0 if !is_float(ty) => self.divided(alike, 0),
                0 | 1 => binary("sub", number(ty, 1.0), alike),
                _ => alike,
            }
        });
        choice(self.condition(depth), then, otherwise)
    }

    /// A second operand, which is often the same in every iteration.
    fn operand(&mut self, ty: Ty, depth: u32) -> Expression {
        if self.chance.one_in(3) { self.invariant(ty) } else { self.value(ty, depth) }
    }

    fn leaf(&mut self, ty: Ty) -> Expression {
        let variables: Vec<_> = self.visible.iter().copied().filter(|variable| variable.ty == ty).collect();
        match self.chance.below(16) {
            0 => self.invariant(ty),
            1 if ty == Ty::I32 && !self.levels.is_empty() => {
                Expression::Index(self.levels[self.chance.below(self.levels.len())].index)
            }
            2..6 if !variables.is_empty() => Expression::Variable(self.chance.pick(&variables)),
            _ if ty != self.element.lane.scalar() && self.chance.flip() => self.convert(self.input(self.element), ty),
            _ => self.input(self.element_of(ty)),
        }
    }

    pub fn invariant(&self, ty: Ty) -> Expression {
        let bits = ty.bits();
        match (self.chance.below(8), ty) {
            (0, _) => self.field(self.element_of(ty)),
            (1, Ty::I32) => by("and", Expression::Parameter(Parameter::Word), self.chance.pick(&[7, 255, 65535])),
            (2, Ty::I32) => Expression::Parameter(Parameter::Word),
            (1 | 2, Ty::F32) => Expression::Parameter(Parameter::Real),
            (3, _) if is_float(ty) => Expression::Constant(ty, self.chance.with(|rng| float(rng, bits))),
            (3, _) => Expression::Constant(ty, self.chance.with(|rng| integer(rng, bits))),
            _ => {
                number(ty, self.chance.pick(&[0.0, 0.5, 1.0, 2.0, -1.0, 3.0, 19.25, 77.0, 127.0, 128.0, 255.0, 4096.0]))
            }
        }
    }

    pub fn condition(&mut self, depth: u32) -> Expression {
        match self.chance.below(14) {
            0 => by("and", self.invariant(Ty::I32), 1),
            1 => by("and", self.value(Ty::I32, depth), self.chance.pick(&[1, 3, 128])),
            2 => binary(self.chance.pick(&["and", "or"]), self.comparison(depth), self.comparison(depth)),
            3 => choice(self.comparison(depth), self.comparison(depth), word(0)),
            4 => unary("eqz", self.comparison(depth)),
            _ => self.comparison(depth),
        }
    }

    fn comparison(&mut self, depth: u32) -> Expression {
        let ty = self.working_type();
        let relation = match self.chance.pick(&["eq", "ne", "lt", "lt", "gt", "gt", "le", "ge"]) {
            equality @ ("eq" | "ne") => equality.into(),
            order => self.ordered(order, ty),
        };
        binary(&relation, self.value(ty, depth.min(1)), self.operand(ty, 0))
    }

    /// `name`, with a sign if the type needs one.
    pub fn ordered(&self, name: &str, ty: Ty) -> String {
        format!("{name}{}", if is_float(ty) { "" } else { suffix(self.chance.sign()) })
    }

    /// Mostly the type of the program's elements.
    pub fn working_type(&self) -> Ty {
        if self.chance.one_in(6) { self.chance.lane().scalar() } else { self.element.lane.scalar() }
    }

    /// The lesser or the greater.
    pub fn extreme(&mut self, left: Expression, right: Expression) -> Expression {
        let ty = left.ty();
        match self.chance.below(4) {
            0 if ty == Ty::F32 => {
                Expression::Call(self.chance.pick(&[Helper::Least, Helper::Greatest]), vec![left, right])
            }
            1 if is_float(ty) => binary(self.chance.pick(&["min", "max"]), left, right),
            _ => {
                let relation = self.ordered(self.chance.pick(&["lt", "gt", "le", "ge"]), ty);
                self.first_if(&relation, left, right)
            }
        }
    }

    fn first_if(&mut self, relation: &str, first: Expression, second: Expression) -> Expression {
        let (first, second) = (self.shared(first), self.shared(second));
        choice(binary(relation, first.clone(), second.clone()), first, second)
    }

    fn clamped(&mut self, value: Expression, (least, greatest): (i128, i128)) -> Expression {
        let ty = value.ty();
        let (below, above) = if is_float(ty) { ("lt", "gt") } else { ("lt_s", "gt_s") };
        let capped = self.first_if(below, value, number(ty, greatest as f64));
        self.first_if(above, capped, number(ty, least as f64))
    }

    fn narrow_range(&self) -> (i128, i128) {
        self.chance.pick(&[Lane::I8, Lane::I8, Lane::I16]).limits(self.chance.sign())
    }

    fn integer_value(&mut self, ty: Ty, depth: u32) -> Expression {
        let value = self.value(ty, depth);
        match self.chance.below(27) {
            0..8 => binary(self.chance.pick(&["add", "add", "sub", "mul"]), value, self.operand(ty, depth)),
            8 | 9 => binary(self.chance.pick(&["and", "or", "xor"]), value, self.operand(ty, depth)),
            10..13 => by(
                self.chance.pick(&["shl", "shr_s", "shr_u", "rotl"]),
                value,
                self.chance.pick(&[1, 2, 4, 7, 8, 15, 24]),
            ),
            13 => binary(self.chance.pick(&["shl", "shr_s", "shr_u"]), value, self.operand(ty, 0)),
            14 | 15 => self.clamped(value, self.narrow_range()),
            16 => {
                let difference = binary("sub", value, self.value(ty, depth));
                self.magnitude(difference)
            }
            17 => by("shr_u", by("add", binary("add", value, self.value(ty, depth)), 1), 1),
            18 | 19 => self.divided(value, depth),
            20 => unary(self.chance.pick(&["extend8_s", "extend16_s", "extend8_s", "popcnt", "clz", "ctz"]), value),
            21 if ty == Ty::I32 => binary("add", value, self.condition(depth)),
            22 if ty == Ty::I32 => Expression::Call(
                self.chance.pick(&[Helper::Tally, Helper::Checked, Helper::ClipToByte, Helper::ClipToByte]),
                vec![value],
            ),
            24 if ty == Ty::I32 => self.blended(value),
            25 => {
                let count = self.chance.within(1..9) as i64;
                let bias = self.chance.pick(&[1 << (count - 1), 1 << (count - 1), 3 << count, 7]);
                by(self.chance.pick(&["shr_s", "shr_u"]), by("add", value, bias), count)
            }
            26 if ty == Ty::I32 => self.limited_after_adding(value),
            _ => {
                let weighted = binary("add", binary("mul", value, self.invariant(ty)), by("mul", self.leaf(ty), 29));
                by("shr_s", by("add", weighted, 128), 8)
            }
        }
    }

    /// (x * w + y * (k - w) + k / 2) / k, at times with a weight that passes k.
    fn blended(&mut self, x: Expression) -> Expression {
        let (whole, weight) = (self.chance.pick(&[255, 255, 256, 64]), self.leaf(Ty::I32));
        let weight = self.shared(by("and", weight, self.chance.pick(&[255, 255, 63, 511])));
        let rest = if self.chance.flip() {
            by("xor", weight.clone(), whole)
        } else {
            binary("sub", word(whole), weight.clone())
        };
        let [x, y] = [x, self.leaf(Ty::I32)].map(|side| if self.chance.flip() { by("and", side, 255) } else { side });
        by("div_u", binary("add", by("add", binary("mul", x, weight), whole / 2), binary("mul", rest, y)), whole)
    }

    /// A clamp to bytes as clang 19 spells it.
    fn limited_after_adding(&mut self, value: Expression) -> Expression {
        let (value, bias) = (self.shared(value), self.chance.pick(&[0, 128, -16]));
        let limited = self.first_if("lt_u", by("add", value.clone(), bias), word(255));
        choice(by("lt_s", value, self.chance.pick(&[0, 0, 0, 1, -2]) - bias), word(0), limited)
    }

    pub fn magnitude(&mut self, value: Expression) -> Expression {
        if is_float(value.ty()) {
            return unary("abs", value);
        }
        let (ty, value) = (value.ty(), self.shared(value));
        if self.chance.flip() {
            return choice(by("lt_s", value.clone(), 0), binary("sub", number(ty, 0.0), value.clone()), value);
        }
        let sign = self.shared(by("shr_s", value.clone(), i64::from(ty.bits()) - 1));
        binary("sub", binary("xor", value, sign.clone()), sign)
    }

    fn divided(&mut self, dividend: Expression, depth: u32) -> Expression {
        let (ty, name) = (dividend.ty(), self.chance.pick(&["div_u", "div_s", "rem_u", "rem_s"]));
        match self.chance.below(10) {
            0 => binary(name, dividend, self.operand(ty, depth)),
            1 if ty == Ty::I32 => Expression::Call(Helper::Quotient, vec![dividend, self.operand(ty, depth)]),
            2 | 3 => binary(name, dividend, by("or", self.operand(ty, depth), 1)),
            4 | 5 => {
                let divisor = self.operand(ty, depth);
                let divisor = self.shared(divisor);
                choice(by("ne", divisor.clone(), 0), binary(name, dividend, divisor), self.invariant(ty))
            }
            _ => by(name, dividend, self.chance.pick(&[2, 3, 7, 9, 10, 16, 255, 255, 1000, -1, -5])),
        }
    }

    fn float_value(&mut self, ty: Ty, depth: u32) -> Expression {
        let value = self.value(ty, depth);
        match self.chance.below(14) {
            0 | 1 => unary(self.chance.pick(&["abs", "neg", "sqrt", "floor", "ceil", "trunc", "nearest"]), value),
            2 | 3 if ty == Ty::F32 => Expression::Call(Helper::Round, vec![value]),
            4 => self.clamped(value, self.narrow_range()),
            5 => binary(self.chance.pick(&["div", "div", "copysign"]), value, self.operand(ty, depth)),
            _ => binary(self.chance.pick(&["add", "sub", "mul", "mul"]), value, self.operand(ty, depth)),
        }
    }

    /// At times under a test that keeps the key within the table, so that other lanes would load from afar.
    fn looked_up(&mut self, element: Element, depth: u32) -> Expression {
        if !self.chance.one_in(3) {
            return Expression::Load(element, self.table_entry(element.lane, depth));
        }
        let key = self.value(Ty::I32, depth);
        let key = self.shared(key);
        let entry = Expression::Load(element, table().indexed(element.lane, key.clone()));
        choice(by("lt_u", key, self.chance.pick(&[16, 100, 1000])), entry, self.invariant(element.lane.scalar()))
    }

    fn converted(&mut self, to: Ty, depth: u32) -> Expression {
        let from = self.chance.pick(&[Ty::I32, Ty::I32, Ty::F32, Ty::F32, Ty::F32, Ty::I64, Ty::F64]);
        let value = self.value(from, depth);
        self.convert(value, to)
    }

    pub fn convert(&mut self, value: Expression, to: Ty) -> Expression {
        let (from, sign) = (value.ty(), self.chance.sign());
        let name = match (from, to) {
            _ if from == to => return value,
            (Ty::I32, Ty::F32) if self.chance.one_in(12) => "reinterpret_i32".into(),
            (Ty::F32, Ty::I32) if self.chance.one_in(12) => "reinterpret_f32".into(),
            (Ty::F32, Ty::F64) => "promote_f32".into(),
            (Ty::F64, Ty::F32) => "demote_f64".into(),
            (Ty::I64, Ty::I32) => "wrap_i64".into(),
            (Ty::I32, Ty::I64) => format!("extend_i32{}", suffix(sign)),
            _ if is_float(to) => format!("convert_{}{}", type_name(from), suffix(sign)),
            _ => return self.truncated(value, to, sign),
        };
        apply(to, &name, [value])
    }

    fn truncated(&mut self, value: Expression, to: Ty, sign: Sign) -> Expression {
        let from = value.ty();
        let truncate = |kind: &str, value| apply(to, &format!("{kind}_{}{}", type_name(from), suffix(sign)), [value]);
        match self.chance.below(16) {
            0 => truncate("trunc", value),
            1 | 2 => truncate("trunc", self.clamped(value, (0, 255))),
            3..6 if (from, to) == (Ty::F32, Ty::I32) => Expression::Call(Helper::RoundToInteger, vec![value]),
            6..11 => truncate("trunc_sat", value),
            // As LLVM guards a cast where `trunc_sat` is not allowed.
            _ => {
                let (value, bits) = (self.shared(value), to.bits());
                let below = |value, exponent| binary("lt", value, number(from, f64::from(exponent).exp2()));
                let (fits, otherwise) = match sign {
                    Sign::Signed => (below(unary("abs", value.clone()), bits - 1), 1 << (bits - 1)),
                    Sign::Unsigned => (binary("and", below(value.clone(), bits), by("ge", value.clone(), 0)), 0),
                };
                choice(fits, truncate("trunc", value), Expression::Constant(to, otherwise))
            }
        }
    }
}
