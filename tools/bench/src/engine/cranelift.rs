//! Wasmtime, in this process.

use std::time::Instant;

use anyhow::{Context, Result};
use rayon::prelude::*;
use wasmtime::{Instance, Module, Store, TypedFunc};

use super::{Checksum, Engine, Program, Sample, Stopwatch, driver};

#[derive(Default)]
pub struct Wasmtime {
    store: Store<()>,
    drivers: Vec<Driver>,
}

struct Driver {
    a: u32,
    b: u32,
    n: u32,
    repeat: TypedFunc<(u32, u32, u32, u32), ()>,
    checksum: TypedFunc<(u32, u32, u32), i32>,
}

impl Engine for Wasmtime {
    fn load(&mut self, programs: &[Program]) -> Result<()> {
        *self = Self::default();
        let (engine, store) = (self.store.engine().clone(), &mut self.store);
        let driver = Module::new(&engine, driver::module()?)?;
        let modules: Vec<Module> =
            programs.par_iter().map(|program| Module::new(&engine, &program.module)).collect::<Result<_, _>>()?;
        for (program, module) in programs.iter().zip(&modules) {
            let instance = Instance::new(&mut *store, module, &[])?;
            for call in &program.calls {
                let mut export = |name| {
                    let export = instance.get_export(&mut *store, name);
                    export.with_context(|| format!("{name} is not exported"))
                };
                let imports = [export(call.kernel)?, export("memory")?];
                let driver = Instance::new(&mut *store, &driver, &imports)?;
                self.drivers.push(Driver {
                    a: call.inputs.a.try_into()?,
                    b: call.inputs.b.try_into()?,
                    n: call.inputs.n.into(),
                    repeat: driver.get_typed_func(&mut *store, "repeat")?,
                    checksum: driver.get_typed_func(&mut *store, "checksum")?,
                });
            }
        }
        Ok(())
    }

    fn checksums(&mut self) -> Result<Vec<Checksum>> {
        let checksum =
            |Driver { a, b, n, checksum, .. }: &Driver| Ok(Checksum(checksum.call(&mut self.store, (*a, *b, *n))?));
        self.drivers.iter().map(checksum).collect()
    }
}

impl Stopwatch for Wasmtime {
    fn time(&mut self, samples: &[Sample]) -> Result<Vec<f64>> {
        let time = |sample: &Sample| {
            let Driver { a, b, n, repeat, .. } = &self.drivers[sample.call];
            repeat.call(&mut self.store, (*a, *b, *n, 1))?;
            let start = Instant::now();
            repeat.call(&mut self.store, (*a, *b, *n, sample.repeats))?;
            Ok(start.elapsed().as_nanos() as f64)
        };
        samples.iter().map(time).collect()
    }
}
