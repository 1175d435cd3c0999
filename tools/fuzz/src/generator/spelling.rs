//! Single steps, each in the several ways that compilers write it.

use wasm_simd_opt::ir::{Half, Lane, Op, Relation, Shape, Sign, Ty};

use super::Generator;
use super::catalog::{CATALOG, Operation};
use super::text::{Text, constant, float_bits, shape, suffix, type_name, zero};

pub const RELATIONS: [Relation; 6] =
    [Relation::Eq, Relation::Ne, Relation::Lt, Relation::Gt, Relation::Le, Relation::Ge];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extreme {
    Min,
    Max,
}

pub fn prefix(of: Shape) -> &'static str {
    if of.is_vector() { shape(of.lane()) } else { type_name(of.ty()) }
}

pub fn half_name(half: Half) -> &'static str {
    if half == Half::Low { "low" } else { "high" }
}

impl Generator {
    pub fn op(&self, name: &str, operands: &[&Text]) -> Text {
        let operation = CATALOG.named(name);
        self.apply(if self.slips() { self.noise.pick(&CATALOG.siblings(operation)) } else { operation }, operands)
    }

    pub fn apply(&self, operation: &Operation, operands: &[&Text]) -> Text {
        let mut operands = operands.to_vec();
        if let Some(pair) = operands.first_chunk_mut::<2>()
            && operation.op.operand(0) == operation.op.operand(1)
            && (operation.op.is_commutative() && self.noise.one_in(3) || self.slips())
        {
            pair.reverse();
        }
        let pieces = ["(", &operation.name, " "].into_iter().chain(operands.iter().map(|operand| &operand.0[..]));
        let applied = Text(pieces.chain([")"]).collect());
        match operation.op {
            Op::Float(_, of) | Op::Convert(_, of, _) if self.setting.hides_nans() && operation.makes_nans() => {
                self.without_nans(of, applied)
            }
            _ => applied,
        }
    }

    /// Nothing here may slip, or the bits of a NaN would show.
    fn without_nans(&self, of: Shape, value: Text) -> Text {
        let local = format!("$nan_{}", type_name(of.ty()));
        let (first, again) = (text!("(local.tee {local} {value})"), text!("(local.get {local})"));
        let is_number = text!("({}.eq {again}{again})", prefix(of));
        let select = if of.is_vector() { "v128.bitselect" } else { "select" };
        text!("({select} {first}{}{is_number})", constant(of.ty(), 0))
    }

    /// `number`, unless it slips.
    pub fn nearly(&self, number: i128) -> i128 {
        if !self.slips() {
            return number;
        }
        self.noise.pick(&[number - 1, number + 1, -number, number * 2, number / 2, number + 8, number + 32])
    }

    /// A scalar, or a vector with it in every lane.
    pub fn number(&self, of: Shape, number: i128) -> Text {
        let (lane, bits) = (of.lane(), self.nearly(number) as u64);
        if !of.is_vector() {
            return constant(of.ty(), bits.into());
        }
        if self.noise.one_in(12) {
            return text!("({}.splat {})", shape(lane), constant(lane.scalar(), bits.into()));
        }
        let flaw = if self.slips() { 1 << self.noise.below(128) } else { 0 };
        constant(Ty::V128, lane.splat(bits & lane.ones()) ^ flaw)
    }

    pub fn real(&self, of: Shape, value: f64) -> Text {
        self.number(of, float_bits(of.lane(), value).into())
    }

    pub fn splat(&self, lane: Lane, number: i128) -> Text {
        self.number(Shape::Vector(lane), number)
    }

    /// `name` is `shl`, `shr_s` or `shr_u`.
    pub fn shift(&self, of: Shape, name: &str, value: &Text, count: u32) -> Text {
        let count = count + if self.noise.one_in(16) { of.lane().bits() } else { 0 };
        let count_shape = if of.is_vector() { Shape::Scalar(Lane::I32) } else { of };
        op!(self, "{}.{name}", prefix(of); value, self.number(count_shape, count.into()))
    }

    pub fn shift_right(&self, lane: Lane, sign: Sign, value: &Text, count: u32) -> Text {
        self.shift(Shape::Vector(lane), &format!("shr{}", suffix(sign)), value, count)
    }

    /// Fills each lane from its low `bits`.
    pub fn extend_in_place(&self, lane: Lane, sign: Sign, value: &Text, bits: u32) -> Text {
        if sign == Sign::Unsigned && !self.choice.one_in(5) {
            return op!(self, "v128.and"; value, self.splat(lane, (1 << bits) - 1));
        }
        let spare = lane.bits() - bits;
        self.shift_right(lane, sign, &self.shift(Shape::Vector(lane), "shl", value, spare), spare)
    }

    pub fn lane_index(&self, lane: Lane, index: usize) -> usize {
        if self.slips() { self.noise.below(lane.count()) } else { index % lane.count() }
    }

    pub fn extract(&self, lane: Lane, sign: Sign, index: usize, vector: &Text) -> Text {
        let sign = if lane.bits() < 32 { suffix(if self.slips() { sign.other() } else { sign }) } else { "" };
        text!("({}.extract_lane{sign} {} {vector})", shape(lane), self.lane_index(lane, index))
    }

    pub fn replace(&self, lane: Lane, index: usize, vector: &Text, scalar: &Text) -> Text {
        text!("({}.replace_lane {} {vector}{scalar})", shape(lane), self.lane_index(lane, index))
    }

    pub fn compare(&self, of: Shape, relation: Relation, sign: Sign, a: &Text, b: &Text) -> Text {
        let (relation, a, b) = if self.noise.one_in(3) { (relation.mirrored(), b, a) } else { (relation, a, b) };
        let name = format!("{relation:?}").to_lowercase();
        let sign = if relation.is_equality() || of.lane().is_float() { "" } else { suffix(sign) };
        op!(self, "{}.{name}{sign}", prefix(of); a, b)
    }

    pub fn not(&self, value: &Text) -> Text {
        match self.choice.below(4) {
            0 => op!(self, "v128.xor"; value, self.splat(Lane::I8, -1)),
            _ => op!(self, "v128.not"; value),
        }
    }

    pub fn select(&self, of: Shape, condition: Text, yes: &Text, no: &Text) -> Text {
        if !of.is_vector() {
            return text!("(select {yes}{no}{condition})");
        }
        match self.choice.below(10) {
            0 => self.share_vector(
                condition,
                |mask| op!(self, "v128.or"; op!(self, "v128.and"; yes, mask), op!(self, "v128.andnot"; no, mask)),
            ),
            1 => self.share_vector(
                no.clone(),
                |no| op!(self, "v128.xor"; op!(self, "v128.and"; op!(self, "v128.xor"; yes, no), condition), no),
            ),
            2 => op!(self, "v128.bitselect"; no, yes, self.not(&condition)),
            _ => op!(self, "v128.bitselect"; yes, no, condition),
        }
    }

    pub fn extreme(&self, of: Shape, extreme: Extreme, sign: Sign, a: Text, b: Text) -> Text {
        let is_min = extreme == Extreme::Min;
        if of.is_vector() && of.lane().bits() < 64 && !of.lane().is_float() && !self.choice.one_in(4) {
            return op!(self, "{}.{}{}", prefix(of), if is_min { "min" } else { "max" }, suffix(sign); a, b);
        }
        let relation = self.choice.pick(&[Relation::Lt, Relation::Gt, Relation::Le, Relation::Ge]);
        self.share(of.ty(), a, |a| {
            self.share(of.ty(), b, |b| {
                let takes_first = matches!(relation, Relation::Lt | Relation::Le) == is_min;
                let (yes, no) = if takes_first { (a, b) } else { (b, a) };
                self.select(of, self.compare(of, relation, sign, a, b), yes, no)
            })
        })
    }

    pub fn clamp(&self, of: Shape, sign: Sign, value: Text, (least, greatest): (i128, i128)) -> Text {
        let mut steps = vec![(Extreme::Min, greatest)];
        steps.extend((sign == Sign::Signed || least > 0).then_some((Extreme::Max, least)));
        steps.rotate_left(self.choice.below(2));
        let step = |value, (extreme, limit)| self.extreme(of, extreme, sign, value, self.number(of, limit));
        steps.into_iter().fold(value, step)
    }

    /// Widens the lanes of one half, or of its lowest part.
    pub fn widen(&self, from: Lane, to: Lane, half: Half, sign: Sign, value: &Text) -> Text {
        if from.bits() >= to.bits() {
            return value.clone();
        }
        let (first, ratio) = (half.first_byte() / from.bytes(), to.bytes() / from.bytes());
        let spread =
            |filler| (0..from.count()).map(move |i| if i % ratio == 0 { Some(first + i / ratio) } else { filler });
        match self.choice.below(8) {
            0 => self.extend_in_place(to, sign, &self.permute(from, spread(None), value, &zero()), from.bits()),
            1 if sign == Sign::Unsigned => self.permute(from, spread(Some(from.count())), value, &zero()),
            2 if half == Half::High => {
                let moved = self.permute(from, (first..from.count()).map(Some), value, &zero());
                self.widen(from, to, Half::Low, sign, &moved)
            }
            _ => {
                let (wider, half) = (shape(from.doubled()), half_name(half));
                let once = op!(self, "{wider}.extend_{half}_{}{}", shape(from), suffix(sign); value);
                self.widen(from.doubled(), to, Half::Low, sign, &once)
            }
        }
    }

    /// The low parts of the lanes of `parts`, side by side. There are one, two or four of them.
    pub fn truncate(&self, from: Lane, to: Lane, parts: &[Text]) -> Text {
        if from.bits() <= to.bits() {
            return parts[0].clone();
        }
        let ratio = from.bytes() / to.bytes();
        let in_pairs = |step: &dyn Fn(&Text, &Text) -> Text| {
            let pair = |pair: &[Text]| match pair {
                [first, second] => step(first, second),
                _ => self.share_vector(pair[0].clone(), |only| step(only, only)),
            };
            self.truncate(from.halved(), to, &parts.chunks(2).map(pair).collect::<Vec<_>>())
        };
        match self.choice.below(6) {
            0 | 1 if from != Lane::I64 => in_pairs(&|first, second| {
                let [first, second] =
                    [first, second].map(|part| op!(self, "v128.and"; part, self.splat(from, to.ones().into())));
                op!(self, "{}.narrow_{}_u", shape(from.halved()), shape(from); first, second)
            }),
            2 if parts.len() == 1 => self.share_vector(parts[0].clone(), |part| {
                let lane = |index| match self.extract(from, Sign::Unsigned, index, part) {
                    wide if from == Lane::I64 => op!(self, "i32.wrap_i64"; wide),
                    narrow => narrow,
                };
                self.build(to, (0..from.count()).map(lane).collect())
            }),
            3 | 4 if parts.len() <= 2 => {
                let picks = (0..from.count() * parts.len()).map(|index| Some(index * ratio));
                self.permute(to, picks, &parts[0], parts.get(1).unwrap_or(&zero()))
            }
            _ => in_pairs(&|first, second| {
                self.permute(from.halved(), (0..2 * from.count()).map(|index| Some(2 * index)), first, second)
            }),
        }
    }

    /// A vector whose first lanes are `scalars`.
    pub fn build(&self, lane: Lane, scalars: Vec<Text>) -> Text {
        let mut scalars = self.choice.reorder(scalars.into_iter().enumerate().collect()).into_iter();
        let start = match self.choice.below(6) {
            0 => zero(),
            1 => self.any_local(Ty::V128).get(),
            _ => scalars.next().map_or_else(zero, |(_, first)| text!("({}.splat {first})", shape(lane))),
        };
        scalars.fold(start, |vector, (index, scalar)| self.replace(lane, index, &vector, &scalar))
    }
}
