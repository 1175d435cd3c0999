;; Two rules undid each other until the sweeps ran out.
(module
  (func (param $p i32) (param $a v128) (param $b v128) (result v128) (result i32) (local $v128_0 v128)
    (block $b0 (result v128) (result i32)
      (local.set $a (v128.const i64x2 0x88866a0607cdd2c 0x3ae1))
      (local.get $a)
      (local.set $v128_0
        (i32x4.le_u
          (local.set $v128_0
            (i16x8.narrow_i32x4_s
              (i32x4.min_s (local.get $a) (v128.const i64x2 0x7f0000007f 0x7f0000007f))
              (i32x4.max_s
                (v128.const i64x2 0xffffff80ffffff80 0xffffff80ffffff80)
                (i32x4.min_s (local.get $b) (v128.const i64x2 0x7f0000007f 0x7f0000005f)))))
          (i8x16.replace_lane 7
            (i8x16.replace_lane 6
              (i8x16.replace_lane 5
                (i8x16.replace_lane 4
                  (i8x16.replace_lane 3
                    (i8x16.replace_lane 2
                      (i8x16.replace_lane 1
                        (i8x16.splat (i16x8.extract_lane_u 0 (local.get $v128_0)))
                        (i16x8.extract_lane_u 1 (local.get $v128_0)))
                      (local.get $p))
                    (i16x8.extract_lane_u 3 (local.get $v128_0)))
                  (local.get $p))
                (i16x8.extract_lane_u 5 (local.get $v128_0)))
              (i16x8.extract_lane_u 6 (local.get $v128_0)))
            (i16x8.extract_lane_u 7 (local.get $v128_0)))
          (local.get $a)))
      (i32.and
        (i32.and (i32x4.extract_lane 0 (local.get $v128_0)) (i32x4.extract_lane 1 (local.get $v128_0)))
        (i32x4.extract_lane 2 (local.get $v128_0))))))
