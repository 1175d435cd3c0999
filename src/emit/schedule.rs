//! Writes a changed graph as edits of its code. Effects stay where they stand, a replacement is
//! computed at the place of what it replaces, and pure code that died is left out.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::needs::{Needs, Route};
use super::stackify::stackify;
use super::temporaries::share_temporaries;
use crate::ir::code::{Kind, Origin};
use crate::ir::graph::Home;
use crate::ir::wiring::Function;
use crate::ir::{Code, Instr, Local, NodeKind, Site, Ty, Value};

pub struct Scheduled {
    pub code: Code,
    pub changed_locals: BTreeSet<Local>,
}

/// The locals that may no longer hold what they did, given which assignments are still made.
fn changed_locals(function: &Function, is_made: impl Fn(Site) -> bool) -> BTreeSet<Local> {
    let Function { code, wiring, graph, .. } = function;
    let changed = code.sites().filter_map(|site| {
        let (Kind::Set(local) | Kind::Tee(local)) = *code.kind(site) else { return None };
        let value = wiring.wire(site).value?;
        (!is_made(site) || graph[value].had_free_bits || graph[graph.resolve(value)].had_free_bits).then_some(local)
    });
    changed.collect()
}

pub fn schedule(function: &Function) -> Scheduled {
    let Function { code, graph, .. } = function;
    let needs = Needs::of(function);
    let mut wanted: Vec<_> = graph
        .values()
        .filter(|value| needs.values[value.index()].computed || needs.values[value.index()].in_temporary)
        .collect();
    wanted.sort_by_key(|&value| graph[value].site);
    let out = Code {
        instrs: Vec::with_capacity(code.instrs.len() + 4 * wanted.len()),
        locals: code.locals.clone(),
        targets: code.targets.clone(),
        ..**code
    };
    let mut writer = Writer { function, needs, temporaries: FxHashMap::default(), origin: Origin::default(), out };
    let mut rest = &wanted[..];
    for site in code.sites() {
        let here;
        (here, rest) = rest.split_at(rest.iter().take_while(|&&value| graph[value].site == site).count());
        writer.site(site, here);
    }
    let changed_locals = changed_locals(function, |site| writer.needs.sites[site.index()].stores);
    let mut out = writer.out;
    let first_temporary = Local::new(code.locals.len());
    stackify(&mut out, first_temporary);
    share_temporaries(&mut out, first_temporary);
    Scheduled { code: out, changed_locals }
}

/// The code with each replaced operation overwritten, for replacements that keep their operands.
pub fn patch_in_place(function: &Function) -> Scheduled {
    let Function { code, wiring, graph, .. } = function;
    let mut out = Code::clone(code);
    for (instr, wire) in out.instrs.iter_mut().zip(&wiring.wires) {
        if let (Kind::Op(_), Some(value)) = (instr.kind, wire.value)
            && graph[value].replacement.is_some()
            && let Some(op) = graph[graph.resolve(value)].op()
        {
            *instr = Instr { kind: Kind::Op(op), origin: instr.origin.derived() };
        }
    }
    Scheduled { code: out, changed_locals: changed_locals(function, |_| true) }
}

struct Writer<'a> {
    function: &'a Function<'a>,
    needs: Needs<'a>,
    temporaries: FxHashMap<Value, Local>,
    origin: Origin,
    out: Code,
}

impl Writer<'_> {
    fn push(&mut self, kind: Kind) {
        self.out.instrs.push(Instr { kind, origin: self.origin.derived() });
    }

    fn temporary(&mut self, value: Value) -> Local {
        let ty = self.function.graph[value].ty.unwrap_or(Ty::V128);
        *self.temporaries.entry(value).or_insert_with(|| self.out.add_local(ty))
    }

    /// Writes the instruction at `site`. `here` has the fresh and the saved values that belong to it.
    fn site(&mut self, site: Site, here: &[Value]) {
        let Function { code, wiring, graph, .. } = self.function;
        let (instr, needs) = (code.instrs[site.index()], self.needs.sites[site.index()]);
        self.origin = instr.origin;
        let replacement = self.needs.replacement(site);
        let is_kept = needs.runs && replacement.is_none();
        if !is_kept {
            // One of several results cannot be taken off the stack any earlier.
            let stranded = |producer: &&Site| wiring.wire(**producer).outputs > 1;
            wiring.inputs(site).iter().filter(stranded).for_each(|_| self.push(Kind::Drop));
        }
        for &value in here.iter().filter(|&&value| graph.is_fresh(value)) {
            if self.needs.values[value.index()].inline_reads == 0 {
                self.compute(value);
                self.dispose(value);
            }
        }
        match replacement {
            Some(value) if needs.runs => self.value(value, site),
            _ if is_kept => self.keep(site, here),
            _ => {}
        }
        for &value in here {
            if let Home::Local(local) = graph[value].home {
                self.push(Kind::Get(local));
                self.dispose(value);
            }
        }
    }

    fn keep(&mut self, site: Site, here: &[Value]) {
        let Function { code, wiring, graph, .. } = self.function;
        let (instr, needs) = (code.instrs[site.index()], self.needs.sites[site.index()]);
        match instr.kind {
            Kind::Tee(_) if !needs.stores => return,
            Kind::Tee(local) if !needs.on_stack => return self.push(Kind::Set(local)),
            _ => self.out.instrs.push(instr),
        }
        let saved = here.iter().find(|&&value| !graph.is_fresh(value) && graph[value].home == Home::Stack);
        match (saved.map(|&value| self.temporary(value)), needs.on_stack) {
            (Some(local), true) => self.push(Kind::Tee(local)),
            (Some(local), false) => self.push(Kind::Set(local)),
            (None, false) if wiring.wire(site).outputs == 1 => self.push(Kind::Drop),
            (None, _) => {}
        }
    }

    /// Takes `value` off the stack, into its temporary if it has readers.
    fn dispose(&mut self, value: Value) {
        if self.needs.values[value.index()].in_temporary {
            let local = self.temporary(value);
            self.push(Kind::Set(local));
        } else if self.function.graph[value].ty.is_some() {
            self.push(Kind::Drop);
        }
    }

    fn compute(&mut self, value: Value) {
        let graph = &self.function.graph;
        let node = &graph[value];
        node.args.iter().for_each(|&arg| self.value(graph.resolve(arg), node.site));
        self.push(match node.kind {
            NodeKind::Op(op) => Kind::Op(op),
            NodeKind::Load(load) => Kind::Load(load),
            NodeKind::Store(store) => Kind::Store(store),
            other => unreachable!("no rewrite makes {other:?}"),
        });
    }

    /// Puts `value` on the stack.
    fn value(&mut self, value: Value, site: Site) {
        match self.needs.route(value, site) {
            Route::Literal => self.compute(value),
            Route::Local(local, _) => self.push(Kind::Get(local)),
            Route::Inline if !self.temporaries.contains_key(&value) => {
                self.compute(value);
                let needs = self.needs.values[value.index()];
                if needs.inline_reads > 1 || needs.in_temporary {
                    let local = self.temporary(value);
                    self.push(Kind::Tee(local));
                }
            }
            Route::Inline | Route::Temporary => {
                let local = self.temporary(value);
                self.push(Kind::Get(local));
            }
        }
    }
}
