//! Writes stack code by hand.

use crate::ir::code::{Arity, BlockKind, Depth, Kind, Origin};
use crate::ir::{Code, Conversion, Instr, Int, Lane, Local, Op, Relation, Shape, Sign, Ty};

pub struct Builder<'a> {
    pub code: &'a mut Code,
    pub origin: Origin,
}

impl Builder<'_> {
    pub fn push(&mut self, kind: Kind) -> &mut Self {
        self.code.instrs.push(Instr { kind, origin: self.origin.derived() });
        self
    }

    pub fn extend(&mut self, kinds: &[Kind]) -> &mut Self {
        kinds.iter().fold(self, |builder, &kind| builder.push(kind))
    }

    pub fn op(&mut self, op: Op) -> &mut Self {
        self.push(Kind::Op(op))
    }

    pub fn get(&mut self, local: Local) -> &mut Self {
        self.push(Kind::Get(local))
    }

    pub fn set(&mut self, local: Local) -> &mut Self {
        self.push(Kind::Set(local))
    }

    /// Pops a value into a new local.
    pub fn save(&mut self, ty: Ty) -> Local {
        let local = self.code.add_local(ty);
        self.set(local);
        local
    }

    pub fn number(&mut self, lane: Lane, number: i64) -> &mut Self {
        self.op(Op::constant(lane.scalar(), number as u128))
    }

    pub fn int(&mut self, kind: Int, lane: Lane) -> &mut Self {
        self.op(Op::Int(kind, Shape::Scalar(lane)))
    }

    /// Joins a constant that was just added, if there is one.
    pub fn add(&mut self, lane: Lane, mut number: i64) -> &mut Self {
        if let [.., Instr { kind: Kind::Op(earlier), .. }, last] = self.code.instrs[..]
            && let Some(bits) =
                earlier.constant_bits().filter(|_| last.kind == Kind::Op(Op::Int(Int::Add, Shape::Scalar(lane))))
        {
            number = number.wrapping_add(lane.signed(bits as u64));
            self.code.instrs.truncate(self.code.instrs.len() - 2);
        }
        if number == 0 { self } else { self.number(lane, number).int(Int::Add, lane) }
    }

    pub fn times(&mut self, lane: Lane, number: i64) -> &mut Self {
        if number == 1 { self } else { self.number(lane, number).int(Int::Mul, lane) }
    }

    /// From i32 to i64.
    pub fn widen(&mut self) -> &mut Self {
        self.op(Op::Convert(Conversion::Bits(Sign::Unsigned), Shape::Scalar(Lane::I64), Lane::I32))
    }

    pub fn compare(&mut self, relation: Relation, sign: Sign, lane: Lane) -> &mut Self {
        self.op(Op::compare(relation, sign, Shape::Scalar(lane)))
    }

    pub fn begin(&mut self, kind: BlockKind) -> &mut Self {
        self.push(Kind::Begin(kind, Arity::default()))
    }

    pub fn branch_if(&mut self, depth: u32) -> &mut Self {
        self.push(Kind::BrIf(Depth(depth)))
    }
}
