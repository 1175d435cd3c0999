//! Splits a query by the value of a shift count. A shift that is done by a multiplication, with the
//! factor from a float's exponent or a table, is then a matter of constants.

use wasm_simd_opt::ir::semantics::Primitive;

use super::node::{Binary, Kind, Node, Term};
use super::query::Query;

const WIDEST_COUNT: u32 = 6;

/// Queries that together imply `query`, if it has such a shift.
pub fn split(query: &Query) -> Option<Vec<Query>> {
    let (has_float, has_product) =
        (query.has(Kind::is_float), query.has(|kind| kind == Kind::Apply(Binary(Primitive::Mul))));
    let shifts = query.nodes.iter().filter(|node| match node.kind {
        Kind::Apply(Binary(Primitive::ShiftLeft)) => has_float,
        Kind::Apply(Binary(Primitive::ShiftRight(_))) => has_product,
        _ => false,
    });
    let mut counts = shifts.filter_map(|shift| unknown_part(query, shift.args()[1]));
    let count = counts.find(|&count| query[count].width <= WIDEST_COUNT)?;
    Some((0..1 << query[count].width).map(|bits| with_constant(query, count, bits)).collect())
}

fn unknown_part(query: &Query, term: Term) -> Option<Term> {
    match query[term].kind {
        Kind::Const(_) => None,
        Kind::Join | Kind::Fill => query[term].args().iter().find_map(|&part| unknown_part(query, part)),
        _ => Some(term),
    }
}

fn with_constant(query: &Query, fixed: Term, bits: u128) -> Query {
    let mut case = query.clone();
    case.nodes[fixed.index()] = Node::new(Kind::Const(bits), query[fixed].width, &[]);
    for index in fixed.index()..case.nodes.len() {
        if let Some(bits) = case.nodes[index].folded(&case) {
            case.nodes[index] = Node::new(Kind::Const(bits), case.nodes[index].width, &[]);
        }
    }
    case.about(case.claim)
}
