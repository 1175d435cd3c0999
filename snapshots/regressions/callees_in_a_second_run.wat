;; A second run passed over the loop's function, so it did not know the callee, and cut the other function's blocks elsewhere.
(module
  (memory i32 1)
  (func $overwrite (param i32 v128))
  (func (param $p i32) (param $out i32) (param $x i32) (param $a v128) (param $b v128) (result v128)
    (if
      (local.get $x)
      (then)
      (else
        (call $overwrite (local.get $p) (local.get $a))
        (v128.store16_lane 0 (local.get $out) (local.get $a))
        (v128.store16_lane 1 (local.get $out) (local.get $a))
        (v128.store16_lane 2 (i32.add (local.get $out) (i32.const 4)) (local.get $a))
        (v128.store16_lane 3 (local.get $out) (local.get $a))
        (v128.store16_lane 4 (i32.add (i32.const 8) (local.get $out)) (local.get $a))
        (v128.store16_lane 5 (local.get $out) (local.get $a))
        (v128.store16_lane 6 (i32.add (local.get $out) (i32.const 12)) (local.get $a))
        (v128.store16_lane 7 (local.get $out) (local.get $a))))
    (local.get $b))
  (func (param $out i32) (param $x i32) (param $b v128) (param $c v128) (result i32) (local $i1 i32)
    (loop
      (drop (v128.load64_zero (local.get $i1)))
      (v128.store64_lane 0 (local.get $x) (local.get $b))
      (call $overwrite (local.get $out) (local.get $c))
      (local.set $i1 (i32.add (local.get $i1) (i32.const 8)))
      (br_if 0 (i32.lt_u (local.get $i1) (i32.const 4096))))
    (local.get $x)))
