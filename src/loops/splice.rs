//! Puts copies into their function.

use super::offer::Offer;
use crate::emit::encoded_length;
use crate::ir::code::{Arity, BlockKind, Depth, Kind, Origin};
use crate::ir::marker::{Marker, Reach};
use crate::ir::{Code, Instr, Local, Ty};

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
    let highest = Local::new(code.locals.len() + Pool::of(offers.iter()).types().count());
    offers.iter().map(|offer| offer.price(code, highest)).collect()
}

impl Offer {
    fn price(&self, code: &Code, highest: Local) -> usize {
        let widest = |local: Local| if local.index() < code.locals.len() { local } else { highest };
        let frame = frame(Marker { charge: u32::MAX >> 12, reach: Reach::Block });
        let instrs =
            self.copies.iter().flat_map(|copy| copy.instrs.iter().map(|instr| instr.kind).chain(frame.clone()));
        let branches = code.instrs[self.sites.start.index()..self.sites.end.index()].iter().filter(
            |instr| matches!(instr.kind, Kind::Br(depth) | Kind::BrIf(depth) if (depth.0 + 1).is_multiple_of(128)),
        );
        instrs.map(|kind| encoded_length(&kind.with_local(widest))).sum::<usize>()
            + branches.count()
            + self.result.map_or(0, |_| 3 * encoded_length(&Kind::Get(highest)))
            + DECLARATION_BYTES
    }
}

/// The block of a copy, with its marker.
fn frame(marker: Marker) -> impl Iterator<Item = Kind> + Clone {
    marker.instructions().into_iter().chain([Kind::End])
}

/// `original` with the copies of `offers`, which are in its order. Each comes with the bytes to charge it with.
pub fn splice(original: &Code, offers: &[(&Offer, usize)]) -> Code {
    let (pool, first) = (Pool::of(offers.iter().map(|offer| offer.0)), original.locals.len());
    let locals = original.locals.iter().copied().chain(pool.types().map(Some)).collect();
    let mut code = Code { instrs: Vec::new(), locals, targets: original.targets.clone(), ..*original };
    let mut copied = 0;
    for &(offer, mut charge) in offers {
        let region = &original.instrs[offer.sites.start.index()..offer.sites.end.index()];
        code.instrs.extend(&original.instrs[copied..offer.sites.start.index()]);
        copied = offer.sites.end.index();
        let made = |kind, origin: Origin| Instr { kind, origin: origin.derived() };
        let wrapper = offer.is_wrapped.then_some(Kind::Begin(BlockKind::Block, Arity::default()));
        // A new block has no type, so the result goes through a local.
        let result = offer.result.map(|ty| pool.locals(first, &[ty])[0]);
        code.instrs.extend(wrapper.map(|kind| made(kind, region[0].origin)));
        for copy in &offer.copies {
            let reach = if wrapper.is_some() { Reach::Block } else { Reach::Loop };
            let marker = Marker { charge: std::mem::take(&mut charge) as u32, reach };
            let mut frame: Vec<_> = frame(marker).map(|kind| made(kind, region[0].origin)).collect();
            let (end, locals) = (frame.pop(), pool.locals(first, &copy.temporaries));
            let shared = |local: Local| local.index().checked_sub(first).map_or(local, |index| locals[index]);
            let body = copy.instrs.iter().map(|instr| Instr { kind: instr.kind.with_local(shared), ..*instr });
            code.instrs.extend(frame.into_iter().chain(body));
            let finish = result.and_then(|_| code.instrs.pop());
            code.instrs.extend(
                result.map(|local| made(Kind::Set(local), region[0].origin)).into_iter().chain(finish).chain(end),
            );
        }
        let mut level = 0;
        for &instr in region {
            let outwards = |Depth(depth)| Depth(depth + u32::from(depth >= level && wrapper.is_some()));
            let kind = match instr.kind {
                Kind::Br(depth) => Kind::Br(outwards(depth)),
                Kind::BrIf(depth) => Kind::BrIf(outwards(depth)),
                other => other,
            };
            level = level + u32::from(matches!(kind, Kind::Begin(..))) - u32::from(kind == Kind::End);
            code.instrs.push(Instr { kind, ..instr });
        }
        let closing = [result.map(Kind::Set), wrapper.and(Some(Kind::End)), result.map(Kind::Get)];
        code.instrs.extend(closing.into_iter().flatten().map(|kind| made(kind, region[region.len() - 1].origin)));
    }
    code.instrs.extend(&original.instrs[copied..]);
    code
}

/// Charges `code` with so many bytes that no copy carries, and with those that it takes to say so.
pub fn charge(code: &mut Code, bytes: usize) {
    let receipt = |charge| {
        let marker = Marker { charge, reach: Reach::Block };
        [Kind::Begin(BlockKind::Block, Arity::default())].into_iter().chain(frame(marker)).chain([Kind::End])
    };
    let own: usize = receipt(u32::MAX >> 12).map(|kind| encoded_length(&kind)).sum();
    let origin = code.instrs[1].origin.derived();
    code.instrs.splice(1..1, receipt((bytes + own + 1) as u32).map(|kind| Instr { kind, origin }));
}
