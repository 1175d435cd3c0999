;; A second run changed the output of the first.
(module
  (memory i32 1 65535)
  (func (param $q i32) (param $x i32) (param $a v128) (result v128) (local $v128_0 v128) (local $v128_1 v128)
    (i8x16.shuffle 0 1 2 3 8 9 10 11 16 17 18 19 24 25 26 27
      (v128.andnot (local.get $v128_0) (local.get $v128_1))
      (local.set $v128_0
        (block (result v128)
          (if (local.get $x) (then (br 1 (local.get $a))))
          (local.set $v128_0
            (i16x8.replace_lane 3
              (i16x8.replace_lane 2
                (i16x8.replace_lane 1 (local.get $a) (i32.load16_u (i32.or (local.get $q) (i32.const 18))))
                (i32.load16_u (i32.or (i32.const 20) (local.get $q))))
              (i32.load16_u (i32.or (i32.const 22) (local.get $q)))))
          (local.set $v128_1 (local.get $v128_0))
          (v128.xor
            (v128.and
              (v128.xor (local.get $v128_1) (i32x4.sub (local.get $a) (local.get $v128_0)))
              (i32x4.le_s (local.get $v128_0) (local.get $a)))
            (local.get $v128_1))))
      (local.set $v128_1 (i64x2.splat (i64.const 0)))
      (v128.or (i64x2.ge_s (local.get $v128_1) (local.get $v128_0)) (local.get $a)))))
