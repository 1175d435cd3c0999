;; A bit was traced through an or with one, on a scalar that had no facts.
(module (memory 1) (global $g (mut i32) (i32.const 0))
 (func (export "f") (param $p i32) (result i32) (local $v v128) (local $z i32) (local $k i32)
  (local.set $k (i32.const 1))
  (local.set $v (v128.load (local.get $p)))
  (global.set $g (i32.add (i32.xor (i32x4.extract_lane 0 (local.get $v)) (local.get $k)) (local.get $z)))
  (i32.eqz (i32.or (i32.or (i32.or (i32x4.extract_lane 0 (local.get $v)) (i32.or (i32.shr_s (local.get $z) (i32.const 3)) (local.get $k))) (i32x4.extract_lane 1 (local.get $v))) (i32.or (i32x4.extract_lane 2 (local.get $v)) (i32x4.extract_lane 3 (local.get $v)))))))

