//! What one iteration does.

use wasm_simd_opt::ir::{Lane, Sign, Ty};

use super::author::{Author, binary, by, choice, is_float, word};
use super::streams::at;
use super::{Base, Buffer, Element, Exit, Expression, Index, Parameter, Statement};

/// How deep branches and loops nest in one iteration.
pub const NESTING: u32 = 2;

impl Author {
    pub fn statements(&mut self, nesting: u32) {
        (0..self.chance.pick(&[1, 1, 1, 2, 2, 3])).for_each(|_| self.statement(nesting));
    }

    fn statement(&mut self, nesting: u32) {
        match (self.chance.below(32), nesting.checked_sub(1)) {
            (0..5, Some(nesting)) => self.branch(nesting),
            (5..7, Some(_)) => self.window(),
            (7..11, _) => self.reduction(),
            (11, _) => self.extreme_with_index(),
            (12 | 13, _) => {
                self.side_exit();
                self.store();
            }
            (14, _) if self.chance.flip() => self.short_bulk_operation(),
            (15, _) if self.chance.flip() => self.dependent_store(),
            (16, _) => self.chosen_address(),
            (17, Some(nesting)) => self.switch(nesting),
            (18, _) if self.chance.flip() => self.word_or_bytes(),
            (21, _) if self.chance.flip() => {
                let value = self.value(Ty::I32, 1);
                self.push(Statement::Put(self.output(Lane::I8), value));
            }
            (19, _) => self.limited_step(),
            (20, _) if self.chance.flip() => self.wrapping_position(),
            _ => self.store(),
        }
    }

    pub fn depth(&self) -> u32 {
        self.chance.pick(&[0, 1, 1, 2, 2, 2, 3])
    }

    /// Mostly of the program's own elements.
    pub fn output_lane(&self) -> Lane {
        if self.chance.one_in(4) { self.chance.lane() } else { self.element.lane }
    }

    pub fn store(&mut self) {
        let lane = self.output_lane();
        let value = self.value(lane.scalar(), self.depth());
        self.push(Statement::Store(lane, self.output(lane), value));
    }

    /// `total` with `term` taken in.
    pub fn folded(&mut self, total: Expression, term: Expression) -> Expression {
        match self.chance.below(12) {
            0..3 => self.extreme(total, term),
            3 | 4 if !is_float(total.ty()) => binary(self.chance.pick(&["or", "and", "xor"]), total, term),
            5 => binary(self.chance.pick(&["sub", "mul"]), total, term),
            // No reduction, though it looks like one.
            6 if self.chance.flip() => binary("add", by("mul", total, 31), term),
            7 => {
                let difference = binary("sub", term, self.value(total.ty(), 0));
                binary("add", total, self.magnitude(difference))
            }
            _ => binary("add", total, term),
        }
    }

    pub fn reduction(&mut self) {
        let ty = self.working_type();
        let total = self.carried(self.invariant(ty));
        let term = self.value(ty, self.depth().min(if is_float(ty) { 3 } else { 2 }));
        let next = if self.chance.one_in(12) { term } else { self.folded(Expression::Variable(total), term) };
        self.push(Statement::Set(total, next));
        // A running total that the loop reads is no reduction either.
        if self.chance.one_in(8) {
            self.visible.push(total);
        }
    }

    /// Of any loop around this statement.
    fn any_index(&self) -> Option<Index> {
        let level = if self.chance.flip() { self.levels.first() } else { self.levels.last() };
        level.map(|level| level.index)
    }

    fn extreme_with_index(&mut self) {
        let (ty, place) = (self.working_type(), self.any_index().map_or(word(0), Expression::Index));
        let (best, best_place) = (self.carried(self.invariant(ty)), self.carried(word(-1)));
        let candidate = self.value(ty, 1);
        let candidate = self.shared(candidate);
        let relation = self.ordered(self.chance.pick(&["lt", "lt", "gt", "gt", "le", "ge"]), ty);
        self.only_if(binary(&relation, candidate.clone(), Expression::Variable(best)), |author| {
            author.push(Statement::Set(best, candidate));
            author.push(Statement::Set(best_place, place));
        });
    }

    /// A bounds check, or a test of the data that seldom holds.
    pub fn side_exit(&mut self) {
        let Some(index) = self.any_index() else { return };
        let limit = Expression::Parameter(Parameter::Limit);
        let condition = match self.chance.below(8) {
            0 => by("eq", by("and", self.value(Ty::I32, 1), 255), self.chance.pick(&[0x3c, 0x81, 7])),
            1 => binary("eq", Expression::Index(index), limit),
            2 => binary("ge_u", by("add", by("mul", Expression::Index(index), 3), 2), by("mul", limit, 3)),
            _ => binary("ge_u", by("add", Expression::Index(index), self.chance.pick(&[0, 0, 1])), limit),
        };
        self.leave_if(condition, index);
    }

    pub fn leave_if(&mut self, condition: Expression, index: Index) {
        let exit = self.chance.pick(&[Exit::Break(index), Exit::Break(index), Exit::Return, Exit::Panic(index)]);
        let place = self.chance.flip().then(|| self.carried(word(-1)));
        self.only_if(condition, |author| {
            place.into_iter().for_each(|place| author.push(Statement::Set(place, Expression::Index(index))));
            author.push(Statement::Leave(exit));
        });
    }

    pub fn short_bulk_operation(&mut self) {
        let lane = self.chance.pick(&[Lane::I8, Lane::I32, Lane::I64]);
        let bytes = match self.chance.below(3) {
            0 => word(self.chance.pick(&[0, 1, 3, 4, 8, 12, 16, 24, 32, 33, 64])),
            1 => by("or", by("and", self.value(Ty::I32, 0), 7), 8),
            _ => by("and", self.value(Ty::I32, 0), self.chance.pick(&[3, 15, 31, 63])),
        };
        let to = self.output(lane);
        let statement = match self.chance.below(4) {
            0 => Statement::Fill { to, byte: self.value(Ty::I32, 0), bytes },
            1 => Statement::Copy { from: to.clone().moved(self.chance.pick(&[-9, -1, 1, 5])), to, bytes },
            _ => Statement::Copy { to, from: self.stream(Buffer::First, lane), bytes },
        };
        self.push(statement);
    }

    /// A position that moves by the length of a chunk, or as in an inclusive range.
    fn limited_step(&mut self) {
        let Some(index) = self.any_index() else { return };
        let (lane, limit) = (self.element.lane, Expression::Parameter(Parameter::Limit));
        let position = self.carried(word(0));
        let address = at(Base::Pointer(Buffer::Output), 0).indexed(lane, Expression::Variable(position));
        let (width, is_chunked) = (self.chance.pick(&[1, 2, 4]), self.chance.flip());
        for channel in 0..if is_chunked { width } else { 1 } {
            let value = self.value(lane.scalar(), 1);
            self.push(Statement::Store(lane, address.clone().moved(channel * lane.bytes() as i64), value));
        }
        let step = if is_chunked {
            let rest = self.carried(by("mul", limit, self.chance.pick(&[1, width])));
            let is_short = by(&self.ordered("lt", Ty::I32), Expression::Variable(rest), width);
            let length = self.shared(choice(is_short, Expression::Variable(rest), word(width)));
            self.push(Statement::Set(rest, binary("sub", Expression::Variable(rest), length.clone())));
            length
        } else {
            self.leave_if(binary("ge_u", Expression::Variable(position), limit.clone()), index);
            binary(self.chance.pick(&["lt_u", "lt_u", "lt_s"]), Expression::Variable(position), limit)
        };
        self.push(Statement::Set(position, binary("add", Expression::Variable(position), step)));
    }

    /// A position in a ring buffer, or in the rows of a picture that one loop runs through.
    fn wrapping_position(&mut self) {
        let (element, width) =
            (self.element, Expression::Parameter(self.chance.pick(&[Parameter::Stride, Parameter::Limit])));
        let (column, row) = (self.carried(word(self.chance.pick(&[0, 0, 5]))), self.carried(word(0)));
        let rows = binary("mul", Expression::Variable(row), width.clone());
        let position = binary("add", rows, Expression::Variable(column));
        let from = at(Base::Pointer(self.chance.pick(&Buffer::ALL[..3])), 0).indexed(element.lane, position);
        let value = binary("add", Expression::Load(element, from), self.value(element.lane.scalar(), 1));
        self.push(Statement::Store(element.lane, self.output(element.lane), value));
        let next = self.shared(by("add", Expression::Variable(column), 1));
        let wraps = self.shared(binary(self.chance.pick(&["eq", "ge_u", "ge_s"]), next.clone(), width));
        self.push(Statement::Set(column, choice(wraps.clone(), word(0), next)));
        if self.chance.flip() {
            self.push(Statement::Set(row, binary("add", Expression::Variable(row), wraps)));
        }
    }

    /// A store whose address depends on data: a histogram, or the elements that pass a test.
    fn dependent_store(&mut self) {
        let lane = self.chance.integer_lane();
        if self.chance.flip() {
            let bin = self.table_entry(lane, 0);
            let count = Expression::Load(Element { lane, sign: Sign::Unsigned }, bin.clone());
            return self.push(Statement::Store(lane, bin, by("add", count, 1)));
        }
        let (kept, condition) = (self.carried(word(0)), self.condition(0));
        self.only_if(condition, |author| {
            let address = at(Base::Pointer(Buffer::Output), 0).indexed(lane, Expression::Variable(kept));
            let value = author.value(lane.scalar(), 1);
            author.push(Statement::Store(lane, address, value));
            author.push(Statement::Set(kept, by("add", Expression::Variable(kept), 1)));
        });
    }
}
