//! Reads and writes the pages of a memory on Wasmtime, shared or not.

use anyhow::{Context, Result, bail};
use wasmtime::{Engine, Extern, Instance, Memory, Module, SharedMemory, Store, TypedFunc};

use super::plan::PAGE;

pub enum Pages {
    Plain(Memory),
    /// Safe Rust cannot touch it, so a module copies a page to a memory of its own, and back.
    Shared {
        memory: SharedMemory,
        /// Wasmtime panics on a trap in a memory that two instances of one store have.
        store: Store<()>,
        copy: Memory,
        fetch: TypedFunc<u64, ()>,
        put_back: TypedFunc<u64, ()>,
    },
}

impl Pages {
    pub fn of(engine: &Engine, export: Extern) -> Result<Pages> {
        let memory = match export {
            Extern::Memory(memory) => return Ok(Pages::Plain(memory)),
            Extern::SharedMemory(memory) => memory,
            _ => bail!("the export is no memory"),
        };
        let ty = memory.ty();
        let (index, start) =
            if ty.is_64() { ("i64", "(local.get 0)") } else { ("i32", "(i32.wrap_i64 (local.get 0))") };
        let most = ty.maximum().context("a shared memory has a maximum")?;
        let copier = wat::parse_str(format!(
            r#"(module (import "" "" (memory $shared {index} 0 {most} shared)) (memory $copy (export "copy") 1)
                 (func (export "fetch") (param i64) (memory.copy $copy $shared (i32.const 0) {start} (i32.const {PAGE})))
                 (func (export "put_back") (param i64) (memory.copy $shared $copy {start} (i32.const 0) (i32.const {PAGE}))))"#
        ))?;
        let mut store = Store::new(engine, ());
        store.set_fuel(u64::MAX)?;
        let copier = Instance::new(&mut store, &Module::new(engine, copier)?, &[memory.clone().into()])?;
        Ok(Pages::Shared {
            memory,
            copy: copier.get_memory(&mut store, "copy").context("it is exported")?,
            fetch: copier.get_typed_func(&mut store, "fetch")?,
            put_back: copier.get_typed_func(&mut store, "put_back")?,
            store,
        })
    }

    pub fn count(&self, store: &Store<()>) -> u64 {
        match self {
            Pages::Plain(memory) => memory.size(store),
            Pages::Shared { memory, .. } => memory.size(),
        }
    }

    pub fn grow_to(&self, store: &mut Store<()>, count: u64) -> Result<()> {
        let missing = count.saturating_sub(self.count(store));
        match self {
            Pages::Plain(memory) => memory.grow(store, missing)?,
            Pages::Shared { memory, .. } => memory.grow(missing)?,
        };
        Ok(())
    }

    /// Lets `edit` work on the page at the address `start`.
    pub fn edit(&mut self, store: &mut Store<()>, start: usize, edit: impl FnOnce(&mut [u8])) -> Result<()> {
        match self {
            Pages::Plain(memory) => edit(&mut memory.data_mut(store)[start..][..PAGE]),
            Pages::Shared { store, copy, fetch, put_back, .. } => {
                fetch.call(&mut *store, start as u64)?;
                edit(copy.data_mut(&mut *store));
                put_back.call(store, start as u64)?;
            }
        }
        Ok(())
    }
}
