;; Short copies and fills in loops.
;; fires: expand-bulk-memory
(module
  (memory 1)

  (func $copy_3 (export "copy_3") (param $out i32) (param $p i32) (param $byte i32) (param $n i32)
    (loop $next
      (memory.copy (local.get $out) (local.get $p) (i32.const 3))
      (local.set $out (i32.add (local.get $out) (i32.and (local.get $byte) (i32.const 63))))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 16))) (i32.const 0)))))

  (func $copy_12 (export "copy_12") (param $out i32) (param $p i32) (param $byte i32) (param $n i32)
    (loop $next
      (memory.copy (local.get $out) (local.get $p) (i32.const 12))
      (local.set $out (i32.add (local.get $out) (i32.and (local.get $byte) (i32.const 63))))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 16))) (i32.const 0)))))

  (func $copy_36 (export "copy_36") (param $out i32) (param $p i32) (param $byte i32) (param $n i32)
    (loop $next
      (memory.copy (local.get $out) (local.get $p) (i32.const 36))
      (local.set $out (i32.add (local.get $out) (i32.and (local.get $byte) (i32.const 63))))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 16))) (i32.const 0)))))

  (func $copy_8_to_15 (export "copy_8_to_15") (param $out i32) (param $p i32) (param $byte i32) (param $n i32)
    (loop $next
      (memory.copy (local.get $out) (local.get $p) (i32.add (i32.and (local.get $n) (i32.const 7)) (i32.const 8)))
      (local.set $out (i32.add (local.get $out) (i32.and (local.get $byte) (i32.const 63))))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 16))) (i32.const 0)))))

  (func $clear_32 (export "clear_32") (param $out i32) (param $p i32) (param $byte i32) (param $n i32)
    (loop $next
      (memory.fill (local.get $out) (i32.const 0) (i32.const 32))
      (local.set $out (i32.add (local.get $out) (i32.and (local.get $byte) (i32.const 63))))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 16))) (i32.const 0)))))

  (func $fill_4_to_7 (export "fill_4_to_7") (param $out i32) (param $p i32) (param $byte i32) (param $n i32)
    (loop $next
      (memory.fill (local.get $out) (local.get $byte) (i32.add (i32.and (local.get $n) (i32.const 3)) (i32.const 4)))
      (local.set $out (i32.add (local.get $out) (i32.and (local.get $byte) (i32.const 63))))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 16))) (i32.const 0)))))

  (func $near_too_long (export "near_too_long") (param $out i32) (param $p i32) (param $byte i32) (param $n i32)
    (loop $next
      (memory.copy (local.get $out) (local.get $p) (i32.const 65))
      (local.set $out (i32.add (local.get $out) (i32.and (local.get $byte) (i32.const 63))))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 16))) (i32.const 0)))))

  (func $near_may_be_empty (export "near_may_be_empty") (param $out i32) (param $p i32) (param $byte i32) (param $n i32)
    (loop $next
      (memory.copy (local.get $out) (local.get $p) (i32.add (i32.and (local.get $n) (i32.const 7)) (i32.const 0)))
      (local.set $out (i32.add (local.get $out) (i32.and (local.get $byte) (i32.const 63))))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 16))) (i32.const 0)))))

  (func $near_lengths_far_apart (export "near_lengths_far_apart") (param $out i32) (param $p i32) (param $byte i32) (param $n i32)
    (loop $next
      (memory.copy (local.get $out) (local.get $p) (i32.add (i32.and (local.get $n) (i32.const 15)) (i32.const 8)))
      (local.set $out (i32.add (local.get $out) (i32.and (local.get $byte) (i32.const 63))))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 16))) (i32.const 0)))))

  (func $near_outside_a_loop (export "near_outside_a_loop") (param $out i32) (param $p i32) (local v128)
    (memory.copy (local.get $out) (local.get $p) (i32.const 32))))
