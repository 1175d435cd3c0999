//! Cuts a few functions out of a module that is too large to compile in a test, with what they need to run.

use std::collections::BTreeMap;
use std::convert::Infallible;

use anyhow::{Context, Result};
use wasm_encoder::reencode::{self, Reencode, RoundtripReencoder};
use wasm_encoder::{
    CodeSection, ConstExpr, ExportKind, ExportSection, Function, FunctionSection, GlobalSection, Instruction,
    MemorySection, RawSection, SectionId, TableSection, TagSection, TypeSection,
};
use wasm_simd_opt::FunctionIndex;
use wasm_simd_opt::load::{Body, Module};
use wasmparser::{FuncType, Operator, Parser, Payload, TypeRef, ValType};

/// Callees are kept, the nearest first, until they have so many bytes. The others, and imports, return zeros.
const CALLEE_BYTES: usize = 100_000;
/// A chosen function may have taken in the code of a callee of up to so many bytes, so those are always kept.
const LARGEST_INLINED: usize = 2_000;
/// Within the first page, which is watched.
const STACK_TOP: i32 = 0xf000;

/// Whether Wasmtime can run it, and it cannot block.
pub fn can_run(body: &Body) -> Result<bool> {
    use Operator::{MemoryAtomicWait32, MemoryAtomicWait64, Try};
    let is_barred =
        |operator: &Operator| matches!(operator, Try { .. } | MemoryAtomicWait32 { .. } | MemoryAtomicWait64 { .. });
    Ok(!operators(body)?.iter().any(is_barred))
}

fn operators<'a>(body: &Body<'a>) -> wasmparser::Result<Vec<Operator<'a>>> {
    body.reader.get_operators_reader()?.into_iter().collect()
}

/// Two modules without imports that differ only in the `chosen` functions. Memories stay what they were declared to be,
/// and tables are empty.
pub fn excerpts(before: &Module, after: &Module, chosen: &[FunctionIndex]) -> Result<[Vec<u8>; 2]> {
    let mut functions: Vec<_> = chosen.iter().map(|&index| (index, before.body(index))).collect();
    let mut numbering = Numbering(chosen.iter().map(|index| index.0).zip(0..).collect());
    let (mut read, mut spare) = (0, CALLEE_BYTES);
    while let Some(&(_, body)) = functions.get(read) {
        read += 1;
        for operator in body.map(operators).transpose()?.unwrap_or_default() {
            if let Operator::Call { function_index } | Operator::ReturnCall { function_index } = operator
                && !numbering.0.contains_key(&function_index)
            {
                let most = if read <= chosen.len() { spare.max(LARGEST_INLINED) } else { spare };
                let callee = before.body(FunctionIndex(function_index)).filter(|body| body.bytes().len() <= most);
                let callee = if callee.map(can_run).transpose()? == Some(true) { callee } else { None };
                spare = spare.saturating_sub(callee.map_or(0, |body| body.bytes().len()));
                numbering.0.insert(function_index, functions.len() as u32);
                functions.push((FunctionIndex(function_index), callee));
            }
        }
    }
    let declarations = Declarations::of(before.bytes)?;
    let old = declarations.with_functions(before, &functions, &mut numbering)?;
    functions[..chosen.len()].iter_mut().for_each(|(index, body)| *body = after.body(*index));
    Ok([old, declarations.with_functions(before, &functions, &mut numbering)?])
}

/// The new index of each function that is kept.
struct Numbering(BTreeMap<u32, u32>);

impl Reencode for Numbering {
    type Error = String;

    fn function_index(&mut self, old: u32) -> Result<u32, reencode::Error<String>> {
        self.0.get(&old).copied().ok_or_else(|| reencode::Error::UserError(format!("function {old} was not kept")))
    }
}

/// With what was imported defined in its place.
#[derive(Default)]
struct Declarations {
    types: TypeSection,
    signatures: Vec<FuncType>,
    /// The type of each function.
    functions: Vec<u32>,
    tables: TableSection,
    memories: MemorySection,
    tags: TagSection,
    globals: GlobalSection,
}

impl Declarations {
    fn of(module: &[u8]) -> Result<Declarations> {
        let mut all = Declarations::default();
        let same = &mut RoundtripReencoder;
        for payload in Parser::new(0).parse_all(module) {
            match payload? {
                Payload::TypeSection(types) => {
                    all.signatures = types.clone().into_iter_err_on_gc_types().collect::<Result<_, _>>()?;
                    same.parse_type_section(&mut all.types, types)?;
                }
                Payload::ImportSection(imports) => imports.into_imports().try_for_each(|import| all.define(import?))?,
                Payload::FunctionSection(types) => all.functions.extend(types.into_iter().flatten()),
                Payload::TableSection(tables) => same.parse_table_section(&mut all.tables, tables)?,
                Payload::MemorySection(memories) => same.parse_memory_section(&mut all.memories, memories)?,
                Payload::TagSection(tags) => same.parse_tag_section(&mut all.tags, tags)?,
                Payload::GlobalSection(globals) => same.parse_global_section(&mut all.globals, globals)?,
                _ => {}
            }
        }
        Ok(all)
    }

    fn define(&mut self, import: wasmparser::Import) -> Result<(), reencode::Error<Infallible>> {
        let same = &mut RoundtripReencoder;
        match import.ty {
            TypeRef::Func(ty) | TypeRef::FuncExact(ty) => self.functions.push(ty),
            TypeRef::Table(ty) => _ = self.tables.table(same.table_type(ty)?),
            TypeRef::Memory(ty) => _ = self.memories.memory(same.memory_type(ty)?),
            TypeRef::Tag(ty) => _ = self.tags.tag(same.tag_type(ty)?),
            TypeRef::Global(ty) => {
                let value = constant(ty.content_type, if import.name == "__stack_pointer" { STACK_TOP } else { 0 })?;
                self.globals.global(same.global_type(ty)?, &ConstExpr::extended([value]));
            }
        }
        Ok(())
    }

    fn with_functions(
        &self,
        original: &Module,
        functions: &[(FunctionIndex, Option<&Body>)],
        numbering: &mut Numbering,
    ) -> Result<Vec<u8>> {
        let (mut types, mut exports, mut code) = (FunctionSection::new(), ExportSection::new(), CodeSection::new());
        for &(FunctionIndex(index), body) in functions {
            let ty = *self.functions.get(index as usize).context("no such function")?;
            exports.export(&format!("function {index}"), ExportKind::Func, types.len());
            types.function(ty);
            match body {
                Some(body) => {
                    numbering.parse_function_body(&mut code, body.reader.clone()).map_err(anyhow::Error::msg)?
                }
                None => _ = code.function(&returning_zeros(&self.signatures[ty as usize])?),
            }
        }
        let raw = |id: SectionId| {
            let section = original.sections.iter().find(|section| section.id == id as u8);
            section.map(|section| RawSection { id: section.id, data: section.data })
        };
        let mut module = wasm_encoder::Module::new();
        module.section(&self.types).section(&types).section(&self.tables).section(&self.memories);
        module.section(&self.tags).section(&self.globals).section(&exports);
        raw(SectionId::DataCount).map(|count| module.section(&count));
        module.section(&code);
        raw(SectionId::Data).map(|data| module.section(&data));
        Ok(module.finish())
    }
}

fn returning_zeros(ty: &FuncType) -> Result<Function> {
    let mut function = Function::new([]);
    for &result in ty.results() {
        function.instruction(&constant(result, 0)?);
    }
    function.instruction(&Instruction::End);
    Ok(function)
}

/// A reference is null.
fn constant(ty: ValType, value: i32) -> Result<Instruction<'static>, reencode::Error<Infallible>> {
    Ok(match ty {
        ValType::I32 => Instruction::I32Const(value),
        ValType::I64 => Instruction::I64Const(value.into()),
        ValType::F32 => Instruction::F32Const((value as f32).into()),
        ValType::F64 => Instruction::F64Const(f64::from(value).into()),
        ValType::V128 => Instruction::V128Const(value.into()),
        ValType::Ref(reference) => Instruction::RefNull(RoundtripReencoder.heap_type(reference.heap_type())?),
    })
}
