;; Saturation and folding went on until the budget ran out.
(module
  (func (param $a v128) (result v128) (local $v128_0 v128)
    (local.set $v128_0
      (i32x4.min_s
        (v128.const i64x2 0x7f0000007f 0x7f0000007f)
        (i8x16.shuffle 0 2 4 6 8 10 12 14 16 18 20 22 24 26 28 30
          (i16x8.max_s (v128.const i64x2 0x0 0xbfed427d7fc231ee) (v128.const i64x2 0x0 0x0))
          (i16x8.min_s
            (i16x8.splat (i32.const 255))
            (i16x8.max_s (v128.const i64x2 0x0 0x0) (i32x4.shr_u (local.get $a) (i32.const 16)))))))
    (i8x16.shuffle 0 2 4 6 8 10 12 14 16 18 20 22 24 26 28 30 (local.get $v128_0) (local.get $v128_0))))
