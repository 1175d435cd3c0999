//! Encodes a function body. Instructions that came from the input keep their bytes.

use anyhow::{Context, Result};
use wasm_encoder::{BlockType, Encode, Instruction, ValType};
use wasmparser::BinaryReader;

use crate::ir::code::{BlockKind, Kind, Origin};
use crate::ir::{Code, Ty, table};
use crate::load::Body;

/// An instruction of the output, at `offset` in its body.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    pub offset: u32,
    pub origin: Origin,
    /// The instruction of the input that it was made from. In a copy, that comes after `origin`.
    pub source: u32,
}

pub struct EncodedBody {
    pub bytes: Vec<u8>,
    /// In order; both offsets only ever grow. Empty unless asked for.
    pub placements: Vec<Placed>,
}

/// Encodes `code`, whose first `declared_locals` locals, parameters included, are those of `body`.
pub fn encode(code: &Code, body: &Body, declared_locals: usize, track_offsets: bool) -> Result<EncodedBody> {
    let original = body.bytes();
    let mut bytes = Vec::with_capacity(original.len() + 64);
    let declarations = body.reader.get_locals_reader()?;
    let (first_declaration, first_instruction) =
        (declarations.original_position() as usize - body.range().start, code.instrs[0].origin.offset as usize);
    let added: Vec<_> = code.locals[declared_locals..].chunk_by(|a, b| a == b).collect();
    if added.is_empty() {
        bytes.extend(&original[..first_declaration]);
    } else {
        (declarations.get_count() + added.len() as u32).encode(&mut bytes);
    }
    bytes.extend(&original[first_declaration..first_instruction]);
    for group in added {
        group.len().encode(&mut bytes);
        value_type(group[0].context("a new local has no type")?).encode(&mut bytes);
    }
    let mut placements = Vec::new();
    for instr in &code.instrs[1..] {
        placements.extend(track_offsets.then_some(Placed {
            offset: bytes.len() as u32,
            origin: instr.origin,
            source: instr.origin.offset,
        }));
        if instr.origin.is_original() && !is_relabelled(&instr.kind, &original[instr.origin.bytes()]) {
            bytes.extend_from_slice(&original[instr.origin.bytes()]);
        } else {
            instruction(&instr.kind).with_context(|| format!("cannot encode {:?}", instr.kind))?.encode(&mut bytes);
        }
    }
    // A copy belongs to the start of the code that it stands in front of.
    for index in (1..placements.len()).rev() {
        placements[index - 1].origin.offset = placements[index - 1].origin.offset.min(placements[index].origin.offset);
    }
    Ok(EncodedBody { bytes, placements })
}

/// Whether a branch that was encoded as `bytes` has since had a block put between it and its target.
fn is_relabelled(kind: &Kind, bytes: &[u8]) -> bool {
    matches!(kind, Kind::Br(depth) | Kind::BrIf(depth) if BinaryReader::new(&bytes[1..], 0).read_var_u32().ok() != Some(depth.0))
}

/// Of an instruction that we make.
pub fn encoded_length(kind: &Kind) -> usize {
    let mut bytes = Vec::new();
    instruction(kind).into_iter().for_each(|instruction| instruction.encode(&mut bytes));
    bytes.len()
}

fn value_type(ty: Ty) -> ValType {
    match ty {
        Ty::I32 => ValType::I32,
        Ty::I64 => ValType::I64,
        Ty::F32 => ValType::F32,
        Ty::F64 => ValType::F64,
        Ty::V128 => ValType::V128,
    }
}

/// The instructions that rewrites make. Their blocks take and give no values.
fn instruction(kind: &Kind) -> Option<Instruction<'static>> {
    Some(match *kind {
        Kind::Op(op) => table::instruction(op)?,
        Kind::Select => Instruction::Select,
        Kind::Load(load) => load.instruction()?,
        Kind::Store(store) => store.instruction()?,
        Kind::MemorySize(memory) => Instruction::MemorySize(memory.index),
        Kind::Get(local) => Instruction::LocalGet(local.0),
        Kind::Set(local) => Instruction::LocalSet(local.0),
        Kind::Tee(local) => Instruction::LocalTee(local.0),
        Kind::Drop => Instruction::Drop,
        Kind::Begin(BlockKind::Block, _) => Instruction::Block(BlockType::Empty),
        Kind::Begin(BlockKind::Loop, _) => Instruction::Loop(BlockType::Empty),
        Kind::Begin(BlockKind::If, _) => Instruction::If(BlockType::Empty),
        Kind::Br(depth) => Instruction::Br(depth.0),
        Kind::BrIf(depth) => Instruction::BrIf(depth.0),
        Kind::End => Instruction::End,
        _ => return None,
    })
}
