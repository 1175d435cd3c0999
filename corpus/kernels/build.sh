#!/usr/bin/env bash
# Rebuilds the modules from their sources: build.sh [SUITE]..., such as clang22 or plain/apps (default: all).
# Needs Debian's clang-N, lld-N and wasi-libc. micromamba installs Rust and Emscripten on first use.
set -euo pipefail
cd "$(dirname "$0")"
toolchains=$PWD/../../target/tmp/tools
objects=$(mktemp -d)
trap 'rm -r "$objects"' EXIT

# conda_environment NAME PACKAGE...
conda_environment() {
  [ -d "$toolchains/$1" ] || micromamba create -y -q -p "$toolchains/$1" -c conda-forge "${@:2}"
}

# build_c VERSION FOLDER. Links by hand, because the clang driver would run any wasm-opt that it finds on PATH.
build_c() {
  rm -f "$objects"/*.o
  for source in "$2"/*.c; do
    "clang-$1" --target=wasm32 "${c_flags[@]}" -ffreestanding -fvisibility=default \
      -c "$source" -o "$objects/$(basename "$source" .c).o"
  done
  # Unless the constructors are exported, the linker wraps each kernel in a function that runs them.
  "wasm-ld-$1" --no-entry --export-dynamic --export=__wasm_call_ctors --strip-debug \
    "$objects"/*.o /usr/lib/wasm32-wasi/libc.a -o "$module"
}

build_rust() {
  conda_environment rust-1.96.0 rust=1.96.0 rust-std-wasm32-unknown-unknown
  "$toolchains/rust-1.96.0/bin/rustc" --edition 2021 --target wasm32-unknown-unknown --crate-type cdylib \
    "${rust_flags[@]}" -C strip=debuginfo "$1/kernels.rs" -o "$module"
}

build_emcc() {
  conda_environment emscripten-3.1.58 emscripten=3.1.58
  micromamba run -p "$toolchains/emscripten-3.1.58" emcc -O3 -msimd128 -mssse3 -mfpu=neon --profiling-funcs \
    -fvisibility=default -Wl,--export-dynamic --no-entry intrinsics/*.c -o "$module"
}

[ $# -gt 0 ] || set -- clang16 clang19 emcc {,plain/,small/}{clang22,rust,pixels,apps,apps-rust,held-out,held-out-rust}
for suite; do
  case $suite in
    plain/*) c_flags=(-O3) rust_flags=(-C opt-level=3) ;;
    small/*) c_flags=(-Os -msimd128) rust_flags=(-C opt-level=s -C target-feature=+simd128) ;;
    *) c_flags=(-O3 -msimd128) rust_flags=(-C opt-level=3 -C target-feature=+simd128) ;;
  esac
  name=${suite#*/}
  case $name in
    held-out*) module=held-out/modules/$suite.wasm ;;
    *) module=modules/$suite.wasm ;;
  esac
  mkdir -p "$(dirname "$module")"
  case $name in
    clang*) build_c "${name#clang}" c ;;
    apps | pixels) build_c 22 "$name" ;;
    held-out) build_c 22 held-out/apps ;;
    rust) build_rust rust ;;
    apps-rust) build_rust apps ;;
    held-out-rust) build_rust held-out/apps ;;
    emcc) build_emcc ;;
    *) echo "there is no suite $suite" >&2 && exit 2 ;;
  esac
  chmod -x "$module"
done
