;; Copies that trap as the original does, instead of asking for the size of a memory that can grow.
;; fires: widen-loop, vectorize-loop
(module
  (memory 1)

  (func (export "bytes_of_words") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (loop $next
      (v128.store (local.get $out) (v128.load16x4_s (local.get $p)))
      (local.set $out (i32.add (local.get $out) (i32.const 1)))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  (func (export "near_load_after_the_first_store") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (loop $next
      (v128.store (local.get $out) (v128.load16x4_s (local.get $p)))
      (i32.store8 offset=15 (local.get $out) (i32.load8_u (local.get $q)))
      (local.set $out (i32.add (local.get $out) (i32.const 1)))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (local.set $q (i32.add (local.get $q) (i32.const 1)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  (func (export "near_unread_load") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (loop $next
      (drop (i32.load8_u (local.get $q)))
      (v128.store (local.get $out) (v128.load16x4_s (local.get $p)))
      (local.set $out (i32.add (local.get $out) (i32.const 1)))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (local.set $q (i32.add (local.get $q) (i32.const 1)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  ;; It stores nothing, so any of its loads may trap.
  (func (export "only_reads") (param $p i32) (param $n i32) (result i32) (local $sum i32)
    (loop $next
      (local.set $sum (i32.add (local.get $sum) (i32.load8_u (local.get $p))))
      (local.set $p (i32.add (local.get $p) (i32.const 1)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.get $sum))

  (func (export "near_unread_load_reaches_further") (param $p i32) (param $n i32) (result i32) (local $sum i32)
    (loop $next
      (drop (i32.load8_u offset=3 (local.get $p)))
      (local.set $sum (i32.add (local.get $sum) (i32.load8_u (local.get $p))))
      (local.set $p (i32.add (local.get $p) (i32.const 1)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.get $sum))

  (func (export "near_exit_before_the_end") (param $p i32) (param $n i32) (result i32) (local $sum i32)
    (loop $next
      (if (i32.eqz (i32.load8_u (local.get $p))) (then (return (local.get $sum))))
      (local.set $sum (i32.add (local.get $sum) (i32.load8_u (local.get $p))))
      (local.set $p (i32.add (local.get $p) (i32.const 1)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.get $sum)))
