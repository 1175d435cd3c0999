;; A second run changed the output of the first.
(module
  (memory i32 1 1)
  (func (param $q i32) (param $x i32) (param $a v128) (result i32) (local $v128_1 v128) (local $v128_3 v128) (local $v128_4 v128) (local $i2 i32) (local $i4 i32)
    (loop
      (local.set $v128_3
        (i32x4.extend_low_i16x8_s
          (v128.load16_lane 3
            (i32.const 18)
            (v128.load16_lane 2
              (i32.const 12)
              (v128.load16_lane 1 (local.get $x) (v128.load16_lane 0 (local.get $i2) (local.get $v128_1)))
              (i32.store8 offset=6 (local.get $q) (local.get $x))))))
      (local.set $v128_4 (i16x8.narrow_i32x4_u (i32x4.max_u (local.get $v128_3) (local.get $v128_3)) (local.get $a)))
      (v128.store16_lane 0 (local.get $i4) (local.get $v128_4))
      (v128.store16_lane offset=8 3 (local.get $i4) (local.get $v128_4))
      (v128.store16_lane offset=16 2 (local.get $i4) (local.get $v128_4))
      (local.set $v128_1 (i32x4.add (local.get $v128_1) (v128.const i64x2 0x400000004 0x400000004)))
      (br_if 0 (local.get $x)))
    (local.get $x)))
