;; A second run changed the output of the first.
(module
  (memory i32 1 1)
  (func (param $q i32) (param $x i32) (param $b v128) (result v128) (local $v128_0 v128) (local $v128_1 v128) (local $v128_2 v128)
    (i32.store16 offset=8
      (local.get $q)
      (block (result i32)
        (block
          (br_if 0 (local.get $x))
          (br 1
            (i16x8.extract_lane_u 0
              (local.tee $v128_0
                (local.set $v128_0
                  (local.set $v128_0 (i8x16.neg (local.get $b)))
                  (local.set $v128_1 (local.get $v128_0))
                  (v128.bitselect
                    (local.tee $v128_2
                      (local.set $v128_1 (local.get $v128_0))
                      (i8x16.shuffle 2 3 0 1 6 7 4 5 10 11 8 9 14 15 12 13 (local.get $v128_1) (local.get $v128_1)))
                    (local.get $v128_1)
                    (i16x8.gt_u (local.get $v128_2) (local.get $v128_1))))
                (i16x8.max_u
                  (local.get $v128_0)
                  (i8x16.shuffle 4 5 0 1 0 1 0 1 12 13 0 1 0 1 0 1
                    (local.tee $v128_1 (local.get $v128_0))
                    (local.get $v128_1))))
              (local.set $v128_1 (local.get $v128_0))
              (i8x16.shuffle 8 9 0 1 0 1 0 1 0 1 0 1 0 1 0 1 (local.get $v128_1) (local.get $v128_1)))))
        (local.get $x)))
    (local.get $b)))
