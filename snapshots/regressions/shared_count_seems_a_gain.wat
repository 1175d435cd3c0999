;; Two shifts that shared a count seemed smaller than the same shifts as they are written, round after round.
(module
  (func (param $x i32) (param $a v128) (result v128) (local $v128_0 v128) (local $v128_1 v128)
    (block $b0 (result v128)
      (block
        (br_if 0 (local.get $x))
        (br $b0
          (local.set $v128_0 (local.get $a))
          (i32x4.extend_low_i16x8_s
            (local.set $v128_1 (local.get $v128_0))
            (i8x16.shuffle 0 1 4 5 8 9 12 13 0 1 0 1 0 1 0 1 (local.get $v128_1) (local.get $v128_1)))))
      (local.get $a))))
