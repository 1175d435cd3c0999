//! Recognizes a loop of one block whose number of trips is known before it starts.

use std::ops::Range;

use super::streams::{Stream, streams};
use crate::analysis::affine::{Affine, Atom, Sums, induction_step};
use crate::analysis::demand::Demand;
use crate::analysis::relevance::relevant_nodes;
use crate::analysis::totals::Totals;
use crate::ir::code::{Arity, BlockKind, Depth, Kind};
use crate::ir::layout::Construct;
use crate::ir::locals::Definition;
use crate::ir::wiring::Function;
use crate::ir::{Code, Lane, Local, Op, Relation, Shape, Sign, Site, Value};

use crate::engine::engine_idioms::may_have_byte_dot_product;

const LONGEST_BODY: usize = 3000;
/// In a body this short, the counters and the branch are much of the work.
const SHORT_BODY: usize = 64;
const LONGEST_EXPRESSION: usize = 48;
/// Of a counter or a pointer, in one trip.
const LONGEST_STEP: i64 = 1 << 10;

/// Stack code that computes a value of the first trip, from the locals before the loop.
pub type Expression = Vec<Kind>;

/// The loop goes on while `counter` has not reached `limit`.
pub struct Count {
    pub counter: Expression,
    pub limit: Expression,
    pub step: i64,
    /// If it tests an order, with this sign; otherwise it tests for equality.
    pub order: Option<Sign>,
}

#[derive(Clone, Copy)]
pub enum Role {
    /// Each trip adds this to every lane.
    Induction(Shape, i64),
    /// Only the total of these lanes is ever read.
    Total(Lane),
    Carried,
    Constant(Op),
}

pub struct CountedLoop {
    pub begin: Site,
    pub end: Site,
    /// Up to the branch; it leaves the branch's condition on the stack.
    pub body: Range<usize>,
    pub count: Count,
    pub streams: Vec<Stream>,
    /// The locals that it reads before it writes them, unless they are plain invariants.
    pub roles: Vec<(Local, Role)>,
    /// Nothing is read after it but those locals, so a copy may do the last trip too.
    pub may_be_skipped: bool,
}

fn is_plain(kind: &Kind) -> bool {
    matches!(
        kind,
        Kind::Op(_)
            | Kind::Select
            | Kind::Load(_)
            | Kind::Store(_)
            | Kind::Get(_)
            | Kind::Set(_)
            | Kind::Tee(_)
            | Kind::Drop
    )
}

/// The body of the loop at `begin`, if it is one block, computes on vectors, and is short or has a
/// narrow access.
fn promising_body(code: &Code, begin: usize) -> Option<Range<usize>> {
    (code.instrs[begin].kind == Kind::Begin(BlockKind::Loop, Arity::default())).then_some(())?;
    let kinds = || code.instrs[begin + 1..].iter().map(|instr| &instr.kind);
    let length = kinds().take(LONGEST_BODY).position(|kind| !is_plain(kind))?;
    let is_narrow = |kind: &Kind| match kind {
        Kind::Load(load) => load.kind.bytes() < 16,
        Kind::Store(store) => store.kind.written().len() < 16,
        _ => false,
    };
    let is_simd = |kind: &Kind| match kind {
        Kind::Op(op) => op.is_simd(),
        Kind::Load(load) => load.kind.result().lane().is_none(),
        _ => false,
    };
    let ends = matches!(
        kinds().skip(length).take(3).collect::<Vec<_>>()[..],
        [Kind::BrIf(Depth(0)), Kind::End, ..] | [Kind::BrIf(Depth(1..)), Kind::Br(Depth(0)), Kind::End]
    );
    (ends && (length <= SHORT_BODY || kinds().take(length).any(is_narrow)) && kinds().take(length).any(is_simd))
        .then_some(begin + 1..begin + 1 + length)
}

/// How many instructions are in loops that may be worth widening. This is quick, and needs no graph.
pub fn promising_instructions(code: &Code) -> usize {
    (0..code.instrs.len()).filter_map(|begin| promising_body(code, begin)).map(|body| body.len()).sum()
}

impl CountedLoop {
    pub fn has_stores(&self) -> bool {
        self.streams.iter().any(Stream::has_stores)
    }

    /// How many bytes after each stream the guard proves readable, so that any load can be a wide one.
    pub fn slack(&self) -> i64 {
        if self.has_stores() { 16 } else { 0 }
    }

    /// Whether the first trip touches every stream no later than its first store.
    pub fn traps_before_storing(&self) -> bool {
        let accesses = self.streams.iter().flat_map(|stream| &stream.accesses);
        let first_store = accesses.filter(|access| access.is_store).map(|access| access.site).min();
        self.streams.iter().filter(|stream| stream.has_stores()).count() == 1
            && self.streams.iter().all(|stream| Some(stream.accesses[0].site) <= first_store)
    }

    pub fn all(function: &Function) -> Vec<CountedLoop> {
        let order = relevant_nodes(&function.graph);
        let mut demand = Demand::default();
        demand.compute(&function.graph, &order);
        let totals = Totals::find(&function.graph, &demand, &order, &[]);
        let constructs = &function.layout.constructs;
        let catches =
            constructs.iter().any(|construct| matches!(construct.kind, BlockKind::Try | BlockKind::TryTable(_)));
        let mut sums = Sums::default();
        let found = constructs.iter().filter_map(|construct| CountedLoop::of(function, construct, &totals, &mut sums));
        // A handler reads locals by a path that `may_be_skipped` does not see.
        found.map(|found| CountedLoop { may_be_skipped: found.may_be_skipped && !catches, ..found }).collect()
    }

    fn of(function: &Function, construct: &Construct, totals: &Totals, sums: &mut Sums) -> Option<CountedLoop> {
        let Function { code, wiring, graph, .. } = function;
        let (begin, end) = (construct.begin, construct.end);
        let body = promising_body(code, begin.index())?;
        let sites = || body.clone().map(Site::new);
        let may_trap = |site| {
            matches!(code.kind(site), Kind::Op(_) | Kind::Select)
                && wiring.wire(site).value.is_none_or(|value| graph[value].is_pinned())
        };
        let height: i64 = sites()
            .filter_map(|site| code.kind(site).arity())
            .map(|arity| i64::from(arity.outputs) - i64::from(arity.inputs))
            .sum();
        if height != 1 || sites().any(may_trap) || may_have_byte_dot_product(&code.instrs[body.clone()]) {
            return None;
        }
        let mut inside = Inside { function, begin, sums };
        let continues_if_true = *code.kind(Site::new(body.end)) == Kind::BrIf(Depth(0));
        let count = inside.count(Site::new(body.end), continues_if_true)?;
        let streams = streams(&mut inside, body.clone())?;
        let mut roles: Vec<(Local, Role)> = Vec::new();
        for site in sites() {
            if let Kind::Get(local) = *code.kind(site)
                && !matches!(wiring.wire(site).definition, Definition::Set(set) if set > begin)
                && roles.iter().all(|role| role.0 != local)
            {
                roles.extend(inside.role(site, totals).map(|role| (local, role)));
            }
        }
        let is_lost = |site| match *code.kind(site) {
            Kind::Set(local) | Kind::Tee(local) => {
                wiring.merges.contains_key(&(local, Definition::Join(end))) && roles.iter().all(|role| role.0 != local)
            }
            _ => false,
        };
        let may_be_skipped = continues_if_true && count.order.is_none() && !sites().any(is_lost);
        Some(CountedLoop { begin, end, body, count, streams, roles, may_be_skipped })
    }
}

/// Questions about the values in one loop.
pub struct Inside<'a> {
    pub function: &'a Function<'a>,
    begin: Site,
    sums: &'a mut Sums,
}

impl Inside<'_> {
    fn pushed_by(&self, site: Site) -> Option<Value> {
        Some(self.function.graph.resolve(self.function.wiring.wire(site).value?))
    }

    /// The i32 that `site` pushes, with what each trip adds to it, if it moves in no other way.
    pub fn progression(&mut self, site: Site) -> Option<(Affine, i64)> {
        let graph = &self.function.graph;
        let sum = self.sums.of(graph, self.pushed_by(site)?, Lane::I32, 0);
        let is_steady =
            sum.terms.iter().all(|&(atom, _)| !matches!(atom, Atom::Lane(value, _) if graph[value].site >= self.begin));
        let step = Lane::I32.signed(sum.coefficient(Atom::Trips(self.begin)));
        (is_steady && step.abs() <= LONGEST_STEP).then_some((sum, step))
    }

    /// The instruction that computes what `site` pushes, past the locals of this trip.
    fn maker(&self, mut site: Site) -> Site {
        let Function { code, wiring, .. } = self.function;
        loop {
            site = match (code.kind(site), wiring.wire(site).definition) {
                (Kind::Tee(_) | Kind::Set(_), _) => wiring.inputs(site)[0],
                (Kind::Get(_), Definition::Set(set)) if set > self.begin => set,
                _ => return site,
            };
        }
    }

    pub fn expression(&self, site: Site) -> Option<Expression> {
        let (mut reversed, mut pending) = (Vec::new(), vec![site]);
        while let Some(site) = pending.pop().map(|site| self.maker(site)) {
            let kind = *self.function.code.kind(site);
            (matches!(kind, Kind::Op(_) | Kind::Select | Kind::Get(_)) && reversed.len() < LONGEST_EXPRESSION)
                .then(|| reversed.push(kind))?;
            pending.extend(self.function.wiring.inputs(site));
        }
        reversed.reverse();
        Some(reversed)
    }

    fn count(&mut self, branch: Site, mut continues_if_true: bool) -> Option<Count> {
        let Function { code, wiring, .. } = self.function;
        let mut test = self.maker(wiring.inputs(branch)[0]);
        while *code.kind(test) == Kind::Op(Op::IsZero(Lane::I32)) {
            (test, continues_if_true) = (self.maker(wiring.inputs(test)[0]), !continues_if_true);
        }
        let mut side = |site| Some((self.expression(site)?, self.progression(site)?.1));
        let (relation, sign, left, right) = match *code.kind(test) {
            Kind::Op(Op::Compare(relation, sign, Shape::Scalar(Lane::I32))) => {
                (relation, sign, side(wiring.inputs(test)[0])?, side(wiring.inputs(test)[1])?)
            }
            _ => (Relation::Ne, Sign::Signed, side(test)?, (vec![Kind::Op(Op::constant(Lane::I32.scalar(), 0))], 0)),
        };
        let relation = if continues_if_true { relation } else { relation.negated() };
        let (relation, (counter, step), (limit, limit_step)) =
            if left.1 == 0 { (relation.mirrored(), right, left) } else { (relation, left, right) };
        let order = match relation {
            Relation::Ne if step != 0 => None,
            Relation::Lt | Relation::Le if step > 0 => Some(sign),
            Relation::Gt | Relation::Ge if step < 0 => Some(sign),
            _ => return None,
        };
        (limit_step == 0).then_some(Count { counter, limit, step, order })
    }

    /// The role of the local that `get` reads from before this trip.
    fn role(&self, get: Site, totals: &Totals) -> Option<Role> {
        let Function { wiring, graph, .. } = self.function;
        let read = wiring.wire(get).value?;
        if wiring.wire(get).definition != Definition::Join(self.begin) {
            return graph[graph.resolve(read)].op().filter(|op| op.arity() == 0).map(Role::Constant);
        }
        let (phi, ty) = (&graph[read], graph[read].ty?);
        let total = totals.lane(read).filter(|&lane| phi.args[1..].iter().all(|&next| totals.lane(next) == Some(lane)));
        let shapes = ty.lane().map_or(Lane::INTEGERS.map(Shape::Vector).to_vec(), |lane| vec![Shape::Scalar(lane)]);
        let induction = shapes.into_iter().filter(|_| phi.replacement.is_none()).find_map(|shape| {
            let (lane, steps) = (shape.lane(), induction_step(graph, read, shape.lane())?);
            (steps == lane.splat(steps as u64) & ty.all_bits())
                .then(|| Role::Induction(shape, lane.signed(steps as u64)))
        });
        Some(induction.or(total.map(Role::Total)).unwrap_or(Role::Carried))
    }
}
