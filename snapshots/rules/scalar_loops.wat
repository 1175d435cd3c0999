;; Scalar code that gets a checked vector copy.
;; fires: vectorize-loop, vectorize-block
(module
  ;; With a fixed size, no guard pays for asking it, and even a short block gains.
  (memory 1 1)

  ;; With this, the module needs SIMD already.
  (func (export "identity") (param $v v128) (result v128) (local.get $v))

  ;; Unrolled by the compiler, with i | 1 for i + 1 and a second counter.
  (func (export "unrolled_average") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (local $i i32) (local $count i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.shr_u
          (i32.add
            (i32.add
              (i32.load8_u (i32.add (local.get $p) (local.get $i)))
              (i32.load8_u (i32.add (local.get $q) (local.get $i))))
            (i32.const 1))
          (i32.const 1)))
      (i32.store8
        (i32.add (local.get $out) (i32.or (local.get $i) (i32.const 1)))
        (i32.shr_u
          (i32.add
            (i32.add
              (i32.load8_u (i32.add (local.get $p) (i32.or (local.get $i) (i32.const 1))))
              (i32.load8_u (i32.add (local.get $q) (i32.or (local.get $i) (i32.const 1)))))
            (i32.const 1))
          (i32.const 1)))
      (local.set $i (i32.add (local.get $i) (i32.const 2)))
      (br_if $next (i32.lt_s (local.tee $count (i32.add (local.get $count) (i32.const 2))) (local.get $n)))))

  (func (export "sharpen") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32) (local $x i32)
    (loop $next
      (local.set $x
        (i32.shr_s
          (i32.sub
            (i32.mul (i32.load8_u offset=1 (i32.add (local.get $p) (local.get $i))) (i32.const 6))
            (i32.add
              (i32.load8_u (i32.add (local.get $p) (local.get $i)))
              (i32.load8_u offset=2 (i32.add (local.get $p) (local.get $i)))))
          (i32.const 2)))
      (local.set $x (select (local.get $x) (i32.const 0) (i32.gt_s (local.get $x) (i32.const 0))))
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (select (i32.const 255) (local.get $x) (i32.ge_s (local.get $x) (i32.const 255))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "clamp_by_range_test") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32) (local $x i32)
    (loop $next
      (local.set $x (i32.load16_s (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 1)))))
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (select
          (i32.shr_s (i32.xor (local.get $x) (i32.const -1)) (i32.const 31))
          (local.get $x)
          (i32.gt_u (local.get $x) (i32.const 255))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "load_under_branch") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (local $i i32)
    (loop $next
      (f32.store
        (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
        (if (result f32)
          (i32.load8_u (i32.add (local.get $p) (local.get $i)))
          (then (f32.load (i32.add (local.get $q) (i32.shl (local.get $i) (i32.const 2)))))
          (else (f32.const 0))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "store_under_branch") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32) (local $x i32)
    (loop $next
      (block $skip
        (br_if $skip (i32.lt_u (local.tee $x (i32.load8_u (i32.add (local.get $p) (local.get $i)))) (i32.const 128)))
        (i32.store8 (i32.add (local.get $out) (local.get $i)) (local.get $x)))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  ;; The pointer is loaded anew in each iteration, in case a store has changed it.
  (func (export "invariant_pointer") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32)
    (i32.store (local.get $p) (i32.add (local.get $p) (i32.const 64)))
    (loop $next
      (i32.store16
        (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 1)))
        (i32.mul
          (i32.load16_u (i32.add (i32.load (local.get $p)) (i32.shl (local.get $i) (i32.const 1))))
          (i32.const 6)))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "small_table") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (local $i i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.load8_u
          (i32.add (local.get $q) (i32.and (i32.load8_u (i32.add (local.get $p) (local.get $i))) (i32.const 15)))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "interpolated_table") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (local $i i32) (local $k i32) (local $x f32)
    (loop $next
      (local.set $x (f32.mul (f32.load (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2)))) (f32.const 16)))
      (f32.store
        (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
        (if (result f32)
          (i32.le_u (local.tee $k (i32.trunc_sat_f32_u (local.get $x))) (i32.const 62))
          (then
            (f32.add
              (f32.mul
                (f32.sub
                  (f32.load offset=4 (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 2))))
                  (f32.load (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 2)))))
                (f32.sub (local.get $x) (f32.convert_i32_u (local.get $k))))
              (f32.load (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 2))))))
          (else (f32.const 1))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "dot_product") (param $p i32) (param $q i32) (param $n i32) (result i32)
    (local $i i32) (local $sum i32)
    (loop $next
      (local.set $sum
        (i32.add
          (local.get $sum)
          (i32.mul
            (i32.load16_s (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 1))))
            (i32.load16_s (i32.add (local.get $q) (i32.shl (local.get $i) (i32.const 1)))))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
    (local.get $sum))

  (func (export "conditional_count") (param $p i32) (param $n i32) (result i32)
    (local $i i32) (local $sum i32)
    (loop $next
      (if
        (i32.eq (i32.load8_u (i32.add (local.get $p) (local.get $i))) (i32.const 10))
        (then (local.set $sum (i32.add (local.get $sum) (i32.const 1)))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
    (local.get $sum))

  (func (export "least_byte") (param $p i32) (param $n i32) (param $least i32) (result i32)
    (local $i i32) (local $x i32)
    (loop $next
      (local.set $least
        (select
          (local.tee $x (i32.load8_u (i32.add (local.get $p) (local.get $i))))
          (local.get $least)
          (i32.lt_s (local.get $x) (local.get $least))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
    (local.get $least))

  ;; The rows are a run-time stride apart.
  (func (export "distance_of_rows") (param $p i32) (param $q i32) (param $n i32) (result i32)
    (local $i i32) (local $x i32) (local $k i32) (local $sum i32)
    (loop $next
      (local.set $x (i32.sub (i32.load8_u offset=0 (local.get $p)) (i32.load8_u offset=0 (local.get $q))))
      (local.set $sum
        (i32.add
          (local.get $sum)
          (i32.sub (i32.xor (local.get $x) (local.tee $k (i32.shr_s (local.get $x) (i32.const 31)))) (local.get $k))))
      (local.set $x (i32.sub (i32.load8_u offset=1 (local.get $p)) (i32.load8_u offset=1 (local.get $q))))
      (local.set $sum
        (i32.add
          (local.get $sum)
          (i32.sub (i32.xor (local.get $x) (local.tee $k (i32.shr_s (local.get $x) (i32.const 31)))) (local.get $k))))
      (local.set $x (i32.sub (i32.load8_u offset=2 (local.get $p)) (i32.load8_u offset=2 (local.get $q))))
      (local.set $sum
        (i32.add
          (local.get $sum)
          (i32.sub (i32.xor (local.get $x) (local.tee $k (i32.shr_s (local.get $x) (i32.const 31)))) (local.get $k))))
      (local.set $x (i32.sub (i32.load8_u offset=3 (local.get $p)) (i32.load8_u offset=3 (local.get $q))))
      (local.set $sum
        (i32.add
          (local.get $sum)
          (i32.sub (i32.xor (local.get $x) (local.tee $k (i32.shr_s (local.get $x) (i32.const 31)))) (local.get $k))))
      (local.set $x (i32.sub (i32.load8_u offset=4 (local.get $p)) (i32.load8_u offset=4 (local.get $q))))
      (local.set $sum
        (i32.add
          (local.get $sum)
          (i32.sub (i32.xor (local.get $x) (local.tee $k (i32.shr_s (local.get $x) (i32.const 31)))) (local.get $k))))
      (local.set $x (i32.sub (i32.load8_u offset=5 (local.get $p)) (i32.load8_u offset=5 (local.get $q))))
      (local.set $sum
        (i32.add
          (local.get $sum)
          (i32.sub (i32.xor (local.get $x) (local.tee $k (i32.shr_s (local.get $x) (i32.const 31)))) (local.get $k))))
      (local.set $x (i32.sub (i32.load8_u offset=6 (local.get $p)) (i32.load8_u offset=6 (local.get $q))))
      (local.set $sum
        (i32.add
          (local.get $sum)
          (i32.sub (i32.xor (local.get $x) (local.tee $k (i32.shr_s (local.get $x) (i32.const 31)))) (local.get $k))))
      (local.set $x (i32.sub (i32.load8_u offset=7 (local.get $p)) (i32.load8_u offset=7 (local.get $q))))
      (local.set $sum
        (i32.add
          (local.get $sum)
          (i32.sub (i32.xor (local.get $x) (local.tee $k (i32.shr_s (local.get $x) (i32.const 31)))) (local.get $k))))
      (local.set $p (i32.add (local.get $p) (local.get $n)))
      (local.set $q (i32.add (local.get $q) (i32.const 16)))
      (br_if $next (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 8))))
    (local.get $sum))

  (func (export "luma") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.shr_u
          (i32.add
            (i32.add
              (i32.mul (i32.load8_u offset=0 (local.get $p)) (i32.const 77))
              (i32.mul (i32.load8_u offset=1 (local.get $p)) (i32.const 150)))
            (i32.mul (i32.load8_u offset=2 (local.get $p)) (i32.const 29)))
          (i32.const 8)))
      (local.set $p (i32.add (local.get $p) (i32.const 3)))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "reverse") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32)
    (loop $next
      (i32.store16
        (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 1)))
        (i32.load16_u (i32.add (local.get $p) (i32.shl (i32.sub (local.get $n) (local.get $i)) (i32.const 1)))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "checked_index") (param $out i32) (param $p i32) (param $n i32) (param $length i32)
    (local $i i32)
    (block $panic
      (loop $next
        (br_if $panic (i32.ge_u (local.get $i) (local.get $length)))
        (i32.store8
          (i32.add (local.get $out) (local.get $i))
          (i32.xor (i32.load8_u (i32.add (local.get $p) (local.get $i))) (i32.const 85)))
        (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
      (return))
    (unreachable))

  (func (export "first_difference") (param $p i32) (param $q i32) (param $n i32) (result i32)
    (local $i i32)
    (block $found
      (loop $next
        (br_if $found
          (i32.ne
            (i32.load8_u (i32.add (local.get $p) (local.get $i)))
            (i32.load8_u (i32.add (local.get $q) (local.get $i)))))
        (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))
    (local.get $i))

  (func (export "string_length") (param $p i32) (result i32)
    (loop $next (br_if $next (i32.load8_u (local.tee $p (i32.add (local.get $p) (i32.const 1))))))
    (local.get $p))

  (func (export "outer_loop") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (local $i i32) (local $k i32) (local $sum i32)
    (loop $next
      (local.set $sum (i32.const 0))
      (local.set $k (i32.const 0))
      (loop $taps
        (local.set $sum
          (i32.add
            (local.get $sum)
            (i32.mul
              (i32.load8_u (i32.add (i32.add (local.get $p) (local.get $i)) (i32.shl (local.get $k) (i32.const 4))))
              (i32.load8_s (i32.add (local.get $q) (local.get $k))))))
        (br_if $taps
          (i32.le_u (local.tee $k (i32.add (local.get $k) (i32.const 1))) (i32.and (local.get $n) (i32.const 7)))))
      (i32.store (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2))) (local.get $sum))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  ;; Each sum keeps its order, in a lane of its own.
  (func (export "channel_sums") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32) (local $r f32) (local $g f32) (local $b f32) (local $a f32)
    (loop $next
      (local.set $r
        (f32.add (local.get $r) (f32.mul (f32.convert_i32_u (i32.load8_u offset=0 (local.get $p))) (f32.const 0.25))))
      (local.set $g
        (f32.add (local.get $g) (f32.mul (f32.convert_i32_u (i32.load8_u offset=1 (local.get $p))) (f32.const 0.25))))
      (local.set $b
        (f32.add (local.get $b) (f32.mul (f32.convert_i32_u (i32.load8_u offset=2 (local.get $p))) (f32.const 0.25))))
      (local.set $a
        (f32.add (local.get $a) (f32.mul (f32.convert_i32_u (i32.load8_u offset=3 (local.get $p))) (f32.const 0.25))))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
    (f32.store offset=0 (local.get $out) (local.get $r))
    (f32.store offset=4 (local.get $out) (local.get $g))
    (f32.store offset=8 (local.get $out) (local.get $b))
    (f32.store offset=12 (local.get $out) (local.get $a)))

  (func (export "pure_call") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32)
    (loop $next
      (i32.store
        (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
        (call $to_int (f32.load (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2))))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func $to_int (param $x f32) (result i32)
    (if (f32.lt (f32.abs (local.get $x)) (f32.const 1000)) (then (return (i32.trunc_f32_s (local.get $x)))))
    (i32.const -1))

  (func (export "trapping_conversion") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32)
    (loop $next
      (i32.store
        (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
        (i32.trunc_f32_s
          (f32.mul (f32.load (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2)))) (f32.const 0.5))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "straight_line") (param $out i32) (param $p i32) (param $q i32)
    (i32.store16 offset=0
      (local.get $out)
      (i32.sub (i32.load8_u offset=0 (local.get $p)) (i32.load8_u offset=0 (local.get $q))))
    (i32.store16 offset=2
      (local.get $out)
      (i32.sub (i32.load8_u offset=1 (local.get $p)) (i32.load8_u offset=1 (local.get $q))))
    (i32.store16 offset=4
      (local.get $out)
      (i32.sub (i32.load8_u offset=2 (local.get $p)) (i32.load8_u offset=2 (local.get $q))))
    (i32.store16 offset=6
      (local.get $out)
      (i32.sub (i32.load8_u offset=3 (local.get $p)) (i32.load8_u offset=3 (local.get $q))))
    (i32.store16 offset=8
      (local.get $out)
      (i32.sub (i32.load8_u offset=4 (local.get $p)) (i32.load8_u offset=4 (local.get $q))))
    (i32.store16 offset=10
      (local.get $out)
      (i32.sub (i32.load8_u offset=5 (local.get $p)) (i32.load8_u offset=5 (local.get $q))))
    (i32.store16 offset=12
      (local.get $out)
      (i32.sub (i32.load8_u offset=6 (local.get $p)) (i32.load8_u offset=6 (local.get $q))))
    (i32.store16 offset=14
      (local.get $out)
      (i32.sub (i32.load8_u offset=7 (local.get $p)) (i32.load8_u offset=7 (local.get $q))))
    (i32.store16 offset=16
      (local.get $out)
      (i32.sub (i32.load8_u offset=8 (local.get $p)) (i32.load8_u offset=8 (local.get $q))))
    (i32.store16 offset=18
      (local.get $out)
      (i32.sub (i32.load8_u offset=9 (local.get $p)) (i32.load8_u offset=9 (local.get $q))))
    (i32.store16 offset=20
      (local.get $out)
      (i32.sub (i32.load8_u offset=10 (local.get $p)) (i32.load8_u offset=10 (local.get $q))))
    (i32.store16 offset=22
      (local.get $out)
      (i32.sub (i32.load8_u offset=11 (local.get $p)) (i32.load8_u offset=11 (local.get $q))))
    (i32.store16 offset=24
      (local.get $out)
      (i32.sub (i32.load8_u offset=12 (local.get $p)) (i32.load8_u offset=12 (local.get $q))))
    (i32.store16 offset=26
      (local.get $out)
      (i32.sub (i32.load8_u offset=13 (local.get $p)) (i32.load8_u offset=13 (local.get $q))))
    (i32.store16 offset=28
      (local.get $out)
      (i32.sub (i32.load8_u offset=14 (local.get $p)) (i32.load8_u offset=14 (local.get $q))))
    (i32.store16 offset=30
      (local.get $out)
      (i32.sub (i32.load8_u offset=15 (local.get $p)) (i32.load8_u offset=15 (local.get $q)))))

  (func (export "near_float_sum") (param $p i32) (param $n i32) (result f32)
    (local $i i32) (local $sum f32)
    (loop $next
      (local.set $sum
        (f32.add (local.get $sum) (f32.load (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2))))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
    (local.get $sum))

  (func (export "near_prefix_sum") (param $p i32) (param $n i32)
    (local $i i32)
    (loop $next
      (i32.store8 offset=1
        (i32.add (local.get $p) (local.get $i))
        (i32.add
          (i32.load8_u (i32.add (local.get $p) (local.get $i)))
          (i32.load8_u offset=1 (i32.add (local.get $p) (local.get $i)))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "near_histogram") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32) (local $k i32)
    (loop $next
      (local.set $k
        (i32.add (local.get $out) (i32.shl (i32.load8_u (i32.add (local.get $p) (local.get $i))) (i32.const 2))))
      (i32.store (local.get $k) (i32.add (i32.load (local.get $k)) (i32.const 1)))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "near_sum_that_is_read") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32) (local $sum i32)
    (loop $next
      (i32.store
        (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
        (local.tee $sum (i32.add (local.get $sum) (i32.load8_u (i32.add (local.get $p) (local.get $i))))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "near_limit_that_is_overwritten") (param $p i32) (param $n i32) (result i32)
    (local $i i32)
    (i32.store8 offset=40 (local.get $p) (local.get $n))
    (loop $next
      (i32.store8 (i32.add (local.get $p) (local.get $i)) (i32.const 50))
      (br_if $next
        (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.load8_u offset=40 (local.get $p)))))
    (local.get $i))

  ;; Here i | 1 is not i + 1.
  (func (export "near_odd_index") (param $out i32) (param $p i32) (param $n i32) (param $i i32)
    (local.set $i (i32.and (local.get $i) (i32.const 7)))
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.load8_u (i32.add (local.get $p) (i32.or (local.get $i) (i32.const 1)))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  ;; Only a lane that takes the branch may trap.
  (func (export "near_division") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (local $i i32)
    (loop $next
      (if
        (i32.load8_u (i32.add (local.get $p) (local.get $i)))
        (then
          (i32.store8
            (i32.add (local.get $out) (local.get $i))
            (i32.div_s (i32.const 255) (i32.load8_u (i32.add (local.get $q) (local.get $i)))))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  ;; The compiler has made one load of two, by choosing its address.
  (func (export "chosen_address") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (local $i i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.load8_u
          (i32.add
            (select (local.get $p) (local.get $q) (i32.gt_u (i32.load8_u (i32.add (local.get $p) (local.get $i))) (i32.const 99)))
            (local.get $i))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  ;; The two products are never both large, so their sum fits in 16 bits.
  (func (export "blend") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (local $w i32)
    (loop $next
      (local.set $w (i32.load8_u (local.get $q)))
      (i32.store8 (local.get $out)
        (i32.div_u
          (i32.add
            (i32.mul (i32.load8_u (local.get $p)) (local.get $w))
            (i32.mul (i32.load8_u (local.get $out)) (i32.sub (i32.const 255) (local.get $w))))
          (i32.const 255)))
      (local.set $out (i32.add (local.get $out) (i32.const 1)))
      (local.set $p (i32.add (local.get $p) (i32.const 1)))
      (local.set $q (i32.add (local.get $q) (i32.const 1)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  (func (export "near_weight_past_the_whole") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (local $w i32)
    (loop $next
      (local.set $w (i32.load8_u (local.get $q)))
      (i32.store8 (local.get $out)
        (i32.div_u
          (i32.add
            (i32.mul (i32.load8_u (local.get $p)) (local.get $w))
            (i32.mul (i32.load8_u (local.get $out)) (i32.sub (i32.const 254) (local.get $w))))
          (i32.const 255)))
      (local.set $out (i32.add (local.get $out) (i32.const 1)))
      (local.set $p (i32.add (local.get $p) (i32.const 1)))
      (local.set $q (i32.add (local.get $q) (i32.const 1)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  ;; Only the sum would need more than 16 bits.
  (func (export "rounding_shift") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (loop $next
      (i32.store16 (local.get $out) (i32.shr_s (i32.add (i32.load16_s (local.get $p)) (i32.const 32)) (i32.const 6)))
      (local.set $out (i32.add (local.get $out) (i32.const 2)))
      (local.set $p (i32.add (local.get $p) (i32.const 2)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  (func (export "near_odd_bias") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (loop $next
      (i32.store16 (local.get $out) (i32.shr_s (i32.add (i32.load16_s (local.get $p)) (i32.const 33)) (i32.const 6)))
      (local.set $out (i32.add (local.get $out) (i32.const 2)))
      (local.set $p (i32.add (local.get $p) (i32.const 2)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  ;; One lookup serves both arms.
  (func (export "mirrored_lookup") (param $out i32) (param $p i32) (param $n i32) (local $x i32)
    (loop $next
      (local.set $x (i32.load (local.get $p)))
      (i32.store (local.get $out)
        (if (result i32) (i32.lt_s (local.get $x) (i32.const 0))
          (then
            (i32.sub
              (i32.const 0)
              (i32.mul
                (i32.load offset=1024
                  (i32.shl (i32.and (i32.mul (local.get $x) (i32.const -3)) (i32.const 255)) (i32.const 2)))
                (i32.const 77))))
          (else
            (i32.mul
              (i32.load offset=1024
                (i32.shl (i32.and (i32.mul (local.get $x) (i32.const 3)) (i32.const 255)) (i32.const 2)))
              (i32.const 77)))))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))))

  (func (export "near_arms_with_other_tables") (param $out i32) (param $p i32) (param $n i32) (local $x i32)
    (loop $next
      (local.set $x (i32.load (local.get $p)))
      (i32.store (local.get $out)
        (if (result i32) (i32.lt_s (local.get $x) (i32.const 0))
          (then
            (i32.sub
              (i32.const 0)
              (i32.mul
                (i32.load offset=1024
                  (i32.shl (i32.and (i32.mul (local.get $x) (i32.const -3)) (i32.const 255)) (i32.const 2)))
                (i32.const 77))))
          (else
            (i32.mul
              (i32.load offset=4096
                (i32.shl (i32.and (i32.mul (local.get $x) (i32.const 3)) (i32.const 255)) (i32.const 2)))
              (i32.const 77)))))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))))
