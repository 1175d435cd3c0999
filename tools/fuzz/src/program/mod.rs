//! Random scalar programs over buffers, apart from their spelling: `generator::scalar` writes them as wasm,
//! and `clang` as C.
//!
//! A program is only compared with itself after optimization, so the two spellings need not agree in every detail.

mod author;
mod branches;
mod loops;
mod statements;
mod streams;
mod values;

use wasm_simd_opt::ir::{Lane, Sign, Ty};

use crate::generator::Operation;

/// Bytes of a function's stack frame.
pub const FRAME_BYTES: i64 = 128;

pub struct Program {
    pub variables: Vec<Variable>,
    pub indices: Vec<Index>,
    pub body: Vec<Statement>,
    /// An i32, which every return gives.
    pub result: Expression,
}

/// A pointer parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buffer {
    Output,
    First,
    Second,
    /// Stands for the struct in which real code keeps its pointers, settings, tables and results.
    Context,
}

impl Buffer {
    pub const ALL: [Self; 4] = [Self::Output, Self::First, Self::Second, Self::Context];

    /// The differential run gives parameters their values by name.
    pub fn name(self) -> String {
        format!("buffer{}", self as usize)
    }

    /// Where the context holds it, after [`Statement::Keep`].
    pub fn slot(self) -> i64 {
        8 * self as i64
    }
}

/// The other parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parameter {
    Count,
    Limit,
    Stride,
    Word,
    Real,
}

impl Parameter {
    pub const ALL: [Self; 5] = [Self::Count, Self::Limit, Self::Stride, Self::Word, Self::Real];

    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::Limit => "limit",
            Self::Stride => "stride",
            Self::Word => "x",
            Self::Real => "f",
        }
    }

    pub fn ty(self) -> Ty {
        if self == Self::Real { Ty::F32 } else { Ty::I32 }
    }
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub number: usize,
    pub ty: Ty,
}

/// The counter of one loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Index(pub usize);

#[derive(Clone, Copy)]
pub struct Element {
    pub lane: Lane,
    pub sign: Sign,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Pointer(Buffer),
    /// Loaded from the context at each use.
    Kept(Buffer),
    Frame,
}

/// How far an address moves for each unit of an index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Bytes(i64),
    /// Times the parameter `stride`.
    Strides(i64),
}

/// The sum of its fields.
#[derive(Clone)]
pub struct Address {
    pub base: Base,
    pub steps: Vec<(Index, Step)>,
    /// An i32 of bytes.
    pub computed: Option<Box<Expression>>,
    pub offset: i64,
}

/// A small function that programs call.
#[derive(Clone, Copy, Debug)]
pub enum Helper {
    Round,
    RoundToInteger,
    Least,
    Greatest,
    ClipToByte,
    /// It traps on a zero.
    Quotient,
    /// It panics at one value.
    Checked,
    /// It has a side effect.
    Tally,
}

impl Helper {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn result(self) -> Ty {
        if matches!(self, Self::Round | Self::Least | Self::Greatest) { Ty::F32 } else { Ty::I32 }
    }
}

#[derive(Clone)]
pub enum Expression {
    /// By its bits.
    Constant(Ty, u64),
    Parameter(Parameter),
    Variable(Variable),
    /// As an i32.
    Index(Index),
    Load(Element, Address),
    Apply(&'static Operation, Vec<Expression>),
    /// A condition and two arms, of which only one need be evaluated.
    Choice(Box<[Expression; 3]>),
    Call(Helper, Vec<Expression>),
}

impl Expression {
    pub fn ty(&self) -> Ty {
        match self {
            Self::Constant(ty, _) => *ty,
            Self::Parameter(parameter) => parameter.ty(),
            Self::Variable(variable) => variable.ty,
            Self::Index(_) => Ty::I32,
            Self::Load(element, _) => element.lane.scalar(),
            Self::Apply(operation, _) => operation.op.result(),
            Self::Choice(parts) => parts[1].ty(),
            Self::Call(helper, _) => helper.result(),
        }
    }
}

pub enum Trips {
    Fixed(usize),
    /// An i32.
    Counted(Expression),
}

pub struct Loop {
    pub index: Index,
    pub trips: Trips,
    /// Whether the index runs down to 0, and not up from it.
    pub descends: bool,
    pub body: Vec<Statement>,
}

#[derive(Clone, Copy)]
pub enum Exit {
    /// Out of the loop with this index.
    Break(Index),
    Return,
    /// A call that does not return, as after a failed bounds check.
    Panic(Index),
}

pub enum Statement {
    Set(Variable, Expression),
    Store(Lane, Address, Expression),
    /// A call of a small function that stores an i32 as a byte, unless it is negative.
    Put(Address, Expression),
    /// Puts the pointer in its slot of the context.
    Keep(Buffer),
    If(Expression, Vec<Statement>, Vec<Statement>),
    /// On an i32: the case for each number from 0, and the cases. Other numbers take the last.
    Switch(Expression, Vec<usize>, Vec<Vec<Statement>>),
    For(Loop),
    Leave(Exit),
    Copy {
        to: Address,
        from: Address,
        bytes: Expression,
    },
    Fill {
        to: Address,
        byte: Expression,
        bytes: Expression,
    },
}
