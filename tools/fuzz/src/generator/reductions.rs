//! Ladders and trees that boil a vector down to a scalar.

use wasm_simd_opt::ir::{Half, Lane, Relation, Shape, Sign, Ty};

use super::Generator;
use super::spelling::{Extreme, prefix};
use super::text::{Text, shape, suffix, zero};

const WORD: Shape = Shape::Scalar(Lane::I32);

#[derive(Clone, Copy)]
enum Combiner {
    Arithmetic(&'static str),
    Logic(&'static str),
    Extreme(Extreme, Sign),
}

impl Generator {
    /// Joins `terms` as a chain, a balanced tree, or any tree.
    pub fn combine(&self, mut terms: Vec<Text>, join: &dyn Fn(Text, Text) -> Text) -> Text {
        let form = self.choice.below(3);
        while terms.len() > 1 {
            let first = if form == 2 { self.choice.below(terms.len() - 1) } else { 0 };
            let joined = join(terms.remove(first), terms.remove(first));
            terms.insert(if form == 1 { terms.len() } else { first }, joined);
        }
        terms.remove(0)
    }

    fn combiner(&self, of: Shape) -> Combiner {
        match (self.choice.below(8), of.lane().is_float()) {
            (0 | 1, _) => Combiner::Extreme(self.choice.pick(&[Extreme::Min, Extreme::Max]), self.choice.sign()),
            (2 | 3, false) => Combiner::Logic(self.choice.pick(&["and", "or", "xor"])),
            (2 | 3, true) => Combiner::Arithmetic(self.choice.pick(&["min", "max", "pmin", "pmax"])),
            // Some of these are not associative.
            (4, _) => {
                Combiner::Arithmetic(self.choice.pick(&["mul", "mul", "sub", "add_sat_s", "add_sat_u", "avgr_u"]))
            }
            _ => Combiner::Arithmetic("add"),
        }
    }

    fn join(&self, of: Shape, combiner: Combiner, a: Text, b: Text) -> Text {
        match combiner {
            Combiner::Logic(name) if of.is_vector() => op!(self, "v128.{name}"; a, b),
            Combiner::Logic(name) | Combiner::Arithmetic(name) => op!(self, "{}.{name}", prefix(of); a, b),
            Combiner::Extreme(extreme, sign) => self.extreme(of, extreme, sign, a, b),
        }
    }

    /// Each step joins lanes that are one of `distances` apart.
    fn ladder(&self, lane: Lane, combiner: Combiner, distances: &[usize], value: Text) -> Text {
        let Some((&distance, rest)) = distances.split_first() else { return value };
        let (count, style) = (lane.count(), self.choice.below(4));
        let is_read = |index: usize| index & !rest.iter().sum::<usize>() == 0;
        let pick = |index: usize| match style {
            0 => Some(index ^ distance),
            1 => Some((index + distance) % count),
            _ => is_read(index).then_some(index + distance),
        };
        let step = self.share_vector(value, |value| {
            let moved = match distance * lane.bytes() {
                bytes @ ..8 if self.choice.one_in(6) => {
                    self.shift_right(Lane::I64, Sign::Unsigned, value, 8 * bytes as u32)
                }
                _ => self.permute_one(lane, (0..count).map(pick), value),
            };
            self.join(Shape::Vector(lane), combiner, value.clone(), moved)
        });
        self.ladder(lane, combiner, rest, step)
    }

    /// A scalar of the lane's type. Some of the steps are on vectors, and the rest on scalars.
    fn reduce(&self, lane: Lane, combiner: Combiner, value: Text) -> Text {
        let lanes = if self.choice.one_in(6) { lane.count() / 2 } else { lane.count() };
        let distances = self.choice.reorder((0..lanes.ilog2()).rev().map(|step| 1 << step).collect());
        let steps = self.choice.pick(&[0, distances.len().saturating_sub(1), distances.len(), distances.len()]);
        let (on_vectors, on_scalars) = distances.split_at(steps);
        let sign = if let Combiner::Extreme(_, sign) = combiner { sign } else { self.choice.sign() };
        let scalar = Shape::Scalar(lane.scalar().lane().unwrap_or(lane));
        self.share_vector(self.ladder(lane, combiner, on_vectors, value), |partial| {
            let left = (0..lanes).filter(|index| index & !on_scalars.iter().sum::<usize>() == 0);
            let terms = left.map(|index| self.extract(lane, sign, index, partial)).collect();
            self.combine(self.choice.reorder(terms), &|a, b| self.join(scalar, combiner, a, b))
        })
    }

    pub fn fold(&self, lane: Lane, terms: Vec<Text>) -> Text {
        let (of, combiner) = (Shape::Vector(lane), self.combiner(Shape::Vector(lane)));
        self.combine(terms, &|a, b| self.join(of, combiner, a, b))
    }

    pub fn total(&self, lane: Lane, value: Text) -> Text {
        self.reduce(lane, Combiner::Arithmetic("add"), value)
    }

    /// Lanes of `wide` whose total is that of the lanes of `inputs`, or of their products.
    pub fn widened_terms(&self, narrow: Lane, wide: Lane, inputs: &[Text]) -> Vec<Text> {
        let (sign, ratio) = (self.choice.sign(), wide.bytes() / narrow.bytes());
        let term = |part: usize| {
            let (half, first) = if ratio == 2 { (Half::BOTH[part], 0) } else { (Half::Low, part * wide.count()) };
            let moved = |input: &Text| match first {
                0 => input.clone(),
                _ => self.permute(narrow, (first..first + wide.count()).map(Some), input, input),
            };
            match self.choice.flip() {
                true => self.product(narrow, wide, half, sign, [&moved(&inputs[0]), &moved(&inputs[inputs.len() - 1])]),
                false => self.widen(narrow, wide, half, sign, &moved(&inputs[0])),
            }
        };
        self.choice.replay(self.choice.pick(&[1, ratio, ratio, ratio]), term)
    }

    pub fn reduction(&self, ty: Ty) -> Text {
        let lane = match ty {
            Ty::I32 if self.choice.one_in(3) => return self.mask_test(),
            Ty::I32 => self.choice.pick(&[Lane::I8, Lane::I16, Lane::I32, Lane::I32]),
            _ => ty.lane().unwrap_or(Lane::I32),
        };
        if lane != Lane::I8 && !lane.is_float() && self.choice.one_in(3) {
            let narrow = self.choice.pick(&[lane.halved(), lane.halved(), Lane::I8]);
            let terms = |inputs: &[Text]| self.sum(lane, self.widened_terms(narrow, lane, inputs));
            return self.total(lane, self.share_vectors(2, &|| self.vector(), &terms));
        }
        self.reduce(lane, self.combiner(Shape::Vector(lane)), self.vector())
    }

    /// Whether any, all, or which lanes are set.
    fn mask_test(&self) -> Text {
        let lane = self.choice.integer_lane();
        let (of, logic) = (Shape::Vector(lane), self.choice.pick(&["and", "or"]));
        let test = |value: Text| match self.choice.below(3) {
            0 => op!(self, "v128.any_true"; value),
            1 => op!(self, "{}.all_true", shape(lane); value),
            _ => op!(self, "{}.bitmask", shape(lane); value),
        };
        let tested = match self.choice.below(8) {
            0 | 1 if lane != Lane::I64 => {
                let extreme = Combiner::Extreme(self.choice.pick(&[Extreme::Min, Extreme::Max]), self.choice.sign());
                let combiner = self.choice.pick(&[Combiner::Logic(logic), Combiner::Logic(logic), extreme]);
                self.reduce(lane, combiner, if self.choice.one_in(4) { self.vector() } else { self.mask(lane) })
            }
            2 => self.share_vectors(self.choice.within(1..3), &|| self.mask(lane), &|masks| {
                let bit = |index| self.lane_test(lane, index % lane.count(), &masks[index / lane.count()]);
                self.combine(
                    self.choice.replay(masks.len() * lane.count(), bit),
                    &|a, b| op!(self, "i32.{logic}"; a, b),
                )
            }),
            3 | 4 => self.gathered_bits(self.choice.pick(&[Lane::I8, Lane::I16, Lane::I32])),
            5 => {
                let relation = self.choice.pick(&[Relation::Ne, Relation::Eq, Relation::Lt]);
                test(self.compare(of, relation, Sign::Signed, &self.vector(), &zero()))
            }
            _ => test(self.mask(lane)),
        };
        match self.choice.below(6) {
            0 => op!(self, "i32.eqz"; tested),
            1 => op!(self, "i32.and"; tested, self.number(WORD, 1)),
            2 => {
                let expected = self.number(WORD, self.choice.pick(&[0, (1 << lane.count()) - 1]));
                op!(self, "i32.{}", self.choice.pick(&["eq", "ne"]); tested, expected)
            }
            _ => tested,
        }
    }

    /// One bit from each lane, side by side.
    fn gathered_bits(&self, lane: Lane) -> Text {
        let source = if self.choice.one_in(3) { self.vector() } else { self.mask(lane) };
        self.share_vector(source, |source| {
            let bit = |index: usize| {
                let sign = self.choice.sign();
                let extracted = self.extract(lane, sign, index, source);
                let low = match self.choice.below(3) {
                    0 => return op!(self, "i32.and"; extracted, self.number(WORD, 1 << index)),
                    1 => self.shift(WORD, &format!("shr{}", suffix(sign.other())), &extracted, lane.bits() - 1),
                    _ => op!(self, "i32.and"; extracted, self.number(WORD, 1)),
                };
                if index == 0 { low } else { self.shift(WORD, "shl", &low, index as u32) }
            };
            let join = self.choice.pick(&["or", "or", "add", "xor"]);
            self.combine(self.choice.replay(lane.count(), bit), &|a, b| op!(self, "i32.{join}"; a, b))
        })
    }
}
