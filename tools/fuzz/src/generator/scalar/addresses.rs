//! Addresses as a base and scaled indices, or as pointers that their loop moves.

use wasm_simd_opt::ir::Ty;

use super::Speller;
use crate::generator::locals::Local;
use crate::generator::memory::Place;
use crate::generator::text::{Text, constant, type_name};
use crate::program::{Address, Base, Buffer, Expression, FRAME_BYTES, Index, Parameter, Step};

/// What an index is in one copy of its loop's body.
#[derive(Clone, Copy)]
pub enum Position {
    /// The loop is unrolled in full.
    Constant(i64),
    /// This far from the index's local.
    Added(i64),
    /// The same, where the local's low bits are zero.
    Joined(i64),
}

pub struct Frame {
    pub index: Index,
    pub position: Position,
    /// The pointers that this loop moves, if it addresses by such.
    pub cursors: Option<Vec<Cursor>>,
}

pub struct Cursor {
    pub local: Local,
    /// Bytes for each unit of the loop's index.
    pub bytes: i64,
    base: Base,
    steps: Vec<(Index, Step)>,
}

pub fn local_of(index: Index) -> Local {
    Local::named(&format!("$index{}", index.0))
}

impl Speller<'_> {
    /// An operation on addresses. It never slips, so that loops end and most accesses are valid.
    pub fn exact(&self, name: &str, left: &Text, right: &Text) -> Text {
        text!("({}.{name} {left}{right})", type_name(self.generator.setting.address))
    }

    pub fn amount(&self, number: i64) -> Text {
        constant(self.generator.setting.address, number as u128)
    }

    pub fn plus(&self, value: &Text, number: i64) -> Text {
        if number == 0 { value.clone() } else { self.exact("add", value, &self.amount(number)) }
    }

    pub fn times(&self, value: &Text, factor: i64) -> Text {
        match factor {
            1 => value.clone(),
            2.. if factor.count_ones() == 1 => self.exact("shl", value, &self.amount(factor.ilog2().into())),
            _ => self.exact("mul", value, &self.amount(factor)),
        }
    }

    /// An i32 as an address.
    pub fn widened(&self, word: Text) -> Text {
        if self.generator.setting.address == Ty::I64 { text!("(i64.extend_i32_s {word})") } else { word }
    }

    pub fn frame_setup(&self) -> Text {
        text!("(local.set $frame {})", self.exact("sub", &text!("(global.get $stack)"), &self.amount(FRAME_BYTES)))
    }

    pub fn keep(&self, buffer: Buffer) -> Text {
        self.access_slot("store", buffer, &self.base(Base::Pointer(buffer)))
    }

    fn access_slot(&self, access: &str, buffer: Buffer, value: &Text) -> Text {
        let (ty, context) = (type_name(self.generator.setting.address), self.base(Base::Pointer(Buffer::Context)));
        text!("({ty}.{access} offset={} {context}{value})", buffer.slot())
    }

    fn base(&self, base: Base) -> Text {
        match base {
            Base::Pointer(buffer) => text!("(local.get ${})", buffer.name()),
            Base::Kept(buffer) => self.access_slot("load", buffer, &Text::default()),
            Base::Frame => text!("(local.get $frame)"),
        }
    }

    fn position(&self, index: Index) -> Position {
        let frames = self.frames.borrow();
        frames.iter().find(|frame| frame.index == index).map_or(Position::Added(0), |frame| frame.position)
    }

    pub fn index(&self, index: Index) -> Text {
        match self.position(index) {
            Position::Constant(value) => self.amount(value),
            Position::Joined(distance @ 1..) => self.exact("or", &local_of(index).get(), &self.amount(distance)),
            Position::Added(distance) | Position::Joined(distance) => self.plus(&local_of(index).get(), distance),
        }
    }

    pub fn place(&self, address: &Address) -> Place {
        let (pointer, offset) = self.split(address);
        self.generator.place(&pointer, offset)
    }

    pub fn sum(&self, address: &Address) -> Text {
        let (pointer, offset) = self.split(address);
        self.plus(&pointer, offset)
    }

    /// What is computed, and what is constant.
    fn split(&self, address: &Address) -> (Text, i64) {
        let (mut steps, mut offset) = (Vec::new(), address.offset);
        for &(index, step) in &address.steps {
            match (self.position(index), step) {
                (Position::Constant(value), Step::Bytes(bytes)) => offset += value * bytes,
                _ => steps.push((index, step)),
            }
        }
        let (pointer, ahead) =
            self.cursor(address.base, &steps).unwrap_or_else(|| (self.scaled(address.base, &steps), 0));
        let computed = address.computed.iter().map(|bytes| self.widened(self.expression(bytes)));
        (computed.fold(pointer, |pointer, bytes| self.exact("add", &pointer, &bytes)), offset + ahead)
    }

    fn scaled(&self, base: Base, steps: &[(Index, Step)]) -> Text {
        steps.iter().fold(self.base(base), |pointer, &(index, step)| {
            let term = match step {
                Step::Bytes(bytes) => self.times(&self.index(index), bytes),
                Step::Strides(strides) => {
                    let stride = self.widened(self.expression(&Expression::Parameter(Parameter::Stride)));
                    self.times(&self.exact("mul", &self.index(index), &stride), strides)
                }
            };
            self.exact("add", &pointer, &term)
        })
    }

    /// The pointer that the innermost of `steps` moves, and how far ahead of it this copy of the body is.
    fn cursor(&self, base: Base, steps: &[(Index, Step)]) -> Option<(Text, i64)> {
        let (&(index, Step::Bytes(bytes)), Base::Pointer(_) | Base::Frame) = (steps.last()?, base) else { return None };
        let mut frames = self.frames.borrow_mut();
        let frame = frames.iter_mut().find(|frame| frame.index == index)?;
        let (Position::Added(distance) | Position::Joined(distance)) = frame.position else { return None };
        let cursors = frame.cursors.as_mut()?;
        let known = cursors.iter().position(|cursor| cursor.base == base && cursor.steps == steps);
        let found = known.unwrap_or_else(|| {
            cursors.push(Cursor { local: self.generator.counter(), bytes, base, steps: steps.into() });
            cursors.len() - 1
        });
        Some((cursors[found].local.get(), distance * bytes))
    }

    /// Outside the cursor's loop, once its index has its first value.
    pub fn start(&self, cursor: &Cursor) -> Text {
        cursor.local.set(&self.scaled(cursor.base, &cursor.steps))
    }
}
