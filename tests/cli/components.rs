//! Components.

use serde_json::{Value, json};

use crate::command::{Scratch, assert_contains};
use crate::modules::{bodies, wasteful, wasteful_function};

#[test]
fn core_modules_are_optimized_at_any_depth() {
    let scratch = Scratch::new();
    let [outer, inner] = ["$outer", "$inner"].map(wasteful_function);
    let text = format!(
        r#"(component
             (core module $first {outer} (func (export "seven") (result i32) (i32.const 7)))
             (core module)
             (component (core module {inner}))
             (core instance $instance (instantiate $first))
             (func (export "seven") (result u32) (canon lift (core func $instance "seven"))))"#
    );
    scratch.write("in.wat", text);
    scratch.write("alone.wasm", wasteful());
    let report = scratch.tool("in.wat -o out.wasm --report=json").ok().says("in 2 functions").stdout;
    let (component, alone) = (scratch.read("out.wasm"), scratch.tool("alone.wasm").ok().stdout);
    wasmparser::validate(&component).unwrap();
    assert_eq!([bodies(&component)[0], bodies(&component)[2]], [bodies(&alone)[0]; 2]);

    let report: Value = serde_json::from_slice(&report).unwrap();
    let places = [0, 1].map(|at| json!([report["functions"][at]["module"], report["functions"][at]["name"]]));
    assert_eq!(places, [json!([0, "outer"]), json!([2, "inner"])]);
    assert_contains(&scratch.tool("in.wat --explain inner").ok().text(), "+ result = i32x4.extract_lane 2 in1");
    assert_eq!(scratch.tool("out.wasm").ok().stdout, component);
}

#[test]
fn a_bad_component_is_refused() {
    let scratch = Scratch::new();
    scratch.write("in.wat", "(component (core instance (instantiate 0)))");
    scratch.tool("in.wat").exits(1).says("unknown module").says("at offset");
    scratch.write("in.wat", "(component)");
    scratch.tool("in.wat --check --input-source-map mapped.wasm.map").exits(1).says("belongs to one core module");
}
