;; Every reader counts. Each shuffle has one reader that needs a single lane, and one that needs all.
;; fires: extract-at-source
(module
  (memory 1)
  (global $seen (mut v128) (v128.const i64x2 0 0))
  (tag $error)
  (func $throw_if (param $x i32) (if (i32.and (local.get $x) (i32.const 1)) (then (throw $error))))
  (func $keep (param $v v128) (global.set $seen (local.get $v)))

  (func (export "one_reader") (param $v v128) (result i32)
    (i8x16.extract_lane_u 0 (i8x16.shuffle 9 3 7 1 0 0 5 2 8 8 4 15 6 0 1 3 (local.get $v) (local.get $v))))

  (func (export "near_next_iteration") (param $v v128) (param $n i32) (result i32) (local $sum i32)
    (loop $next
      (local.set $v (i8x16.shuffle 9 3 7 1 0 0 5 2 8 8 4 15 6 0 1 3 (local.get $v) (local.get $v)))
      (local.set $sum (i32.add (local.get $sum) (i8x16.extract_lane_u 0 (local.get $v))))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.get $sum))

  (func (export "near_other_branch") (param $v v128) (param $x i32) (result i32)
    (local.set $v (i8x16.shuffle 9 3 7 1 0 0 5 2 8 8 4 15 6 0 1 3 (local.get $v) (local.get $v)))
    (if (result i32) (i32.and (local.get $x) (i32.const 1))
      (then (i8x16.extract_lane_u 0 (local.get $v)))
      (else (i8x16.bitmask (local.get $v)))))

  (func (export "near_table_target") (param $v v128) (param $x i32) (result i32)
    (i8x16.bitmask
      (block $all (result v128)
        (return (i8x16.extract_lane_u 0
          (block $one (result v128)
            (br_table $one $all $one
              (i8x16.shuffle 9 3 7 1 0 0 5 2 8 8 4 15 6 0 1 3 (local.get $v) (local.get $v))
              (i32.and (local.get $x) (i32.const 3)))))))))

  (func (export "near_handler") (param $v v128) (param $x i32) (result i32)
    (block $caught
      (try_table (catch_all $caught)
        (local.set $v (i8x16.shuffle 9 3 7 1 0 0 5 2 8 8 4 15 6 0 1 3 (local.get $v) (local.get $v)))
        (call $throw_if (local.get $x))
        (local.set $v (i8x16.splat (i8x16.extract_lane_u 0 (local.get $v))))))
    (i8x16.bitmask (local.get $v)))

  (func (export "near_global") (param $v v128) (result i32)
    (global.set $seen (local.tee $v (i8x16.shuffle 9 3 7 1 0 0 5 2 8 8 4 15 6 0 1 3 (local.get $v) (local.get $v))))
    (i8x16.extract_lane_u 0 (local.get $v)))

  (func (export "near_call") (param $v v128) (result i32)
    (call $keep (local.tee $v (i8x16.shuffle 9 3 7 1 0 0 5 2 8 8 4 15 6 0 1 3 (local.get $v) (local.get $v))))
    (i8x16.extract_lane_u 0 (local.get $v)))

  (func (export "near_result") (param $v v128) (result v128 i32)
    (local.tee $v (i8x16.shuffle 9 3 7 1 0 0 5 2 8 8 4 15 6 0 1 3 (local.get $v) (local.get $v)))
    (i8x16.extract_lane_u 0 (local.get $v))))
