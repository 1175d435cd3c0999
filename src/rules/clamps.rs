//! Clamps that are spelled with masks: as a test for being in range, such as `x & ~255 ? ~x >> 31 : x`,
//! or as tests of a float around its conversion, as Rust's `x as u8` is. The masks and the lanes may
//! have been narrowed apart, and many are clamps only in the bytes that are read.
//!
//! Whatever the spelling, each lane is evaluated for the numbers below, in and above the range.

use smallvec::SmallVec;

use crate::analysis::bytes::demanded_bytes;
use crate::analysis::transfer::result_facts;
use crate::analysis::{Byte, Facts, Known, Range};
use crate::engine::context::{Cx, Expr};
use crate::engine::gather::gather;
use crate::ir::concrete::{evaluate, float_bits, float_value};
use crate::ir::{Conversion, Int, Lane, NodeKind, Op, Relation, Shape, Sign, Value};

/// How many operations deep the logic is followed, and from there the arithmetic.
const DEEPEST: u32 = 4;

/// The lane that is clamped.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Input {
    vector: Value,
    lane: Lane,
    index: usize,
    /// What it is truncated from, if that is what the masks test.
    truncated: Option<Truncated>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Truncated {
    float: Value,
    lane: Lane,
    sign: Sign,
}

/// masks(x) ? limits : x = min(max(x, least), greatest)
pub fn clamp_by_masks(cx: &mut Cx) -> Option<Value> {
    let mut goal = demanded_bytes(cx.root, cx.demanded).map(|byte| cx.tracer().canonical(byte));
    let (mut lanes, mut bounds) = (Vec::new(), None);
    let mut open = (0..16).filter(|&at| goal[at].source().is_some()).peekable();
    while let Some(first) = open.next() {
        let input = input_of(cx, goal[first])?;
        let follows = |within: &usize| {
            let is_next = |&at: &usize| at == first + within && leaves(cx, goal[at]).contains(&input.byte(cx, *within));
            open.next_if(is_next).is_some()
        };
        let bytes = first..first + 1 + (1..input.lane.bytes()).take_while(follows).count();
        let own = input.bounds(cx, &goal[bytes.clone()])?;
        (*bounds.get_or_insert(own) == own).then_some(())?;
        lanes.push((input, bytes));
    }
    for (input, bytes) in lanes {
        let clamped = input.clamped(cx, bounds?);
        for (within, at) in bytes.enumerate() {
            goal[at] = cx.tracer().canonical(Byte::of(clamped, input.index * input.lane.bytes() + within));
        }
    }
    bounds.and_then(|_| gather(cx, &goal, cx.demanded))
}

/// The operation that makes `byte`, and the bytes that it reads, if it is logic with a mask.
fn logic(cx: &Cx, byte: Byte) -> Option<(Op, SmallVec<Byte, 3>)> {
    let (node, at) = byte.place()?;
    let is_logic = |op: &Op| op.is_simd() && matches!(op, Op::Logic(..) | Op::Not | Op::Bitselect);
    let op = cx.graph[node].op().filter(is_logic)?;
    let operands: SmallVec<_, 3> = cx.graph[node].args.iter().map(|&arg| cx.origin(Byte::of(arg, at))).collect();
    let has_mask = operands.iter().any(|operand| matches!(operand, Byte::SignOf(..)));
    has_mask.then(|| (op, operands.into_iter().map(|operand| byte.redirected(operand)).collect()))
}

/// The operation that makes `byte`, and the bytes that it chooses from, if it is a limit by a constant.
fn limit(cx: &Cx, byte: Byte) -> Option<(Expr, [Byte; 2])> {
    let (node, at) = byte.place()?;
    let is_limit = |expr: &Expr| {
        matches!(expr.op, Op::Int(Int::Min(_) | Int::Max(_), Shape::Vector(_))) && cx.constant(expr.b).is_some()
    };
    let expr = cx.orders(node).find(is_limit)?;
    Some((expr, [expr.a, expr.b].map(|arg| cx.tracer().canonical(byte.redirected(cx.origin(Byte::of(arg, at)))))))
}

/// The bytes that logic with masks makes `byte` from, with and without the last limit on each.
fn leaves(cx: &Cx, byte: Byte) -> SmallVec<Byte, 8> {
    let (mut leaves, mut pending) = (SmallVec::new(), SmallVec::<_, 8>::from([(byte, DEEPEST)]));
    while let Some((byte, depth)) = pending.pop() {
        match logic(cx, byte).filter(|_| depth > 0) {
            Some((_, operands)) => pending.extend(operands.into_iter().map(|operand| (operand, depth - 1))),
            None => leaves.extend([byte].into_iter().chain(limit(cx, byte).map(|(_, [unlimited, _])| unlimited))),
        }
    }
    leaves
}

/// The lane whose lowest byte `byte` may be, by masks that compare that lane with a constant.
fn input_of(cx: &Cx, byte: Byte) -> Option<Input> {
    let leaves = leaves(cx, byte);
    let kept = leaves.iter().find_map(|leaf| leaf.source().filter(|_| matches!(leaf, Byte::Of(..))))?;
    let is_kept = |input: &Input| leaves.contains(&input.byte(cx, 0));
    // Where one side is a minimum, the mask is for the other.
    let limited = leaves.iter().find_map(|&leaf| {
        let (Expr { op: Op::Int(_, shape), a: vector, .. }, _) = limit(cx, leaf)? else { return None };
        let (lane, (_, at)) = (shape.lane(), leaf.place()?);
        Some(Input { vector, lane, index: at / lane.bytes(), truncated: None }).filter(is_kept)
    });
    let tested = leaves.iter().find_map(|leaf| {
        let (mask, at) = leaf.place()?;
        let test = cx.orders(mask).find(|test| cx.constant(test.b).is_some())?;
        match (test.op, cx.expr(kept)) {
            (Op::Compare(_, _, Shape::Vector(lane)), _) => {
                let operand = |&value: &Value| {
                    cx.orders(value).find(|step| {
                        step.op.operand(0) == test.op.operand(0)
                            && step.op.arity() == 2
                            && cx.constant(step.b).is_some()
                    })
                };
                let chain = std::iter::successors(Some(test.a), |value| Some(operand(value)?.a)).take(3);
                chain.map(|vector| Input { vector, lane, index: at / lane.bytes(), truncated: None }).find(is_kept)
            }
            (
                Op::FloatCompare(_, Shape::Vector(lane)),
                Some(Expr { op: Op::Convert(Conversion::TruncSat(sign), Shape::Vector(to), from), a, .. }),
            ) if (a, from) == (test.a, lane) => {
                let truncated = Some(Truncated { float: a, lane, sign });
                Some(Input { vector: kept, lane: to, index: at / lane.bytes(), truncated }).filter(is_kept)
            }
            _ => None,
        }
    });
    tested.or(limited.filter(|_| logic(cx, byte).is_some()))
}

/// The constant by which each lane of `sum` is more than that of `value`.
fn added(cx: &Cx, sum: Value, value: Value, lane: Lane) -> Option<i128> {
    let sum = cx.orders(sum).find(|sum| sum.op == Op::int(Int::Add, lane) && sum.a == value)?;
    Some(lane.number(cx.splat_of(sum.b, lane)?, Sign::Signed))
}

impl Input {
    fn byte(&self, cx: &Cx, within: usize) -> Byte {
        cx.origin(Byte::of(self.vector, self.index * self.lane.bytes() + within))
    }

    /// The range that `bytes` clamp it to, if they do.
    fn bounds(&self, cx: &Cx, bytes: &[Byte]) -> Option<Range> {
        let size = Lane::of_bytes(bytes.len().next_power_of_two()).filter(|_| self.lane != Lane::I64)?;
        let all = cx.facts(self.vector).lane(self.lane, self.index).range(Sign::Signed);
        let extremes = match self.truncated {
            Some(_) => [f64::NEG_INFINITY, f64::INFINITY],
            None => [all.min as f64, all.max as f64],
        };
        let [least, greatest] = extremes.map(|extreme| {
            let case = Case { cx, input: self, ends: [extreme; 2] };
            bytes.iter().rev().try_fold(0, |bits, &byte| match case.byte(byte, DEEPEST) {
                Byte::Const(low) => Some(bits << 8 | u64::from(low)),
                _ => None,
            })
        });
        let (least, greatest) = (least?, greatest?);
        let readings = Sign::BOTH.map(|sign| Range::new(size.number(least, sign), size.number(greatest, sign)));
        let may_be_negative = self.truncated.is_none_or(|truncated| truncated.sign == Sign::Signed);
        readings.into_iter().find(|&bounds| {
            bounds.min < bounds.max
                && bounds.fits(self.lane, Sign::Signed)
                && (may_be_negative || bounds.min >= 0)
                && self.cases(extremes, bounds).all(|ends| Case { cx, input: self, ends }.clamps(bytes, bounds))
        })
    }

    /// All numbers between `extremes`, cut wherever a test for `bounds` may change its outcome.
    fn cases(&self, extremes: [f64; 2], bounds: Range) -> impl Iterator<Item = [f64; 2]> {
        let float = self.truncated.map(|truncated| truncated.lane);
        let next = move |number: f64| match float {
            None => number + 1.0,
            Some(Lane::F32) => (number as f32).next_up().into(),
            Some(_) => number.next_up(),
        };
        let nearest = move |number: f64| float.map_or(number, |lane| float_value(lane, float_bits(lane, number)));
        let cuts = [bounds.min - 1, bounds.min, bounds.max, bounds.max + 1].map(|cut| nearest(cut as f64));
        let starts = [extremes[0], next(cuts[0]), next(cuts[1]), next(cuts[2]), next(cuts[3])];
        let before = cuts.map(|cut| -next(-cut));
        let between = starts.into_iter().zip(before.into_iter().chain([extremes[1]])).map(|(min, max)| [min, max]);
        let possible =
            between.chain(cuts.map(|cut| [cut; 2])).map(move |[min, max]| [min.max(extremes[0]), max.min(extremes[1])]);
        possible.filter(|[min, max]| min <= max).chain(float.map(|_| [f64::NAN; 2]))
    }

    fn clamped(&self, cx: &mut Cx, bounds: Range) -> Value {
        let signed = self.truncated.map_or(self.vector, |Truncated { float, lane, .. }| {
            cx.add(Op::Convert(Conversion::TruncSat(Sign::Signed), Shape::Vector(self.lane), lane), &[float])
        });
        let raised = cx.int_with(Int::Max(Sign::Signed), self.lane, signed, bounds.min as u64);
        cx.int_with(Int::Min(Sign::Signed), self.lane, raised, bounds.max as u64)
    }
}

/// The assumption that the input, or the float that it is truncated from, lies between two ends.
struct Case<'a, 'b> {
    cx: &'a Cx<'b>,
    input: &'a Input,
    ends: [f64; 2],
}

impl Case<'_, '_> {
    fn numbers(&self) -> Range {
        let sign = self.input.truncated.map_or(Sign::Signed, |truncated| truncated.sign);
        Range::new(self.ends[0] as i128, self.ends[1] as i128).clamped(Range::of(self.input.lane, sign))
    }

    fn clamps(&self, bytes: &[Byte], bounds: Range) -> bool {
        let (numbers, clamped) = (self.numbers(), self.numbers().clamped(bounds));
        bytes.iter().enumerate().all(|(within, &byte)| match (self.byte(byte, DEEPEST), clamped.exact()) {
            (found, Some(number)) => found == Byte::Const((number >> (8 * within)) as u8),
            (found, None) => clamped == numbers && found == self.byte(self.input.byte(self.cx, within), 0),
        })
    }

    /// A constant, or a byte that `byte` equals in this case.
    fn byte(&self, byte: Byte, depth: u32) -> Byte {
        let (cx, Input { vector, lane, index, .. }) = (self.cx, *self.input);
        let Some((node, at)) = byte.place() else { return byte };
        let own =
            |within: usize| [self.input.byte(cx, within), cx.tracer().canonical(self.input.byte(cx, within).sign())];
        let (node, within) = match (0..lane.bytes()).find(|&within| own(within).contains(&byte)) {
            Some(within) => (vector, within),
            None if let Some((op, operands)) = logic(cx, byte).filter(|_| depth > 0) => {
                let operands: SmallVec<_, 3> = operands.iter().map(|&byte| self.byte(byte, depth - 1)).collect();
                return simplified(op, &operands).unwrap_or(byte);
            }
            None if let Some(holds) = self.float_test(node, at) => return Byte::Const(if holds { 0xff } else { 0 }),
            None if at / lane.bytes() == index
                && depth > 0
                && let Some(chosen) = self.within_limit(byte) =>
            {
                return self.byte(chosen, depth - 1);
            }
            None if at / lane.bytes() == index => (node, at % lane.bytes()),
            None => return byte,
        };
        let known = self.known(node, DEEPEST);
        let [zeros, ones] = [known.zeros, known.ones].map(|bits| (bits >> (8 * within)) as u8);
        let needed = if matches!(byte, Byte::SignOf(..)) { 0x80 } else { 0xff };
        if (zeros | ones) & needed == needed { byte.redirected(Byte::Const(ones)) } else { byte }
    }

    /// The byte that `byte` is, if it is of a limit on the input's lane and this case decides that.
    fn within_limit(&self, byte: Byte) -> Option<Byte> {
        let (Expr { op, a, b, .. }, [unlimited, constant]) = limit(self.cx, byte)?;
        let Op::Int(kind @ (Int::Min(sign) | Int::Max(sign)), shape) = op else { return None };
        (shape == Shape::Vector(self.input.lane)).then_some(())?;
        let [x, bound] = [a, b].map(|operand| self.known(operand, DEEPEST).range(sign));
        let is_kept = x.compared(if kind == Int::Min(sign) { Relation::Le } else { Relation::Ge }, bound)?;
        Some(if is_kept { unlimited } else { constant })
    }

    /// Whether the mask is set at byte `at`, if it compares the float and this case decides that.
    fn float_test(&self, mask: Value, at: usize) -> Option<bool> {
        let Truncated { float, lane, .. } = self.input.truncated?;
        let test = self.cx.orders(mask).find(|test| test.a == float && at / lane.bytes() == self.input.index)?;
        let Op::FloatCompare(relation, shape) = test.op else { return None };
        let limit = match shape == Shape::Vector(lane) {
            true if test.b == float => None,
            true => Some(self.cx.splat_of(test.b, lane).filter(|_| !relation.is_equality())?),
            false => return None,
        };
        // An order holds of all numbers between two that it holds of.
        let [low, high] = self.ends.map(|end| {
            let end = float_bits(lane, end);
            evaluate(Op::FloatCompare(relation, Shape::Scalar(lane)), &[end.into(), limit.unwrap_or(end).into()]) == 1
        });
        (low == high).then_some(low)
    }

    /// What holds of the input's lane of `value`.
    fn known(&self, value: Value, depth: u32) -> Known {
        let (cx, Input { vector, lane, index, .. }) = (self.cx, *self.input);
        let (shape, always) = (Shape::Vector(lane), cx.facts(value).lane(lane, index));
        if value == vector {
            return Known::from_range(lane, self.numbers());
        }
        // Compilers move the last addition past the test.
        let before = added(cx, vector, value, lane).map(|added| self.numbers().map(|number| number - added));
        if let Some(before) = before.filter(|before| before.fits(lane, Sign::Signed)) {
            return Known::from_range(lane, before);
        }
        let Some(Expr { op, a, b, .. }) = cx.expr(value).filter(|expr| depth > 0 && expr.op.result() == shape.ty())
        else {
            return always;
        };
        let range = |operand, sign| self.known(operand, depth - 1).range(sign);
        match op {
            Op::Compare(relation, sign, own) if own == shape => {
                let decide = |sign| range(a, sign).compared(relation, range(b, sign));
                let holds = decide(sign)
                    .or_else(|| matches!(relation, Relation::Eq | Relation::Ne).then(|| decide(sign.other()))?);
                holds
                    .map_or(always, |holds| Known::from_range(lane, Range::new(-i128::from(holds), -i128::from(holds))))
            }
            // Clearing the low bits keeps the order.
            Op::AND
                if let Some(high) =
                    cx.splat_of(b, lane).filter(|bits| (!bits & lane.ones()).wrapping_add(1).is_power_of_two()) =>
            {
                Known::from_range(lane, range(a, Sign::Unsigned).map(|number| number & i128::from(high)))
            }
            Op::Int(_, own) | Op::Shift(_, own) if own != shape => always,
            Op::Int(..) | Op::Shift(..) | Op::Logic(..) | Op::Not => {
                let facts = |&arg: &Value| match cx.graph[arg].is_vector() {
                    true => Facts::from_lanes(shape, true, |_| self.known(arg, depth - 1)),
                    false => *cx.facts(arg),
                };
                let args: SmallVec<_, 2> = cx.graph[value].args.iter().map(facts).collect();
                result_facts(&NodeKind::Op(op), &SmallVec::<_, 2>::from_iter(&args)).lane(lane, 0)
            }
            _ => always,
        }
    }
}

/// The constant or the operand that a bitwise `op` gives, whatever its other operands are.
fn simplified(op: Op, operands: &[Byte]) -> Option<Byte> {
    // Each byte of these stands for one row of a truth table.
    const UNKNOWNS: [u64; 3] = [0xff00_ff00_ff00_ff00, 0xffff_0000_ffff_0000, 0xffff_ffff_0000_0000];
    let rows = |byte: &Byte| match byte {
        Byte::Const(bits) => Lane::I8.splat((*bits).into()),
        _ => Lane::I64.splat(UNKNOWNS[operands.iter().take_while(|&other| other != byte).count()]),
    };
    let result = evaluate(op, &operands.iter().map(rows).collect::<SmallVec<_, 3>>());
    operands.iter().copied().chain([Byte::Const(result as u8)]).find(|byte| rows(byte) == result)
}
