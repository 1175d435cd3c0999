//! Turns walrus's tree of blocks into a list of instructions, without recursion.

use anyhow::Result;
use walrus::LocalFunction;
use walrus::ir::{self, InstrLocId, InstrSeqId, InstrSeqType, LegacyCatch, TryTableCatch};
use wasmparser::BinaryReader;

use super::body::Body;
use super::instruction::{plain_kind, signature};
use crate::ir::Ty;
use crate::ir::code::{Arity, BlockKind, Code, Depth, Instr, Kind, Local, Origin};
use crate::ir::effect::Effect;

pub fn flatten(module: &walrus::Module, function: &LocalFunction, body: &Body) -> Result<Code> {
    let (params, results) = module.types.params_results(function.ty());
    let mut code = Code { params: params.len(), results: results.len(), ..Code::default() };
    code.instrs.reserve(function.instruction_mapping.len() + 1);
    code.locals.extend(params.iter().map(|ty| match ty {
        walrus::ValType::I32 => Some(Ty::I32),
        walrus::ValType::I64 => Some(Ty::I64),
        walrus::ValType::F32 => Some(Ty::F32),
        walrus::ValType::F64 => Some(Ty::F64),
        walrus::ValType::V128 => Some(Ty::V128),
        walrus::ValType::Ref(_) => None,
    }));
    for declaration in body.reader.get_locals_reader()? {
        let (count, ty) = declaration?;
        let ty = match ty {
            wasmparser::ValType::I32 => Some(Ty::I32),
            wasmparser::ValType::I64 => Some(Ty::I64),
            wasmparser::ValType::F32 => Some(Ty::F32),
            wasmparser::ValType::F64 => Some(Ty::F64),
            wasmparser::ValType::V128 => Some(Ty::V128),
            wasmparser::ValType::Ref(_) => None,
        };
        code.locals.extend(std::iter::repeat_n(ty, count as usize));
    }
    let first = body.reader.get_operators_reader()?.original_position() as usize - body.range().start;
    code.instrs.push(Instr { kind: Kind::Entry, origin: Origin { offset: first as u32, length: 0 } });
    let mut flattener = Flattener {
        module,
        function,
        bytes: body.bytes(),
        shift: function.instruction_mapping[0].1.data() - first as u32,
        unread: &function.instruction_mapping,
        labels: Vec::new(),
        frames: Vec::new(),
        code,
    };
    flattener.enter(function.entry_block(), Arity::new(0, results.len()), Vec::new());
    flattener.run()?;
    Ok(flattener.code)
}

/// The branch target that a sequence stands for.
#[derive(Clone, Copy, Default)]
struct Label {
    level: usize,
    /// How many values a branch carries.
    values: usize,
}

struct Frame<'a> {
    rest: &'a [(ir::Instr, InstrLocId)],
    end: InstrLocId,
    arity: Arity,
    /// The arms still to come, last first, each with the instruction that opens it.
    later_arms: Vec<(Kind, InstrSeqId)>,
}

struct Flattener<'a> {
    module: &'a walrus::Module,
    function: &'a LocalFunction,
    bytes: &'a [u8],
    /// From an offset in the body to one in the stubbed module.
    shift: u32,
    unread: &'a [(usize, InstrLocId)],
    labels: Vec<Label>,
    frames: Vec<Frame<'a>>,
    code: Code,
}

impl Flattener<'_> {
    fn run(&mut self) -> Result<()> {
        while let Some(frame) = self.frames.last_mut() {
            if let Some((instr, location)) = frame.rest.split_off_first() {
                // walrus keeps the dead code after a tail call.
                if instr.following_instructions_are_unreachable() {
                    frame.rest = &[];
                }
                let origin = self.origin(*location);
                let kind = self.kind(instr, origin)?;
                self.code.instrs.push(Instr { kind, origin });
            } else if let Some(Frame { end, arity, mut later_arms, .. }) = self.frames.pop() {
                let next = later_arms.pop();
                let origin = self.origin(end);
                self.code.instrs.push(Instr { kind: next.map_or(Kind::End, |(kind, _)| kind), origin });
                if let Some((_, arm)) = next {
                    self.enter(arm, arity, later_arms);
                }
            }
        }
        Ok(())
    }

    fn origin(&mut self, location: InstrLocId) -> Origin {
        while self.unread.first().is_some_and(|(_, next)| next.data() <= location.data()) {
            self.unread = &self.unread[1..];
        }
        let offset = location.data() - self.shift;
        let end = self.unread.first().map_or(self.bytes.len() as u32, |(_, next)| next.data() - self.shift);
        Origin { offset, length: end - offset }
    }

    fn enter(&mut self, id: InstrSeqId, arity: Arity, later_arms: Vec<(Kind, InstrSeqId)>) {
        if self.labels.len() <= id.index() {
            self.labels.resize(id.index() + 1, Label::default());
        }
        self.labels[id.index()] = Label { level: self.frames.len(), values: arity.outputs as usize };
        let sequence = self.function.block(id);
        self.frames.push(Frame { rest: &sequence.instrs, end: sequence.end, arity, later_arms });
    }

    fn begin(&mut self, kind: BlockKind, id: InstrSeqId, later_arms: Vec<(Kind, InstrSeqId)>) -> Kind {
        let arity = match self.function.block(id).ty {
            InstrSeqType::Simple(result) => Arity::new(0, result.iter().len()),
            InstrSeqType::MultiValue(ty) => signature(self.module, ty),
        };
        self.enter(id, arity, later_arms);
        if kind == BlockKind::Loop {
            self.labels[id.index()].values = arity.inputs as usize;
        }
        Kind::Begin(kind, arity)
    }

    fn depth(&self, target: InstrSeqId) -> Depth {
        Depth((self.frames.len() - 1 - self.labels[target.index()].level) as u32)
    }

    /// A branch on a reference, which pops and pushes these many values more than its label takes.
    fn reference_branch(&self, target: InstrSeqId, inputs: isize, outputs: isize) -> Kind {
        let count = |extra| self.labels[target.index()].values.saturating_add_signed(extra);
        Kind::Opaque(Effect::Branch(self.depth(target)), Arity::new(count(inputs), count(outputs)))
    }

    fn local_access(&self, origin: Origin, access: fn(Local) -> Kind) -> Result<Kind> {
        // walrus numbers locals across the module; the instruction has the function's own index.
        let local = Local(BinaryReader::new(&self.bytes[origin.offset as usize + 1..], 0).read_var_u32()?);
        let kind = access(local);
        Ok(match self.code.locals[local.index()] {
            Some(_) => kind,
            None => Kind::Opaque(Effect::ReferenceLocal, kind.arity().unwrap_or_default()),
        })
    }

    fn kind(&mut self, instr: &ir::Instr, origin: Origin) -> Result<Kind> {
        use ir::Instr as I;
        Ok(match instr {
            I::LocalGet(_) => self.local_access(origin, Kind::Get)?,
            I::LocalSet(_) => self.local_access(origin, Kind::Set)?,
            I::LocalTee(_) => self.local_access(origin, Kind::Tee)?,
            I::Block(block) => self.begin(BlockKind::Block, block.seq, Vec::new()),
            I::Loop(block) => self.begin(BlockKind::Loop, block.seq, Vec::new()),
            I::IfElse(arms) => {
                let has_else = !self.function.block(arms.alternative).end.is_default();
                let later = Vec::from_iter(has_else.then_some((Kind::Else, arms.alternative)));
                self.begin(BlockKind::If, arms.consequent, later)
            }
            I::Try(block) => {
                let handlers = block.catches.iter().rev().filter_map(|catch| match *catch {
                    LegacyCatch::Catch { tag, handler } => {
                        Some((Kind::Catch(signature(self.module, self.module.tags.get(tag).ty()).inputs), handler))
                    }
                    LegacyCatch::CatchAll { handler } => Some((Kind::Catch(0), handler)),
                    LegacyCatch::Delegate { .. } => None,
                });
                self.begin(BlockKind::Try, block.seq, handlers.collect())
            }
            I::TryTable(block) => {
                use TryTableCatch::{Catch, CatchAll, CatchAllRef, CatchRef};
                let depths =
                    Vec::from_iter(
                        block.catches.iter().map(|catch| {
                            let (Catch { label, .. }
                            | CatchRef { label, .. }
                            | CatchAll { label }
                            | CatchAllRef { label }) = catch;
                            self.depth(*label)
                        }),
                    );
                let targets = self.code.add_targets(depths);
                self.begin(BlockKind::TryTable(targets), block.seq, Vec::new())
            }
            I::Br(branch) => Kind::Br(self.depth(branch.block)),
            I::BrIf(branch) => Kind::BrIf(self.depth(branch.block)),
            I::BrTable(table) => {
                let depths = Vec::from_iter(table.blocks.iter().chain([&table.default]).map(|&b| self.depth(b)));
                Kind::BrTable(self.code.add_targets(depths))
            }
            I::BrOnNull(branch) => self.reference_branch(branch.block, 1, 1),
            I::BrOnNonNull(branch) => self.reference_branch(branch.block, 0, -1),
            I::BrOnCast(branch) => self.reference_branch(branch.block, 0, 0),
            I::BrOnCastFail(branch) => self.reference_branch(branch.block, 0, 0),
            I::Return(_) => Kind::Opaque(Effect::Exit, Arity::new(self.code.results, 0)),
            _ => plain_kind(self.module, instr),
        })
    }
}
