//! Input, output and exit codes.

use std::fs::{self, File};
use std::process::Stdio;

use crate::command::{Ran, Scratch, TOOL, assert_contains};
use crate::modules::{bodies, wasteful, wasteful_function, wasteful_text, with_section};

#[test]
fn files_and_standard_streams_give_the_same_module() {
    let scratch = Scratch::new();
    scratch.write("in.wasm", wasteful());
    scratch.tool("in.wasm -o out.wasm").ok().says("in.wasm: made 1 rewrite in 1 function; ").says(" bytes (-");
    let expected = scratch.read("out.wasm");
    assert!(expected.len() < wasteful().len());
    assert_eq!(scratch.tool("in.wasm").ok().stdout, expected);
    let piped = Ran::of(scratch.command(TOOL, "- -o - -q -g").stdin(File::open(scratch.path("in.wasm")).unwrap())).ok();
    assert_eq!((piped.stdout, piped.stderr), (expected.clone(), String::new()));
    scratch.tool("in.wasm -o in.wasm").ok();
    assert_eq!(scratch.read("in.wasm"), expected);
    assert_eq!(scratch.tool("in.wasm").ok().says("nothing to improve").stdout, expected);
}

#[test]
fn text_is_read_as_editors_save_it() {
    let scratch = Scratch::new();
    let windows = format!("\u{feff};; größe\n{}", wasteful_text()).replace('\n', "\r\n");
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for text in [wasteful_text().as_bytes(), windows.as_bytes(), &utf16] {
        scratch.write("in.wat", text);
        assert_contains(&scratch.tool("in.wat -S").ok().text(), "i32x4.extract_lane 2");
    }
}

#[test]
fn bad_input_is_named_with_its_cause_and_leaves_the_output_alone() {
    let scratch = Scratch::new();
    scratch.write("out.wasm", "precious");
    let ill_typed = wat::parse_str("(module (func (result i32) (i64.const 1)))").unwrap();
    let object = wat::parse_str(r#"(module (import "env" "__linear_memory" (memory 0)) (func (export "f")))"#);
    let cases: [(&[u8], &str); 10] = [
        (b"", "the input is empty (at offset 0x0)"),
        (b"<!doctype html>", "not a WebAssembly module"),
        (b"\x1f\x8b\x08\xff", "this is a gzip file: unpack it first"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "Git LFS pointer"),
        (&with_section(object.unwrap(), "linking", &[2]), "link it first"),
        (&wasteful()[..30], "unexpected end-of-file (at offset 0x"),
        (&ill_typed, "type mismatch: expected i32, found i64 (at offset 0x1a)"),
        (&with_section(wasteful(), "linking", &[2]), "link it first"),
        (b"(module\n  (func nonsense))", "bad.wasm:2:9"),
        (b"(module (data \"caf\xe9\"))", "must be UTF-8"),
    ];
    for (input, cause) in cases {
        scratch.write("bad.wasm", input);
        scratch.tool("bad.wasm -o out.wasm").exits(1).says("error: bad.wasm: ").says(cause);
    }
    scratch.tool("absent.wasm -o out.wasm").exits(1).says("error: absent.wasm: ");
    assert_eq!(scratch.read("out.wasm"), b"precious");
}

#[test]
fn no_file_is_replaced_unless_all_can_be() {
    let scratch = Scratch::new();
    let before = (scratch.read("mapped.wasm.map"), scratch.file_count());
    let flags = "--input-source-map mapped.wasm.map --output-source-map mapped.wasm.map";
    scratch.tool(&format!("mapped.wasm -o absent/out.wasm {flags}")).exits(1).says("cannot write absent/out.wasm");
    assert_eq!((scratch.read("mapped.wasm.map"), scratch.file_count()), before);
}

#[cfg(unix)]
#[test]
fn links_permissions_and_pipes_stay_what_they_are() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = Scratch::new();
    let mode = |name| fs::metadata(scratch.path(name)).unwrap().permissions().mode();
    scratch.write("real.wasm", wasteful());
    scratch.tool("real.wasm -o new.wasm").ok();
    assert_eq!(mode("new.wasm"), mode("real.wasm"));

    scratch.run("mkfifo", "pipe");
    let mut writer = scratch.command(TOOL, "real.wasm -q -o pipe").spawn().unwrap();
    assert_eq!(scratch.read("pipe"), scratch.read("new.wasm"));
    assert!(writer.wait().unwrap().success());

    fs::set_permissions(scratch.path("real.wasm"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("real.wasm", scratch.path("link.wasm")).unwrap();
    scratch.tool("link.wasm -o link.wasm").ok();
    assert!(scratch.path("link.wasm").is_symlink());
    assert_eq!((scratch.read("real.wasm"), mode("real.wasm") & 0o777), (scratch.read("new.wasm"), 0o750));
}

#[cfg(unix)]
#[test]
fn a_dangling_link_gets_its_target() {
    use std::os::unix::fs::symlink;
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("dist")).unwrap();
    for (link, target) in [("link.wasm", "dist/next.wasm"), ("dist/next.wasm", "real.wasm"), ("circle", "circle")] {
        symlink(target, scratch.path(link)).unwrap();
    }
    scratch.tool("dwarf4.wasm -o link.wasm").ok();
    assert_eq!(scratch.read("dist/real.wasm"), scratch.tool("dwarf4.wasm").ok().stdout);
    scratch.tool("dwarf4.wasm -o circle").exits(1).says("cannot write circle: too many levels");
    assert!(["link.wasm", "dist/next.wasm", "circle"].iter().all(|link| scratch.path(link).is_symlink()));
}

#[cfg(unix)]
#[test]
fn a_file_that_the_shell_opened_is_written_to_and_not_replaced() {
    let scratch = Scratch::new();
    let module = scratch.tool("dwarf4.wasm").ok().stdout;
    for (path, descriptor) in [("/dev/stdout", 1), ("/dev/fd/1", 1), ("/dev/stderr", 2), ("/dev/fd/3", 3)] {
        scratch.write("log", "earlier\n");
        let script = format!("{{ '{TOOL}' dwarf4.wasm -q -o {path}; echo later >&{descriptor}; }} {descriptor}>>log");
        Ran::of(scratch.command("sh", "-c").arg(script)).ok();
        assert_eq!(scratch.read("log"), [b"earlier\n", &module[..], b"later\n"].concat(), "{path}");
    }
    scratch.tool("dwarf4.wasm --report -o /dev/stdout").exits(2).says("needs -o FILE");
}

#[test]
fn flags_of_wasm_opt_work_or_are_explained() {
    let scratch = Scratch::new();
    let files = scratch.file_count();
    for flags in
        ["-O", "-O3", "-Oz", "-ol=3", "-all", "--all-features", "--enable-threads", "--disable-gc", "-ocimfs=9"]
    {
        scratch.tool(&format!("mapped.wasm {flags}")).exits(2).says("is a flag of wasm-opt, and is not needed here");
    }
    scratch.tool("-osm mapped.wasm").exits(2);
    assert_eq!(scratch.file_count(), files);
    let long = "--input-source-map mapped.wasm.map --output-source-map long.map --output-source-map-url /m?a=b";
    let short = "-ism mapped.wasm.map -osm short.map -osu=/m?a=b";
    let [long, short] = [long, short].map(|flags| scratch.tool(&format!("mapped.wasm {flags}")).ok().stdout);
    assert_eq!((short, scratch.read("short.map")), (long, scratch.read("long.map")));
    scratch.write("-O3", wasteful());
    scratch.tool("-oout.wasm -- -O3").ok();
    assert!(scratch.path("out.wasm").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_text_but_no_binary() {
    let scratch = Scratch::new();
    // util-linux's `script` runs a command on a terminal of its own.
    let on_terminal = |flags: &str| {
        Ran::of(scratch.command("script", "-qe transcript -c").arg(format!("'{TOOL}' dwarf4.wasm {flags}")))
    };
    assert_contains(&on_terminal("").exits(1).text(), "not written to a terminal");
    assert_contains(&on_terminal("-S").ok().text(), "(func $narrow");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let scratch = Scratch::new();
    let ran = Ran::of(scratch.command(TOOL, "dwarf4.wasm -S -q").stdout(Stdio::from(writer))).ok();
    assert_eq!(ran.stderr, "");
}

#[test]
fn check_has_its_own_exit_code_and_writes_nothing() {
    let scratch = Scratch::new();
    let files = scratch.file_count();
    assert_eq!(scratch.tool("dwarf4.wasm --check").exits(3).says("could make").stdout, b"");
    assert_eq!(scratch.file_count(), files);
    scratch.tool("dwarf4.wasm -o out.wasm").ok();
    scratch.tool("out.wasm --check").ok().says("nothing to improve");
}

#[test]
fn wrong_arguments_exit_with_2() {
    let scratch = Scratch::new();
    for (flags, cause) in [
        ("--check -o out.wasm", "cannot be used with"),
        ("--skip nonsense", "possible values: shuffles"),
        ("--target nonsense", "unknown target"),
        ("--report -o -", "needs -o FILE"),
        ("--report=json --explain 0", "cannot share stdout"),
        ("-o out.wasm --input-source-map mapped.wasm.map", "needs --output-source-map"),
        ("--report --input-source-map mapped.wasm.map --output-source-map out.map", "needs -o"),
        ("-o out --input-source-map mapped.wasm.map --output-source-map ./out", "the same file"),
    ] {
        scratch.tool(&format!("mapped.wasm {flags}")).exits(2).says(cause);
    }
}

#[test]
fn help_has_examples_and_the_manual_has_every_flag() {
    let scratch = Scratch::new();
    assert_contains(&scratch.tool("--version").ok().text(), env!("CARGO_PKG_VERSION"));
    let help = scratch.tool("--help").ok().text();
    assert_contains(&help, "Examples:");
    for flag in regex_lite::Regex::new("--[a-z-]+").unwrap().find_iter(&help) {
        assert_contains(include_str!("../../docs/cli.md"), flag.as_str());
    }
}

#[test]
fn a_run_can_be_narrowed_for_bisecting() {
    let scratch = Scratch::new();
    let headers = ["$plain", "$_ZN5image4blurEPhi", "$_ZN6kernel3dot17h0123456789abcdefE", "(export \"outer\")"];
    let input = wat::parse_str(format!("(module {})", headers.map(wasteful_function).join(" "))).unwrap();
    scratch.write("in.wasm", &input);
    let changed = |flags: &str| -> Vec<usize> {
        let output = scratch.tool(&format!("in.wasm {flags}")).ok().stdout;
        (0..headers.len()).filter(|&index| bodies(&input)[index] != bodies(&output)[index]).collect()
    };
    assert_eq!(changed("--only 1-2"), [1, 2]);
    assert_eq!(changed("--only 0 --only outer"), [0, 3]);
    assert_eq!(changed("--only blur --only kernel::dot"), [1, 2]);
    assert_eq!(changed("--only _ZN5image4blurEPhi"), [1]);
    assert_eq!(changed("--skip shuffles,vectorize"), [0; 0]);
    scratch.tool("in.wasm --only blu").exits(1).says("no function that is defined here has the name \"blu\"");
}

#[test]
fn growth_can_be_ruled_out() {
    let scratch = Scratch::new();
    scratch.tool("dwarf4.wasm").ok().says("widen-loop");
    assert!(!scratch.tool("dwarf4.wasm --max-growth 0").ok().stderr.contains("widen-loop"));
}
