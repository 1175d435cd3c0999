;; The first draft of this copy loses on one target. Both runs must then try the same second draft.
(module
  (memory i32 1)
  (func (export "scatter") (param $out i32) (param $x i32) (param $a v128) (result v128) (local $v128_1 v128) (local $v128_2 v128) (local $i1 i32) (local $i2 i32)
    ;; The loops always end in a trap.
    (if (i32.and (local.get $x) (i32.const 1)) (then (return (local.get $a))))
    (loop
      (loop
        (local.set $v128_2
          (i8x16.shuffle 0 1 2 3 16 17 18 19 4 5 6 7 16 17 18 19
            (i32x4.replace_lane 1
              (i32x4.replace_lane 0 (local.get $a) (i32.load8_s (local.get $i2)))
              (i32.load8_s offset=16 (local.get $i2)))
            (local.get $a)))
        (i32.store16 offset=400
          (i32.add
            (local.get $out)
            (i32x4.extract_lane 0 (i32x4.mul (local.get $v128_1) (v128.const i64x2 0x600000006 0x600000006))))
          (local.get $x))
        (i32.store16 offset=400
          (i32.add
            (local.get $out)
            (i32x4.extract_lane 1 (i32x4.mul (local.get $v128_1) (v128.const i64x2 0x600000006 0x600000006))))
          (local.get $x))
        (v128.store16_lane 0
          (i32.or (local.get $i1) (i32.const 200))
          (i8x16.shuffle 0 8 0 0 0 0 0 0 0 0 0 0 0 0 0 0
            (i64x2.add (i64x2.shl (local.get $v128_2) (i32.const 7)) (local.get $a))
            (local.get $a)))
        (local.set $i1 (i32.add (local.get $i1) (i32.const -2)))
        (local.set $i2 (i32.add (local.get $i2) (i32.const -32)))
        (local.set $v128_1 (i32x4.add (local.get $v128_1) (v128.const i64x2 0xfffffffefffffffe 0xfffffffefffffffe)))
        (br_if 0 (local.get $i2))))
    (local.get $a)))
