//! Splits an equation between two uses of one operation into equations between their operands, so
//! that the solver need not look into costly arithmetic that both sides share.

use super::node::Term;
use super::query::{Claim, Query};

/// Queries that together imply `query`, if its sides are built alike.
pub fn split(query: &Query) -> Option<Vec<Query>> {
    let [left, right] = [query.claim.left, query.claim.right].map(|side| query[side]);
    if left.kind != right.kind || left.args().is_empty() || !query.has(|kind| kind.is_float() || kind.is_division()) {
        return None;
    }
    let (mut partners, mut values) = (right.args().to_vec(), Vec::new());
    // One arbitrary assignment suggests which operands belong together.
    query.evaluate(&(0..query.inputs).map(|input| 0x3d + input as u8 % 5).collect::<Vec<_>>(), &mut values);
    if left.kind.is_commutative() && values[left.args()[0].index()].bits != values[partners[0].index()].bits {
        partners.reverse();
    }
    let part = |(&left, right): (&Term, Term)| {
        (query[left].width == query[right].width).then(|| query.about(Claim { left, right }))
    };
    left.args().iter().zip(partners).map(part).collect()
}
