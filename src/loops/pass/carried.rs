//! The locals that a loop carries, in its copy.

use super::{Outline, Plan, Reduction};
use crate::analysis::{Byte, Facts};
use crate::engine::context::Expr;
use crate::ir::{Int, Lane, NodeKind, Op, Relation, Shape, Sign, Site, Ty, Value, low_bits};
use crate::loops::draft::Action;
use crate::loops::legality::{Carried, Role, addends};
use crate::loops::refusal::Refusal;
use crate::loops::skeleton::HEADER;
use crate::loops::subject::Subject;
use crate::loops::terms::Terms;
use crate::loops::trace::{Fill, Path, Trace};

/// A carried local in the copy.
pub struct State<'a> {
    pub carried: &'a Carried,
    start: Value,
    /// Its value before a pass, if it has a phi or a lane of one.
    current: Value,
    iterations: usize,
}

impl<'a> State<'a> {
    pub fn all(
        subject: &Subject,
        terms: &mut Terms,
        carried: &'a [Carried],
        plan: Plan,
        outline: &mut Outline,
    ) -> Vec<State<'a>> {
        let iterations = plan.width.iterations;
        let mut channels: Vec<(Op, Value, usize)> = Vec::new();
        let state = |carried: &'a Carried| {
            let Carried { local, unknown, facts, role } = *carried;
            let start = match plan.follows_copy && !subject.reenters {
                true => terms.fresh_input(local, terms.ty(unknown), facts),
                false => subject.input(terms, local),
            };
            let current = match role {
                Role::Induction { shape, step } => {
                    let per_pass = multiple(terms, shape, step, iterations);
                    terms.induction(start, per_pass, shape, aligned(terms, start, per_pass).unwrap_or(facts))
                }
                Role::Settled(value) => {
                    outline.exits.push(terms.compare(Relation::Ne, Sign::Signed, start, value));
                    value
                }
                Role::Reduction(op) => {
                    outline.reductions.push(Reduction { local, op, start, addends: Vec::new() });
                    unknown
                }
                Role::Channel(op) => channel(terms, &mut channels, op, start, outline),
                Role::Sequential => terms.carried(start, facts),
            };
            State { carried, start, current, iterations }
        };
        carried.iter().map(state).collect()
    }

    /// What it is before an `iteration` of the pass, unless that is whatever the last one left.
    pub fn before(&self, terms: &mut Terms, iteration: usize) -> Option<Value> {
        match self.carried.role {
            Role::Induction { shape, step } if iteration > 0 => {
                let moved = multiple(terms, shape, step, iteration);
                Some(terms.op(Op::Int(Int::Add, shape), &[self.current, moved]))
            }
            Role::Channel(_) | Role::Sequential if iteration > 0 => None,
            _ => Some(self.current),
        }
    }

    pub fn after(
        &self,
        trace: &mut Trace,
        iteration: usize,
        path: &Path,
        outline: &mut Outline,
    ) -> Result<(), Refusal> {
        let Carried { local, role, .. } = *self.carried;
        let next = trace.local(path, local);
        if let Some(reduction) = outline.reductions.iter_mut().find(|reduction| reduction.local == local) {
            let found = addends(trace.terms, next, self.current).filter(|found| found.0 == reduction.op);
            reduction.addends.extend(found.ok_or(Refusal::Recurrence)?.1);
        }
        // The role was found from one iteration, which cannot see what an earlier one has stored.
        let terms = &mut *trace.terms;
        let keeps_role = match (role, self.before(terms, iteration)) {
            (Role::Settled(value), _) => value == next,
            (Role::Induction { shape: Shape::Scalar(_), step }, Some(before)) => {
                terms.difference(next, before) == terms.sum(step)
            }
            (Role::Induction { .. }, _) => terms.lineage(next).loads == 0,
            _ => true,
        };
        if keeps_role { Ok(()) } else { Err(Refusal::Recurrence) }
    }

    /// Closes its phi, and sets the local once so many passes are `made`: from one of `pointers`, if it follows that.
    pub fn finish(
        &self,
        subject: &Subject,
        terms: &mut Terms,
        path: &Path,
        (made, epilogue): (Value, Site),
        pointers: &[Value],
        outline: &mut Outline,
    ) {
        let local = self.carried.local;
        let next = path.get(local).unwrap_or(self.current);
        let value = match self.carried.role {
            Role::Settled(_) | Role::Reduction(_) => return,
            Role::Induction { shape: shape @ Shape::Scalar(_), step }
                if let Some((pointer, distance)) = self.pointer(terms, shape, step, pointers) =>
            {
                let after = after_loop(terms, pointer, epilogue);
                terms.int_with(Int::Add, after, distance)
            }
            Role::Induction { shape, step } => {
                let made = terms.resized(made, if shape.lane() == Lane::I64 { Lane::I64 } else { Lane::I32 });
                let per_pass = multiple(terms, shape, step, self.iterations);
                let moved = match terms.graph.constant(per_pass).filter(|_| shape.is_vector()) {
                    Some(steps) => {
                        let moved = terms.times(made, shape.lane().signed(steps as u64));
                        terms.op(Op::Splat(shape.lane()), &[moved])
                    }
                    None => terms.product(made, per_pass),
                };
                terms.op(Op::Int(Int::Add, shape), &[self.start, moved])
            }
            Role::Sequential => {
                let next = reassociated(terms, next, self.current).unwrap_or(next);
                terms.graph[self.current].args.push(next);
                let total = terms.graph[next]
                    .is_vector()
                    .then(|| subject.surroundings.total(local, subject.region.sites.start));
                outline.totals.extend(total.flatten().map(|lane| (local, lane)));
                after_loop(terms, self.current, epilogue)
            }
            Role::Channel(_) => {
                let (extract, phi) = (terms.graph[self.current].kind, terms.graph[self.current].args[0]);
                let NodeKind::Op(extract @ Op::Extract(lane, _, index)) = extract else { return };
                let after = match outline.fills.iter().position(|fill| fill.operand == 1 && fill.reader == phi) {
                    Some(earlier) => outline.fills[earlier + 1].reader,
                    None => after_loop(terms, phi, epilogue),
                };
                [phi, after].into_iter().for_each(|reader| {
                    Fill::put(&mut outline.fills, reader, 1, (lane, index.into()), Byte::of(next, 0))
                });
                terms.op(extract, &[after])
            }
        };
        outline.steps.push((epilogue, Action::Set(local), value));
    }

    /// The pointer that it keeps a constant distance from. Going by that saves a register for its start.
    fn pointer(&self, terms: &mut Terms, shape: Shape, step: Value, pointers: &[Value]) -> Option<(Value, i64)> {
        let per_pass = multiple(terms, shape, step, self.iterations);
        pointers.iter().find_map(|&pointer| {
            let phi = &terms.graph[pointer];
            let (&[start, next], NodeKind::LoopPhi, HEADER) = (&phi.args[..], phi.kind, phi.site) else { return None };
            (terms.expr(next)? == Expr::new(Op::Int(Int::Add, shape), &[pointer, per_pass])).then_some(())?;
            Some((pointer, shape.lane().signed(terms.difference(self.start, start).exact()?)))
        })
    }
}

/// `next` with `current` folded in last, if it is a chain of one operation on integer lanes. The rules can then
/// combine the terms of a pass in narrower lanes.
fn reassociated(terms: &mut Terms, next: Value, current: Value) -> Option<Value> {
    let op = terms.expr(next)?.op;
    (op.result() == Ty::V128 && op.associative_family() == Some(op)).then_some(())?;
    let (mut link, mut operands) = (next, Vec::new());
    while link != current {
        let Expr { a, b, .. } = terms.expr(link).filter(|expr| expr.op == op)?;
        let is_link = |value: Value| value == current || terms.expr(value).is_some_and(|expr| expr.op == op);
        // The chain has a link from each iteration, so of two candidates it is the older.
        let (earlier, operand) = if is_link(a) && (!is_link(b) || a < b) { (a, b) } else { (b, a) };
        link = earlier;
        operands.push(operand);
    }
    let folded = operands.into_iter().rev().reduce(|a, b| terms.op(op, &[a, b]))?;
    Some(terms.op(op, &[folded, current]))
}

/// The low bits that are zero in every pass of a scalar induction.
fn aligned(terms: &Terms, start: Value, step: Value) -> Option<Facts> {
    let lane = terms.ty(start).integer_lane()?;
    let zeros = terms.facts(start).zeros.trailing_ones().min(terms.graph.constant(step)?.trailing_zeros());
    (zeros > 0).then(|| Facts::from_bits(low_bits(zeros.min(lane.bits() - 1)), 0, 0))
}

/// `step`, so many `times`.
fn multiple(terms: &mut Terms, shape: Shape, step: Value, times: usize) -> Value {
    match terms.graph.constant(step).filter(|_| shape.is_vector()) {
        Some(steps) => terms.constant(Ty::V128, shape.lane().splat((steps as u64).wrapping_mul(times as u64))),
        None => terms.times(step, times as i64),
    }
}

/// The next free lane of the vector phi for locals that are computed by `op`. It begins as `start`.
fn channel(
    terms: &mut Terms,
    channels: &mut Vec<(Op, Value, usize)>,
    op: Op,
    start: Value,
    outline: &mut Outline,
) -> Value {
    let lane = terms.lane(start);
    let open = channels.iter().position(|&(own, _, used)| own == op && used < lane.count()).unwrap_or_else(|| {
        let phi = terms.unknown(NodeKind::LoopPhi, Ty::V128, HEADER, Facts::NOTHING);
        terms.lineages[phi.index()].varies = true;
        channels.push((op, phi, 0));
        channels.len() - 1
    });
    let (_, phi, index) = channels[open];
    channels[open].2 += 1;
    Fill::put(&mut outline.fills, phi, 0, (lane, index), Byte::of(start, 0));
    terms.op(Op::extract(lane, Sign::Unsigned, index), &[phi])
}

/// What `phi` holds once the loop has ended or been left.
pub fn after_loop(terms: &mut Terms, phi: Value, epilogue: Site) -> Value {
    let after = terms.unknown(NodeKind::Phi, terms.ty(phi), epilogue, Facts::NOTHING);
    let args = [phi].into_iter().chain(terms.graph[phi].args.get(1).copied()).collect();
    terms.graph[after].args = args;
    after
}
