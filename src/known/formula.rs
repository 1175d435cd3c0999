//! Small expressions over the parameters of a function.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::ir::concrete::{self, float_bits};
use crate::ir::semantics::{self, Domain};
use crate::ir::{Conversion, Float, Int, Lane, Logic, Op, Relation, Shape, Shift, Sign, Ty};

#[derive(Clone, PartialEq)]
pub struct Formula(Arc<Term>);

#[derive(PartialEq)]
pub enum Term {
    Parameter(usize, Ty),
    Apply(Op, Vec<Formula>),
}

/// Reading.
impl Formula {
    pub fn term(&self) -> &Term {
        &self.0
    }

    pub fn ty(&self) -> Ty {
        match *self.0 {
            Term::Parameter(_, ty) => ty,
            Term::Apply(op, _) => op.result(),
        }
    }

    pub fn operands(&self) -> &[Formula] {
        if let Term::Apply(_, operands) = self.term() { operands } else { &[] }
    }

    /// Where `decide` knows the condition of a select, the other arm is not evaluated.
    pub fn evaluate<D: Domain>(
        &self,
        domain: &D,
        arguments: &[D::Word],
        decide: &impl Fn(D::Word) -> Option<bool>,
    ) -> D::Word {
        let value = |operand: &Formula| operand.evaluate(domain, arguments, decide);
        match self.term() {
            Term::Parameter(index, _) => arguments[*index],
            Term::Apply(Op::Select(_), operands) if let Some(holds) = decide(value(&operands[2])) => {
                value(&operands[usize::from(!holds)])
            }
            Term::Apply(op, operands) => apply(domain, *op, &operands.iter().map(value).collect::<SmallVec<_, 3>>()),
        }
    }

    /// With `bits` for the parameter `index`, and the selects that this decides.
    pub fn specialized(&self, index: usize, bits: u128) -> Formula {
        let (op, operands) = match self.term() {
            Term::Parameter(own, ty) if *own == index => return Formula::of(Op::constant(*ty, bits), &[]),
            Term::Parameter(..) => return self.clone(),
            Term::Apply(op, operands) => (*op, operands.iter().map(|operand| operand.specialized(index, bits))),
        };
        let operands: Vec<_> = operands.collect();
        match (op, operands.last().and_then(Formula::constant)) {
            (Op::Select(_), Some(truth)) => operands[usize::from(truth == 0)].clone(),
            _ => Formula(Arc::new(Term::Apply(op, operands))),
        }
    }

    fn constant(&self) -> Option<u128> {
        let Term::Apply(op, operands) = self.term() else { return None };
        Some(concrete::evaluate(*op, &operands.iter().map(Formula::constant).collect::<Option<Vec<_>>>()?))
    }
}

/// The value of `op`, by way of one spelling for what compilers spell in two.
pub fn apply<D: Domain>(domain: &D, op: Op, args: &[D::Word]) -> D::Word {
    match op {
        Op::Compare(relation @ (Relation::Le | Relation::Ge), sign, shape) => {
            let opposite = semantics::evaluate(domain, Op::Compare(relation.negated(), sign, shape), args);
            semantics::evaluate(domain, Op::IsZero(Lane::I32), &[opposite])
        }
        _ => semantics::evaluate(domain, op, args),
    }
}

/// Building. Each operation is that of the type of `self`.
impl Formula {
    pub fn parameter(index: usize, lane: Lane) -> Formula {
        Formula(Arc::new(Term::Parameter(index, lane.scalar())))
    }

    pub fn of(op: Op, operands: &[&Formula]) -> Formula {
        Formula(Arc::new(Term::Apply(op, operands.iter().map(|&operand| operand.clone()).collect())))
    }

    pub fn lane(&self) -> Lane {
        self.ty().lane().expect("formulas are scalar")
    }

    fn shape(&self) -> Shape {
        Shape::Scalar(self.lane())
    }

    /// The constant of its own type with these bits.
    pub fn literal(&self, bits: u64) -> Formula {
        Formula::of(Op::constant(self.ty(), bits.into()), &[])
    }

    pub fn real(&self, number: f64) -> Formula {
        self.literal(float_bits(self.lane(), number))
    }

    pub fn unary(&self, kind: Float) -> Formula {
        Formula::of(Op::Float(kind, self.shape()), &[self])
    }

    pub fn float(&self, kind: Float, other: &Formula) -> Formula {
        Formula::of(Op::Float(kind, self.shape()), &[self, other])
    }

    pub fn plus(&self, number: f64) -> Formula {
        self.float(Float::Add, &self.real(number))
    }

    pub fn int(&self, kind: Int, other: &Formula) -> Formula {
        Formula::of(Op::Int(kind, self.shape()), &[self, other])
    }

    pub fn logic(&self, kind: Logic, other: &Formula) -> Formula {
        Formula::of(Op::Logic(kind, self.ty()), &[self, other])
    }

    pub fn shifted_down(&self, count: &Formula) -> Formula {
        Formula::of(Op::Shift(Shift::Right(Sign::Unsigned), self.shape()), &[self, count])
    }

    /// Integers are compared as signed.
    pub fn is(&self, relation: Relation, other: &Formula) -> Formula {
        let op = match self.lane().is_float() {
            true => Op::FloatCompare(relation, self.shape()),
            false => Op::compare(relation, Sign::Signed, self.shape()),
        };
        Formula::of(op, &[self, other])
    }

    pub fn converted(&self, kind: Conversion, to: Lane) -> Formula {
        Formula::of(Op::Convert(kind, Shape::Scalar(to), self.lane()), &[self])
    }

    pub fn reinterpreted(&self, to: Lane) -> Formula {
        self.converted(Conversion::Bits(Sign::Unsigned), to)
    }

    /// `self` is the condition.
    pub fn select(&self, then: &Formula, otherwise: &Formula) -> Formula {
        Formula::of(Op::Select(then.ty()), &[then, otherwise, self])
    }
}
