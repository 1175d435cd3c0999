;; `narrow_u` reads its input as signed, and some idioms differ from an instruction at one value.
;; fires: saturate
(module
  (func (export "signed_clamp") (param $v v128) (param $w v128) (result v128)
    (i8x16.narrow_i16x8_u
      (i16x8.min_s (i16x8.max_s (local.get $v) (v128.const i64x2 0 0)) (v128.const i16x8 255 255 255 255 255 255 255 255))
      (i16x8.min_s (i16x8.max_s (local.get $w) (v128.const i64x2 0 0)) (v128.const i16x8 255 255 255 255 255 255 255 255))))

  ;; 0x8000 gives 255 with the minimum, and 0 without.
  (func (export "near_unsigned_minimum") (param $v v128) (param $w v128) (result v128)
    (i8x16.narrow_i16x8_u
      (i16x8.min_u (local.get $v) (v128.const i16x8 255 255 255 255 255 255 255 255))
      (i16x8.min_u (local.get $w) (v128.const i16x8 255 255 255 255 255 255 255 255))))

  ;; With two unsigned steps, 40000 would become 0.
  (func (export "near_two_steps") (param $v v128) (result i32)
    (i32x4.extract_lane 0
      (i8x16.shuffle 0 4 8 12 0 0 0 0 0 0 0 0 0 0 0 0
        (i32x4.min_s (i32x4.max_s (local.get $v) (v128.const i64x2 0 0)) (v128.const i32x4 255 255 255 255))
        (local.get $v))))

  ;; -32768 squared wraps here, and saturates in `q15mulr_sat_s`.
  (func (export "near_unclamped_q15") (param $v v128) (result v128)
    (i8x16.shuffle 0 1 4 5 8 9 12 13 16 17 20 21 24 25 28 29
      (i32x4.shr_s
        (i32x4.add (i32x4.extmul_low_i16x8_s (local.get $v) (local.get $v)) (v128.const i32x4 16384 16384 16384 16384))
        (i32.const 15))
      (i32x4.shr_s
        (i32x4.add (i32x4.extmul_high_i16x8_s (local.get $v) (local.get $v)) (v128.const i32x4 16384 16384 16384 16384))
        (i32.const 15)))))
