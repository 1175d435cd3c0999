//! The list of rules. A rule proposes a value that equals the root in its demanded bits. It need not
//! ask whether that is a gain, or whether wasm has the instructions: the sweep does. Of two rules
//! that gain as much, the earlier wins.

use super::context::{Cx, Expr};
use super::{identities, loads, placement, shuffles};
use crate::ir::Value;
use crate::report::Pass;

pub(super) enum Apply {
    /// For operations. It is tried with the operands in either order, where they commute.
    Expr(fn(&mut Cx, Expr) -> Option<Value>),
    /// For operations, loads and stores.
    Node(fn(&mut Cx) -> Option<Value>),
}

pub struct Rule {
    pub name: &'static str,
    pub pass: Pass,
    pub(super) apply: Apply,
}

const REFILL: &str = "refill-mask";

impl Rule {
    /// Whether it only changes an instruction's immediate.
    pub fn moves_nothing(&self) -> bool {
        self.name == REFILL
    }
}

const fn on_expr(pass: Pass, name: &'static str, apply: fn(&mut Cx, Expr) -> Option<Value>) -> Rule {
    Rule { name, pass, apply: Apply::Expr(apply) }
}

const fn on_node(pass: Pass, name: &'static str, apply: fn(&mut Cx) -> Option<Value>) -> Rule {
    Rule { name, pass, apply: Apply::Node(apply) }
}

pub static RULES: &[Rule] = &[
    on_expr(Pass::Arithmetic, "fold-constant", identities::fold),
    on_expr(Pass::Arithmetic, "drop-operation", identities::drop_operation),
    on_expr(Pass::Arithmetic, "combine-constants", identities::combine_constants),
    on_expr(Pass::Arithmetic, "combine-shifts", identities::combine_shifts),
    on_expr(Pass::Constants, "hoist", placement::hoist),
    on_expr(Pass::Shuffles, REFILL, shuffles::refill),
    on_node(Pass::Shuffles, "recompose", shuffles::recompose),
    on_node(Pass::Shuffles, "extract-at-source", shuffles::extract_at_source),
    on_node(Pass::Shuffles, "store-at-source", shuffles::store_at_source),
    on_node(Pass::Loads, "merge-loads", loads::merge),
];
