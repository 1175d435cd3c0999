//! Addresses: streams that follow the loops around them, tables, and fields of the context.

use wasm_simd_opt::ir::{Lane, Sign, Ty};

use super::author::{Author, binary, by, choice, word};
use super::{Address, Base, Buffer, Element, Expression, Index, Parameter, Step};

/// Offsets in the context, after its pointers. The table has room before it for negative keys.
const CONTEXT_FIELDS: i64 = 32;
pub const CONTEXT_RESULTS: i64 = 128;
const CONTEXT_TABLE: i64 = 1536;

/// One loop of a nest.
#[derive(Clone)]
pub struct Level {
    pub index: Index,
    /// How streams move with it, for elements of one byte.
    pub step: Step,
    /// An i32 that its index stays below.
    pub trips: Expression,
}

pub fn at(base: Base, offset: i64) -> Address {
    Address { base, steps: Vec::new(), computed: None, offset }
}

pub fn in_context(offset: i64) -> Address {
    at(Base::Pointer(Buffer::Context), offset)
}

impl Address {
    /// Moved by `elements` of `lane`.
    pub fn indexed(mut self, lane: Lane, elements: Expression) -> Address {
        let bytes = if lane == Lane::I8 { elements } else { by("shl", elements, lane.bytes().ilog2().into()) };
        self.computed = Some(Box::new(match self.computed {
            Some(earlier) => binary("add", *earlier, bytes),
            None => bytes,
        }));
        self
    }

    pub fn moved(self, bytes: i64) -> Address {
        Address { offset: self.offset + bytes, ..self }
    }
}

impl Step {
    fn times(self, factor: i64) -> Step {
        match self {
            Step::Bytes(bytes) => Step::Bytes(bytes * factor),
            Step::Strides(strides) => Step::Strides(strides * factor),
        }
    }
}

impl Author {
    /// Mostly the program's own, if that has the type `ty`.
    pub fn element_of(&self, ty: Ty) -> Element {
        if self.element.lane.scalar() == ty && !self.chance.one_in(5) {
            return self.element;
        }
        let narrow = self.chance.pick(&[Lane::I8, Lane::I8, Lane::I16, Lane::I32]);
        Element { lane: ty.lane().filter(|_| ty != Ty::I32).unwrap_or(narrow), sign: self.chance.sign() }
    }

    /// The element of `buffer` that belongs to the present iteration.
    pub fn plain_stream(&self, buffer: Buffer, lane: Lane) -> Address {
        let base = if self.keeps_pointers { Base::Kept(buffer) } else { Base::Pointer(buffer) };
        let steps = self.levels.iter().map(|level| (level.index, level.step.times(lane.bytes() as i64)));
        Address { steps: steps.collect(), ..at(base, 0) }
    }

    /// At times it runs backwards, skips elements, has a stride that only the run knows, repeats elements,
    /// or stops at an edge.
    pub fn stream(&self, buffer: Buffer, lane: Lane) -> Address {
        let mut address = self.plain_stream(buffer, lane);
        if self.levels.is_empty() {
            return address;
        }
        let which = self.chance.below(self.levels.len());
        let (level, step) = (&self.levels[which], &mut address.steps[which].1);
        match (self.chance.below(40), level.step) {
            (0..3, Step::Bytes(elements)) => {
                *step = step.times(-1);
                address.indexed(lane, by("mul", by("sub", level.trips.clone(), 1), elements))
            }
            (3 | 4, _) => {
                *step = step.times(self.chance.pick(&[2, 2, 3]));
                address
            }
            (5 | 8, _) => {
                *step = Step::Strides(lane.bytes() as i64);
                address
            }
            (6, _) => {
                address.steps.remove(which);
                address.indexed(lane, binary("mul", Expression::Index(level.index), self.small_field(3)))
            }
            (7, _) => {
                address.steps.remove(which);
                address
            }
            (9 | 10, _) => {
                address.steps.remove(which);
                let index = by("add", Expression::Index(level.index), self.chance.pick(&[0, 0, 0, 1]));
                address.indexed(
                    lane,
                    by(self.chance.pick(&["shr_u", "shr_s", "and"]), index, self.chance.pick(&[1, 1, 2, 3])),
                )
            }
            (11, _) => {
                address.steps.remove(which);
                let next = by("add", Expression::Index(level.index), self.chance.pick(&[1, 2]));
                let last = self.chance.pick(&[Parameter::Count, Parameter::Limit]);
                let is_kept =
                    binary(self.chance.pick(&["lt_u", "lt_s", "gt_s"]), next.clone(), Expression::Parameter(last));
                address.indexed(lane, choice(is_kept, next, Expression::Parameter(last)))
            }
            _ => address,
        }
    }

    /// An element at or near the present one.
    pub fn input(&self, element: Element) -> Expression {
        use Buffer::{First, Output, Second};
        let address =
            self.stream(self.chance.pick(&[First, First, First, First, Second, Second, Output]), element.lane);
        let address = match self.chance.below(12) {
            0 => address.indexed(element.lane, Expression::Parameter(Parameter::Stride)),
            1..5 => address.moved(element.lane.bytes() as i64 * self.chance.pick(&[-1, 1, 1, 2, 2, 3, 4, 8, 17])),
            _ => address,
        };
        Expression::Load(element, address)
    }

    pub fn output(&self, lane: Lane) -> Address {
        use Buffer::{First, Output, Second};
        let buffer = if self.chance.one_in(7) { self.chance.pick(&[First, First, Second]) } else { Output };
        let elements = if self.chance.one_in(6) { self.chance.pick(&[-1, 1, 2, 5, 400]) } else { 0 };
        self.stream(buffer, lane).moved(elements * lane.bytes() as i64)
    }

    /// A value in memory that the loops change only if their buffers overlap it.
    pub fn field(&self, element: Element) -> Expression {
        Expression::Load(element, in_context(CONTEXT_FIELDS + 8 * self.chance.below(8) as i64))
    }

    pub fn small_field(&self, mask: i64) -> Expression {
        by("and", self.field(Element { lane: Lane::I8, sign: Sign::Unsigned }), mask)
    }

    /// An entry of a table, chosen by data.
    pub fn table_entry(&mut self, lane: Lane, depth: u32) -> Address {
        let key = match self.chance.below(6) {
            0 | 1 => self.input(Element { lane: Lane::I8, sign: self.chance.sign() }),
            2 => by("shr_u", self.input(Element { lane: Lane::I8, sign: Sign::Unsigned }), 4),
            _ => binary("and", self.value(Ty::I32, depth), word(self.chance.pick(&[3, 7, 15, 15, 16, 31, 255, 1023]))),
        };
        table().indexed(lane, key)
    }
}

pub fn table() -> Address {
    in_context(CONTEXT_TABLE)
}
