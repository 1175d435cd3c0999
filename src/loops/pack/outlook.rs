//! A quick and hopeful guess at a pass's instructions, to spare the packing of those that cannot gain. A packed
//! pass seldom takes less than twice as many.

use super::shapes::Shapes;
use crate::loops::pass::Pass;
use crate::loops::skeleton::GUARD;
use crate::loops::terms::Terms;

/// Few computations fit in narrower lanes than so many to a vector.
const LANES: usize = 8;
const CHECK: usize = 2;

pub fn fewest_instructions(terms: &Terms, shapes: &Shapes, pass: &Pass) -> i64 {
    let in_pass = |value| pass.last_segment == GUARD || !terms.is_invariant(value);
    let operations: usize = shapes.computed_classes().map(|class| class.len().div_ceil(LANES)).sum();
    let streams = pass.streams.iter().filter(|stream| in_pass(stream.pointer) && stream.table.is_none());
    let loads: usize = streams.map(|stream| stream.loads.len().min((stream.span.length as usize).div_ceil(16))).sum();
    let is_single = |leave: &&_| in_pass(**leave) && shapes.class(**leave).len() < 2;
    (operations + loads + pass.pieces.len() + CHECK * pass.outline.exits.iter().filter(is_single).count()) as i64
}
