//! Loops, their nests, and blocks of straight-line code.

use wasm_simd_opt::ir::{Lane, Sign, Ty};

use super::author::{Author, binary, by, number, word};
use super::statements::NESTING;
use super::streams::{Level, at, table};
use super::{Address, Base, Buffer, Element, Expression, Index, Loop, Parameter, Statement, Step, Trips};

const COUNT: Expression = Expression::Parameter(Parameter::Count);

impl Author {
    /// A piece of a function that stands outside all loops.
    pub fn region(&mut self) {
        match self.chance.below(20) {
            0 | 1 => self.search(),
            2..5 => self.rows(),
            5..8 => self.straight_line(),
            8 => {
                self.repeated(Trips::Counted(by("shr_u", COUNT, 3)), Step::Bytes(8), |author, _| author.straight_line())
            }
            9..13 => self.pixels(),
            _ => self.repeated(Trips::Counted(COUNT), Step::Bytes(1), |author, _| author.statements(NESTING)),
        }
    }

    fn repeated(&mut self, trips: Trips, step: Step, write: impl FnOnce(&mut Self, Index)) {
        let index = self.new_index();
        let bound = match &trips {
            Trips::Fixed(trips) => word(*trips as i64),
            Trips::Counted(trips) => trips.clone(),
        };
        self.levels.push(Level { index, step, trips: bound });
        let body = self.nested(|author| write(author, index));
        self.levels.pop();
        self.push(Statement::For(Loop { index, trips, descends: self.chance.one_in(7), body }));
        if self.levels.is_empty() && self.chance.one_in(4) {
            let last = self.visible.last().map(|&variable| Expression::Variable(variable));
            self.results.extend(last.into_iter().chain([Expression::Index(index)]));
        }
    }

    /// Two to four channels, which do the same or each their own.
    fn pixels(&mut self) {
        let channels = self.chance.pick(&[2, 3, 3, 4, 4]);
        self.repeated(Trips::Counted(COUNT), Step::Bytes(channels as i64), |author, _| {
            let lane = author.element.lane;
            if author.chance.one_in(4) {
                author.side_exit();
            }
            if author.chance.flip() {
                let weight = author.value(lane.scalar(), 0);
                author.shared(weight);
            }
            let alike = author.chance.pick(&[0, channels - 1, channels, channels]);
            if alike > 0 {
                author.repeated(Trips::Fixed(alike), Step::Bytes(1), |author, _| author.statements(1));
            }
            for channel in alike..channels {
                // A channel that is left out leaves a gap, which must keep its bytes.
                if !author.chance.one_in(6) {
                    let address = author.plain_stream(Buffer::Output, lane).moved((channel * lane.bytes()) as i64);
                    let value = author.value(lane.scalar(), author.depth().min(2));
                    author.push(Statement::Store(lane, address, value));
                }
            }
        });
    }

    fn rows(&mut self) {
        let rows = if self.chance.flip() {
            Trips::Fixed(self.chance.within(2..5))
        } else {
            Trips::Counted(by("and", COUNT, 7))
        };
        let width = match self.chance.below(4) {
            0 => Trips::Counted(by("shr_u", COUNT, 1)),
            1 => Trips::Counted(Expression::Parameter(Parameter::Stride)),
            _ => Trips::Fixed(self.chance.pick(&[4, 8, 8, 16, 16, 17])),
        };
        let step = self.chance.pick(&[Step::Strides(1), Step::Strides(1), Step::Bytes(16), Step::Bytes(32)]);
        self.repeated(rows, step, |author, _| author.repeated(width, Step::Bytes(1), |author, _| author.statements(1)));
    }

    /// A short inner loop that folds neighbouring elements, as filters and pooling do.
    pub fn window(&mut self) {
        let (ty, lane) = (self.working_type(), self.output_lane());
        let total = self.assigned(self.invariant(ty));
        let taps = match self.chance.below(8) {
            0 => Trips::Counted(by("and", self.value(Ty::I32, 0), 3)),
            1 => Trips::Counted(self.small_field(7)),
            2..4 => Trips::Counted(by("and", Expression::Parameter(Parameter::Word), 7)),
            _ => Trips::Fixed(self.chance.within(2..6)),
        };
        let step = self.chance.pick(&[Step::Bytes(1), Step::Bytes(1), Step::Bytes(4), Step::Strides(1)]);
        // Where buffers may overlap, the total is stored in every trip, and may be loaded again.
        let (cell, place) = (Element { lane, ..self.element }, self.output(lane));
        let (is_stored, is_loaded) = self.chance.pick(&[(false, false), (false, false), (true, false), (true, true)]);
        self.repeated(taps, step, |author, tap| {
            if is_loaded {
                let value = author.convert(Expression::Load(cell, place.clone()), ty);
                author.push(Statement::Set(total, value));
            }
            let mut term = author.value(ty, 0);
            if !author.chance.one_in(3) {
                let element = author.element_of(ty);
                let weight = Address { steps: vec![(tap, Step::Bytes(element.lane.bytes() as i64))], ..table() };
                term = binary("mul", term, Expression::Load(element, weight));
            }
            let next = author.folded(Expression::Variable(total), term);
            author.push(Statement::Set(total, next));
            if is_stored {
                let value = author.convert(Expression::Variable(total), lane.scalar());
                author.push(Statement::Store(lane, place.clone(), value));
            }
        });
        if is_stored && self.chance.flip() {
            return;
        }
        let value = self.convert(Expression::Variable(total), lane.scalar());
        self.push(Statement::Store(lane, self.output(lane), value));
    }

    /// Random data would end it at once. So the data is made uniform first, but for the element at `limit`.
    fn search(&mut self) {
        let element = self.element;
        let (lane, ty) = (element.lane, element.lane.scalar());
        let start = |buffer| at(Base::Pointer(buffer), 0);
        let (bytes, compares) = (by("mul", COUNT, lane.bytes() as i64), self.chance.flip());
        self.push(match compares {
            true => Statement::Copy { to: start(Buffer::Second), from: start(Buffer::First), bytes },
            false => Statement::Fill { to: start(Buffer::Second), byte: word(0x41), bytes },
        });
        let planted = start(Buffer::Second).indexed(lane, Expression::Parameter(Parameter::Limit));
        self.push(Statement::Store(lane, planted, number(ty, 10.0)));
        let trips = if self.chance.one_in(4) { by("add", COUNT, 40) } else { COUNT };
        self.repeated(Trips::Counted(trips), Step::Bytes(1), |author, index| {
            if author.chance.one_in(4) {
                author.statements(0);
            }
            let load = |buffer| Expression::Load(element, author.plain_stream(buffer, lane));
            let found = match author.chance.flip() {
                _ if compares => binary("ne", load(Buffer::First), load(Buffer::Second)),
                true => by("eq", load(Buffer::Second), 10),
                false => by(&author.ordered("lt", ty), load(Buffer::Second), 11),
            };
            author.leave_if(found, index);
            author.results.push(Expression::Index(index));
            if author.chance.one_in(4) {
                author.statements(0);
            }
        });
    }

    fn straight_line(&mut self) {
        let width = self.chance.pick(&[2, 3, 4, 4, 4, 8, 8, 16]);
        match self.chance.below(9) {
            0 | 1 => self.repeated(Trips::Fixed(width), Step::Bytes(1), |author, _| author.reduction()),
            2 | 3 => self.repeated(Trips::Fixed(width), Step::Bytes(1), |author, _| author.statements(1)),
            4 => self.short_bulk_operation(),
            5 => self.permutation(width),
            6 => self.vector_operation(width),
            _ => self.transform(),
        }
    }

    /// A small vector type that was scalarized: all loads and arithmetic, then all stores.
    fn vector_operation(&mut self, width: usize) {
        let (element, mut results) = (self.element, Vec::new());
        let bytes = element.lane.bytes();
        let names = [(); 2].map(|()| self.chance.pick(&["add", "sub", "mul"]));
        let (factor, turn) = (self.invariant(element.lane.scalar()), self.chance.pick(&[0, 0, 1, 2]));
        for lane in 0..width {
            let load = |buffer, lane: usize| {
                Expression::Load(element, self.plain_stream(buffer, element.lane).moved((lane * bytes) as i64))
            };
            let combined = binary(names[0], load(Buffer::First, lane), load(Buffer::Second, (lane + turn) % width));
            results.push(self.shared(binary(names[1], combined, factor.clone())));
        }
        self.store_all(element.lane, results);
    }

    /// Elements in another order, as in a swap of bytes.
    fn permutation(&mut self, width: usize) {
        let element = Element { lane: self.chance.pick(&[Lane::I8, self.element.lane]), sign: Sign::Unsigned };
        let from = self.plain_stream(self.chance.pick(&[Buffer::First, Buffer::First, Buffer::Output]), element.lane);
        let order = self.chance.reorder((0..width).rev().collect());
        let load = |place: usize| Expression::Load(element, from.clone().moved((place * element.lane.bytes()) as i64));
        let mut values: Vec<_> = order.into_iter().map(load).collect();
        if self.chance.flip() {
            values = values.into_iter().map(|value| self.shared(value)).collect();
        }
        self.store_all(element.lane, values);
    }

    fn store_all(&mut self, lane: Lane, values: Vec<Expression>) {
        let to = self.output(lane);
        for (place, value) in self.chance.reorder(values.into_iter().enumerate().collect()) {
            self.push(Statement::Store(lane, to.clone().moved((place * lane.bytes()) as i64), value));
        }
    }

    /// Butterflies over the rows of a block of four by four, then over its columns, by way of the stack.
    fn transform(&mut self) {
        let ty = self.element.lane.scalar();
        let cell = self.element_of(ty);
        let size = cell.lane.bytes() as i64;
        let in_frame =
            |index, step, offset| Address { steps: vec![(index, Step::Bytes(step))], ..at(Base::Frame, offset) };
        self.repeated(Trips::Fixed(4), self.chance.pick(&[Step::Strides(1), Step::Bytes(4)]), |author, row| {
            let element = author.element;
            let from = author.plain_stream(Buffer::First, element.lane);
            let load = |column| Expression::Load(element, from.clone().moved(column * element.lane.bytes() as i64));
            for (column, value) in (0..).zip(author.butterflies([0, 1, 2, 3].map(load))) {
                author.push(Statement::Store(cell.lane, in_frame(row, 4 * size, column * size), value));
            }
        });
        self.repeated(Trips::Fixed(4), Step::Bytes(1), |author, column| {
            let to = author.plain_stream(Buffer::Output, cell.lane);
            let load = |row| Expression::Load(cell, in_frame(column, size, 4 * size * row));
            for (row, value) in (0..).zip(author.butterflies([0, 1, 2, 3].map(load))) {
                author.push(Statement::Store(cell.lane, to.clone().moved(4 * size * row), value));
            }
        });
    }

    fn butterflies(&mut self, inputs: [Expression; 4]) -> [Expression; 4] {
        let [a, b, c, d] = inputs.map(|input| self.shared(input));
        let mut pair =
            |x: Expression, y: Expression| ["add", "sub"].map(|name| self.shared(binary(name, x.clone(), y.clone())));
        let ([outer_sum, outer_difference], [inner_sum, inner_difference]) = (pair(a, d), pair(b, c));
        let [first, third] = pair(outer_sum, inner_sum);
        let [second, fourth] = pair(by("mul", outer_difference, 2), inner_difference);
        [first, second, third, fourth]
    }
}
