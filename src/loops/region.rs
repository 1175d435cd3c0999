//! The stretches of a function that may get a copy: loops, and straight-line code.

use std::ops::Range;

use crate::ir::code::{Arity, BlockKind, Depth, Kind};
use crate::ir::layout::{Construct, Layout};
use crate::ir::{Code, Effect, LoadKind, Op, Site, StoreKind, Ty};
use crate::load::FEWEST_ACCESSES;
use crate::order::{FEWEST_VECTOR_OPERATIONS, is_movable};

/// In instructions. With these limits the work on a function is linear, however deeply its loops nest.
const LONGEST: usize = 6000;
const MOST_LOOPS: usize = 12;

#[derive(Clone, Debug)]
pub struct Region {
    /// All of its instructions. A loop's `loop` and `end` are among them.
    pub sites: Range<Site>,
    pub looping: Option<Looping>,
}

#[derive(Clone, Debug)]
pub struct Looping {
    /// The instructions from which control can come back to the start.
    pub body: Range<Site>,
    pub latch: Option<Latch>,
}

/// A test that is the last thing an iteration does.
#[derive(Clone, Copy, Debug)]
pub struct Latch {
    pub site: Site,
    /// Where it branches to leave the loop. Without one, it branches to go on.
    pub target: Option<Depth>,
}

impl Region {
    pub fn latch(&self) -> Option<Latch> {
        self.looping.as_ref()?.latch
    }

    /// Whether anything in it goes from one lane to another, or fills only a part of a vector.
    pub fn moves_lanes(&self, code: &Code) -> bool {
        self.kinds(code).any(|kind| match *kind {
            Kind::Op(
                Op::Shuffle(_) | Op::Swizzle | Op::Extend(..) | Op::ExtMul(..) | Op::Narrow(..) | Op::Replace(..),
            ) => true,
            Kind::Op(op) => op.is_simd() && op.result() != Ty::V128,
            Kind::Load(load) => !matches!(load.kind, LoadKind::Vector | LoadKind::Splat(_)),
            Kind::Store(store) => store.kind != StoreKind::Vector,
            _ => false,
        })
    }

    pub fn is_too_large(&self, code: &Code) -> bool {
        self.sites.end.index() - self.sites.start.index() > LONGEST
            || self.kinds(code).filter(|kind| matches!(kind, Kind::Begin(BlockKind::Loop, _))).nth(MOST_LOOPS).is_some()
    }

    pub fn kinds<'a>(&self, code: &'a Code) -> impl Iterator<Item = &'a Kind> + Clone + use<'a> {
        code.slice(&self.sites).iter().map(|instr| &instr.kind)
    }

    /// Whether it computes on vectors. Compilers also copy and clear memory with them, in scalar code.
    pub fn has_vectors(&self, code: &Code) -> bool {
        self.kinds(code).any(|kind| match kind {
            Kind::Op(op) => op.is_simd() && op.arity() > 0,
            Kind::Load(load) => load.kind.result().lane().is_none() && load.kind.bytes() < 16,
            _ => false,
        })
    }

    /// Whether it has no branch but the latch of a loop.
    pub fn is_straight(&self, code: &Code) -> bool {
        let is_control = |kind: &&Kind| kind.arity().is_none() || matches!(kind, Kind::Opaque(..));
        // Besides the latch, a loop has its `loop` and `end`, and perhaps a `br`.
        let own = self.looping.as_ref().map_or(Some(0), |_| Some(3 + usize::from(self.latch()?.target.is_some())));
        own == Some(self.kinds(code).filter(is_control).count())
    }

    /// Whether a block can be put around it, which renumbers the branches that leave it.
    pub fn can_be_wrapped(&self, code: &Code, may_rethrow: bool) -> bool {
        self.kinds(code).all(|kind| match kind {
            Kind::BrTable(_) | Kind::Opaque(Effect::Branch(_), _) => false,
            Kind::Begin(BlockKind::Try | BlockKind::TryTable(_), _) => false,
            Kind::Opaque(Effect::Exit, _) => !may_rethrow,
            _ => true,
        })
    }
}

/// Every loop that can go round, outer ones first.
pub fn loops<'a>(code: &'a Code, layout: &'a Layout) -> impl Iterator<Item = Region> + 'a {
    let is_loop = |construct: &&Construct| construct.kind == BlockKind::Loop && construct.arity.inputs == 0;
    layout.constructs.iter().filter(is_loop).filter_map(|construct| {
        let Construct { begin, end, .. } = *construct;
        let last_branch = *construct.branches.last()?;
        let statement_end = match layout.outermost_without(last_branch, end) {
            Some(scope) => layout.construct(scope.construct).end,
            None => last_branch,
        };
        let before = |back: u32| Site(end.0 - back);
        let latch = match (code.kind(before(2)), code.kind(before(1))) {
            (_, Kind::BrIf(Depth(0))) if construct.arity == Arity::default() => {
                Some(Latch { site: before(1), target: None })
            }
            (&Kind::BrIf(target @ Depth(1..)), Kind::Br(Depth(0))) => {
                Some(Latch { site: before(2), target: Some(target) })
            }
            _ => None,
        };
        let body = begin.next()..statement_end.next();
        let latch = latch.filter(|_| construct.branches.len() == 1);
        Some(Region { sites: begin..end.next(), looping: Some(Looping { body, latch }) })
    })
}

/// The longest runs of statements that have no loop, no effect but stores, and no branch to the outside.
pub fn blocks(code: &Code, layout: &Layout, is_pure: &dyn Fn(&Kind) -> bool) -> Vec<Region> {
    let mut regions = runs(code, |site| statement(code, layout, site, is_pure));
    let is_access = |kind: &&Kind| matches!(kind, Kind::Load(_) | Kind::Store(_));
    regions.retain(|region| region.kinds(code).filter(is_access).count() >= FEWEST_ACCESSES as usize);
    regions
}

/// The longest runs of instructions that may change their order, with much vector code among them.
pub fn movable(code: &Code) -> Vec<Region> {
    let mut regions =
        runs(code, |site| Some((site.next(), code.kind(site).arity().filter(|_| is_movable(code.kind(site)))?)));
    let is_vector = |kind: &&Kind| matches!(kind, Kind::Op(op) if op.is_simd());
    regions.retain(|region| region.kinds(code).filter(is_vector).count() >= FEWEST_VECTOR_OPERATIONS);
    regions
}

/// Runs that take nothing from the stack and leave at most one value there. `step` says where the part at a site ends,
/// and what it does to the stack.
fn runs(code: &Code, step: impl Fn(Site) -> Option<(Site, Arity)>) -> Vec<Region> {
    let mut regions = Vec::new();
    let mut start = Site(1);
    while start.index() < code.instrs.len() {
        let (mut site, mut end, mut height) = (start, start, 0);
        while let Some((next, arity)) = step(site)
            && let Some(rest) = u32::checked_sub(height, arity.inputs)
            && next.index() - start.index() <= LONGEST
        {
            (site, height) = (next, rest + arity.outputs);
            end = if height <= 1 { site } else { end };
        }
        regions.extend((end > start).then_some(Region { sites: start..end, looping: None }));
        // What is pushed after the end is for an instruction that the run stopped at.
        start = site.max(start.next());
    }
    regions
}

/// Where the instruction or the closed construct at `site` ends, and what it does to the stack.
fn statement(code: &Code, layout: &Layout, site: Site, is_pure: &dyn Fn(&Kind) -> bool) -> Option<(Site, Arity)> {
    const LONGEST_CONSTRUCT: u32 = 200;
    let is_plain = |kind: &Kind| match kind {
        Kind::Opaque(..) => is_pure(kind),
        Kind::MemorySize(_) => false,
        _ => kind.arity().is_some(),
    };
    let &Kind::Begin(kind @ (BlockKind::Block | BlockKind::If), arity) = code.kind(site) else {
        return code.kind(site).arity().filter(|_| is_plain(code.kind(site))).map(|arity| (site.next(), arity));
    };
    let end =
        Some(layout.construct(layout.construct_at(code, site)).end).filter(|end| end.0 - site.0 < LONGEST_CONSTRUCT)?;
    let mut level = 0;
    for instr in &code.instrs[site.index()..end.index()] {
        match instr.kind {
            Kind::Begin(BlockKind::Block | BlockKind::If, _) => level += 1,
            Kind::End => level -= 1,
            Kind::Else => {}
            Kind::Br(depth) | Kind::BrIf(depth) => (depth.0 < level).then_some(())?,
            kind => is_plain(&kind).then_some(())?,
        }
    }
    Some((end.next(), Arity { inputs: arity.inputs + u32::from(kind == BlockKind::If), ..arity }))
}
