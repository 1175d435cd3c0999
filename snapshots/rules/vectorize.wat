;; The same scalar work on each lane.
;; fires: vectorize
(module
  (memory 1 1)

  (func (export "i16_to_f32") (param $v v128) (result v128)
    (f32x4.splat (f32.convert_i32_s (i16x8.extract_lane_s 0 (local.get $v))))
    (f32x4.replace_lane 1 (f32.convert_i32_s (i16x8.extract_lane_s 1 (local.get $v))))
    (f32x4.replace_lane 2 (f32.convert_i32_s (i16x8.extract_lane_s 2 (local.get $v))))
    (f32x4.replace_lane 3 (f32.convert_i32_s (i16x8.extract_lane_s 3 (local.get $v)))))

  (func (export "demote") (param $v v128) (param $w v128) (result v128)
    (f32x4.splat (f32.demote_f64 (f64x2.extract_lane 0 (local.get $v))))
    (f32x4.replace_lane 1 (f32.demote_f64 (f64x2.extract_lane 1 (local.get $v))))
    (f32x4.replace_lane 2 (f32.demote_f64 (f64x2.extract_lane 0 (local.get $w))))
    (f32x4.replace_lane 3 (f32.demote_f64 (f64x2.extract_lane 1 (local.get $w)))))

  (func (export "commuted_operands") (param $v v128) (param $w v128) (result v128)
    (i32x4.splat (i32.mul (i32x4.extract_lane 0 (local.get $v)) (i32x4.extract_lane 0 (local.get $w))))
    (i32x4.replace_lane 1 (i32.mul (i32x4.extract_lane 1 (local.get $w)) (i32x4.extract_lane 1 (local.get $v))))
    (i32x4.replace_lane 2 (i32.mul (i32x4.extract_lane 2 (local.get $v)) (i32x4.extract_lane 2 (local.get $w))))
    (i32x4.replace_lane 3 (i32.mul (i32x4.extract_lane 3 (local.get $w)) (i32x4.extract_lane 3 (local.get $v)))))

  (func (export "shared_scalar") (param $v v128) (param $s i32) (param $k i32) (result v128)
    (i32x4.splat (i32.shr_s (i32.add (i32x4.extract_lane 0 (local.get $v)) (local.get $s)) (local.get $k)))
    (i32x4.replace_lane 1 (i32.shr_s (i32.add (i32x4.extract_lane 1 (local.get $v)) (local.get $s)) (local.get $k)))
    (i32x4.replace_lane 2 (i32.shr_s (i32.add (i32x4.extract_lane 2 (local.get $v)) (local.get $s)) (local.get $k)))
    (i32x4.replace_lane 3 (i32.shr_s (i32.add (i32x4.extract_lane 3 (local.get $v)) (local.get $s)) (local.get $k))))

  (func (export "lane_folded_away") (param $v v128) (result v128)
    (i32x4.splat (i32x4.extract_lane 0 (local.get $v)))
    (i32x4.replace_lane 1 (i32.add (i32x4.extract_lane 1 (local.get $v)) (i32.const 1)))
    (i32x4.replace_lane 2 (i32.add (i32x4.extract_lane 2 (local.get $v)) (i32.const 2)))
    (i32x4.replace_lane 3 (i32.add (i32x4.extract_lane 3 (local.get $v)) (i32.const 3))))

  (func (export "another_reader") (param $v v128) (param $w v128) (result v128 i32) (local $i i32)
    (local.set $i (i32.mul (i32x4.extract_lane 0 (local.get $v)) (i32x4.extract_lane 0 (local.get $w))))
    (i32x4.splat (local.get $i))
    (i32x4.replace_lane 1 (i32.mul (i32x4.extract_lane 1 (local.get $v)) (i32x4.extract_lane 1 (local.get $w))))
    (i32x4.replace_lane 2 (i32.mul (i32x4.extract_lane 2 (local.get $v)) (i32x4.extract_lane 2 (local.get $w))))
    (i32x4.replace_lane 3 (i32.mul (i32x4.extract_lane 3 (local.get $v)) (i32x4.extract_lane 3 (local.get $w))))
    (local.get $i))

  (func (export "some_lanes_only") (param $v v128) (param $w v128) (param $x v128) (param $s i32) (result v128)
    (local.get $x)
    (i32x4.replace_lane 0
      (i32.xor (i32.mul (i32x4.extract_lane 0 (local.get $v)) (i32x4.extract_lane 0 (local.get $w))) (local.get $s)))
    (i32x4.replace_lane 1
      (i32.xor (i32.mul (i32x4.extract_lane 1 (local.get $v)) (i32x4.extract_lane 1 (local.get $w))) (local.get $s)))
    (i32x4.replace_lane 2
      (i32.xor (i32.mul (i32x4.extract_lane 2 (local.get $v)) (i32x4.extract_lane 2 (local.get $w))) (local.get $s))))

  (func (export "begins_with_a_shuffle") (param $v v128) (param $w v128) (result v128)
    (i8x16.shuffle 0 1 4 5 8 9 12 13 0 1 0 1 0 1 0 1 (local.get $v) (local.get $v))
    (i16x8.replace_lane 4 (i32x4.extract_lane 0 (local.get $w)))
    (i16x8.replace_lane 5 (i32x4.extract_lane 1 (local.get $w)))
    (i16x8.replace_lane 6 (i32x4.extract_lane 2 (local.get $w)))
    (i16x8.replace_lane 7 (i32x4.extract_lane 3 (local.get $w))))

  (func (export "scalar_selects") (param $v v128) (param $w v128) (param $x v128) (param $s i32) (result v128)
    (i32x4.splat
      (select
        (i32x4.extract_lane 0 (local.get $x))
        (local.get $s)
        (i32.lt_u (i32x4.extract_lane 0 (local.get $v)) (i32x4.extract_lane 0 (local.get $w)))))
    (i32x4.replace_lane 1
      (select
        (i32x4.extract_lane 1 (local.get $x))
        (local.get $s)
        (i32.lt_u (i32x4.extract_lane 1 (local.get $v)) (i32x4.extract_lane 1 (local.get $w)))))
    (i32x4.replace_lane 2
      (select
        (i32x4.extract_lane 2 (local.get $x))
        (local.get $s)
        (i32.lt_u (i32x4.extract_lane 2 (local.get $v)) (i32x4.extract_lane 2 (local.get $w)))))
    (i32x4.replace_lane 3
      (select
        (i32x4.extract_lane 3 (local.get $x))
        (local.get $s)
        (i32.lt_u (i32x4.extract_lane 3 (local.get $v)) (i32x4.extract_lane 3 (local.get $w))))))

  (func (export "to_adjacent_stores") (param $out i32) (param $v v128) (param $w v128)
    (i32.store offset=12 (local.get $out)
      (i32.mul (i32x4.extract_lane 3 (local.get $v)) (i32x4.extract_lane 3 (local.get $w))))
    (i32.store offset=8 (local.get $out)
      (i32.mul (i32x4.extract_lane 2 (local.get $v)) (i32x4.extract_lane 2 (local.get $w))))
    (i32.store offset=4 (local.get $out)
      (i32.mul (i32x4.extract_lane 1 (local.get $v)) (i32x4.extract_lane 1 (local.get $w))))
    (i32.store (local.get $out) (i32.mul (i32x4.extract_lane 0 (local.get $v)) (i32x4.extract_lane 0 (local.get $w)))))

  (func (export "to_a_scalar_sum") (param $v v128) (param $w v128) (result i32)
    (i32.mul (i32x4.extract_lane 0 (local.get $v)) (i32x4.extract_lane 0 (local.get $w)))
    (i32.add (i32.mul (i32x4.extract_lane 1 (local.get $v)) (i32x4.extract_lane 1 (local.get $w))))
    (i32.add (i32.mul (i32x4.extract_lane 2 (local.get $v)) (i32x4.extract_lane 2 (local.get $w))))
    (i32.add (i32.mul (i32x4.extract_lane 3 (local.get $v)) (i32x4.extract_lane 3 (local.get $w)))))

  (func (export "div_u_i32_by_7") (param $v v128) (result v128)
    (i32x4.splat (i32.div_u (i32x4.extract_lane 0 (local.get $v)) (i32.const 7)))
    (i32x4.replace_lane 1 (i32.div_u (i32x4.extract_lane 1 (local.get $v)) (i32.const 7)))
    (i32x4.replace_lane 2 (i32.div_u (i32x4.extract_lane 2 (local.get $v)) (i32.const 7)))
    (i32x4.replace_lane 3 (i32.div_u (i32x4.extract_lane 3 (local.get $v)) (i32.const 7))))

  (func (export "div_s_i32_by_10") (param $v v128) (result v128)
    (i32x4.splat (i32.div_s (i32x4.extract_lane 0 (local.get $v)) (i32.const 10)))
    (i32x4.replace_lane 1 (i32.div_s (i32x4.extract_lane 1 (local.get $v)) (i32.const 10)))
    (i32x4.replace_lane 2 (i32.div_s (i32x4.extract_lane 2 (local.get $v)) (i32.const 10)))
    (i32x4.replace_lane 3 (i32.div_s (i32x4.extract_lane 3 (local.get $v)) (i32.const 10))))

  (func (export "rem_s_i32_by_3") (param $v v128) (result v128)
    (i32x4.splat (i32.rem_s (i32x4.extract_lane 0 (local.get $v)) (i32.const 3)))
    (i32x4.replace_lane 1 (i32.rem_s (i32x4.extract_lane 1 (local.get $v)) (i32.const 3)))
    (i32x4.replace_lane 2 (i32.rem_s (i32x4.extract_lane 2 (local.get $v)) (i32.const 3)))
    (i32x4.replace_lane 3 (i32.rem_s (i32x4.extract_lane 3 (local.get $v)) (i32.const 3))))

  (func (export "div_u_i16_by_255") (param $v v128) (result v128)
    (i16x8.splat (i32.div_u (i16x8.extract_lane_u 0 (local.get $v)) (i32.const 255)))
    (i16x8.replace_lane 1 (i32.div_u (i16x8.extract_lane_u 1 (local.get $v)) (i32.const 255)))
    (i16x8.replace_lane 2 (i32.div_u (i16x8.extract_lane_u 2 (local.get $v)) (i32.const 255)))
    (i16x8.replace_lane 3 (i32.div_u (i16x8.extract_lane_u 3 (local.get $v)) (i32.const 255)))
    (i16x8.replace_lane 4 (i32.div_u (i16x8.extract_lane_u 4 (local.get $v)) (i32.const 255)))
    (i16x8.replace_lane 5 (i32.div_u (i16x8.extract_lane_u 5 (local.get $v)) (i32.const 255)))
    (i16x8.replace_lane 6 (i32.div_u (i16x8.extract_lane_u 6 (local.get $v)) (i32.const 255)))
    (i16x8.replace_lane 7 (i32.div_u (i16x8.extract_lane_u 7 (local.get $v)) (i32.const 255))))

  (func (export "differing_shr_u_16") (param $v v128) (result v128)
    (i16x8.splat (i32.shr_u (i16x8.extract_lane_u 0 (local.get $v)) (i32.const 1)))
    (i16x8.replace_lane 1 (i32.shr_u (i16x8.extract_lane_u 1 (local.get $v)) (i32.const 2)))
    (i16x8.replace_lane 2 (i32.shr_u (i16x8.extract_lane_u 2 (local.get $v)) (i32.const 3)))
    (i16x8.replace_lane 3 (i32.shr_u (i16x8.extract_lane_u 3 (local.get $v)) (i32.const 4)))
    (i16x8.replace_lane 4 (i32.shr_u (i16x8.extract_lane_u 4 (local.get $v)) (i32.const 5)))
    (i16x8.replace_lane 5 (i32.shr_u (i16x8.extract_lane_u 5 (local.get $v)) (i32.const 6)))
    (i16x8.replace_lane 6 (i32.shr_u (i16x8.extract_lane_u 6 (local.get $v)) (i32.const 7)))
    (i16x8.replace_lane 7 (i32.shr_u (i16x8.extract_lane_u 7 (local.get $v)) (i32.const 8))))

  (func (export "differing_shl_32") (param $v v128) (result v128)
    (i32x4.splat (i32.shl (i32x4.extract_lane 0 (local.get $v)) (i32.const 1)))
    (i32x4.replace_lane 1 (i32.shl (i32x4.extract_lane 1 (local.get $v)) (i32.const 2)))
    (i32x4.replace_lane 2 (i32.shl (i32x4.extract_lane 2 (local.get $v)) (i32.const 3)))
    (i32x4.replace_lane 3 (i32.shl (i32x4.extract_lane 3 (local.get $v)) (i32.const 4))))

  (func (export "one_shifted") (param $v v128) (result v128)
    (i32x4.splat (i32.shl (i32.const 1) (i32x4.extract_lane 0 (local.get $v))))
    (i32x4.replace_lane 1 (i32.shl (i32.const 1) (i32x4.extract_lane 1 (local.get $v))))
    (i32x4.replace_lane 2 (i32.shl (i32.const 1) (i32x4.extract_lane 2 (local.get $v))))
    (i32x4.replace_lane 3 (i32.shl (i32.const 1) (i32x4.extract_lane 3 (local.get $v)))))

  (func (export "two_shifts_by_each_lane") (param $v v128) (result v128 v128) (local $a i32) (local $b i32) (local $c i32) (local $d i32)
    (i32x4.splat (i32.shl (i32.const 1) (local.tee $a (i32x4.extract_lane 0 (local.get $v)))))
    (i32x4.replace_lane 1 (i32.shl (i32.const 1) (local.tee $b (i32x4.extract_lane 1 (local.get $v)))))
    (i32x4.replace_lane 2 (i32.shl (i32.const 1) (local.tee $c (i32x4.extract_lane 2 (local.get $v)))))
    (i32x4.replace_lane 3 (i32.shl (i32.const 1) (local.tee $d (i32x4.extract_lane 3 (local.get $v)))))
    (i32x4.splat (i32.shl (i32.const 2) (local.get $a)))
    (i32x4.replace_lane 1 (i32.shl (i32.const 2) (local.get $b)))
    (i32x4.replace_lane 2 (i32.shl (i32.const 2) (local.get $c)))
    (i32x4.replace_lane 3 (i32.shl (i32.const 2) (local.get $d))))

  (func (export "popcount") (param $v v128) (result v128)
    (i32x4.splat (i32.popcnt (i32x4.extract_lane 0 (local.get $v))))
    (i32x4.replace_lane 1 (i32.popcnt (i32x4.extract_lane 1 (local.get $v))))
    (i32x4.replace_lane 2 (i32.popcnt (i32x4.extract_lane 2 (local.get $v))))
    (i32x4.replace_lane 3 (i32.popcnt (i32x4.extract_lane 3 (local.get $v)))))

  (func (export "near_variable_divisor") (param $v v128) (param $w v128) (result v128)
    (i32x4.splat (i32.div_u (i32x4.extract_lane 0 (local.get $v)) (i32x4.extract_lane 0 (local.get $w))))
    (i32x4.replace_lane 1 (i32.div_u (i32x4.extract_lane 1 (local.get $v)) (i32x4.extract_lane 1 (local.get $w))))
    (i32x4.replace_lane 2 (i32.div_u (i32x4.extract_lane 2 (local.get $v)) (i32x4.extract_lane 2 (local.get $w))))
    (i32x4.replace_lane 3 (i32.div_u (i32x4.extract_lane 3 (local.get $v)) (i32x4.extract_lane 3 (local.get $w)))))

  (func (export "near_division_overflows") (param $v v128) (result v128)
    (i32x4.splat (i32.div_s (i32x4.extract_lane 0 (local.get $v)) (i32.const -1)))
    (i32x4.replace_lane 1 (i32.div_s (i32x4.extract_lane 1 (local.get $v)) (i32.const -1)))
    (i32x4.replace_lane 2 (i32.div_s (i32x4.extract_lane 2 (local.get $v)) (i32.const -1)))
    (i32x4.replace_lane 3 (i32.div_s (i32x4.extract_lane 3 (local.get $v)) (i32.const -1))))

  (func (export "near_one_lane_differs") (param $v v128) (param $w v128) (result v128)
    (i32x4.splat (i32.sub (i32x4.extract_lane 0 (local.get $v)) (i32x4.extract_lane 0 (local.get $w))))
    (i32x4.replace_lane 1 (i32.sub (i32x4.extract_lane 1 (local.get $v)) (i32x4.extract_lane 1 (local.get $w))))
    (i32x4.replace_lane 2 (i32.sub (i32x4.extract_lane 2 (local.get $w)) (i32x4.extract_lane 2 (local.get $v))))
    (i32x4.replace_lane 3 (i32.sub (i32x4.extract_lane 3 (local.get $v)) (i32x4.extract_lane 3 (local.get $w))))))
