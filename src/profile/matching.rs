//! Tells which script of a profile is a given module, and which function each of its frames is.
//!
//! A frame has a function's index or name, and the offset of its body. Other modules have the same indices, so the
//! offsets decide. They need not be equal, since the profile may be of this module before or after it was optimized.
//! That keeps the order of the bodies, and the distance between any two that have no vector code between them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Frame, Microseconds, Profile};
use crate::load::{Body, Module};
use crate::report::FunctionIndex;
use crate::symbols::Names;

/// The sizes of the code section and of a changed body may each lose four bytes of padding.
const PADDING: usize = 8;
/// Far more than copies of loops make a body grow by, as a factor.
const MOST_GROWTH: usize = 256;

/// The time of each function that took any.
pub fn self_times(module: &Module, profiles: &[Profile]) -> BTreeMap<FunctionIndex, Microseconds> {
    let layout = Layout::of(module);
    let mut times: BTreeMap<_, Microseconds> = BTreeMap::new();
    for profile in profiles {
        let fits: Vec<_> = profile.scripts.iter().filter_map(|script| layout.fit(script)).collect();
        // Small modules can look alike. One that was loaded from two URLs fits equally well twice.
        let best = fits.iter().map(|fit| fit.misfit).min();
        for (index, time) in fits.into_iter().filter(|fit| Some(fit.misfit) == best).flat_map(|fit| fit.times) {
            let total = times.entry(index).or_default();
            *total = total.saturating_add(time);
        }
    }
    times.retain(|_, time| *time > 0);
    times
}

/// A place in the module.
#[derive(Clone, Copy, Default)]
struct Place {
    offset: usize,
    /// How many of the bytes before it are in bodies and sections whose size optimizing may change.
    elastic: usize,
}

struct Layout<'a> {
    starts: BTreeMap<FunctionIndex, Place>,
    /// In the order of the module. Static functions may share a name.
    named: FxHashMap<&'a str, Vec<FunctionIndex>>,
}

struct Fit {
    times: Vec<(FunctionIndex, Microseconds)>,
    /// By how many bytes the distances between frames differ from those between their functions, in all.
    misfit: u64,
}

impl<'a> Layout<'a> {
    fn of(module: &Module<'a>) -> Layout<'a> {
        let before_code = module.sections.iter().take_while(|section| !section.is_code());
        let mut elastic = before_code.filter(|section| section.name.is_some()).map(|custom| custom.whole.len()).sum();
        let start = |body: &Body| {
            let place = Place { offset: body.range().start, elastic };
            elastic += if body.mentions_vectors || body.prospect.promise > 0 { body.whole.len() } else { 0 };
            (body.index(), place)
        };
        let mut named: FxHashMap<_, Vec<_>> = FxHashMap::default();
        Names::of(module).raw().for_each(|(index, name)| named.entry(name).or_default().push(index));
        Layout { starts: module.bodies.iter().map(start).collect(), named }
    }

    /// Of the functions after `previous` that the frame may be, that which is the nearest to `expected`.
    fn function(&self, frame: &Frame, previous: Place, expected: usize) -> Option<(FunctionIndex, Place)> {
        let numbered = frame.name.strip_prefix("wasm-function[").and_then(|rest| rest.strip_suffix(']')?.parse().ok());
        let numbered = numbered.map(FunctionIndex);
        let named = self.named.get(&*frame.name).map_or(numbered.as_slice(), Vec::as_slice);
        let split = named.partition_point(|index| self.starts.get(index).is_some_and(|at| at.offset < expected));
        let around = &named[split.saturating_sub(1)..named.len().min(split + 1)];
        let places = around.iter().filter_map(|index| Some((*index, *self.starts.get(index)?)));
        places.filter(|(_, at)| at.offset > previous.offset).min_by_key(|(_, at)| at.offset.abs_diff(expected))
    }

    /// `None` if the script is another module, or another build of this one.
    fn fit(&self, script: &[Frame]) -> Option<Fit> {
        let mut fit = Fit { times: Vec::new(), misfit: 0 };
        let (mut agreeing, mut contradicting) = (0, 0);
        let (mut previous, mut previous_offset) = (Place::default(), 0);
        for frame in script {
            let theirs = frame.offset - previous_offset;
            let Some((index, place)) = self.function(frame, previous, previous.offset.saturating_add(theirs)) else {
                contradicting += 1;
                continue;
            };
            let (ours, elastic) = (place.offset - previous.offset, place.elastic - previous.elastic);
            let explicable =
                ours.saturating_sub(elastic + PADDING)..=elastic.saturating_mul(MOST_GROWTH).saturating_add(ours);
            if ours.abs_diff(theirs) <= PADDING {
                agreeing += 1;
            } else if !explicable.contains(&theirs) {
                contradicting += 1;
            }
            fit.times.push((index, frame.self_time));
            fit.misfit += ours.abs_diff(theirs) as u64;
            (previous, previous_offset) = (place, frame.offset);
        }
        // A body can lose all its vector code, and then nothing shows that it was ever longer.
        (contradicting == 0 || agreeing > 2 * contradicting).then_some(fit)
    }
}
