//! Splits an equation between two sums into one for each set of addends that share inputs. A sum of
//! sixteen lanes is beyond the solver, but one lane is easy, and the same query for all sixteen.

use std::collections::BTreeSet;

use wasm_simd_opt::ir::low_bits;
use wasm_simd_opt::ir::semantics::Primitive;

use super::node::{Binary, Input, Kind, Node, Term};
use super::polynomial::{Addend, Bit};
use super::query::{Claim, Query, inputs_of};
use super::search;

/// A part with more, such as an expanded product, is harder than the whole.
const MOST_ADDENDS: usize = 160;

struct Part {
    inputs: BTreeSet<Input>,
    addends: Vec<Addend>,
}

/// Queries that together imply `query`, if it falls apart: each says that some addends of the
/// difference of its sides are constant, and the constants cancel.
pub fn split(query: &Query, difference: Vec<Addend>) -> Option<Vec<Query>> {
    // In a sum of differences from one row, all addends share an input, though each stands alone.
    let finest = split_by(query, difference.clone(), |a, b| a == b);
    let finest = finest.filter(|parts| parts.iter().all(|part| search::sample(part).is_none()));
    finest.or_else(|| split_by(query, difference, |a, b| !a.is_disjoint(b)))
}

fn split_by(
    query: &Query,
    difference: Vec<Addend>,
    belong_together: fn(&BTreeSet<Input>, &BTreeSet<Input>) -> bool,
) -> Option<Vec<Query>> {
    let mut parts: Vec<Part> = Vec::new();
    for (bits, coefficient) in difference {
        let inputs = bits.iter().flat_map(|&Bit(term, _)| inputs_of(query, term)).collect();
        let mut part = Part { inputs, addends: vec![(bits, coefficient)] };
        let touching: Vec<_> = parts.extract_if(.., |other| belong_together(&other.inputs, &part.inputs)).collect();
        for other in touching {
            part.inputs.extend(other.inputs);
            part.addends.splice(..0, other.addends);
        }
        parts.push(part);
    }
    if parts.iter().filter(|part| !part.inputs.is_empty()).count() < 2
        || parts.iter().any(|part| part.addends.len() > MOST_ADDENDS)
    {
        return None;
    }
    let (mut whole, width) = (query.clone(), query[query.claim.left].width);
    let sums: Vec<_> = parts.iter().map(|part| add_sum(&mut whole, part, width)).collect();
    let mut values = Vec::new();
    whole.evaluate(&vec![0; whole.inputs], &mut values);
    let total = sums.iter().fold(0u128, |total, sum| total.wrapping_add(values[sum.index()].bits));
    let claim =
        |&left: &Term| Claim { left, right: add(&mut whole, Kind::Const(values[left.index()].bits), width, &[]) };
    let claims: Vec<_> = sums.iter().map(claim).collect();
    let queries: Vec<_> = claims.into_iter().map(|claim| whole.about(claim)).collect();
    (total & low_bits(width) == 0).then_some(queries)
}

fn add(query: &mut Query, kind: Kind, width: u32, args: &[Term]) -> Term {
    query.nodes.push(Node::new(kind, width, args));
    Term(query.nodes.len() as u32 - 1)
}

fn add_sum(query: &mut Query, part: &Part, width: u32) -> Term {
    let zero = add(query, Kind::Const(0), width, &[]);
    part.addends.iter().fold(zero, |sum, (bits, coefficient)| {
        let amount = add(query, Kind::Const(*coefficient as u128 & low_bits(width)), width, &[]);
        let addend = bits.iter().fold(amount, |amount, &Bit(term, lowest)| {
            let bit = add(query, Kind::Slice { lowest }, 1, &[term]);
            add(query, Kind::Choose, width, &[bit, amount, zero])
        });
        add(query, Kind::Apply(Binary(Primitive::Add)), width, &[sum, addend])
    })
}
