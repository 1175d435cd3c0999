//! Modules at the limits of what engines accept. The command runs under caps on memory and CPU
//! time that are far above what linear work needs, and far below what quadratic work would.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Result, ensure};
use test_support::differential::{Effort, Seed, compare};
use wasm_encoder::{CodeSection, Function, FunctionSection, TypeSection, ValType};
use wasm_simd_opt::load::Module;

const MOST_KIB: u64 = 6 << 20;
/// For what a few bytes declare.
const ONE_GIB_IN_KIB: u64 = 1 << 20;
const MOST_CPU_SECONDS: u64 = 240;
const MANY: usize = 100_000;

/// Turns the vector on the stack into another, in a way that one rule improves.
const SLOW_STEP: &str = "local.get $b i8x16.shuffle 8 9 10 11 12 13 14 15 0 0 0 0 0 0 0 0 i16x8.extend_low_i8x16_u local.get $b i8x16.add\n";

fn run_capped(input: &Path, output: &Path, most_kib: u64) -> Result<Output> {
    let script = format!(r#"ulimit -v {most_kib}; ulimit -t {MOST_CPU_SECONDS} && exec "$@""#);
    let mut command = Command::new("sh");
    command.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_wasm-simd-opt")]).arg(input).arg("-o").arg(output);
    // Each thread reserves address space.
    Ok(command.env("RAYON_NUM_THREADS", "2").output()?)
}

fn function(locals: &str, body: &str) -> String {
    format!("(func (param $p i32) (param $x i32) (param $a v128) (param $b v128) (result v128) {locals} {body})\n")
}

fn each(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

struct Run {
    before: Vec<u8>,
    after: Vec<u8>,
    summary: String,
}

impl Run {
    fn of(functions: &str) -> Result<Run> {
        Run::within(MOST_KIB, wat::parse_str(format!("(module (memory 1 1) {functions})"))?)
    }

    fn within(most_kib: u64, before: Vec<u8>) -> Result<Run> {
        let folder = tempfile::tempdir()?;
        let (input, output) = (folder.path().join("in.wasm"), folder.path().join("out.wasm"));
        fs::write(&input, &before)?;
        let process = run_capped(&input, &output, most_kib)?;
        let summary = String::from_utf8(process.stderr)?;
        ensure!(process.status.success(), "{}: {summary}", process.status);
        let after = fs::read(output)?;
        Module::parse(&after)?;
        Ok(Run { before, after, summary })
    }

    fn improved(self) -> Result<Run> {
        ensure!(self.after != self.before, "nothing improved: {}", self.summary);
        Ok(self)
    }

    /// A function may be past a budget or a limit, if the summary says so.
    fn improved_or_explained(self) -> Result<()> {
        ensure!(self.after != self.before || self.summary.contains("unchanged"), "no reason given: {}", self.summary);
        Ok(())
    }

    fn left_for_budget(self, functions: usize) -> Result<()> {
        let is_said = self.summary.contains(&format!("left {functions} function")) && self.summary.contains("budget");
        ensure!(is_said, "{}", self.summary);
        Ok(())
    }

    fn behaves_as_before(self) -> Result<()> {
        let agreement = compare(&self.before, &self.after, Effort { seed: Seed(0), calls_per_function: 8 })?;
        ensure!(agreement.returns > 0, "no call returned");
        Ok(())
    }
}

fn nested(open: &str, close: &str) -> String {
    let innermost = format!("local.get $a {SLOW_STEP} local.set $a\n");
    function("", &format!("{}{innermost}{} local.get $a", open.repeat(MANY), close.repeat(MANY)))
}

#[test]
fn nested_blocks() -> Result<()> {
    Run::of(&nested("block local.get $x br_if 0\n", "end\n"))?.improved().map(drop)
}

#[test]
fn nested_ifs() -> Result<()> {
    Run::of(&nested("local.get $x if\n", "else local.get $b local.set $a end\n"))?.improved().map(drop)
}

#[test]
fn nested_loops() -> Result<()> {
    Run::of(&nested("loop\n", "local.get $x br_if 0 end\n"))?.improved_or_explained()
}

#[test]
fn nested_handlers() -> Result<()> {
    Run::of(&nested("try local.get $a i8x16.abs local.set $a\n", "catch_all end\n"))?.improved_or_explained()
}

#[test]
fn one_table_to_every_block() -> Result<()> {
    let table = format!("local.get $x br_table {}", each(MANY / 2, |depth| format!("{depth} ")));
    let cases = format!("end local.get $a {SLOW_STEP} local.set $a\n").repeat(MANY / 2);
    Run::of(&function("", &format!("{}{table}{cases} local.get $a", "block\n".repeat(MANY / 2))))?.improved().map(drop)
}

#[test]
fn function_near_the_size_limit() -> Result<()> {
    const STEP_BYTES: usize = 27;
    let run = Run::of(&function("", &format!("local.get $a {}", SLOW_STEP.repeat(7_654_000 / STEP_BYTES))))?;
    ensure!(run.before.len() > 7_650_000, "the function has only {} bytes", run.before.len());
    run.improved().map(drop)
}

#[test]
fn locals_up_to_the_limit() -> Result<()> {
    const LOCALS: usize = 49_999 - 4;
    let locals = format!("(local{})", " v128".repeat(LOCALS));
    let fill = each(LOCALS, |index| format!("local.get {} {SLOW_STEP} local.set {}\n", index + 3, index + 4));
    let sum = each(LOCALS, |index| format!("local.get {} v128.xor\n", index + 4));
    Run::of(&function(&locals, &format!("{fill} local.get $a {sum}")))?.improved_or_explained()
}

#[test]
fn many_locals_across_many_branches() -> Result<()> {
    const COUNT: usize = MANY / 5;
    let fill = each(COUNT, |index| format!("local.get $a {SLOW_STEP} local.tee {} i8x16.bitmask br_if 0\n", index + 4));
    let sum = each(COUNT, |index| format!("local.get {} v128.xor\n", index + 4));
    let locals = format!("(local{})", " v128".repeat(COUNT));
    Run::of(&function(&locals, &format!("block {fill} end local.get $a {sum}")))?.improved_or_explained()
}

#[test]
fn chain_of_shuffles() -> Result<()> {
    // Permutations, so that no byte ever stops mattering.
    let mut rng = fastrand::Rng::with_seed(0);
    let mut shuffle = |_| {
        let mut mask: Vec<_> = (0..16).map(|byte: u8| byte.to_string()).collect();
        rng.shuffle(&mut mask);
        format!("local.get $b i8x16.shuffle {}\n", mask.join(" "))
    };
    let chain: String = (0..MANY).map(&mut shuffle).collect();
    Run::of(&function("", &format!("local.get $a {chain}")))?.improved()?.behaves_as_before()
}

#[test]
fn chain_of_lane_loads() -> Result<()> {
    let chain = each(MANY, |index| {
        format!(
            "(local.set $a (v128.load8_lane offset={} {} (local.get $p) (local.get $a)))\n",
            index % 4096,
            index % 16
        )
    });
    Run::of(&function("", &format!("{chain} local.get $a")))?.improved().map(drop)
}

/// Long runs are cut, and the division makes the cuts for copies and for reordering differ.
#[test]
fn scalar_stores_long_before_many_vectors() -> Result<()> {
    let scaled = |at: usize| format!("(i32.mul (i32.load offset={} (local.get $p)) (i32.const 77))", 4 * at);
    let body = [
        each(32, |at| format!("(i32.store offset={} (local.get $x) {})", 4 * at, scaled(at))),
        "(local.set 4 (i32.div_u (local.get $p) (i32.const 3)))".to_owned(),
        "(local.set 4 (local.get $p))".repeat(2900),
        each(40, |at| format!("(local.set {} (v128.load offset={} (local.get $p)))", 5 + at, 16 * at)),
        each(40, |at| format!("(local.set {0} (i32x4.mul (local.get {0}) (local.get {0})))", 5 + at)),
        "local.get $a ".to_owned() + &each(40, |at| format!("local.get {} i32x4.add ", 5 + at)),
    ];
    Run::of(&function(&format!("(local i32{})", " v128".repeat(40)), &body.concat()))?.improved()?.behaves_as_before()
}

#[test]
fn chain_of_scalar_sums() -> Result<()> {
    let chain = each(MANY, |index| format!("local.get $a i32x4.extract_lane {} i32.add\n", index % 4));
    Run::of(&function("", &format!("local.get $x {chain} i32x4.splat {SLOW_STEP}")))?.improved().map(drop)
}

#[test]
fn many_loops_with_constants() -> Result<()> {
    let loops = each(MANY / 5, |index| {
        format!(
            "loop local.get $a v128.const i64x2 {index} 7 i8x16.add {SLOW_STEP} local.tee $a i8x16.bitmask br_if 0 end\n"
        )
    });
    Run::of(&function("", &format!("{loops} local.get $a")))?.improved().map(drop)
}

#[test]
fn many_functions() -> Result<()> {
    Run::of(&function("", &format!("local.get $a {SLOW_STEP}")).repeat(MANY))?.improved().map(drop)
}

/// `count` functions that each declare much in few bytes.
fn declaring(count: usize, params: usize, locals: u32) -> Vec<u8> {
    let (mut types, mut functions, mut code) = (TypeSection::new(), FunctionSection::new(), CodeSection::new());
    types.ty().function(vec![ValType::V128; params], [ValType::V128]);
    let mut body = Function::new([(locals, ValType::V128)]);
    body.instructions().local_get(0).i8x16_neg().i8x16_neg().i32x4_extract_lane(0).i32x4_splat().end();
    for _ in 0..count {
        functions.function(0);
        code.function(&body);
    }
    let mut module = wasm_encoder::Module::new();
    module.section(&types).section(&functions).section(&code);
    module.finish()
}

#[test]
fn many_functions_with_many_locals() -> Result<()> {
    Run::within(ONE_GIB_IN_KIB, declaring(3000, 1, 49_999))?.left_for_budget(3000)?;
    Run::within(ONE_GIB_IN_KIB, declaring(6000, 1, 4000))?.improved().map(drop)
}

#[test]
fn many_functions_with_many_parameters() -> Result<()> {
    Run::within(ONE_GIB_IN_KIB, declaring(MANY, 1000, 0))?.left_for_budget(MANY)?;
    Run::within(ONE_GIB_IN_KIB, declaring(4000, 1000, 0))?.improved().map(drop)
}

#[test]
fn calls_and_blocks_with_a_thousand_values() -> Result<()> {
    let values = " v128".repeat(1000);
    let imports = format!(
        r#"(type $wide (func (param {values}) (result {values}))) (type $many (func (result {values})))
           (import "" "make" (func $make (type $many))) (import "" "pass" (func $pass (type $wide)))
           (tag $all (param {values}))"#
    );
    let run = |code: String| {
        let wide =
            function("", &format!("local.get $a {SLOW_STEP} local.set $a call $make {code} local.get $a return"));
        let plain = function("", &format!("local.get $a {SLOW_STEP}"));
        Run::within(ONE_GIB_IN_KIB, wat::parse_str(format!("(module {imports} {wide} {plain})"))?)?.improved()
    };
    let labels = each(MANY / 5, |depth| format!("{depth} "));
    for code in [
        "call $pass ".repeat(MANY / 5),
        "call $make ".repeat(3 * MANY),
        "block (type $wide) end ".repeat(MANY / 5),
        "loop (type $wide) ".repeat(MANY / 5) + &"end ".repeat(MANY / 5),
        format!("block (type $wide) {} end", "local.get $x br_if 0 ".repeat(MANY / 5)),
        format!(
            "{} local.get $x br_table {labels} {}",
            "block (type $wide) ".repeat(MANY / 5),
            "end ".repeat(MANY / 5)
        ),
        format!("block (type $many) try_table {} end unreachable end", "(catch $all 0) ".repeat(10_000)),
    ] {
        run(code)?.left_for_budget(1)?;
    }
    ensure!(run("call $pass".to_owned())?.summary.contains("in 2 functions"), "a single call was too much");
    Ok(())
}

#[test]
fn a_file_past_what_engines_accept_is_refused() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (input, output) = (folder.path().join("in.wasm"), folder.path().join("out.wasm"));
    let mut file = File::create(&input)?;
    file.write_all(&wat::parse_str("(module)")?)?;
    // It is sparse, and too large to be read under the cap.
    file.set_len(2 * MOST_KIB * 1024)?;
    let process = run_capped(&input, &output, MOST_KIB)?;
    let message = String::from_utf8(process.stderr)?;
    ensure!(process.status.code() == Some(1) && message.contains("1 GiB") && !output.exists(), "{message}");
    Ok(())
}
