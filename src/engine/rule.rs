//! What the engine knows of a rule.

use super::context::{Cx, Expr};
use super::opcode::Roots;
use crate::ir::{Node, Value, set_bits};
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
    /// The nodes that it is tried on.
    pub roots: Roots,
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

pub const fn on_expr(pass: Pass, name: &'static str, roots: Roots, apply: fn(&mut Cx, Expr) -> Option<Value>) -> Rule {
    Rule { name, pass, roots, apply: Apply::Expr(apply), stage: Stage::Early }
}

pub const fn on_node(pass: Pass, name: &'static str, roots: Roots, apply: fn(&mut Cx) -> Option<Value>) -> Rule {
    Rule { name, pass, roots, apply: Apply::Node(apply), stage: Stage::Early }
}

/// Finds the rules for a node.
pub(super) struct RuleIndex {
    rules: &'static [Rule],
    /// For each stage and each kind of node, a bit for each of `rules`.
    sets: [[u128; Roots::SLOTS]; 2],
}

impl RuleIndex {
    pub fn new(rules: &'static [Rule], runs: impl Fn(&Rule) -> bool) -> RuleIndex {
        assert!(rules.len() <= u128::BITS as usize, "each rule needs a bit");
        let mut sets = [[0; Roots::SLOTS]; 2];
        for (index, rule) in rules.iter().enumerate().filter(|(_, rule)| runs(rule)) {
            for (slot, set) in sets[rule.stage as usize].iter_mut().enumerate() {
                *set |= u128::from(rule.roots.has(slot)) << index;
            }
        }
        RuleIndex { rules, sets }
    }

    /// In the order of the list.
    pub fn of(&self, node: &Node, stages: &[Stage]) -> impl Iterator<Item = &'static Rule> + use<> {
        let in_stages = |slot: usize| stages.iter().fold(0, |set, &stage| set | self.sets[stage as usize][slot]);
        let rules = self.rules;
        set_bits(Roots::slot(node).map_or(0, in_stages)).map(move |index| &rules[index as usize])
    }
}
