//! Which checks a copy needs so that it traps only where the original does, with the same bytes written.
//! `memory.size` is a call on SpiderMonkey, which also slows the code around it, so some copies do without.

use super::bounds::Bounds;
use super::streams::{Span, Stream};
use crate::ir::Value;
use crate::ir::memory::Memory;
use crate::loops::terms::Terms;

/// A longer span would too often reach into the next page.
const LONGEST_PAGED: i64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trapping {
    /// Every span is checked against the memory's size.
    Never,
    /// Every access stays as it is, in its order.
    InOrder,
    /// Nothing is stored, so it does not show which load traps. The copy must read the last byte of every span.
    OnlyReading,
    /// Every span is within one page, and so in bounds throughout or nowhere. The copy must try them all before it
    /// writes, as the original's first iteration does.
    WithinPages,
}

impl Trapping {
    /// For a pass all of whose accesses the original is sure to make. Only a tail's runs are short enough for a page.
    pub fn of(
        terms: &mut Terms,
        memory: Memory,
        streams: &[Stream],
        repeats: Option<Value>,
        is_tail: bool,
    ) -> Trapping {
        let bounds = Bounds::new(terms, memory.at_its_largest(), repeats);
        let is_linear = |stream: &Stream| stream.table.is_none() && bounds.extent(terms, &stream.span).is_some();
        if memory.is_fixed || memory.is_64 || !streams.iter().all(is_linear) {
            return Trapping::Never;
        }
        let mut spans = streams.iter().map(|stream| &stream.span);
        let first_store = spans.clone().flat_map(Span::stores).map(|touch| touch.time).min();
        let is_tried_by = |span: &Span, time: usize| span.touches.iter().any(|touch| touch.time <= time);
        match first_store {
            None if spans.all(|span| span.length == span.touched().end) => Trapping::OnlyReading,
            Some(time) if is_tail && spans.all(|span| is_tried_by(span, time) && span.length <= LONGEST_PAGED) => {
                Trapping::WithinPages
            }
            _ => Trapping::Never,
        }
    }

    /// Where the copy may trap, the checks of bounds only rule out that an address wraps.
    pub fn checked_memory(self, memory: Memory) -> Memory {
        if self == Trapping::Never { memory } else { memory.at_its_largest() }
    }
}
