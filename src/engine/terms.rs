//! Flattens a tree of one associative operation into its terms.

use super::context::{Cx, Expr};
use crate::ir::Value;

const MOST_TERMS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Addend {
    pub value: Value,
    /// Only in a sum.
    pub is_subtracted: bool,
}

/// The terms of the tree at the root, from left to right. It takes in those operations of the
/// root's family that `opens` admits and that nothing else reads.
pub fn terms(cx: &Cx, opens: impl Fn(Expr) -> bool) -> Vec<Addend> {
    let (mut terms, mut pending) = (Vec::new(), vec![Addend { value: cx.root, is_subtracted: false }]);
    while let Some(term @ Addend { value, is_subtracted }) = pending.pop() {
        let is_inner = value == cx.root || cx.graph[value].readers() == 1 && terms.len() + pending.len() < MOST_TERMS;
        match cx.expr(value).filter(|&expr| is_inner && is_in_family(cx, value) && opens(expr)) {
            Some(Expr { op, a, b, .. }) => pending.extend([
                Addend { value: b, is_subtracted: is_subtracted == op.is_commutative() },
                Addend { value: a, is_subtracted },
            ]),
            None => terms.push(term),
        }
    }
    terms
}

/// Whether the root is only a part of such a tree, which is then taken whole at its top.
pub fn is_inside_tree(cx: &Cx) -> bool {
    cx.graph[cx.root].readers() == 1 && cx.sole_reader(cx.root).is_some_and(|reader| is_in_family(cx, reader))
}

fn is_in_family(cx: &Cx, value: Value) -> bool {
    let family = |value: Value| cx.graph[value].op()?.associative_family();
    family(value).is_some_and(|own| Some(own) == family(cx.root))
}
