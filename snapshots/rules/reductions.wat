;; Ladders, trees of scalars, and sums of narrow terms.
;; fires: ladder, refill-mask, pair-up-sum, add-before-widening, fold-narrow
(module
  (memory 1 1)

  (func (export "add_i8") (param $v v128) (result i32) (local $t v128)
    (local.set $t
      (i8x16.add (local.get $v) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 0 0 0 0 0 0 0 (local.get $v) (local.get $v))))
    (local.set $t
      (i8x16.add (local.get $t) (i8x16.shuffle 4 5 6 7 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $t) (local.get $t))))
    (local.set $t
      (i8x16.add (local.get $t) (i8x16.shuffle 2 3 0 0 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $t) (local.get $t))))
    (local.set $t
      (i8x16.add (local.get $t) (i8x16.shuffle 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $t) (local.get $t))))
    (i8x16.extract_lane_u 0 (local.get $t)))

  (func (export "min_u_i8") (param $v v128) (result i32) (local $t v128)
    (local.set $t
      (i8x16.min_u (local.get $v) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 0 0 0 0 0 0 0 (local.get $v) (local.get $v))))
    (local.set $t
      (i8x16.min_u (local.get $t) (i8x16.shuffle 4 5 6 7 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $t) (local.get $t))))
    (local.set $t
      (i8x16.min_u (local.get $t) (i8x16.shuffle 2 3 0 0 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $t) (local.get $t))))
    (local.set $t
      (i8x16.min_u (local.get $t) (i8x16.shuffle 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $t) (local.get $t))))
    (i8x16.extract_lane_u 0 (local.get $t)))

  (func (export "max_s_i16") (param $v v128) (result i32) (local $t v128)
    (local.set $t
      (i16x8.max_s (local.get $v) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 0 1 0 1 0 1 (local.get $v) (local.get $v))))
    (local.set $t
      (i16x8.max_s (local.get $t) (i8x16.shuffle 4 5 6 7 0 1 0 1 0 1 0 1 0 1 0 1 (local.get $t) (local.get $t))))
    (local.set $t
      (i16x8.max_s (local.get $t) (i8x16.shuffle 2 3 0 1 0 1 0 1 0 1 0 1 0 1 0 1 (local.get $t) (local.get $t))))
    (i16x8.extract_lane_u 0 (local.get $t)))

  (func (export "add_i32") (param $v v128) (result i32) (local $t v128)
    (local.set $t
      (i32x4.add (local.get $v) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 2 3 0 1 2 3 (local.get $v) (local.get $v))))
    (local.set $t
      (i32x4.add (local.get $t) (i8x16.shuffle 4 5 6 7 0 1 2 3 0 1 2 3 0 1 2 3 (local.get $t) (local.get $t))))
    (i32x4.extract_lane 0 (local.get $t)))

  (func (export "mul_i32") (param $v v128) (result i32) (local $t v128)
    (local.set $t
      (i32x4.mul (local.get $v) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 2 3 0 1 2 3 (local.get $v) (local.get $v))))
    (local.set $t
      (i32x4.mul (local.get $t) (i8x16.shuffle 4 5 6 7 0 1 2 3 0 1 2 3 0 1 2 3 (local.get $t) (local.get $t))))
    (i32x4.extract_lane 0 (local.get $t)))

  (func (export "xor_i64") (param $v v128) (result i64) (local $t v128)
    (local.set $t
      (v128.xor (local.get $v) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 2 3 4 5 6 7 (local.get $v) (local.get $v))))
    (i64x2.extract_lane 0 (local.get $t)))

  (func (export "small_steps_first") (param $v v128) (result i32) (local $t v128)
    (local.set $t
      (i16x8.min_s (i8x16.shuffle 2 3 0 1 6 7 0 1 10 11 0 1 14 15 0 1 (local.get $v) (local.get $v)) (local.get $v)))
    (local.set $t
      (i16x8.min_s (i8x16.shuffle 4 5 0 1 0 1 0 1 12 13 0 1 0 1 0 1 (local.get $t) (local.get $t)) (local.get $t)))
    (local.set $t
      (i16x8.min_s (i8x16.shuffle 8 9 0 1 0 1 0 1 0 1 0 1 0 1 0 1 (local.get $t) (local.get $t)) (local.get $t)))
    (i16x8.extract_lane_s 0 (local.get $t)))

  (func (export "other_padding") (param $v v128) (result i32) (local $t v128)
    (local.set $t
      (v128.or
        (local.get $v) (i8x16.shuffle 8 9 10 11 12 13 14 15 10 11 10 11 10 11 10 11 (local.get $v) (local.get $v))))
    (local.set $t
      (v128.or
        (local.get $t) (i8x16.shuffle 4 5 6 7 10 11 10 11 10 11 10 11 10 11 10 11 (local.get $t) (local.get $t))))
    (local.set $t
      (v128.or
        (local.get $t) (i8x16.shuffle 2 3 10 11 10 11 10 11 10 11 10 11 10 11 10 11 (local.get $t) (local.get $t))))
    (i16x8.extract_lane_u 0 (local.get $t)))

  (func (export "butterfly_to_last_lane") (param $v v128) (result i32) (local $t v128)
    (local.set $t
      (i16x8.max_u (local.get $v) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 2 3 4 5 6 7 (local.get $v) (local.get $v))))
    (local.set $t
      (i16x8.max_u (local.get $t) (i8x16.shuffle 4 5 6 7 0 1 2 3 12 13 14 15 8 9 10 11 (local.get $t) (local.get $t))))
    (local.set $t
      (i16x8.max_u (local.get $t) (i8x16.shuffle 2 3 0 1 6 7 4 5 10 11 8 9 14 15 12 13 (local.get $t) (local.get $t))))
    (i16x8.extract_lane_u 7 (local.get $t)))

  (func (export "ladder_to_a_store") (param $out i32) (param $v v128) (local $t v128)
    (local.set $t
      (i16x8.add (local.get $v) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 0 1 0 1 0 1 (local.get $v) (local.get $v))))
    (local.set $t
      (i16x8.add (local.get $t) (i8x16.shuffle 4 5 6 7 0 1 0 1 0 1 0 1 0 1 0 1 (local.get $t) (local.get $t))))
    (local.set $t
      (i16x8.add (local.get $t) (i8x16.shuffle 2 3 0 1 0 1 0 1 0 1 0 1 0 1 0 1 (local.get $t) (local.get $t))))
    (v128.store16_lane 0 (local.get $out) (local.get $t)))

  (func (export "ladder_after_a_loop") (param $p i32) (param $n i32) (result i32) (local $a v128) (local $t v128)
    (loop $next
      (local.set $a (i16x8.max_u (local.get $a) (v128.load (local.get $p))))
      (local.set $p (i32.add (local.get $p) (i32.const 16)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.set $t
      (i16x8.max_u (local.get $a) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 0 1 0 1 0 1 (local.get $a) (local.get $a))))
    (local.set $t
      (i16x8.max_u (local.get $t) (i8x16.shuffle 4 5 6 7 0 1 0 1 0 1 0 1 0 1 0 1 (local.get $t) (local.get $t))))
    (local.set $t
      (i16x8.max_u (local.get $t) (i8x16.shuffle 2 3 0 1 0 1 0 1 0 1 0 1 0 1 0 1 (local.get $t) (local.get $t))))
    (i16x8.extract_lane_u 0 (local.get $t)))

  (func (export "scalar_tree") (param $v v128) (result i32)
    (i32.add
      (i32.add (i32x4.extract_lane 0 (local.get $v)) (i32x4.extract_lane 1 (local.get $v)))
      (i32.add (i32x4.extract_lane 2 (local.get $v)) (i32x4.extract_lane 3 (local.get $v)))))

  (func (export "scalar_chain_with_total") (param $v v128) (param $s i32) (result i32)
    (local.get $s)
    (i32.add (i32x4.extract_lane 2 (local.get $v)))
    (i32.add (i32x4.extract_lane 0 (local.get $v)))
    (i32.add (i32x4.extract_lane 3 (local.get $v)))
    (i32.add (i32x4.extract_lane 1 (local.get $v))))

  (func (export "scalar_xor_of_halves") (param $v v128) (result i32)
    (i32.xor
      (i32.xor
        (i32.xor (i16x8.extract_lane_u 0 (local.get $v)) (i16x8.extract_lane_u 1 (local.get $v)))
        (i32.xor (i16x8.extract_lane_u 2 (local.get $v)) (i16x8.extract_lane_u 3 (local.get $v))))
      (i32.xor
        (i32.xor (i16x8.extract_lane_u 4 (local.get $v)) (i16x8.extract_lane_u 5 (local.get $v)))
        (i32.xor (i16x8.extract_lane_u 6 (local.get $v)) (i16x8.extract_lane_u 7 (local.get $v))))))

  (func (export "scalar_sum_of_bytes") (param $v v128) (result i32)
    (i8x16.extract_lane_u 0 (local.get $v))
    (i32.add (i8x16.extract_lane_u 1 (local.get $v)))
    (i32.add (i8x16.extract_lane_u 2 (local.get $v)))
    (i32.add (i8x16.extract_lane_u 3 (local.get $v)))
    (i32.add (i8x16.extract_lane_u 4 (local.get $v)))
    (i32.add (i8x16.extract_lane_u 5 (local.get $v)))
    (i32.add (i8x16.extract_lane_u 6 (local.get $v)))
    (i32.add (i8x16.extract_lane_u 7 (local.get $v)))
    (i32.add (i8x16.extract_lane_u 8 (local.get $v)))
    (i32.add (i8x16.extract_lane_u 9 (local.get $v)))
    (i32.add (i8x16.extract_lane_u 10 (local.get $v)))
    (i32.add (i8x16.extract_lane_u 11 (local.get $v)))
    (i32.add (i8x16.extract_lane_u 12 (local.get $v)))
    (i32.add (i8x16.extract_lane_u 13 (local.get $v)))
    (i32.add (i8x16.extract_lane_u 14 (local.get $v)))
    (i32.add (i8x16.extract_lane_u 15 (local.get $v))))

  (func (export "scalar_maximum") (param $v v128) (result i32) (local $i i32) (local $j i32)
    (local.set $i (i32x4.extract_lane 0 (local.get $v)))
    (local.set $i
      (select
        (local.get $i) (local.tee $j (i32x4.extract_lane 1 (local.get $v))) (i32.gt_s (local.get $i) (local.get $j))))
    (local.set $i
      (select
        (local.get $i) (local.tee $j (i32x4.extract_lane 2 (local.get $v))) (i32.gt_s (local.get $i) (local.get $j))))
    (local.set $i
      (select
        (local.get $i) (local.tee $j (i32x4.extract_lane 3 (local.get $v))) (i32.gt_s (local.get $i) (local.get $j))))
    (local.get $i))

  (func (export "total_of_extends") (param $v v128) (result i32) (local $a v128) (local $t v128)
    (local.set $a (i32x4.add (i32x4.extend_low_i16x8_s (local.get $v)) (i32x4.extend_high_i16x8_s (local.get $v))))
    (local.set $t
      (i32x4.add (local.get $a) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 2 3 0 1 2 3 (local.get $a) (local.get $a))))
    (local.set $t
      (i32x4.add (local.get $t) (i8x16.shuffle 4 5 6 7 0 1 2 3 0 1 2 3 0 1 2 3 (local.get $t) (local.get $t))))
    (i32x4.extract_lane 0 (local.get $t)))

  (func (export "total_in_a_loop") (param $p i32) (param $n i32) (param $w v128) (result i32)
    (local $a v128) (local $b v128) (local $t v128)
    (loop $next
      (local.set $b (v128.load (local.get $p)))
      (local.set $a
        (i32x4.add
          (i32x4.add (local.get $a) (i32x4.extmul_low_i16x8_s (local.get $b) (local.get $w)))
          (i32x4.extmul_high_i16x8_s (local.get $b) (local.get $w))))
      (local.set $p (i32.add (local.get $p) (i32.const 16)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.set $t
      (i32x4.add (local.get $a) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 2 3 0 1 2 3 (local.get $a) (local.get $a))))
    (local.set $t
      (i32x4.add (local.get $t) (i8x16.shuffle 4 5 6 7 0 1 2 3 0 1 2 3 0 1 2 3 (local.get $t) (local.get $t))))
    (i32x4.extract_lane 0 (local.get $t)))

  (func (export "even_plus_odd_u8") (param $v v128) (result v128)
    (i16x8.add
      (v128.and (local.get $v) (v128.const i16x8 255 255 255 255 255 255 255 255))
      (i16x8.shr_u (local.get $v) (i32.const 8))))

  (func (export "even_plus_odd_s16") (param $v v128) (result v128)
    (i32x4.add
      (i32x4.shr_s (local.get $v) (i32.const 16))
      (i32x4.shr_s (i32x4.shl (local.get $v) (i32.const 16)) (i32.const 16))))

  (func (export "even_plus_odd_products") (param $v v128) (param $w v128) (result v128)
    (i32x4.add
      (i32x4.extmul_low_i16x8_s
        (i8x16.shuffle 0 1 4 5 8 9 12 13 0 1 0 1 0 1 0 1 (local.get $v) (local.get $v))
        (i8x16.shuffle 0 1 4 5 8 9 12 13 0 1 0 1 0 1 0 1 (local.get $w) (local.get $w)))
      (i32x4.extmul_low_i16x8_s
        (i8x16.shuffle 2 3 6 7 10 11 14 15 0 1 0 1 0 1 0 1 (local.get $v) (local.get $v))
        (i8x16.shuffle 2 3 6 7 10 11 14 15 0 1 0 1 0 1 0 1 (local.get $w) (local.get $w)))))

  (func (export "dot_unzip_after") (param $v v128) (param $w v128) (result v128) (local $a v128) (local $b v128)
    (local.set $a (i32x4.extmul_low_i16x8_s (local.get $v) (local.get $w)))
    (local.set $b (i32x4.extmul_high_i16x8_s (local.get $v) (local.get $w)))
    (i32x4.add
      (i8x16.shuffle 0 1 2 3 8 9 10 11 16 17 18 19 24 25 26 27 (local.get $a) (local.get $b))
      (i8x16.shuffle 4 5 6 7 12 13 14 15 20 21 22 23 28 29 30 31 (local.get $a) (local.get $b))))

  (func (export "small_pairs") (param $v v128) (param $w v128) (result v128)
    (i32x4.add
      (i32x4.extadd_pairwise_i16x8_u (i16x8.shr_u (local.get $v) (i32.const 4)))
      (i32x4.extadd_pairwise_i16x8_u (i16x8.shr_u (local.get $w) (i32.const 4)))))

  (func (export "maximum_of_extends") (param $v v128) (param $w v128) (param $x v128) (result v128)
    (i32x4.max_s
      (i32x4.max_s (local.get $x) (i32x4.extend_low_i16x8_s (local.get $v)))
      (i32x4.max_s
        (i32x4.extend_high_i16x8_s (local.get $v))
        (i32x4.max_s (i32x4.extend_low_i16x8_s (local.get $w)) (i32x4.extend_high_i16x8_s (local.get $w))))))

  (func (export "float_ladder") (param $v v128) (result f32) (local $t v128)
    (local.set $t
      (f32x4.add (local.get $v) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 2 3 0 1 2 3 (local.get $v) (local.get $v))))
    (local.set $t
      (f32x4.add (local.get $t) (i8x16.shuffle 4 5 6 7 0 1 2 3 0 1 2 3 0 1 2 3 (local.get $t) (local.get $t))))
    (f32x4.extract_lane 0 (local.get $t)))

  (func (export "near_pairs_overflow") (param $v v128) (param $w v128) (result v128)
    (i32x4.add (i32x4.extadd_pairwise_i16x8_u (local.get $v)) (i32x4.extadd_pairwise_i16x8_u (local.get $w))))

  (func (export "near_lane_twice") (param $v v128) (result i32)
    (i32.add
      (i32.add (i32x4.extract_lane 0 (local.get $v)) (i32x4.extract_lane 1 (local.get $v)))
      (i32.add (i32x4.extract_lane 2 (local.get $v)) (i32x4.extract_lane 2 (local.get $v)))))

  (func (export "near_step_missing") (param $v v128) (result i32) (local $t v128)
    (local.set $t
      (i16x8.add (local.get $v) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 0 1 0 1 0 1 (local.get $v) (local.get $v))))
    (local.set $t
      (i16x8.add (local.get $t) (i8x16.shuffle 4 5 6 7 0 1 0 1 0 1 0 1 0 1 0 1 (local.get $t) (local.get $t))))
    (i16x8.extract_lane_u 0 (local.get $t)))

  (func (export "near_mixed_signs") (param $v v128) (result i32) (local $t v128)
    (local.set $t
      (i32x4.min_s (local.get $v) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 2 3 0 1 2 3 (local.get $v) (local.get $v))))
    (local.set $t
      (i32x4.min_u (local.get $t) (i8x16.shuffle 4 5 6 7 0 1 2 3 0 1 2 3 0 1 2 3 (local.get $t) (local.get $t))))
    (i32x4.extract_lane 0 (local.get $t)))

  (func (export "near_lanes_of_the_sum_are_read") (param $v v128) (result v128)
    (i32x4.add (i32x4.extend_low_i16x8_s (local.get $v)) (i32x4.extend_high_i16x8_s (local.get $v))))

  (func (export "near_unsigned_products") (param $v v128) (param $w v128) (result v128)
    (i32x4.add
      (i32x4.extmul_low_i16x8_u
        (i8x16.shuffle 0 1 4 5 8 9 12 13 0 1 0 1 0 1 0 1 (local.get $v) (local.get $v))
        (i8x16.shuffle 0 1 4 5 8 9 12 13 0 1 0 1 0 1 0 1 (local.get $w) (local.get $w)))
      (i32x4.extmul_low_i16x8_u
        (i8x16.shuffle 2 3 6 7 10 11 14 15 0 1 0 1 0 1 0 1 (local.get $v) (local.get $v))
        (i8x16.shuffle 2 3 6 7 10 11 14 15 0 1 0 1 0 1 0 1 (local.get $w) (local.get $w))))))
