//! Which scalar operations may trap.

use crate::ir::concrete::float_value;
use crate::ir::{Conversion, Float, Graph, Int, Lane, Logic, Op, Relation, Sign, Value};

/// A condition, and whether it is known to hold or to fail.
#[derive(Clone, Copy)]
pub struct Guard {
    pub condition: Value,
    pub holds: bool,
}

pub fn may_trap(graph: &Graph, op: Op, args: &[Value], guard: Option<Guard>) -> bool {
    match op {
        Op::Int(Int::Div(_) | Int::Rem(_), shape) => {
            graph.constant(args[1]).is_none_or(|divisor| divisor == 0 || divisor == shape.ty().all_bits())
        }
        Op::Convert(Conversion::Trunc(sign), to, _) => {
            !guard.is_some_and(|guard| Bounds::of(graph, args[0], guard, 0).fit(to.lane(), sign))
        }
        _ => false,
    }
}

/// Strict bounds on a float. Any finite bound comes from a comparison, and so also rules out NaN.
struct Bounds {
    above: f64,
    below: f64,
}

impl Bounds {
    const NONE: Bounds = Bounds { above: f64::NEG_INFINITY, below: f64::INFINITY };
    const DEEPEST_CONDITION: u32 = 4;

    fn of(graph: &Graph, float: Value, guard: Guard, depth: u32) -> Bounds {
        let node = &graph[guard.condition];
        let part =
            |index: usize, holds| Bounds::of(graph, float, Guard { condition: node.args[index], holds }, depth + 1);
        match node.op().filter(|_| depth < Self::DEEPEST_CONDITION) {
            Some(Op::IsZero(Lane::I32)) => part(0, !guard.holds),
            Some(Op::Logic(Logic::And, _)) if guard.holds => {
                let (a, b) = (part(0, true), part(1, true));
                Bounds { above: a.above.max(b.above), below: a.below.min(b.below) }
            }
            Some(Op::FloatCompare(relation, shape)) if guard.holds => {
                let Some(limit) = graph.constant(node.args[1]) else { return Bounds::NONE };
                let limit = float_value(shape.lane(), limit as u64);
                let compared = &graph[node.args[0]];
                let is_magnitude = compared.op() == Some(Op::Float(Float::Abs, shape)) && compared.args[0] == float;
                match relation {
                    Relation::Lt if is_magnitude => Bounds { above: -limit, below: limit },
                    Relation::Lt if node.args[0] == float => Bounds { below: limit, ..Bounds::NONE },
                    Relation::Gt if node.args[0] == float => Bounds { above: limit, ..Bounds::NONE },
                    Relation::Ge if node.args[0] == float => Bounds { above: limit.next_down(), ..Bounds::NONE },
                    _ => Bounds::NONE,
                }
            }
            _ => Bounds::NONE,
        }
    }

    fn fit(&self, lane: Lane, sign: Sign) -> bool {
        let (least, greatest) = lane.limits(sign);
        self.above >= (least - 1) as f64 && self.below <= (greatest + 1) as f64
    }
}
