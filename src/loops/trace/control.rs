//! Follows blocks, branches and calls.

use std::ops::Range;

use super::inner::Rolled;
use super::predicate::{self, Literal, Predicate};
use super::{MOST_CASES, MOST_STEPS, Path, Stop, Trace};
use crate::ir::code::{Arity, BlockKind, Depth, Kind};
use crate::ir::layout::Layout;
use crate::ir::{Code, Effect, Local, Logic, NodeKind, Op, Site, Ty};
use crate::loops::callees::Callee;
use crate::loops::cost::Time;
use crate::loops::refusal::Refusal;
use crate::loops::skeleton::PASS;

/// An inner loop with a fixed count up to this is unrolled.
const MOST_UNROLLED: u32 = 16;
/// How far the code after a branch is followed, to see whether it leaves the region.
const LOOKAHEAD: usize = 80;

/// An open `block`, `loop` or `if`.
struct Frame {
    kind: BlockKind,
    arity: Arity,
    sites: Range<Site>,
    /// The stack's height below its own values.
    base: usize,
    entry: Predicate,
    /// The paths that have branched to its label.
    edges: Vec<Path>,
    /// How many edges the frames around it had when it began.
    outer_edges: Vec<usize>,
    /// The path that is yet to take the `else`.
    otherwise: Option<Path>,
    iterations: u32,
    rolled: Option<Rolled>,
}

impl Frame {
    /// Where a branch to it arrives.
    fn join(&self) -> Site {
        if self.kind == BlockKind::Loop { self.sites.start } else { self.sites.end }
    }
}

/// The run through one function's code.
struct Walk<'a> {
    code: &'a Code,
    layout: &'a Layout,
    sites: Range<Site>,
    /// The call that it stands for.
    call: Option<Site>,
    frames: Vec<Frame>,
    /// `None` in code that is not reached.
    path: Option<Path>,
    at: Site,
    /// The condition on which the main loop goes on, if its latch is reached on every path.
    latch: Option<Literal>,
}

impl<'a> Walk<'a> {
    fn new(code: &'a Code, layout: &'a Layout, sites: Range<Site>, path: Path) -> Walk<'a> {
        Walk { code, layout, at: sites.start, sites, call: None, frames: Vec::new(), path: Some(path), latch: None }
    }

    fn open(&mut self, kind: BlockKind, arity: Arity, sites: Range<Site>, path: &Path) -> &mut Frame {
        self.frames.push(Frame {
            kind,
            arity,
            sites,
            base: path.stack.len() - arity.inputs as usize,
            entry: path.predicate.clone(),
            edges: Vec::new(),
            outer_edges: self.frames.iter().map(|frame| frame.edges.len()).collect(),
            otherwise: None,
            iterations: 0,
            rolled: None,
        });
        self.frames.last_mut().expect("it was just pushed")
    }

    /// Whether the code from `site`, inside so many `frames`, is sure to leave the region.
    fn leaves(&self, site: Site, mut frames: usize) -> bool {
        for (index, instr) in self.code.instrs.iter().enumerate().skip(site.index()).take(LOOKAHEAD) {
            match instr.kind {
                _ if index >= self.sites.end.index() => return self.is_loop(),
                Kind::Opaque(Effect::Exit, _) => return true,
                Kind::Br(depth) => return depth.0 as usize >= frames,
                Kind::End => frames -= 1,
                kind if kind.arity().is_none() => return false,
                _ => {}
            }
        }
        false
    }

    fn is_loop(&self) -> bool {
        self.frames.first().is_some_and(|frame| frame.sites.start < self.sites.start && self.call.is_none())
    }

    fn branch_leaves(&self, depth: Depth) -> bool {
        let Some(level) = self.frames.len().checked_sub(depth.0 as usize + 1) else { return true };
        self.frames[level].kind != BlockKind::Loop && self.leaves(self.frames[level].sites.end.next(), level)
    }

    fn send(&mut self, mut path: Path, depth: Depth) {
        let level = self.frames.len() - 1 - depth.0 as usize;
        let frame = &mut self.frames[level];
        let carried = if frame.kind == BlockKind::Loop { frame.arity.inputs } else { frame.arity.outputs };
        path.stack.drain(frame.base..path.stack.len() - carried as usize);
        frame.edges.push(path);
    }
}

impl Trace<'_> {
    /// Runs straight-line code.
    pub fn block(&mut self) -> Result<Path, Stop> {
        let function = self.subject.surroundings.function;
        let mut walk = Walk::new(function.code, &function.layout, self.subject.region.sites.clone(), Path::default());
        self.walk(&mut walk)?;
        Ok(walk.path.ok_or(Refusal::ControlFlow)?)
    }

    /// Runs the next iteration of the loop. Returns the state after it, and the condition of its latch.
    pub fn iteration(&mut self, path: Path) -> Result<(Path, Option<Literal>), Stop> {
        let (subject, function) = (self.subject, self.subject.surroundings.function);
        let body = subject.region.looping.as_ref().ok_or(Refusal::ControlFlow)?.body.clone();
        let mut walk = Walk::new(function.code, &function.layout, body, path);
        walk.open(BlockKind::Loop, Arity::default(), subject.region.sites.clone(), &Path::default());
        (self.inner_loops_met, self.segment) = (0, self.segment.min(PASS));
        self.walk(&mut walk)?;
        self.exits.extend(walk.path.map(|path| path.predicate));
        let header = subject.region.sites.start;
        let edges = walk.frames.pop().map_or(Vec::new(), |frame| frame.edges);
        let mut path = self.joined(edges, &|local| subject.is_live(local, header))?.ok_or(Refusal::ControlFlow)?;
        (path.predicate, path.odds, path.limited) = Default::default();
        self.charge(&mut path, Time::branch());
        self.iteration += 1;
        if self.inner_loops_met != self.inner_loops.len() {
            return Err(Refusal::InnerCount.into());
        }
        self.lessons.varying.extend(&self.learned);
        if self.learned.is_empty() { Ok((path, walk.latch)) } else { Err(Stop::Retry) }
    }

    fn charge(&mut self, path: &mut Path, time: Time) {
        if self.iteration == 0 || self.runs_once() {
            self.time += time.looped(self.open.len() as u32).map(|cost| path.odds.of(cost));
            match self.open.last() {
                Some(open) => self.inner_loops[open.start.index].trip += path.odds.of(time.whole),
                None => path.spent += time.least,
            }
        }
    }

    fn walk(&mut self, walk: &mut Walk) -> Result<(), Stop> {
        while walk.at < walk.sites.end {
            let (site, instr) = (walk.at, walk.code.instrs[walk.at.index()]);
            self.steps += 1;
            if self.steps > MOST_STEPS {
                let unrolled = walk.frames.iter().rfind(|frame| frame.iterations > 0);
                return Err(unrolled.map_or(Refusal::TooLarge.into(), |frame| self.roll(frame.sites.start)));
            }
            if walk.call.is_none() {
                self.terms.source = instr.origin.offset;
            }
            walk.at = site.next();
            match (instr.kind, walk.path.take()) {
                (Kind::Else, path) => {
                    let frame = walk.frames.last_mut().ok_or(Refusal::ControlFlow)?;
                    frame.edges.extend(path);
                    walk.path = frame.otherwise.take();
                }
                (Kind::End, path) => self.close(walk, path)?,
                (_, None) => walk.at = walk.layout.scope_at(site).end,
                (kind, Some(path)) => walk.path = self.step(walk, site, kind, path)?,
            }
        }
        Ok(())
    }

    /// Returns the path to the next instruction.
    fn step(&mut self, walk: &mut Walk, site: Site, kind: Kind, mut path: Path) -> Result<Option<Path>, Stop> {
        let args = match kind {
            Kind::Op(_) | Kind::Select | Kind::Load(_) | Kind::Store(_) => {
                path.pop_many(kind.arity().map_or(0, |arity| arity.inputs as usize))
            }
            _ => Default::default(),
        };
        let node = match kind {
            Kind::Op(op) => NodeKind::Op(op),
            Kind::Select => NodeKind::Op(Op::Select(self.terms.ty(args[0]))),
            Kind::Load(load) => NodeKind::Load(load),
            Kind::Store(store) => NodeKind::Store(store),
            _ => return self.route(walk, site, kind, path),
        };
        if self.iteration == 0 || self.runs_once() {
            let is_on_data = args.iter().any(|&arg| self.terms.lineage(arg).varies);
            let time = Time::of_instruction(&mut self.terms.graph, node, &args, is_on_data);
            self.charge(&mut path, time);
        }
        match node {
            NodeKind::Op(op) if walk.call.is_none() => path.stack.push(self.steadied(&path, site, op, &args)),
            NodeKind::Op(op) => path.stack.push(self.operation(&path.predicate, op, &args)),
            NodeKind::Load(load) => {
                let value = self.load(&mut path, load, &args, walk.call.unwrap_or(site))?;
                path.stack.push(self.available(value)?);
            }
            NodeKind::Store(store) => self.store(&mut path, store, &args)?,
            _ => {}
        }
        Ok(Some(path))
    }

    /// The instructions that compute nothing.
    fn route(&mut self, walk: &mut Walk, site: Site, kind: Kind, mut path: Path) -> Result<Option<Path>, Stop> {
        match kind {
            Kind::Get(local) => {
                let value = self.local(&path, local);
                let value = path.limited.filter(|&(index, _)| index == value).map_or(value, |(_, limited)| limited);
                path.stack.push(self.available(value)?);
            }
            Kind::Set(local) | Kind::Tee(local) => {
                let value = path.pop();
                path.set(local, value);
                path.stack.extend(matches!(kind, Kind::Tee(_)).then_some(value));
            }
            Kind::Drop => drop(path.pop()),
            Kind::Begin(block @ (BlockKind::Block | BlockKind::If | BlockKind::Loop), arity) => {
                return self.begin(walk, site, block, arity, path);
            }
            Kind::Begin(..) => return Err(Refusal::ControlFlow.into()),
            Kind::Br(depth) if !walk.branch_leaves(depth) => {
                walk.send(path, depth);
                return Ok(None);
            }
            Kind::BrIf(depth) => return Ok(self.branch_if(walk, site, depth, path)),
            Kind::BrTable(targets) => {
                self.switch(walk, walk.code.targets(targets), path)?;
                return Ok(None);
            }
            Kind::Br(_) | Kind::Opaque(Effect::Exit, _) => {
                self.exits.push(path.predicate);
                return Ok(None);
            }
            _ if let Some(callee) = self.subject.surroundings.callees.of(&kind).filter(|_| walk.call.is_none()) => {
                return self.call(callee, site, path);
            }
            // A guard can turn this way away, and nothing is lost where it is not taken.
            _ if path.predicate.iter().any(|literal| self.terms.is_invariant(literal.value)) && !self.runs_once() => {
                self.exits.push(path.predicate);
                return Ok(None);
            }
            Kind::Opaque(Effect::Call(_), _) => return Err(Refusal::Call.into()),
            Kind::Opaque(..) | Kind::MemorySize(_) => return Err(Refusal::Effect.into()),
            _ => return Err(Refusal::ControlFlow.into()),
        }
        Ok(Some(path))
    }

    /// Pops a condition. Returns the paths on which it holds and on which it does not, given whether each `leaves`.
    fn fork(&mut self, mut path: Path, leaves: [bool; 2]) -> [Option<Path>; 2] {
        let literal = Literal::of(self.terms, path.pop());
        let assumed = self.lessons.assumed.iter().find(|assumed| assumed.value == literal.value);
        let decided = literal.constant(self.terms).or(assumed.map(|assumed| *assumed == literal));
        let is_on_data = self.terms.lineage(literal.value).varies && leaves == [false; 2];
        self.charge(&mut path, if is_on_data { Time::branch_on_data() } else { Time::branch() });
        let ways = [(literal, leaves[0]), (literal.negated(), leaves[1])];
        let is_split = decided.is_none() && leaves == [false; 2];
        if is_split && self.terms.is_invariant(literal.value) && !self.invariant_branches.contains(&literal.value) {
            self.invariant_branches.push(literal.value);
        }
        if is_split {
            let odds = path.odds.split(literal.eighths(self.terms));
            let way =
                |literal, odds| Path { predicate: predicate::with(&path.predicate, literal), odds, ..path.clone() };
            return [Some(way(literal, odds[0])), Some(way(literal.negated(), odds[1]))];
        }
        let mut staying = None;
        for (way, (literal, leaves)) in ways.into_iter().enumerate().filter(|(way, _)| decided != Some(*way == 1)) {
            match (leaves, decided) {
                (true, Some(_)) => self.exits.push(path.predicate.clone()),
                (true, None) => self.exits.push(predicate::with(&path.predicate, literal)),
                (false, _) => staying = Some(way),
            }
        }
        match staying {
            Some(0) => [Some(path), None],
            Some(_) => [None, Some(path)],
            None => [None, None],
        }
    }

    fn branch_if(&mut self, walk: &mut Walk, site: Site, depth: Depth, mut path: Path) -> Option<Path> {
        let latch = self.subject.region.latch();
        if latch.is_some_and(|latch| latch.site == site) && walk.call.is_none() && path.stack.len() == 1 {
            let literal = Literal::of(self.terms, path.pop());
            self.charge(&mut path, Time::branch());
            walk.latch = Some(if depth == Depth(0) { literal } else { literal.negated() });
            walk.send(path, Depth(0));
            return None;
        }
        let [taken, rest] = self.fork(path, [walk.branch_leaves(depth), walk.leaves(site.next(), walk.frames.len())]);
        taken.into_iter().for_each(|path| walk.send(path, depth));
        rest
    }

    /// A `br_table` is a test for each of its `targets` but the default, which is the last.
    fn switch(&mut self, walk: &mut Walk, targets: &[Depth], mut path: Path) -> Result<(), Refusal> {
        let (&default, listed) = targets.split_last().ok_or(Refusal::ControlFlow)?;
        let (index, mut first) = (path.pop(), 0);
        let mut runs = Vec::new();
        for run in listed.chunk_by(|a, b| a == b) {
            runs.extend((run[0] != default).then_some((run[0], first..first + run.len() as i64)));
            first += run.len() as i64;
        }
        if runs.len() > MOST_CASES {
            return Err(Refusal::ControlFlow);
        }
        runs.sort_by_key(|run| run.0.0);
        for case in runs.chunk_by(|a, b| a.0 == b.0) {
            let tests: Vec<_> = case.iter().map(|(_, indices)| self.terms.is_among(index, indices)).collect();
            path.stack.extend(tests.into_iter().reduce(|a, b| self.terms.logic(Logic::Or, a, b)));
            self.lessons.cases.extend(path.stack.last().filter(|&&test| self.terms.is_invariant(test)));
            let [taken, rest] = self.fork(path, [walk.branch_leaves(case[0].0), false]);
            taken.into_iter().for_each(|path| walk.send(path, case[0].0));
            let Some(rest) = rest else { return Ok(()) };
            path = rest;
        }
        if walk.branch_leaves(default) {
            self.exits.push(path.predicate)
        } else {
            walk.send(path, default)
        }
        Ok(())
    }

    fn begin(
        &mut self,
        walk: &mut Walk,
        site: Site,
        kind: BlockKind,
        arity: Arity,
        mut path: Path,
    ) -> Result<Option<Path>, Stop> {
        let construct = walk.layout.construct(walk.layout.construct_at(walk.code, site));
        let sites = site..construct.end;
        if kind == BlockKind::If {
            let condition = path.pop();
            walk.open(kind, arity, sites, &path);
            path.stack.push(condition);
            let inside = walk.frames.len();
            let after_first_arm = inside - usize::from(construct.first_arm_end == construct.end);
            let leaves =
                [walk.leaves(site.next(), inside), walk.leaves(construct.first_arm_end.next(), after_first_arm)];
            let [then, otherwise] = self.fork(path, leaves);
            walk.frames[inside - 1].otherwise = otherwise;
            return Ok(then);
        }
        let is_rolled = kind == BlockKind::Loop && self.lessons.rolled.contains(&site);
        if is_rolled && (arity != Arity::default() || self.runs_once()) {
            return Err(Refusal::InnerCount.into());
        }
        let rolled = is_rolled.then(|| self.enter_inner_loop(&sites, &mut path)).transpose()?;
        walk.open(kind, arity, sites, &path).rolled = rolled;
        Ok(Some(path))
    }

    fn roll(&mut self, header: Site) -> Stop {
        self.lessons.rolled.insert(header);
        Stop::Retry
    }

    fn close(&mut self, walk: &mut Walk, path: Option<Path>) -> Result<(), Stop> {
        let mut frame = walk.frames.pop().ok_or(Refusal::ControlFlow)?;
        let (subject, is_callee) = (self.subject, walk.call.is_some());
        let join = frame.join();
        let is_live = |local| is_callee || subject.is_live(local, join);
        let mut edges = std::mem::take(&mut frame.edges);
        let escapes = walk.frames.iter_mut().zip(&frame.outer_edges);
        let mut escapes = escapes.flat_map(|(outer, &before)| {
            let join = outer.join();
            outer.edges[before..].iter_mut().map(move |edge| (join, edge))
        });
        if frame.kind != BlockKind::Loop {
            let is_closed = escapes.next().is_none();
            edges.extend(path.into_iter().chain(frame.otherwise));
            walk.path = self.joined(edges, &is_live)?;
            // Whatever entered has come out again, or has left the copy.
            walk.path.iter_mut().filter(|_| is_closed).for_each(|path| path.predicate = frame.entry.clone());
            return Ok(());
        }
        let (mut path, back) = (path, self.joined(edges, &is_live)?);
        if let Some(rolled) = frame.rolled {
            let exits: Vec<_> = escapes.chain(path.iter_mut().map(|path| (frame.sites.end, path))).collect();
            let ([(join, exit)], Some(back)) = (<[_; 1]>::try_from(exits).map_err(|_| Refusal::InnerCount)?, back)
            else {
                return Err(Refusal::InnerCount.into());
            };
            self.leave_inner_loop(rolled, &frame.entry, &back, join, exit)?;
        } else if let Some(back) = back {
            if back.predicate != frame.entry || frame.iterations == MOST_UNROLLED || path.is_some() {
                return Err(self.roll(frame.sites.start));
            }
            (path, walk.at) = (Some(back), frame.sites.start.next());
            walk.frames.push(Frame { iterations: frame.iterations + 1, ..frame });
        }
        walk.path = path;
        Ok(())
    }

    fn call(&mut self, callee: &Callee, site: Site, mut path: Path) -> Result<Option<Path>, Stop> {
        self.charge(&mut path, Time::call());
        let code = &callee.code;
        let arguments = path.pop_many(code.params);
        let initial = |(index, ty): (usize, &Option<Ty>)| {
            let value = arguments.get(index).copied();
            (Local::new(index), value.unwrap_or_else(|| self.terms.constant(ty.unwrap_or(Ty::I32), 0)))
        };
        let locals = std::mem::replace(&mut path.locals, code.locals.iter().enumerate().map(initial).collect());
        let sites = Site(1)..Site::new(code.instrs.len());
        let mut walk = Walk { call: Some(site), ..Walk::new(code, &callee.layout, sites.clone(), path.clone()) };
        walk.open(BlockKind::Block, Arity::new(0, code.results), Site(0)..Site(sites.end.0 - 1), &path);
        self.walk(&mut walk)?;
        Ok(walk.path.map(|path| Path { locals, ..path }))
    }
}
