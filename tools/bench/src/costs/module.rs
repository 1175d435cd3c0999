//! Builds a module of probing kernels, each of them one loop.

use wasm_encoder::{
    BlockType, CodeSection, ExportKind, ExportSection, Function, FunctionSection, Instruction, MemorySection,
    MemoryType, Module, TypeSection, ValType,
};
use wasm_simd_opt::ir::{Lane, LoadKind, Local, Op, Sign, StoreKind, Ty, table};

use super::probe::Probe;

/// The parameters of every kernel.
pub const OUT: Local = Local(0);
pub const A: Local = Local(1);
pub const B: Local = Local(2);
pub const N: Local = Local(3);
const PARAMETERS: [ValType; 4] = [ValType::I32; 4];

#[derive(Default)]
pub struct Body {
    locals: Vec<ValType>,
    code: Vec<Instruction<'static>>,
}

impl Body {
    pub fn op(&mut self, op: Op) -> &mut Self {
        self.probe(Probe::Varying(op), 0)
    }

    pub fn probe(&mut self, probe: Probe, offset: u64) -> &mut Self {
        self.push(probe.instruction(offset).expect("every probe is an instruction"))
    }

    pub fn constant(&mut self, ty: Ty, bits: u128) -> &mut Self {
        self.push(table::instruction(Op::constant(ty, bits)).expect("every type has constants"))
    }

    pub fn get(&mut self, local: Local) -> &mut Self {
        self.push(Instruction::LocalGet(local.0))
    }

    pub fn set(&mut self, local: Local) -> &mut Self {
        self.push(Instruction::LocalSet(local.0))
    }

    /// Moves the top of the stack to a new local.
    pub fn keep(&mut self, ty: Ty) -> Local {
        let local = Local::new(PARAMETERS.len() + self.locals.len());
        self.locals.push(match ty {
            Ty::I32 => ValType::I32,
            Ty::I64 => ValType::I64,
            Ty::F32 => ValType::F32,
            Ty::F64 => ValType::F64,
            Ty::V128 => ValType::V128,
        });
        self.set(local);
        local
    }

    pub fn load(&mut self, ty: Ty, address: Local, offset: u64) -> &mut Self {
        let kind =
            Lane::of_bytes(ty.bytes()).map_or(LoadKind::Vector, |lane| LoadKind::Scalar(ty, lane, Sign::Unsigned));
        self.get(address).probe(Probe::Load(kind), offset)
    }

    pub fn store(&mut self, ty: Ty, value: Local, address: Local, offset: u64) -> &mut Self {
        let kind = Lane::of_bytes(ty.bytes()).map_or(StoreKind::Vector, |lane| StoreKind::Scalar(ty, lane));
        self.get(address).get(value).probe(Probe::Store(kind), offset)
    }

    /// Runs `iteration` and advances [`A`] by `stride` bytes, while that is below [`N`].
    pub fn repeat(&mut self, stride: u64, iteration: impl FnOnce(&mut Self)) {
        self.push(Instruction::Loop(BlockType::Empty));
        iteration(self);
        self.get(A).constant(Ty::I32, stride.into()).push(Instruction::I32Add).set(A);
        self.get(A).get(N).push(Instruction::I32LtU).push(Instruction::BrIf(0)).push(Instruction::End);
    }

    fn push(&mut self, instruction: Instruction<'static>) -> &mut Self {
        self.code.push(instruction);
        self
    }
}

/// The name under which the function `index` is exported.
pub fn kernel_name(index: usize) -> String {
    format!("probe{index}")
}

pub fn module(bodies: impl IntoIterator<Item = Body>) -> Vec<u8> {
    let (mut types, mut memories) = (TypeSection::new(), MemorySection::new());
    types.ty().function(PARAMETERS, []);
    memories.memory(MemoryType { minimum: 1, maximum: None, memory64: false, shared: false, page_size_log2: None });
    let (mut functions, mut exports, mut code) = (FunctionSection::new(), ExportSection::new(), CodeSection::new());
    exports.export("memory", ExportKind::Memory, 0);
    for (index, body) in bodies.into_iter().enumerate() {
        let mut function = Function::new_with_locals_types(body.locals);
        for instruction in body.code.iter().chain([&Instruction::End]) {
            function.instruction(instruction);
        }
        functions.function(0);
        exports.export(&kernel_name(index), ExportKind::Func, index as u32);
        code.function(&function);
    }
    let mut module = Module::new();
    module.section(&types).section(&functions).section(&memories).section(&exports).section(&code);
    module.finish()
}
