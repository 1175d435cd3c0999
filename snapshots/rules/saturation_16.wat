;; Clamps from 16 bits to 8. tests/optimizer/saturation.rs runs each on all 65,536 values.
;; fires: saturate
(module
  (func (export "signed") (param $v v128) (param $w v128) (result v128) (local $a v128) (local $b v128)
    (local.set $a
      (i16x8.min_s
        (i16x8.max_s (local.get $v) (v128.const i16x8 -128 -128 -128 -128 -128 -128 -128 -128))
        (v128.const i16x8 127 127 127 127 127 127 127 127)))
    (local.set $b
      (i16x8.min_s
        (i16x8.max_s (local.get $w) (v128.const i16x8 -128 -128 -128 -128 -128 -128 -128 -128))
        (v128.const i16x8 127 127 127 127 127 127 127 127)))
    (i8x16.narrow_i16x8_u
      (v128.and (local.get $a) (v128.const i16x8 255 255 255 255 255 255 255 255))
      (v128.and (local.get $b) (v128.const i16x8 255 255 255 255 255 255 255 255))))

  (func (export "signed_by_selects") (param $v v128) (param $w v128) (result v128)
    (local $a v128) (local $b v128) (local $t v128)
    (local.set $a
      (v128.bitselect
        (local.tee $t
          (v128.bitselect
            (local.get $v)
            (v128.const i16x8 127 127 127 127 127 127 127 127)
            (i16x8.lt_s (local.get $v) (v128.const i16x8 127 127 127 127 127 127 127 127))))
        (v128.const i16x8 -128 -128 -128 -128 -128 -128 -128 -128)
        (i16x8.gt_s (local.get $t) (v128.const i16x8 -128 -128 -128 -128 -128 -128 -128 -128))))
    (local.set $b
      (v128.bitselect
        (local.tee $t
          (v128.bitselect
            (local.get $w)
            (v128.const i16x8 127 127 127 127 127 127 127 127)
            (i16x8.lt_s (local.get $w) (v128.const i16x8 127 127 127 127 127 127 127 127))))
        (v128.const i16x8 -128 -128 -128 -128 -128 -128 -128 -128)
        (i16x8.gt_s (local.get $t) (v128.const i16x8 -128 -128 -128 -128 -128 -128 -128 -128))))
    (i8x16.shuffle 0 2 4 6 8 10 12 14 16 18 20 22 24 26 28 30 (local.get $a) (local.get $b)))

  (func (export "to_unsigned") (param $v v128) (param $w v128) (result v128) (local $a v128) (local $b v128)
    (local.set $a
      (i16x8.max_s
        (v128.const i64x2 0 0) (i16x8.min_s (v128.const i16x8 255 255 255 255 255 255 255 255) (local.get $v))))
    (local.set $b
      (i16x8.max_s
        (v128.const i64x2 0 0) (i16x8.min_s (v128.const i16x8 255 255 255 255 255 255 255 255) (local.get $w))))
    (i8x16.shuffle 0 2 4 6 8 10 12 14 16 18 20 22 24 26 28 30 (local.get $a) (local.get $b)))

  (func (export "to_unsigned_by_nested_selects") (param $v v128) (param $w v128) (result v128)
    (local $a v128) (local $b v128)
    (local.set $a
      (v128.bitselect
        (v128.const i64x2 0 0)
        (v128.bitselect
          (v128.const i16x8 255 255 255 255 255 255 255 255)
          (local.get $v)
          (i16x8.gt_s (local.get $v) (v128.const i16x8 255 255 255 255 255 255 255 255)))
        (i16x8.lt_s (local.get $v) (v128.const i64x2 0 0))))
    (local.set $b
      (v128.bitselect
        (v128.const i64x2 0 0)
        (v128.bitselect
          (v128.const i16x8 255 255 255 255 255 255 255 255)
          (local.get $w)
          (i16x8.gt_s (local.get $w) (v128.const i16x8 255 255 255 255 255 255 255 255)))
        (i16x8.lt_s (local.get $w) (v128.const i64x2 0 0))))
    (i8x16.narrow_i16x8_u
      (v128.and (local.get $a) (v128.const i16x8 255 255 255 255 255 255 255 255))
      (v128.and (local.get $b) (v128.const i16x8 255 255 255 255 255 255 255 255))))

  (func (export "unsigned") (param $v v128) (param $w v128) (result v128) (local $a v128) (local $b v128)
    (local.set $a (i16x8.min_u (local.get $v) (v128.const i16x8 255 255 255 255 255 255 255 255)))
    (local.set $b (i16x8.min_u (local.get $w) (v128.const i16x8 255 255 255 255 255 255 255 255)))
    (i8x16.narrow_i16x8_u
      (v128.and (local.get $a) (v128.const i16x8 255 255 255 255 255 255 255 255))
      (v128.and (local.get $b) (v128.const i16x8 255 255 255 255 255 255 255 255))))

  (func (export "unsigned_by_lanes") (param $v v128) (param $w v128) (result v128) (local $a v128) (local $b v128)
    (local.set $a
      (v128.bitselect
        (local.get $v)
        (v128.const i16x8 255 255 255 255 255 255 255 255)
        (i16x8.lt_u (local.get $v) (v128.const i16x8 255 255 255 255 255 255 255 255))))
    (local.set $b
      (v128.bitselect
        (local.get $w)
        (v128.const i16x8 255 255 255 255 255 255 255 255)
        (i16x8.lt_u (local.get $w) (v128.const i16x8 255 255 255 255 255 255 255 255))))
    (i8x16.splat (i16x8.extract_lane_u 0 (local.get $a)))
    (i8x16.replace_lane 1 (i16x8.extract_lane_u 1 (local.get $a)))
    (i8x16.replace_lane 2 (i16x8.extract_lane_u 2 (local.get $a)))
    (i8x16.replace_lane 3 (i16x8.extract_lane_u 3 (local.get $a)))
    (i8x16.replace_lane 4 (i16x8.extract_lane_u 4 (local.get $a)))
    (i8x16.replace_lane 5 (i16x8.extract_lane_u 5 (local.get $a)))
    (i8x16.replace_lane 6 (i16x8.extract_lane_u 6 (local.get $a)))
    (i8x16.replace_lane 7 (i16x8.extract_lane_u 7 (local.get $a)))
    (i8x16.replace_lane 8 (i16x8.extract_lane_u 0 (local.get $b)))
    (i8x16.replace_lane 9 (i16x8.extract_lane_u 1 (local.get $b)))
    (i8x16.replace_lane 10 (i16x8.extract_lane_u 2 (local.get $b)))
    (i8x16.replace_lane 11 (i16x8.extract_lane_u 3 (local.get $b)))
    (i8x16.replace_lane 12 (i16x8.extract_lane_u 4 (local.get $b)))
    (i8x16.replace_lane 13 (i16x8.extract_lane_u 5 (local.get $b)))
    (i8x16.replace_lane 14 (i16x8.extract_lane_u 6 (local.get $b)))
    (i8x16.replace_lane 15 (i16x8.extract_lane_u 7 (local.get $b))))

  (func (export "tighter") (param $v v128) (param $w v128) (result v128) (local $a v128) (local $b v128)
    (local.set $a
      (i16x8.min_s
        (i16x8.max_s (local.get $v) (v128.const i16x8 16 16 16 16 16 16 16 16))
        (v128.const i16x8 235 235 235 235 235 235 235 235)))
    (local.set $b
      (i16x8.min_s
        (i16x8.max_s (local.get $w) (v128.const i16x8 16 16 16 16 16 16 16 16))
        (v128.const i16x8 235 235 235 235 235 235 235 235)))
    (i8x16.narrow_i16x8_u
      (v128.and (local.get $a) (v128.const i16x8 255 255 255 255 255 255 255 255))
      (v128.and (local.get $b) (v128.const i16x8 255 255 255 255 255 255 255 255))))

  (func (export "tighter_below") (param $v v128) (param $w v128) (result v128) (local $a v128) (local $b v128)
    (local.set $a
      (i16x8.max_s
        (v128.const i16x8 -127 -127 -127 -127 -127 -127 -127 -127)
        (i16x8.min_s (v128.const i16x8 127 127 127 127 127 127 127 127) (local.get $v))))
    (local.set $b
      (i16x8.max_s
        (v128.const i16x8 -127 -127 -127 -127 -127 -127 -127 -127)
        (i16x8.min_s (v128.const i16x8 127 127 127 127 127 127 127 127) (local.get $w))))
    (i8x16.shuffle 0 2 4 6 8 10 12 14 16 18 20 22 24 26 28 30 (local.get $a) (local.get $b)))

  (func (export "near_too_wide") (param $v v128) (param $w v128) (result v128) (local $a v128) (local $b v128)
    (local.set $a
      (i16x8.min_s
        (i16x8.max_s (local.get $v) (v128.const i16x8 -129 -129 -129 -129 -129 -129 -129 -129))
        (v128.const i16x8 128 128 128 128 128 128 128 128)))
    (local.set $b
      (i16x8.min_s
        (i16x8.max_s (local.get $w) (v128.const i16x8 -129 -129 -129 -129 -129 -129 -129 -129))
        (v128.const i16x8 128 128 128 128 128 128 128 128)))
    (i8x16.shuffle 0 2 4 6 8 10 12 14 16 18 20 22 24 26 28 30 (local.get $a) (local.get $b)))

  (func (export "near_one_side_only") (param $v v128) (param $w v128) (result v128) (local $a v128) (local $b v128)
    (local.set $a (i16x8.min_s (local.get $v) (v128.const i16x8 255 255 255 255 255 255 255 255)))
    (local.set $b (i16x8.min_s (local.get $w) (v128.const i16x8 255 255 255 255 255 255 255 255)))
    (i8x16.narrow_i16x8_u
      (v128.and (local.get $a) (v128.const i16x8 255 255 255 255 255 255 255 255))
      (v128.and (local.get $b) (v128.const i16x8 255 255 255 255 255 255 255 255)))))
