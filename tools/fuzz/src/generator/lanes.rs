//! The same scalar work on each lane, and then a vector of the results.

use wasm_simd_opt::ir::{Lane, Relation, Shape, Sign, Ty};

use super::Generator;
use super::catalog::CATALOG;
use super::spelling::{Extreme, RELATIONS, prefix};
use super::text::{Text, constant, suffix, type_name};

/// One of the lanes, and where its inputs come from.
#[derive(Clone, Copy)]
pub struct Strand<'a> {
    pub index: usize,
    pub count: usize,
    pub input: &'a dyn Fn(Lane, Sign, usize) -> Text,
}

impl Generator {
    pub fn scalarized(&self) -> Text {
        let lane = self.choice.pick(&[
            Lane::I8,
            Lane::I16,
            Lane::I32,
            Lane::I32,
            Lane::I32,
            Lane::F32,
            Lane::F32,
            Lane::I64,
            Lane::F64,
        ]);
        let count = lane.count().min(self.choice.pick(&[2, 4, 4, 4, 4, 8, 16]));
        let depth = self.choice.within(1..if count > 4 { 3 } else { 4 }) as u32;
        let pointer = self.pointer();
        self.share_vectors(2, &|| self.vector(), &|sources| {
            let input = |lane: Lane, sign, index| match self.choice.below(8) {
                0 => self.load_scalar(lane, sign, &self.place(&pointer, (index * lane.bytes()) as i64)),
                1 => self.extract(lane, sign, index + count, &sources[0]),
                source => self.extract(lane, sign, index, &sources[source % 2]),
            };
            let work = |index| self.strand(lane.scalar(), Strand { index, count, input: &input }, depth);
            self.build(lane, self.choice.replay(count, work))
        })
    }

    fn strand_input(&self, ty: Ty, strand: Strand) -> Text {
        let lane = match ty {
            Ty::I32 => {
                let fitting = [Lane::I32, Lane::I16, Lane::I8].into_iter().find(|lane| lane.count() >= strand.count);
                self.choice.pick(&[fitting, fitting, fitting, Some(Lane::I16), Some(Lane::I8)])
            }
            _ => ty.lane(),
        };
        (strand.input)(lane.unwrap_or(Lane::I32), self.choice.sign(), strand.index)
    }

    /// A constant that is the same in every lane, or one that is not.
    fn strand_constant(&self, of: Shape, draw: impl Fn() -> i128, strand: Strand) -> Text {
        let numbers: Vec<_> = (0..strand.count).map(|_| draw()).collect();
        self.number(of, numbers[if self.choice.one_in(3) { strand.index } else { 0 }])
    }

    pub fn strand(&self, ty: Ty, strand: Strand, depth: u32) -> Text {
        let Some(depth) = depth.checked_sub(1) else { return self.strand_input(ty, strand) };
        let lane = ty.lane().unwrap_or(Lane::I32);
        let (of, name, sign) = (Shape::Scalar(lane), type_name(ty), self.choice.sign());
        let operand = |ty| self.strand(ty, strand, self.choice.pick(&[0, depth, depth]));
        let other = |ty: Ty| match (self.choice.below(6), ty.lane()) {
            (0, _) => self.parameter(ty).get(),
            (1 | 2, Some(lane)) => self.strand_constant(Shape::Scalar(lane), || self.interesting(lane), strand),
            _ => operand(ty),
        };
        match (self.choice.below(16), lane.is_float()) {
            (0, _) => {
                let compared = self.choice.pick(&[lane, lane, Lane::I32, Lane::F32]);
                let (a, b) = (operand(compared.scalar()), other(compared.scalar()));
                let condition = self.compare(Shape::Scalar(compared), self.choice.pick(&RELATIONS), sign, &a, &b);
                let (yes, no) = (operand(ty), other(ty));
                if self.choice.flip() {
                    self.select(of, condition, &yes, &no)
                } else {
                    self.diamond(ty, &condition, &yes, &no)
                }
            }
            (1, _) => self.extreme(of, self.choice.pick(&[Extreme::Min, Extreme::Max]), sign, operand(ty), other(ty)),
            (2 | 3, false) => {
                let divisors = [
                    1,
                    2,
                    3,
                    3,
                    5,
                    6,
                    7,
                    7,
                    10,
                    16,
                    255,
                    255,
                    641,
                    65535,
                    -1,
                    -3,
                    -8,
                    1 << 31,
                    self.interesting(lane) | 1,
                ];
                let divisor = self.strand_constant(of, || self.choice.pick(&divisors), strand);
                op!(self, "{name}.{}{}", self.choice.pick(&["div", "rem"]), suffix(sign); operand(ty), divisor)
            }
            (4 | 5, false) => {
                let counts: Vec<_> = (0..strand.count)
                    .map(|_| self.choice.pick(&[0, 8, self.choice.below(lane.bits() as usize)]))
                    .collect();
                let shift = self.choice.pick(&["shl", "shr_s", "shr_u", "rotl"]);
                match counts[if self.choice.flip() { strand.index } else { 0 }] {
                    0 => operand(ty),
                    count => self.shift(of, shift, &operand(ty), count as u32),
                }
            }
            (12, false) => {
                let kind = format!("{name}.{}{}", self.choice.pick(&["div", "rem"]), suffix(sign));
                let dividend = operand(ty);
                if ty != Ty::I32 || self.choice.flip() {
                    return self.op(&kind, &[&dividend, &op!(self, "{name}.or"; operand(ty), self.number(of, 1))]);
                }
                self.share(ty, operand(ty), |divisor| {
                    self.diamond(ty, divisor, &self.op(&kind, &[&dividend, divisor]), &other(ty))
                })
            }
            (6, false) => match self.choice.below(5) {
                0 | 3 => op!(self, "{name}.{}", self.choice.pick(&["popcnt", "clz", "ctz"]); operand(ty)),
                4 => {
                    let count =
                        op!(self, "{name}.and"; operand(ty), self.number(of, self.choice.pick(&[3, 7, 15, -1])));
                    op!(self, "{name}.shr{}", suffix(sign); operand(ty), count)
                }
                1 => op!(self, "{name}.shl"; self.number(of, 1), operand(ty)),
                _ => {
                    op!(self, "{name}.shl"; self.number(of, 1), op!(self, "{name}.and"; operand(ty), self.number(of, self.choice.pick(&[7, 15, 31]))))
                }
            },
            (7 | 8, false) => {
                let float = self.choice.float_lane();
                self.share(float.scalar(), operand(float.scalar()), |value| {
                    self.guarded_trunc(lane, float, sign, value)
                })
            }
            (9, false) => {
                self.clamp(of, Sign::Signed, operand(ty), self.choice.pick(&[Lane::I8, Lane::I16]).limits(sign))
            }
            (10 | 11, false) => {
                op!(self, "{name}.{}", self.choice.pick(&["add", "sub", "mul", "and", "or", "xor"]); operand(ty), other(ty))
            }
            _ => {
                let scalar = CATALOG.matching(|operation| operation.op.result() == ty && !operation.op.is_simd());
                let operation = self.rarely_trapping(&scalar);
                let operands = operation
                    .operands()
                    .enumerate()
                    .map(|(index, ty)| if index == 0 { operand(ty) } else { other(ty) });
                self.apply(operation, &operands.collect::<Vec<_>>().iter().collect::<Vec<_>>())
            }
        }
    }

    /// A float to an integer, as LLVM writes it when it may not trap.
    fn guarded_trunc(&self, to: Lane, from: Lane, sign: Sign, value: &Text) -> Text {
        let (of, name) = (Shape::Scalar(from), prefix(Shape::Scalar(from)));
        let (least, greatest) = to.limits(sign);
        let limit = self.real(of, (greatest + 1) as f64);
        let is_in_range = match sign {
            Sign::Signed => op!(self, "{name}.lt"; op!(self, "{name}.abs"; value), limit),
            Sign::Unsigned => {
                let (relation, floor) =
                    self.choice.pick(&[(Relation::Ge, 0.0), (Relation::Ge, 0.0), (Relation::Gt, -1.0)]);
                let is_above = self.compare(of, relation, sign, value, &self.real(of, floor));
                op!(self, "i32.and"; op!(self, "{name}.lt"; value, limit), is_above)
            }
        };
        let converted = op!(self, "{}.trunc_{name}{}", type_name(to.scalar()), suffix(sign); value);
        let otherwise = self.choice.pick(&[least, least, least, greatest, 0]);
        self.diamond(to.scalar(), &is_in_range, &converted, &constant(to.scalar(), otherwise as u128))
    }
}
