;; Masks that are converted, packed, tested and inverted.
;; fires: bitmask, any-or-all, test-directly, cheaper-comparison, invert-comparison, count-by-subtracting
;; fires: skip-mask-conversion, join-signs
(module
  (func (export "pack_four_compares") (param $v v128) (param $w v128) (param $x v128) (param $y v128) (result v128)
    (local $c v128) (local $d v128)
    (local.set $c (i32x4.gt_s (local.get $x) (local.get $y)))
    (local.set $d (i32x4.gt_s (local.get $y) (local.get $v)))
    (i8x16.shuffle 0 4 8 12 16 20 24 28 0 0 0 0 0 0 0 0
      (i32x4.gt_s (local.get $v) (local.get $w)) (i32x4.gt_s (local.get $w) (local.get $x)))
    (i8x16.replace_lane 8 (i32x4.extract_lane 0 (local.get $c)))
    (i8x16.replace_lane 9 (i32x4.extract_lane 1 (local.get $c)))
    (i8x16.replace_lane 10 (i32x4.extract_lane 2 (local.get $c)))
    (i8x16.replace_lane 11 (i32x4.extract_lane 3 (local.get $c)))
    (i8x16.replace_lane 12 (i32x4.extract_lane 0 (local.get $d)))
    (i8x16.replace_lane 13 (i32x4.extract_lane 1 (local.get $d)))
    (i8x16.replace_lane 14 (i32x4.extract_lane 2 (local.get $d)))
    (i8x16.replace_lane 15 (i32x4.extract_lane 3 (local.get $d)))
    (i8x16.shl (i32.const 7))
    (i8x16.shr_s (i32.const 7)))

  (func (export "pack_two_compares") (param $v v128) (param $w v128) (param $x v128) (param $y v128) (result v128)
    (i8x16.shr_s
      (i8x16.shl
        (i8x16.shuffle 0 2 4 6 8 10 12 14 16 18 20 22 24 26 28 30
          (i16x8.eq (local.get $v) (local.get $w)) (i16x8.eq (local.get $x) (local.get $y)))
        (i32.const 7))
      (i32.const 7)))

  (func (export "already_a_mask_8") (param $v v128) (param $w v128) (param $x v128) (param $y v128) (result v128)
    (i8x16.shr_s
      (i8x16.shl
        (v128.xor (i8x16.eq (local.get $v) (local.get $w)) (i8x16.lt_s (local.get $x) (local.get $y))) (i32.const 7))
      (i32.const 7)))

  (func (export "mask_after_a_join") (param $v v128) (param $w v128) (param $s i32) (result v128)
    (if (result v128)
      (local.get $s)
      (then (i16x8.eq (local.get $v) (local.get $w)))
      (else (i32x4.lt_s (local.get $v) (local.get $w))))
    (i16x8.shl (i32.const 15))
    (i16x8.shr_s (i32.const 15)))

  (func (export "mask_after_a_block") (param $v v128) (param $w v128) (param $s i32) (result v128) (local $m v128)
    (local.set $m (v128.const i64x2 -1 -1))
    (block $skip (br_if $skip (local.get $s)) (local.set $m (i8x16.eq (local.get $v) (local.get $w))))
    (i8x16.shr_s (i8x16.shl (local.get $m) (i32.const 7)) (i32.const 7)))

  (func (export "mask_around_a_loop") (param $n i32) (param $v v128) (param $w v128) (param $x v128) (result v128)
    (local $m v128)
    (loop $next
      (local.set $m (v128.or (local.get $m) (i32x4.eq (local.get $v) (local.get $w))))
      (local.set $v (i32x4.add (local.get $v) (local.get $x)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (i32x4.shr_s (i32x4.shl (local.get $m) (i32.const 31)) (i32.const 31)))

  (func (export "packed_and_widened") (param $v v128) (param $w v128) (result v128) (local $m v128)
    (local.set $m (i32x4.eq (local.get $v) (local.get $w)))
    (local.set $m
      (i8x16.shr_s
        (i8x16.shl (i8x16.shuffle 0 4 8 12 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $m) (local.get $m)) (i32.const 7))
        (i32.const 7)))
    (i32x4.shr_s
      (i32x4.shl (i8x16.shuffle 0 0 0 0 1 0 0 0 2 0 0 0 3 0 0 0 (local.get $m) (local.get $m)) (i32.const 31))
      (i32.const 31)))

  (func (export "or_ladder_8") (param $v v128) (param $w v128) (result i32) (local $m v128) (local $t v128)
    (local.set $m (i8x16.eq (local.get $v) (local.get $w)))
    (local.set $t
      (v128.or (local.get $m) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 0 0 0 0 0 0 0 (local.get $m) (local.get $m))))
    (local.set $t
      (v128.or (local.get $t) (i8x16.shuffle 4 5 6 7 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $t) (local.get $t))))
    (local.set $t
      (v128.or (local.get $t) (i8x16.shuffle 2 3 0 0 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $t) (local.get $t))))
    (local.set $t
      (v128.or (local.get $t) (i8x16.shuffle 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $t) (local.get $t))))
    (i32.and (i8x16.extract_lane_u 0 (local.get $t)) (i32.const 1)))

  (func (export "and_ladder_32") (param $v v128) (param $w v128) (result i32) (local $m v128) (local $t v128)
    (local.set $m (i32x4.eq (local.get $v) (local.get $w)))
    (local.set $t
      (v128.and (local.get $m) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 2 3 0 1 2 3 (local.get $m) (local.get $m))))
    (local.set $t
      (v128.and (local.get $t) (i8x16.shuffle 4 5 6 7 0 1 2 3 0 1 2 3 0 1 2 3 (local.get $t) (local.get $t))))
    (i32.and (i32x4.extract_lane 0 (local.get $t)) (i32.const 1)))

  (func (export "scalar_all") (param $v v128) (param $w v128) (result i32) (local $m v128)
    (local.set $m (i32x4.eq (local.get $v) (local.get $w)))
    (i32x4.extract_lane 0 (local.get $m))
    (i32.and (i32x4.extract_lane 1 (local.get $m)))
    (i32.and (i32x4.extract_lane 2 (local.get $m)))
    (i32.and (i32x4.extract_lane 3 (local.get $m)))
    (i32.and (i32.const 1)))

  (func (export "test_of_32_lanes") (param $v v128) (param $w v128) (param $x v128) (param $y v128) (result i32)
    (local $a v128) (local $b v128)
    (local.set $a (i8x16.eq (local.get $v) (local.get $w)))
    (local.set $b (i8x16.eq (local.get $x) (local.get $y)))
    (i32.and (i8x16.extract_lane_u 0 (local.get $a)) (i32.const 1))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 1 (local.get $a)) (i32.const 1)) (i32.const 1)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 2 (local.get $a)) (i32.const 1)) (i32.const 2)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 3 (local.get $a)) (i32.const 1)) (i32.const 3)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 4 (local.get $a)) (i32.const 1)) (i32.const 4)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 5 (local.get $a)) (i32.const 1)) (i32.const 5)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 6 (local.get $a)) (i32.const 1)) (i32.const 6)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 7 (local.get $a)) (i32.const 1)) (i32.const 7)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 8 (local.get $a)) (i32.const 1)) (i32.const 8)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 9 (local.get $a)) (i32.const 1)) (i32.const 9)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 10 (local.get $a)) (i32.const 1)) (i32.const 10)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 11 (local.get $a)) (i32.const 1)) (i32.const 11)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 12 (local.get $a)) (i32.const 1)) (i32.const 12)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 13 (local.get $a)) (i32.const 1)) (i32.const 13)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 14 (local.get $a)) (i32.const 1)) (i32.const 14)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 15 (local.get $a)) (i32.const 1)) (i32.const 15)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 0 (local.get $b)) (i32.const 1)) (i32.const 16)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 1 (local.get $b)) (i32.const 1)) (i32.const 17)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 2 (local.get $b)) (i32.const 1)) (i32.const 18)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 3 (local.get $b)) (i32.const 1)) (i32.const 19)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 4 (local.get $b)) (i32.const 1)) (i32.const 20)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 5 (local.get $b)) (i32.const 1)) (i32.const 21)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 6 (local.get $b)) (i32.const 1)) (i32.const 22)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 7 (local.get $b)) (i32.const 1)) (i32.const 23)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 8 (local.get $b)) (i32.const 1)) (i32.const 24)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 9 (local.get $b)) (i32.const 1)) (i32.const 25)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 10 (local.get $b)) (i32.const 1)) (i32.const 26)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 11 (local.get $b)) (i32.const 1)) (i32.const 27)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 12 (local.get $b)) (i32.const 1)) (i32.const 28)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 13 (local.get $b)) (i32.const 1)) (i32.const 29)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 14 (local.get $b)) (i32.const 1)) (i32.const 30)))
    (i32.or (i32.shl (i32.and (i8x16.extract_lane_u 15 (local.get $b)) (i32.const 1)) (i32.const 31)))
    (i32.eqz))

  (func (export "gathered_bits_32") (param $v v128) (param $w v128) (result i32) (local $m v128)
    (local.set $m (i32x4.lt_s (local.get $v) (local.get $w)))
    (i32.and (i32x4.extract_lane 0 (local.get $m)) (i32.const 1))
    (i32.or (i32.shl (i32.and (i32x4.extract_lane 1 (local.get $m)) (i32.const 1)) (i32.const 1)))
    (i32.or (i32.shl (i32.and (i32x4.extract_lane 2 (local.get $m)) (i32.const 1)) (i32.const 2)))
    (i32.or (i32.shl (i32.and (i32x4.extract_lane 3 (local.get $m)) (i32.const 1)) (i32.const 3))))

  (func (export "lowest_bit_by_subtraction") (param $v v128) (param $w v128) (result i32) (local $m v128)
    (local.set $m (i32x4.lt_s (local.get $v) (local.get $w)))
    (i32.sub
      (i32.shl (i32.and (i32x4.extract_lane 1 (local.get $m)) (i32.const 1)) (i32.const 1))
      (i32x4.extract_lane 0 (local.get $m)))
    (i32.or (i32.shl (i32.and (i32x4.extract_lane 2 (local.get $m)) (i32.const 1)) (i32.const 2)))
    (i32.or (i32.shl (i32x4.extract_lane 3 (local.get $m)) (i32.const 3)))
    (i32.and (i32.const 15)))

  (func (export "gathered_signs") (param $v v128) (result i32)
    (i32.shl (i32.shr_u (i32x4.extract_lane 0 (local.get $v)) (i32.const 31)) (i32.const 0))
    (i32.or (i32.shl (i32.shr_u (i32x4.extract_lane 1 (local.get $v)) (i32.const 31)) (i32.const 1)))
    (i32.or (i32.shl (i32.shr_u (i32x4.extract_lane 2 (local.get $v)) (i32.const 31)) (i32.const 2)))
    (i32.or (i32.shl (i32.shr_u (i32x4.extract_lane 3 (local.get $v)) (i32.const 31)) (i32.const 3))))

  (func (export "sign_before_bitmask_8") (param $v v128) (result i32)
    (i8x16.bitmask (i8x16.lt_s (local.get $v) (v128.const i64x2 0 0))))

  (func (export "nonzero_before_all_16") (param $v v128) (result i32)
    (i16x8.all_true (i16x8.ne (v128.const i64x2 0 0) (local.get $v))))

  (func (export "any_zero") (param $v v128) (result i32)
    (v128.any_true (i32x4.eq (local.get $v) (v128.const i64x2 0 0))))

  (func (export "not_le_s") (param $v v128) (param $w v128) (result v128)
    (v128.not (i16x8.le_s (local.get $v) (local.get $w))))

  (func (export "not_eq") (param $v v128) (param $w v128) (result v128)
    (v128.not (f32x4.eq (local.get $v) (local.get $w))))

  (func (export "and_unequal") (param $v v128) (param $w v128) (param $x v128) (result v128)
    (v128.and (local.get $x) (i32x4.ne (local.get $v) (local.get $w))))

  (func (export "below_a_constant") (param $v v128) (result v128)
    (i8x16.lt_u (local.get $v) (v128.const i32x4 0x1a1a1a1a 0x1a1a1a1a 0x1a1a1a1a 0x1a1a1a1a)))

  (func (export "top_bits_clear") (param $v v128) (param $w v128) (result v128)
    (i32x4.gt_u (i32x4.shr_u (local.get $v) (i32.const 1)) (i32x4.shr_u (local.get $w) (i32.const 8))))

  (func (export "count_matches") (param $v v128) (param $w v128) (param $x v128) (result v128)
    (i32x4.add (local.get $x) (v128.and (i32x4.eq (local.get $v) (local.get $w)) (v128.const i32x4 1 1 1 1))))

  (func (export "near_join_with_no_mask") (param $v v128) (param $w v128) (param $s i32) (result v128)
    (if (result v128) (local.get $s) (then (i16x8.eq (local.get $v) (local.get $w))) (else (local.get $v)))
    (i16x8.shl (i32.const 15))
    (i16x8.shr_s (i32.const 15)))

  (func (export "near_loop_spoils_the_mask") (param $n i32) (param $v v128) (param $w v128) (param $x v128)
    (result v128) (local $a v128) (local $m v128)
    (local.set $m (i32x4.eq (local.get $v) (local.get $w)))
    (loop $next
      (local.set $a (i32x4.shr_s (i32x4.shl (local.get $m) (i32.const 31)) (i32.const 31)))
      (local.set $m (i32x4.add (local.get $m) (local.get $x)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.get $a))

  (func (export "near_unaligned_shuffle") (param $v v128) (param $w v128) (result v128) (local $m v128)
    (local.set $m (i32x4.eq (local.get $v) (local.get $w)))
    (i32x4.shr_s
      (i32x4.shl (i8x16.shuffle 3 4 5 6 7 8 9 10 11 12 13 14 15 0 0 0 (local.get $m) (local.get $m)) (i32.const 31))
      (i32.const 31)))

  (func (export "near_lane_left_out") (param $v v128) (param $w v128) (result i32) (local $m v128)
    (local.set $m (i32x4.eq (local.get $v) (local.get $w)))
    (i32x4.extract_lane 0 (local.get $m))
    (i32.or (i32x4.extract_lane 1 (local.get $m)))
    (i32.or (i32x4.extract_lane 2 (local.get $m))))

  (func (export "near_bits_out_of_order") (param $v v128) (param $w v128) (result i32) (local $m v128)
    (local.set $m (i32x4.eq (local.get $v) (local.get $w)))
    (i32.and (i32x4.extract_lane 0 (local.get $m)) (i32.const 1))
    (i32.or (i32.and (i32x4.extract_lane 1 (local.get $m)) (i32.const 4)))
    (i32.or (i32.and (i32x4.extract_lane 2 (local.get $m)) (i32.const 2)))
    (i32.or (i32.and (i32x4.extract_lane 3 (local.get $m)) (i32.const 8))))

  (func (export "near_below_zero") (param $v v128) (result v128)
    (i8x16.lt_u (local.get $v) (v128.const i64x2 0 0)))

  (func (export "near_not_of_float_order") (param $v v128) (param $w v128) (result v128)
    (v128.not (f32x4.lt (local.get $v) (local.get $w))))

  (func (export "either_negative") (param $v v128) (param $w v128) (result v128)
    (v128.or
      (i8x16.lt_s (local.get $v) (v128.const i64x2 0 0))
      (i8x16.lt_s (local.get $w) (v128.const i64x2 0 0))))

  (func (export "near_signs_of_other_lanes") (param $v v128) (param $w v128) (result v128)
    (v128.or
      (i8x16.lt_s (local.get $v) (v128.const i64x2 0 0))
      (i16x8.lt_s (local.get $w) (v128.const i64x2 0 0)))))
