//! Moves kernels to other code addresses: a loop's speed can depend on where it happens to lie.

use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode, utils};
use wasm_encoder::{CodeSection, Function, FunctionSection, MemArg, Module};
use wasm_simd_opt::FunctionIndex;
use wasmparser::{CodeSectionReader, CustomSectionReader, FunctionSectionReader, Parser};

use crate::corpus::{Kernel, kernel_functions};

/// `module` with a first function that grows with `padding`. The kernels in `kept` keep their
/// instructions; the others are emptied, so that no engine spends time on compiling them.
pub fn rearranged(module: &[u8], kept: &[&Kernel], padding: usize) -> Result<Vec<u8>> {
    let (kept, others): (Vec<_>, Vec<_>) = kernel_functions(module)?
        .into_iter()
        .partition(|function| kept.iter().any(|kernel| kernel.name == function.name));
    // A linker may give two kernels with equal code one function.
    let emptied = others
        .iter()
        .map(|function| function.index)
        .filter(|&index| kept.iter().all(|function| function.index != index))
        .collect();
    let mut output = Module::new();
    Layout { emptied, padding }.parse_core_module(&mut output, Parser::new(0), module)?;
    Ok(output.finish())
}

struct Layout {
    emptied: Vec<FunctionIndex>,
    padding: usize,
}

/// A function of any type that compiles to roughly 16 bytes for each unit of `padding`.
fn filler(padding: usize) -> Function {
    let mut function = Function::new([]);
    let mut code = function.instructions();
    for offset in 0..3 * padding as u64 {
        code.i32_const(0).i32_const(0).i32_store8(MemArg {
            offset,
            align: 0,
            target: wasm_encoder::MemArgTarget::Memory(0),
            ordering: None,
        });
    }
    code.unreachable().end();
    function
}

impl Reencode for Layout {
    type Error = Infallible;

    fn function_index(&mut self, index: u32) -> Result<u32, Error> {
        Ok(index + 1)
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: FunctionSectionReader,
    ) -> Result<(), Error> {
        functions.function(0);
        utils::parse_function_section(self, functions, section)
    }

    fn parse_code_section(&mut self, code: &mut CodeSection, section: CodeSectionReader) -> Result<(), Error> {
        code.function(&filler(self.padding));
        for (index, body) in (0..).map(FunctionIndex).zip(section) {
            if self.emptied.contains(&index) {
                code.function(&filler(0));
            } else {
                self.parse_function_body(code, body?)?;
            }
        }
        Ok(())
    }

    /// Drops custom sections, whose function indices would be stale.
    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader) -> Result<(), Error> {
        Ok(())
    }
}
