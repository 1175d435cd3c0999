//! One lane's computation, whether a scalar instruction or a vector instruction does it.

use smallvec::SmallVec;

use crate::analysis::{Byte, Known, Range};
use crate::engine::context::{Cx, Expr};
use crate::ir::{Conversion, Int, Lane, NodeKind, Op, Relation, Shape, Shift, Sign, Site, Ty, Value};

/// Lane `index` of a vector, or a scalar at index 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub node: Value,
    pub index: usize,
}

/// The value in one lane, as an operand.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub bytes: [Byte; 8],
    pub known: Known,
    /// The lane that it is, whole.
    pub element: Option<Element>,
}

impl Part {
    pub fn of(cx: &Cx, node: Value, lane: Lane, index: usize) -> Part {
        let byte =
            |within| if within < lane.bytes() { Byte::of(node, index * lane.bytes() + within) } else { Byte::Free };
        Part {
            bytes: std::array::from_fn(byte),
            known: cx.facts(node).lane(lane, index),
            element: Some(Element { node, index }),
        }
    }

    pub fn constant(lane: Lane, number: u64) -> Part {
        Part {
            bytes: number.to_le_bytes().map(Byte::Const),
            known: Known::from_bits(lane.integer(), !number, number),
            element: None,
        }
    }

    fn extended(self, sign: Sign) -> Part {
        let (width, lane) = (self.known.lane.bytes(), self.known.lane.doubled());
        let byte = |within| if within < width { self.bytes[within] } else { self.bytes[width - 1].extension(sign) };
        Part { bytes: std::array::from_fn(byte), known: Known::from_range(lane, self.known.range(sign)), element: None }
    }

    pub fn range(&self, sign: Sign) -> Range {
        self.known.range(sign)
    }

    pub fn number(&self, sign: Sign) -> Option<i128> {
        self.range(sign).exact()
    }

    /// The lane that it is a copy of, or else itself.
    pub fn traced(self, cx: &Cx) -> Part {
        let lane = self.known.lane;
        let source = cx
            .origin(self.bytes[0])
            .place()
            .filter(|&(node, byte)| cx.graph[node].is_vector() && byte % lane.bytes() == 0);
        let is_copy = |source: &Part| {
            (0..lane.bytes()).all(|within| cx.origin(source.bytes[within]) == cx.origin(self.bytes[within]))
        };
        source.map(|(node, byte)| Part::of(cx, node, lane, byte / lane.bytes())).filter(is_copy).unwrap_or(self)
    }

    /// The operation that computes it.
    pub fn operation(&self, cx: &Cx) -> Option<Operation> {
        let has_same_lanes =
            |element: &Element| result_lane(cx, element.node).map(Lane::integer) == Some(self.known.lane);
        Operation::of(cx, self.element.filter(has_same_lanes)?)
    }

    /// A key that sorts parts as the bytes that they are computed from lie in vectors and in memory.
    pub fn order(&self, cx: &Cx) -> Option<(Site, u64, Value, usize)> {
        let (node, byte) = self.root_byte(cx)?;
        let offset = if let NodeKind::Load(load) = cx.graph[node].kind { load.address.offset } else { 0 };
        Some((cx.graph[node].site, offset, node, byte))
    }

    /// A byte of a vector or of memory that it is computed from.
    pub fn root_byte(&self, cx: &Cx) -> Option<(Value, usize)> {
        const DEEPEST: usize = 12;
        let mut byte = self.bytes[0];
        for _ in 0..DEEPEST {
            let (node, index) = cx.origin(byte).place()?;
            let is_input = |part: &&Part| part.number(Sign::Signed).is_none();
            let operation =
                result_lane(cx, node).and_then(|lane| Operation::of(cx, Element { node, index: index / lane.bytes() }));
            match operation.as_ref().and_then(|operation| operation.parts.iter().find(is_input)) {
                Some(part) => byte = part.bytes[0],
                None => return Some((node, index)),
            }
        }
        byte.place()
    }
}

/// What one lane does. `op` is the vector form, whether or not wasm has it.
#[derive(Clone, Debug)]
pub struct Operation {
    pub op: Op,
    /// Of the result.
    pub lane: Lane,
    pub parts: SmallVec<Part, 2>,
    /// A shift's count, as a scalar.
    pub count: Option<Value>,
    pub is_scalar: bool,
}

/// The lanes of the result of `node`, if it works lane by lane and cannot trap.
pub fn result_lane(cx: &Cx, node: Value) -> Option<Lane> {
    match cx.graph[node].op().filter(|_| !cx.graph[node].may_trap())? {
        Op::Convert(Conversion::Bits(_) | Conversion::SignExtendInPlace, ..) => None,
        Op::Compare(_, _, Shape::Scalar(_)) | Op::FloatCompare(_, Shape::Scalar(_)) | Op::IsZero(_) => Some(Lane::I32),
        Op::Int(_, shape) | Op::Float(_, shape) | Op::Shift(_, shape) | Op::Convert(_, shape, _) => Some(shape.lane()),
        Op::Compare(_, _, shape) | Op::FloatCompare(_, shape) => Some(shape.lane()),
        Op::ExtMul(lane, ..) | Op::Narrow(lane, _) => Some(lane),
        Op::Select(_) => scalar_extreme(cx, node).map(|(_, lane)| lane),
        _ => None,
    }
}

/// select(a, b, a < b) = min(a, b)
pub fn scalar_extreme(cx: &Cx, node: Value) -> Option<(Int, Lane)> {
    let Expr { a, b, c, .. } = cx.expr(node)?;
    let is = |x, y| x == y || cx.constant(x).is_some() && cx.constant(x) == cx.constant(y);
    match cx.orders(c).find(|test| is(test.a, a) && is(test.b, b) && cx.graph[test.a].ty == cx.graph[a].ty)?.op {
        Op::Compare(Relation::Lt | Relation::Le, sign, Shape::Scalar(lane)) => Some((Int::Min(sign), lane)),
        Op::Compare(Relation::Gt | Relation::Ge, sign, Shape::Scalar(lane)) => Some((Int::Max(sign), lane)),
        _ => None,
    }
}

impl Operation {
    pub fn of(cx: &Cx, Element { node, index }: Element) -> Option<Operation> {
        let lane = result_lane(cx, node)?;
        let (args, is_scalar) = (&cx.graph[node].args, !cx.graph[node].is_vector());
        let NodeKind::Op(op) = cx.graph[node].kind else { return None };
        let parts = |from: Lane, index: usize| {
            args.iter().take(2).map(|&arg| Part::of(cx, arg, from, index)).collect::<SmallVec<Part, 2>>()
        };
        let vector = |shape: Shape| Shape::Vector(shape.lane());
        let mut count = None;
        let (op, mut parts) = match op {
            Op::Int(kind, _) => (Op::int(kind, lane), parts(lane, index)),
            Op::Float(kind, shape) => (Op::Float(kind, vector(shape)), parts(lane, index)),
            Op::Compare(relation, sign, shape) => {
                (Op::Compare(relation, sign, vector(shape)), parts(shape.lane(), index))
            }
            Op::FloatCompare(relation, shape) => {
                (Op::FloatCompare(relation, vector(shape)), parts(shape.lane(), index))
            }
            Op::IsZero(from) => return Some(Operation::test(cx, Relation::Eq, args[0], from)),
            Op::Convert(_, _, from) if index >= from.count() => return None,
            Op::Convert(Conversion::Trunc(sign), shape, from) => {
                (Op::Convert(Conversion::TruncSat(sign), vector(shape), from), parts(from, index))
            }
            Op::Convert(kind, shape, from) => (Op::Convert(kind, vector(shape), from), parts(from, index)),
            Op::Select(_) => (Op::int(scalar_extreme(cx, node)?.0, lane), parts(lane, index)),
            Op::ExtMul(_, half, sign) => {
                let factors = parts(lane.halved(), half.first_lane(lane.halved()) + index);
                (Op::int(Int::Mul, lane), factors.into_iter().map(|factor| factor.extended(sign)).collect())
            }
            Op::Narrow(..) => {
                let from = lane.doubled();
                (op, SmallVec::from([Part::of(cx, args[index / from.count()], from, index % from.count())]))
            }
            Op::Shift(kind, _) => {
                let amount = cx.constant(args[1]).map(|amount| amount as u64 % u64::from(lane.bits()));
                let (op, second) = match (kind, amount) {
                    (Shift::Left, Some(amount)) => (Op::int(Int::Mul, lane), Part::constant(lane, 1 << amount)),
                    (_, Some(amount)) => (Op::shift(kind, lane), Part::constant(lane, amount)),
                    (_, None) => {
                        (Op::shift(kind, lane), Part::of(cx, args[1], cx.graph[args[1]].ty.and_then(Ty::lane)?, 0))
                    }
                };
                count = amount.is_none().then_some(args[1]);
                (op, SmallVec::from([Part::of(cx, args[0], lane, index), second]))
            }
            _ => return None,
        };
        // One spelling for each comparison, and constants last.
        let op = match (op, Expr::new(op, &[]).commuted()) {
            (
                Op::Compare(Relation::Gt | Relation::Ge, ..) | Op::FloatCompare(Relation::Gt | Relation::Ge, _),
                Some(mirrored),
            ) => {
                parts.reverse();
                mirrored.op
            }
            _ if op.is_commutative() && parts[0].number(Sign::Signed).is_some() => {
                parts.reverse();
                op
            }
            _ => op,
        };
        Some(Operation { op, lane, parts, count, is_scalar })
    }

    /// The comparison of a scalar with zero.
    pub fn test(cx: &Cx, relation: Relation, scalar: Value, lane: Lane) -> Operation {
        let parts = SmallVec::from([Part::of(cx, scalar, lane, 0), Part::constant(lane, 0)]);
        Operation {
            op: Op::compare(relation, Sign::Signed, Shape::Vector(lane)),
            lane: Lane::I32,
            parts,
            count: None,
            is_scalar: true,
        }
    }

    /// What it has in common with the operations that could share a vector instruction with it.
    pub fn class(&self) -> Op {
        const ANY: Shape = Shape::Vector(Lane::I32);
        match self.op {
            Op::Int(Int::Min(_) | Int::Max(_), _) | Op::Narrow(..) => Op::Narrow(Lane::I8, Sign::Signed),
            Op::Int(kind, _) => Op::Int(kind, ANY),
            Op::Shift(kind, _) => Op::Shift(kind, ANY),
            Op::Compare(relation, sign, _) => Op::Compare(relation, sign, ANY),
            op => op,
        }
    }

    pub fn int_kind(&self) -> Option<Int> {
        if let Op::Int(kind, _) = self.op { Some(kind) } else { None }
    }
}
