;; Loads trap, addresses wrap in a memory that may reach 4 GiB, and stores trap part-way.
;; fires: merge-loads
(module
  (memory 1)
  (memory $shared 1 1 shared)

  (func (export "by_offsets") (param $p i32) (result v128)
    (v128.load32_lane offset=4 1 (local.get $p) (v128.load32_zero (local.get $p))))

  (func (export "near_dead_lane") (param $p i32) (param $v v128) (result i32)
    (i32x4.extract_lane 0 (v128.load32_lane 1 (local.get $p) (local.get $v))))

  (func (export "near_mostly_dead_load") (param $p i32) (result i32)
    (i8x16.extract_lane_u 0 (v128.load (local.get $p))))

  (func (export "near_span_of_twelve") (param $p i32) (result v128)
    (v128.load32_lane offset=8 2 (local.get $p)
      (v128.load32_lane offset=4 1 (local.get $p) (v128.load32_zero (local.get $p)))))

  (func (export "near_store_between") (param $p i32) (param $q i32) (result v128) (local $v v128)
    (local.set $v (v128.load32_zero (local.get $p)))
    (i64.store (local.get $q) (i64.const 0x0123456789abcdef))
    (v128.load32_lane offset=4 1 (local.get $p) (local.get $v)))

  (func (export "near_other_trap_between") (param $p i32) (param $x i32) (result v128) (local $v v128)
    (local.set $v (v128.load32_zero (local.get $p)))
    (drop (i32.div_u (i32.const 1) (i32.and (local.get $x) (i32.const 1))))
    (v128.load32_lane offset=4 1 (local.get $p) (local.get $v)))

  (func (export "near_branch_between") (param $p i32) (param $x i32) (result v128) (local $v v128)
    (local.set $v (v128.load32_zero (local.get $p)))
    (if (i32.and (local.get $x) (i32.const 1))
      (then (local.set $v (v128.load32_lane offset=4 1 (local.get $p) (local.get $v)))))
    (local.get $v))

  (func (export "near_shared") (param $p i32) (result v128)
    (v128.load32_lane $shared offset=4 1 (local.get $p) (v128.load32_zero $shared (local.get $p))))

  (func (export "near_wrapping_address") (param $p i32) (result v128)
    (v128.load32_lane 1 (i32.add (local.get $p) (i32.const 4)) (v128.load32_zero (local.get $p))))

  (func (export "near_ascending_stores") (param $p i32) (param $v v128)
    (v128.store32_lane 0 (local.get $p) (local.get $v))
    (v128.store32_lane offset=4 1 (local.get $p) (local.get $v))
    (v128.store32_lane offset=8 2 (local.get $p) (local.get $v))
    (v128.store32_lane offset=12 3 (local.get $p) (local.get $v)))

  ;; Each trip may read what the one before it wrote, and the last may be the first to trap.
  (func (export "near_streams_that_overlap") (param $out i32) (param $p i32) (param $n i32)
    (loop $next
      (v128.store32_lane 0 (local.get $out) (i8x16.abs (v128.load32_zero (local.get $p))))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))))
