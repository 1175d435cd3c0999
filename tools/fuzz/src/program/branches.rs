//! The ways in which an iteration branches.

use wasm_simd_opt::ir::{Lane, Ty};

use super::author::{Author, by, choice, word};
use super::{Address, Buffer, Element, Expression, Parameter, Statement};

impl Author {
    /// A branch between two accesses, which the compiler has made a choice between their addresses.
    pub fn chosen_address(&mut self) {
        let (element, condition) = (self.element, self.condition(1));
        let (lane, condition) = (element.lane, self.shared(condition));
        let other = if self.chance.flip() {
            word(self.chance.pick(&[1, -1, 400]))
        } else {
            Expression::Parameter(Parameter::Stride)
        };
        let other = by("mul", other, lane.bytes() as i64);
        let first = if self.chance.one_in(3) { choice(self.condition(0), other.clone(), word(0)) } else { word(0) };
        let chosen = |address: Address| address.indexed(Lane::I8, choice(condition, first, other));
        let (from, to) = (self.plain_stream(Buffer::First, lane), self.output(lane));
        let (from, to) = if self.chance.one_in(3) { (from, chosen(to)) } else { (chosen(from), to) };
        self.push(Statement::Store(lane, to, Expression::Load(element, from)));
    }

    pub fn branch(&mut self, nesting: u32) {
        let condition = self.condition(1);
        let (lane, form) = (self.output_lane(), self.chance.below(4));
        let address = self.output(lane);
        let merged = (form == 0).then(|| self.assigned(self.invariant(lane.scalar())));
        let arm = |author: &mut Self| {
            if form > 1 {
                return author.statements(nesting);
            }
            let value = author.value(lane.scalar(), author.depth());
            author.push(match merged {
                Some(merged) => Statement::Set(merged, value),
                None => Statement::Store(lane, address.clone(), value),
            });
        };
        let then = self.nested(arm);
        let otherwise = if self.chance.one_in(3) { Vec::new() } else { self.nested(arm) };
        self.push(Statement::If(condition, then, otherwise));
        if let Some(merged) = merged {
            self.push(Statement::Store(lane, address, Expression::Variable(merged)));
        }
    }

    pub fn switch(&mut self, nesting: u32) {
        let selector = if self.chance.flip() { Expression::Parameter(Parameter::Word) } else { self.value(Ty::I32, 0) };
        let selector = by("sub", by("and", selector, 7), self.chance.pick(&[0, 0, 1]));
        let (lane, count) = (self.output_lane(), self.chance.within(2..5));
        let address = self.output(lane);
        let case = |author: &mut Self| {
            if author.chance.one_in(6) {
                return author.statements(nesting);
            }
            let value = author.value(lane.scalar(), 1);
            author.push(Statement::Store(lane, address.clone(), value));
        };
        let cases = (0..count).map(|_| self.nested(case)).collect();
        let table = (0..self.chance.within(2..9)).map(|_| self.chance.below(count)).collect();
        self.push(Statement::Switch(selector, table, cases));
    }

    /// One arm stores a whole element, and the other some of its parts.
    pub fn word_or_bytes(&mut self) {
        let (condition, lane) = (self.condition(0), self.output_lane());
        let (address, part) = (self.output(lane), self.chance.pick(&[Lane::I8, Lane::I16]));
        let whole = vec![Statement::Store(lane, address.clone(), self.input(Element { lane, ..self.element }))];
        let parts = self.nested(|author| {
            for start in (0..lane.bytes()).step_by(part.bytes()).take(author.chance.pick(&[1, 3, 8, 8])) {
                let (value, skew) = (author.value(Ty::I32, 0), i64::from(author.chance.one_in(12)));
                author.push(Statement::Store(part, address.clone().moved(start as i64 + skew), value));
            }
        });
        self.push(Statement::If(condition, whole, parts));
    }
}
