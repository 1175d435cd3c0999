;; Clamps before a truncation, and wide arithmetic that one narrow instruction does.
;; fires: saturate
(module
  (memory 1 1)

  (func (export "i16_i8_unsigned_min_of_max_store") (param $out i32) (param $v v128) (local $a v128)
    (local.set $a (i16x8.min_u (local.get $v) (v128.const i16x8 255 255 255 255 255 255 255 255)))
    (v128.store64_lane 0 (local.get $out)
      (i8x16.shuffle 0 2 4 6 8 10 12 14 0 0 0 0 0 0 0 0 (local.get $a) (local.get $a))))

  (func (export "i32_i16_signed_max_of_min_lanes") (param $v v128) (param $w v128) (result v128)
    (local $a v128) (local $b v128)
    (local.set $a
      (i32x4.max_s
        (v128.const i32x4 -32768 -32768 -32768 -32768)
        (i32x4.min_s (v128.const i32x4 32767 32767 32767 32767) (local.get $v))))
    (local.set $b
      (i32x4.max_s
        (v128.const i32x4 -32768 -32768 -32768 -32768)
        (i32x4.min_s (v128.const i32x4 32767 32767 32767 32767) (local.get $w))))
    (i16x8.splat (i32x4.extract_lane 0 (local.get $a)))
    (i16x8.replace_lane 1 (i32x4.extract_lane 1 (local.get $a)))
    (i16x8.replace_lane 2 (i32x4.extract_lane 2 (local.get $a)))
    (i16x8.replace_lane 3 (i32x4.extract_lane 3 (local.get $a)))
    (i16x8.replace_lane 4 (i32x4.extract_lane 0 (local.get $b)))
    (i16x8.replace_lane 5 (i32x4.extract_lane 1 (local.get $b)))
    (i16x8.replace_lane 6 (i32x4.extract_lane 2 (local.get $b)))
    (i16x8.replace_lane 7 (i32x4.extract_lane 3 (local.get $b))))

  (func (export "i32_i16_to_unsigned_nested_selects_narrow") (param $v v128) (param $w v128) (result v128)
    (local $a v128) (local $b v128)
    (local.set $a
      (v128.bitselect
        (v128.const i64x2 0 0)
        (v128.bitselect
          (v128.const i32x4 65535 65535 65535 65535)
          (local.get $v)
          (i32x4.gt_s (local.get $v) (v128.const i32x4 65535 65535 65535 65535)))
        (i32x4.lt_s (local.get $v) (v128.const i64x2 0 0))))
    (local.set $b
      (v128.bitselect
        (v128.const i64x2 0 0)
        (v128.bitselect
          (v128.const i32x4 65535 65535 65535 65535)
          (local.get $w)
          (i32x4.gt_s (local.get $w) (v128.const i32x4 65535 65535 65535 65535)))
        (i32x4.lt_s (local.get $w) (v128.const i64x2 0 0))))
    (i16x8.narrow_i32x4_u
      (v128.and (local.get $a) (v128.const i32x4 65535 65535 65535 65535))
      (v128.and (local.get $b) (v128.const i32x4 65535 65535 65535 65535))))

  (func (export "i32_i16_unsigned_min_of_max_shuffle") (param $v v128) (param $w v128) (result v128)
    (local $a v128) (local $b v128)
    (local.set $a (i32x4.min_u (local.get $v) (v128.const i32x4 65535 65535 65535 65535)))
    (local.set $b (i32x4.min_u (local.get $w) (v128.const i32x4 65535 65535 65535 65535)))
    (i8x16.shuffle 0 1 4 5 8 9 12 13 16 17 20 21 24 25 28 29 (local.get $a) (local.get $b)))

  (func (export "i32_i8_signed_min_of_max_store") (param $out i32) (param $v v128) (local $a v128)
    (local.set $a
      (i32x4.min_s
        (i32x4.max_s (local.get $v) (v128.const i32x4 -128 -128 -128 -128)) (v128.const i32x4 127 127 127 127)))
    (v128.store32_lane 0 (local.get $out)
      (i8x16.shuffle 0 4 8 12 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $a) (local.get $a))))

  (func (export "i32_i8_to_unsigned_unsigned_min_store") (param $out i32) (param $v v128) (local $a v128)
    (local.set $a (i32x4.min_u (i32x4.max_s (local.get $v) (v128.const i64x2 0 0)) (v128.const i32x4 255 255 255 255)))
    (v128.store32_lane 0 (local.get $out)
      (i8x16.shuffle 0 4 8 12 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $a) (local.get $a))))

  (func (export "i32_i8_unsigned_selects_store") (param $out i32) (param $v v128) (local $a v128)
    (local.set $a
      (v128.bitselect
        (local.get $v)
        (v128.const i32x4 255 255 255 255)
        (i32x4.lt_u (local.get $v) (v128.const i32x4 255 255 255 255))))
    (v128.store32_lane 0 (local.get $out)
      (i8x16.shuffle 0 4 8 12 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $a) (local.get $a))))

  (func (export "i64_i32_signed_selects_shuffle") (param $v v128) (param $w v128) (result v128)
    (local $a v128) (local $b v128) (local $t v128)
    (local.set $a
      (v128.bitselect
        (local.tee $t
          (v128.bitselect
            (local.get $v)
            (v128.const i64x2 2147483647 2147483647)
            (i64x2.lt_s (local.get $v) (v128.const i64x2 2147483647 2147483647))))
        (v128.const i64x2 -2147483648 -2147483648)
        (i64x2.gt_s (local.get $t) (v128.const i64x2 -2147483648 -2147483648))))
    (local.set $b
      (v128.bitselect
        (local.tee $t
          (v128.bitselect
            (local.get $w)
            (v128.const i64x2 2147483647 2147483647)
            (i64x2.lt_s (local.get $w) (v128.const i64x2 2147483647 2147483647))))
        (v128.const i64x2 -2147483648 -2147483648)
        (i64x2.gt_s (local.get $t) (v128.const i64x2 -2147483648 -2147483648))))
    (i8x16.shuffle 0 1 2 3 8 9 10 11 16 17 18 19 24 25 26 27 (local.get $a) (local.get $b)))

  (func (export "two_steps_to_u8") (param $v v128) (param $w v128) (param $x v128) (param $y v128) (result v128)
    (local $a v128) (local $b v128) (local $c v128) (local $d v128)
    (local.set $a
      (v128.and
        (i32x4.min_s (i32x4.max_s (local.get $v) (v128.const i64x2 0 0)) (v128.const i32x4 255 255 255 255))
        (v128.const i32x4 255 255 255 255)))
    (local.set $b
      (v128.and
        (i32x4.min_s (i32x4.max_s (local.get $w) (v128.const i64x2 0 0)) (v128.const i32x4 255 255 255 255))
        (v128.const i32x4 255 255 255 255)))
    (local.set $c
      (v128.and
        (i32x4.min_s (i32x4.max_s (local.get $x) (v128.const i64x2 0 0)) (v128.const i32x4 255 255 255 255))
        (v128.const i32x4 255 255 255 255)))
    (local.set $d
      (v128.and
        (i32x4.min_s (i32x4.max_s (local.get $y) (v128.const i64x2 0 0)) (v128.const i32x4 255 255 255 255))
        (v128.const i32x4 255 255 255 255)))
    (i8x16.narrow_i16x8_u
      (i16x8.narrow_i32x4_u (local.get $a) (local.get $b)) (i16x8.narrow_i32x4_u (local.get $c) (local.get $d))))

  (func (export "add_sat_u8_by_narrowing") (param $v v128) (param $w v128) (result v128)
    (i8x16.narrow_i16x8_u
      (i16x8.add (i16x8.extend_low_i8x16_u (local.get $v)) (i16x8.extend_low_i8x16_u (local.get $w)))
      (i16x8.add (i16x8.extend_high_i8x16_u (local.get $v)) (i16x8.extend_high_i8x16_u (local.get $w)))))

  (func (export "sub_sat_u8") (param $v v128) (param $w v128) (result v128) (local $a v128) (local $b v128)
    (local.set $a
      (i16x8.max_s
        (i16x8.sub (i16x8.extend_low_i8x16_u (local.get $v)) (i16x8.extend_low_i8x16_u (local.get $w)))
        (v128.const i64x2 0 0)))
    (local.set $b
      (i16x8.max_s
        (i16x8.sub (i16x8.extend_high_i8x16_u (local.get $v)) (i16x8.extend_high_i8x16_u (local.get $w)))
        (v128.const i64x2 0 0)))
    (i8x16.narrow_i16x8_u
      (v128.and (local.get $a) (v128.const i16x8 255 255 255 255 255 255 255 255))
      (v128.and (local.get $b) (v128.const i16x8 255 255 255 255 255 255 255 255))))

  (func (export "average_u8") (param $v v128) (param $w v128) (result v128) (local $a v128) (local $b v128)
    (local.set $a
      (i16x8.shr_u
        (i16x8.add
          (i16x8.add (i16x8.extend_low_i8x16_u (local.get $v)) (v128.const i16x8 1 1 1 1 1 1 1 1))
          (i16x8.extend_low_i8x16_u (local.get $w)))
        (i32.const 1)))
    (local.set $b
      (i16x8.shr_u
        (i16x8.add
          (i16x8.add (i16x8.extend_high_i8x16_u (local.get $v)) (v128.const i16x8 1 1 1 1 1 1 1 1))
          (i16x8.extend_high_i8x16_u (local.get $w)))
        (i32.const 1)))
    (i8x16.shuffle 0 2 4 6 8 10 12 14 16 18 20 22 24 26 28 30 (local.get $a) (local.get $b)))

  (func (export "add_sat_s16") (param $v v128) (param $w v128) (result v128) (local $a v128) (local $b v128)
    (local.set $a
      (i32x4.min_s
        (i32x4.max_s
          (i32x4.add (i32x4.extend_low_i16x8_s (local.get $v)) (i32x4.extend_low_i16x8_s (local.get $w)))
          (v128.const i32x4 -32768 -32768 -32768 -32768))
        (v128.const i32x4 32767 32767 32767 32767)))
    (local.set $b
      (i32x4.min_s
        (i32x4.max_s
          (i32x4.add (i32x4.extend_high_i16x8_s (local.get $v)) (i32x4.extend_high_i16x8_s (local.get $w)))
          (v128.const i32x4 -32768 -32768 -32768 -32768))
        (v128.const i32x4 32767 32767 32767 32767)))
    (i16x8.narrow_i32x4_u
      (v128.and (local.get $a) (v128.const i32x4 65535 65535 65535 65535))
      (v128.and (local.get $b) (v128.const i32x4 65535 65535 65535 65535))))

  (func (export "q15_product") (param $v v128) (param $w v128) (result v128)
    (i16x8.narrow_i32x4_s
      (i32x4.shr_s
        (i32x4.add
          (i32x4.mul (i32x4.extend_low_i16x8_s (local.get $v)) (i32x4.extend_low_i16x8_s (local.get $w)))
          (v128.const i32x4 16384 16384 16384 16384))
        (i32.const 15))
      (i32x4.shr_s
        (i32x4.add
          (i32x4.mul (i32x4.extend_high_i16x8_s (local.get $v)) (i32x4.extend_high_i16x8_s (local.get $w)))
          (v128.const i32x4 16384 16384 16384 16384))
        (i32.const 15))))

  (func (export "near_average_rounds_further") (param $v v128) (param $w v128) (result v128)
    (local $a v128) (local $b v128)
    (local.set $a
      (i32x4.shr_u
        (i32x4.add
          (i32x4.add (i32x4.extend_low_i16x8_u (local.get $v)) (v128.const i32x4 2 2 2 2))
          (i32x4.extend_low_i16x8_u (local.get $w)))
        (i32.const 1)))
    (local.set $b
      (i32x4.shr_u
        (i32x4.add
          (i32x4.add (i32x4.extend_high_i16x8_u (local.get $v)) (v128.const i32x4 2 2 2 2))
          (i32x4.extend_high_i16x8_u (local.get $w)))
        (i32.const 1)))
    (i8x16.shuffle 0 1 4 5 8 9 12 13 16 17 20 21 24 25 28 29 (local.get $a) (local.get $b)))

  (func (export "near_q15_wraps") (param $v v128) (param $w v128) (result v128) (local $a v128) (local $b v128)
    (local.set $a
      (i32x4.shr_s
        (i32x4.add
          (i32x4.mul (i32x4.extend_low_i16x8_s (local.get $v)) (i32x4.extend_low_i16x8_s (local.get $w)))
          (v128.const i32x4 16384 16384 16384 16384))
        (i32.const 15)))
    (local.set $b
      (i32x4.shr_s
        (i32x4.add
          (i32x4.mul (i32x4.extend_high_i16x8_s (local.get $v)) (i32x4.extend_high_i16x8_s (local.get $w)))
          (v128.const i32x4 16384 16384 16384 16384))
        (i32.const 15)))
    (i8x16.shuffle 0 1 4 5 8 9 12 13 16 17 20 21 24 25 28 29 (local.get $a) (local.get $b))))
