//! Runs a function without loops or effects, in one case.

use super::cases::{Case, Word};
use super::formula::apply;
use crate::ir::code::{BlockKind, Depth, Kind};
use crate::ir::concrete::float_bits;
use crate::ir::semantics::Domain;
use crate::ir::{Code, Conversion, Effect, Float, Int, Op, Relation, Shape, Sign, Ty};

type Typed = (Ty, Word);

/// An open block: the height of the stack below it, and how many results it has.
#[derive(Clone, Copy)]
struct Frame {
    height: usize,
    results: usize,
}

/// The one result, unless the function may trap, or does anything but compute on scalars.
pub fn run(case: &Case, code: &Code, arguments: &[Word]) -> Option<Typed> {
    let initial = |(index, ty): (usize, &Option<Ty>)| {
        let ty = ty.filter(|&ty| ty != Ty::V128)?;
        Some((ty, arguments.get(index).copied().unwrap_or_else(|| case.constant(0, ty.bits()))))
    };
    let mut locals: Vec<Typed> = code.locals.iter().enumerate().map(initial).collect::<Option<_>>()?;
    let (mut stack, mut frames) = (Vec::<Typed>::new(), vec![Frame { height: 0, results: code.results }]);
    let mut kinds = code.instrs[1..].iter().map(|instr| instr.kind);
    while let Some(kind) = kinds.next() {
        let mut target = None;
        match kind {
            Kind::Get(local) => stack.push(locals[local.index()]),
            Kind::Set(local) => locals[local.index()] = stack.pop()?,
            Kind::Tee(local) => locals[local.index()] = *stack.last()?,
            Kind::Drop => _ = stack.pop()?,
            Kind::Select => {
                let (condition, otherwise) = (stack.pop()?, stack.pop()?);
                if !case.is_true(condition.1) {
                    *stack.last_mut()? = otherwise;
                }
            }
            Kind::Op(op) => {
                let args: Vec<_> = stack.drain(stack.len().checked_sub(op.arity())?..).map(|(_, word)| word).collect();
                stack.push(is_harmless(case, op, &args).then(|| (op.result(), apply(case, op, &args)))?);
            }
            Kind::Begin(block @ (BlockKind::Block | BlockKind::If), arity) if arity.inputs == 0 => {
                let is_skipped = block == BlockKind::If && !case.is_true(stack.pop()?.1);
                if !is_skipped || skip_arm(&mut kinds)? == Kind::Else {
                    frames.push(Frame { height: stack.len(), results: arity.outputs as usize });
                }
            }
            Kind::End => _ = frames.pop()?,
            Kind::Else => target = Some(Depth(0)),
            Kind::Br(depth) => target = Some(depth),
            Kind::BrIf(depth) => target = case.is_true(stack.pop()?.1).then_some(depth),
            Kind::Opaque(Effect::Exit, arity) if arity.inputs == 1 => break,
            _ => return None,
        }
        if let Some(Depth(depth)) = target {
            let Frame { height, results } = frames.drain(frames.len().checked_sub(depth as usize + 1)?..).next()?;
            stack.drain(height..stack.len().checked_sub(results)?);
            for _ in 0..=depth {
                while skip_arm(&mut kinds)? == Kind::Else {}
            }
        }
    }
    stack.pop().filter(|_| code.results == 1)
}

/// Passes over the rest of an arm, and gives the `else` or `end` that closes it.
fn skip_arm(kinds: &mut impl Iterator<Item = Kind>) -> Option<Kind> {
    let mut depth = 0;
    kinds.find(|kind| {
        depth += i32::from(matches!(kind, Kind::Begin(..))) - i32::from(*kind == Kind::End);
        depth < 0 || depth == 0 && *kind == Kind::Else
    })
}

fn is_harmless(case: &Case, op: Op, args: &[Word]) -> bool {
    match op {
        Op::Convert(Conversion::Trunc(Sign::Signed), to, from) => {
            let (shape, limit) = (Shape::Scalar(from), to.lane().sign_bit() as f64);
            let [limit, least] =
                [limit, -limit].map(|number| case.constant(float_bits(from, number).into(), from.bits()));
            let magnitude = apply(case, Op::Float(Float::Abs, shape), args);
            args[0] == least || case.is_true(apply(case, Op::FloatCompare(Relation::Lt, shape), &[magnitude, limit]))
        }
        Op::Convert(Conversion::Trunc(_), ..) | Op::Int(Int::Div(_) | Int::Rem(_), _) => false,
        _ => !op.is_simd(),
    }
}
