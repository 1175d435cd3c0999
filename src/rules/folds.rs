//! Minima, maxima and bitwise folds of narrow terms in wide lanes: they fold in narrow lanes first.

use super::shuffles::single_shuffle;
use crate::analysis::Byte;
use crate::engine::context::Cx;
use crate::engine::gather::gather;
use crate::engine::terms::{is_inside_tree, terms};
use crate::engine::vectorize::by_each_policy;
use crate::engine::vectorize::lanes::Part;
use crate::ir::{Int, Lane, Op, Shape, Sign, Value};

/// max(extend(a), extend(b), …) = extend(max(a, b, …)), with a, b, … side by side in few vectors
pub fn fold_narrow(cx: &mut Cx) -> Option<Value> {
    let op = cx.expr(cx.root).filter(|_| cx.demanded == !0)?.op;
    let lanes = match op {
        Op::Int(Int::Min(_) | Int::Max(_), Shape::Vector(lane)) => vec![lane],
        Op::AND | Op::OR | Op::XOR => vec![Lane::I64, Lane::I32, Lane::I16],
        _ => return None,
    };
    if is_inside_tree(cx) {
        return None;
    }
    let terms = terms(cx, |inner| inner.a != inner.b && cx.constant(inner.b).is_none());
    let terms: Vec<_> = terms.iter().map(|term| term.value).collect();
    if terms.len() <= 2 || (1..terms.len()).any(|index| terms[..index].contains(&terms[index])) {
        return None;
    }
    let narrowings = lanes
        .into_iter()
        .flat_map(|lane| Lane::INTEGERS.map(|narrow| (lane, narrow)))
        .filter(|(lane, narrow)| narrow < lane);
    let (lane, narrow, sign, mut members) = narrowings
        .flat_map(|(lane, narrow)| Sign::BOTH.map(|sign| (lane, narrow, sign)))
        .find_map(|(lane, narrow, sign)| {
            let read = if let Op::Int(Int::Min(read) | Int::Max(read), _) = op { read } else { sign };
            let fits = |term: &Value| cx.constant(*term).is_none() && cx.range(*term, lane, read).fits(narrow, sign);
            let mut members: Vec<_> = terms.iter().copied().filter(fits).collect();
            members.truncate(members.len() - members.len() % (lane.bytes() / narrow.bytes()));
            (!members.is_empty()).then_some((lane, narrow, sign, members))
        })?;
    members.sort_by_cached_key(|&term| Part::of(cx, term, lane, 0).order(cx));
    let parts: Vec<_> = members
        .iter()
        .flat_map(|&term| (0..lane.count()).map(move |index| (term, index)))
        .map(|(term, index)| Part::of(cx, term, lane, index))
        .collect();
    let narrow_op = match op {
        Op::Int(Int::Min(_), _) => Op::int(Int::Min(sign), narrow),
        Op::Int(..) => Op::int(Int::Max(sign), narrow),
        logic => logic,
    };
    by_each_policy(cx, |packer| {
        let vectors: Vec<_> = parts
            .chunks(narrow.count())
            .map(|chunk| packer.pack_parts(narrow, chunk.iter().map(Some)))
            .collect::<Option<_>>()?;
        let cx = &mut *packer.cx;
        let whole = vectors.into_iter().reduce(|a, b| cx.add(narrow_op, &[a, b]))?;
        let folded = fold_halves(cx, narrow_op, whole, 16, lane.count() * narrow.bytes())?;
        let byte = |byte: usize| match lane.split(byte) {
            (index, within) if within < narrow.bytes() => Byte::of(folded, index * narrow.bytes() + within),
            (index, _) => Byte::of(folded, (index + 1) * narrow.bytes() - 1).extension(sign),
        };
        let widened = gather(cx, &std::array::from_fn(|index| cx.tracer().canonical(byte(index))), !0)?;
        Some(
            terms
                .iter()
                .filter(|term| !members.contains(term))
                .fold(widened, |result, &term| cx.add(op, &[result, term])),
        )
    })
}

/// Folds the upper half of the first `from` bytes onto the lower, until `to` bytes remain.
pub fn fold_halves(cx: &mut Cx, op: Op, mut value: Value, from: usize, to: usize) -> Option<Value> {
    for bytes in (to.ilog2()..from.ilog2()).rev().map(|power| 1 << power) {
        let indices = std::array::from_fn(|byte| (byte < bytes).then_some((bytes + byte) as u8));
        let upper = match op {
            // V8 knows a sum only by its shuffles.
            Op::Int(Int::Add, _) => single_shuffle(cx, value, indices)?,
            _ => gather(
                cx,
                &indices.map(|index| index.map_or(Byte::Free, |index| cx.tracer().canonical(Byte::Of(value, index)))),
                !0,
            )?,
        };
        value = cx.add(op, &[upper, value]);
    }
    Some(value)
}
