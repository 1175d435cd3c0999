//! Known bits, sign bits and ranges: what follows for a result from the facts of its operands.

use super::facts::Facts;
use super::known::{Known, Range};
use super::moves::{self, Move, Source};
use crate::ir::{Conversion, Float, Int, Lane, LoadKind, Logic, NodeKind, Op, Shape, Shift, Sign, Ty};

/// Operands that are one value should be one reference.
pub fn result_facts(kind: &NodeKind, args: &[&Facts]) -> Facts {
    match *kind {
        _ if is_unknowable(kind, args) => Facts::NOTHING,
        NodeKind::Op(op) => op_facts(op, args),
        NodeKind::Load(load) => moved(load.kind.result(), args, |byte| moves::loaded(load.kind, byte)),
        NodeKind::Diamond => args[0].either(args[1]),
        NodeKind::Phi => args.iter().map(|&&facts| facts).reduce(|a, b| a.either(&b)).unwrap_or_default(),
        NodeKind::LoopPhi | NodeKind::Store(_) | NodeKind::Effect(_) | NodeKind::Opaque => Facts::NOTHING,
    }
}

/// A quick look at the most common nodes of which nothing follows.
fn is_unknowable(kind: &NodeKind, args: &[&Facts]) -> bool {
    let is_unknown = |facts: &&Facts| **facts == Facts::NOTHING;
    match kind {
        NodeKind::Op(Op::Int(Int::Add | Int::Sub, _)) => args.iter().any(is_unknown),
        NodeKind::Op(Op::Int(Int::Mul, _) | Op::Shuffle(_) | Op::Replace(..)) => args.iter().all(is_unknown),
        NodeKind::Load(load) if matches!(load.kind, LoadKind::Lane(..)) => is_unknown(&args[1]),
        NodeKind::Load(load) => load.kind.bytes() == load.kind.result().bytes(),
        _ => false,
    }
}

fn op_facts(op: Op, args: &[&Facts]) -> Facts {
    let lanes = |shape: Shape, from: Lane, each: &dyn Fn(usize) -> Known| {
        let vectors = args.iter().enumerate().filter(|&(index, _)| op.operand(index) == Ty::V128);
        Facts::from_lanes(shape, vectors.into_iter().all(|(_, facts)| facts.is_uniform(from)), each)
    };
    let ranges = |to: Lane, from: Lane, each: &dyn Fn(usize) -> Range| {
        lanes(Shape::Vector(to), from, &|index| Known::from_range(to, each(index)))
    };
    let range = |arg: usize, lane: Lane, index: usize, sign: Sign| args[arg].lane(lane, index).range(sign);
    let small = |max: i128| {
        Facts::from_lanes(Shape::Scalar(Lane::I32), true, |_| Known::from_range(Lane::I32, Range::new(0, max)))
    };
    match op {
        Op::Const(ty, bytes) => Facts::constant(ty, u128::from_le_bytes(bytes)),
        Op::Int(kind, shape) => {
            let lane = shape.lane();
            lanes(shape, lane, &|i| integer(kind, args[0].lane(lane, i), args[args.len() - 1].lane(lane, i)))
        }
        Op::Float(Float::Abs, shape) => {
            Facts::from_bits(shape.lane().splat(shape.lane().sign_bit()) & shape.ty().all_bits(), 0, 0)
        }
        Op::Logic(kind, ty) => logic(kind, ty, args[0], args[1]),
        Op::Not => inverted(args[0]),
        Op::Bitselect => {
            let and = |a, b| logic(Logic::And, Ty::V128, a, b);
            let chosen = logic(Logic::Or, Ty::V128, &and(args[0], args[2]), &and(args[1], &inverted(args[2])));
            let either = args[0].either(args[1]);
            let interval = either.interval.filter(|interval| args[2].is_mask(interval.lane, !0));
            Facts {
                interval,
                ..Facts::from_bits(chosen.zeros | either.zeros, chosen.ones | either.ones, chosen.repeats)
            }
        }
        Op::Select(_) => args[0].either(args[1]),
        Op::Shift(kind, shape) => {
            let lane = shape.lane();
            let count = args[1].exactly((lane.bits() - 1).into()).map(|count| count as u32);
            let mut facts = lanes(shape, lane, &|i| shift(kind, args[0].lane(lane, i), count));
            let inner = !lane.splat(1) & shape.ty().all_bits();
            facts.repeats |= inner
                & match (kind, count) {
                    (Shift::Left, Some(count)) => lane.shifted_up(args[0].repeats & inner, count),
                    (Shift::Right(_), Some(count)) => lane.shifted_down(args[0].repeats, count),
                    _ => 0,
                };
            facts
        }
        Op::Compare(_, _, Shape::Vector(lane)) | Op::FloatCompare(_, Shape::Vector(lane)) => Facts::mask(lane),
        Op::Compare(..) | Op::FloatCompare(..) | Op::IsZero(_) | Op::AnyTrue | Op::AllTrue(_) => small(1),
        Op::Bitmask(lane) => small((1 << lane.count()) - 1),
        Op::Extend(to, half, sign) => {
            let from = to.halved();
            let interval = ranges(to, from, &|i| range(0, from, half.first_lane(from) + i, sign)).interval;
            Facts { interval, ..moved_by(op, args) }
        }
        Op::Splat(lane) => {
            let whole = args[0].lane(lane.scalar().lane().unwrap_or(lane), 0).tightest();
            Facts { interval: ranges(lane.integer(), lane, &|_| whole).interval, ..moved_by(op, args) }
        }
        Op::Extract(lane, sign, index) => {
            let to = lane.scalar().lane().unwrap_or(lane).integer();
            let known = args[0].lane(lane, index.into());
            let bounds = if to == lane.integer() { known.tightest() } else { known.range(sign) };
            let bits = moved_by(op, args);
            Facts::from_lanes(Shape::Scalar(to), true, |_| bits.lane(to, 0).within(bounds))
        }
        Op::Shuffle(_) | Op::Replace(..) => moved_by(op, args),
        Op::Convert(Conversion::Bits(_) | Conversion::SignExtendInPlace, ..) => moved_by(op, args),
        Op::Convert(_, Shape::Vector(to), from) if to.bytes() < from.bytes() => Facts::from_bits(!0 << 64, 0, 0),
        Op::Swizzle => match args[1].exactly(!0) {
            Some(indices) => moved(Ty::V128, args, |byte| moves::swizzled(indices, byte)),
            None => Facts::NOTHING,
        },
        Op::ExtMul(to, half, sign) => ranges(to, to.halved(), &|i| {
            let factor = |arg| range(arg, to.halved(), half.first_lane(to.halved()) + i, sign);
            factor(0).times(factor(1))
        }),
        Op::AddPairs(to, sign) => ranges(to, to.halved(), &|i| {
            range(0, to.halved(), 2 * i, sign).plus(range(0, to.halved(), 2 * i + 1, sign))
        }),
        Op::Dot => ranges(Lane::I32, Lane::I16, &|i| {
            let product =
                |index| range(0, Lane::I16, index, Sign::Signed).times(range(1, Lane::I16, index, Sign::Signed));
            product(2 * i).plus(product(2 * i + 1))
        }),
        Op::Narrow(to, sign) => {
            let from = to.doubled();
            let uniform = args[0] == args[1] && args[0].is_uniform(from);
            let clamped = Facts::from_lanes(Shape::Vector(to), uniform, |i| {
                let input = range(i / from.count(), from, i % from.count(), Sign::Signed);
                Known::from_range(to, input.clamped(Range::of(to, sign)))
            });
            let unknown = |byte| Move::Copy(Source::Memory, byte as u8);
            let kept =
                moved(Ty::V128, args, |byte| moves::narrowed(to, sign, args[byte / 8], byte).unwrap_or(unknown(byte)));
            Facts {
                interval: clamped.interval,
                ..Facts::from_bits(clamped.zeros | kept.zeros, clamped.ones | kept.ones, clamped.repeats | kept.repeats)
            }
        }
        Op::Float(..) | Op::Convert(..) => Facts::NOTHING,
    }
}

fn inverted(facts: &Facts) -> Facts {
    Facts::from_bits(facts.ones, facts.zeros, facts.repeats)
}

fn logic(kind: Logic, ty: Ty, a: &Facts, b: &Facts) -> Facts {
    let (zeros, ones) = match kind {
        Logic::And => (a.zeros | b.zeros, a.ones & b.ones),
        Logic::AndNot => (a.zeros | b.ones, a.ones & b.zeros),
        Logic::Or => (a.zeros & b.zeros, a.ones | b.ones),
        Logic::Xor => ((a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros)),
    };
    Facts::from_bits(zeros & ty.all_bits(), ones & ty.all_bits(), a.repeats & b.repeats & ty.all_bits())
}

fn moved_by(op: Op, args: &[&Facts]) -> Facts {
    let kind = NodeKind::Op(op);
    moved(op.result(), args, |byte| moves::source_of(&kind, byte).unwrap_or(Move::Copy(Source::Memory, 0)))
}

fn moved(ty: Ty, args: &[&Facts], source_of: impl Fn(usize) -> Move) -> Facts {
    let [mut zeros, mut ones, mut repeats] = [[0u8; 16]; 3];
    // The source and the position there of the previous byte's top bit.
    let mut below: Option<(&Facts, u32)> = None;
    let memory = Facts::NOTHING;
    for byte in 0..ty.bytes() {
        let (source, index, is_sign) = match source_of(byte) {
            Move::Zero => {
                (zeros[byte], below) = (0xff, None);
                continue;
            }
            Move::Copy(source, index) => (source, u32::from(index), false),
            Move::SignOf(source, index) => (source, u32::from(index), true),
        };
        let facts = match source {
            Source::Operand(operand) => args[usize::from(operand)],
            Source::Memory => &memory,
        };
        let top = 8 * index + 7;
        let pick = |bits: u128| match bits.to_le_bytes()[index as usize] {
            picked if is_sign => ((picked as i8) >> 7) as u8,
            picked => picked,
        };
        (zeros[byte], ones[byte]) = (pick(facts.zeros), pick(facts.ones));
        let lowest = if is_sign { top } else { 8 * index };
        let continues = below.is_some_and(|(other, bit)| {
            std::ptr::eq(other, facts)
                && (bit == lowest || facts.repeats != 0 && facts.run_start(bit) == facts.run_start(lowest))
        });
        repeats[byte] = if is_sign { 0xfe } else { pick(facts.repeats) & 0xfe } | u8::from(continues);
        below = Some((facts, top));
    }
    let [zeros, ones, repeats] = [zeros, ones, repeats].map(u128::from_le_bytes);
    Facts::from_bits(zeros, ones, repeats)
}

fn integer(kind: Int, a: Known, b: Known) -> Known {
    let lane = a.lane;
    let of = |range| Known::from_range(lane, range);
    let low_zeros = |count: u32| Known::from_bits(lane, !u64::MAX.unbounded_shl(count), 0);
    let (a_zeros, b_zeros) = (a.zeros.trailing_ones(), b.zeros.trailing_ones());
    let saturated = |range: Range, sign| of(range.clamped(Range::of(lane, sign)));
    let pick = |sign, choose: fn(i128, i128) -> i128| {
        let (x, y) = (a.range(sign), b.range(sign));
        let either = Known::from_bits(lane, a.zeros & b.zeros, a.ones & b.ones);
        either.within(Range::new(choose(x.min, y.min), choose(x.max, y.max))).within(a.tightest().hull(b.tightest()))
    };
    match kind {
        Int::Add => low_zeros(a_zeros.min(b_zeros)).within(a.tightest().plus(b.tightest())),
        Int::Sub => low_zeros(a_zeros.min(b_zeros)).within(a.tightest().plus(b.tightest().negated())),
        Int::Mul => low_zeros(a_zeros + b_zeros).within(a.tightest().times(b.tightest())),
        Int::Neg => low_zeros(a_zeros).within(a.tightest().negated()),
        Int::Abs => of(a.range(Sign::Signed).magnitude()),
        Int::Min(sign) => pick(sign, i128::min),
        Int::Max(sign) => pick(sign, i128::max),
        Int::AddSat(sign) => saturated(a.range(sign).plus(b.range(sign)), sign),
        Int::SubSat(sign) => saturated(a.range(sign).plus(b.range(sign).negated()), sign),
        Int::Average => of(a.range(Sign::Unsigned).plus(b.range(Sign::Unsigned)).map(|sum| (sum + 1) >> 1)),
        Int::Q15Mul => {
            let product = a.range(Sign::Signed).times(b.range(Sign::Signed));
            saturated(product.map(|product| (product + (1 << 14)) >> 15), Sign::Signed)
        }
        Int::Popcnt | Int::Clz | Int::Ctz => of(Range::new(0, lane.bits().into())),
        Int::Div(sign) | Int::Rem(sign) => match (b.range(sign).exact(), a.range(sign)) {
            (Some(divisor @ 1..), dividend) if kind == Int::Div(sign) => of(dividend.map(|number| number / divisor)),
            (Some(divisor @ 1..), dividend) => {
                of(dividend.hull(Range::new(0, 0)).clamped(Range::new(1 - divisor, divisor - 1)))
            }
            (_, dividend) if kind == Int::Div(sign) && dividend.min >= 0 && b.range(sign).min >= 0 => {
                of(Range::new(0, dividend.max))
            }
            _ => Known::nothing(lane),
        },
    }
}

fn shift(kind: Shift, a: Known, count: Option<u32>) -> Known {
    let lane = a.lane;
    match (kind, count) {
        (Shift::Left, Some(count)) => Known::from_bits(lane, !(!a.zeros << count), a.ones << count)
            .within(a.tightest().times(Range::new(1 << count, 1 << count))),
        (Shift::Right(sign), Some(count)) => {
            let moved = |bits| (lane.number(bits, sign) >> count) as u64;
            Known::from_bits(lane, !moved(!a.zeros), moved(a.ones)).within(a.range(sign).map(|number| number >> count))
        }
        (Shift::Right(sign), None) => Known::from_range(lane, a.range(sign).hull(Range::new(0, 0))),
        _ => Known::nothing(lane),
    }
}
