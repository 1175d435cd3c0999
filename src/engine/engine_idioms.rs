//! Spellings that an engine matches as a whole, and that the rules must therefore not take apart.

use super::context::Cx;
use crate::analysis::ladder::{Step, SumStep};
use crate::ir::code::Kind;
use crate::ir::{Float, Instr, Int, Lane, Op, Sign};

const PRODUCT: Op = Op::int(Int::Mul, Lane::I16);
const SUM: Op = Op::int(Int::AddSat(Sign::Signed), Lane::I16);

/// A step of a sum must stay one shuffle of its input, for V8 to see the ladder on arm64.
pub fn is_step_of_sum(cx: &Cx) -> bool {
    let reader = matches!(cx.graph[cx.root].op(), Some(Op::Shuffle(_))).then(|| cx.sole_reader(cx.root)).flatten();
    let Some((reader, step)) = reader.and_then(|reader| Some((reader, Step::of(cx.graph, reader)?))) else {
        return false;
    };
    let folds_floats =
        matches!(step.op, Op::Float(Float::Add, _)) && cx.demanded.count_ones() <= 64 && step.moves_down(cx.demanded);
    step.shuffle == cx.root && (folds_floats || SumStep::of(cx.graph, &cx.demand, reader).is_some())
}

/// SpiderMonkey makes one `pmaddubsw` of add_sat(even(a) * even(b), odd(a) * odd(b)), as emscripten
/// spells it: with shifts, and with a mask that stands in the loop.
pub fn is_in_byte_dot_product(cx: &Cx) -> bool {
    let picks_bytes = |value| matches!(cx.graph[value].op(), Some(Op::Const(..) | Op::AND | Op::Shift(..)));
    let reader = |&value: &_| cx.demand.first_reader(cx.graph, value);
    let product = std::iter::successors(Some(cx.root), reader).take(3).find(|&value| !picks_bytes(value));
    let sum =
        product.filter(|&product| product != cx.root && cx.is(product, PRODUCT).is_some()).as_ref().and_then(reader);
    sum.is_some_and(|sum| cx.is(sum, SUM).is_some())
}

/// Whether a loop may have that idiom. Its mask must have one use, so the loop must not be unrolled.
pub fn may_have_byte_dot_product(instrs: &[Instr]) -> bool {
    [Op::AND, PRODUCT, SUM].iter().all(|&op| instrs.iter().any(|instr| instr.kind == Kind::Op(op)))
}
