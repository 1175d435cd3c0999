//! A pass does all its loads, and then the stores of one stream after another. No two accesses that change places
//! by that have a byte in common, if either is a store.

use wasm_simd_opt::ir::Lane;
use wasm_simd_opt::ir::semantics::{Domain, Primitive};
use wasm_simd_opt::loops::checks::overlap::conflict;
use wasm_simd_opt::loops::checks::streams::{AFTER_ALL, Span, Touch};
use wasm_simd_opt::loops::terms::Terms;

use super::Case;
use super::bounds::{Setting, Start, memory, span};
use super::guard::{Guard, Promise, at_most, input, moved, plus};
use crate::goals::encoder::Encoder;

/// Each pass does two iterations, and each of those accesses so many bytes of each stream.
const SIZE: i64 = 8;

/// Two streams. In each iteration the original accesses the second, and then stores to the first.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    is_64: bool,
    /// What a pass adds to the first.
    step: i64,
    second: Second,
    access: Access,
    is_counted: bool,
}

#[derive(Clone, Copy, Debug)]
enum Second {
    Unrelated(Start),
    /// It is so many bytes above the first.
    Near(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Access {
    Load,
    Store,
    /// A load that is made before the loop.
    Early,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    StoresOneByteShort,
    StoresKeepTheirOrder,
    /// The streams are taken to move alike.
    FirstPassOnly,
    /// A load is taken to follow only the stores that it did in the original.
    EarlyLoadInPlace,
}

impl Case for Pair {
    type Flaw = Flaw;
    const NAME: &'static str = "overlap";

    fn all() -> Vec<Pair> {
        let mut cases = Vec::new();
        for is_64 in [false, true] {
            for (step, start, access, is_counted) in [
                (16, Start::Step(16), Access::Load, true),
                (16, Start::Step(16), Access::Store, true),
                (-16, Start::Step(-16), Access::Load, true),
                (16, Start::Step(32), Access::Load, true),
                (16, Start::Step(-16), Access::Store, true),
                (16, Start::Step(32), Access::Store, false),
                (16, Start::Step(0), Access::Early, true),
                (16, Start::Step(0), Access::Early, false),
                (16, Start::Varying, Access::Load, true),
            ] {
                cases.push(Pair { is_64, step, second: Second::Unrelated(start), access, is_counted });
            }
            for distance in [-16, -15, -1, 0, 1, 15, 16] {
                let near = |access| Pair { is_64, step: 16, second: Second::Near(distance), access, is_counted: true };
                cases.extend([Access::Load, Access::Store].map(near));
            }
        }
        cases
    }

    fn flawed() -> Vec<(Pair, Flaw)> {
        let case = |step, access| {
            let second = Second::Unrelated(Start::Step(step));
            Pair { is_64: false, step: 16, second, access, is_counted: true }
        };
        vec![
            (case(16, Access::Load), Flaw::StoresOneByteShort),
            (case(16, Access::Store), Flaw::StoresKeepTheirOrder),
            (case(32, Access::Load), Flaw::FirstPassOnly),
            (Pair { is_counted: false, ..case(0, Access::Early) }, Flaw::EarlyLoadInPlace),
        ]
    }

    fn guard(&self, flaw: Option<Flaw>) -> Guard {
        let (memory, mut terms) = (memory(self.is_64), Terms::new(0));
        let (lane, repeats) = (memory.address_lane(), self.is_counted.then(|| input(&mut terms, Lane::I32)));
        let (setting, bounds) = Setting::new(&mut terms, (memory, repeats), (memory, repeats));
        let first = Start::Step(self.step).build(&mut terms, lane);
        let starts = match self.second {
            Second::Unrelated(start) => [(first, 0), (start.build(&mut terms, lane), 0)],
            Second::Near(distance) => [(first, 0), (first, distance)],
        };
        let touches = [(Access::Store, 1), (self.access, 0)];
        let touches = [0, 1].map(|at| accesses(touches[at].0, touches[at].1, starts[at].0.1));
        let spans = [0, 1].map(|at| {
            let ((base, step), displacement) = starts[at];
            let step = if flaw == Some(Flaw::FirstPassOnly) { self.step } else { step };
            let touches = touches[at].iter().map(|touch| as_believed(touch, flaw)).collect();
            Span { touches, ..span(&mut terms, (base, step), displacement, 2 * SIZE) }
        });
        let mut leaves: Vec<_> = spans.iter().flat_map(|span| bounds.violations(&mut terms, span)).collect();
        for (overtaken, overtaking) in [(0, 1), (1, 0)] {
            let stores_too = overtaking < overtaken && flaw != Some(Flaw::StoresKeepTheirOrder);
            leaves.extend(conflict(&mut terms, &bounds, &spans[overtaken], &spans[overtaking], stores_too));
        }
        let promise = move |encoder: &mut Encoder| {
            let (words, mut then) = (encoder.terms, Vec::new());
            let pointers = starts.map(|((base, step), displacement)| moved(encoder, base, lane, step, displacement));
            for (own, other) in touches[0].iter().flat_map(|own| touches[1].iter().map(move |other| (own, other))) {
                // In the copy, the second stream's loads come before the first's stores, and its stores after them.
                if (own.time < other.time) != other.is_store {
                    let [a, b] =
                        [(0, own), (1, other)].map(|(at, touch)| plus(encoder, pointers[at], touch.bytes.start));
                    let size = words.constant(SIZE as u128, lane.bits());
                    let gaps = [(a, b), (b, a)].map(|(from, to)| words.apply(Primitive::Sub, to, from));
                    then.extend(gaps.map(|gap| at_most(encoder, size, gap)));
                }
            }
            Promise { given: setting.given(encoder), then }
        };
        Guard { terms, leaves, promise: Box::new(promise) }
    }
}

/// Those of one stream in a pass. `turn` is its place in an iteration.
fn accesses(access: Access, turn: usize, step: i64) -> [Touch; 2] {
    [0, 1].map(|iteration| {
        let start = if (iteration == 1) == (step < 0) { 0 } else { SIZE };
        let time = if access == Access::Early { AFTER_ALL } else { 2 * iteration + turn };
        Touch { bytes: start..start + SIZE, is_store: access == Access::Store, time }
    })
}

fn as_believed(touch: &Touch, flaw: Option<Flaw>) -> Touch {
    let Touch { ref bytes, is_store, time } = *touch;
    match flaw {
        Some(Flaw::StoresOneByteShort) if is_store => Touch { bytes: bytes.start..bytes.end - 1, is_store, time },
        Some(Flaw::EarlyLoadInPlace) if time == AFTER_ALL => Touch { time: 2, ..touch.clone() },
        _ => touch.clone(),
    }
}
