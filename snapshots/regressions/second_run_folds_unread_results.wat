;; A cluster in which the first round found nothing had changed in ways that its fingerprint did not show.
(module
  (memory 1)
  (global $g (mut v128) (v128.const i32x4 0 0 0 0))
  ;; Only the dead assignment gives the block's result a type.
  (func $unread_result (param $x i32) (param $d f64) (param $a v128)
    (block $outer
      (block $inner
        (local.set $d (block (result f64) (br_if $inner (local.get $x)) (f64x2.extract_lane 1 (local.get $a))))
        (if (i8x16.all_true (v128.const i64x2 0 0)) (then (br $outer))))))
  ;; The two zeros become one, and then one reader of that goes.
  (func $shared_zero (result i64) (local $first v128) (local $second v128)
    (i64.load16_u (i32x4.all_true (f32x4.ceil (local.get $first))))
    (try_table (loop (global.set $g (i8x16.gt_u (i8x16.splat (memory.size)) (local.get $second)))))))
