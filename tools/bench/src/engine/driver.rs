//! The module that calls a kernel. Looping in wasm keeps each host's call overhead out of the times.

use anyhow::Result;

use crate::corpus::inputs;

const PAGE_BYTES: usize = 1 << 16;

/// Above the stack and the static data of every toolchain.
const IMAGE_ADDRESS: usize = 32 * PAGE_BYTES;

pub fn module() -> Result<Vec<u8>> {
    let image = inputs::image();
    let data: String = image.iter().map(|byte| format!("\\{byte:02x}")).collect();
    let (length, end) = (image.len(), IMAGE_ADDRESS + image.len());
    let pages = end.div_ceil(PAGE_BYTES);
    Ok(wat::parse_str(format!(
        r#"(module
  (import "program" "kernel" (func $kernel (param i32 i32 i32 i32)))
  (import "program" "memory" (memory 0))
  (data $image "{data}")

  (func $repeat (export "repeat") (param $a i32) (param $b i32) (param $n i32) (param $count i32)
    (loop $again
      (call $kernel
        (i32.const {IMAGE_ADDRESS})
        (i32.add (i32.const {IMAGE_ADDRESS}) (local.get $a))
        (i32.add (i32.const {IMAGE_ADDRESS}) (local.get $b))
        (local.get $n))
      (br_if $again (local.tee $count (i32.sub (local.get $count) (i32.const 1))))))

  (func (export "checksum") (param $a i32) (param $b i32) (param $n i32) (result i32)
    (local $at i32) (local $hash i64)
    (if (i32.lt_u (memory.size) (i32.const {pages}))
      (then (drop (memory.grow (i32.sub (i32.const {pages}) (memory.size))))))
    (memory.init $image (i32.const {IMAGE_ADDRESS}) (i32.const 0) (i32.const {length}))
    (call $repeat (local.get $a) (local.get $b) (local.get $n) (i32.const 1))
    (local.set $at (i32.const {IMAGE_ADDRESS}))
    (loop $next
      ;; The rotation lets a difference in high bits reach the low ones.
      (local.set $hash (i64.mul
        (i64.xor (i64.rotl (local.get $hash) (i64.const 29)) (i64.load (local.get $at)))
        (i64.const 0x9e3779b97f4a7c15)))
      (br_if $next (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 8))) (i32.const {end}))))
    (i32.wrap_i64 (i64.shr_u (local.get $hash) (i64.const 32)))))"#
    ))?)
}
