#!/usr/bin/env bash
# Builds what the package ships: the command as wasm, optimized by itself, and the JavaScript around it.
# Needs `npm ci`, and Rust's wasm32-unknown-unknown target.
set -euo pipefail
cd "$(dirname "$0")"
exec >&2 # The stdout of `npm pack` is the tarball's name.
target=wasm32-unknown-unknown
build=$PWD/../target/npm

rm -rf dist wasm
# The stack is as large as that of the native command's main thread.
cargo rustc --locked --manifest-path ../Cargo.toml --bin wasm-simd-opt --profile npm --target $target \
  --target-dir "$build" -- -C link-arg=-zstack-size=8388608
cargo run --locked --manifest-path bindgen/Cargo.toml --target-dir "$build/bindgen" -- \
  "$build/$target/npm/wasm-simd-opt.wasm" wasm
npx tsc
cp ../LICENSE .
node dist/command/main.js --in-place --enable-simd wasm/command_bg.wasm
