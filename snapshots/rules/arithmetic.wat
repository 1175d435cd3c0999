;; Identities, and operations that x64 lacks where the facts allow a cheap one.
;; fires: fold-constant, drop-operation, combine-constants, combine-shifts, shorten-recurrence, multiply-by-shifting
;; fires: narrow-product, split-product, logical-shift, byte-shift, signed-pairs, signed-conversion
;; fires: signed-truncation, truncation-by-bias, pseudo-extreme, repack, cancel
(module
  (func (export "constants") (result v128)
    (i32x4.mul (v128.const i32x4 1 2 3 4) (v128.const i32x4 5 5 5 5)))

  (func (export "add_zero") (param $v v128) (result v128)
    (i16x8.add (local.get $v) (v128.const i64x2 0 0)))

  (func (export "and_of_known_bits") (param $v v128) (result v128)
    (v128.and (i16x8.shr_u (local.get $v) (i32.const 8)) (v128.const i16x8 255 255 255 255 255 255 255 255)))

  (func (export "two_additions") (param $v v128) (result v128)
    (i32x4.add (i32x4.add (local.get $v) (v128.const i32x4 3 3 3 3)) (v128.const i32x4 4 4 4 4)))

  (func (export "two_shifts") (param $v v128) (result v128)
    (i16x8.shr_u (i16x8.shr_u (local.get $v) (i32.const 3)) (i32.const 4)))

  (func (export "recurrence") (param $n i32) (param $v v128) (result v128) (local $a v128) (local $b v128)
    (loop $next
      (local.set $b (i32x4.mul (local.get $v) (i32x4.splat (local.get $n))))
      (local.set $a (i32x4.add (i32x4.add (local.get $a) (local.get $b)) (i32x4.shr_u (local.get $b) (i32.const 3))))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.get $a))

  (func (export "times_eight") (param $v v128) (result v128)
    (i64x2.mul (local.get $v) (v128.const i64x2 8 8)))

  (func (export "product_of_extends_s16") (param $v v128) (param $w v128) (result v128)
    (i32x4.mul (i32x4.extend_low_i16x8_s (local.get $v)) (i32x4.extend_low_i16x8_s (local.get $w))))

  (func (export "product_of_extends_u32") (param $v v128) (param $w v128) (result v128)
    (i64x2.mul (i64x2.extend_high_i32x4_u (local.get $v)) (i64x2.extend_high_i32x4_u (local.get $w))))

  (func (export "product_of_low_words") (param $v v128) (param $w v128) (result v128)
    (i64x2.mul
      (v128.and (local.get $v) (v128.const i64x2 0xffffffff 0xffffffff)) (i64x2.shr_u (local.get $w) (i32.const 32))))

  (func (export "low_half_of_product") (param $v v128) (param $w v128) (result i32)
    (i32x4.extract_lane 2 (i64x2.mul (local.get $v) (local.get $w))))

  (func (export "product_with_a_constant") (param $v v128) (result v128)
    (i16x8.extmul_high_i8x16_u (local.get $v) (v128.const i32x4 0x4d4d4d4d 0x4d4d4d4d 0x4d4d4d4d 0x4d4d4d4d)))

  (func (export "shift_of_a_positive") (param $v v128) (result v128)
    (i64x2.shr_s (v128.and (local.get $v) (v128.const i64x2 0xffffffffff 0xffffffffff)) (i32.const 5)))

  (func (export "nibbles") (param $v v128) (result v128)
    (v128.and
      (i8x16.shr_u (local.get $v) (i32.const 4)) (v128.const i32x4 0x07070707 0x07070707 0x07070707 0x07070707)))

  (func (export "bytes_doubled") (param $v v128) (result v128)
    (i8x16.shl (local.get $v) (i32.const 1)))

  (func (export "pairs_of_positives") (param $v v128) (result v128)
    (i32x4.extadd_pairwise_i16x8_u (i16x8.shr_u (local.get $v) (i32.const 1))))

  (func (export "convert_positive") (param $v v128) (result v128)
    (f32x4.convert_i32x4_u (i32x4.shr_u (local.get $v) (i32.const 8))))

  (func (export "truncate_below_a_limit") (param $v v128) (result v128)
    (i32x4.min_u (i32x4.trunc_sat_f32x4_u (local.get $v)) (v128.const i32x4 255 255 255 255)))

  (func (export "truncate_clamped") (param $v v128) (result v128)
    (i32x4.trunc_sat_f32x4_u
      (f32x4.pmin (v128.const f32x4 255 255 255 255) (f32x4.pmax (v128.const i64x2 0 0) (local.get $v)))))

  (func (export "truncate_small") (param $v v128) (result v128)
    (i32x4.trunc_sat_f32x4_s
      (f32x4.mul
        (f32x4.convert_i32x4_s (i32x4.shr_s (local.get $v) (i32.const 16))) (v128.const f32x4 0.75 0.75 0.75 0.75))))

  (func (export "truncate_rounded") (param $v v128) (result v128)
    (i32x4.trunc_sat_f32x4_s
      (f32x4.nearest
        (f32x4.mul
          (f32x4.convert_i32x4_s (i32x4.shr_s (local.get $v) (i32.const 16)))
          (v128.const f32x4 0.75 0.75 0.75 0.75)))))

  (func (export "minimum_of_numbers") (param $v v128) (result v128)
    (f32x4.min (f32x4.convert_i32x4_s (local.get $v)) (v128.const f32x4 6 6 6 6)))

  (func (export "lanes_wider_than_needed") (param $v v128) (param $w v128) (result v128)
    (i8x16.narrow_i16x8_u
      (v128.and
        (i16x8.add (i16x8.extend_low_i8x16_u (local.get $v)) (i16x8.extend_low_i8x16_u (local.get $w)))
        (v128.const i16x8 255 255 255 255 255 255 255 255))
      (v128.and
        (i16x8.add (i16x8.extend_high_i8x16_u (local.get $v)) (i16x8.extend_high_i8x16_u (local.get $w)))
        (v128.const i16x8 255 255 255 255 255 255 255 255))))

  (func (export "rotate_32_by_16") (param $v v128) (result v128)
    (v128.or (i32x4.shl (local.get $v) (i32.const 16)) (i32x4.shr_u (local.get $v) (i32.const 16))))

  (func (export "rotate_64_by_32") (param $v v128) (result v128)
    (v128.or (i64x2.shl (local.get $v) (i32.const 32)) (i64x2.shr_u (local.get $v) (i32.const 32))))

  (func (export "added_and_subtracted") (param $v v128) (param $w v128) (result v128)
    (i16x8.sub (i16x8.add (local.get $w) (local.get $v)) (local.get $w)))

  (func (export "excess") (param $v v128) (param $w v128) (result v128)
    (i8x16.sub (i8x16.max_u (local.get $v) (local.get $w)) (local.get $w)))

  (func (export "negation_added") (param $v v128) (param $w v128) (result v128)
    (i32x4.add (i32x4.neg (local.get $v)) (local.get $w)))

  (func (export "near_subtracted_in_other_lanes") (param $v v128) (param $w v128) (result v128)
    (i8x16.sub (i16x8.add (local.get $w) (local.get $v)) (local.get $w)))

  (func (export "near_signed_excess") (param $v v128) (param $w v128) (result v128)
    (i8x16.sub (i8x16.max_s (local.get $v) (local.get $w)) (local.get $w)))

  (func (export "near_float_minus_itself") (param $v v128) (result v128)
    (f32x4.eq (f32x4.sub (local.get $v) (local.get $v)) (v128.const i64x2 0 0)))

  (func (export "near_rotate_by_bits") (param $v v128) (result v128)
    (v128.or (i32x4.shl (local.get $v) (i32.const 7)) (i32x4.shr_u (local.get $v) (i32.const 25))))

  (func (export "near_mixed_extends") (param $v v128) (param $w v128) (result v128)
    (i32x4.mul (i32x4.extend_low_i16x8_s (local.get $v)) (i32x4.extend_low_i16x8_u (local.get $w))))

  (func (export "near_33_bit_factor") (param $v v128) (param $w v128) (result v128)
    (i64x2.mul (i64x2.shr_u (local.get $v) (i32.const 31)) (i64x2.shr_u (local.get $w) (i32.const 32))))

  (func (export "near_top_bit_may_be_set") (param $v v128) (result v128)
    (f32x4.convert_i32x4_u (i32x4.shl (local.get $v) (i32.const 1))))

  (func (export "near_spill_is_read") (param $v v128) (result v128)
    (v128.and
      (i8x16.shr_s (local.get $v) (i32.const 4)) (v128.const i32x4 0x1f1f1f1f 0x1f1f1f1f 0x1f1f1f1f 0x1f1f1f1f)))

  (func (export "near_may_be_nan") (param $v v128) (result v128)
    (f32x4.min (local.get $v) (v128.const f32x4 6 6 6 6)))

  (func (export "near_zeros_may_tie") (param $v v128) (result v128)
    (f32x4.min (f32x4.convert_i32x4_s (local.get $v)) (v128.const f32x4 -0 -0 -0 -0)))

  (func (export "rounded_small_numbers") (param $v v128) (param $n i32) (result v128)
    (loop $next
      (local.set $v
        (i32x4.trunc_sat_f32x4_s
          (f32x4.nearest
            (f32x4.mul (f32x4.convert_i32x4_s (i32x4.shr_s (local.get $v) (i32.const 12))) (v128.const f32x4 3.3 3.3 3.3 3.3)))))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.get $v))

  (func (export "near_too_large_for_a_bias") (param $v v128) (result v128)
    (i32x4.trunc_sat_f32x4_s (f32x4.convert_i32x4_s (i32x4.shr_s (local.get $v) (i32.const 7))))))
