;; Constants that leave a loop, and loops that do several trips at once.
;; fires: hoist, widen-loop
(module
  (memory 1 1)

  (func (export "constants") (param $out i32) (param $p i32) (param $n i32)
    (loop $next
      (v128.store (local.get $out)
        (v128.xor
          (i32x4.mul (i32x4.add (v128.load (local.get $p)) (v128.const i32x4 3 3 3 3)) (v128.const i32x4 77 77 77 77))
          (v128.const i32x4 5 5 5 5)))
      (local.set $p (i32.add (local.get $p) (i32.const 16)))
      (local.set $out (i32.add (local.get $out) (i32.const 16)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  (func (export "splat") (param $out i32) (param $p i32) (param $n i32) (param $s i32)
    (loop $next
      (v128.store (local.get $out) (i16x8.mul (v128.load (local.get $p)) (i16x8.splat (local.get $s))))
      (local.set $p (i32.add (local.get $p) (i32.const 16)))
      (local.set $out (i32.add (local.get $out) (i32.const 16)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  (func (export "irregular_shuffle") (param $out i32) (param $p i32) (param $n i32) (local $a v128)
    (loop $next
      (local.set $a (v128.load (local.get $p)))
      (v128.store (local.get $out) (i8x16.shuffle 2 1 0 5 4 3 8 7 6 11 10 9 14 13 12 15 (local.get $a) (local.get $a)))
      (local.set $p (i32.add (local.get $p) (i32.const 16)))
      (local.set $out (i32.add (local.get $out) (i32.const 16)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  (func (export "nested") (param $n i32) (param $v v128) (result v128) (local $i i32)
    (loop $rows
      (local.set $i (i32.const 3))
      (loop $columns
        (local.set $v (i32x4.mul (local.get $v) (v128.const i32x4 77 77 77 77)))
        (br_if $columns (local.tee $i (i32.sub (local.get $i) (i32.const 1)))))
      (br_if $rows (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.get $v))

  (func (export "quarter_full") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (loop $next
      (v128.store32_lane 0 (local.get $out)
        (i8x16.avgr_u (v128.load32_zero (local.get $p)) (v128.load32_zero (local.get $q))))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (local.set $q (i32.add (local.get $q) (i32.const 4)))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  (func (export "sum_of_bytes") (param $p i32) (param $n i32) (result i32) (local $a v128) (local $t v128)
    (loop $next
      (local.set $a
        (i32x4.add
          (local.get $a) (i32x4.extend_low_i16x8_u (i16x8.extend_low_i8x16_u (v128.load32_zero (local.get $p))))))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.set $t
      (i32x4.add (local.get $a) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 2 3 0 1 2 3 (local.get $a) (local.get $a))))
    (local.set $t
      (i32x4.add (local.get $t) (i8x16.shuffle 4 5 6 7 0 1 2 3 0 1 2 3 0 1 2 3 (local.get $t) (local.get $t))))
    (i32x4.extract_lane 0 (local.get $t)))

  (func (export "end_pointer") (param $p i32) (param $n i32) (local $i i32)
    (local.set $i (i32.add (local.get $p) (i32.shl (i32.add (local.get $n) (i32.const 1)) (i32.const 2))))
    (loop $next
      (v128.store32_lane 0 (local.get $p) (i8x16.abs (v128.load32_zero (local.get $p))))
      (br_if $next (i32.ne (local.tee $p (i32.add (local.get $p) (i32.const 4))) (local.get $i)))))

  (func (export "backwards") (param $out i32) (param $p i32) (param $n i32)
    (loop $next
      (v128.store32_lane 0 (local.get $out) (i8x16.abs (v128.load32_zero (local.get $p))))
      (local.set $p (i32.add (local.get $p) (i32.const -4)))
      (local.set $out (i32.add (local.get $out) (i32.const -4)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  (func (export "near_splat_changes") (param $n i32) (param $v v128) (result v128)
    (loop $next
      (local.set $v (i32x4.mul (local.get $v) (i32x4.splat (local.get $n))))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.get $v))

  (func (export "near_reads_what_it_wrote") (param $p i32) (param $n i32) (param $v v128)
    (loop $next
      (v128.store32_lane offset=4 0 (local.get $p) (i8x16.add (v128.load32_zero (local.get $p)) (local.get $v)))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  (func (export "near_step_from_data") (param $out i32) (param $p i32) (param $n i32) (local $a v128)
    (loop $next
      (local.set $a (v128.load32_zero (local.get $p)))
      (v128.store32_lane 0 (local.get $out) (i8x16.abs (local.get $a)))
      (local.set $p (i32.add (local.get $p) (i8x16.extract_lane_u 0 (local.get $a))))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  ;; Only the counting can be saved. Accesses keep their order, so they may overlap and trap as before.
  (func (export "unrolled_in_order") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (loop $next
      (v128.store (local.get $out) (i32x4.add (v128.load (local.get $p)) (v128.load (local.get $q))))
      (local.set $out (i32.add (local.get $out) (i32.const 16)))
      (local.set $p (i32.add (local.get $p) (i32.const 16)))
      (local.set $q (i32.add (local.get $q) (i32.const 16)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  ;; Its lanes are chosen afresh, and half as wide.
  (func (export "compares_in_wide_lanes") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (local $a v128) (local $limit v128)
    (loop $next
      (local.set $a (v128.load (local.get $p)))
      (local.set $limit (i32x4.splat (i32.and (local.get $q) (i32.const 255))))
      (v128.store (local.get $out)
        (v128.and
          (local.get $a)
          (i8x16.shuffle 0 1 4 5 8 9 12 13 16 17 20 21 24 25 28 29
            (i32x4.gt_s (i32x4.extend_low_i16x8_s (local.get $a)) (local.get $limit))
            (i32x4.gt_s (i32x4.extend_high_i16x8_s (local.get $a)) (local.get $limit)))))
      (local.set $out (i32.add (local.get $out) (i32.const 16)))
      (local.set $p (i32.add (local.get $p) (i32.const 16)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  (func (export "near_limit_needs_wide_lanes") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (local $a v128) (local $limit v128)
    (loop $next
      (local.set $a (v128.load (local.get $p)))
      (local.set $limit (i32x4.splat (i32.and (local.get $q) (i32.const 0xffff))))
      (v128.store (local.get $out)
        (v128.and
          (local.get $a)
          (i8x16.shuffle 0 1 4 5 8 9 12 13 16 17 20 21 24 25 28 29
            (i32x4.gt_s (i32x4.extend_low_i16x8_s (local.get $a)) (local.get $limit))
            (i32x4.gt_s (i32x4.extend_high_i16x8_s (local.get $a)) (local.get $limit)))))
      (local.set $out (i32.add (local.get $out) (i32.const 16)))
      (local.set $p (i32.add (local.get $p) (i32.const 16)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  ;; The copy does the last iterations too, and sets both.
  (func (export "sum_with_two_names") (param $out i32) (param $p i32) (param $q i32) (param $n i32) (result v128)
    (local $sum v128) (local $last v128)
    (loop $next
      (local.set $sum
        (local.tee $last
          (i32x4.add (local.get $sum) (i32x4.extend_low_i16x8_u (i16x8.extend_low_i8x16_u (v128.load32_zero (local.get $p)))))))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.get $last))

  (func (export "near_other_name_is_behind") (param $out i32) (param $p i32) (param $q i32) (param $n i32) (result v128)
    (local $sum v128) (local $last v128)
    (loop $next
      (local.set $sum
        (local.tee $last
          (i32x4.add (local.get $sum) (i32x4.extend_low_i16x8_u (i16x8.extend_low_i8x16_u (v128.load32_zero (local.get $p)))))))
      (local.set $sum (i32x4.add (local.get $sum) (v128.const i32x4 1 2 3 4)))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.get $last)))
