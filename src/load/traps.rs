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
        Op::Int(kind @ (Int::Div(_) | Int::Rem(_)), shape) => match graph.constant(args[1]) {
            Some(divisor) => divisor == 0 || divisor == shape.ty().all_bits(),
            None => kind == Int::Div(Sign::Signed) || !is_nonzero(graph, args[1], guard),
        },
        Op::Convert(Conversion::Trunc(sign), to, from) => {
            let fits = |float, guard| Bounds::of(graph, float, guard, 0).fit(to.lane(), sign);
            let is_selected_to_fit = match graph[args[0]].args[..] {
                [float, other, condition] if graph[args[0]].op() == Some(Op::Select(from.scalar())) => {
                    let other = graph.constant(other).map(|bits| float_value(from, bits as u64));
                    other.is_some_and(|other| Bounds::around(other).fit(to.lane(), sign))
                        && fits(float, Guard { condition, holds: true })
                }
                _ => false,
            };
            !is_selected_to_fit && !guard.is_some_and(|guard| fits(args[0], guard))
        }
        _ => false,
    }
}

/// Whether the two are one value. Compilers may extract a lane again instead of keeping it.
fn is_same(graph: &Graph, a: Value, b: Value) -> bool {
    let (first, second) = (&graph[a], &graph[b]);
    a == b || matches!(first.op(), Some(Op::Extract(..))) && first.kind == second.kind && first.args == second.args
}

fn is_nonzero(graph: &Graph, integer: Value, guard: Option<Guard>) -> bool {
    let node = &graph[integer];
    let sets_a_bit = matches!(node.op(), Some(Op::Logic(Logic::Or, _)))
        && node.args.iter().any(|&arg| graph.constant(arg).is_some_and(|bits| bits != 0));
    sets_a_bit
        || guard.is_some_and(|Guard { condition, holds }| match graph[condition].op() {
            Some(Op::IsZero(_)) if !holds => is_same(graph, graph[condition].args[0], integer),
            _ => holds && is_same(graph, condition, integer),
        })
}

/// Strict bounds on a float. Any finite bound comes from a comparison, and so also rules out NaN.
struct Bounds {
    above: f64,
    below: f64,
}

impl Bounds {
    const NONE: Bounds = Bounds { above: f64::NEG_INFINITY, below: f64::INFINITY };
    const DEEPEST_CONDITION: u32 = 4;

    fn around(number: f64) -> Bounds {
        Bounds { above: number.next_down(), below: number.next_up() }
    }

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
                let is_magnitude =
                    compared.op() == Some(Op::Float(Float::Abs, shape)) && is_same(graph, compared.args[0], float);
                let is_itself = is_same(graph, node.args[0], float);
                match relation {
                    Relation::Lt if is_magnitude => Bounds { above: -limit, below: limit },
                    Relation::Lt if is_itself => Bounds { below: limit, ..Bounds::NONE },
                    Relation::Gt if is_itself => Bounds { above: limit, ..Bounds::NONE },
                    Relation::Ge if is_itself => Bounds { above: limit.next_down(), ..Bounds::NONE },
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
