;; Loops whose copies once behaved differently.
(module
  (memory (export "memory") 1)
  (func $has_simd (export "has_simd") (param $v v128) (result v128) (i8x16.abs (local.get $v)))
  ;; Enough work for a copy to pay.
  (func $heavy (param $x f32) (result f32)
    local.get $x
    local.get $x f32.mul f32.const 2 f32.add
    local.get $x f32.mul f32.const 3 f32.add
    local.get $x f32.mul f32.const 4 f32.add
    local.get $x f32.mul f32.const 5 f32.add
    local.get $x f32.mul f32.const 6 f32.add
    local.get $x f32.mul f32.const 7 f32.add
    local.get $x f32.mul f32.const 8 f32.add
    local.get $x f32.mul f32.const 9 f32.add
    local.get $x f32.mul f32.const 10 f32.add
    local.get $x f32.mul f32.const 11 f32.add
    local.get $x f32.mul f32.const 12 f32.add
    local.get $x f32.mul f32.const 13 f32.add)

  ;; The tests of four iterations are not evenly spaced.
  (func $uneven_latches (export "uneven_latches") (param $out i32) (param $p i32) (param $n i32) (result i32)
    (local $i i32) (local $j i32)
    (block
      (loop
        (i32.store (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
          (i32.mul (i32.load (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2)))) (i32.const 77)))
        (local.set $j (i32.or (local.get $i) (i32.const 1)))
        (local.set $i (i32.add (local.get $i) (i32.const 1)))
        (br_if 0 (i32.lt_u (local.get $j) (local.get $n)))))
    (local.get $i))

  ;; The store's address is known only after the inner loop, whose loads it may overlap.
  (func $late_address (export "late_address") (param $out i32) (param $p i32) (param $n i32) (param $stride i32) (result i32)
    (local $i i32) (local $j i32) (local $s f32)
    (block
      (loop
        (local.set $s (f32.const 0))
        (local.set $j (i32.const 0))
        (loop
          (local.set $s (f32.add (local.get $s) (f32.mul (f32.const 0.125)
            (f32.load (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $j)) (i32.const 2)))))))
          (br_if 0 (i32.lt_u (local.tee $j (i32.add (local.get $j) (i32.const 1))) (local.get $stride))))
        (f32.store (i32.add (local.get $out) (i32.shl (i32.add (local.get $i) (local.get $j)) (i32.const 2))) (local.get $s))
        (br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))
    (local.get $i))

  ;; A vector counts the iterations of the inner loop, not the passes.
  (func $inner_vector_induction (export "inner_vector_induction") (param $out i32) (param $p i32) (param $n i32) (param $stride i32) (result i32)
    (local $i i32) (local $j i32) (local $s i32) (local $v v128)
    (block
      (loop
        (local.set $j (i32.const 0))
        (local.set $v (v128.const i32x4 1 2 3 4))
        (loop
          (local.set $s (i32x4.extract_lane 0 (i32x4.add (local.get $v)
            (v128.load (i32.add (local.get $p) (i32.mul (local.get $j) (local.get $j)))))))
          (local.set $v (i32x4.add (local.get $v) (v128.const i32x4 5 5 5 5)))
          (br_if 0 (i32.lt_u (local.tee $j (i32.add (local.get $j) (i32.const 1))) (local.get $stride))))
        (i32.store (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
          (i32.add (local.get $s) (i32.load (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2))))))
        (br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))
    (local.get $i))

  ;; One exit tests a carried flag, and another only the index.
  (func $carried_flag (export "carried_flag") (param $out i32) (param $p i32) (param $n i32) (param $limit i32) (result i32)
    (local $i i32) (local $stop i32)
    (block
      (loop
        (br_if 1 (i32.eq (i32.and (local.get $i) (i32.const 1023)) (local.get $limit)))
        (br_if 1 (local.get $stop))
        (local.set $stop (i32.eqz (i32.and (i32.load (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2)))) (i32.const 7))))
        (f32.store (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
          (call $heavy (f32.load (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2))))))
        (br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))
    (local.get $i))

  ;; The step is loaded, and from the second iteration on the loop overwrites it.
  (func $overwritten_step (export "overwritten_step") (param $out i32) (param $p i32) (param $n i32) (param $q1 i32) (param $q2 i32) (result i32)
    (local $i i32) (local $k i32)
    (block
      (loop
        (local.set $k (i32.add (local.get $k) (i32.load offset=8 (local.get $q1))))
        (f32.store (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
          (call $heavy (f32.load (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2))))))
        (i32.store offset=8 (local.get $q2) (i32.const 3))
        (local.set $q2 (local.get $q1))
        (br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))
    (local.get $k))

  ;; What a doubly nested loop starts from is also read after it, where it has not run.
  (func $skipped_nest (export "skipped_nest") (param $out i32) (param $p i32) (param $n i32) (param $stride i32) (param $flag i32) (result i32)
    (local $i i32) (local $j i32) (local $k i32) (local $y f32) (local $s f32) (local $t f32)
    (block
      (loop
        (local.set $y (f32.load (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2)))))
        (local.set $s (f32.const 0))
        (if (i32.and (local.get $flag) (i32.const 1)) (then
          (local.set $j (i32.const 0))
          (loop
            (local.set $t (local.get $y))
            (local.set $k (i32.const 0))
            (loop
              (local.set $t (f32.add (local.get $t) (call $heavy
                (f32.load (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 2)))))))
              (br_if 0 (i32.lt_u (local.tee $k (i32.add (local.get $k) (i32.const 1))) (local.get $stride))))
            (local.set $s (f32.add (local.get $s) (local.get $t)))
            (br_if 0 (i32.lt_u (local.tee $j (i32.add (local.get $j) (i32.const 1))) (local.get $stride))))))
        (f32.store (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2))) (call $heavy (f32.add (local.get $s) (local.get $y))))
        (br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))
    (local.get $i))

  ;; Products inside the inner loop are computed like those after it.
  (func $alike_across_a_loop (export "alike_across_a_loop") (param $out i32) (param $p i32) (param $q i32) (param $n i32) (param $stride i32) (result i32)
    (local $i i32) (local $k i32) (local $y f32) (local $u f32) (local $s f32)
    (block
      (loop
        (local.set $y (f32.load (local.get $q)))
        (local.set $u (f32.load offset=4 (local.get $q)))
        (local.set $q (i32.add (local.get $q) (local.get $stride)))
        (local.set $s (f32.const 0))
        (local.set $k (i32.const 0))
        (loop
          (local.set $s (f32.add (local.get $s) (call $heavy
            (f32.load (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 2)))))))
          (local.set $s (f32.add (local.get $s) (f32.mul (local.get $y) (f32.convert_i32_s (local.get $k)))))
          (local.set $s (f32.sub (local.get $s) (f32.mul (local.get $u) (f32.convert_i32_s (local.get $k)))))
          (br_if 0 (i32.lt_u (local.tee $k (i32.add (local.get $k) (i32.const 1))) (local.get $stride))))
        (f32.store (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2))) (f32.add
          (f32.div
            (f32.mul (local.get $y) (f32.convert_i32_s (local.get $k)))
            (f32.mul (local.get $u) (f32.convert_i32_s (local.get $k))))
          (f32.add (f32.mul (local.get $y) (f32.convert_i32_s (local.get $k))) (local.get $s))))
        (br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))
    (local.get $i))
)
