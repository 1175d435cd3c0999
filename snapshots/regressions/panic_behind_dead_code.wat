;; The rules clear away what stands between the call and its `unreachable`. Both runs must take it for a panic.
(module
  (memory 1)
  (func $panic)
  (func $next_byte (param $x i32) (result i32)
    (if (i32.gt_u (local.get $x) (i32.const 300))
      (then
        (v128.store (i32.const 0) (i32x4.mul (v128.load (i32.const 16)) (v128.const i32x4 2 2 2 2)))
        (call $panic)
        (drop (i32.const 0))
        (unreachable)))
    (i32.add (local.get $x) (i32.const 1)))
  (func (export "map") (param $out i32) (param $p i32) (param $n i32) (local $i i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (call $next_byte (i32.load8_u (i32.add (local.get $p) (local.get $i)))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))))
