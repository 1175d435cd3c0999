//! Two trees of minima, or of maxima, over the same numbers are equal. A solver would try every
//! order of those numbers to see it.

use std::collections::HashSet;

use wasm_simd_opt::ir::Sign;

use super::node::{Kind, Nodes, Term};
use super::query::Query;

#[derive(Clone, Copy)]
enum Extreme {
    Least,
    Greatest,
}

/// Words, each with the sign by which it is a number.
type Numbers = HashSet<(Term, Sign)>;

pub fn are_of_same_numbers(query: &Query) -> bool {
    let mut readings = [Extreme::Least, Extreme::Greatest].into_iter().flat_map(|it| Sign::BOTH.map(|sign| (it, sign)));
    readings.any(|(extreme, sign)| {
        let [left, right] = [query.claim.left, query.claim.right].map(|side| contenders(query, extreme, side, sign));
        left == right
    })
}

/// The numbers whose extreme is `root`, read by `sign`.
fn contenders(query: &Query, extreme: Extreme, root: Term, sign: Sign) -> Numbers {
    let (mut found, mut seen, mut pending) = (Numbers::new(), Numbers::new(), vec![(root, sign)]);
    while let Some((term, sign)) = pending.pop() {
        if !seen.insert((term, sign)) {
            continue;
        }
        match (query[term].kind, query[term].args()) {
            (Kind::Join, &[low, high]) if query[high].kind == Kind::Const(0) => pending.push((low, Sign::Unsigned)),
            (Kind::Join, &[low, high]) if sign == Sign::Signed && query.is_sign_of(high, low) => {
                pending.push((low, sign))
            }
            (Kind::Choose, &[truth, then, otherwise]) => {
                let compared = match extreme {
                    Extreme::Least => [then, otherwise],
                    Extreme::Greatest => [otherwise, then],
                };
                if query[truth].kind == Kind::Less(sign) && query[truth].args() == compared {
                    pending.extend(compared.map(|operand| (operand, sign)));
                } else {
                    found.insert((term, sign));
                }
            }
            _ => drop(found.insert((term, sign))),
        }
    }
    found
}
