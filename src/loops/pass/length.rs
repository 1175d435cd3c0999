//! How many passes a copy can make at the most.

use smallvec::SmallVec;

use super::Pass;
use crate::ir::concrete::evaluate;
use crate::ir::{Graph, NodeKind, Sign, Value};
use crate::loops::draft::Action;
use crate::loops::skeleton::HEADER;
use crate::loops::terms::Terms;

/// How many operations may lie between a flag and the exit that tests it.
const DEEPEST_TEST: u32 = 2;

impl Pass {
    /// As far as the ranges of its counts tell, and the flags by which compilers count to two.
    pub fn most_passes(&self, terms: &Terms) -> i128 {
        let counts = self.outline.steps.iter().filter_map(|&(_, action, distance)| {
            let Action::Enough { margin, step } = action else { return None };
            let most = terms.known(distance).range(Sign::Unsigned).max - i128::from(margin);
            Some(most.div_euclid(step.into()) + 1)
        });
        let ends_second =
            |&exit: &Value| in_second_pass(&terms.graph, exit, DEEPEST_TEST).is_some_and(|bits| bits != 0);
        counts.chain(self.outline.exits.iter().any(ends_second).then_some(1)).min().unwrap_or(i128::MAX)
    }
}

/// The bits of `value` there, if they are fixed.
fn in_second_pass(graph: &Graph, value: Value, depth: u32) -> Option<u128> {
    let node = &graph[value];
    if (node.kind, node.site) == (NodeKind::LoopPhi, HEADER) {
        return graph.constant(*node.args.get(1)?);
    }
    let op = node.op().filter(|_| !node.may_trap())?;
    let operands = node.args.iter().map(|&operand| in_second_pass(graph, operand, depth.checked_sub(1)?));
    Some(evaluate(op, &operands.collect::<Option<SmallVec<_, 3>>>()?))
}
