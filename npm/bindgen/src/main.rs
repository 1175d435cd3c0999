//! `bindgen MODULE FOLDER` is `wasm-bindgen --target web`, less the test runner that makes that slow to build.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = &arguments[..] else { bail!("usage: bindgen MODULE FOLDER") };
    Bindgen::new().input_path(module).out_name("command").web(true)?.typescript(true).generate(folder)
}
