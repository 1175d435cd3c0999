;; Floats are not integers: they have NaN and two zeros, and some scalar conversions trap.
;; fires: select-to-extreme
(module
  (func (export "strict_compare") (param $v v128) (param $w v128) (result v128)
    (v128.bitselect (local.get $w) (local.get $v) (f32x4.lt (local.get $w) (local.get $v))))

  (func (export "near_loose_compare") (param $v v128) (param $w v128) (result v128)
    (v128.bitselect (local.get $w) (local.get $v) (f32x4.le (local.get $w) (local.get $v))))

  (func (export "near_not_less") (param $v v128) (param $w v128) (result v128)
    (v128.not (f32x4.lt (local.get $v) (local.get $w))))

  (func (export "near_abs") (param $v v128) (result v128)
    (v128.bitselect (f32x4.neg (local.get $v)) (local.get $v) (f32x4.lt (local.get $v) (v128.const i64x2 0 0))))

  (func (export "near_minimum_of_unknowns") (param $v v128) (result v128)
    (f32x4.min (local.get $v) (v128.const i64x2 0 0)))

  (func (export "near_unsigned_truncation") (param $v v128) (result v128)
    (i32x4.trunc_sat_f32x4_u (f32x4.abs (local.get $v))))

  (func (export "near_unguarded_truncation") (param $v v128) (result v128)
    (i32x4.replace_lane 1
      (i32x4.splat (i32.trunc_f32_s (f32x4.extract_lane 0 (local.get $v))))
      (i32.trunc_f32_s (f32x4.extract_lane 1 (local.get $v)))))

  ;; The guard lets 2^31 through, and only the trap is left of the lane.
  (func (export "near_loose_guard") (param $v v128) (param $f f32) (result i32)
    (i32x4.extract_lane 0
      (i32x4.replace_lane 1 (local.get $v)
        (if (result i32) (f32.le (f32.abs (local.get $f)) (f32.const 0x1p31))
          (then (i32.trunc_f32_s (local.get $f)))
          (else (i32.const 0x80000000))))))

  (func (export "near_unread_division") (param $v v128) (param $x i32) (result i32)
    (i32x4.extract_lane 0 (i32x4.replace_lane 1 (local.get $v) (i32.div_u (i32.const 1) (local.get $x)))))

  (func (export "near_division_that_overflows") (param $v v128) (result v128)
    (i32x4.replace_lane 1
      (i32x4.splat (i32.div_s (i32x4.extract_lane 0 (local.get $v)) (i32.const -1)))
      (i32.div_s (i32x4.extract_lane 1 (local.get $v)) (i32.const -1)))))
