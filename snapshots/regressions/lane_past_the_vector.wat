;; The vectorizer asked for the facts of a lane past the end of a vector.
(module
  (memory i32 1 65535)
  (func (param $x i32) (param $a v128) (param $b v128) (local $v128_0 v128) (local $v128_1 v128) (local $v128_2 v128)
    (if
      (local.set $v128_0
        (local.set $v128_0 (local.get $a))
        (local.set $v128_1
          (i8x16.narrow_i16x8_u
            (v128.and
              (v128.const i64x2 0xff00ff00ff00ff 0xff00ff00ff00ff)
              (i32x4.min_s
                (v128.const i64x2 0x7f0000007f 0x7f0000007f)
                (local.set $v128_1
                  (v128.bitselect (local.get $b) (local.get $v128_0) (v128.const i64x2 0xffff0000ffff 0xffff0000)))
                (v128.bitselect
                  (local.tee $v128_2 (i32x4.splat (i32.const -128)))
                  (local.get $v128_1)
                  (i32x4.gt_s (local.get $v128_2) (local.get $v128_1)))))
            (local.get $a)))
        (local.set $v128_2
          (i8x16.shuffle 0 1 2 3 8 9 10 11 16 17 18 19 24 25 26 27
            (v128.and
              (i32x4.extend_low_i16x8_u (local.get $v128_0))
              (i8x16.shuffle 0 1 2 3 0 1 2 3 4 5 6 7 0 1 2 3
                (i32x4.extend_low_i16x8_u (local.get $v128_1))
                (local.get $a)))
            (local.get $a)))
        (i8x16.shuffle 0 1 4 5 8 9 12 13 16 17 20 21 24 25 28 29 (local.get $v128_2) (local.get $v128_2)))
      (i32x4.extract_lane 0 (local.get $v128_0))
      (then (i32.store8 (local.get $x) (i32.const 2094948908))))))
