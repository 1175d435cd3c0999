;; A copy inside its loop takes an unchanged local for an invariant. The first two are no integers.
(module
  (memory 1)
  (func (export "unchanged_vector") (param $out i32) (param $n i32) (param $limit i32) (param $v v128) (local $x i32)
    (loop $next
      (v128.store8_lane 3 (i32.add (local.get $out) (local.get $x)) (local.tee $v (local.get $v)))
      (local.set $x (i32.add (local.get $x) (i32.const 1)))
      (local.set $x (select (i32.const 0) (local.get $x) (i32.eq (local.get $x) (local.get $limit))))
      (br_if $next (i32.gt_s (local.tee $n (i32.add (local.get $n) (i32.const -1))) (i32.const 0)))))

  (func (export "unchanged_float") (param $out i32) (param $n i32) (param $limit i32) (param $f f32) (local $x i32)
    (loop $next
      (f32.store (i32.add (local.get $out) (i32.shl (local.get $x) (i32.const 2))) (local.tee $f (local.get $f)))
      (local.set $x (i32.add (local.get $x) (i32.const 1)))
      (local.set $x (select (i32.const 0) (local.get $x) (i32.eq (local.get $x) (local.get $limit))))
      (br_if $next (i32.gt_s (local.tee $n (i32.add (local.get $n) (i32.const -1))) (i32.const 0)))))

  ;; Each analysis made a new term for the row, so that unswitching on it never ended.
  (func (export "switch_on_the_row") (param $out i32) (param $p i32) (param $n i32) (param $limit i32)
    (local $x i32) (local $y i32) (local $wraps i32)
    (loop $next
      (block $done
        (block $second
          (block $first (br_table $first $second $done (local.get $y)))
          (i32.store (local.get $out)
            (i32.div_u (i32.load (i32.add (local.get $p) (i32.shl (local.get $x) (i32.const 2)))) (local.get $limit)))
          (br $done))
        (i32.store (local.get $out) (i32.load (i32.add (local.get $p) (i32.shl (local.get $x) (i32.const 2))))))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (local.set $wraps (i32.ge_u (local.tee $x (i32.add (local.get $x) (i32.const 1))) (local.get $limit)))
      (local.set $x (select (i32.const 0) (local.get $x) (local.get $wraps)))
      (local.set $y (i32.add (local.get $y) (local.get $wraps)))
      (br_if $next (i32.gt_s (local.tee $n (i32.add (local.get $n) (i32.const -1))) (i32.const 0))))))
