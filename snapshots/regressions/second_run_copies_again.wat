;; A second run gave this loop another copy.
(module
  (memory i32 1 2)
  (global $v128 (mut v128) (v128.const i64x2 0x41424344 0x0))
  (func (param $a v128) (result v128) (local $v128_1 v128) (local $v128_2 v128) (local $v128_3 v128) (local $i0 i32)
    (block
      (loop
        (local.set $v128_2 (local.get $v128_1))
        (v128.store16_lane 1
          (local.get $i0)
          (local.set $v128_3
            (v128.and
              (local.get $a)
              (i32x4.add (local.get $v128_2) (v128.const i64x2 0xc77ffeffc370d1f1 0xc77fff00c77fff00))))
          (i16x8.splat (i32x4.extract_lane 0 (local.get $v128_3))))
        (local.set $v128_1 (i32x4.add (local.get $v128_1) (v128.const i64x2 0x200000002 0x200000002)))
        (br_if 1 (local.tee $i0 (i32.add (i32.const 2) (local.get $i0))))
        (br 0)))
    (global.set $v128 (local.get $v128_2))
    (local.get $a)))
