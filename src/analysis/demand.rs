//! Demanded bits: which bits of each value can affect what the program does.

use super::moves::{self, Move, Source};
use crate::ir::{Conversion, Float, Graph, Int, Lane, Logic, NodeKind, Op, Shape, Shift, Sign, Value, low_bits};

const ALL: u128 = !0;

/// The bits of each operand that the `demanded` bits of a result depend on.
///
/// Only a literal constant frees bits of another operand. No rewrite changes a constant, so this
/// stays true while facts do not.
pub fn operand_demand(kind: &NodeKind, demanded: u128, constant: impl Fn(usize) -> Option<u128>) -> [u128; 3] {
    let op = match *kind {
        NodeKind::Op(op) => op,
        NodeKind::Load(load) => return [ALL, moved(demanded, |byte| moves::loaded(load.kind, byte))[1], 0],
        NodeKind::Store(store) => {
            let bytes = store.kind.written();
            return [ALL, low_bits(8 * bytes.len() as u32) << (8 * bytes.start), 0];
        }
        NodeKind::Diamond => return [demanded, demanded, ALL],
        NodeKind::Phi | NodeKind::LoopPhi => return [demanded; 3],
        NodeKind::Effect(_) | NodeKind::Opaque => return [ALL; 3],
    };
    let demanded = demanded & op.result().all_bits();
    let if_any = if demanded == 0 { 0 } else { ALL };
    let whole = |shape: Shape| if shape.is_vector() { shape.lane().whole_lanes(demanded) } else { if_any };
    // Of two constants, only the second frees bits of the other.
    let beside = |free: fn(u128) -> u128| match (constant(0), constant(1)) {
        (_, Some(bits)) => [demanded & !free(bits), demanded, 0],
        (Some(bits), None) => [demanded, demanded & !free(bits), 0],
        (None, None) => [demanded; 3],
    };
    let per_lane = |to: Lane, from: Lane, source: &dyn Fn(usize) -> usize| {
        let wanted = (0..to.count()).filter(|&index| to.get(demanded, index) != 0);
        wanted.fold(0, |bits, index| bits | from.put(!0, source(index)))
    };
    match op {
        Op::Int(Int::Div(_) | Int::Rem(_), _) | Op::Convert(Conversion::Trunc(_), ..) => [ALL; 3],
        Op::Const(..) => [0; 3],
        Op::Int(kind, shape) if kind.carries_upward() => [at_or_below(shape.lane(), demanded); 3],
        Op::Float(Float::Neg, _) | Op::Not | Op::Logic(Logic::Xor, _) => [demanded; 3],
        Op::Float(Float::Abs | Float::Copysign, shape) => {
            let signs = shape.lane().splat(shape.lane().sign_bit());
            [demanded & !signs, demanded & signs, 0]
        }
        Op::Int(_, shape) | Op::Float(_, shape) | Op::Compare(_, _, shape) | Op::FloatCompare(_, shape) => {
            [whole(shape); 3]
        }
        Op::Logic(Logic::And, _) => beside(|bits| !bits),
        Op::Logic(Logic::Or, _) => beside(|bits| bits),
        Op::Logic(Logic::AndNot, _) => match (constant(0), constant(1)) {
            (None, Some(bits)) => [demanded & !bits, demanded, 0],
            (Some(bits), None) => [demanded, demanded & bits, 0],
            _ => [demanded; 3],
        },
        Op::Bitselect => match constant(2) {
            Some(bits) => [demanded & bits, demanded & !bits, demanded],
            None => [demanded; 3],
        },
        Op::Select(_) => [demanded, demanded, if_any],
        Op::Shift(kind, shape) => {
            let count_bits = u128::from(shape.lane().bits() - 1);
            let shifted = match (constant(1), kind) {
                (Some(count), _) => before_shift(kind, shape.lane(), (count & count_bits) as u32, demanded),
                (None, Shift::Left) => at_or_below(shape.lane(), demanded),
                (None, _) => whole(shape),
            };
            [shifted, count_bits & if_any, 0]
        }
        Op::Shuffle(_)
        | Op::Splat(_)
        | Op::Replace(..)
        | Op::Extract(..)
        | Op::Extend(..)
        | Op::Convert(Conversion::Bits(_) | Conversion::SignExtendInPlace, ..) => {
            moved(demanded, |byte| moves::source_of(kind, byte).unwrap_or(Move::Zero))
        }
        Op::Swizzle => {
            let table = constant(1).map_or(if_any, |indices| moved(demanded, |byte| moves::swizzled(indices, byte))[0]);
            [table, Lane::I8.whole_lanes(demanded), 0]
        }
        Op::Convert(_, Shape::Vector(to), from) => {
            let converted = to.count().min(from.count());
            let wanted = (0..converted).filter(|&index| to.get(demanded, index) != 0);
            [wanted.fold(0, |bits, index| bits | from.put(!0, index)); 3]
        }
        Op::ExtMul(to, half, _) => [per_lane(to, to.halved(), &|index| half.first_lane(to.halved()) + index); 3],
        Op::AddPairs(to, _) => [to.whole_lanes(demanded); 3],
        Op::Dot => [Lane::I32.whole_lanes(demanded); 3],
        Op::Narrow(to, _) => {
            let from = to.doubled();
            let side = |first: usize| from.pack(|index| if to.get(demanded, first + index) == 0 { 0 } else { !0 });
            [side(0), side(from.count()), 0]
        }
        Op::Bitmask(lane) => [lane.pack(|index| (demanded >> index & 1) as u64 * lane.sign_bit()); 3],
        Op::Convert(..) | Op::IsZero(_) | Op::AnyTrue | Op::AllTrue(_) => [if_any; 3],
    }
}

fn moved(demanded: u128, source_of: impl Fn(usize) -> Move) -> [u128; 3] {
    let mut operands = [[0u8; 16]; 3];
    for (byte, bits) in demanded.to_le_bytes().into_iter().enumerate().filter(|&(_, bits)| bits != 0) {
        match source_of(byte) {
            Move::Copy(Source::Operand(operand), from) => operands[usize::from(operand)][usize::from(from)] |= bits,
            Move::SignOf(Source::Operand(operand), from) => operands[usize::from(operand)][usize::from(from)] |= 0x80,
            _ => {}
        }
    }
    operands.map(u128::from_le_bytes)
}

/// In each lane, every bit up to the highest of `bits`.
fn at_or_below(lane: Lane, bits: u128) -> u128 {
    if bits == ALL {
        return ALL;
    }
    (0..lane.bits().ilog2()).fold(bits, |bits, step| bits | lane.shifted_down(bits, 1 << step))
}

fn before_shift(kind: Shift, lane: Lane, count: u32, demanded: u128) -> u128 {
    let back = (lane.bits() - count) % lane.bits();
    match kind {
        Shift::Left => lane.shifted_down(demanded, count),
        Shift::RotateLeft => lane.shifted_down(demanded, count) | lane.shifted_up(demanded, back),
        Shift::RotateRight => lane.shifted_up(demanded, count) | lane.shifted_down(demanded, back),
        Shift::Right(Sign::Unsigned) => lane.shifted_up(demanded, count),
        Shift::Right(Sign::Signed) => {
            let filled = lane.whole_lanes(demanded & !lane.splat(lane.ones() >> count));
            lane.shifted_up(demanded, count) | filled & lane.splat(lane.sign_bit())
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Entry {
    bits: u128,
    /// The uses that come from tracked nodes, and the first of those nodes.
    readers: u32,
    reader: Value,
    is_tracked: bool,
    is_queued: bool,
}

/// The demanded bits of the tracked nodes. Any other node reads all bits of its operands.
#[derive(Default)]
pub struct Demand {
    entries: Vec<Entry>,
}

impl Demand {
    /// Starts over, for the live nodes in `order`, which has operands before their readers.
    pub fn compute(&mut self, graph: &Graph, order: &[Value]) {
        self.entries.resize(graph.next_value().index(), Entry::default());
        for &value in order {
            self.entries[value.index()] = Entry { is_tracked: true, is_queued: true, ..Entry::default() };
        }
        for &value in order.iter().rev() {
            for arg in &graph[value].args {
                let entry = &mut self.entries[arg.index()];
                (entry.readers, entry.reader) = (entry.readers.wrapping_add(1), value);
            }
        }
        for &value in order {
            let entry = &mut self.entries[value.index()];
            if entry.readers < graph[value].readers() {
                entry.bits = graph[value].ty.map_or(ALL, |ty| ty.all_bits());
            }
        }
        self.propagate(graph, order.to_vec());
    }

    /// Stops tracking `value`.
    pub fn forget(&mut self, value: Value) {
        if let Some(entry) = self.entries.get_mut(value.index()) {
            entry.is_tracked = false;
        }
    }

    pub fn of(&self, value: Value) -> u128 {
        self.entries.get(value.index()).filter(|entry| entry.is_tracked).map_or(ALL, |entry| entry.bits)
    }

    /// The first node that read `value` when demand was computed, if all its readers are tracked.
    pub fn first_reader(&self, graph: &Graph, value: Value) -> Option<Value> {
        let entry = self.entries.get(value.index()).filter(|entry| entry.is_tracked)?;
        (entry.readers > 0 && entry.readers >= graph[value].readers()).then_some(entry.reader)
    }

    /// Makes `bits` of `value` count as read, so that no rewrite changes them.
    pub fn protect(&mut self, graph: &Graph, value: Value, bits: u128) {
        let mut queue = Vec::new();
        self.add(graph, value, bits, &mut queue);
        self.propagate(graph, queue);
    }

    fn add(&mut self, graph: &Graph, value: Value, bits: u128, queue: &mut Vec<Value>) {
        let bits = bits & graph[value].ty.map_or(ALL, |ty| ty.all_bits());
        if let Some(entry) =
            self.entries.get_mut(value.index()).filter(|entry| entry.is_tracked && bits & !entry.bits != 0)
        {
            entry.bits |= bits;
            if !std::mem::replace(&mut entry.is_queued, true) {
                queue.push(value);
            }
        }
    }

    fn propagate(&mut self, graph: &Graph, mut queue: Vec<Value>) {
        while let Some(value) = queue.pop() {
            let (node, entry) = (&graph[value], &mut self.entries[value.index()]);
            entry.is_queued = false;
            let operands = operand_demand(&node.kind, entry.bits, |index| graph.constant(node.args[index]));
            for (index, &arg) in node.args.iter().enumerate() {
                self.add(graph, arg, operands[index.min(2)], &mut queue);
            }
        }
    }
}
