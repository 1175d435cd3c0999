//! A function body as a list of stack instructions, each tied to its bytes in the input.

use std::ops::Range;

use super::effect::Effect;
use super::index_type;
use super::memory::{Load, Memory, Store};
use super::op::Op;
use super::shape::Ty;

index_type! {
    /// The position of an instruction in its `Code`.
    Site
}

impl Site {
    pub const fn next(self) -> Site {
        Site(self.0 + 1)
    }
}

index_type! {
    /// A local's index.
    Local
}

/// How many labels lie between a branch and its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Depth(pub u32);

/// How many values an instruction pops and pushes, or a block takes and gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arity {
    pub inputs: u32,
    pub outputs: u32,
}

impl Arity {
    pub const fn new(inputs: usize, outputs: usize) -> Arity {
        Arity { inputs: inputs as u32, outputs: outputs as u32 }
    }
}

/// A run of `Code::targets`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Targets {
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Block,
    Loop,
    If,
    /// The legacy `try`, whose handlers follow as `Catch` arms.
    Try,
    TryTable(Targets),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Stands first, for the start of the function, and has no bytes.
    Entry,
    Op(Op),
    /// Its type shows only in its operands.
    Select,
    Load(Load),
    Store(Store),
    MemorySize(Memory),
    Get(Local),
    Set(Local),
    Tee(Local),
    Drop,
    Begin(BlockKind, Arity),
    Else,
    /// With the number of values that the handler receives.
    Catch(u32),
    /// Also `delegate`.
    End,
    Br(Depth),
    BrIf(Depth),
    /// The default is the last.
    BrTable(Targets),
    /// An instruction that we know only by its effect.
    Opaque(Effect, Arity),
}

impl Kind {
    /// The effect on the stack, for everything but control flow.
    pub fn arity(&self) -> Option<Arity> {
        Some(match *self {
            Kind::Op(op) => Arity::new(op.arity(), 1),
            Kind::Select => Arity::new(3, 1),
            Kind::Load(load) => Arity::new(load.kind.arity(), 1),
            Kind::Store(_) => Arity::new(2, 0),
            Kind::Get(_) | Kind::MemorySize(_) => Arity::new(0, 1),
            Kind::Set(_) | Kind::Drop => Arity::new(1, 0),
            Kind::Tee(_) => Arity::new(1, 1),
            Kind::Opaque(effect, arity) if !effect.is_control() => arity,
            _ => return None,
        })
    }

    /// The same instruction on another local, if it names one.
    pub fn with_local(self, rename: impl FnOnce(Local) -> Local) -> Kind {
        match self {
            Kind::Get(local) => Kind::Get(rename(local)),
            Kind::Set(local) => Kind::Set(rename(local)),
            Kind::Tee(local) => Kind::Tee(rename(local)),
            other => other,
        }
    }

    /// Whether the next instruction can run after this one.
    pub fn falls_through(&self) -> bool {
        !matches!(self, Kind::Br(_) | Kind::BrTable(_) | Kind::Opaque(Effect::Exit, _))
    }
}

/// Where an instruction stands in the input body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub offset: u32,
    /// Zero for an instruction that we made on behalf of the one at `offset`.
    pub length: u32,
}

impl Origin {
    pub fn derived(self) -> Origin {
        Origin { length: 0, ..self }
    }

    pub fn is_original(self) -> bool {
        self.length > 0
    }

    pub fn bytes(self) -> Range<usize> {
        self.offset as usize..(self.offset + self.length) as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Instr {
    pub kind: Kind,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default)]
pub struct Code {
    /// From `Entry` to the function's own `End`. Unreachable instructions and `nop`s are absent.
    pub instrs: Vec<Instr>,
    /// Parameters first. `None` is a reference type.
    pub locals: Vec<Option<Ty>>,
    pub params: usize,
    pub results: usize,
    pub targets: Vec<Depth>,
}

impl Code {
    pub fn slice(&self, sites: &Range<Site>) -> &[Instr] {
        &self.instrs[sites.start.index()..sites.end.index()]
    }

    pub fn kind(&self, site: Site) -> &Kind {
        &self.instrs[site.index()].kind
    }

    pub fn sites(&self) -> impl DoubleEndedIterator<Item = Site> + use<> {
        (0..self.instrs.len()).map(Site::new)
    }

    pub fn add_local(&mut self, ty: Ty) -> Local {
        self.locals.push(Some(ty));
        Local::new(self.locals.len() - 1)
    }

    pub fn add_targets(&mut self, depths: impl IntoIterator<Item = Depth>) -> Targets {
        let start = self.targets.len() as u32;
        self.targets.extend(depths);
        Targets { start, end: self.targets.len() as u32 }
    }

    pub fn targets(&self, targets: Targets) -> &[Depth] {
        &self.targets[targets.start as usize..targets.end as usize]
    }
}
