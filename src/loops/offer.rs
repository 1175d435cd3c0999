//! The copies that a function could get, each as so much time saved for so many bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rangemap::RangeSet;

use super::callees::Callees;
use super::candidate::{Candidate, Drafter, Effort};
use super::draft::Action;
use super::emit::{Emitted, Frame, emit};
use super::plan;
use super::refusal::{Refusal, Remark, Verdict};
use super::region::{self, Region};
use super::reordering::reordering;
use super::strides::Strides;
use super::subject::Subject;
use super::surroundings::Surroundings;
use crate::cost::{Cost, Frequency, Score, WHOLE_SHARE};
use crate::engine::Settings;
use crate::engine::engine_idioms::may_have_byte_dot_product;
use crate::ir::code::Depth;
use crate::ir::layout::Construct;
use crate::ir::wiring::Function;
use crate::ir::{Local, Site, Ty};
use crate::report::Pass;

/// What reports call the copy of a loop that has vectors, of a scalar loop, and of straight-line code.
pub const COPY_KINDS: [&str; 3] = [WIDEN_LOOP, VECTORIZE_LOOP, VECTORIZE_BLOCK];
const WIDEN_LOOP: &str = "widen-loop";
const VECTORIZE_LOOP: &str = "vectorize-loop";
const VECTORIZE_BLOCK: &str = "vectorize-block";

/// However good its passes, a copy of a short loop leaves this share of the time to its guard and the last iterations.
const LEAST_IF_SHORT: Score = 150;
/// Most strides are those of rows.
const GUESSES_PER_HIT: i32 = 3;

pub struct Offer {
    pub kind: &'static str,
    pub sites: Range<Site>,
    /// The blocks to put before those, in order.
    pub(super) copies: Vec<Emitted>,
    pub(super) original: Original,
    /// The loop before which `memory.size` is to be read for the copies, since that is a call on SpiderMonkey.
    pub(super) sized_at: Option<Site>,
    /// What the original leaves on the stack.
    pub(super) result: Option<Ty>,
    /// In one call of the function.
    pub saving: Cost,
    /// For each iteration, or each time that straight-line code runs.
    pub saving_each: Cost,
    /// How many loops are around that.
    pub depth: u32,
    /// The share of the region's time that is left, in 1024ths.
    pub share: Score,
    /// The same for the copy that gains least. There is no telling which way an invariant branch goes.
    pub(super) worst_share: Score,
    /// How many iterations a pass of each copy does. `None` is all.
    pub iterations: Vec<Option<usize>>,
    /// Whether all its copies are for guesses at a stride. Its figures are then averages over hits and misses.
    pub is_guess: bool,
    pub assigned: BTreeSet<Local>,
}

impl Offer {
    pub fn verdict(&self) -> Verdict {
        let saved = (WHOLE_SHARE - self.share) * if self.is_guess { GUESSES_PER_HIT.into() } else { 1 };
        let (kind, iterations, is_guess) = (self.kind, self.iterations.clone(), self.is_guess);
        Verdict::Copied { kind, iterations, share: (WHOLE_SHARE - saved).max(0), is_guess }
    }
}

/// What becomes of the code that an offer is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Original {
    Follows,
    /// It follows, in a block with its copies, which skip it by leaving that.
    Wrapped,
    /// It is a loop, and each of its iterations starts with the copies.
    Surrounds,
    /// The one copy needs no checks, and takes its place.
    Dropped,
}

/// What the rules have saved in each innermost loop in one call of its function, by its offset in the input.
pub type Savings = BTreeMap<u32, Cost>;

/// The offers, which do not overlap, in the order of the code; and why the other loops have none.
pub fn offers(
    function: &Function,
    callees: &Callees,
    savings: &Savings,
    settings: &Settings,
    effort: Effort,
) -> (Vec<Offer>, Vec<Remark>) {
    let Function { code, layout, .. } = function;
    let surroundings = Surroundings::new(function, callees);
    let remark = |site: Site, refusal| Remark { offset: layout.place(site).offset, verdict: Verdict::Refused(refusal) };
    let copied: RangeSet<Site> = layout.copies.iter().map(|copy| copy.whole.clone()).collect();
    let offer = |region: &Region| match copied.overlaps(&region.sites) {
        true => Err(Refusal::AlreadyCopied),
        false => offer(&surroundings, region, savings, settings, effort),
    };
    let (mut found, mut remarks, mut dependent) = (Vec::new(), Vec::new(), BTreeSet::new());
    for region in region::loops(code, layout).filter(|region| !layout.is_in_copy(region.sites.start)) {
        match offer(&region) {
            Ok(offer) => found.push(offer),
            Err(refusal) => {
                dependent.extend((refusal == Refusal::Dependence).then_some(region.sites.start));
                remarks.push(remark(region.sites.start, refusal));
            }
        }
    }
    // An inner loop gains nothing if it is short, as it often is, while the loop around it gains either way.
    let has_loop = |offer: &Offer| layout.construct(layout.construct_at(code, offer.sites.start)).has_loop;
    found
        .sort_by_key(|offer| if has_loop(offer) { 2 * offer.worst_share } else { 5 * offer.share.max(LEAST_IF_SHORT) });
    let (mut offers, mut taken) = (Vec::new(), RangeSet::new());
    for offer in found {
        if taken.overlaps(&offer.sites) {
            remarks.push(remark(offer.sites.start, Refusal::Nested));
        } else {
            taken.insert(offer.sites.clone());
            offers.push(offer);
        }
    }
    let blocks = region::blocks(code, layout, &|kind| callees.of(kind).is_some());
    // A block that is most of such a loop would wait for its own stores, longer than scalars do.
    let is_dependent = |region: &Region| {
        layout.loop_at(region.sites.start).is_some_and(|Construct { begin, end, .. }| {
            dependent.contains(begin) && 2 * (region.sites.end.0 - region.sites.start.0) > end.0 - begin.0
        })
    };
    let blocks = blocks.iter().filter(|region| !taken.overlaps(&region.sites) && !is_dependent(region));
    let blocks: Vec<_> = blocks.flat_map(offer).collect();
    taken.extend(blocks.iter().map(|offer| offer.sites.clone()));
    offers.extend(blocks);
    let is_free = |region: &&Region| !taken.overlaps(&region.sites) && !copied.overlaps(&region.sites);
    let movable = if settings.skipped.contains(&Pass::Order) { Vec::new() } else { region::movable(code) };
    offers.extend(
        movable.iter().filter(is_free).filter_map(|region| reordering(&surroundings, region, settings.weights)),
    );
    offers.sort_by_key(|offer| offer.sites.start);
    (offers, remarks)
}

fn offer(
    surroundings: &Surroundings,
    region: &Region,
    savings: &Savings,
    settings: &Settings,
    effort: Effort,
) -> Result<Offer, Refusal> {
    let Function { code, layout, .. } = surroundings.function;
    if region.is_too_large(code) {
        return Err(Refusal::TooLarge);
    }
    let has_vectors = region.has_vectors(code);
    if !has_vectors && settings.skipped.contains(&Pass::Scalars) {
        return Err(Refusal::Skipped);
    }
    // SpiderMonkey knows that idiom only while its mask has one use, and straight-line vector code is the rules' own.
    let instrs = code.slice(&region.sites);
    if has_vectors && (region.looping.is_none() || may_have_byte_dot_product(instrs)) {
        return Err(Refusal::NoGain);
    }
    let can_be_wrapped = region.can_be_wrapped(code, surroundings.has_handlers());
    let saved = savings.get(&layout.place(region.sites.start).offset).filter(|_| region.looping.is_some());
    let subject = Subject {
        surroundings,
        region,
        caught: surroundings.caught(region),
        aliases: if region.looping.is_some() { surroundings.aliases(region) } else { BTreeMap::new() },
        sized_at: surroundings.steady_loop(region.sites.start),
        saved: saved.map_or(Cost::default(), |&saved| Frequency::at(layout, region.sites.start.next()).each(saved)),
        has_vectors,
        can_be_wrapped,
        strides: Strides::new(),
        reenters: false,
    };
    let copies = plan::copies(&Drafter { subject: &subject, settings, effort })?;
    let target = region.latch().and_then(|latch| latch.target);
    let operands = |action| {
        copies.iter().flat_map(move |Candidate { draft, .. }| {
            draft.steps.iter().filter(move |step| step.action == action).map(|&step| &draft.graph[draft.operand(step)])
        })
    };
    let needs_wrapper = target.is_none() && operands(Action::Finish).next().is_some();
    let emitted = |Candidate { draft, layout: own, fewest_passes, .. }: &Candidate| {
        let (locals, source) = (code.locals.len(), layout.place(region.sites.start).offset);
        emit(draft, own, Frame { locals, finish: target.unwrap_or(Depth(1)), fewest_passes: *fewest_passes, source })
    };
    let first = copies.iter().find(|copy| !copy.is_guess).unwrap_or(&copies[0]);
    let saved = (first.replaced.whole - first.time().whole).shared_by(if first.is_guess { GUESSES_PER_HIT } else { 1 });
    let site = if first.iterations().is_some() { region.sites.start.next() } else { region.sites.start };
    let each = |cost: Cost| cost.shared_by(first.iterations().unwrap_or(1) as i32);
    Ok(Offer {
        kind: match (has_vectors, &region.looping) {
            (true, _) => WIDEN_LOOP,
            (false, Some(_)) => VECTORIZE_LOOP,
            (false, None) => VECTORIZE_BLOCK,
        },
        sites: region.sites.clone(),
        copies: copies.iter().map(emitted).collect(),
        original: match (first.reenters, needs_wrapper) {
            (true, _) => Original::Surrounds,
            (_, true) => Original::Wrapped,
            _ => Original::Follows,
        },
        sized_at: subject.sized_at,
        result: operands(Action::Result).next().and_then(|result| result.ty),
        saving: each(Frequency::at(layout, site).of(saved)),
        saving_each: each(saved),
        depth: layout.loop_at(site).map_or(0, |innermost| innermost.loop_depth),
        share: settings.weights.share(&(first.replaced.whole - saved), &first.replaced.whole),
        worst_share: copies.iter().map(|copy| copy.share(&settings.weights)).fold(0, Score::max),
        is_guess: first.is_guess,
        iterations: copies.iter().map(Candidate::iterations).collect(),
        assigned: surroundings.assigned(&region.sites),
    })
}
