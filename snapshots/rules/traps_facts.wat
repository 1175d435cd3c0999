;; Free is not known: a bit that nobody reads may change, and then nothing is known of it.
;; fires: drop-operation
(module
  (func (export "mask_twice") (param $v v128) (result v128)
    (v128.and (i32x4.shr_u (local.get $v) (i32.const 24)) (v128.const i32x4 255 255 255 255)))

  ;; Either mask makes the other needless, but not both at once.
  (func (export "near_both_operands") (param $v v128) (param $w v128) (result v128)
    (v128.and
      (v128.and (local.get $v) (v128.const i32x4 255 255 255 255))
      (v128.and (local.get $w) (v128.const i32x4 255 255 255 255))))

  ;; The outer mask frees the zero bytes of the shuffle, and those zeros make the mask needless.
  (func (export "near_freed_zeros") (param $v v128) (result v128)
    (v128.and
      (i8x16.shuffle 3 16 16 16 9 16 16 16 1 16 16 16 14 16 16 16 (local.get $v) (v128.const i64x2 0 0))
      (v128.const i32x4 255 255 255 255)))

  ;; A narrowing may stand in for the truncation only while the mask keeps the high bytes zero.
  (func (export "near_demand_grows") (param $v v128) (param $w v128) (result v128)
    (i8x16.shuffle 0 4 8 12 16 20 24 28 0 4 8 12 16 20 24 28
      (i32x4.add (v128.and (local.get $v) (v128.const i32x4 63 63 63 63)) (v128.const i32x4 1 2 3 4))
      (v128.and (local.get $w) (v128.const i32x4 255 255 255 255))))

  ;; What is known of a loop's value comes from its own last trip.
  (func (export "near_known_round_a_loop") (param $v v128) (param $w v128) (param $n i32) (result v128)
    (local $sum v128)
    (loop $next
      (local.set $v (v128.xor (local.get $v) (v128.and (local.get $sum) (v128.const i16x8 255 255 255 255 255 255 255 255))))
      (local.set $sum
        (v128.and (i16x8.add (local.get $sum) (local.get $w)) (v128.const i16x8 255 255 255 255 255 255 255 255)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.get $v)))
