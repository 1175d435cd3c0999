//! Where each place in the old code is in the new.

use std::ops::Range;

use anyhow::Result;
use wasmparser::{BinaryReader, CodeSectionReader};

use crate::load::{Body, Module};
use crate::pipeline::{Improved, Outcomes};
use crate::report::FunctionIndex;
use crate::sections;

/// An offset from the start of the code section's contents, which is what DWARF calls an address.
pub type CodeOffset = u64;

/// No module is this large. Linkers mark the code that they removed with addresses from here up.
pub const TOMBSTONES: CodeOffset = 1 << 31;

/// A function whose body was replaced. Its offsets count from the start of that body.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub old: &'a Body<'a>,
    pub new: &'a Improved,
}

impl Change<'_> {
    /// Where the code for the instruction at `offset` starts, or else that for the next one that has any.
    fn moved(self, offset: u64) -> u64 {
        let placements = &self.new.body.placements;
        match placements.get(placements.partition_point(|placed| u64::from(placed.origin.offset) < offset)) {
            _ if offset == 0 => 0,
            Some(placed) => placed.offset.into(),
            None => self.new.body.bytes.len() as u64,
        }
    }

    /// Where the very instruction at `offset` is, if it is still there.
    pub fn kept(self, offset: u32) -> Option<u32> {
        let placements = &self.new.body.placements;
        let from_there = &placements[placements.partition_point(|placed| placed.origin.offset < offset)..];
        let mut on_its_behalf = from_there.iter().take_while(|placed| placed.origin.offset == offset);
        on_its_behalf.find(|placed| placed.origin.is_original()).map(|placed| placed.offset)
    }
}

/// From `new` on, the code of a copy was made from that at `source`.
#[derive(Clone, Copy)]
pub struct Copied {
    pub source: CodeOffset,
    pub new: CodeOffset,
}

/// Where a function's size starts, and where its body does.
#[derive(Clone, Copy)]
struct Starts {
    size: CodeOffset,
    body: CodeOffset,
}

struct Function<'a> {
    old: Starts,
    new: Starts,
    change: Option<Change<'a>>,
}

pub struct CodeMap<'a> {
    module: &'a Module<'a>,
    outcomes: &'a Outcomes,
    functions: Vec<Function<'a>>,
    /// Where the old code section's contents are in their file.
    pub old_code: Range<usize>,
    pub new_code: &'a [u8],
}

impl<'a> CodeMap<'a> {
    /// `output` is `module` with the bodies of `outcomes`.
    pub fn new(module: &'a Module<'a>, outcomes: &'a Outcomes, output: &'a [u8]) -> Result<CodeMap<'a>> {
        let old_code = sections::code(&module.sections).map_or(0..0, |code| code.contents.clone());
        let new_code = sections::code(&sections::split(output)?).map_or(&[0][..], |code| code.data);
        let mut map = CodeMap { module, outcomes, functions: Vec::new(), old_code, new_code };
        let new_bodies = CodeSectionReader::new(BinaryReader::new(new_code, 0))?.into_iter_with_offsets();
        let starts = |size: usize, body: usize| Starts { size: size as u64, body: body as u64 };
        for (old, new) in module.bodies.iter().zip(new_bodies) {
            let (new_size, new) = new?;
            map.functions.push(Function {
                old: starts(old.whole.start - map.old_code.start, old.range().start - map.old_code.start),
                new: Starts { size: new_size, body: new.range().start },
                change: map.change(old.index()),
            });
        }
        Ok(map)
    }

    pub fn is_identity(&self) -> bool {
        self.outcomes.values().all(Result::is_err)
    }

    /// Whether bodies changed only in place, if at all.
    pub fn moves_nothing(&self) -> bool {
        let is_in_place = |Change { old, new }: Change| {
            old.bytes().len() == new.body.bytes.len()
                && new.body.placements.iter().all(|placed| placed.offset == placed.origin.offset)
        };
        self.functions.iter().filter_map(|function| function.change).all(is_in_place)
    }

    pub fn change(&self, index: FunctionIndex) -> Option<Change<'a>> {
        Some(Change { old: self.module.body(index)?, new: self.outcomes.get(&index)?.as_ref().ok()? })
    }

    pub fn change_at(&self, offset: CodeOffset) -> Option<Change<'a>> {
        self.function_at(offset)?.change
    }

    pub fn is_in_a_function(&self, offset: CodeOffset) -> bool {
        self.function_at(offset).is_some()
    }

    /// Never reorders two offsets, so it serves for the starts and the ends of ranges alike.
    pub fn moved(&self, offset: CodeOffset) -> CodeOffset {
        let old_end = self.old_code.len() as u64;
        match self.function_at(offset) {
            Some(Function { old, new, .. }) if offset < old.body => (new.size + (offset - old.size)).min(new.body),
            Some(Function { old, new, change }) => {
                let inside = offset - old.body;
                new.body + change.map_or(inside, |change| change.moved(inside))
            }
            None if (old_end..TOMBSTONES).contains(&offset) => offset - old_end + self.new_code.len() as u64,
            None => offset,
        }
    }

    /// The copies of the code in `old`, in order. Each ends with a step back to where its original starts.
    pub fn copies(&self, old: Range<CodeOffset>) -> impl Iterator<Item = Copied> {
        let first = self.functions.partition_point(|function| function.old.size <= old.start).saturating_sub(1);
        let functions = self.functions[first..].iter().take_while(move |function| function.old.size < old.end);
        let copies = functions.flat_map(|Function { old, new, change }| {
            let placements = change.map_or(&[][..], |change| &change.new.body.placements);
            let steps = placements.windows(2).filter(|pair| pair[0].source != pair[1].source);
            let in_copies = steps.filter(|pair| pair.iter().any(|placed| placed.source != placed.origin.offset));
            in_copies.map(|pair| Copied {
                source: old.body + u64::from(pair[1].source),
                new: new.body + u64::from(pair[1].offset),
            })
        });
        copies.filter(move |copied| (old.start..old.end).contains(&copied.source))
    }

    fn function_at(&self, offset: CodeOffset) -> Option<&Function<'a>> {
        let started = &self.functions[..self.functions.partition_point(|function| function.old.size <= offset)];
        started.last().filter(|_| offset < self.old_code.len() as u64)
    }
}
