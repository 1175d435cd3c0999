//! Loads, stores, gathers and scatters.

use wasm_simd_opt::ir::{Half, Lane, Shape, Sign, Ty};

use super::Generator;
use super::locals::{Local, POINTERS};
use super::spelling::prefix;
use super::text::{Text, constant, suffix, type_name, zero};

/// What an access has besides its kind.
pub struct Place {
    immediates: Text,
    address: Text,
}

impl Generator {
    pub fn address_shape(&self) -> Shape {
        Shape::Scalar(if self.setting.address == Ty::I64 { Lane::I64 } else { Lane::I32 })
    }

    pub fn address_op(&self, name: &str, address: &Text, number: i64) -> Text {
        let of = self.address_shape();
        op!(self, "{}.{name}", prefix(of); address, self.number(of, number.into()))
    }

    pub fn as_address(&self, word: Text) -> Text {
        if self.setting.address == Ty::I64 { op!(self, "i64.extend_i32_u"; word) } else { word }
    }

    /// An address that is cheap to write again.
    pub fn pointer(&self) -> Text {
        let parameter = Local::named(self.choice.pick(&POINTERS)).get();
        match self.choice.below(16) {
            // Known low bits rule out that a small step wraps.
            0 => self.address_op("and", &parameter, self.choice.pick(&[-16, -4, 0xfff0, 0x7fff_ffff])),
            1 => self.address_op("add", &parameter, self.choice.pick(&[-16, -1, 3, 16])),
            2 => constant(self.setting.address, self.choice.pick(&[0, 0x1234, 0xffe0, 0xfff8, 0xffff_fff8])),
            _ => parameter,
        }
    }

    /// `distance` bytes after `pointer`: by an offset, which cannot wrap, or by arithmetic, which can.
    pub fn place(&self, pointer: &Text, distance: i64) -> Place {
        let style = if self.slips() { &self.noise } else { &self.choice }.below(12);
        let distance = self.nearly(distance.into()) as i64;
        let (added, offset) = match style {
            0..5 if distance >= 0 => (0, distance),
            5 => (distance - (distance & 3), distance & 3),
            _ => (distance, 0),
        };
        let address = if added == 0 {
            pointer.clone()
        } else {
            self.address_op(if style == 6 { "or" } else { "add" }, pointer, added)
        };
        let memory =
            if self.setting.has_second_memory && (self.choice.one_in(4) ^ self.slips()) { "$second " } else { "" };
        Place { immediates: if offset == 0 { text!("{memory}") } else { text!("{memory}offset={offset} ") }, address }
    }

    fn any_place(&self) -> Place {
        self.place(&self.pointer(), self.choice.pick(&[0, 0, 1, 4, 8, 16, 32]))
    }

    pub fn load_scalar(&self, lane: Lane, sign: Sign, Place { immediates, address }: &Place) -> Text {
        let narrow = if lane.bits() < 32 { format!("{}{}", lane.bits(), suffix(sign)) } else { String::new() };
        text!("({}.load{narrow} {immediates}{address})", type_name(lane.scalar()))
    }

    pub fn store_scalar(&self, lane: Lane, Place { immediates, address }: &Place, value: &Text) -> Text {
        let narrow = if lane.bits() < 32 { lane.bits().to_string() } else { String::new() };
        text!("({}.store{narrow} {immediates}{address}{value})", type_name(lane.scalar()))
    }

    pub fn load_lane(&self, lane: Lane, index: usize, Place { immediates, address }: &Place, into: &Text) -> Text {
        text!("(v128.load{}_lane {immediates}{} {address}{into})", lane.bits(), self.lane_index(lane, index))
    }

    fn store_lane(&self, lane: Lane, index: usize, place: &Place, vector: &Text) -> Text {
        if self.choice.one_in(3) {
            return self.store_scalar(lane, place, &self.extract(lane, self.choice.sign(), index, vector));
        }
        text!(
            "(v128.store{}_lane {}{} {}{vector})",
            lane.bits(),
            place.immediates,
            self.lane_index(lane, index),
            place.address
        )
    }

    /// A vector whose first `bytes` come from memory.
    pub fn load_low(&self, bytes: usize, place: &Place) -> Text {
        let kind = match (Lane::of_bytes(bytes), self.choice.below(6)) {
            (None, _) => String::new(),
            (Some(lane), 0) => return self.load_lane(lane, 0, place, &zero()),
            (Some(lane @ (Lane::I32 | Lane::I64)), 2..) => format!("{}_zero", lane.bits()),
            (Some(lane), _) => format!("{}_splat", lane.bits()),
        };
        text!("(v128.load{kind} {}{})", place.immediates, place.address)
    }

    /// The first `count` lanes of `wide`, from neighbouring elements of `narrow`.
    pub fn load_widened(&self, narrow: Lane, wide: Lane, count: usize, place: &Place) -> Text {
        let sign = self.choice.sign();
        if narrow != wide && count * narrow.bytes() == 8 && self.choice.flip() {
            let kind = format!("{}x{count}{}", narrow.bits(), suffix(sign));
            let loaded = text!("(v128.load{kind} {}{})", place.immediates, place.address);
            return self.widen(narrow.doubled(), wide, Half::Low, sign, &loaded);
        }
        self.widen(narrow, wide, Half::Low, sign, &self.load_low(count * narrow.bytes(), place))
    }

    /// Stores the first `bytes` of `vector`.
    pub fn store_low(&self, bytes: usize, place: &Place, vector: &Text) -> Text {
        match Lane::of_bytes(bytes) {
            Some(lane) => self.store_lane(lane, 0, place, vector),
            None => text!("(v128.store {}{}{vector})", place.immediates, place.address),
        }
    }

    pub fn gather(&self, lane: Lane, count: usize, place: &dyn Fn(usize) -> Place) -> Text {
        let places = self.choice.replay(count, place);
        if self.choice.one_in(3) {
            let narrow = if lane.bits() <= 32 { self.choice.pick(&[lane, lane, Lane::I8]) } else { lane };
            let sign = self.choice.sign();
            return self.build(lane, places.iter().map(|place| self.load_scalar(narrow, sign, place)).collect());
        }
        let start = match self.choice.below(4) {
            0 => (0, zero()),
            1 => (0, self.any_local(Ty::V128).get()),
            _ => (1, self.load_low(lane.bytes(), &places[0])),
        };
        let step = |vector: Text, index: usize| {
            let interruption = if self.slips() { self.effect() } else { Text::default() };
            self.load_lane(lane, index, &places[index], &text!("{vector}{interruption}"))
        };
        self.choice.reorder((start.0..count).collect()).into_iter().fold(start.1, step)
    }

    pub fn scatter(&self, lane: Lane, count: usize, vector: Text, place: &dyn Fn(usize) -> Place) -> Text {
        self.share_vector(vector, |vector| {
            let stores = self.choice.replay(count, |index| self.store_lane(lane, index, &place(index), vector));
            let ordered = self.choice.reorder(stores).into_iter();
            ordered.map(|store| if self.slips() { text!("{}{store}", self.effect()) } else { store }).collect()
        })
    }

    /// A lane, how many of them, and the places of those.
    fn elements(&self) -> (Lane, usize, impl Fn(usize) -> Place) {
        let (lane, pointer) = (self.choice.integer_lane(), self.pointer());
        let count = lane.count().min(self.choice.pick(&[2, 3, 4, 4, 8, 16]));
        let stride = lane.bytes() as i64 * self.choice.pick(&[1, 1, 1, 1, 2, 2, 3, 4, -1, 0]);
        let first = self.choice.pick(&[0, 0, 0, 1, 16, -stride.min(0) * count as i64]);
        (lane, count, move |index| self.place(&pointer, first + stride * index as i64))
    }

    pub fn loaded(&self) -> Text {
        let (narrow, wide) = self.choice.narrow_and_wide();
        let (lane, count, place) = self.elements();
        match self.choice.below(9) {
            0 => self.load_low(self.choice.pick(&[1, 2, 4, 8, 16, 16]), &self.any_place()),
            1 | 2 => self.load_widened(narrow, wide, wide.count(), &self.any_place()),
            3 => {
                let kept = constant(Ty::V128, lane.pack(|index| if index < count { lane.ones() } else { 0 }));
                let loaded = if self.choice.flip() {
                    self.gather(lane, count, &place)
                } else {
                    self.load_low((count * lane.bytes()).next_power_of_two(), &place(0))
                };
                self.zeroed(lane, kept, &loaded)
            }
            4 => self.permute(
                lane,
                [0, lane.count()].into_iter().map(Some),
                &self.load_low(8, &place(0)),
                &self.load_low(8, &place(1)),
            ),
            _ => self.gather(lane, count, &place),
        }
    }

    pub fn loaded_scalar(&self, ty: Ty) -> Text {
        self.load_scalar(ty.lane().unwrap_or(Lane::I32), Sign::Unsigned, &self.any_place())
    }

    pub fn store(&self) -> Text {
        let (lane, count, place) = self.elements();
        match self.choice.below(11) {
            10 => self.byte_swap(),
            0 | 1 => self.scatter(lane, count, self.vector(), &place),
            // An earlier access proves the range.
            2 => {
                let loaded = self.load_low((count * lane.bytes()).next_power_of_two(), &place(0));
                self.scatter(lane, count, self.lanewise(lane, &[loaded], 1), &place)
            }
            3 => self.store_lane(lane, self.choice.below(16), &self.any_place(), &self.vector()),
            4 | 5 => {
                let lane = self.choice.lane();
                self.store_scalar(lane, &self.any_place(), &self.expression(lane.scalar()))
            }
            _ => self.store_low(self.choice.pick(&[2, 4, 8, 8, 16, 16, 16]), &self.any_place(), &self.vector()),
        }
    }
}
