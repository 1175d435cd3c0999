//! Puts copies into their function.

use std::collections::{BTreeMap, BTreeSet};

use super::offer::{Offer, Original};
use super::tries::Tries;
use crate::emit::encoded_length;
use crate::ir::code::{Arity, BlockKind, Depth, Kind};
use crate::ir::marker::{Marker, Reach, Stamp};
use crate::ir::memory::Memory;
use crate::ir::{Code, Instr, Local, Site, Ty};

const TYPES: [Ty; 5] = [Ty::I32, Ty::I64, Ty::F32, Ty::F64, Ty::V128];
/// The most that a copy adds besides its instructions: its wrapper, declarations of locals, and longer sizes.
const DECLARATION_BYTES: usize = 24;

/// The locals that copies share, after those of the function: so many of each type.
struct Pool([usize; TYPES.len()]);

impl Pool {
    fn of<'a>(offers: impl Iterator<Item = &'a Offer> + Clone) -> Pool {
        let copies = offers.clone().flat_map(|offer| &offer.copies);
        let is_result = |ty| offers.clone().any(|offer| offer.result == Some(ty));
        let most = |ty| copies.clone().map(|copy| copy.temporaries.iter().filter(|&&own| own == ty).count()).max();
        Pool(TYPES.map(|ty| most(ty).unwrap_or(0).max(is_result(ty).into())))
    }

    fn types(&self) -> impl Iterator<Item = Ty> {
        TYPES.into_iter().zip(self.0).flat_map(|(ty, count)| std::iter::repeat_n(ty, count))
    }

    /// The local for each of `temporaries`, if the pool starts at `first`.
    fn locals(&self, first: usize, temporaries: &[Ty]) -> Vec<Local> {
        let mut next = TYPES.map(|ty| first + self.0[..ty as usize].iter().sum::<usize>());
        let local = |&ty: &Ty| {
            next[ty as usize] += 1;
            Local::new(next[ty as usize] - 1)
        };
        temporaries.iter().map(local).collect()
    }
}

/// The most bytes that each of `offers` adds to `code`, whichever of the others go with it.
pub fn prices(code: &Code, offers: &[Offer]) -> Vec<usize> {
    let sizes: BTreeSet<_> = offers.iter().filter_map(Offer::early_size).map(|(_, memory)| memory.index).collect();
    let counters = offers.iter().filter(|offer| offer.original == Original::Surrounds).count();
    let highest = Local::new(code.locals.len() + Pool::of(offers.iter()).types().count() + sizes.len() + counters);
    offers.iter().map(|offer| offer.price(code, highest)).collect()
}

impl Offer {
    /// The loop before which its copies have the size of a memory read.
    fn early_size(&self) -> Option<(Site, Memory)> {
        let mut kinds = self.copies.iter().flat_map(|copy| &copy.instrs).map(|instr| instr.kind);
        self.sized_at.zip(kinds.find_map(|kind| if let Kind::MemorySize(memory) = kind { Some(memory) } else { None }))
    }

    fn price(&self, code: &Code, highest: Local) -> usize {
        let widest = |local: Local| if local.index() < code.locals.len() { local } else { highest };
        let counting = Tries::of(self, highest).into_iter().flat_map(|tries| tries.instructions());
        let frame = frame(Marker::LARGEST).chain(counting);
        let instrs =
            self.copies.iter().flat_map(|copy| copy.instrs.iter().map(|instr| instr.kind).chain(frame.clone()));
        let reads = self.copies.iter().map(|_| Kind::Get(highest));
        let sizing = self.early_size().into_iter().flat_map(|(_, memory)| sizing(memory, highest).chain(reads.clone()));
        let region = code.slice(&self.sites);
        let dropped = region.iter().filter(|_| self.original == Original::Dropped);
        let branches = region.iter().filter(
            |instr| matches!(instr.kind, Kind::Br(depth) | Kind::BrIf(depth) if (depth.0 + 1).is_multiple_of(128)),
        );
        let added: usize = instrs.chain(sizing).map(|kind| encoded_length(&kind.with_local(widest))).sum();
        added.saturating_sub(dropped.map(|instr| encoded_length(&instr.kind)).sum())
            + branches.count()
            + self.result.map_or(0, |_| 3 * encoded_length(&Kind::Get(highest)))
            + DECLARATION_BYTES
    }
}

/// The block of a copy, with its marker.
fn frame(marker: Marker) -> impl Iterator<Item = Kind> + Clone {
    marker.instructions().into_iter().chain([Kind::End])
}

/// Reads the size of `memory` into `local`. A memory never shrinks, so any later guard may go by that.
fn sizing(memory: Memory, local: Local) -> impl Iterator<Item = Kind> {
    let marker = Marker::new(0, Reach::Nothing);
    marker.instructions().into_iter().chain([Kind::MemorySize(memory), Kind::Set(local), Kind::End])
}

/// `original` with the copies of `offers`, which are in its order. Each comes with the bytes to charge it with.
pub fn splice(original: &Code, offers: &[(&Offer, usize)], stamp: Stamp) -> Code {
    let pool = Pool::of(offers.iter().map(|offer| offer.0));
    let locals = original.locals.iter().copied().chain(pool.types().map(Some)).collect();
    let code = Code { instrs: Vec::new(), locals, targets: original.targets.clone(), ..*original };
    let mut splicer =
        Splicer { original, code, pool, stamp, sizes: BTreeMap::new(), sizings: BTreeMap::new(), done: Site(0) };
    for (site, memory) in offers.iter().filter_map(|offer| offer.0.early_size()) {
        let ty = memory.address_lane().scalar();
        splicer.sizes.entry(memory.index).or_insert_with(|| splicer.code.add_local(ty));
        splicer.sizings.insert((site, memory.index), memory);
    }
    for &(offer, charge) in offers {
        splicer.keep(offer.sites.start);
        splicer.offer(offer, charge);
    }
    splicer.keep(Site::new(original.instrs.len()));
    splicer.code
}

struct Splicer<'a> {
    original: &'a Code,
    code: Code,
    pool: Pool,
    /// For the first copy.
    stamp: Stamp,
    /// The local that has the size of each memory, and the reads of those that are yet to be written.
    sizes: BTreeMap<u32, Local>,
    sizings: BTreeMap<(Site, u32), Memory>,
    /// The first instruction of the original that is yet to be written.
    done: Site,
}

impl Splicer<'_> {
    fn make(&mut self, kinds: impl IntoIterator<Item = Kind>, site: Site) {
        let origin = self.original.instrs[site.index()].origin.derived();
        self.code.instrs.extend(kinds.into_iter().map(|kind| Instr { kind, origin }));
    }

    /// Writes the original up to `end`.
    fn keep(&mut self, end: Site) {
        while let Some(sizing_here) = self.sizings.first_entry().filter(|entry| entry.key().0 < end) {
            let ((site, index), memory) = sizing_here.remove_entry();
            self.code.instrs.extend(&self.original.instrs[self.done.index()..site.index()]);
            self.make(sizing(memory, self.sizes[&index]), site);
            self.done = site;
        }
        self.code.instrs.extend(&self.original.instrs[self.done.index()..end.index()]);
        self.done = end;
    }

    fn offer(&mut self, offer: &Offer, mut charge: usize) {
        let (first, start) = (self.original.locals.len(), offer.sites.start);
        let is_wrapped = offer.original == Original::Wrapped;
        // A new block has no type, so the result goes through a local.
        let result = offer.result.map(|ty| self.pool.locals(first, &[ty])[0]);
        self.make(is_wrapped.then_some(Kind::Begin(BlockKind::Block, Arity::default())), start);
        let tries = Tries::of(offer, Local::new(self.code.locals.len()));
        if tries.is_some() {
            self.code.add_local(Ty::I32);
            self.code.instrs.push(self.original.instrs[start.index()]);
        }
        for copy in &offer.copies {
            let reach = match offer.original {
                Original::Follows => Reach::Loop,
                Original::Wrapped | Original::Surrounds => Reach::Block,
                Original::Dropped => Reach::Nothing,
            };
            let (charge, stamp) = (std::mem::take(&mut charge) as u32, std::mem::take(&mut self.stamp));
            self.make(Marker { charge, reach, stamp }.instructions(), start);
            let written = self.code.instrs.len();
            let locals = self.pool.locals(first, &copy.temporaries);
            let shared = |local: Local| local.index().checked_sub(first).map_or(local, |index| locals[index]);
            self.code.instrs.extend(copy.instrs.iter().map(|instr| match instr.kind {
                Kind::MemorySize(memory) if offer.sized_at.is_some() => {
                    Instr { kind: Kind::Get(self.sizes[&memory.index]), ..*instr }
                }
                kind => Instr { kind: kind.with_local(shared), ..*instr },
            }));
            if let Some((tries, end)) = tries.zip(copy.end_of_loop()) {
                let origin = self.original.instrs[start.index()].origin.derived();
                for (index, kinds) in [(end, &tries.reset()[..]), (copy.first_count, &tries.count())] {
                    let made = kinds.iter().map(|&kind| Instr { kind, origin });
                    self.code.instrs.splice(written + index..written + index, made);
                }
            }
            let finish = result.filter(|_| is_wrapped).and_then(|_| self.code.instrs.pop());
            self.make(
                result.map(Kind::Set).into_iter().chain(finish.map(|instr| instr.kind)).chain([Kind::End]),
                start,
            );
        }
        match offer.original {
            Original::Dropped => {}
            Original::Surrounds => self.code.instrs.extend(&self.original.slice(&offer.sites)[1..]),
            Original::Follows | Original::Wrapped => self.original_of(offer),
        }
        let closing = [result.map(Kind::Set), Some(Kind::End)].into_iter().flatten().filter(|_| is_wrapped);
        self.make(closing.chain(result.map(Kind::Get)), Site(offer.sites.end.0 - 1));
        self.done = offer.sites.end;
    }

    fn original_of(&mut self, offer: &Offer) {
        let mut level = 0;
        for &instr in self.original.slice(&offer.sites) {
            let outwards =
                |Depth(depth)| Depth(depth + u32::from(depth >= level && offer.original == Original::Wrapped));
            let kind = match instr.kind {
                Kind::Br(depth) => Kind::Br(outwards(depth)),
                Kind::BrIf(depth) => Kind::BrIf(outwards(depth)),
                other => other,
            };
            level = level + u32::from(matches!(kind, Kind::Begin(..))) - u32::from(kind == Kind::End);
            self.code.instrs.push(Instr { kind, ..instr });
        }
    }
}

/// Charges `code` with so many bytes that no copy carries, and with those that it takes to say so.
pub fn charge(code: &mut Code, bytes: usize) {
    let own: usize = frame(Marker::LARGEST).map(|kind| encoded_length(&kind)).sum();
    let (receipt, origin) = (Marker::new((bytes + own + 1) as u32, Reach::Nothing), code.instrs[1].origin.derived());
    code.instrs.splice(1..1, frame(receipt).map(|kind| Instr { kind, origin }));
}
