//! Finds the kernels of a module.

use anyhow::{Context, Result, ensure};
use wasm_simd_opt::FunctionIndex;
use wasmparser::{ExternalKind, FunctionBody, Parser, Payload, ValType, Validator};

pub const SIMD_PREFIX: u8 = 0xfd;

pub struct KernelFunction<'a> {
    pub name: &'a str,
    pub index: FunctionIndex,
    body: FunctionBody<'a>,
}

impl KernelFunction<'_> {
    pub fn code(&self) -> &[u8] {
        self.body.as_bytes()
    }

    pub fn uses_simd(&self) -> Result<bool> {
        let mut operators = self.body.get_operators_reader()?;
        while !operators.eof() {
            let (_, offset) = operators.read_with_offset()?;
            if self.code()[(offset - self.body.range().start) as usize] == SIMD_PREFIX {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The exported functions that take four `i32`.
pub fn kernel_functions(module: &[u8]) -> Result<Vec<KernelFunction<'_>>> {
    let types = Validator::new().validate_all(module)?;
    let (mut exports, mut bodies) = (Vec::new(), Vec::new());
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::ImportSection(imports) => ensure!(imports.count() == 0, "it has imports"),
            Payload::ExportSection(all) => exports = all.into_iter().collect::<Result<_, _>>()?,
            Payload::CodeSectionEntry(body) => bodies.push(body),
            _ => {}
        }
    }
    let parameters = |index| {
        let signature = types[types.as_ref().core_function_at(index)].unwrap_func();
        signature.params()
    };
    let kernels = exports
        .iter()
        .filter(|export| export.kind == ExternalKind::Func && parameters(export.index) == [ValType::I32; 4]);
    let functions = kernels.map(|export| KernelFunction {
        name: export.name,
        index: FunctionIndex(export.index),
        body: bodies[export.index as usize].clone(),
    });
    Ok(functions.collect())
}

pub fn kernel_function<'a>(module: &'a [u8], name: &str) -> Result<KernelFunction<'a>> {
    let mut functions = kernel_functions(module)?.into_iter();
    let found = functions.find(|function| function.name == name);
    found.with_context(|| format!("no kernel is exported as {name}"))
}
