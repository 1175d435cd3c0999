;; Shuffles with unread bytes, and networks of lane moves.
;; fires: recompose, extract-at-source, store-at-source
(module
  (memory 1 1)

  (func (export "spread_and") (param $v v128) (result v128)
    (v128.and
      (i8x16.shuffle 0 0 0 0 1 0 0 0 2 0 0 0 3 0 0 0 (local.get $v) (local.get $v)) (v128.const i32x4 1 1 1 1)))

  (func (export "spread_high") (param $v v128) (result v128)
    (v128.and
      (i8x16.shuffle 8 9 0 1 10 11 0 1 12 13 0 1 14 15 0 1 (local.get $v) (local.get $v))
      (v128.const i32x4 65535 65535 65535 65535)))

  (func (export "pick_two_bytes") (param $out i32) (param $v v128)
    (v128.store16_lane 0 (local.get $out)
      (i8x16.shuffle 0 8 0 0 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $v) (local.get $v))))

  (func (export "top_quarter") (param $v v128) (result v128)
    (i32x4.extend_low_i16x8_u
      (i16x8.extend_low_i8x16_u (i8x16.shuffle 12 13 14 15 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $v) (local.get $v)))))

  (func (export "top_half_16_s") (param $v v128) (result v128)
    (i16x8.extend_low_i8x16_s (i8x16.shuffle 8 9 10 11 12 13 14 15 0 0 0 0 0 0 0 0 (local.get $v) (local.get $v))))

  (func (export "top_half_product_32_u") (param $v v128) (param $w v128) (result v128)
    (i32x4.extmul_low_i16x8_u
      (i8x16.shuffle 8 9 10 11 12 13 14 15 0 0 0 0 0 0 0 0 (local.get $v) (local.get $v))
      (i8x16.shuffle 8 9 10 11 12 13 14 15 0 0 0 0 0 0 0 0 (local.get $w) (local.get $w))))

  (func (export "truncate_two_vectors") (param $out i32) (param $v v128) (param $w v128)
    (v128.store64_lane 0 (local.get $out)
      (i8x16.shuffle 0 4 8 12 16 20 24 28 0 0 0 0 0 0 0 0 (local.get $v) (local.get $w))))

  (func (export "truncate_32_to_8") (param $out i32) (param $v v128)
    (v128.store32_lane 0 (local.get $out)
      (i8x16.shuffle 0 4 8 12 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $v) (local.get $v))))

  (func (export "truncate_known_range") (param $v v128) (param $w v128) (result v128)
    (i8x16.shuffle 0 2 4 6 8 10 12 14 16 18 20 22 24 26 28 30
      (i16x8.shr_u (local.get $v) (i32.const 8)) (i16x8.shr_u (local.get $w) (i32.const 9))))

  (func (export "bytes_against_zero") (param $v v128) (result v128)
    (i8x16.shuffle 16 1 2 3 17 5 6 7 18 9 10 11 19 13 14 15 (v128.const i64x2 0 0) (local.get $v)))

  (func (export "halves_against_zero") (param $v v128) (result v128)
    (i8x16.shuffle 16 17 2 3 18 19 6 7 20 21 10 11 22 23 14 15 (v128.const i64x2 0 0) (local.get $v)))

  (func (export "spread_and_sign") (param $v v128) (result v128)
    (i32x4.shr_s
      (i32x4.shl (i8x16.shuffle 0 1 0 1 2 3 0 1 4 5 0 1 6 7 0 1 (local.get $v) (local.get $v)) (i32.const 16))
      (i32.const 16)))

  (func (export "shuffle_of_shuffle") (param $v v128) (result v128) (local $a v128)
    (local.set $a (i8x16.shuffle 4 5 6 7 0 1 2 3 12 13 14 15 8 9 10 11 (local.get $v) (local.get $v)))
    (i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 2 3 4 5 6 7 (local.get $a) (local.get $a)))

  (func (export "shuffle_of_splat") (param $v v128) (param $s i32) (result v128)
    (i8x16.shuffle 12 13 14 15 4 5 6 7 0 1 2 3 8 9 10 11 (i32x4.splat (local.get $s)) (local.get $v)))

  (func (export "shuffle_of_constant") (param $v v128) (result v128)
    (i8x16.shuffle 12 13 14 15 4 5 6 7 0 1 2 3 8 9 10 11 (v128.const i32x4 1 2 3 4) (local.get $v)))

  (func (export "identity") (param $v v128) (param $w v128) (result v128)
    (i8x16.shuffle 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 (local.get $v) (local.get $w)))

  (func (export "unused_operand") (param $v v128) (param $w v128) (result v128)
    (i8x16.shuffle 4 5 6 7 0 1 2 3 12 13 14 15 8 9 10 11 (local.get $v) (i32x4.mul (local.get $v) (local.get $w))))

  (func (export "extract_of_shuffle") (param $v v128) (param $w v128) (result i32)
    (i32x4.extract_lane 1 (i8x16.shuffle 12 13 14 15 24 25 26 27 0 1 2 3 8 9 10 11 (local.get $v) (local.get $w))))

  (func (export "store_of_shuffle") (param $out i32) (param $v v128) (param $w v128)
    (v128.store32_lane 1 (local.get $out)
      (i8x16.shuffle 12 13 14 15 24 25 26 27 0 1 2 3 8 9 10 11 (local.get $v) (local.get $w))))

  (func (export "store_of_extract") (param $out i32) (param $v v128)
    (i32.store16 (local.get $out) (i16x8.extract_lane_u 3 (local.get $v))))

  (func (export "one_lane_of_replace") (param $v v128) (param $w v128) (param $s i32) (result v128)
    (i8x16.shuffle 0 1 2 3 4 5 6 7 16 17 18 19 12 13 14 15
      (local.get $v) (i32x4.replace_lane 0 (local.get $w) (local.get $s))))

  (func (export "same_scalar") (param $v v128) (param $s i32) (result v128)
    (local.get $v)
    (i32x4.replace_lane 0 (local.get $s))
    (i32x4.replace_lane 1 (local.get $s))
    (i32x4.replace_lane 2 (local.get $s))
    (i32x4.replace_lane 3 (local.get $s)))

  (func (export "unread_replace") (param $v v128) (param $s i32) (param $k i32) (result v128)
    (local.get $v)
    (i32x4.replace_lane 2 (local.get $s))
    (i32x4.replace_lane 2 (local.get $k)))

  (func (export "through_a_join") (param $v v128) (param $w v128) (param $s i32) (result v128)
    (if (result v128)
      (local.get $s)
      (then (i8x16.shuffle 8 9 10 11 12 13 14 15 0 0 0 0 0 0 0 0 (local.get $v) (local.get $v)))
      (else (i8x16.shuffle 4 5 6 7 0 1 2 3 0 0 0 0 0 0 0 0 (local.get $w) (local.get $w))))
    (i16x8.extend_low_i8x16_u))

  (func (export "rebuilt_from_lanes") (param $v v128) (param $w v128) (result v128)
    (i32x4.splat (i32x4.extract_lane 0 (local.get $v)))
    (i32x4.replace_lane 1 (i32x4.extract_lane 0 (local.get $w)))
    (i32x4.replace_lane 2 (i32x4.extract_lane 1 (local.get $v)))
    (i32x4.replace_lane 3 (i32x4.extract_lane 1 (local.get $w))))

  (func (export "rebuilt_wider") (param $v v128) (result v128)
    (i32x4.splat (i16x8.extract_lane_s 4 (local.get $v)))
    (i32x4.replace_lane 1 (i16x8.extract_lane_s 5 (local.get $v)))
    (i32x4.replace_lane 2 (i16x8.extract_lane_s 6 (local.get $v)))
    (i32x4.replace_lane 3 (i16x8.extract_lane_s 7 (local.get $v))))

  (func (export "rebuilt_narrower") (param $v v128) (param $w v128) (result v128)
    (i16x8.splat (i32x4.extract_lane 0 (local.get $v)))
    (i16x8.replace_lane 1 (i32x4.extract_lane 1 (local.get $v)))
    (i16x8.replace_lane 2 (i32x4.extract_lane 2 (local.get $v)))
    (i16x8.replace_lane 3 (i32x4.extract_lane 3 (local.get $v)))
    (i16x8.replace_lane 4 (i32x4.extract_lane 0 (local.get $w)))
    (i16x8.replace_lane 5 (i32x4.extract_lane 1 (local.get $w)))
    (i16x8.replace_lane 6 (i32x4.extract_lane 2 (local.get $w)))
    (i16x8.replace_lane 7 (i32x4.extract_lane 3 (local.get $w))))

  (func (export "near_padding_is_read") (param $v v128) (result v128) (local $a v128)
    (local.set $a (i8x16.shuffle 8 9 10 11 12 13 14 15 0 0 0 0 0 0 0 0 (local.get $v) (local.get $v)))
    (v128.xor (i16x8.extend_low_i8x16_u (local.get $a)) (local.get $a)))

  (func (export "near_shifts_differ") (param $v v128) (result v128)
    (i32x4.shr_s
      (i32x4.shl (i8x16.shuffle 0 1 0 1 2 3 0 1 4 5 0 1 6 7 0 1 (local.get $v) (local.get $v)) (i32.const 15))
      (i32.const 16)))

  (func (export "near_not_against_zero") (param $v v128) (result v128)
    (i8x16.shuffle 16 17 2 3 18 19 6 7 20 21 10 11 22 23 14 15 (v128.const i32x4 0 0 65536 0) (local.get $v)))

  ;; Two low lanes of each of four vectors, as conversions from f64 leave them.
  (func (export "bytes_of_four_halves") (param $out i32) (param $a v128) (param $b v128) (param $c v128) (param $d v128)
    (v128.store64_lane 0 (local.get $out)
      (i8x16.shuffle 0 1 2 3 16 17 18 19 0 0 0 0 0 0 0 0
        (i8x16.shuffle 0 4 16 20 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $a) (local.get $b))
        (i8x16.shuffle 0 4 16 20 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $c) (local.get $d))))))
