//! Finds what an iteration folds into a running total, minimum, maximum or set of bits.

use crate::engine::context::Expr;
use crate::engine::terms::Addend;
use crate::ir::{Int, Lane, Logic, Op, Shape, Ty, Value};
use crate::loops::terms::Terms;

/// How deep the branches around a fold may nest.
const DEEPEST: u32 = 4;

/// The operation and the terms that take `before` to `after`, if `after` depends on it in no other way.
pub fn addends(terms: &mut Terms, mut after: Value, before: Value) -> Option<(Op, Vec<Addend>)> {
    let lane = terms.ty(before).integer_lane()?;
    let mut chain = Chain { bit: terms.lineage(before).carried, terms, lane, op: None };
    let mut found = Vec::new();
    while after != before {
        after = chain.peel(after, &mut found, DEEPEST)?;
    }
    Some((chain.op?, found))
}

struct Chain<'a> {
    terms: &'a mut Terms,
    bit: u64,
    lane: Lane,
    op: Option<Op>,
}

impl Chain<'_> {
    /// Adds the terms of the last step to `found`, and returns the value before that step.
    fn peel(&mut self, value: Value, found: &mut Vec<Addend>, depth: u32) -> Option<Value> {
        let Expr { op, a, b, c } = self.terms.expr(value).filter(|expr| expr.op.result() == self.lane.scalar())?;
        let [in_a, in_b, in_c] = [a, b, c].map(|operand| self.terms.lineage(operand).carried & self.bit != 0);
        if let Op::Select(_) = op {
            return (in_a && in_b && !in_c && depth > 0).then(|| self.peel_branches(c, [a, b], found, depth - 1))?;
        }
        let family = op.associative_family().filter(|&family| family != Op::Int(Int::Mul, Shape::Scalar(self.lane)))?;
        if *self.op.get_or_insert(family) != family || in_a == in_b || in_b && op != family {
            return None;
        }
        let (earlier, value) = if in_a { (a, b) } else { (b, a) };
        found.push(Addend { value, is_subtracted: op != family });
        Some(earlier)
    }

    /// c ? s + x : s + y = s + (c ? x : 0) + (c ? 0 : y)
    fn peel_branches(
        &mut self,
        condition: Value,
        mut arms: [Value; 2],
        found: &mut Vec<Addend>,
        depth: u32,
    ) -> Option<Value> {
        let mut own = [Vec::new(), Vec::new()];
        while arms[0] != arms[1] {
            let later = usize::from(arms[1] > arms[0]);
            arms[later] = self.peel(arms[later], &mut own[later], depth)?;
        }
        let neutral = self.terms.constant(self.lane.scalar(), neutral(self.op?, self.lane).into());
        for (arm, addends) in own.into_iter().enumerate() {
            for Addend { value, is_subtracted } in addends {
                let [then, otherwise] = if arm == 0 { [value, neutral] } else { [neutral, value] };
                found.push(Addend { value: self.terms.select(condition, then, otherwise), is_subtracted });
            }
        }
        Some(arms[0])
    }
}

/// The number in `lane` that the associative `op` ignores.
pub fn neutral(op: Op, lane: Lane) -> u64 {
    let number = match op {
        Op::Int(Int::Min(sign), _) => lane.limits(sign).1,
        Op::Int(Int::Max(sign), _) => lane.limits(sign).0,
        Op::Logic(Logic::And, Ty::I32 | Ty::I64 | Ty::V128) => -1,
        _ => 0,
    };
    number as u64 & lane.ones()
}
