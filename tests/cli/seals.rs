//! Signatures and relocations.

use crate::command::{Scratch, assert_contains};
use crate::debug_info::MAP_FLAGS;
use crate::modules::{bodies, wasteful, wasteful_function, with_section};

fn linked() -> Vec<u8> {
    let module = wat::parse_str(format!("(module {})", wasteful_function("(export \"third\")"))).unwrap();
    with_section(module, "linking", &[2])
}

#[test]
fn a_signed_module_or_one_with_relocations_keeps_its_bytes() {
    let scratch = Scratch::new();
    let component = wat::parse_str(format!("(component (component (core module {})))", wasteful_function(""))).unwrap();
    for (module, name, cause) in [
        (scratch.read("dwarf4.wasm"), "signature", "would void the module's signature"),
        (component, "signature", "would void the module's signature"),
        (wasteful(), "reloc.CODE", "has relocations"),
        (linked(), "reloc.DATA", "link it without --emit-relocs"),
    ] {
        let input = with_section(module, name, &[3, 0]);
        scratch.write("in.wasm", &input);
        for flags in ["", "--drop-debug-info"] {
            let ran = scratch.tool(&format!("in.wasm {flags}")).ok().says("left as it is").says(cause);
            assert_eq!(ran.stdout, input, "{name}");
        }
        assert_contains(&scratch.tool("in.wasm --explain 0").ok().text(), "Nothing could change: ");
        let text = scratch.tool("in.wasm -S").ok().text();
        assert!(![name, "linking", ".debug_"].iter().any(|stale| text.contains(stale)), "{text}");
    }
}

#[test]
fn the_debug_files_of_a_signed_module_stay_true_of_it() {
    let scratch = Scratch::new();
    scratch.write("mapped.wasm", with_section(scratch.read("mapped.wasm"), "signature", &[1]));
    assert_eq!(scratch.tool(&format!("mapped.wasm {MAP_FLAGS}")).ok().stdout, scratch.read("mapped.wasm"));
    assert_eq!(scratch.read("out.map"), scratch.read("mapped.wasm.map"));
}

#[test]
fn a_linked_module_that_kept_its_symbols_is_optimized() {
    let scratch = Scratch::new();
    scratch.write("in.wasm", linked());
    assert_ne!(bodies(&scratch.tool("in.wasm").ok().stdout), bodies(&linked()));
}
