//! Modules that we do not spell ourselves: random programs as C, through clang and at times wasm-opt.

mod source;

use std::fs;
use std::path::Path;

use anyhow::Result;
use test_support::differential::{Names, Seed};
use test_support::process::stdout_of;
use test_support::tools;
use wasm_encoder::{IndirectNameMap, NameMap, NameSection, Section};

use self::source::Aliasing;
use crate::generator::Chance;
use crate::program::{Buffer, Parameter, Program};

const PAGE_BYTES: u64 = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Memory {
    Plain,
    Shared,
    Wide,
}

#[derive(Clone, Copy)]
enum Simd {
    Off,
    /// The module may use it, but the compiler's vectorizers are off.
    Unused,
    Vectorized,
}

/// How one module is built.
struct Build {
    memory: Memory,
    most_pages: Option<u64>,
    level: &'static str,
    simd: Simd,
    /// Without it, each cast of a float is a guarded `trunc`.
    saturates: bool,
    runs_wasm_opt: bool,
}

pub fn module(seed: Seed, count: usize) -> Result<Vec<u8>> {
    let chance = Chance::new(seed.0);
    let build = Build::of(seed, &chance);
    let function = |index| {
        let program = Program::random(Seed(chance.with(|rng| rng.u64(..))));
        let aliasing = if chance.one_in(3) { Aliasing::Restricted } else { Aliasing::Possible };
        source::function(&format!("program{index}"), &program, aliasing)
    };
    let scratch = tempfile::tempdir()?;
    let [source, object, module] = ["loops.c", "loops.o", "loops.wasm"].map(|name| scratch.path().join(name));
    fs::write(&source, include_str!("prelude.h").to_owned() + &(0..count).map(function).collect::<String>())?;
    build.compile(&source, &object)?;
    build.link(&object, &module)?;
    if build.runs_wasm_opt {
        build.wasm_opt(&module)?;
    }
    with_names(fs::read(module)?)
}

impl Build {
    /// Any six seeds in a row have each use of SIMD with and without wasm-opt.
    fn of(seed: Seed, chance: &Chance) -> Build {
        let memory = match seed.0 % 5 {
            3 => Memory::Shared,
            4 => Memory::Wide,
            _ => Memory::Plain,
        };
        Build {
            memory,
            most_pages: (memory == Memory::Shared || chance.flip()).then(|| chance.pick(&[1, 4, 32768, 65536])),
            level: chance.pick(&["-O3", "-O3", "-O2", "-O2", "-Os", "-O1"]),
            simd: [Simd::Off, Simd::Unused, Simd::Vectorized][(seed.0 % 3) as usize],
            saturates: chance.flip(),
            runs_wasm_opt: seed.0 % 2 == 1,
        }
    }

    /// Debian's is built for this memory alone.
    fn has_libc(&self) -> bool {
        self.memory == Memory::Plain
    }

    fn compile(&self, source: &Path, object: &Path) -> Result<String> {
        let mut clang = tools::CLANG.command()?;
        clang.args([self.level, "-w", "-ffreestanding", "-fvisibility=default", "-fno-strict-aliasing"]);
        clang.args::<&[&str], _>(match self.memory {
            Memory::Plain => &["--target=wasm32"],
            Memory::Shared => &["--target=wasm32", "-matomics"],
            Memory::Wide => &["--target=wasm64"],
        });
        clang.args::<&[&str], _>(match self.simd {
            Simd::Off => &[],
            Simd::Unused => &["-msimd128", "-fno-vectorize", "-fno-slp-vectorize"],
            Simd::Vectorized => &["-msimd128", "-fvectorize", "-fslp-vectorize"],
        });
        clang.args((!self.saturates).then_some("-mno-nontrapping-fptoint"));
        stdout_of(clang.args(self.has_libc().then_some("-DWITH_LIBC")).arg("-c").arg(source).arg("-o").arg(object))
    }

    fn link(&self, object: &Path, module: &Path) -> Result<String> {
        let mut linker = tools::WASM_LD.command()?;
        // Unless the constructors are exported, each export gets a wrapper that runs them.
        linker.args(["--no-entry", "--export-dynamic", "--export=__wasm_call_ctors", "--strip-all"]);
        // The stack and the data lie below the buffers of the differential run.
        linker.args(["--stack-first", "-z", "stack-size=4096"]).arg(format!("--initial-memory={PAGE_BYTES}"));
        linker.args(self.most_pages.map(|pages| format!("--max-memory={}", pages * PAGE_BYTES))).arg(object);
        match self.memory {
            Memory::Plain => linker.arg(tools::WASI_LIBC.path()?),
            Memory::Shared => linker.arg("--shared-memory"),
            Memory::Wide => linker.arg("-mwasm64"),
        };
        stdout_of(linker.arg("-o").arg(module))
    }

    fn wasm_opt(&self, module: &Path) -> Result<String> {
        let features = ["simd", "bulk-memory", "nontrapping-float-to-int", "reference-types", "threads", "memory64"];
        let mut wasm_opt = tools::NATIVE_WASM_OPT.command()?;
        wasm_opt.arg(self.level).args(features.map(|feature| format!("--enable-{feature}")));
        stdout_of(wasm_opt.env("BINARYEN_CORES", "1").arg(module).arg("-o").arg(module))
    }
}

/// Names the programs and their parameters, by which the differential run chooses arguments.
fn with_names(mut module: Vec<u8>) -> Result<Vec<u8>> {
    let mut parameters = NameMap::new();
    let names = Buffer::ALL.map(Buffer::name).into_iter().chain(Parameter::ALL.map(|it| it.name().into()));
    (0..).zip(names).for_each(|(index, name)| parameters.append(index, &name));
    let mut programs: Vec<_> =
        Names::of(&module)?.functions.into_iter().filter(|(_, name)| name.starts_with("program")).collect();
    programs.sort();
    let (mut functions, mut locals) = (NameMap::new(), IndirectNameMap::new());
    for (index, name) in programs {
        functions.append(index, name);
        locals.append(index, &parameters);
    }
    let mut section = NameSection::new();
    section.functions(&functions);
    section.locals(&locals);
    section.append_to(&mut module);
    Ok(module)
}
