#!/usr/bin/env bash
# Rebuilds modules/ from the sources: build.sh [clang16] [clang19] [clang22] [rust] [emcc] (default: all).
# Needs Debian's clang-N and lld-N. micromamba installs Rust and Emscripten under $TOOLCHAINS.
set -euo pipefail
cd "$(dirname "$0")"
toolchains=${TOOLCHAINS:-$PWD/../../target/toolchains}
objects=$(mktemp -d)
trap 'rm -r "$objects"' EXIT

# conda_environment NAME PACKAGE...
conda_environment() {
  [ -d "$toolchains/$1" ] || micromamba create -y -q -p "$toolchains/$1" -c conda-forge "${@:2}"
}

# Links by hand, because the clang driver would run any wasm-opt that it finds on PATH.
build_clang() {
  for source in c/*.c; do
    "clang-$1" --target=wasm32 -O3 -msimd128 -ffreestanding -fvisibility=default \
      -c "$source" -o "$objects/$(basename "$source" .c).o"
  done
  "wasm-ld-$1" --no-entry --export-dynamic "$objects"/*.o -o "modules/clang$1.wasm"
}

build_rust() {
  conda_environment rust rust=1.96.0 rust-std-wasm32-unknown-unknown
  "$toolchains/rust/bin/rustc" --edition 2021 --target wasm32-unknown-unknown --crate-type cdylib \
    -C opt-level=3 -C target-feature=+simd128 -C strip=debuginfo rust/kernels.rs -o modules/rust.wasm
}

build_emcc() {
  conda_environment emscripten emscripten=3.1.58
  micromamba run -p "$toolchains/emscripten" emcc -O3 -msimd128 -mssse3 -mfpu=neon --profiling-funcs \
    -fvisibility=default -Wl,--export-dynamic --no-entry intrinsics/*.c -o modules/emcc.wasm
}

[ $# -gt 0 ] || set -- clang16 clang19 clang22 rust emcc
for module; do
  case $module in
    clang*) build_clang "${module#clang}" ;;
    *) "build_$module" ;;
  esac
  chmod -x "modules/$module.wasm"
done
