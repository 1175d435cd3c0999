//! Puts short forms in the place of the instructions that they stand in for.

use std::collections::BTreeMap;

use super::catalogue::Routine;
use super::formula::{Formula, Term};
use super::{bulk, byte_swap};
use crate::cost::Cost;
use crate::cost::operations::effect_cost;
use crate::ir::code::{BlockKind, Kind};
use crate::ir::{Code, Effect, FunctionIndex, Instr, Local, Op, Site, Ty};

const CALL: &str = "inline-known-function";
const BULK: &str = "expand-bulk-memory";
const SWAP: &str = "swap-bytes";
/// What reports call these rewrites.
pub const EXPANSION_KINDS: [&str; 3] = [CALL, BULK, SWAP];

pub type KnownFunctions = BTreeMap<FunctionIndex, &'static Routine>;

pub struct Expansion {
    pub kind: &'static str,
    /// A routine does at least the work of its short form, so this is the way to it and back.
    pub saving: Cost,
    /// Of its last instruction, in the new code.
    pub site: Site,
}

/// The code so far, to which the instructions for one of the original are being added.
pub struct Writer<'a> {
    code: &'a mut Code,
    replaced: Instr,
    /// No short form runs inside another, so they share their locals.
    temporaries: &'a mut Vec<Local>,
    taken: Vec<Local>,
}

impl Writer<'_> {
    pub fn written(&self) -> &[Instr] {
        &self.code.instrs
    }

    pub fn push(&mut self, kind: Kind) {
        match (self.code.instrs.last_mut(), kind) {
            (Some(last), Kind::Get(local)) if last.kind == Kind::Set(local) && !last.origin.is_original() => {
                last.kind = Kind::Tee(local)
            }
            _ => self.code.instrs.push(Instr { kind, origin: self.replaced.origin.derived() }),
        }
    }

    pub fn take_back(&mut self, count: usize) {
        self.code.instrs.truncate(self.code.instrs.len() - count);
    }

    /// Takes back the last instruction, if that is a constant.
    pub fn take_constant(&mut self) -> Option<u128> {
        let Kind::Op(op) = self.code.instrs.last()?.kind else { return None };
        op.constant_bits().inspect(|_| _ = self.code.instrs.pop())
    }

    /// Moves the top of the stack to a local.
    pub fn keep(&mut self, ty: Ty) -> Local {
        let is_free = |local: &Local| self.code.locals[local.index()] == Some(ty) && !self.taken.contains(local);
        let local = self.temporaries.iter().copied().find(is_free).unwrap_or_else(|| {
            self.temporaries.push(self.code.add_local(ty));
            self.temporaries[self.temporaries.len() - 1]
        });
        self.taken.push(local);
        self.push(Kind::Set(local));
        local
    }

    fn call(&mut self, routine: &Routine) {
        let last = routine.arity - 1;
        let special =
            routine.for_constant.as_ref().and_then(|formula| Some(formula.specialized(last, self.take_constant()?)));
        let on_stack = routine.arity - usize::from(special.is_some());
        let formula = special.as_ref().unwrap_or(&routine.short);
        let parameters = (0..on_stack).rev().map(|index| Formula::parameter(index, routine.lane));
        let mut kept = parameters.map(|parameter| (parameter, self.keep(routine.lane.scalar()))).collect();
        self.formula(formula, formula, &mut kept);
    }

    /// Computes `part`, and keeps it if `whole` has it again.
    fn formula(&mut self, whole: &Formula, part: &Formula, kept: &mut Vec<(Formula, Local)>) {
        if let Some(&(_, local)) = kept.iter().find(|(formula, _)| formula == part) {
            return self.push(Kind::Get(local));
        }
        let Term::Apply(op, operands) = part.term() else { unreachable!("every parameter is kept") };
        operands.iter().for_each(|operand| self.formula(whole, operand, kept));
        self.push(if matches!(op, Op::Select(_)) { Kind::Select } else { Kind::Op(*op) });
        let mut readers = Vec::new();
        find_readers(whole, part, &mut readers);
        if readers.len() > 1 && !operands.is_empty() {
            let local = self.keep(part.ty());
            kept.push((part.clone(), local));
            self.push(Kind::Get(local));
        }
    }
}

fn find_readers<'a>(formula: &'a Formula, part: &Formula, readers: &mut Vec<&'a Formula>) {
    if formula.operands().contains(part) && !readers.contains(&formula) {
        readers.push(formula);
    }
    formula.operands().iter().for_each(|operand| find_readers(operand, part, readers));
}

/// Expands the calls of `known` functions, the short bulk operations in loops, and byte swaps.
pub fn expand(code: &mut Code, known: &KnownFunctions) -> Vec<Expansion> {
    let (mut expansions, mut temporaries) = (Vec::new(), Vec::new());
    // For each open construct, whether it is in a loop.
    let mut open = Vec::new();
    for instr in std::mem::take(&mut code.instrs) {
        let is_in_loop = open.last() == Some(&true);
        let mut writer = Writer { code, replaced: instr, temporaries: &mut temporaries, taken: Vec::new() };
        let expanded = match instr.kind {
            Kind::Opaque(call @ Effect::Call(Some(callee)), _) if let Some(routine) = known.get(&callee) => {
                writer.call(routine);
                Some((CALL, effect_cost(call)))
            }
            Kind::Opaque(effect @ Effect::BulkMemory(operation, memory), _) if is_in_loop => {
                bulk::expand(&mut writer, operation, memory).map(|()| (BULK, effect_cost(effect)))
            }
            Kind::Store(store) => byte_swap::expand(&mut writer, store).map(|()| (SWAP, byte_swap::SAVING)),
            Kind::Begin(block, _) => {
                open.push(is_in_loop || block == BlockKind::Loop);
                None
            }
            Kind::End => open.pop().and(None),
            _ => None,
        };
        match expanded {
            Some((kind, saving)) => expansions.push(Expansion { kind, saving, site: Site::new(code.instrs.len() - 1) }),
            None => code.instrs.push(instr),
        }
    }
    expansions
}
