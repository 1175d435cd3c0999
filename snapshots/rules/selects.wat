;; Selects that something simpler does, and selects over partly filled vectors.
;; fires: simplify-logic, select-to-extreme, select-to-abs, mask-the-difference, select-after-branches
;; fires: gather-into-zero, logic-to-abs
(module
  (memory 1 1)

  (func (export "zero_else") (param $v v128) (param $w v128) (param $x v128) (result v128)
    (v128.bitselect (local.get $x) (v128.const i64x2 0 0) (i32x4.lt_s (local.get $v) (local.get $w))))

  (func (export "zero_then") (param $v v128) (param $w v128) (param $x v128) (result v128)
    (v128.bitselect (v128.const i64x2 0 0) (local.get $x) (i32x4.lt_s (local.get $v) (local.get $w))))

  (func (export "ones_then") (param $v v128) (param $w v128) (param $x v128) (result v128)
    (v128.bitselect (v128.const i64x2 -1 -1) (local.get $x) (i32x4.lt_s (local.get $v) (local.get $w))))

  (func (export "by_inverse") (param $v v128) (param $w v128) (param $x v128) (result v128)
    (v128.bitselect (local.get $v) (local.get $w) (v128.not (local.get $x))))

  (func (export "extreme_i8_lt_u") (param $v v128) (param $w v128) (result v128)
    (v128.bitselect (local.get $v) (local.get $w) (i8x16.lt_u (local.get $v) (local.get $w))))

  (func (export "extreme_i16_ge_s_swapped") (param $v v128) (param $w v128) (result v128)
    (v128.bitselect (local.get $w) (local.get $v) (i16x8.ge_s (local.get $v) (local.get $w))))

  (func (export "extreme_f64_gt") (param $v v128) (param $w v128) (result v128)
    (v128.bitselect (local.get $v) (local.get $w) (f64x2.gt (local.get $v) (local.get $w))))

  (func (export "minimum_off_by_one") (param $v v128) (result v128)
    (v128.bitselect
      (local.get $v)
      (v128.const i32x4 255 255 255 255)
      (i32x4.lt_s (local.get $v) (v128.const i32x4 256 256 256 256))))

  (func (export "min_by_logic") (param $v v128) (param $w v128) (result v128) (local $m v128)
    (local.set $m (i32x4.lt_s (local.get $v) (local.get $w)))
    (v128.or (v128.and (local.get $v) (local.get $m)) (v128.andnot (local.get $w) (local.get $m))))

  (func (export "absolute_16") (param $v v128) (result v128)
    (v128.bitselect (i16x8.neg (local.get $v)) (local.get $v) (i16x8.lt_s (local.get $v) (v128.const i64x2 0 0))))

  (func (export "absolute_by_subtraction") (param $v v128) (result v128)
    (v128.bitselect
      (local.get $v)
      (i32x4.sub (v128.const i64x2 0 0) (local.get $v))
      (i32x4.gt_s (local.get $v) (v128.const i64x2 -1 -1))))

  (func (export "add_where") (param $v v128) (param $w v128) (param $x v128) (param $y v128) (result v128)
    (v128.bitselect
      (i32x4.add (local.get $x) (local.get $y)) (local.get $x) (i32x4.lt_s (local.get $v) (local.get $w))))

  (func (export "two_constants") (param $v v128) (param $w v128) (result v128)
    (v128.bitselect (v128.const i32x4 7 7 7 7) (v128.const i32x4 3 3 3 3) (i32x4.lt_s (local.get $v) (local.get $w))))

  (func (export "after_load32_zero") (param $p i32) (result v128)
    (v128.and (v128.load32_zero (local.get $p)) (v128.const i32x4 -1 0 0 0)))

  (func (export "after_load64_zero") (param $p i32) (result v128)
    (v128.bitselect (v128.load64_zero (local.get $p)) (v128.const i64x2 0 0) (v128.const i64x2 -1 0)))

  (func (export "after_gather_into_zero") (param $p i32) (param $q i32) (result v128)
    (v128.bitselect
      (v128.load32_lane 2 (local.get $q) (v128.load32_lane 0 (local.get $p) (v128.const i64x2 0 0)))
      (v128.const i64x2 0 0)
      (v128.const i32x4 -1 0 -1 0)))

  (func (export "gather_into_free_lanes") (param $p i32) (param $q i32) (param $v v128) (result v128)
    (v128.and
      (v128.load32_lane 2 (local.get $q) (v128.load32_lane 0 (local.get $p) (local.get $v)))
      (v128.const i32x4 -1 0 -1 0)))

  (func (export "gather_of_halves") (param $p i32) (param $q i32) (param $v v128) (result v128)
    (v128.and
      (v128.load16_lane 5 (local.get $q) (v128.load16_lane 2 (local.get $p) (local.get $v)))
      (v128.const i16x8 0 0 -1 0 0 -1 0 0)))

  (func (export "same_mask_twice") (param $v v128) (param $w v128) (param $x v128) (result v128) (local $m v128)
    (local.set $m (i32x4.lt_s (local.get $v) (local.get $w)))
    (v128.bitselect
      (v128.bitselect (local.get $x) (v128.const i64x2 0 0) (local.get $m)) (v128.const i64x2 0 0) (local.get $m)))

  (func (export "opposite_mask") (param $v v128) (param $w v128) (param $x v128) (result v128)
    (v128.bitselect
      (v128.const i64x2 0 0)
      (v128.bitselect (local.get $x) (v128.const i64x2 0 0) (i32x4.lt_s (local.get $v) (local.get $w)))
      (i32x4.ge_s (local.get $v) (local.get $w))))

  (func (export "disjoint_mask") (param $v v128) (param $w v128) (param $x v128) (result v128)
    (v128.bitselect
      (v128.const i64x2 0 0)
      (v128.bitselect (local.get $x) (v128.const i64x2 0 0) (local.get $v))
      (v128.and (local.get $w) (v128.not (local.get $v)))))

  (func (export "masked_load") (param $p i32) (param $v v128) (param $w v128) (result v128)
    (local $a v128) (local $m v128)
    (local.set $m (i32x4.lt_s (local.get $v) (local.get $w)))
    (local.set $a (v128.const i64x2 0 0))
    (block
      (br_if 0 (i32.eqz (i32.and (i32x4.extract_lane 0 (local.get $m)) (i32.const 1))))
      (local.set $a (v128.load32_lane 0 (local.get $p) (local.get $a))))
    (block
      (br_if 0 (i32.eqz (i32.and (i32x4.extract_lane 1 (local.get $m)) (i32.const 1))))
      (local.set $a (v128.load32_lane 1 (i32.add (local.get $p) (i32.const 4)) (local.get $a))))
    (block
      (br_if 0 (i32.eqz (i32.and (i32x4.extract_lane 2 (local.get $m)) (i32.const 1))))
      (local.set $a (v128.load32_lane 2 (i32.add (local.get $p) (i32.const 8)) (local.get $a))))
    (block
      (br_if 0 (i32.eqz (i32.and (i32x4.extract_lane 3 (local.get $m)) (i32.const 1))))
      (local.set $a (v128.load32_lane 3 (i32.add (local.get $p) (i32.const 12)) (local.get $a))))
    (v128.bitselect (local.get $a) (v128.const i64x2 0 0) (local.get $m)))

  (func (export "masked_load_by_bitmask") (param $p i32) (param $v v128) (param $w v128) (param $x v128) (result v128)
    (local $a v128) (local $m v128)
    (local.set $m (i32x4.lt_s (local.get $v) (local.get $w)))
    (local.set $a (local.get $x))
    (if
      (i32.and (i32x4.bitmask (local.get $m)) (i32.const 1))
      (then (local.set $a (v128.load32_lane 0 (local.get $p) (local.get $a)))))
    (if
      (i32.and (i32x4.bitmask (local.get $m)) (i32.const 2))
      (then (local.set $a (v128.load32_lane 1 (i32.add (local.get $p) (i32.const 4)) (local.get $a)))))
    (if
      (i32.and (i32x4.bitmask (local.get $m)) (i32.const 4))
      (then (local.set $a (v128.load32_lane 2 (i32.add (local.get $p) (i32.const 8)) (local.get $a)))))
    (if
      (i32.and (i32x4.bitmask (local.get $m)) (i32.const 8))
      (then (local.set $a (v128.load32_lane 3 (i32.add (local.get $p) (i32.const 12)) (local.get $a)))))
    (v128.bitselect (local.get $a) (local.get $x) (local.get $m)))

  (func (export "abs_by_sign") (param $v v128) (result v128) (local $m v128)
    (local.set $m (i32x4.shr_s (local.get $v) (i32.const 31)))
    (i32x4.sub (v128.xor (local.get $v) (local.get $m)) (local.get $m)))

  (func (export "abs_by_maximum") (param $v v128) (result v128)
    (i16x8.max_s (i16x8.neg (local.get $v)) (local.get $v)))

  (func (export "near_abs_by_short_shift") (param $v v128) (result v128) (local $m v128)
    (local.set $m (i32x4.shr_s (local.get $v) (i32.const 30)))
    (i32x4.sub (v128.xor (local.get $v) (local.get $m)) (local.get $m)))

  (func (export "near_abs_by_unsigned_maximum") (param $v v128) (result v128)
    (i16x8.max_u (i16x8.neg (local.get $v)) (local.get $v)))

  (func (export "near_branches_on_other_lanes") (param $p i32) (param $v v128) (param $w v128) (result v128)
    (local $a v128) (local $m v128)
    (local.set $m (i32x4.lt_s (local.get $v) (local.get $w)))
    (local.set $a (v128.const i64x2 0 0))
    (block
      (br_if 0 (i32.eqz (i32.and (i32x4.extract_lane 0 (local.get $m)) (i32.const 1))))
      (local.set $a (v128.load32_lane 0 (local.get $p) (local.get $a))))
    (block
      (br_if 0 (i32.eqz (i32.and (i32x4.extract_lane 1 (local.get $m)) (i32.const 1))))
      (local.set $a (v128.load32_lane 1 (i32.add (local.get $p) (i32.const 4)) (local.get $a))))
    (block
      (br_if 0 (i32.eqz (i32.and (i32x4.extract_lane 3 (local.get $m)) (i32.const 1))))
      (local.set $a (v128.load32_lane 2 (i32.add (local.get $p) (i32.const 8)) (local.get $a))))
    (block
      (br_if 0 (i32.eqz (i32.and (i32x4.extract_lane 2 (local.get $m)) (i32.const 1))))
      (local.set $a (v128.load32_lane 3 (i32.add (local.get $p) (i32.const 12)) (local.get $a))))
    (v128.bitselect (local.get $a) (v128.const i64x2 0 0) (local.get $m)))

  (func (export "near_unrelated_masks") (param $v v128) (param $w v128) (param $x v128) (result v128)
    (v128.bitselect
      (v128.bitselect (local.get $x) (v128.const i64x2 0 0) (local.get $v)) (v128.const i64x2 0 0) (local.get $w)))

  (func (export "near_scalar_select") (param $v v128) (param $x v128) (result v128)
    (v128.bitselect
      (select (local.get $x) (v128.const i64x2 0 0) (i32x4.extract_lane 0 (local.get $v)))
      (v128.const i64x2 0 0)
      (local.get $v)))

  (func (export "near_start_has_another_reader") (param $p i32) (param $q i32) (param $v v128) (param $w v128)
    (result v128 v128) (local $a v128)
    (local.set $a (i32x4.add (local.get $v) (local.get $w)))
    (v128.and
      (v128.load32_lane 2 (local.get $q) (v128.load32_lane 0 (local.get $p) (local.get $a)))
      (v128.const i32x4 -1 0 -1 0))
    (local.get $a))

  (func (export "near_mask_cuts_the_load") (param $p i32) (result v128)
    (v128.and (v128.load64_zero (local.get $p)) (v128.const i32x4 -1 0 0 0)))

  (func (export "near_off_by_two") (param $v v128) (result v128)
    (v128.bitselect
      (local.get $v)
      (v128.const i32x4 255 255 255 255)
      (i32x4.lt_s (local.get $v) (v128.const i32x4 257 257 257 257))))

  (func (export "near_absolute_of_another") (param $v v128) (param $w v128) (result v128)
    (v128.bitselect (i32x4.neg (local.get $v)) (local.get $v) (i32x4.lt_s (local.get $w) (v128.const i64x2 0 0)))))
