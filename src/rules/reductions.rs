//! Reductions: one integer operation over many lanes, in any order of steps, as a ladder of
//! shuffles or as a tree of scalars. Floats are not associative, and keep their order.

use smallvec::SmallVec;

use super::folds::fold_halves;
use crate::analysis::bytes::demanded_bytes;
use crate::analysis::{Byte, Known};
use crate::engine::context::Cx;
use crate::engine::gather::gather;
use crate::engine::vectorize::by_each_policy;
use crate::engine::vectorize::lanes::{Part, result_lane, scalar_extreme};
use crate::engine::vectorize::packer::{Packer, bitwise};
use crate::ir::{Conversion, Int, Lane, Logic, Op, Relation, Shape, Sign, Ty, Value};

const MOST_TERMS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fold {
    Int(Int),
    Logic(Logic),
}

impl Fold {
    fn of(cx: &Cx, node: Value) -> Option<Fold> {
        match bitwise(cx, node) {
            Some(Op::Logic(kind, _)) => (kind != Logic::AndNot).then_some(Fold::Logic(kind)),
            _ => match cx.graph[node].op()? {
                Op::Int(kind @ (Int::Add | Int::Mul | Int::Min(_) | Int::Max(_)), _) => Some(Fold::Int(kind)),
                Op::Select(_) => scalar_extreme(cx, node).map(|(kind, _)| Fold::Int(kind)),
                _ => None,
            },
        }
    }

    /// The sign that it compares with, if it is a minimum or a maximum.
    fn order(self) -> Option<Sign> {
        if let Fold::Int(Int::Min(sign) | Int::Max(sign)) = self { Some(sign) } else { None }
    }

    fn is_idempotent(self) -> bool {
        self.order().is_some() || matches!(self, Fold::Logic(Logic::And | Logic::Or))
    }

    fn op(self, shape: Shape) -> Op {
        match self {
            Fold::Int(kind) => Op::Int(kind, shape),
            Fold::Logic(kind) => Op::Logic(kind, shape.ty()),
        }
    }
}

/// The low `lane` bytes of one term, traced to their source.
type Addend = SmallVec<Byte, 8>;

struct Reduction {
    fold: Fold,
    /// Wide enough for every byte of the result that is read.
    lane: Lane,
    terms: Vec<Addend>,
}

/// fold(lanes of x) = the cheapest ladder
pub fn ladder(cx: &mut Cx) -> Option<Value> {
    let (root, ty) = (cx.root, cx.graph[cx.root].ty?);
    let is_one_lane = ty != Ty::V128 || cx.demanded >> result_lane(cx, root).map_or(32, Lane::bits) == 0;
    let own = (is_one_lane && !ty.lane().is_some_and(Lane::is_float)).then(|| Fold::of(cx, root))?;
    let is_last = || {
        own.is_some()
            && cx.sole_reader(root).is_none_or(|reader| Fold::of(cx, reader) != own && !is_extract(cx, reader))
    };
    if !(is_extract(cx, root) || is_last()) {
        return None;
    }
    let goal = demanded_bytes(root, cx.demanded).map(|byte| cx.origin(byte));
    let (top, start) = goal[0].place()?;
    let highest =
        goal.iter().filter_map(|byte| byte.place()).map(|(node, byte)| byte.checked_sub(start).filter(|_| node == top));
    let reduction = Reduction::of(cx, top, start, highest.collect::<Option<Vec<_>>>()?.into_iter().max()? + 1)?;
    by_each_policy(cx, |packer| {
        let result = reduction.build(packer)?;
        let cx = &mut *packer.cx;
        let moved = goal.map(|byte| {
            byte.place()
                .map_or(byte, |(_, index)| cx.tracer().canonical(byte.redirected(Byte::of(result, index - start))))
        });
        match ty.lane() {
            None => gather(cx, &moved, cx.demanded),
            Some(_) => as_scalar(cx, result, &moved[..ty.bytes()], reduction.lane, ty),
        }
    })
}

fn is_extract(cx: &Cx, value: Value) -> bool {
    matches!(cx.graph[value].op(), Some(Op::Extract(..)))
}

/// The first `lane` of `source` as a scalar of type `ty`, if that gives `bytes`.
fn as_scalar(cx: &mut Cx, source: Value, bytes: &[Byte], lane: Lane, ty: Ty) -> Option<Value> {
    [Sign::Unsigned, Sign::Signed].into_iter().find_map(|sign| {
        let mut scalar =
            if cx.graph[source].is_vector() { cx.add(Op::extract(lane, sign, 0), &[source]) } else { source };
        if let Some(from) = cx.graph[scalar].ty.filter(|&from| from != ty).and_then(Ty::lane) {
            let sign = if ty == Ty::I64 { sign } else { Sign::Unsigned };
            scalar = cx.add(Op::Convert(Conversion::Bits(sign), Shape::Scalar(ty.lane()?), from), &[scalar]);
        }
        let agrees = |(index, &want): (usize, &Byte)| {
            want == Byte::Free || cx.origin(want) == cx.origin(Byte::of(scalar, index))
        };
        bytes.iter().enumerate().all(agrees).then_some(scalar)
    })
}

impl Reduction {
    /// The reduction that gives `needed` bytes of `top`, from `start`.
    fn of(cx: &Cx, top: Value, start: usize, needed: usize) -> Option<Reduction> {
        let fold = Fold::of(cx, top)?;
        let own = result_lane(cx, top)
            .filter(|own| cx.graph[top].is_vector() || fold.order().is_some() && own.bytes() >= needed);
        let lane = own.or(Lane::of_bytes(needed.next_power_of_two())).filter(|lane| lane.bytes() >= needed)?;
        let lane = if fold == Fold::Int(Int::Mul) { lane.max(Lane::I16) } else { lane };
        let mut reduction = Reduction {
            fold,
            lane,
            terms: vec![(0..lane.bytes()).map(|within| Byte::of(top, start + within)).collect()],
        };
        if !start.is_multiple_of(lane.bytes()) {
            return None;
        }
        // The latest operation is opened first, so that a vector's lanes all appear before it would be.
        let mut closed = SmallVec::<Value, 8>::new();
        let mut folded: Vec<_> = reduction.terms.iter().map(|term| reduction.folded_at(cx, term)).collect();
        while let Some(&(node, _)) = folded
            .iter()
            .flatten()
            .filter(|(node, _)| !closed.contains(node))
            .max_by_key(|&&(node, _)| (cx.graph[node].site, node))
        {
            let count = folded.iter().flatten().filter(|found| found.0 == node).count();
            let is_whole = cx.graph[node].is_vector() && count >= lane.count();
            if is_whole
                || reduction.terms.len() + count > MOST_TERMS
                || node != top && !cx.graph[node].is_vector() && !cx.is_private(node) && fold.order().is_none()
            {
                closed.push(node);
            } else {
                folded = reduction.open(cx, node, &folded);
            }
        }
        let mut starts = SmallVec::<_, 16>::new();
        let crosses_lanes = reduction.terms.iter().filter_map(|term| reduction.part(term).root_byte(cx)).any(|start| {
            starts.push(start.0);
            cx.graph[start.0].is_vector() && starts[..starts.len() - 1].contains(&start.0)
        });
        crosses_lanes.then_some(reduction)
    }

    fn part(&self, term: &Addend) -> Part {
        let bytes = std::array::from_fn(|within| term.get(within).copied().unwrap_or(Byte::Free));
        Part { bytes, known: Known::nothing(self.lane), element: None }
    }

    /// The node and its byte at which `term` is a result of the same fold.
    fn folded_at(&self, cx: &Cx, term: &Addend) -> Option<(Value, usize)> {
        let (node, start) = term[0].place().filter(|&(node, _)| Fold::of(cx, node) == Some(self.fold))?;
        let own = result_lane(cx, node);
        let is_aligned = own.is_none_or(|own| {
            start.is_multiple_of(own.bytes()) && (own == self.lane || own > self.lane && self.fold.order().is_none())
        });
        let size = cx.graph[node].ty?.bytes();
        let is_own = |(within, &byte): (usize, &Byte)| {
            start + within < size
                && cx.tracer().canonical(byte) == cx.tracer().canonical(Byte::of(node, start + within))
        };
        (is_aligned && term.iter().enumerate().all(is_own)).then_some((node, start))
    }

    /// Replaces each term that `node` computes by its two operands. `folded` has `folded_at` of each
    /// term, as does the result.
    fn open(&mut self, cx: &Cx, node: Value, folded: &[Option<(Value, usize)>]) -> Vec<Option<(Value, usize)>> {
        let mut opened = Vec::with_capacity(2 * folded.len());
        for (term, &place) in
            std::mem::replace(&mut self.terms, Vec::with_capacity(2 * folded.len())).into_iter().zip(folded)
        {
            let operand = |start: usize, arg: Value| {
                let term: Addend =
                    (0..self.lane.bytes()).map(|within| cx.origin(Byte::of(arg, start + within))).collect();
                let place = self.folded_at(cx, &term);
                (term, place)
            };
            let parts: SmallVec<_, 2> = match place.filter(|found| found.0 == node) {
                Some((_, start)) => cx.graph[node].args[..2].iter().map(|&arg| operand(start, arg)).collect(),
                None => SmallVec::from_iter([(term, place)]),
            };
            for (term, place) in parts {
                if !(self.fold.is_idempotent() && self.terms.contains(&term)) {
                    self.terms.push(term);
                    opened.push(place);
                }
            }
        }
        opened
    }

    /// A vector or a scalar that starts with the result.
    fn build(&self, packer: &mut Packer) -> Option<Value> {
        let (lane, cx) = (self.lane, &*packer.cx);
        let from_lane = |part: &Part| part.root_byte(cx).filter(|&(node, _)| cx.graph[node].is_vector());
        let (mut parts, scalars): (Vec<_>, Vec<_>) =
            self.terms.iter().map(|term| self.part(term)).partition(|part| from_lane(part).is_some());
        parts.sort_by_cached_key(from_lane);
        let count = parts.len().next_power_of_two().min(lane.count());
        let padding = match self.fold {
            _ if self.fold.is_idempotent() => *parts.first()?,
            Fold::Int(Int::Mul) => Part::constant(lane, 1),
            _ => Part::constant(lane, 0),
        };
        parts.resize(parts.len().next_multiple_of(count), padding);
        let vectors: Vec<_> =
            parts.chunks(count).map(|chunk| packer.pack_parts(lane, chunk.iter().map(Some))).collect::<Option<_>>()?;
        let (op, cx) = (self.fold.op(Shape::Vector(lane)), &mut *packer.cx);
        let whole = vectors.into_iter().reduce(|a, b| cx.add(op, &[a, b])).filter(|_| count > 1)?;
        let result = fold_halves(cx, op, whole, count * lane.bytes(), lane.bytes())?;
        scalars.iter().try_fold(result, |result, scalar| self.with_scalar(cx, result, scalar))
    }

    /// Folds in a term that comes from no lane, such as a running total.
    fn with_scalar(&self, cx: &mut Cx, mut result: Value, term: &Part) -> Option<Value> {
        let (lane, ty) = (self.lane, self.lane.scalar());
        let bytes = &term.bytes[..lane.bytes()];
        let constant = bytes.iter().rev().try_fold(0, |number, byte| {
            if let Byte::Const(bits) = byte { Some(number << 8 | u64::from(*bits)) } else { None }
        });
        let scalar = constant.map(|number| cx.scalar(ty, number)).or_else(|| bytes[0].source())?;
        let is_scalar = |(within, &byte): (usize, &Byte)| byte == cx.tracer().canonical(Byte::of(scalar, within));
        if cx.graph[scalar].ty != Some(ty) || !bytes.iter().enumerate().all(is_scalar) {
            return None;
        }
        if cx.graph[result].is_vector() {
            result = cx.add(Op::extract(lane, Sign::Unsigned, 0), &[result]);
        }
        let shape = Shape::Scalar(ty.lane()?);
        let Some(sign) = self.fold.order() else { return Some(cx.add(self.fold.op(shape), &[result, scalar])) };
        let relation = if self.fold == Fold::Int(Int::Min(sign)) { Relation::Lt } else { Relation::Gt };
        let test = cx.add(Op::Compare(relation, sign, shape), &[result, scalar]);
        (shape.lane() == lane).then(|| cx.add(Op::Select(ty), &[result, scalar, test]))
    }
}
