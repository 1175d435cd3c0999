//! The state of a program while it is made up, and short ways to build its parts.

use std::mem;

use test_support::differential::Seed;
use wasm_simd_opt::ir::{Lane, Ty};

use super::streams::{CONTEXT_RESULTS, Level, in_context};
use super::{Buffer, Element, Expression, Index, Program, Statement, Variable};
use crate::generator::{CATALOG, Chance, type_name};

pub struct Author {
    pub chance: Chance,
    /// What most of the program's buffers hold.
    pub element: Element,
    /// Whether its pointers are loaded from the context.
    pub keeps_pointers: bool,
    /// The loops around the statement that is being written, outermost first.
    pub levels: Vec<Level>,
    /// The variables that expressions may read.
    pub visible: Vec<Variable>,
    /// What is read after the loops.
    pub results: Vec<Expression>,
    variables: Vec<Variable>,
    indices: Vec<Index>,
    prologue: Vec<Statement>,
    block: Vec<Statement>,
}

impl Program {
    pub fn random(seed: Seed) -> Program {
        let chance = Chance::new(seed.0);
        let mut author = Author {
            element: Element { lane: chance.pick(&[Lane::I8, chance.lane(), chance.lane()]), sign: chance.sign() },
            keeps_pointers: chance.one_in(8),
            chance,
            levels: Vec::new(),
            visible: Vec::new(),
            results: Vec::new(),
            variables: Vec::new(),
            indices: Vec::new(),
            prologue: Vec::new(),
            block: Vec::new(),
        };
        if author.keeps_pointers {
            author.prologue.extend([Buffer::Output, Buffer::First, Buffer::Second].map(Statement::Keep));
        }
        (0..author.chance.pick(&[1, 1, 1, 1, 1, 2])).for_each(|_| author.region());
        let result = author.results.iter().find(|result| result.ty() == Ty::I32).cloned().unwrap_or(word(0));
        for (slot, value) in (0..).zip(mem::take(&mut author.results)) {
            let lane = value.ty().lane().expect("programs are scalar");
            author.push(Statement::Store(lane, in_context(CONTEXT_RESULTS + 8 * slot), value));
        }
        author.prologue.append(&mut author.block);
        Program { variables: author.variables, indices: author.indices, body: author.prologue, result }
    }
}

impl Author {
    pub fn push(&mut self, statement: Statement) {
        self.block.push(statement);
    }

    /// The statements that `write` pushes.
    pub fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Vec<Statement> {
        let (outer, visible) = (mem::take(&mut self.block), self.visible.len());
        write(self);
        // A variable that outlives its block may hold a value from an earlier iteration.
        if !self.chance.one_in(12) {
            self.visible.truncate(visible);
        }
        mem::replace(&mut self.block, outer)
    }

    pub fn only_if(&mut self, condition: Expression, write: impl FnOnce(&mut Self)) {
        let then = self.nested(write);
        self.push(Statement::If(condition, then, Vec::new()));
    }

    pub fn new_index(&mut self) -> Index {
        self.indices.push(Index(self.indices.len()));
        Index(self.indices.len() - 1)
    }

    fn new_variable(&mut self, ty: Ty) -> Variable {
        let variable = Variable { number: self.variables.len(), ty };
        self.variables.push(variable);
        variable
    }

    pub fn assigned(&mut self, value: Expression) -> Variable {
        let variable = self.new_variable(value.ty());
        self.push(Statement::Set(variable, value));
        variable
    }

    /// `value`, in a form that is cheap to read again.
    pub fn shared(&mut self, value: Expression) -> Expression {
        if matches!(value, Expression::Constant(..) | Expression::Parameter(_) | Expression::Variable(_)) {
            return value;
        }
        let variable = self.assigned(value);
        self.visible.push(variable);
        Expression::Variable(variable)
    }

    /// A variable that starts as `first` before all loops, and is read after them.
    pub fn carried(&mut self, first: Expression) -> Variable {
        let variable = self.new_variable(first.ty());
        self.prologue.push(Statement::Set(variable, first));
        self.results.push(Expression::Variable(variable));
        variable
    }
}

pub fn word(number: i64) -> Expression {
    Expression::Constant(Ty::I32, u64::from(number as u32))
}

pub fn number(ty: Ty, value: f64) -> Expression {
    match ty {
        Ty::I32 => word(value as i64),
        Ty::F32 => Expression::Constant(ty, (value as f32).to_bits().into()),
        Ty::F64 => Expression::Constant(ty, value.to_bits()),
        _ => Expression::Constant(ty, value as i64 as u64),
    }
}

/// The operation `name` whose result has the type `ty`, or for a comparison, whose operands do.
pub fn apply<const N: usize>(ty: Ty, name: &str, operands: [Expression; N]) -> Expression {
    Expression::Apply(CATALOG.named(&format!("{}.{name}", type_name(ty))), operands.into())
}

pub fn unary(name: &str, operand: Expression) -> Expression {
    apply(operand.ty(), name, [operand])
}

pub fn binary(name: &str, left: Expression, right: Expression) -> Expression {
    apply(left.ty(), name, [left, right])
}

/// With a constant of the same type on the right.
pub fn by(name: &str, left: Expression, right: i64) -> Expression {
    let right = number(left.ty(), right as f64);
    binary(name, left, right)
}

pub fn choice(condition: Expression, yes: Expression, no: Expression) -> Expression {
    Expression::Choice(Box::new([condition, yes, no]))
}

pub fn is_float(ty: Ty) -> bool {
    matches!(ty, Ty::F32 | Ty::F64)
}
