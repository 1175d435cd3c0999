;; Use counts underflowed when the last reader of a loop's value went and left only its own cycle.
(module
  (memory i32 1 1)
  (func (param $out i32) (param $b v128) (result v128) (local $v128_1 v128) (local $v128_3 v128) (local $v128_4 v128) (local $i0 i32)
    (loop
      (local.set $v128_3
        (v128.load8_lane 15 (local.get $out) (v128.load8_lane 0 (local.get $out) (local.get $v128_1))))
      (local.set $v128_4 (local.get $v128_3))
      (v128.store8_lane 15 (i32.const 19) (local.get $v128_4))
      (local.set $v128_1 (i32x4.add (local.get $b) (local.get $v128_1)))
      (br_if 0 (local.get $i0)))
    (local.get $b)))
