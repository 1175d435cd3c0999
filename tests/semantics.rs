//! Folding and proofs rest on one definition of each operation and load. This compares it with
//! Wasmtime, and so also the table that names each operation's instruction.

use fastrand::Rng;
use test_support::samples;
use wasm_encoder::{
    CodeSection, ExportKind, ExportSection, Function, FunctionSection, Instruction, MemorySection, MemoryType, Module,
    TypeSection, ValType,
};
use wasm_simd_opt::analysis::moves::{self, Move, Source};
use wasm_simd_opt::ir::concrete::{evaluate, float_bits, float_value};
use wasm_simd_opt::ir::{Conversion, Float, Lane, Op, Store, StoreKind, Ty, table};
use wasmtime::{Engine, Func, Instance, Memory, Trap, Val};

const SAMPLES_PER_OPERATION: usize = 2000;
const SAMPLES_PER_ACCESS: usize = 50;

#[test]
fn operations_compute_what_wasmtime_does() {
    let (engine, mut random) = (Engine::default(), Rng::with_seed(0));
    for op in samples::operations(&mut random) {
        let types: Vec<_> = (0..op.arity()).map(|index| op.operand(index)).collect();
        let mut subject = Subject::new(&engine, table::instruction(op).unwrap(), &types, Some(op.result()));
        let mut compared = 0;
        for _ in 0..SAMPLES_PER_OPERATION {
            let operands = samples::operands(&mut random, op);
            match subject.call(&operands) {
                Ok(bits) => {
                    assert_eq!(evaluate(op, &operands), with_canonical_nans(op, bits), "{op:?} of {operands:x?}");
                    compared += 1;
                }
                Err(trap) => assert!(op.can_trap(), "{op:?} of {operands:x?}: {trap}"),
            }
        }
        assert!(compared > SAMPLES_PER_OPERATION / 4, "{op:?} trapped on all but {compared} samples");
    }
}

#[test]
fn loads_put_bytes_where_wasmtime_does() {
    let (engine, mut random) = (Engine::default(), Rng::with_seed(0));
    for load in samples::loads() {
        let (kind, types) = (load.kind, &[Ty::I32, Ty::V128][..load.kind.arity()]);
        let mut subject = Subject::new(&engine, load.instruction().unwrap(), types, Some(kind.result()));
        let last_address = subject.memory().len() - kind.bytes();
        for _ in 0..SAMPLES_PER_ACCESS {
            let (stored, vector) = (random.u128(..).to_le_bytes(), random.u128(..));
            subject.memory()[last_address..].copy_from_slice(&stored[..kind.bytes()]);
            let byte_of = |source, index: u8| {
                if source == Source::Memory { stored[usize::from(index)] } else { (vector >> (8 * index)) as u8 }
            };
            let expected = std::array::from_fn(|byte| match moves::loaded(kind, byte) {
                Move::Zero => 0,
                Move::Copy(source, index) => byte_of(source, index),
                Move::SignOf(source, index) => (byte_of(source, index) as i8 >> 7) as u8,
            });
            let expected = u128::from_le_bytes(expected) & kind.result().all_bits();
            assert_eq!(subject.call(&[last_address as u128, vector]), Ok(expected), "{kind:?}");
        }
        assert_eq!(subject.call(&[last_address as u128 + 1, 0]), Err(Trap::MemoryOutOfBounds), "{kind:?}");
    }
}

#[test]
fn stores_write_the_bytes_that_wasmtime_does() {
    let (engine, mut random) = (Engine::default(), Rng::with_seed(0));
    let with_lane = |lane: Lane| {
        let from_lanes = (0..lane.count() as u8).map(move |index| StoreKind::Lane(lane, index));
        from_lanes.chain(samples::TYPES.map(|ty| StoreKind::Scalar(ty, lane)))
    };
    for kind in Lane::INTEGERS.into_iter().flat_map(with_lane).chain([StoreKind::Vector]) {
        let Some(instruction) = (Store { kind, address: samples::ADDRESS }).instruction() else { continue };
        let mut subject = Subject::new(&engine, instruction, &[Ty::I32, kind.operand()], None);
        for _ in 0..SAMPLES_PER_ACCESS {
            let (operand, mut expected) = (random.u128(..), [random.u8(..); 32]);
            subject.memory()[..32].copy_from_slice(&expected);
            subject.call(&[0, operand]).unwrap();
            expected[..kind.written().len()].copy_from_slice(&operand.to_le_bytes()[kind.written()]);
            assert_eq!(subject.memory()[..32], expected, "{kind:?}");
        }
    }
}

/// The spec leaves open the bits of a NaN that arithmetic makes, but not of one that is only moved.
fn with_canonical_nans(op: Op, bits: u128) -> u128 {
    match op {
        Op::Float(Float::Neg | Float::Abs | Float::Copysign | Float::PMin | Float::PMax, _) => bits,
        Op::Float(_, shape) | Op::Convert(Conversion::FloatToFloat, shape, _) => {
            let lane = shape.lane();
            lane.pack(|index| float_bits(lane, float_value(lane, lane.get(bits, index))))
        }
        _ => bits,
    }
}

/// A function that is one instruction, with a page of memory.
struct Subject {
    store: wasmtime::Store<()>,
    function: Func,
    memory: Memory,
    operands: Vec<Ty>,
    has_result: bool,
}

impl Subject {
    fn new(engine: &Engine, instruction: Instruction, operands: &[Ty], result: Option<Ty>) -> Subject {
        let module = wasmtime::Module::new(engine, module(&instruction, operands, result))
            .unwrap_or_else(|error| panic!("{instruction:?} is not {operands:?} -> {result:?}: {error:?}"));
        let mut store = wasmtime::Store::new(engine, ());
        let instance = Instance::new(&mut store, &module, &[]).unwrap();
        let function = instance.get_func(&mut store, "function").unwrap();
        let memory = instance.get_memory(&mut store, "memory").unwrap();
        Subject { store, function, memory, operands: operands.to_vec(), has_result: result.is_some() }
    }

    fn memory(&mut self) -> &mut [u8] {
        self.memory.data_mut(&mut self.store)
    }

    fn call(&mut self, operands: &[u128]) -> Result<u128, Trap> {
        let typed = |(ty, &bits): (&Ty, &u128)| match ty {
            Ty::I32 => Val::I32(bits as i32),
            Ty::I64 => Val::I64(bits as i64),
            Ty::F32 => Val::F32(bits as u32),
            Ty::F64 => Val::F64(bits as u64),
            Ty::V128 => Val::V128(bits.into()),
        };
        let operands: Vec<_> = self.operands.iter().zip(operands).map(typed).collect();
        let mut results = [Val::I32(0)];
        self.function
            .call(&mut self.store, &operands, &mut results[..self.has_result.into()])
            .map_err(|error| error.downcast::<Trap>().unwrap())?;
        Ok(match results[0] {
            Val::I32(bits) => (bits as u32).into(),
            Val::I64(bits) => (bits as u64).into(),
            Val::F32(bits) => bits.into(),
            Val::F64(bits) => bits.into(),
            other => other.unwrap_v128().as_u128(),
        })
    }
}

fn module(instruction: &Instruction, operands: &[Ty], result: Option<Ty>) -> Vec<u8> {
    let value_type = |ty: &Ty| match ty {
        Ty::I32 => ValType::I32,
        Ty::I64 => ValType::I64,
        Ty::F32 => ValType::F32,
        Ty::F64 => ValType::F64,
        Ty::V128 => ValType::V128,
    };
    let mut types = TypeSection::new();
    types.ty().function(operands.iter().map(value_type), result.iter().map(value_type));
    let mut body = Function::new([]);
    for local in 0..operands.len() as u32 {
        body.instruction(&Instruction::LocalGet(local));
    }
    body.instruction(instruction).instruction(&Instruction::End);
    let page = MemoryType { minimum: 1, maximum: None, memory64: false, shared: false, page_size_log2: None };
    let mut module = Module::new();
    module
        .section(&types)
        .section(FunctionSection::new().function(0))
        .section(MemorySection::new().memory(page))
        .section(ExportSection::new().export("function", ExportKind::Func, 0).export("memory", ExportKind::Memory, 0))
        .section(CodeSection::new().function(&body));
    module.finish()
}
