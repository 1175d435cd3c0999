//! `--profile`, and the library's `Profile`.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};
use wasm_simd_opt::{FunctionIndex, Options, Profile, Unusable, optimize};

use crate::command::{Scratch, assert_contains};
use crate::modules::{BRIGHTEN, WASTEFUL, bodies, body_offsets, scalar_loop, without_section};
use crate::reports::json_report;

/// A loop that gains from a copy.
const NARROWING: &str = "(param $out i32) (param $in i32) (param $end i32)
    (loop $next
      (v128.store32_lane 0 (local.get $out)
        (i8x16.shuffle 0 4 8 12 0 0 0 0 0 0 0 0 0 0 0 0 (v128.load (local.get $in)) (v128.const i64x2 0 0)))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (br_if $next (i32.ne (local.tee $in (i32.add (local.get $in) (i32.const 16))) (local.get $end))))";

/// An import, and then `cold`, `warm`, `hot`, `driver`, `small`, `smaller` and `large`.
fn module() -> Vec<u8> {
    let padding = "(drop (i64.const 0x7fffffffffffffff))".repeat(50);
    let wasteful = format!("(param $v v128) (drop {WASTEFUL})");
    let zero = "(v128.const i64x2 0 0)";
    wat::parse_str(format!(
        r#"(module (import "env" "tick" (func $tick)) (memory 1 1)
             (func $cold {NARROWING}) (func $warm (export "warm") {NARROWING}) (func $hot (export "hot") {NARROWING})
             (func $driver (call $tick) (call $small {zero}) (call $large {zero}))
             (func $small {wasteful} (call $smaller (local.get $v)))
             (func $smaller {wasteful} (call $small (local.get $v)))
             (func $large {wasteful} {padding}))"#
    ))
    .unwrap()
}

/// A function of a module at some URL, with the number of its samples.
#[derive(Clone)]
struct Frame {
    url: &'static str,
    name: String,
    offset: usize,
    samples: usize,
}

/// `samples` has the index of each function with its count. The module has one import.
fn frames(module: &[u8], samples: &[(usize, usize)]) -> Vec<Frame> {
    let frame = |&(index, samples): &(usize, usize)| Frame {
        url: "wasm://wasm/0123abcd",
        name: format!("wasm-function[{index}]"),
        offset: body_offsets(module)[index - 1],
        samples,
    };
    samples.iter().map(frame).collect()
}

fn cpuprofile(frames: &[Frame], interval: u32) -> Value {
    let root =
        json!({"id": 1, "callFrame": {"functionName": "(root)", "url": "", "lineNumber": -1, "columnNumber": -1}});
    let (mut nodes, mut samples) = (vec![root], vec![1; 5]);
    for (Frame { url, name, offset, samples: count }, id) in frames.iter().zip(2..) {
        let frame = json!({"functionName": name, "url": url, "lineNumber": 0, "columnNumber": offset});
        nodes.push(json!({"id": id, "callFrame": frame, "hitCount": count}));
        samples.extend(vec![id; *count]);
    }
    json!({"nodes": nodes, "timeDeltas": vec![interval; samples.len()], "samples": samples})
}

fn profile(frames: &[Frame]) -> Profile {
    Profile::parse(cpuprofile(frames, 1000).to_string().as_bytes()).unwrap()
}

fn with_profiles(profiles: &[Profile]) -> Options {
    Options { profiles: profiles.to_vec(), max_growth: Some(usize::MAX), ..Options::default() }
}

/// In percent, for the seven functions.
fn shares(module: &[u8], profiles: &[Profile]) -> [u32; 7] {
    let heat = optimize(module, &with_profiles(profiles)).unwrap().report.heat.unwrap();
    [1, 2, 3, 4, 5, 6, 7].map(|index| heat.share(FunctionIndex(index)).0 / 10_000)
}

const SAMPLES: [(usize, usize); 4] = [(2, 3), (3, 6), (4, 1), (7, 0)];
/// The small functions have the share of their caller.
const SHARES: [u32; 7] = [0, 30, 60, 10, 10, 10, 0];

#[test]
fn frames_are_found_by_index_or_name() {
    let mut frames = frames(&module(), &SAMPLES);
    assert_eq!(shares(&module(), &[profile(&frames)]), SHARES);
    for (frame, name) in frames.iter_mut().zip(["warm", "hot", "driver", "large"]) {
        frame.name = name.to_owned();
    }
    assert_eq!(shares(&module(), &[profile(&frames)]), SHARES);
}

#[test]
fn functions_of_one_name_are_told_apart() {
    let twins = format!(r#"(func (@name "twin") {NARROWING})"#).repeat(7);
    let input = wat::parse_str(format!(r#"(module (import "" "" (func)) (memory 1 1) {twins})"#)).unwrap();
    let mut frames = frames(&input, &[(2, 1), (5, 3)]);
    frames.iter_mut().for_each(|frame| frame.name = "twin".to_owned());
    assert_eq!(shares(&input, &[profile(&frames)]), [0, 25, 0, 0, 75, 0, 0]);
}

#[test]
fn only_functions_that_took_time_get_copies() {
    let optimized = optimize(&module(), &with_profiles(&[profile(&frames(&module(), &SAMPLES))])).unwrap();
    let grew = |at: usize| bodies(&optimized.module)[at].len() > bodies(&module())[at].len() + 50;
    assert_eq!([0, 1, 2].map(grew), [false, true, true]);
}

#[test]
fn scalar_loops_get_copies_by_their_time_and_cold_ones_none() {
    let (scratch, functions) = (Scratch::new(), scalar_loop("", BRIGHTEN).repeat(3));
    let input = wat::parse_str(format!(r#"(module (import "" "" (func)) (memory 1) {functions})"#)).unwrap();
    scratch.write("in.wasm", &input);
    scratch.write("job.cpuprofile", cpuprofile(&frames(&input, &[(2, 1), (3, 9)]), 1000).to_string());
    let flags = "in.wasm --enable-simd --profile job.cpuprofile --max-growth";
    let changed = |output: &[u8]| [0, 1, 2].map(|at| bodies(output)[at] != bodies(&input)[at]);
    let both = scratch.tool(&format!("{flags} 100000")).ok().stdout;
    assert_eq!(changed(&both), [false, true, true]);
    let cold = scratch.tool(&format!("{flags} 100000 --explain 1")).ok().text();
    assert_contains(&cold, "The profile shows no time in this function.");

    let short = scratch.tool(&format!("{flags} {}", both.len() - input.len() - 10)).ok();
    assert_eq!(changed(&short.says("bytes: pass a larger --max-growth").stdout), [false, false, true]);
}

#[test]
fn a_profile_serves_before_and_after_optimizing() {
    let before = [profile(&frames(&module(), &SAMPLES))];
    let output = optimize(&module(), &with_profiles(&before)).unwrap().module;
    assert!(body_offsets(&output)[3] > body_offsets(&module())[3] + 100);
    let after = [profile(&frames(&output, &SAMPLES))];
    for profiles in [before, after] {
        for input in [&module(), &output] {
            assert_eq!(shares(input, &profiles), SHARES);
            assert_eq!(&optimize(input, &with_profiles(&profiles)).unwrap().module, &output);
        }
    }
}

#[test]
fn other_modules_and_scripts_are_ignored() {
    let other = |url, name: &str, offset| Frame { url, name: name.to_owned(), offset, samples: 100 };
    let alike = frames(&module(), &[(1, 100)]).into_iter().map(|frame| Frame {
        url: "alike",
        offset: frame.offset + 3,
        ..frame
    });
    let strangers = [
        other("app.min.js", "hot", 9),
        other("wasm://wasm/large", "wasm-function[4000]", 90_000),
        other("wasm://wasm/small", "wasm-function[1]", 30),
        other("wasm://wasm/import", "wasm-function[0]", 200),
        other("wasm://wasm/0123abcd", "wasm-to-js", 0),
    ];
    let all = [frames(&module(), &SAMPLES), alike.collect(), strangers.to_vec()].concat();
    assert_eq!(shares(&module(), &[profile(&all), profile(&strangers)]), SHARES);
    assert!(optimize(&module(), &with_profiles(&[profile(&strangers)])).unwrap_err().is::<Unusable>());
}

#[test]
fn a_profile_of_another_build_is_refused() {
    let build = |first: usize| {
        let function = |size: usize| format!("(func {})", "nop ".repeat(size * 37 % 200));
        let functions: String = (first..first + 20).map(function).collect();
        wat::parse_str(format!(r#"(module (import "" "" (func)) (memory 1 1) (func {NARROWING}) {functions})"#))
            .unwrap()
    };
    let samples = [(1, 5), (3, 1), (4, 1), (7, 1), (12, 1), (13, 1)];
    let options = with_profiles(&[profile(&frames(&build(0), &samples))]);
    optimize(&build(0), &options).unwrap();
    assert!(optimize(&build(1), &options).unwrap_err().is::<Unusable>());
}

#[test]
fn threads_add_up_by_time() {
    let parse = |samples, interval| {
        Profile::parse(cpuprofile(&frames(&module(), samples), interval).to_string().as_bytes()).unwrap()
    };
    assert_eq!(shares(&module(), &[parse(&[(1, 3)], 1000), parse(&[(2, 10)], 100)]), [75, 25, 0, 0, 0, 0, 0]);
}

#[test]
fn traces_are_read_plain_or_gzipped() {
    // Both threads number their nodes from 1, and their samples come in later chunks than their nodes.
    let thread = |id: &str, samples| {
        let whole = cpuprofile(&frames(&module(), samples), 200);
        let chunk =
            |data| json!({"name": "ProfileChunk", "ph": "P", "pid": 7, "tid": 9, "id": id, "args": {"data": data}});
        [
            json!({"name": "Profile", "ph": "P", "pid": 7, "id": id, "args": {"data": {"startTime": 5}}}),
            chunk(json!({"cpuProfile": {"nodes": whole["nodes"]}})),
            json!({"name": "RunTask", "ph": "X", "args": {"data": "of any shape"}}),
            chunk(json!({"cpuProfile": {"samples": whole["samples"]}, "timeDeltas": whole["timeDeltas"]})),
        ]
    };
    let events = json!([thread("0x1", &SAMPLES[..1]), thread("0x2", &SAMPLES[1..])].concat());
    let saved = format!("\u{feff}{}", json!({"metadata": {"source": "DevTools"}, "traceEvents": events}));
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(saved.as_bytes()).unwrap();
    for bytes in [events.to_string().into_bytes(), saved.into_bytes(), gzip.finish().unwrap()] {
        assert_eq!(shares(&module(), &[Profile::parse(&bytes).unwrap()]), SHARES);
    }
}

#[test]
fn each_core_module_of_a_component_has_its_own_heat() {
    let mut component = wasm_encoder::Component::new();
    for data in [&wat::parse_str("(module (func))").unwrap(), &module()] {
        component.section(&wasm_encoder::RawSection { id: wasm_encoder::ComponentSectionId::CoreModule.into(), data });
    }
    let options = with_profiles(&[profile(&frames(&module(), &SAMPLES))]);
    let parts = optimize(&component.finish(), &options).unwrap().report.parts;
    let share = |part: usize, index| parts[part].heat.as_ref().unwrap().share(FunctionIndex(index)).0;
    assert_eq!([share(0, 0), share(1, 3)], [0, 600_000]);
}

#[test]
fn the_report_ranks_by_what_node_measured() {
    let scratch = Scratch::new();
    scratch.write(
        "job.cjs",
        "const module_ = new WebAssembly.Module(require('fs').readFileSync(process.argv[2]));
         const { hot } = new WebAssembly.Instance(module_, { env: { tick() {} } }).exports;
         for (let round = 0; round < 40000; round++) hot(0, 16384, 65520);",
    );
    let nameless = without_section(&module(), "name");
    for input in [module(), nameless] {
        scratch.write("in.wasm", input);
        scratch.run("node", "--cpu-prof --cpu-prof-name job.cpuprofile job.cjs in.wasm");
        let flags = "--profile job.cpuprofile --max-growth 10000";
        let best = &json_report(&scratch, &format!("in.wasm -o out.wasm {flags}"))["functions"][0];
        assert_eq!(json!([best["name"], best["time_share"], best["own_time_share"]]), json!(["hot", 1.0, 1.0]));
        let table = scratch.tool(&format!("in.wasm --report {flags}")).ok().text();
        assert_contains(&table, "function 3 hot\n  100.0% of the time\n");
        scratch.tool(&format!("out.wasm --check {flags}")).ok();
    }
}

#[test]
fn a_bad_profile_is_named_with_its_cause() {
    let scratch = Scratch::new();
    scratch.write("in.wasm", module());
    let cases: [(&[u8], &str); 6] = [
        (b"", "not a .cpuprofile or a Chrome trace"),
        (br#"{"name": "app"}"#, "it has no \"nodes\""),
        (br#"{"nodes": [{"id": 1, "callFr"#, "EOF"),
        (br#"{"traceEvents": [{"name": "RunTask", "ph": "X"}]}"#, "without JavaScript samples"),
        (b"\x1f\x8b\x08", "cannot unpack"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ];
    for (contents, cause) in cases {
        scratch.write("bad.json", contents);
        scratch.tool("in.wasm -o out.wasm --profile bad.json").exits(1).says("error: bad.json: ").says(cause);
    }
    scratch.write("idle.cpuprofile", cpuprofile(&[], 1000).to_string());
    let refusal = "in.wasm: cannot use the profile idle.cpuprofile: no sample is from this module";
    scratch.tool("in.wasm -o out.wasm --profile idle.cpuprofile").exits(1).says(refusal);
    assert!(!scratch.path("out.wasm").exists());
}
