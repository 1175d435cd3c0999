//! What the engine knows of a rule.

use super::context::{Cx, Expr};
use crate::ir::Value;
use crate::report::Pass;

pub enum Apply {
    /// For operations. It is tried with the operands in either order, where they commute.
    Expr(fn(&mut Cx, Expr) -> Option<Value>),
    /// For operations, loads and stores.
    Node(fn(&mut Cx) -> Option<Value>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Early,
    /// It picks a spelling that would hide an idiom, so it waits until those have been looked for.
    Late,
}

pub struct Rule {
    pub name: &'static str,
    pub pass: Pass,
    pub apply: Apply,
    pub stage: Stage,
}

pub const REFILL: &str = "refill-mask";

impl Rule {
    pub const fn late(self) -> Rule {
        Rule { stage: Stage::Late, ..self }
    }

    /// Whether it only changes an instruction's immediate.
    pub fn moves_nothing(&self) -> bool {
        self.name == REFILL
    }
}

pub const fn on_expr(pass: Pass, name: &'static str, apply: fn(&mut Cx, Expr) -> Option<Value>) -> Rule {
    Rule { name, pass, apply: Apply::Expr(apply), stage: Stage::Early }
}

pub const fn on_node(pass: Pass, name: &'static str, apply: fn(&mut Cx) -> Option<Value>) -> Rule {
    Rule { name, pass, apply: Apply::Node(apply), stage: Stage::Early }
}
