;; Locals are live into a legacy handler from any call in its `try`.
;; fires: extract-at-source
(module
  (memory 1)
  (global $seen (mut v128) (v128.const i64x2 0 0))
  (tag $error (param v128))
  (func $throw_if (param $v v128) (param $x i32)
    (if (i32.and (local.get $x) (i32.const 1)) (then (throw $error (local.get $v)))))

  (func (export "handler_reads_one_lane") (param $p i32) (param $v v128) (param $x i32) (local $t v128)
    (local.set $t (i8x16.shuffle 9 3 7 1 0 0 5 2 8 8 4 15 6 0 1 3 (local.get $v) (local.get $v)))
    try
      (call $throw_if (local.get $v) (local.get $x))
    catch $error
      (global.set $seen)
      (i32.store (local.get $p) (i8x16.extract_lane_u 0 (local.get $t)))
    end)

  (func (export "near_handler") (param $v v128) (param $x i32) (result v128)
    try
      (local.set $v (i8x16.shuffle 9 3 7 1 0 0 5 2 8 8 4 15 6 0 1 3 (local.get $v) (local.get $v)))
      (call $throw_if (v128.const i64x2 0 0) (local.get $x))
      (local.set $v (i8x16.splat (i8x16.extract_lane_u 0 (local.get $v))))
    catch_all
    end
    (local.get $v))

  (func (export "near_delegate") (param $v v128) (param $x i32) (result v128)
    try $outer
      try
        (local.set $v (i8x16.shuffle 9 3 7 1 0 0 5 2 8 8 4 15 6 0 1 3 (local.get $v) (local.get $v)))
        (call $throw_if (v128.const i64x2 0 0) (local.get $x))
        (local.set $v (i8x16.splat (i8x16.extract_lane_u 0 (local.get $v))))
      delegate $outer
    catch_all
    end
    (local.get $v)))
