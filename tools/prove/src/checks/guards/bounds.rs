//! In every pass, a stream's pointer is the original's address, and its span lies in the memory without wrapping.

use wasm_simd_opt::analysis::Facts;
use wasm_simd_opt::ir::memory::Memory;
use wasm_simd_opt::ir::semantics::Domain;
use wasm_simd_opt::ir::{Int, Lane, Logic, NodeKind, Sign, Value};
use wasm_simd_opt::loops::checks::PASS;
use wasm_simd_opt::loops::checks::bounds::Bounds;
use wasm_simd_opt::loops::checks::streams::Span;
use wasm_simd_opt::loops::terms::Terms;

use super::Case;
use super::guard::{Guard, Promise, at_most, input, is_made, moved, moving, plus};
use crate::goals::encoder::Encoder;
use crate::logic::node::Term;

const PAGE_BITS: u32 = 16;

/// One stream.
#[derive(Clone, Copy, Debug)]
pub struct Bounded {
    memory: Memory,
    start: Start,
    displacement: i64,
    length: i64,
    /// Whether the number of passes is known before the loop.
    is_counted: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Start {
    /// Each pass adds this.
    Step(i64),
    /// It may be anything in each pass, as a gather's is.
    Varying,
    /// It is invariant, and known to be within the first page.
    Small,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    OneByteShort,
    FirstPassOnly,
    /// Only the end of the highest pass is tested.
    MayWrap,
    OnePageMoreDeclared,
}

pub fn memory(is_64: bool) -> Memory {
    Memory { is_64, ..Memory::default() }
}

/// The size of a memory and the number of passes, which the checks of all streams share.
#[derive(Clone, Copy)]
pub struct Setting {
    memory: Memory,
    pages: Value,
    repeats: Option<Value>,
}

impl Setting {
    /// `believed` is what the checks are told of `memory` and `repeats`.
    pub fn new(
        terms: &mut Terms,
        (memory, repeats): (Memory, Option<Value>),
        believed: (Memory, Option<Value>),
    ) -> (Setting, Bounds) {
        let first = terms.graph.next_value();
        let bounds = Bounds::new(terms, believed.0, believed.1);
        let asked = terms.graph.values().find(|&value| value >= first && terms.graph[value].kind == NodeKind::Opaque);
        let pages = asked.unwrap_or_else(|| terms.number(memory.address_lane(), memory.least_pages.into()));
        (Setting { memory, pages, repeats }, bounds)
    }

    /// That the memory has a size that it can have, and that the copy gets as far as this pass.
    pub fn given(self, encoder: &mut Encoder) -> Vec<Term> {
        let (lane, words) = (self.memory.address_lane(), encoder.terms);
        let pages = encoder.value(self.pages, lane.scalar());
        let [least, most] =
            [self.memory.least_pages.into(), 1 << (lane.bits() - PAGE_BITS)].map(|it| words.constant(it, lane.bits()));
        let is_made = self.repeats.map(|repeats| is_made(encoder, repeats, lane));
        [at_most(encoder, least, pages), at_most(encoder, pages, most)].into_iter().chain(is_made).collect()
    }
}

impl Start {
    /// Its value in the first pass, or any value, with what a pass adds to that.
    pub fn build(self, terms: &mut Terms, lane: Lane) -> (Value, i64) {
        match self {
            Start::Step(step) => (input(terms, lane), step),
            Start::Varying => (terms.unknown(NodeKind::Opaque, lane.scalar(), PASS, Facts::NOTHING), 0),
            Start::Small => {
                let (any, mask) = (input(terms, lane), terms.number(lane, 0x7fff));
                (terms.logic(Logic::And, any, mask), 0)
            }
        }
    }
}

/// A span without touches.
pub fn span(terms: &mut Terms, (base, step): (Value, i64), displacement: i64, length: i64) -> Span {
    let pointer = moving(terms, base, step);
    let start = terms.int_with(Int::Add, pointer, displacement);
    Span { start: terms.sum(start), length, touches: Vec::new() }
}

impl Case for Bounded {
    type Flaw = Flaw;
    const NAME: &'static str = "bounds";

    fn all() -> Vec<Bounded> {
        let mut cases = Vec::new();
        for growing in [false, true].map(memory) {
            let declared = Memory { least_pages: 2, ..growing };
            for memory in [growing, declared, Memory { is_fixed: true, ..declared }] {
                for (start, displacement, length, is_counted) in [
                    (Start::Step(16), 0, 16, true),
                    (Start::Step(48), 3, 64, true),
                    (Start::Step(-16), -15, 16, true),
                    (Start::Step(1 << 20), 0, 1, true),
                    (Start::Step(-1 << 21), 0, 16, true),
                    (Start::Step(16), -1, 32, false),
                    (Start::Step(0), 8, 4, false),
                    (Start::Varying, 1024, 2, true),
                    (Start::Small, 1024, 256, true),
                ] {
                    cases.push(Bounded { memory, start, displacement, length, is_counted });
                }
            }
        }
        cases
    }

    fn flawed() -> Vec<(Bounded, Flaw)> {
        let case =
            |is_64, start| Bounded { memory: memory(is_64), start, displacement: 0, length: 16, is_counted: true };
        vec![
            (case(false, Start::Step(16)), Flaw::OneByteShort),
            (case(false, Start::Varying), Flaw::OneByteShort),
            (case(false, Start::Step(16)), Flaw::FirstPassOnly),
            (case(false, Start::Step(-16)), Flaw::MayWrap),
            (case(true, Start::Step(16)), Flaw::MayWrap),
            (case(false, Start::Small), Flaw::OnePageMoreDeclared),
        ]
    }

    fn guard(&self, flaw: Option<Flaw>) -> Guard {
        let Bounded { memory, start, displacement, length, is_counted } = *self;
        let (mut terms, lane) = (Terms::new(0), memory.address_lane());
        let repeats = is_counted.then(|| input(&mut terms, Lane::I32));
        let believed = match flaw {
            Some(Flaw::FirstPassOnly) => (memory, Some(terms.number(Lane::I32, 0))),
            Some(Flaw::OnePageMoreDeclared) => (Memory { least_pages: memory.least_pages + 1, ..memory }, repeats),
            _ => (memory, repeats),
        };
        let (setting, bounds) = Setting::new(&mut terms, (memory, repeats), believed);
        let (base, step) = start.build(&mut terms, lane);
        let span = span(&mut terms, (base, step), displacement, length - i64::from(flaw == Some(Flaw::OneByteShort)));
        let (pointer, mut leaves) = (span.pointer(&mut terms, lane), bounds.violations(&mut terms, &span));
        if flaw == Some(Flaw::MayWrap) {
            leaves.truncate(1);
        }
        let promise = move |encoder: &mut Encoder| {
            let (words, first) = (encoder.terms, moved(encoder, base, lane, step, displacement));
            let last = plus(encoder, first, length - 1);
            let page = words.extend(words.slice(last, PAGE_BITS, lane.bits() - PAGE_BITS), Sign::Unsigned, PAGE_BITS);
            let then = vec![
                words.equal(encoder.value(pointer, lane.scalar()), first),
                at_most(encoder, first, last),
                words.less(Sign::Unsigned, page, encoder.value(setting.pages, lane.scalar())),
            ];
            Promise { given: setting.given(encoder), then }
        };
        Guard { terms, leaves, promise: Box::new(promise) }
    }
}

/// One stream of a copy for short runs. Its span is in the page of its first pointer, in every pass.
#[derive(Clone, Copy, Debug)]
pub struct Paged {
    step: i64,
    length: i64,
}

impl Case for Paged {
    type Flaw = Flaw;
    const NAME: &'static str = "pages";

    fn all() -> Vec<Paged> {
        [(16, 16), (48, 64), (-16, 16), (0, 4), (1 << 20, 1)].map(|(step, length)| Paged { step, length }).to_vec()
    }

    fn flawed() -> Vec<(Paged, Flaw)> {
        [Flaw::OneByteShort, Flaw::FirstPassOnly].map(|flaw| (Paged { step: 16, length: 16 }, flaw)).to_vec()
    }

    fn guard(&self, flaw: Option<Flaw>) -> Guard {
        let (Paged { step, length }, mut terms, lane) = (*self, Terms::new(0), Lane::I32);
        let repeats = input(&mut terms, lane);
        let believed = if flaw == Some(Flaw::FirstPassOnly) { terms.number(lane, 0) } else { repeats };
        let (setting, bounds) =
            Setting::new(&mut terms, (memory(false), Some(repeats)), (memory(false), Some(believed)));
        let base = input(&mut terms, lane);
        let span = span(&mut terms, (base, step), 0, length - i64::from(flaw == Some(Flaw::OneByteShort)));
        let leaves = vec![bounds.leaves_its_page(&mut terms, &span).expect("the span has a step")];
        let promise = move |encoder: &mut Encoder| {
            let (words, first) = (encoder.terms, moved(encoder, base, lane, step, 0));
            let page = |address| words.slice(address, PAGE_BITS, lane.bits() - PAGE_BITS);
            let (last, own) = (plus(encoder, first, length - 1), page(encoder.value(base, lane.scalar())));
            Promise {
                given: setting.given(encoder),
                then: [first, last].map(|end| words.equal(page(end), own)).to_vec(),
            }
        };
        Guard { terms, leaves, promise: Box::new(promise) }
    }
}
