//! One step of a term, and its value on numbers.

use std::hash::{Hash, Hasher};

use wasm_simd_opt::ir::semantics::Primitive;
use wasm_simd_opt::ir::{Conversion, Float, Lane, Op, Shape, Sign, concrete, low_bits};

/// A node's place in a list that has operands before their readers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub u32);

impl Term {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An unknown byte. Wider unknowns are joins of these, so that lanes can be told apart and renamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Input(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binary(pub Primitive);

impl Hash for Binary {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(&self.0).hash(state);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Const(u128),
    Input(Input),
    Slice {
        lowest: u32,
    },
    /// The low part, then the high part, which is never itself a join.
    Join,
    /// Copies of one bit.
    Fill,
    Not,
    /// Division by zero gives zero.
    Apply(Binary),
    Equal,
    Less(Sign),
    Choose,
    /// A NaN result is the canonical one.
    Float(Float, Lane),
    /// To the first lane, from the second.
    Convert(Conversion, Lane, Lane),
}

impl Kind {
    pub fn is_float(self) -> bool {
        matches!(self, Kind::Float(..) | Kind::Convert(..))
    }

    pub fn is_division(self) -> bool {
        matches!(self, Kind::Apply(Binary(Primitive::Div(_) | Primitive::Rem(_))))
    }

    /// Whether it takes a SAT solver a large circuit.
    pub fn is_costly(self) -> bool {
        self.is_float() || self.is_division() || self == Kind::Apply(Binary(Primitive::Mul))
    }

    /// Only the bits of a NaN could tell the two orders of a float operation apart.
    pub fn is_commutative(self) -> bool {
        use Primitive::{Add, And, Mul, Or, Xor};
        matches!(
            self,
            Kind::Equal
                | Kind::Apply(Binary(Add | Mul | And | Or | Xor))
                | Kind::Float(Float::Add | Float::Mul | Float::Min | Float::Max, _)
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: Kind,
    pub width: u32,
    arity: u8,
    args: [Term; 3],
}

/// Whatever holds terms.
pub trait Nodes {
    fn node(&self, term: Term) -> Node;

    /// Whether each bit of `high` is the top bit of `low`.
    fn is_sign_of(&self, high: Term, low: Term) -> bool {
        let is_one_bit = self.node(high).kind == Kind::Fill || self.node(high).width == 1;
        is_one_bit && self.source_of_top(high) == self.source_of_top(low)
    }

    /// The term, and the bit of it, that the top bit of `term` is a copy of.
    fn source_of_top(&self, term: Term) -> (Term, u32) {
        let node = self.node(term);
        match (node.kind, node.args()) {
            (Kind::Join, &[_, top]) | (Kind::Fill, &[top]) => self.source_of_top(top),
            (Kind::Slice { lowest }, &[whole]) => (whole, lowest + node.width - 1),
            _ => (term, node.width - 1),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Number {
    pub bits: u128,
    pub width: u32,
}

impl Number {
    fn signed(self) -> i128 {
        (self.bits << (128 - self.width)) as i128 >> (128 - self.width)
    }
}

impl Node {
    pub fn new(kind: Kind, width: u32, operands: &[Term]) -> Node {
        let args = std::array::from_fn(|index| operands.get(index).copied().unwrap_or_default());
        Node { kind, width, arity: operands.len() as u8, args }
    }

    pub fn args(&self) -> &[Term] {
        &self.args[..self.arity.into()]
    }

    pub fn map_args(mut self, rename: impl Fn(Term) -> Term) -> Node {
        self.args[..self.arity.into()].iter_mut().for_each(|arg| *arg = rename(*arg));
        self
    }

    pub fn constant(&self) -> Option<u128> {
        if let Kind::Const(bits) = self.kind { Some(bits) } else { None }
    }

    /// Its value, if it has operands and all are constants.
    pub fn folded(&self, terms: &impl Nodes) -> Option<u128> {
        let is_foldable = self.arity > 0 && self.args().iter().all(|&arg| terms.node(arg).constant().is_some());
        let number =
            |arg| Number { bits: terms.node(arg).constant().unwrap_or_default(), width: terms.node(arg).width };
        is_foldable.then(|| self.evaluate(number, |_| unreachable!("an input has no operands")).bits)
    }

    pub fn evaluate(&self, operand: impl Fn(Term) -> Number, input: impl Fn(Input) -> u8) -> Number {
        let arg = |index: usize| operand(self.args[index]);
        let bits = match self.kind {
            Kind::Const(bits) => bits,
            Kind::Input(unknown) => input(unknown).into(),
            Kind::Slice { lowest } => arg(0).bits >> lowest,
            Kind::Join => arg(0).bits | arg(1).bits << arg(0).width,
            Kind::Fill => arg(0).bits.wrapping_neg(),
            Kind::Not => !arg(0).bits,
            Kind::Apply(Binary(primitive)) => apply(primitive, arg(0), arg(1)),
            Kind::Equal => (arg(0).bits == arg(1).bits).into(),
            Kind::Less(Sign::Unsigned) => (arg(0).bits < arg(1).bits).into(),
            Kind::Less(Sign::Signed) => (arg(0).signed() < arg(1).signed()).into(),
            Kind::Choose => arg(if arg(0).bits == 1 { 1 } else { 2 }).bits,
            Kind::Float(kind, lane) => {
                let operands = [0, self.args().len() - 1].map(|index| arg(index).bits);
                concrete::evaluate(Op::Float(kind, Shape::Scalar(lane)), &operands[..self.args().len()])
            }
            Kind::Convert(kind, to, from) => {
                concrete::evaluate(Op::Convert(kind, Shape::Scalar(to), from), &[arg(0).bits])
            }
        };
        Number { bits: bits & low_bits(self.width), width: self.width }
    }
}

fn apply(primitive: Primitive, a: Number, b: Number) -> u128 {
    let count = b.bits.min(128) as u32;
    match primitive {
        Primitive::Add => a.bits.wrapping_add(b.bits),
        Primitive::Sub => a.bits.wrapping_sub(b.bits),
        Primitive::Mul => a.bits.wrapping_mul(b.bits),
        Primitive::Div(_) | Primitive::Rem(_) if b.bits == 0 => 0,
        Primitive::Div(Sign::Unsigned) => a.bits / b.bits,
        Primitive::Div(Sign::Signed) => a.signed().wrapping_div(b.signed()) as u128,
        Primitive::Rem(Sign::Unsigned) => a.bits % b.bits,
        Primitive::Rem(Sign::Signed) => a.signed().wrapping_rem(b.signed()) as u128,
        Primitive::And => a.bits & b.bits,
        Primitive::Or => a.bits | b.bits,
        Primitive::Xor => a.bits ^ b.bits,
        Primitive::ShiftLeft => a.bits.unbounded_shl(count),
        Primitive::ShiftRight(Sign::Unsigned) => a.bits.unbounded_shr(count),
        Primitive::ShiftRight(Sign::Signed) => a.signed().unbounded_shr(count) as u128,
    }
}
