//! What a source map has besides its mappings, and the URLs by which a module refers to one.

use serde_json::{Value, json};
use wasm_encoder::Encode;

use crate::command::Scratch;
use crate::debug_info::MAP_FLAGS;
use crate::modules::{bodies, instruction_offsets, section, with_section, without_section};
use crate::reports::json_report;

const LINK: &str = "sourceMappingURL";

fn read_map(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_slice(&scratch.read(name)).unwrap()
}

/// Gives the whole map.
fn add_fields(scratch: &Scratch, fields: Value) -> Value {
    let mut map = read_map(scratch, "mapped.wasm.map");
    map.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    scratch.write("mapped.wasm.map", map.to_string());
    map
}

fn set_url(scratch: &Scratch, url: &str) {
    let mut data = Vec::new();
    url.encode(&mut data);
    scratch.write("mapped.wasm", with_section(without_section(&scratch.read("mapped.wasm"), LINK), LINK, &data));
}

fn url(module: &[u8]) -> &str {
    wasmparser::BinaryReader::new(section(module, LINK).unwrap(), 0).read_unlimited_string().unwrap()
}

#[test]
fn only_the_mappings_change() {
    let scratch = Scratch::new();
    let fields = json!({
        "sources": ["kernel.c", null], "sourcesContent": [null, "x"], "x_google_ignoreList": [0], "ignoreList": [],
        "scopes": "BCAAA,CBA", "x_vendor": {"deep": [1, 2.5, null]}, "debugId": "not even an id", "file": null,
    });
    let mut expected = add_fields(&scratch, fields);
    scratch.tool(&format!("mapped.wasm -o out.wasm {MAP_FLAGS}")).ok();
    let actual = read_map(&scratch, "out.map");
    assert_ne!(actual["mappings"], expected["mappings"]);
    expected["mappings"] = actual["mappings"].clone();
    assert_eq!(actual, expected);
    scratch.tool("out.wasm --check --input-source-map out.map").ok();
}

#[test]
fn nothing_moves_under_generated_ranges() {
    let scratch = Scratch::new();
    let map = add_fields(&scratch, json!({"scopes": "BCAAA,CBA,ECgBA,FgD"}));
    let output = scratch.tool(&format!("mapped.wasm {MAP_FLAGS}")).ok().says("\"scopes\" has offsets").stdout;
    assert_eq!(instruction_offsets(&output), instruction_offsets(&scratch.read("mapped.wasm")));
    assert_eq!(read_map(&scratch, "out.map"), map);
    scratch.tool(&format!("mapped.wasm {MAP_FLAGS} --drop-debug-info")).ok().says("widen-loop");
    assert_eq!(read_map(&scratch, "out.map").get("scopes"), None);
}

#[test]
fn the_debug_id_follows_the_build_id_in_its_own_spelling() {
    let uuid = |hex: &str| [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..32]].join("-");
    let spellings: [&dyn Fn(&str) -> String; 4] =
        [&str::to_owned, &uuid, &|hex| uuid(hex).to_uppercase(), &|hex| hex[..32].to_owned()];
    let id = |module: &[u8]| data_encoding::HEXLOWER.encode(&section(module, "build_id").unwrap()[1..]);
    for spell in spellings {
        let scratch = Scratch::new();
        let input = with_section(scratch.read("mapped.wasm"), "build_id", b"\x14a SHA-1 of the code\xfe");
        scratch.write("mapped.wasm", &input);
        add_fields(&scratch, json!({"debugId": spell(&id(&input)), "debug_id": spell(&id(&input))}));
        let output = scratch.tool(&format!("mapped.wasm {MAP_FLAGS}")).ok().stdout;
        assert_ne!(id(&output), id(&input));
        let map = read_map(&scratch, "out.map");
        assert_eq!([&map["debugId"], &map["debug_id"]], [&spell(&id(&output)); 2]);
    }
}

#[test]
fn a_new_file_name_leaves_the_rest_of_the_url() {
    let scratch = Scratch::new();
    for (old, name, new) in [
        ("https://example.com/v1/old.map?sig=a/b#c", "out.map", "https://example.com/v1/out.map?sig=a/b#c"),
        ("old.map#a/b", "50%#1.map", "50%25%231.map#a/b"),
    ] {
        set_url(&scratch, old);
        assert_eq!(url(&scratch.tool(&format!("mapped.wasm -ism mapped.wasm.map -osm {name}")).ok().stdout), new);
    }
}

#[test]
fn a_map_in_a_data_url_follows_the_code() {
    let scratch = Scratch::new();
    add_fields(&scratch, json!({"sourcesContent": ["a???b???c???"]}));
    let expected = scratch.tool(&format!("mapped.wasm {MAP_FLAGS}")).ok().stdout;
    let (old, new) = (scratch.read("mapped.wasm.map"), scratch.read("out.map"));
    let base64 = |json: &[u8]| format!("data:application/json;base64,{}", data_encoding::BASE64.encode(json));
    let escaped: String = old.iter().map(|byte| format!("%{byte:02x}")).collect();
    for inline in [base64(&old), format!("data:application/json;charset=utf-8,{escaped}")] {
        set_url(&scratch, &inline);
        for flags in ["", MAP_FLAGS] {
            let output = scratch.tool(&format!("mapped.wasm {flags}")).ok().stdout;
            assert_eq!((bodies(&output), url(&output)), (bodies(&expected), &*base64(&new)));
        }
        assert_eq!(json_report(&scratch, "mapped.wasm")["functions"][0]["source"]["line"], 13);
        assert_eq!(url(&scratch.tool(&format!("mapped.wasm {MAP_FLAGS} -osu out.map")).ok().stdout), "out.map");
        assert_eq!(section(&scratch.tool("mapped.wasm --drop-debug-info").ok().stdout, LINK), None);
    }
    set_url(&scratch, "data:application/json;base64,e30=");
    let output = scratch.tool("mapped.wasm").ok().says("the source map in the module: it is not a source map").stdout;
    assert_eq!(instruction_offsets(&output), instruction_offsets(&scratch.read("mapped.wasm")));
}
