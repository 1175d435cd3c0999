//! Carries out a plan on Wasmtime.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use wasm_encoder::ExportKind;
use wasmtime::{Engine, Func, GcHeapOutOfMemory, Linker, Module, Store, ThrownException, Trap, Val, ValType};

use super::outcome::{Ending, Outcome, Written};
use super::pages::Pages;
use super::plan::{PAGE, Plan};
use super::subject::{Subject, export_name};
use super::{Patience, Runner, engine};

static ENGINE: LazyLock<Engine> =
    LazyLock::new(|| Engine::new(engine::config().consume_fuel(true)).expect("the configuration is valid"));

pub struct Cranelift<'a> {
    module: Module,
    subject: &'a Subject,
}

impl<'a> Cranelift<'a> {
    pub fn new(module: &[u8], subject: &'a Subject) -> Result<Self> {
        Ok(Cranelift { module: Module::new(&ENGINE, module)?, subject })
    }
}

impl Runner for Cranelift<'_> {
    fn run(&self, plan: &Plan, patience: Patience) -> Result<Vec<Outcome>> {
        let fuel = match patience {
            Patience::Short => 300_000,
            Patience::Long => 30_000_000,
        };
        let store = &mut Store::new(&ENGINE, ());
        store.set_fuel(fuel)?;
        let mut linker = Linker::new(&ENGINE);
        linker.define_unknown_imports_as_default_values(&mut *store, &self.module)?;
        let instance = linker.instantiate(&mut *store, &self.module)?;
        let Subject { functions, memories, globals, .. } = self.subject;
        let mut export = |kind, index| instance.get_export(&mut *store, &export_name(kind, index));
        let functions: Option<Vec<_>> =
            functions.iter().map(|function| export(ExportKind::Func, function.index)?.into_func()).collect();
        let memories: Option<Vec<_>> =
            (0..memories.len() as u32).map(|index| export(ExportKind::Memory, index)).collect();
        let globals: Option<Vec<_>> =
            globals.iter().map(|&(index, _)| export(ExportKind::Global, index)?.into_global()).collect();
        let ((functions, memories), globals) = functions.zip(memories).zip(globals).context("an export is missing")?;
        let mut memories = memories.into_iter().map(|memory| Pages::of(&ENGINE, memory)).collect::<Result<Vec<_>>>()?;
        if let Some(first) = memories.first() {
            first.grow_to(store, plan.pages)?;
        }
        let mut watched = Vec::new();
        for (index, memory) in memories.iter_mut().enumerate() {
            let count = memory.count(store) as usize;
            for start in [0, count.saturating_sub(1) * PAGE].into_iter().take(count) {
                memory.edit(store, start, |page| page.copy_from_slice(&plan.page))?;
                watched.push((index, start));
            }
        }
        let mut outcomes = Vec::new();
        for planned in &plan.calls {
            store.set_fuel(fuel)?;
            let ending = call(store, functions[planned.function], &planned.arguments)?;
            let globals = globals.iter().map(|global| bits(&global.get(&mut *store))).collect();
            let mut written = Vec::new();
            for &(memory, start) in &watched {
                let found = &mut |address, bytes| written.push(Written { memory, address, bytes });
                memories[memory].edit(store, start, |page| restore(page, &plan.page, start, found))?;
            }
            outcomes.push(Outcome { ending, globals, written });
        }
        Ok(outcomes)
    }
}

/// Makes `bytes` equal `original` again, and tells `found` of each stretch that did not.
fn restore(bytes: &mut [u8], original: &[u8], address: usize, found: &mut impl FnMut(usize, Vec<u8>)) {
    const PARTS: usize = 32;
    if bytes.len() < PARTS * PARTS {
        found(address, bytes.to_vec());
        return bytes.copy_from_slice(original);
    }
    let size = bytes.len() / PARTS;
    for (index, (part, original)) in bytes.chunks_mut(size).zip(original.chunks(size)).enumerate() {
        if part != original {
            restore(part, original, address + index * size, found);
        }
    }
}

fn call(store: &mut Store<()>, function: Func, arguments: &[u128]) -> Result<Ending> {
    let ty = function.ty(&*store);
    let arguments: Vec<_> = ty.params().zip(arguments).map(|(ty, &bits)| value(&ty, bits)).collect();
    let mut results = vec![Val::I32(0); ty.results().len()];
    let Err(error) = function.call(&mut *store, &arguments, &mut results) else {
        return Ok(Ending::Returned(results.iter().map(bits).collect()));
    };
    Ok(match error.downcast_ref() {
        Some(Trap::OutOfFuel | Trap::StackOverflow) => Ending::Exhausted,
        Some(trap) => Ending::Stopped(trap.to_string()),
        None if error.is::<GcHeapOutOfMemory<()>>() => Ending::Exhausted,
        None if error.is::<ThrownException>() => {
            let exception = store.take_pending_exception().context("the exception is gone")?;
            let fields: Vec<_> = exception.fields(&mut *store)?.map(|field| bits(&field)).collect();
            Ending::Stopped(format!("exception {fields:x?}"))
        }
        None => return Err(error.into()),
    })
}

fn value(ty: &ValType, bits: u128) -> Val {
    match ty {
        ValType::I32 => Val::I32(bits as i32),
        ValType::I64 => Val::I64(bits as i64),
        ValType::F32 => Val::F32(bits as u32),
        ValType::F64 => Val::F64(bits as u64),
        ValType::V128 => Val::V128(bits.into()),
        ValType::Ref(reference) => Val::null_ref(reference.heap_type()),
    }
}

/// Of a reference, only whether it is null.
fn bits(value: &Val) -> u128 {
    match *value {
        Val::I32(value) => (value as u32).into(),
        Val::I64(value) => (value as u64).into(),
        Val::F32(bits) => bits.into(),
        Val::F64(bits) => bits.into(),
        Val::V128(vector) => vector.as_u128(),
        reference => reference.ref_().is_some_and(|reference| reference.is_non_null()).into(),
    }
}
