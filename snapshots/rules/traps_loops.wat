;; A copy that does several trips at once must leave behind all that the trips would.
;; fires: widen-loop
(module
  (memory 1 1)
  (func (export "last_value") (param $out i32) (param $p i32) (param $n i32) (result v128) (local $last v128)
    (local.set $n (i32.add (local.get $n) (i32.const 1)))
    (loop $next
      (v128.store32_lane 0 (local.get $out) (local.tee $last (i8x16.abs (v128.load32_zero (local.get $p)))))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $last))

  (func (export "near_rotating_references") (param $out i32) (param $p i32) (param $n i32) (result i32 i32 i32)
    (local $a i31ref) (local $b i31ref) (local $c i31ref) (local $spare i31ref)
    (local.set $a (ref.i31 (i32.const 1)))
    (local.set $b (ref.i31 (i32.const 2)))
    (local.set $c (ref.i31 (i32.const 3)))
    (loop $next
      (v128.store32_lane 0 (local.get $out) (i8x16.abs (v128.load32_zero (local.get $p))))
      (local.set $spare (local.get $a))
      (local.set $a (local.get $b))
      (local.set $b (local.get $c))
      (local.set $c (local.get $spare))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (i31.get_u (local.get $a))
    (i31.get_u (local.get $b))
    (i31.get_u (local.get $c)))

  ;; In these two, with `$out` wholly out of bounds, the first trip traps before it writes to `$p`.
  (func (export "near_first_store_traps") (param $out i32) (param $p i32) (param $n i32) (local $v v128)
    (local.set $n (i32.add (local.get $n) (i32.const 1)))
    (loop $next
      (local.set $v (i8x16.abs (v128.load32_zero (local.get $p))))
      (v128.store32_lane 0 (local.get $out) (local.get $v))
      (v128.store32_lane 0 (local.get $p) (local.get $v))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))

  (func (export "near_unread_load_traps") (param $out i32) (param $p i32) (param $n i32) (local $v v128)
    (local.set $n (i32.add (local.get $n) (i32.const 1)))
    (loop $next
      (local.set $v (i8x16.abs (v128.load32_zero (local.get $p))))
      (drop (v128.load32_zero (local.get $out)))
      (v128.store32_lane 0 (local.get $p) (local.get $v))
      (v128.store32_lane 0 (local.get $out) (local.get $v))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))))
