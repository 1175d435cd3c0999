//! Table lookups, clamps that are spelled with masks, channels, products that wrap, and byte swaps.

use wasm_simd_opt::ir::{Half, Lane, Relation, Shape, Sign, Ty};

use super::Generator;
use super::spelling::prefix;
use super::text::{Text, constant, shape};

impl Generator {
    pub fn idiom(&self) -> Text {
        match self.choice.below(13) {
            0 | 1 => self.table_lookup(),
            2 | 3 => self.range_test(),
            4 | 5 => self.saturating_cast(),
            6 => self.clamped_cast(),
            7 => self.limit_and_mask(),
            8 | 9 => self.guarded_cast(),
            10 => self.joined_signs(),
            11 => self.channels(),
            _ => self.doubled_product(),
        }
    }

    /// Stores the bytes of a loaded i64 in reverse.
    pub fn byte_swap(&self) -> Text {
        let (of, [to, from]) = (Shape::Scalar(Lane::I64), [(); 2].map(|()| self.place(&self.pointer(), 0)));
        self.with_local(Ty::I64, |loaded| {
            let moved = |byte: i128| {
                let (shift, distance) = (if byte < 4 { "shl" } else { "shr_u" }, self.nearly((56 - 16 * byte).abs()));
                let shifted = text!("(i64.{shift} {}(i64.const {distance}))", loaded.get());
                text!("(i64.or (i64.and {shifted}{}))", self.number(of, 0xff << (56 - 8 * byte)))
            };
            let first = loaded.tee(&self.load_scalar(Lane::I64, Sign::Unsigned, &from));
            let swapped = text!("(i64.shl {first}(i64.const 56)){}", (1..8).map(moved).collect::<Text>());
            self.store_scalar(Lane::I64, &to, &swapped)
        })
    }

    /// In a table at a fixed address, or in a vector that was just stored.
    fn table_lookup(&self) -> Text {
        let lane = self.choice.pick(&[Lane::I8, Lane::I8, Lane::I16, Lane::I32]);
        let entries = self.choice.pick(&[4, 16, 16, 32, 64, 128]) / lane.bytes() as i128;
        let indices = op!(self, "v128.and"; self.vector(), self.splat(lane, entries - 1));
        let (base, prologue) = if self.choice.flip() {
            (constant(self.setting.address, self.choice.pick(&[0, 0x1234, 0xffe0, 0xfff0, 0xfff8])), Text::default())
        } else {
            let pointer = self.pointer();
            let store = self.store_low(16, &self.place(&pointer, self.choice.pick(&[0, 0, 16, 48])), &self.vector());
            (pointer, store)
        };
        let joining = format!("{}.{}", prefix(self.address_shape()), self.choice.pick(&["add", "add", "or"]));
        let looked_up = self.share_vector(indices, |indices| {
            let place = |index| {
                let entry = self.extract(lane, Sign::Unsigned, index, indices);
                let distance = self.shift(Shape::Scalar(Lane::I32), "shl", &entry, lane.bytes().ilog2());
                self.place(&self.op(&joining, &[&base, &self.as_address(distance)]), 0)
            };
            self.gather(lane, lane.count(), &place)
        });
        text!("{prologue}{looked_up}")
    }

    /// The lanes of `make`'s vectors, where it gives a mask and two arms, narrowed before or after the select.
    fn narrowed_select(&self, wide: Lane, narrow: Lane, make: &dyn Fn(&Text) -> [Text; 3]) -> Text {
        let count = self.choice.pick(&[1, 2, wide.bytes() / narrow.bytes()]);
        self.share_vectors(count, &|| self.vector(), &|inputs| {
            let parts = self.choice.replay(count, |index| make(&inputs[index]));
            if self.choice.flip() {
                let select = |[mask, yes, no]: &[Text; 3]| self.select(Shape::Vector(wide), mask.clone(), yes, no);
                return self.truncate(wide, narrow, &parts.iter().map(select).collect::<Vec<_>>());
            }
            let narrowed = |role: usize| {
                self.truncate(wide, narrow, &parts.iter().map(|part| part[role].clone()).collect::<Vec<_>>())
            };
            let [mask, yes, no] = [0, 1, 2].map(narrowed);
            self.select(Shape::Vector(narrow), mask, &yes, &no)
        })
    }

    fn range_test(&self) -> Text {
        let (narrow, wide) = self.choice.pick(&[(Lane::I8, Lane::I16), (Lane::I8, Lane::I32), (Lane::I16, Lane::I32)]);
        let (of, sign) = (Shape::Vector(wide), self.choice.sign());
        let (least, greatest) = narrow.limits(sign);
        self.narrowed_select(wide, narrow, &|x| {
            let biased =
                if least == 0 { x.clone() } else { op!(self, "{}.add", shape(wide); x, self.splat(wide, -least)) };
            let is_inside = if self.choice.flip() {
                self.compare(of, Relation::Lt, Sign::Unsigned, &biased, &self.splat(wide, greatest - least + 1))
            } else {
                let high_bits = op!(self, "v128.and"; biased, self.splat(wide, !(greatest - least)));
                self.compare(of, Relation::Eq, sign, &high_bits, &self.splat(wide, 0))
            };
            let sign_of = |value: &Text| self.shift_right(wide, Sign::Signed, value, wide.bits() - 1);
            let limit = match self.choice.below(4) {
                0 => self.compare(of, Relation::Gt, Sign::Signed, x, &self.splat(wide, 0)),
                1 => sign_of(&op!(self, "{}.neg", shape(wide); x)),
                _ => op!(self, "v128.xor"; sign_of(x), self.splat(wide, greatest)),
            };
            [is_inside, x.clone(), limit]
        })
    }

    /// As clang 19 clamps: by an unsigned minimum from above, and from below by a test before the last addition.
    fn limit_and_mask(&self) -> Text {
        let (narrow, wide) = self.choice.pick(&[(Lane::I8, Lane::I16), (Lane::I8, Lane::I32), (Lane::I16, Lane::I32)]);
        let (bias, count) = (self.choice.pick(&[0, 0, 128, -16]), self.choice.pick(&[0, 1, 6]));
        self.narrowed_select(wide, narrow, &|x| {
            let x = self.shift_right(wide, Sign::Signed, x, count);
            let sum = if bias == 0 { x.clone() } else { op!(self, "{}.add", shape(wide); x, self.splat(wide, bias)) };
            let limited = op!(self, "{}.min_u", shape(wide); sum, self.splat(wide, narrow.ones().into()));
            let is_below = self.compare(Shape::Vector(wide), Relation::Lt, Sign::Signed, &x, &self.splat(wide, -bias));
            [is_below, self.splat(wide, 0), limited]
        })
    }

    /// As LLVM converts a clamped float where `trunc_sat` is not allowed.
    fn guarded_cast(&self) -> Text {
        let (floats, narrow) = (Shape::Vector(Lane::F32), self.choice.pick(&[Lane::I8, Lane::I16]));
        let (least, greatest) =
            self.choice.pick(&[(-32768.0, 32767.0), (0.0, 6.0), (-0.0, 255.0), (1.0, -1.0), (0.0, 3e9)]);
        let (relation, extreme, tested, other) =
            self.choice.pick(&[(Relation::Lt, "pmin", least, greatest), (Relation::Gt, "pmax", greatest, least)]);
        let clamped = self.share_vector(self.vector(), |x| {
            let test = self.compare(floats, relation, Sign::Signed, x, &self.real(floats, tested));
            let limited = op!(self, "f32x4.{extreme}"; x, self.real(floats, other));
            op!(self, "v128.bitselect"; self.real(floats, tested), limited, test)
        });
        let cast = self.share_vector(clamped, |x| {
            let fits = op!(self, "f32x4.lt"; op!(self, "f32x4.abs"; x), self.real(floats, 2f64.powi(31)));
            let truncated = self.integer_from(Lane::F32, Sign::Signed, x);
            op!(self, "v128.bitselect"; truncated, self.splat(Lane::I32, i32::MIN.into()), fits)
        });
        if self.choice.one_in(4) { cast } else { self.truncate(Lane::I32, narrow, &[cast]) }
    }

    fn joined_signs(&self) -> Text {
        let (lane, logic) = (self.choice.integer_lane(), self.choice.pick(&["and", "or", "xor", "andnot"]));
        let sign =
            || self.compare(Shape::Vector(lane), Relation::Lt, Sign::Signed, &self.vector(), &self.splat(lane, 0));
        op!(self, "v128.{logic}"; sign(), sign())
    }

    /// The difference of two channels of interleaved data, each gathered lane by lane.
    fn channels(&self) -> Text {
        let (lane, count, pointer) =
            (self.choice.pick(&[Lane::I8, Lane::I16, Lane::I32]), self.choice.pick(&[2, 2, 4]), self.pointer());
        let channel = |channel: usize| {
            self.gather(lane, lane.count(), &|index| {
                self.place(&pointer, ((index * count + channel) * lane.bytes()) as i64)
            })
        };
        let [first, second] = self.choice.pick(&[[0, count - 1], [count - 1, 0], [0, 1]]);
        let (first, interruption) = (channel(first), if self.slips() { self.effect() } else { Text::default() });
        op!(self, "{}.sub", shape(lane); text!("{first}{interruption}"), channel(second))
    }

    /// As Rust converts a float to a narrow integer.
    fn saturating_cast(&self) -> Text {
        let (narrow, sign) = (self.choice.pick(&[Lane::I8, Lane::I16]), self.choice.sign());
        let (floats, integers, (least, greatest)) =
            (Shape::Vector(Lane::F32), Shape::Vector(Lane::I32), narrow.limits(sign));
        self.narrowed_select(Lane::I32, narrow, &|x| {
            let test =
                |relation, limit: i128| self.compare(floats, relation, sign, x, &self.real(floats, limit as f64));
            let (truncated, most) = (self.integer_from(Lane::F32, sign, x), self.splat(Lane::I32, greatest));
            let raised = self.select(integers, test(Relation::Ge, least), &truncated, &self.splat(Lane::I32, least));
            if self.choice.flip() {
                return [test(Relation::Gt, greatest), most, raised];
            }
            let clamped = self.select(integers, test(Relation::Gt, greatest), &most, &raised);
            [self.compare(floats, Relation::Ne, sign, x, x), self.splat(Lane::I32, 0), clamped]
        })
    }

    fn clamped_cast(&self) -> Text {
        let step = |value: Text, _| {
            let limit =
                self.real(Shape::Vector(Lane::F32), self.choice.pick(&[0.0, -0.0, 0.5, 16.0, 255.0, -128.0, 3e9]));
            let operands = if self.choice.one_in(3) { [&limit, &value] } else { [&value, &limit] };
            self.op(&format!("f32x4.{}", self.choice.pick(&["min", "max", "pmin", "pmax"])), &operands)
        };
        self.integer_from(Lane::F32, self.choice.sign(), &(0..self.choice.within(1..3)).fold(self.vector(), step))
    }

    /// The high halves of a * b * 2 + 0x8000.
    fn doubled_product(&self) -> Text {
        self.share_vectors(2, &|| self.vector(), &|inputs| {
            let rounded = |index: usize| {
                let product =
                    self.product(Lane::I16, Lane::I32, Half::BOTH[index], Sign::Signed, [&inputs[0], &inputs[1]]);
                let doubled = self.shift(Shape::Vector(Lane::I32), "shl", &product, 1);
                op!(self, "i32x4.add"; doubled, self.splat(Lane::I32, 0x8000))
            };
            let halves = self.choice.replay(2, rounded);
            self.permute(Lane::I16, (0..8).map(|index| Some(2 * index + 1)), &halves[0], &halves[1])
        })
    }
}
