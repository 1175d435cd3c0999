;; A second run changed the output of the first.
(module
  (memory i32 1 65536)
  (func (param $q i32) (param $a v128) (param $c v128) (result v128)
    (i64.store offset=16
      (local.get $q)
      (i64x2.extract_lane 0
        (i64x2.extend_low_i32x4_u
          (i32x4.extend_low_i16x8_u
            (i16x8.extend_low_i8x16_u
              (v128.bitselect (v128.const i64x2 0xffffffff00000020 0xffffff01fff80001) (local.get $c) (local.get $a)))))))
    (local.get $a)))
