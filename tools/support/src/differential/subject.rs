//! What there is to compare in two versions of a module, and how to get at it from outside.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{CodeSection, ExportKind, ExportSection, MemorySection, RawSection, SectionId};
use wasm_simd_opt::load::{FEATURES, Module};
use wasmparser::{
    BinaryReader, ExternalKind, GlobalType, KnownCustom, MemorySectionReader, MemoryType, Name, Operator, Parser,
    Payload, ValType, Validator,
};

/// No locals, `unreachable`, `end`.
const EMPTY_BODY: [u8; 3] = [0x00, 0x00, 0x0b];

/// What an integer parameter is for, going by its name.
#[derive(Clone, Copy)]
pub enum Role {
    Value,
    Pointer,
    Count,
    /// A pointer that is mostly valid and apart from the others, so that checked copies of loops run.
    Buffer,
    /// Mostly no less than the count, and else any index below it.
    Limit,
    /// Small, and seldom zero or negative.
    Stride,
    /// Each call tries it as one of the others.
    Unknown,
}

impl Role {
    /// `(out, a, b, n)`, for functions that have four i32 parameters and no names for them.
    const OF_KERNELS: [Role; 4] = [Role::Pointer, Role::Pointer, Role::Pointer, Role::Count];

    fn of(name: &str) -> Role {
        match name.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
            "p" | "q" | "o" | "out" | "in" | "src" | "dst" | "ptr" | "base" | "end" | "address" => Role::Pointer,
            "n" | "len" | "count" => Role::Count,
            "buffer" => Role::Buffer,
            "limit" => Role::Limit,
            "stride" => Role::Stride,
            _ => Role::Value,
        }
    }
}

pub struct Parameter {
    pub ty: ValType,
    pub role: Role,
}

pub struct Function {
    pub index: u32,
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub results: Vec<ValType>,
}

/// The names under which [`Subject::expose`] exports things.
pub fn export_name(kind: ExportKind, index: u32) -> String {
    format!("{kind:?}{index}")
}

#[derive(Default)]
pub struct Subject {
    /// Those that changed, exported or not.
    pub functions: Vec<Function>,
    pub memories: Vec<MemoryType>,
    /// The mutable numeric ones, by index.
    pub globals: Vec<(u32, GlobalType)>,
    pub has_legacy_exceptions: bool,
    /// Whether some code may wait on a memory.
    may_wait: bool,
    /// The functions that code names.
    referenced: HashSet<u32>,
    /// Whether functions may run without code naming them.
    has_hidden_calls: bool,
}

impl Subject {
    pub fn new(before: &[u8], after: &[u8]) -> Result<Subject> {
        let (old, new) = (Module::parse(before)?, Module::parse(after)?);
        ensure!(old.bodies.len() == new.bodies.len(), "the number of functions changed");
        let mut subject = Subject::default();
        let names = Names::of(before)?;
        let mut validator = Validator::new_with_features(FEATURES);
        for payload in Parser::new(0).parse_all(before) {
            match payload? {
                Payload::End(_) => break,
                payload => {
                    validator.payload(&payload)?;
                    subject.study(&payload)?;
                }
            }
        }
        let types = validator.end(before.len() as u64)?;
        let types = types.as_ref();
        subject.memories = (0..types.memory_count()).map(|index| types.memory_at(index)).collect();
        let globals = (0..types.global_count()).map(|index| (index, types.global_at(index)));
        subject.globals = globals.filter(|(_, ty)| ty.mutable && !ty.content_type.is_reference_type()).collect();
        for (body, _) in old.bodies.iter().zip(&new.bodies).filter(|(old, new)| old.bytes() != new.bytes()) {
            let index = body.index().0;
            let ty = types[types.core_function_at(index)].unwrap_func();
            // Null is the one reference that can be made up.
            if ty.params().iter().all(|ty| ty.is_defaultable()) {
                subject.functions.push(Function {
                    index,
                    name: names.functions.get(&index).map_or(format!("function {index}"), |&name| name.into()),
                    parameters: names.parameters(index, ty.params()),
                    results: ty.results().into(),
                });
            }
        }
        Ok(subject)
    }

    fn study(&mut self, payload: &Payload) -> Result<()> {
        match payload {
            Payload::ElementSection(_) | Payload::StartSection { .. } => self.has_hidden_calls = true,
            Payload::CodeSectionEntry(body) => {
                for operator in body.get_operators_reader()? {
                    match operator? {
                        Operator::Try { .. } => self.has_legacy_exceptions = true,
                        Operator::MemoryAtomicWait32 { .. } | Operator::MemoryAtomicWait64 { .. } => {
                            self.may_wait = true
                        }
                        Operator::Call { function_index }
                        | Operator::ReturnCall { function_index }
                        | Operator::RefFunc { function_index } => drop(self.referenced.insert(function_index)),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Either version, with all that is compared exported, and without the code that cannot run.
    pub fn expose(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        let module = Module::parse(bytes)?;
        let mut needed = self.referenced.clone();
        needed.extend(self.functions.iter().map(|function| function.index));
        let mut exports = Some(self.exports(&needed));
        let mut exposed = wasm_encoder::Module::new();
        for section in module.sections.iter().filter(|section| section.name.is_none()) {
            let is = |id: SectionId| section.id == id as u8;
            let data = &bytes[section.contents.clone()];
            if [SectionId::Start, SectionId::Element, SectionId::DataCount, SectionId::Code].into_iter().any(is)
                && let Some(exports) = exports.take()
            {
                exposed.section(&exports);
            }
            if is(SectionId::Memory) && self.may_wait {
                exposed.section(&unshared_memories(data)?);
            } else if is(SectionId::Code) && !self.has_hidden_calls {
                let mut code = CodeSection::new();
                for body in &module.bodies {
                    code.raw(if needed.contains(&body.index().0) { body.bytes() } else { &EMPTY_BODY });
                }
                exposed.section(&code);
            } else if !is(SectionId::Export) {
                exposed.section(&RawSection { id: section.id, data });
            }
        }
        Ok(exposed.finish())
    }

    fn exports(&self, functions: &HashSet<u32>) -> ExportSection {
        let functions = functions.iter().map(|&index| (ExportKind::Func, index));
        let memories = (0..self.memories.len() as u32).map(|index| (ExportKind::Memory, index));
        let globals = self.globals.iter().map(|&(index, _)| (ExportKind::Global, index));
        let mut exports = ExportSection::new();
        for (kind, index) in functions.chain(memories).chain(globals) {
            exports.export(&export_name(kind, index), kind, index);
        }
        exports
    }
}

/// A wait then traps, where on one thread it would never end.
fn unshared_memories(section: &[u8]) -> Result<MemorySection> {
    let mut memories = MemorySection::new();
    for memory in MemorySectionReader::new(BinaryReader::new(section, 0))? {
        memories.memory(RoundtripReencoder.memory_type(MemoryType { shared: false, ..memory? })?);
    }
    Ok(memories)
}

#[derive(Default)]
pub struct Names<'a> {
    /// From exports, or else from the name section.
    pub functions: HashMap<u32, &'a str>,
    locals: HashMap<(u32, u32), &'a str>,
}

impl<'a> Names<'a> {
    pub fn of(module: &'a [u8]) -> Result<Names<'a>> {
        let mut names = Names::default();
        for payload in Parser::new(0).parse_all(module) {
            match payload? {
                Payload::ExportSection(exports) => {
                    let functions = exports.into_iter().flatten().filter(|export| export.kind == ExternalKind::Func);
                    names.functions.extend(functions.map(|export| (export.index, export.name)));
                }
                Payload::CustomSection(section) => {
                    if let KnownCustom::Name(subsections) = section.as_known() {
                        subsections.flatten().for_each(|subsection| names.add(subsection));
                    }
                }
                _ => {}
            }
        }
        Ok(names)
    }

    fn add(&mut self, subsection: Name<'a>) {
        match subsection {
            Name::Function(functions) => {
                for function in functions.into_iter().flatten() {
                    self.functions.entry(function.index).or_insert(function.name);
                }
            }
            Name::Local(functions) => {
                for function in functions.into_iter().flatten() {
                    let locals = function.names.flatten();
                    self.locals.extend(locals.map(|local| ((function.index, local.index), local.name)));
                }
            }
            _ => {}
        }
    }

    fn parameters(&self, function: u32, types: &[ValType]) -> Vec<Parameter> {
        let role = |index: usize| match self.locals.get(&(function, index as u32)) {
            Some(name) => Role::of(name),
            None if types == [ValType::I32; 4] => Role::OF_KERNELS[index],
            None => Role::Unknown,
        };
        types.iter().enumerate().map(|(index, &ty)| Parameter { ty, role: role(index) }).collect()
    }
}
