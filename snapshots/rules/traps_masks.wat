;; A mask has a width, each test of it reads other bits, and shift counts wrap.
;; fires: drop-operation
(module
  (func (export "mask_of_its_own_width") (param $v v128) (param $w v128) (result v128)
    (i32x4.shr_s (i32x4.shl (i32x4.lt_s (local.get $v) (local.get $w)) (i32.const 31)) (i32.const 31)))

  (func (export "near_byte_mask_as_words") (param $v v128) (param $w v128) (result v128)
    (i32x4.shr_s (i32x4.shl (i8x16.lt_s (local.get $v) (local.get $w)) (i32.const 31)) (i32.const 31)))

  (func (export "near_select_by_byte_mask") (param $v v128) (param $w v128) (result v128)
    (v128.bitselect (local.get $v) (local.get $w) (i8x16.lt_s (local.get $v) (local.get $w)))
    (v128.bitselect (local.get $v) (local.get $w) (i32x4.lt_s (local.get $v) (local.get $w)))
    (v128.xor))

  (func (export "near_select_reads_every_bit") (param $v v128) (param $w v128) (param $m v128) (result v128)
    (v128.bitselect (local.get $v) (local.get $w) (i32x4.lt_s (local.get $m) (v128.const i64x2 0 0))))

  (func (export "near_bitmask_reads_the_top_bit") (param $v v128) (result i32)
    (i32x4.bitmask (i32x4.ne (local.get $v) (v128.const i64x2 0 0))))

  (func (export "near_all_true_of_other_lanes") (param $v v128) (result i32)
    (i8x16.all_true (i32x4.ne (local.get $v) (v128.const i64x2 0 0))))

  (func (export "near_lowest_bits") (param $v v128) (result i32)
    (i32.and
      (i32.or
        (i32.or (i32x4.extract_lane 0 (local.get $v)) (i32x4.extract_lane 1 (local.get $v)))
        (i32.or (i32x4.extract_lane 2 (local.get $v)) (i32x4.extract_lane 3 (local.get $v))))
      (i32.const 1)))

  (func (export "near_count_wraps") (param $v v128) (result v128)
    (v128.and (i8x16.shr_u (local.get $v) (i32.const 12)) (i16x8.shl (local.get $v) (i32.const 16))))

  (func (export "near_counts_add_past_the_width") (param $v v128) (result v128)
    (i16x8.shl (i16x8.shl (local.get $v) (i32.const 9)) (i32.const 9)))

  ;; The scalar shifts wrap at 32, and a vector shift of these lanes would at 16.
  (func (export "near_scalar_count") (param $v v128) (param $x i32) (result i32)
    (i32x4.extract_lane 0
      (i16x8.replace_lane 1
        (i16x8.splat (i32.shl (i16x8.extract_lane_u 0 (local.get $v)) (local.get $x)))
        (i32.shl (i16x8.extract_lane_u 1 (local.get $v)) (local.get $x))))))
