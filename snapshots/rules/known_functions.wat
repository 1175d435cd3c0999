;; Functions that are known by their code, and others that are nearly the same.
;; fires: inline-known-function, vectorize
(module
  (memory 1)

  (func $round_by_adding (param $x f32) (result f32) (local $bits i32) (local $exponent i32) (local $error f32)
    (local.set $bits (i32.reinterpret_f32 (local.get $x)))
    (local.set $exponent (i32.and (i32.shr_u (local.get $bits) (i32.const 23)) (i32.const 255)))
    (if (i32.ge_u (local.get $exponent) (i32.const 150)) (then (return (local.get $x))))
    (if (i32.le_u (local.get $exponent) (i32.const 125)) (then (return (f32.mul (f32.const 0) (local.get $x)))))
    (local.set $x (select (local.get $x) (f32.neg (local.get $x)) (i32.gt_s (local.get $bits) (i32.const -1))))
    (local.set $error (f32.sub (f32.sub (f32.add (local.get $x) (f32.const 0x1p23)) (f32.const 0x1p23)) (local.get $x)))
    (local.set $x (f32.add (local.get $error) (local.get $x)))
    (block $corrected
      (if (f32.lt (f32.const 0.5) (local.get $error))
        (then (local.set $x (f32.sub (local.get $x) (f32.const 1))) (br $corrected)))
      (br_if $corrected (i32.eqz (f32.le (local.get $error) (f32.const -0.5))))
      (local.set $x (f32.add (local.get $x) (f32.const 1))))
    (if (result f32) (i32.lt_s (local.get $bits) (i32.const 0)) (then (f32.neg (local.get $x))) (else (local.get $x))))

  (func $double_round_by_adding (param $x f64) (result f64) (local $bits i64) (local $exponent i64) (local $error f64)
    (local.set $bits (i64.reinterpret_f64 (local.get $x)))
    (local.set $exponent (i64.and (i64.shr_u (local.get $bits) (i64.const 52)) (i64.const 2047)))
    (if (i64.ge_u (local.get $exponent) (i64.const 1075)) (then (return (local.get $x))))
    (if (i64.le_u (local.get $exponent) (i64.const 1021)) (then (return (f64.mul (f64.const 0) (local.get $x)))))
    (local.set $x (select (local.get $x) (f64.neg (local.get $x)) (i64.gt_s (local.get $bits) (i64.const -1))))
    (local.set $error (f64.sub (f64.sub (f64.add (local.get $x) (f64.const 0x1p52)) (f64.const 0x1p52)) (local.get $x)))
    (local.set $x (f64.add (local.get $error) (local.get $x)))
    (block $corrected
      (if (f64.lt (f64.const 0.5) (local.get $error))
        (then (local.set $x (f64.sub (local.get $x) (f64.const 1))) (br $corrected)))
      (br_if $corrected (i32.eqz (f64.le (local.get $error) (f64.const -0.5))))
      (local.set $x (f64.add (local.get $x) (f64.const 1))))
    (if (result f64) (i64.lt_s (local.get $bits) (i64.const 0)) (then (f64.neg (local.get $x))) (else (local.get $x))))

  (func $round_by_masks (param $x f32) (result f32) (local $bits i32) (local $exponent i32)
    (local.set $bits (i32.reinterpret_f32 (f32.add (local.get $x) (f32.copysign (f32.const 0x1.fffffep-2) (local.get $x)))))
    (local.set $exponent (i32.shr_u (i32.shl (local.get $bits) (i32.const 1)) (i32.const 24)))
    (f32.reinterpret_i32
      (if (result i32) (i32.gt_u (local.get $exponent) (i32.const 149))
        (then (local.get $bits))
        (else
          (i32.and (local.get $bits)
            (select (i32.const 0x80000000)
              (i32.shr_s (i32.const 0xff800000) (i32.sub (local.get $exponent) (i32.const 127)))
              (i32.lt_u (local.get $exponent) (i32.const 127))))))))

  (func $wrapper (param $x f32) (result f32) (call $round_by_masks (local.get $x)))

  (func $floor_by_masks (param $x f32) (result f32) (local $bits i32) (local $fraction i32) (local $exponent i32)
    (local.set $bits (i32.reinterpret_f32 (local.get $x)))
    (local.set $exponent (i32.sub (i32.and (i32.shr_u (local.get $bits) (i32.const 23)) (i32.const 255)) (i32.const 127)))
    (if (i32.ge_s (local.get $exponent) (i32.const 23)) (then (return (local.get $x))))
    (if (i32.lt_s (local.get $exponent) (i32.const 0))
      (then
        (if (i32.ge_s (local.get $bits) (i32.const 0)) (then (return (f32.const 0))))
        (return (select (local.get $x) (f32.const -1) (f32.eq (local.get $x) (f32.const 0))))))
    (local.set $fraction (i32.shr_u (i32.const 0x7fffff) (local.get $exponent)))
    (if (i32.eqz (i32.and (local.get $bits) (local.get $fraction))) (then (return (local.get $x))))
    (f32.reinterpret_i32
      (i32.and
        (i32.add (local.get $bits) (i32.and (local.get $fraction) (i32.shr_s (local.get $bits) (i32.const 31))))
        (i32.xor (local.get $fraction) (i32.const -1)))))

  (func $to_integer (param $x f32) (result i32)
    (if (f32.lt (f32.abs (local.tee $x (f32.nearest (local.get $x)))) (f32.const 0x1p31))
      (then (return (i32.trunc_f32_s (local.get $x)))))
    (i32.const 0x80000000))

  (func $least (param $x f32) (param $y f32) (result f32)
    (if (i32.gt_u (i32.and (i32.reinterpret_f32 (local.get $x)) (i32.const 0x7fffffff)) (i32.const 0x7f800000))
      (then (return (local.get $y))))
    (select (f32.min (local.get $x) (local.get $y)) (local.get $x) (f32.eq (local.get $y) (local.get $y))))

  (func $greatest (param $x f32) (param $y f32) (result f32)
    (select (local.get $y) (local.get $x) (i32.or (f32.ne (local.get $x) (local.get $x)) (f32.gt (local.get $y) (local.get $x)))))

  (func $near_ties_to_even (param $x f32) (result f32) (local $bits i32) (local $exponent i32) (local $error f32)
    (local.set $bits (i32.reinterpret_f32 (local.get $x)))
    (local.set $exponent (i32.and (i32.shr_u (local.get $bits) (i32.const 23)) (i32.const 255)))
    (if (i32.ge_u (local.get $exponent) (i32.const 150)) (then (return (local.get $x))))
    (if (i32.le_u (local.get $exponent) (i32.const 125)) (then (return (f32.mul (f32.const 0) (local.get $x)))))
    (local.set $x (select (local.get $x) (f32.neg (local.get $x)) (i32.gt_s (local.get $bits) (i32.const -1))))
    (local.set $error (f32.sub (f32.sub (f32.add (local.get $x) (f32.const 0x1p23)) (f32.const 0x1p23)) (local.get $x)))
    (local.set $x (f32.add (local.get $error) (local.get $x)))
    (block $corrected
      (if (f32.lt (f32.const 0.5) (local.get $error))
        (then (local.set $x (f32.sub (local.get $x) (f32.const 1))) (br $corrected)))
      (br_if $corrected (i32.eqz (f32.le (local.get $error) (f32.const -0.75))))
      (local.set $x (f32.add (local.get $x) (f32.const 1))))
    (if (result f32) (i32.lt_s (local.get $bits) (i32.const 0)) (then (f32.neg (local.get $x))) (else (local.get $x))))

  (func $near_nudged_by_a_half (param $x f32) (result f32) (local $bits i32) (local $exponent i32)
    (local.set $bits (i32.reinterpret_f32 (f32.add (local.get $x) (f32.copysign (f32.const 0.5) (local.get $x)))))
    (local.set $exponent (i32.shr_u (i32.shl (local.get $bits) (i32.const 1)) (i32.const 24)))
    (f32.reinterpret_i32
      (if (result i32) (i32.gt_u (local.get $exponent) (i32.const 149))
        (then (local.get $bits))
        (else
          (i32.and (local.get $bits)
            (select (i32.const 0x80000000)
              (i32.shr_s (i32.const 0xff800000) (i32.sub (local.get $exponent) (i32.const 127)))
              (i32.lt_u (local.get $exponent) (i32.const 127))))))))

  (func $near_one_exponent_short (param $x f32) (result f32) (local $bits i32) (local $exponent i32)
    (local.set $bits (i32.reinterpret_f32 (f32.add (local.get $x) (f32.copysign (f32.const 0x1.fffffep-2) (local.get $x)))))
    (local.set $exponent (i32.shr_u (i32.shl (local.get $bits) (i32.const 1)) (i32.const 24)))
    (f32.reinterpret_i32
      (if (result i32) (i32.gt_u (local.get $exponent) (i32.const 148))
        (then (local.get $bits))
        (else
          (i32.and (local.get $bits)
            (select (i32.const 0x80000000)
              (i32.shr_s (i32.const 0xff800000) (i32.sub (local.get $exponent) (i32.const 127)))
              (i32.lt_u (local.get $exponent) (i32.const 127))))))))

  (func $near_with_a_store (param $x f32) (result f32) (local $bits i32) (local $exponent i32)
    (f32.store (i32.const 12) (local.get $x))
    (local.set $bits (i32.reinterpret_f32 (f32.add (local.get $x) (f32.copysign (f32.const 0x1.fffffep-2) (local.get $x)))))
    (local.set $exponent (i32.shr_u (i32.shl (local.get $bits) (i32.const 1)) (i32.const 24)))
    (f32.reinterpret_i32
      (if (result i32) (i32.gt_u (local.get $exponent) (i32.const 149))
        (then (local.get $bits))
        (else
          (i32.and (local.get $bits)
            (select (i32.const 0x80000000)
              (i32.shr_s (i32.const 0xff800000) (i32.sub (local.get $exponent) (i32.const 127)))
              (i32.lt_u (local.get $exponent) (i32.const 127))))))))

  (func $near_traps_at_the_limit (param $x f32) (result i32)
    (if (f32.le (f32.abs (local.tee $x (f32.nearest (local.get $x)))) (f32.const 0x1p31))
      (then (return (i32.trunc_f32_s (local.get $x)))))
    (i32.const 0x80000000))

  (func $near_other_zero (param $x f32) (param $y f32) (result f32)
    (select (local.get $y) (local.get $x) (i32.or (f32.ne (local.get $x) (local.get $x)) (f32.ge (local.get $y) (local.get $x)))))

  (func $near_floor_as_bits (param $x f32) (result i32) (i32.reinterpret_f32 (f32.floor (local.get $x))))

  (func $round (export "round") (param $x f32) (result f32)
    (call $round_by_adding (local.get $x)))

  (func $double_round (export "double_round") (param $x f64) (result f64)
    (call $double_round_by_adding (local.get $x)))

  (func $through_a_wrapper (export "through_a_wrapper") (param $x f32) (result f32)
    (call $wrapper (local.get $x)))

  (func $floor (export "floor") (param $x f32) (result f32)
    (call $floor_by_masks (local.get $x)))

  (func $convert (export "convert") (param $x f32) (result i32)
    (call $to_integer (local.get $x)))

  (func $extremes (export "extremes") (param $x f32) (param $y f32) (result f32 f32)
    (call $least (local.get $x) (local.get $y))
    (call $greatest (local.get $x) (local.get $y)))

  (func $limits (export "limits") (param $x f32) (result f32 f32 f32 f32 f32 f32 f32)
    (call $least (local.get $x) (f32.const 6))
    (call $least (local.get $x) (f32.const 0))
    (call $least (local.get $x) (f32.const -0))
    (call $least (local.get $x) (f32.const nan:0x1))
    (call $greatest (local.get $x) (f32.const -1))
    (call $greatest (local.get $x) (f32.const 0))
    (call $greatest (local.get $x) (f32.const -0)))

  (func $round_lanes (export "round_lanes") (param $v v128) (result v128)
    (call $round_by_masks (f32x4.extract_lane 0 (local.get $v)))
    (f32x4.splat)
    (call $round_by_masks (f32x4.extract_lane 1 (local.get $v)))
    (f32x4.replace_lane 1)
    (call $round_by_masks (f32x4.extract_lane 2 (local.get $v)))
    (f32x4.replace_lane 2)
    (call $round_by_masks (f32x4.extract_lane 3 (local.get $v)))
    (f32x4.replace_lane 3))

  (func $convert_lanes (export "convert_lanes") (param $v v128) (result v128)
    (call $to_integer (call $least (f32x4.extract_lane 0 (local.get $v)) (f32.const 6)))
    (i32x4.splat)
    (call $to_integer (call $least (f32x4.extract_lane 1 (local.get $v)) (f32.const 6)))
    (i32x4.replace_lane 1)
    (call $to_integer (call $least (f32x4.extract_lane 2 (local.get $v)) (f32.const 6)))
    (i32x4.replace_lane 2)
    (call $to_integer (call $least (f32x4.extract_lane 3 (local.get $v)) (f32.const 6)))
    (i32x4.replace_lane 3))

  (func $near_calls (export "near_calls") (param $x f32) (param $y f32) (result f32 f32 f32 f32 f32 i32 i32)
    (call $near_ties_to_even (local.get $x))
    (call $near_nudged_by_a_half (local.get $x))
    (call $near_one_exponent_short (local.get $x))
    (call $near_with_a_store (local.get $x))
    (call $near_other_zero (local.get $x) (local.get $y))
    (call $near_traps_at_the_limit (local.get $x))
    (call $near_floor_as_bits (local.get $x))))
