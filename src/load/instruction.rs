//! What each walrus instruction is to us, apart from locals and branches.

use walrus::ir::{self, ExtendedLoad, LoadSimdKind};
use walrus::{MemoryId, Module, TypeId};

use crate::ir::code::{Arity, Kind};
use crate::ir::effect::Bulk;
use crate::ir::effect::{Effect, FunctionIndex, Global};
use crate::ir::memory::Memory;
use crate::ir::{Address, Lane, Load, LoadKind, Op, Sign, Store, StoreKind, Ty, table};

pub fn signature(module: &Module, ty: TypeId) -> Arity {
    let (params, results) = module.types.params_results(ty);
    Arity::new(params.len(), results.len())
}

pub fn plain_kind(module: &Module, instr: &ir::Instr) -> Kind {
    use ir::Instr as I;
    let opaque = |kind, inputs, outputs| Kind::Opaque(kind, Arity::new(inputs, outputs));
    let effect = |inputs, outputs| opaque(Effect::Other, inputs, outputs);
    let bulk = |operation, written| opaque(Effect::BulkMemory(operation, memory(module, written)), 3, 0);
    let atomic = |inputs, outputs| opaque(Effect::Atomic, inputs, outputs);
    let call = |kind, ty, callee_operands| {
        let Arity { inputs, outputs } = signature(module, ty);
        let outputs = if kind == Effect::Exit { 0 } else { outputs };
        Kind::Opaque(kind, Arity { inputs: inputs + callee_operands, outputs })
    };
    let address = |id, arg: ir::MemArg| Address { memory: memory(module, id), offset: arg.offset };
    match instr {
        I::Const(constant) => Kind::Op(match constant.value {
            ir::Value::I32(value) => Op::constant(Ty::I32, value as u128),
            ir::Value::I64(value) => Op::constant(Ty::I64, value as u128),
            ir::Value::F32(value) => Op::constant(Ty::F32, value.to_bits().into()),
            ir::Value::F64(value) => Op::constant(Ty::F64, value.to_bits().into()),
            ir::Value::V128(value) => Op::constant(Ty::V128, value),
        }),
        I::Unop(unary) => table::from_unary(unary.op).map_or(opaque(Effect::Relaxed, 1, 1), Kind::Op),
        I::Binop(binary) => table::from_binary(binary.op).map_or(opaque(Effect::Relaxed, 2, 1), Kind::Op),
        I::TernOp(_) => opaque(Effect::Relaxed, 3, 1),
        I::V128Bitselect(_) => Kind::Op(Op::Bitselect),
        I::I8x16Swizzle(_) => Kind::Op(Op::Swizzle),
        I::I8x16Shuffle(shuffle) => Kind::Op(Op::Shuffle(shuffle.indices)),
        I::Select(_) => Kind::Select,
        I::Drop(_) => Kind::Drop,
        I::Load(load) if load.kind.atomic() => atomic(1, 1),
        I::Load(load) => Kind::Load(Load { kind: load_kind(load.kind), address: address(load.memory, load.arg) }),
        I::Store(store) if store.kind.atomic() => atomic(2, 0),
        I::Store(store) => {
            Kind::Store(Store { kind: store_kind(store.kind), address: address(store.memory, store.arg) })
        }
        I::LoadSimd(access) => simd_access(access.kind, address(access.memory, access.arg)),
        I::MemorySize(size) => Kind::MemorySize(memory(module, size.memory)),
        I::MemoryGrow(grow) => opaque(Effect::MemoryGrow(memory(module, grow.memory)), 1, 1),
        I::MemoryCopy(copy) if copy.src == copy.dst => bulk(Bulk::Copy, copy.dst),
        I::MemoryFill(fill) => bulk(Bulk::Fill, fill.memory),
        I::MemoryInit(ir::MemoryInit { memory, .. }) | I::MemoryCopy(ir::MemoryCopy { dst: memory, .. }) => {
            bulk(Bulk::Other, *memory)
        }
        I::GlobalGet(get) => opaque(Effect::GlobalGet(Global::new(get.global.index())), 0, 1),
        I::GlobalSet(set) => opaque(Effect::GlobalSet(Global::new(set.global.index())), 1, 0),
        I::AtomicFence(_) => atomic(0, 0),
        I::AtomicRmw(_) | I::AtomicNotify(_) => atomic(2, 1),
        I::Cmpxchg(_) | I::AtomicWait(_) => atomic(3, 1),

        I::Call(direct) => {
            call(Effect::Call(Some(FunctionIndex(direct.func.index() as u32))), module.funcs.get(direct.func).ty(), 0)
        }
        I::CallIndirect(ir::CallIndirect { ty, .. }) | I::CallRef(ir::CallRef { ty }) => {
            call(Effect::Call(None), *ty, 1)
        }
        I::ReturnCall(direct) => call(Effect::Exit, module.funcs.get(direct.func).ty(), 0),
        I::ReturnCallIndirect(ir::ReturnCallIndirect { ty, .. }) | I::ReturnCallRef(ir::ReturnCallRef { ty }) => {
            call(Effect::Exit, *ty, 1)
        }
        I::Throw(throw) => call(Effect::Exit, module.tags.get(throw.tag).ty(), 0),
        I::ThrowRef(_) => opaque(Effect::Exit, 1, 0),
        I::Unreachable(_) | I::Rethrow(_) => opaque(Effect::Exit, 0, 0),

        I::DataDrop(_) | I::ElemDrop(_) => effect(0, 0),
        I::TableSize(_) | I::RefNull(_) | I::RefFunc(_) | I::StructNewDefault(_) => effect(0, 1),
        I::TableGet(_) | I::RefIsNull(_) | I::RefAsNonNull(_) => effect(1, 1),
        I::RefI31(_) | I::I31GetS(_) | I::I31GetU(_) | I::RefTest(_) | I::RefCast(_) => effect(1, 1),
        I::AnyConvertExtern(_) | I::ExternConvertAny(_) | I::ArrayNewDefault(_) | I::ArrayLen(_) => effect(1, 1),
        I::StructGet(_) | I::StructGetS(_) | I::StructGetU(_) => effect(1, 1),
        I::TableSet(_) | I::StructSet(_) => effect(2, 0),
        I::TableGrow(_) | I::RefEq(_) => effect(2, 1),
        I::ArrayNew(_) | I::ArrayNewData(_) | I::ArrayNewElem(_) => effect(2, 1),
        I::ArrayGet(_) | I::ArrayGetS(_) | I::ArrayGetU(_) => effect(2, 1),
        I::I64MulWideS(_) | I::I64MulWideU(_) => effect(2, 2),
        I::ArraySet(_) => effect(3, 0),
        I::TableFill(_) | I::TableInit(_) | I::TableCopy(_) => effect(3, 0),
        I::ArrayFill(_) | I::ArrayInitData(_) | I::ArrayInitElem(_) => effect(4, 0),
        I::I64Add128(_) | I::I64Sub128(_) => effect(4, 2),
        I::ArrayCopy(_) => effect(5, 0),
        I::ArrayNewFixed(array) => effect(array.len as usize, 1),
        I::StructNew(new) => effect(module.types.get(new.ty).kind().unwrap_struct().fields.len(), 1),

        I::LocalGet(_)
        | I::LocalSet(_)
        | I::LocalTee(_)
        | I::Return(_)
        | I::Block(_)
        | I::Loop(_)
        | I::IfElse(_)
        | I::Try(_)
        | I::TryTable(_)
        | I::Br(_)
        | I::BrIf(_)
        | I::BrTable(_)
        | I::BrOnNull(_)
        | I::BrOnNonNull(_)
        | I::BrOnCast(_)
        | I::BrOnCastFail(_) => unreachable!("the flattener handles {instr:?}"),
    }
}

fn memory(module: &Module, id: MemoryId) -> Memory {
    let declared = module.memories.get(id);
    let addressable_pages: u64 = if declared.memory64 { 1 << 48 } else { 1 << 16 };
    Memory {
        index: id.index() as u32,
        is_64: declared.memory64,
        is_bounded: declared.maximum.is_some_and(|pages| pages < addressable_pages),
        is_shared: declared.shared,
        least_pages: declared.initial.try_into().unwrap_or(u16::MAX),
        is_fixed: declared.maximum == Some(declared.initial),
    }
}

fn load_kind(kind: ir::LoadKind) -> LoadKind {
    use ir::LoadKind as K;
    let extended = |ty, lane, kind| match kind {
        ExtendedLoad::SignExtend => LoadKind::Scalar(ty, lane, Sign::Signed),
        _ => LoadKind::Scalar(ty, lane, Sign::Unsigned),
    };
    match kind {
        K::V128 => LoadKind::Vector,
        K::I32 { .. } => LoadKind::Scalar(Ty::I32, Lane::I32, Sign::Unsigned),
        K::I64 { .. } => LoadKind::Scalar(Ty::I64, Lane::I64, Sign::Unsigned),
        K::F32 => LoadKind::Scalar(Ty::F32, Lane::I32, Sign::Unsigned),
        K::F64 => LoadKind::Scalar(Ty::F64, Lane::I64, Sign::Unsigned),
        K::I32_8 { kind } => extended(Ty::I32, Lane::I8, kind),
        K::I32_16 { kind } => extended(Ty::I32, Lane::I16, kind),
        K::I64_8 { kind } => extended(Ty::I64, Lane::I8, kind),
        K::I64_16 { kind } => extended(Ty::I64, Lane::I16, kind),
        K::I64_32 { kind } => extended(Ty::I64, Lane::I32, kind),
    }
}

fn store_kind(kind: ir::StoreKind) -> StoreKind {
    use ir::StoreKind as K;
    match kind {
        K::V128 => StoreKind::Vector,
        K::I32 { .. } => StoreKind::Scalar(Ty::I32, Lane::I32),
        K::I64 { .. } => StoreKind::Scalar(Ty::I64, Lane::I64),
        K::F32 => StoreKind::Scalar(Ty::F32, Lane::I32),
        K::F64 => StoreKind::Scalar(Ty::F64, Lane::I64),
        K::I32_8 { .. } => StoreKind::Scalar(Ty::I32, Lane::I8),
        K::I32_16 { .. } => StoreKind::Scalar(Ty::I32, Lane::I16),
        K::I64_8 { .. } => StoreKind::Scalar(Ty::I64, Lane::I8),
        K::I64_16 { .. } => StoreKind::Scalar(Ty::I64, Lane::I16),
        K::I64_32 { .. } => StoreKind::Scalar(Ty::I64, Lane::I32),
    }
}

fn simd_access(kind: LoadSimdKind, address: Address) -> Kind {
    use LoadSimdKind as K;
    let load = |kind| Kind::Load(Load { kind, address });
    let store = |lane, index| Kind::Store(Store { kind: StoreKind::Lane(lane, index), address });
    match kind {
        K::Splat8 => load(LoadKind::Splat(Lane::I8)),
        K::Splat16 => load(LoadKind::Splat(Lane::I16)),
        K::Splat32 => load(LoadKind::Splat(Lane::I32)),
        K::Splat64 => load(LoadKind::Splat(Lane::I64)),
        K::V128Load8x8S => load(LoadKind::Extend(Lane::I16, Sign::Signed)),
        K::V128Load8x8U => load(LoadKind::Extend(Lane::I16, Sign::Unsigned)),
        K::V128Load16x4S => load(LoadKind::Extend(Lane::I32, Sign::Signed)),
        K::V128Load16x4U => load(LoadKind::Extend(Lane::I32, Sign::Unsigned)),
        K::V128Load32x2S => load(LoadKind::Extend(Lane::I64, Sign::Signed)),
        K::V128Load32x2U => load(LoadKind::Extend(Lane::I64, Sign::Unsigned)),
        K::V128Load32Zero => load(LoadKind::Zero(Lane::I32)),
        K::V128Load64Zero => load(LoadKind::Zero(Lane::I64)),
        K::V128Load8Lane(index) => load(LoadKind::Lane(Lane::I8, index)),
        K::V128Load16Lane(index) => load(LoadKind::Lane(Lane::I16, index)),
        K::V128Load32Lane(index) => load(LoadKind::Lane(Lane::I32, index)),
        K::V128Load64Lane(index) => load(LoadKind::Lane(Lane::I64, index)),
        K::V128Store8Lane(index) => store(Lane::I8, index),
        K::V128Store16Lane(index) => store(Lane::I16, index),
        K::V128Store32Lane(index) => store(Lane::I32, index),
        K::V128Store64Lane(index) => store(Lane::I64, index),
    }
}
