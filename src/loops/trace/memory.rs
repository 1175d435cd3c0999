//! Loads and stores, by where they are relative to each other.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::predicate::{self, Literal};
use super::{Path, Stop, Trace};
use crate::analysis::affine::{Affine, Atom};
use crate::engine::context::Expr;
use crate::ir::memory::Memory;
use crate::ir::{
    Address, Int, Lane, Load, LoadKind, Logic, NodeKind, Op, Relation, Shape, Shift, Sign, Site, Store, StoreKind,
    Value, index_type,
};
use crate::loops::refusal::Refusal;
use crate::loops::scalarize::{self, Part};
use crate::loops::skeleton::{GUARD, PASS};
use crate::loops::terms::Terms;

/// Constants in addresses are below this, so that sums of a few cannot overflow.
const FARTHEST: u64 = 1 << 40;
/// An index that keeps its accesses within so many bytes is checked once, as a table.
const LARGEST_TABLE: i128 = 1 << 15;

/// How deep the selects that choose an address may nest.
const DEEPEST_CHOICE: u32 = 3;

index_type! {
    /// The variable part of an address.
    Base
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub base: Base,
    /// From the base to the address operand, which wraps.
    pub displacement: i64,
    /// From the base to the first byte.
    pub position: i64,
    pub size: i64,
}

impl Access {
    pub fn bytes(&self) -> Range<i64> {
        self.position..self.position + self.size
    }

    pub(super) fn overlaps(&self, other: &Access) -> bool {
        self.base == other.base && self.position < other.bytes().end && other.position < self.bytes().end
    }
}

/// The low bytes of `value`, stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cell {
    pub access: Access,
    pub value: Value,
    pub iteration: usize,
    pub source: u32,
}

/// An access that the original code may make. They are listed in its order.
#[derive(Clone, Copy)]
pub struct Event {
    pub access: Access,
    pub is_store: bool,
    /// The node that reads the memory. A load of what the pass has stored has none.
    pub load: Option<Value>,
    pub(super) site: Site,
}

impl Event {
    /// The site of a load that the original does not have.
    pub(super) const WRITE_BACK: Site = Site(0);

    pub(super) fn store(access: Access) -> Event {
        Event { access, is_store: true, load: None, site: Site(0) }
    }
}

/// The bases and loads that all traces of a region share.
#[derive(Clone, Default)]
pub struct Accesses {
    pub memory: Option<Memory>,
    bases: Vec<Affine>,
    numbers: FxHashMap<crate::analysis::affine::Terms, Base>,
    loads: FxHashMap<(Base, i64, LoadKind, Option<Value>, Site), Value>,
}

impl Accesses {
    pub fn base(&self, base: Base) -> &Affine {
        &self.bases[base.index()]
    }

    /// The numbers that the part of `base` which changes can add to it, if they are few.
    pub fn table_span(terms: &Terms, base: &Affine, lane: Lane) -> Option<Range<i64>> {
        let (_, indices) = terms.split(base, PASS);
        let mut span = crate::analysis::Range::new(0, 0);
        for &(atom, coefficient) in &indices.terms {
            let Atom::Lane(value, index) = atom else { return None };
            let factor = lane.signed(coefficient).into();
            let range = terms.facts(value).lane(lane, index.into()).tightest();
            span = span.plus(range.times(crate::analysis::Range::new(factor, factor)));
        }
        let is_small = span.span() < LARGEST_TABLE && span.magnitude().max < FARTHEST.into();
        (is_small && !indices.terms.is_empty()).then_some(span.min as i64..span.max as i64)
    }
}

impl Trace<'_> {
    fn access(&mut self, address: Address, sum: Affine, size: usize) -> Result<Access, Stop> {
        let accesses = &mut *self.accesses;
        if *accesses.memory.get_or_insert(address.memory) != address.memory {
            return Err(Refusal::SeveralMemories.into());
        }
        let displacement = address.memory.address_lane().signed(sum.constant);
        if displacement.unsigned_abs().max(address.offset) >= FARTHEST {
            return Err(Refusal::NoStream.into());
        }
        let base = *accesses.numbers.entry(sum.terms.clone()).or_insert_with(|| {
            accesses.bases.push(Affine { constant: 0, ..sum });
            Base::new(accesses.bases.len() - 1)
        });
        Ok(Access { base, displacement, position: displacement + address.offset as i64, size: size as i64 })
    }

    /// The sum for an `operand` that is computed from data. A lane that does not run the load may have any index,
    /// so it gets a harmless one.
    fn confined(&mut self, operand: Value, Path { predicate: literals, limited: equals, .. }: &mut Path) -> Affine {
        let (mut sum, lane) = (self.terms.sum(operand), self.terms.lane(operand));
        let varies = |terms: &Terms, atom| matches!(atom, Atom::Lane(value, _) if terms.lineage(value).varies);
        let (_, changing) = self.terms.split(&sum, PASS);
        let is_gather = !changing.terms.is_empty() && changing.terms.iter().all(|term| varies(self.terms, term.0));
        if !is_gather || !literals.iter().any(|literal| self.terms.lineage(literal.value).varies) {
            return sum;
        }
        for literal in literals.iter() {
            let (relation @ (Relation::Lt | Relation::Le), Sign::Unsigned, compared, limit) =
                literal.comparison(self.terms)
            else {
                continue;
            };
            let Some(limit) = self.terms.exact(limit, Sign::Unsigned) else { continue };
            // Below a greater minimum, what is compared is the index itself.
            let is_greater = |minimum: &Expr| {
                minimum.op == Op::Int(Int::Min(Sign::Unsigned), Shape::Scalar(lane))
                    && self.terms.exact(minimum.b, Sign::Unsigned) > Some(limit)
            };
            let index = self.terms.expr(compared).filter(is_greater).map_or(compared, |minimum| minimum.a);
            let coefficient = sum.coefficient(Atom::Lane(index, 0));
            if coefficient != 0 {
                let last = (limit - i128::from(relation == Relation::Lt)) as i64;
                let limited = self.terms.int_with(Int::Min(Sign::Unsigned), compared, last);
                sum = sum.plus(coefficient, &self.terms.difference(limited, index), lane);
                *equals = Some((index, limited));
            }
        }
        if Accesses::table_span(self.terms, &sum, lane).is_some() {
            return sum;
        }
        let constant = if lane.signed(sum.constant) < 0 { 0 } else { sum.constant };
        let whole = self.terms.total(&Affine { constant: sum.constant - constant, ..sum }, lane);
        let (runs, zero) = (predicate::truth(self.terms, literals), self.terms.number(lane, 0));
        let masked = self.terms.select(runs, whole, zero);
        self.terms.sum(masked).plus(1, &Affine { constant, ..Affine::default() }, lane)
    }

    pub(super) fn load(&mut self, path: &mut Path, load: Load, args: &[Value], site: Site) -> Result<Value, Stop> {
        let sum = self.terms.sum(args[0]);
        let Some((choice, [then, otherwise])) = self.alternatives(&sum, self.terms.lane(args[0])) else {
            let sum = self.confined(args[0], path);
            return self.load_at(sum, path, load, args, site);
        };
        let (then, otherwise) =
            (self.load_at(then, path, load, args, site)?, self.load_at(otherwise, path, load, args, site)?);
        Ok(self.chosen(choice, then, otherwise))
    }

    fn load_at(&mut self, sum: Affine, path: &Path, load: Load, args: &[Value], site: Site) -> Result<Value, Stop> {
        let access = self.access(load.address, sum, load.kind.bytes())?;
        let cells = if self.width.keeps_order() { &[][..] } else { &path.cells };
        let value = match (self.stored(cells, access, site)?, load.kind) {
            (None, kind) => self.read(access, kind, args.get(1).copied(), site),
            (Some(value), LoadKind::Vector) => value,
            (Some(value), LoadKind::Scalar(ty, lane, sign)) => {
                let value = self.terms.resized(value, ty.lane().unwrap_or(lane));
                self.terms.low_bits(value, lane.bits(), sign)
            }
            _ => return Err(Refusal::MixedWidths.into()),
        };
        if self.lessons.promoted.contains(&site) { self.promoted(path, access, value) } else { Ok(value) }
    }

    /// A value whose low bytes are what `cells` have put at `access`, unless they have put nothing there.
    fn stored(&mut self, cells: &[Cell], access: Access, site: Site) -> Result<Option<Value>, Stop> {
        let Some(cell) = cells.iter().rfind(|cell| cell.access.overlaps(&access)) else { return Ok(None) };
        let skipped = access.position - cell.access.position;
        let (_, moving) = self.terms.split(self.accesses.base(access.base), PASS);
        if cell.iteration != self.iteration && !moving.terms.is_empty() {
            return Err(Refusal::Dependence.into());
        }
        if skipped < 0 || access.bytes().end > cell.access.bytes().end || skipped % access.size != 0 {
            return Err(Refusal::MixedWidths.into());
        }
        self.events.push(Event { access, is_store: false, load: None, site });
        Ok(Some(match (self.terms.ty(cell.value).lane(), Lane::of_bytes(access.size as usize)) {
            (None, Some(lane)) => {
                self.terms.op(Op::extract(lane, Sign::Unsigned, (skipped / access.size) as usize), &[cell.value])
            }
            (Some(whole), _) if skipped > 0 => {
                let bits = self.terms.resized(cell.value, whole.integer());
                self.terms.shifted(Shift::Right(Sign::Unsigned), bits, 8 * skipped)
            }
            _ => cell.value,
        }))
    }

    /// What the memory held before the pass. A load from an invariant address is made before the loop.
    fn read(&mut self, access: Access, kind: LoadKind, vector: Option<Value>, site: Site) -> Value {
        let address = Address { memory: self.accesses.memory.unwrap_or_default(), offset: 0 };
        let is_own = self.width.keeps_order();
        let earliest = if is_own || self.lessons.rewritten.contains(&site) && !self.runs_once() { PASS } else { GUARD };
        let key = (access.base, access.position, kind, vector, earliest);
        let load = self.accesses.loads.get(&key).copied().filter(|_| !is_own).unwrap_or_else(|| {
            // This stands in until the streams have their pointers.
            let base = self.terms.total(self.accesses.base(access.base), address.memory.address_lane());
            let args: Vec<_> = [base].into_iter().chain(vector).collect();
            self.terms.node(NodeKind::Load(Load { kind, address }), &args, earliest)
        });
        // Code that runs once has no invariants to tell from its data.
        self.terms.lineages[load.index()].varies |= self.runs_once();
        self.accesses.loads.insert(key, load);
        self.events.push(Event { access, is_store: false, load: Some(load), site });
        load
    }

    /// The i32 lanes of `vector` with these `indices`, computed from scalar loads.
    pub(super) fn words(&mut self, vector: Value, indices: Range<usize>) -> Vec<Value> {
        let Trace { terms, accesses, events, .. } = self;
        let mut parts = |terms: &mut Terms, Part { whole, skipped, kind }| {
            let time = events.iter().rposition(|event| event.load == Some(whole))?;
            let Event { access, site, .. } = events[time];
            let access = Access { position: access.position + i64::from(skipped), size: kind.bytes() as i64, ..access };
            let (address, base, earliest) =
                (terms.graph.access(whole)?.0, terms.graph[whole].args[0], terms.graph[whole].site.min(PASS));
            let known = accesses.loads.entry((access.base, access.position, kind, None, earliest));
            let load = *known.or_insert_with(|| terms.node(NodeKind::Load(Load { kind, address }), &[base], earliest));
            events.insert(time, Event { access, is_store: false, load: Some(load), site });
            Some(load)
        };
        scalarize::words(terms, &mut parts, vector, indices)
    }

    pub(super) fn store(&mut self, path: &mut Path, store: Store, args: &[Value]) -> Result<(), Stop> {
        let value = match store.kind {
            StoreKind::Lane(lane, index) => self.terms.op(Op::extract(lane, Sign::Unsigned, index.into()), &args[1..]),
            _ => args[1],
        };
        let (sum, size) = (self.terms.sum(args[0]), store.kind.written().len());
        if self.moves_in_inner_loop(&sum) {
            return Err(Refusal::InnerStore.into());
        }
        let Some((choice, sums)) = self.alternatives(&sum, self.terms.lane(args[0])) else {
            let access = self.access(store.address, sum, size)?;
            path.cells.push(self.cell(access, value));
            return Ok(());
        };
        let mut sides = [path.cells.clone(), path.cells.clone()];
        for (side, sum) in sides.iter_mut().zip(sums) {
            let access = self.access(store.address, sum, size)?;
            side.push(self.cell(access, value));
        }
        path.cells = self.merged_cells(choice, &sides[0], &sides[1])?;
        Ok(())
    }

    /// Compilers make one access of those that two arms make, and choose its address. This gives the condition and
    /// the two addresses, if each moves in step with the loop.
    fn alternatives(&mut self, sum: &Affine, lane: Lane) -> Option<(Literal, [Affine; 2])> {
        (!self.width.keeps_order()).then_some(())?;
        let varies = |value: Value| self.terms.lineage(value).varies;
        let mut data = sum.terms.iter().filter(|term| matches!(term.0, Atom::Lane(value, _) if varies(value)));
        let &(Atom::Lane(chosen, _), coefficient) = data.next().filter(|_| data.next().is_none())? else { return None };
        let mut arms = Vec::new();
        (self.terms.ty(chosen) == lane.scalar()).then_some(())?;
        let condition = self.picks_first(chosen, &mut arms, DEEPEST_CHOICE)?;
        let arms: [Value; 2] = arms.try_into().ok()?;
        let sums = arms.map(|arm| sum.clone().plus(coefficient, &self.terms.difference(arm, chosen), lane));
        self.has_alternatives = true;
        Some((Literal { value: condition, holds: true }, sums))
    }

    /// The condition on which selects make `chosen` the first of two `arms`, which this collects.
    fn picks_first(&mut self, chosen: Value, arms: &mut Vec<Value>, depth: u32) -> Option<Value> {
        if !self.terms.lineage(chosen).varies {
            arms.extend((!arms.contains(&chosen)).then_some(chosen));
            return Some(self.terms.number(Lane::I32, (arms[0] == chosen).into()));
        }
        let Expr { a, b, c, .. } =
            self.terms.expr(chosen).filter(|expr| matches!(expr.op, Op::Select(_)) && depth > 0)?;
        let (then, otherwise) = (self.picks_first(a, arms, depth - 1)?, self.picks_first(b, arms, depth - 1)?);
        let mut way = |holds, then| {
            let literals = [Literal { value: c, holds }, Literal { value: then, holds: true }];
            let fixed = literals[1].constant(self.terms);
            (fixed != Some(false)).then(|| predicate::truth(self.terms, &literals[..2 - usize::from(fixed.is_some())]))
        };
        match (way(true, then), way(false, otherwise)) {
            (Some(a), Some(b)) => Some(self.terms.logic(Logic::Or, a, b)),
            (a, b) => a.or(b).or(Some(then)),
        }
    }

    fn cell(&mut self, access: Access, value: Value) -> Cell {
        self.events.push(Event::store(access));
        let value = Lane::of_bytes(access.size as usize).map_or(value, |lane| self.terms.low_lane(value, lane));
        Cell { access, value, iteration: self.iteration, source: self.terms.source }
    }

    /// Where only one side stores, the other writes back what was there.
    pub(super) fn merged_cells(&mut self, choice: Literal, first: &[Cell], second: &[Cell]) -> Result<Vec<Cell>, Stop> {
        let shared = first.iter().zip(second).take_while(|(a, b)| a == b).count();
        let mut cells = first[..shared].to_vec();
        let differing = || first[shared..].iter().chain(&second[shared..]);
        // Where one side stores a word and the other its bytes, each byte is chosen.
        let parts = |&cell: &Cell| {
            let Cell { access, .. } = cell;
            let size = differing().filter(|other| other.access.overlaps(&access)).map(|other| other.access.size).min();
            let size = size.unwrap_or(access.size);
            access.bytes().step_by(size as usize).map(move |position| (Access { position, size, ..access }, cell))
        };
        for (access, Cell { value, source, access: whole, .. }) in differing().flat_map(parts) {
            if cells[shared..].iter().any(|cell| cell.access == access) {
                continue;
            }
            let part = Lane::of_bytes(access.size as usize).filter(|_| access != whole);
            let ty = part.map_or(self.terms.ty(value), Lane::scalar);
            let kind = Lane::of_bytes(access.size as usize)
                .map_or(LoadKind::Vector, |lane| LoadKind::Scalar(ty, lane, Sign::Unsigned));
            let mut sides = [value; 2];
            for (side, own) in sides.iter_mut().zip([first, second]) {
                *side = match self.stored(own, access, Event::WRITE_BACK)? {
                    Some(value) => ty.lane().map_or(value, |lane| self.terms.resized(value, lane)),
                    None if self.accesses.memory.is_some_and(|memory| memory.is_shared) => {
                        return Err(Refusal::SharedMemory.into());
                    }
                    None => self.read(access, kind, None, Event::WRITE_BACK),
                };
            }
            let value = self.chosen(choice, sides[0], sides[1]);
            cells.push(Cell { source, ..self.cell(access, value) });
        }
        Ok(cells)
    }

    /// To be called at the end: no load that was moved before the loop may read what the loop writes.
    pub fn confirm_invariant_loads(&mut self) -> Result<(), Stop> {
        let is_early = |event: &&Event| {
            let (_, moving) = self.terms.split(self.accesses.base(event.access.base), PASS);
            event.load.is_some() && moving.terms.is_empty() && !self.lessons.rewritten.contains(&event.site)
        };
        let is_written =
            |load: &&Event| self.events.iter().any(|store| store.is_store && store.access.overlaps(&load.access));
        let sites: Vec<_> = self.events.iter().filter(is_early).filter(is_written).map(|event| event.site).collect();
        self.lessons.rewritten.extend(&sites);
        if sites.is_empty() { Ok(()) } else { Err(Stop::Retry) }
    }
}
