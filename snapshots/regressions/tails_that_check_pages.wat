;; A copy for short rows may trap only where the original would, and before it writes.
(module
  (memory 1)
  (func (export "identity") (param $v v128) (result v128) (local.get $v))
  ;; The original seldom reads the second buffer.
  (func (export "chosen_address") (param $out i32) (param $p i32) (param $q i32) (param $n i32) (local $i i32) (local $x i32) (local $row i32)
    (loop $rows
      (local.set $i (i32.const 0))
      (loop $next
        (local.set $x (i32.load8_u (i32.add (local.get $p) (local.get $i))))
        (i32.store8 (i32.add (local.get $out) (local.get $i))
          (i32.load8_u
            (i32.add (select (local.get $p) (local.get $q) (i32.ne (local.get $x) (i32.const 77))) (local.get $i))))
        (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
      (br_if $rows (i32.lt_u (local.tee $row (i32.add (local.get $row) (i32.const 1))) (i32.const 2)))))
  ;; Only the unread load tries the second buffer before the first store.
  (func (export "unread_load") (param $out i32) (param $p i32) (param $q i32) (param $n i32) (local $i i32) (local $x i32) (local $row i32)
    (loop $rows
      (local.set $i (i32.const 0))
      (loop $next
        (local.set $x (i32.load8_u (i32.add (local.get $p) (local.get $i))))
        (drop (i32.load8_u (i32.add (local.get $q) (local.get $i))))
        (i32.store8 (i32.add (local.get $out) (local.get $i)) (i32.add (local.get $x) (i32.const 1)))
        (i32.store8 (i32.add (local.get $q) (local.get $i)) (i32.add (local.get $x) (i32.const 2)))
        (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
      (br_if $rows (i32.lt_u (local.tee $row (i32.add (local.get $row) (i32.const 1))) (i32.const 2))))))
