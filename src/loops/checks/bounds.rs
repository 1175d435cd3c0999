//! Checks that a span is in bounds. No check can trap: whatever is turned away traps in the original code.

use super::streams::Span;
use crate::analysis::Facts;
use crate::ir::memory::Memory;
use crate::ir::{Int, Lane, Logic, NodeKind, Relation, Sign, Value};
use crate::loops::skeleton::GUARD;
use crate::loops::terms::Terms;

const PAGE_BYTES: i64 = 1 << 16;
/// A larger memory is taken to have just these pages, so that no sum of an address and an extent overflows.
const MOST_PAGES: i64 = 1 << 44;
const LONGEST_STEP: u64 = 1 << 20;

/// Where the start of a span is in the lowest and in the highest pass. These are i64s, and have not wrapped.
#[derive(Clone, Copy)]
pub struct Extent {
    pub lowest: Value,
    pub highest: Value,
}

pub struct Bounds {
    memory: Memory,
    /// The memory's size in bytes, as an i64. A memory never shrinks, so it holds for the whole copy.
    size: Value,
    /// How often a pass follows the first, as an i32, if that is known before the loop.
    repeats: Option<Value>,
}

impl Bounds {
    pub fn new(terms: &mut Terms, memory: Memory, repeats: Option<Value>) -> Bounds {
        let pages = match memory.is_fixed {
            true => terms.number(Lane::I64, memory.least_pages.into()),
            false => terms.unknown(NodeKind::Opaque, memory.address_lane().scalar(), GUARD, Facts::NOTHING),
        };
        let pages = terms.resized(pages, Lane::I64);
        let pages = terms.int_with(Int::Min(Sign::Unsigned), pages, MOST_PAGES);
        Bounds { memory, size: terms.times(pages, PAGE_BYTES), repeats }
    }

    pub fn lane(&self) -> Lane {
        self.memory.address_lane()
    }

    /// The extent of `span` over all passes, if that is known before the loop.
    pub fn extent(&self, terms: &mut Terms, span: &Span) -> Option<Extent> {
        let step = terms.step(&span.start, self.lane()).filter(|step| step.unsigned_abs() <= LONGEST_STEP)?;
        let repeats = if step == 0 { terms.number(Lane::I32, 0) } else { self.repeats? };
        let first = terms.start(&span.start, self.lane());
        let [first, repeats] = [first, repeats].map(|value| terms.resized(value, Lane::I64));
        let travel = terms.times(repeats, step.abs());
        Some(match step < 0 {
            true => Extent { lowest: terms.int(Int::Sub, first, travel), highest: first },
            false => Extent { lowest: first, highest: terms.int(Int::Add, first, travel) },
        })
    }

    /// Conditions of which one holds if any byte of `span` is out of bounds in any pass.
    pub fn violations(&self, terms: &mut Terms, span: &Span) -> Vec<Value> {
        let Some(Extent { lowest, highest }) = self.extent(terms, span) else {
            let length = terms.number(Lane::I64, span.length);
            let room = terms.int(Int::Sub, self.size, length);
            let (pointer, room) = (span.pointer(terms, self.lane()), terms.resized(room, self.lane()));
            return vec![self.exceeds(terms, length), terms.compare(Relation::Gt, Sign::Unsigned, pointer, room)];
        };
        let mut violations = vec![self.overruns(terms, highest, span.length)];
        if self.memory.is_64 {
            violations.extend([lowest, highest].map(|start| self.exceeds(terms, start)));
        } else {
            let zero = terms.number(Lane::I64, 0);
            violations.push(terms.compare(Relation::Lt, Sign::Signed, lowest, zero));
        }
        violations
    }

    /// A condition that holds unless `span` is within one page in all passes, if its extent is known.
    pub fn leaves_its_page(&self, terms: &mut Terms, span: &Span) -> Option<Value> {
        let Extent { lowest, highest } = self.extent(terms, span)?;
        let last = terms.int_with(Int::Add, highest, span.length - 1);
        let (differing, within_page) = (terms.logic(Logic::Xor, lowest, last), terms.number(Lane::I64, PAGE_BYTES - 1));
        Some(terms.compare(Relation::Gt, Sign::Unsigned, differing, within_page))
    }

    /// Whether so many bytes from `start` go past the memory. Spans of one length share the subtraction.
    fn overruns(&self, terms: &mut Terms, start: Value, length: i64) -> Value {
        let end = terms.int_with(Int::Add, start, length);
        let exceeds = self.exceeds(terms, end);
        if terms.graph.is_literal(exceeds) {
            return exceeds;
        }
        let room = terms.int_with(Int::Add, self.size, -length);
        terms.compare(Relation::Gt, Sign::Signed, start, room)
    }

    /// Whether the i64 `end` is past the memory.
    fn exceeds(&self, terms: &mut Terms, end: Value) -> Value {
        let declared = i64::from(self.memory.least_pages) * PAGE_BYTES;
        match terms.known(end).range(Sign::Unsigned).max <= declared.into() {
            true => terms.number(Lane::I32, 0),
            false => terms.compare(Relation::Gt, Sign::Unsigned, end, self.size),
        }
    }
}
