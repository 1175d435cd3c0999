;; A branch limits $key on one way only. The limit once stayed on the local, and so on the result.
(module
  (memory 1)
  (func (export "identity") (param $v v128) (result v128) (local.get $v))
  (func (export "last_key") (param $out i32) (param $p i32) (param $n i32) (result i32)
    (local $key i32) (local $last i32)
    (loop $next
      (local.set $key (i32.load8_s (local.get $p)))
      (i32.store8
        (local.get $out)
        (if (result i32) (i32.lt_u (local.get $key) (i32.const 16))
          (then (i32.load8_s offset=1536 (local.get $key)))
          (else (i32.const 7))))
      (local.set $last (local.get $key))
      (local.set $out (i32.add (local.get $out) (i32.const 1)))
      (local.set $p (i32.add (local.get $p) (i32.const 1)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.get $last)))
