;; Loops whose switches, indices, strides or inner loops stand in the way of a plain vector copy.
;; fires: vectorize-loop, widen-loop
(module
  (memory 1)
  (global $panicked (mut i32) (i32.const 0))
  (func $panic (param $x i32) (global.set $panicked (local.get $x)) (unreachable))
  (func $put (param $out i32) (param $x i32)
    (if (i32.eqz (local.get $x)) (then (return)))
    (i32.store8 (local.get $out) (local.get $x)))
  (func $element (param $p i32) (param $i i32) (param $limit i32) (result i32)
    (if (i32.ge_u (local.get $i) (local.get $limit)) (then (call $panic (local.get $i)) (unreachable)))
    (i32.load8_u (i32.add (local.get $p) (local.get $i))))
  (func $recurse (param $x i32) (result i32)
    (if (i32.eq (local.get $x) (i32.const 7)) (then (call $recurse (i32.const 0)) (unreachable)))
    (local.get $x))

  (func (export "switch_on_data") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (local $i i32)
    (loop $next
      (block $done
        (block $other
          (block $mixed
            (block $sum
              (br_table $sum $mixed $other $mixed $mixed $other
                (i32.and (i32.load8_u (i32.add (local.get $p) (local.get $i))) (i32.const 7))))
            (i32.store8
              (i32.add (local.get $out) (local.get $i))
              (i32.add
                (i32.load8_u (i32.add (local.get $p) (local.get $i)))
                (i32.load8_u (i32.add (local.get $q) (local.get $i)))))
            (br $done))
          (i32.store8
            (i32.add (local.get $out) (local.get $i))
            (i32.xor
              (i32.load8_u (i32.add (local.get $p) (local.get $i)))
              (i32.load8_u (i32.add (local.get $q) (local.get $i)))))
          (br $done))
        (i32.store8
          (i32.add (local.get $out) (local.get $i))
          (i32.load8_u (i32.add (local.get $q) (local.get $i)))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "switch_on_mode") (param $out i32) (param $p i32) (param $q i32) (param $n i32) (param $stride i32)
    (local $i i32)
    (loop $next
      (block $done
        (block $other
          (block $mixed
            (block $sum
              (br_table $sum $mixed $other $mixed $mixed $other (local.get $stride)))
            (i32.store8
              (i32.add (local.get $out) (local.get $i))
              (i32.add
                (i32.load8_u (i32.add (local.get $p) (local.get $i)))
                (i32.load8_u (i32.add (local.get $q) (local.get $i)))))
            (br $done))
          (i32.store8
            (i32.add (local.get $out) (local.get $i))
            (i32.xor
              (i32.load8_u (i32.add (local.get $p) (local.get $i)))
              (i32.load8_u (i32.add (local.get $q) (local.get $i)))))
          (br $done))
        (i32.store8
          (i32.add (local.get $out) (local.get $i))
          (i32.div_u
            (i32.load8_u (i32.add (local.get $p) (local.get $i)))
            (i32.or (i32.load8_u (i32.add (local.get $q) (local.get $i))) (i32.const 1)))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "near_switch_that_returns") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (local $i i32)
    (loop $next
      (block $done
        (block $other
          (block $mixed
            (block $sum
              (br_table $sum $mixed $other $mixed $mixed $other
                (i32.shr_u
                  (i32.and
                    (i32.load8_u (i32.add (local.get $p) (local.get $i)))
                    (i32.load8_u (i32.add (local.get $q) (local.get $i))))
                  (i32.const 6))))
            (i32.store8
              (i32.add (local.get $out) (local.get $i))
              (i32.add
                (i32.load8_u (i32.add (local.get $p) (local.get $i)))
                (i32.load8_u (i32.add (local.get $q) (local.get $i)))))
            (br $done))
          (i32.store8
            (i32.add (local.get $out) (local.get $i))
            (i32.xor
              (i32.load8_u (i32.add (local.get $p) (local.get $i)))
              (i32.load8_u (i32.add (local.get $q) (local.get $i)))))
          (br $done))
        (return))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "word_or_bytes") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (local $i i32)
    (loop $next
      (if
        (i32.load8_u (i32.add (local.get $q) (local.get $i)))
        (then
          (i32.store16
            (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 1)))
            (i32.load16_u (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 1))))))
        (else
          (i32.store8 (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 1))) (i32.const 1))
          (i32.store8 offset=1
            (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 1)))
            (i32.load8_u (i32.add (local.get $p) (local.get $i))))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "near_word_or_straddling_word") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (local $i i32)
    (loop $next
      (if
        (i32.load8_u (i32.add (local.get $q) (local.get $i)))
        (then
          (i32.store16
            (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
            (i32.load8_u (i32.add (local.get $p) (local.get $i)))))
        (else
          (i32.store16 offset=1
            (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
            (i32.load8_u (i32.add (local.get $p) (local.get $i))))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "one_of_two_buffers") (param $out i32) (param $p i32) (param $q i32) (param $in i32) (param $n i32)
    (local $i i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.load8_u
          (i32.add
            (select
              (select
                (local.get $p)
                (local.get $in)
                (i32.lt_u (i32.load8_u (i32.add (local.get $q) (local.get $i))) (i32.const 200)))
              (local.get $in)
              (i32.gt_u (i32.load8_u (i32.add (local.get $q) (local.get $i))) (i32.const 50)))
            (local.get $i))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  ;; Indices that repeat.
  (func (export "subsampled") (param $out i32) (param $p i32) (param $q i32) (param $n i32)
    (local $i i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.add
          (i32.load8_u (i32.add (local.get $p) (local.get $i)))
          (i32.load8_u (i32.add (local.get $q) (i32.shr_u (local.get $i) (i32.const 1))))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "bits_to_bytes") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.and
          (i32.shr_u
            (i32.load8_u (i32.add (local.get $p) (i32.shr_u (local.get $i) (i32.const 3))))
            (i32.and (local.get $i) (i32.const 7)))
          (i32.const 1)))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "near_subsampled_from_anywhere") (param $out i32) (param $p i32) (param $q i32) (param $n i32) (param $stride i32)
    (local $i i32)
    (local.set $i (local.get $stride))
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.add
          (i32.load8_u (i32.add (local.get $p) (local.get $i)))
          (i32.load8_u (i32.add (local.get $q) (i32.shr_s (local.get $i) (i32.const 1))))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "reversed") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32)
    (loop $next
      (i32.store
        (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
        (i32.load
          (i32.add (local.get $p) (i32.shl (i32.xor (local.get $i) (i32.const 1073741823)) (i32.const 2)))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  ;; Strides that are guessed.
  (func (export "pixels_of_any_size") (param $out i32) (param $p i32) (param $n i32) (param $stride i32)
    (local $i i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.shr_u
          (i32.add
            (i32.add (i32.load8_u (local.get $p)) (i32.load8_u offset=1 (local.get $p)))
            (i32.shl (i32.load8_u offset=2 (local.get $p)) (i32.const 1)))
          (i32.const 2)))
      (local.set $p (i32.add (local.get $p) (local.get $stride)))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "near_stride_that_changes") (param $out i32) (param $p i32) (param $n i32) (param $stride i32)
    (local $i i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.shr_u
          (i32.add
            (i32.add (i32.load8_u (local.get $p)) (i32.load8_u offset=1 (local.get $p)))
            (i32.shl (i32.load8_u offset=2 (local.get $p)) (i32.const 1)))
          (i32.const 2)))
      (local.set $p (i32.add (local.get $p) (local.get $stride)))
      (local.set $stride (i32.xor (local.get $stride) (i32.const 7)))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  ;; Tests on counters that come out alike until the end.
  (func (export "chunks") (param $p i32) (param $n i32)
    (local $length i32)
    (loop $next
      (i32.store8 (local.get $p) (i32.xor (i32.load8_u (local.get $p)) (i32.const -1)))
      (br_if 1 (i32.eq (local.get $n) (i32.const 1)))
      (i32.store8 offset=1 (local.get $p) (i32.xor (i32.load8_u offset=1 (local.get $p)) (i32.const -1)))
      (local.set $length (select (local.get $n) (i32.const 2) (i32.lt_u (local.get $n) (i32.const 2))))
      (local.set $p (i32.add (local.get $p) (local.get $length)))
      (br_if $next (local.tee $n (i32.sub (local.get $n) (local.get $length))))))

  (func (export "inclusive_range") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.add (i32.load8_u (i32.add (local.get $p) (local.get $i))) (i32.const 3)))
      (br_if 1 (i32.ge_u (local.get $i) (local.get $n)))
      (br_if $next
        (i32.le_u
          (local.tee $i (i32.add (local.get $i) (i32.lt_u (local.get $i) (local.get $n))))
          (local.get $n)))))

  (func (export "held_at_the_edge") (param $out i32) (param $p i32) (param $n i32) (param $limit i32)
    (local $i i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.add
          (i32.load8_u (i32.add (local.get $p) (local.get $i)))
          (i32.load8_u
            (i32.add
              (local.get $p)
              (select
                (i32.add (local.get $i) (i32.const 1))
                (local.get $limit)
                (i32.lt_u (i32.add (local.get $i) (i32.const 1)) (local.get $limit)))))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "held_at_the_start") (param $out i32) (param $p i32) (param $n i32) (param $limit i32)
    (local $i i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.add
          (i32.load8_u (i32.add (local.get $p) (local.get $i)))
          (i32.load8_u
            (i32.add
              (local.get $p)
              (select
                (i32.add (local.get $i) (i32.const 1))
                (local.get $limit)
                (i32.gt_u (i32.add (local.get $i) (i32.const 1)) (local.get $limit)))))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "near_held_by_a_stride") (param $out i32) (param $p i32) (param $n i32) (param $stride i32)
    (local $i i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.add
          (i32.load8_u (i32.add (local.get $p) (local.get $i)))
          (i32.load8_u
            (i32.add
              (local.get $p)
              (select
                (local.get $i)
                (local.get $stride)
                (i32.lt_u (i32.and (local.get $i) (i32.const 8)) (local.get $stride)))))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  ;; The copy stands inside the loop, and is entered again.
  (func (export "left_edge") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.add
          (i32.load8_u (i32.add (local.get $p) (local.get $i)))
          (i32.load8_u (i32.add (local.get $p) (i32.sub (local.get $i) (i32.ne (local.get $i) (i32.const 0)))))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "rows_in_one_loop") (param $out i32) (param $p i32) (param $n i32) (param $limit i32)
    (local $i i32) (local $x i32) (local $y i32) (local $wraps i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (i32.add (i32.mul (local.get $y) (local.get $limit)) (local.get $x)))
        (i32.add
          (i32.load8_u
            (i32.add (local.get $p) (i32.add (i32.mul (local.get $y) (local.get $limit)) (local.get $x))))
          (i32.const 9)))
      (local.set $x (i32.add (local.get $x) (i32.const 1)))
      (local.set $wraps (i32.ge_u (local.get $x) (local.get $limit)))
      (local.set $x (select (i32.const 0) (local.get $x) (local.get $wraps)))
      (local.set $y (i32.add (local.get $y) (local.get $wraps)))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "ring_buffer") (param $out i32) (param $p i32) (param $q i32) (param $n i32) (param $limit i32)
    (local $i i32) (local $x i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.add
          (i32.load8_u (i32.add (local.get $p) (local.get $i)))
          (i32.load8_u (i32.add (local.get $q) (local.get $x)))))
      (i32.store8 (i32.add (local.get $q) (local.get $x)) (i32.load8_u (i32.add (local.get $p) (local.get $i))))
      (local.set $x (i32.add (local.get $x) (i32.const 1)))
      (local.set $x (select (i32.const 0) (local.get $x) (i32.eq (local.get $x) (local.get $limit))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  ;; Inner loops that store.
  (func (export "sum_stored_in_every_trip") (param $out i32) (param $p i32) (param $q i32) (param $n i32) (param $stride i32)
    (local $i i32) (local $k i32) (local $sum f32)
    (loop $next
      (local.set $sum (f32.const 0))
      (local.set $k (i32.const 0))
      (loop $tap
        (f32.store
          (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
          (local.tee $sum
            (f32.add
              (local.get $sum)
              (f32.mul
                (f32.load
                  (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 2))))
                (f32.load (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 2))))))))
        (br_if $tap (i32.lt_s (local.tee $k (i32.add (local.get $k) (i32.const 1))) (local.get $stride))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "sum_kept_in_memory") (param $out i32) (param $p i32) (param $q i32) (param $n i32) (param $stride i32)
    (local $i i32) (local $k i32)
    (loop $next
      (local.set $k (i32.const 0))
      (loop $tap
        (f32.store
          (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
          (f32.add
            (f32.load (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2))))
            (f32.mul
              (f32.load
                (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 2))))
              (f32.load (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 2)))))))
        (br_if $tap (i32.lt_s (local.tee $k (i32.add (local.get $k) (i32.const 1))) (local.get $stride))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "near_sum_stored_in_some_trips") (param $out i32) (param $p i32) (param $q i32) (param $n i32) (param $stride i32)
    (local $i i32) (local $k i32)
    (loop $next
      (local.set $k (i32.const 0))
      (loop $tap
        (if
          (i32.and (local.get $k) (i32.const 1))
          (then
            (f32.store
              (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
              (f32.add
                (f32.load (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2))))
                (f32.mul
                  (f32.load
                    (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 2))))
                  (f32.load (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 2)))))))))
        (br_if $tap (i32.lt_s (local.tee $k (i32.add (local.get $k) (i32.const 1))) (local.get $stride))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "near_sum_that_reads_its_neighbour") (param $out i32) (param $p i32) (param $q i32) (param $n i32) (param $stride i32)
    (local $i i32) (local $k i32)
    (loop $next
      (local.set $k (i32.const 0))
      (loop $tap
        (f32.store offset=4
          (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
          (f32.add
            (f32.add
              (f32.load (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2))))
              (f32.load offset=4 (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))))
            (f32.mul
              (f32.load
                (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 2))))
              (f32.load (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 2)))))))
        (br_if $tap (i32.lt_s (local.tee $k (i32.add (local.get $k) (i32.const 1))) (local.get $stride))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "near_store_that_moves") (param $out i32) (param $p i32) (param $q i32) (param $n i32) (param $stride i32)
    (local $i i32) (local $k i32)
    (loop $next
      (local.set $k (i32.const 0))
      (loop $tap
        (f32.store
          (i32.add (local.get $out) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 2)))
          (f32.mul
            (f32.load (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 2))))
            (f32.load (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 2))))))
        (br_if $tap (i32.lt_s (local.tee $k (i32.add (local.get $k) (i32.const 1))) (local.get $stride))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  ;; The compiler has vectorized the short inner loop.
  (func (export "filter_with_vector_taps") (param $out i32) (param $p i32) (param $q i32) (param $n i32) (param $stride i32)
    (local $i i32) (local $k i32) (local $sums v128) (local $half v128)
    (loop $next
      (local.set $sums (v128.const i32x4 64 0 0 0))
      (local.set $k (i32.const 0))
      (loop $tap
        (local.set $sums
          (i32x4.add
            (local.get $sums)
            (i32x4.mul
              (v128.load16x4_s
                (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 1))))
              (v128.load16x4_s (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 1)))))))
        (br_if $tap (i32.lt_s (local.tee $k (i32.add (local.get $k) (i32.const 4))) (local.get $stride))))
      (local.set $half
        (i32x4.add
          (local.get $sums)
          (i8x16.shuffle 8 9 10 11 12 13 14 15 0 0 0 0 0 0 0 0 (local.get $sums) (local.get $sums))))
      (i32.store16
        (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 1)))
        (i32.shr_s
          (i32x4.extract_lane 0
            (i32x4.add
              (local.get $half)
              (i8x16.shuffle 4 5 6 7 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $half) (local.get $half))))
          (i32.const 7)))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "near_filter_that_reads_a_lane") (param $out i32) (param $p i32) (param $q i32) (param $n i32) (param $stride i32)
    (local $i i32) (local $k i32) (local $sums v128) (local $half v128)
    (loop $next
      (local.set $sums (v128.const i32x4 64 0 0 0))
      (local.set $k (i32.const 0))
      (loop $tap
        (local.set $sums
          (i32x4.add
            (local.get $sums)
            (i32x4.mul
              (v128.load16x4_s
                (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 1))))
              (v128.load16x4_s (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 1)))))))
        (br_if $tap (i32.lt_s (local.tee $k (i32.add (local.get $k) (i32.const 4))) (local.get $stride))))
      (local.set $half
        (i32x4.add
          (local.get $sums)
          (i8x16.shuffle 8 9 10 11 12 13 14 15 0 0 0 0 0 0 0 0 (local.get $sums) (local.get $sums))))
      (i32.store16
        (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 1)))
        (i32.xor
          (i32x4.extract_lane 0
            (i32x4.add
              (local.get $half)
              (i8x16.shuffle 4 5 6 7 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $half) (local.get $half))))
          (i32x4.extract_lane 1 (local.get $sums))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  ;; The terms go in lanes, and are added in their order.
  (func (export "float_sum_of_long_terms") (param $p i32) (param $q i32) (param $n i32) (result f32)
    (local $i i32) (local $sum f32)
    (loop $next
      (local.set $sum
        (f32.add
          (local.get $sum)
          (f32.div
            (f32.sqrt (f32.load (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2)))))
            (f32.load (i32.add (local.get $q) (i32.shl (local.get $i) (i32.const 2)))))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
    (local.get $sum))

  (func (export "near_float_sum_that_feeds_its_terms") (param $p i32) (param $q i32) (param $n i32) (result f32)
    (local $i i32) (local $sum f32)
    (loop $next
      (local.set $sum
        (f32.add
          (local.get $sum)
          (f32.mul
            (f32.div
              (f32.sqrt (f32.load (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2)))))
              (f32.load (i32.add (local.get $q) (i32.shl (local.get $i) (i32.const 2)))))
            (local.get $sum))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
    (local.get $sum))

  (func (export "samples_handed_on") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32) (local $last i32) (local $present i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.shr_u
          (i32.add
            (i32.add (local.get $last) (i32.mul (local.get $present) (i32.const 6)))
            (i32.load8_u (i32.add (local.get $p) (local.get $i))))
          (i32.const 3)))
      (local.set $last (local.get $present))
      (local.set $present (i32.load8_u (i32.add (local.get $p) (local.get $i))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  ;; The first loop never falls through, so the second is no remainder of it.
  (func (export "after_a_loop_that_branches_out") (param $out i32) (param $p i32) (param $n i32) (param $limit i32)
    (local $i i32)
    (block $other_case
      (br_if $other_case (local.get $limit))
      (local.set $i (i32.and (local.get $n) (i32.const -16)))
      (loop $clear
        (br_if $clear (i32.gt_s (local.tee $i (i32.add (local.get $i) (i32.const -1))) (i32.const 0)))
        (br 2)))
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (i32.add (i32.load8_u (i32.add (local.get $p) (local.get $i))) (i32.const 1)))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  ;; A vector takes longer than bytes to come back from memory.
  (func (export "near_waits_for_its_last_store") (param $p i32) (param $n i32)
    (local $i i32)
    (loop $next
      (i32.store8 offset=4
        (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2)))
        (i32.add
          (i32.load8_u (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2))))
          (i32.load8_u offset=4 (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2))))))
      (i32.store8 offset=5
        (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2)))
        (i32.add
          (i32.load8_u offset=1 (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2))))
          (i32.load8_u offset=5 (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2))))))
      (i32.store8 offset=6
        (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2)))
        (i32.add
          (i32.load8_u offset=2 (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2))))
          (i32.load8_u offset=6 (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2))))))
      (i32.store8 offset=7
        (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2)))
        (i32.add
          (i32.load8_u offset=3 (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2))))
          (i32.load8_u offset=7 (i32.add (local.get $p) (i32.shl (local.get $i) (i32.const 2))))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "calls_that_store_or_panic") (param $out i32) (param $p i32) (param $n i32) (param $limit i32)
    (local $i i32)
    (loop $next
      (call $put
        (i32.add (local.get $out) (local.get $i))
        (call $element (local.get $p) (local.get $i) (local.get $limit)))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "near_call_that_panics_by_calling_itself") (param $out i32) (param $p i32) (param $n i32)
    (local $i i32)
    (loop $next
      (i32.store8
        (i32.add (local.get $out) (local.get $i))
        (call $recurse (i32.load8_u (i32.add (local.get $p) (local.get $i)))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  ;; Compilers count to two by a flag, which leaves a copy one pass at the most.
  (func (export "near_two_trips_by_a_flag") (param $out i32) (param $p i32) (param $q i32)
    (local $is_first i32)
    (local.set $is_first (i32.const 1))
    (loop $next
      (f32.store offset=0 (local.get $out)
        (f32.div (f32.load offset=0 (local.get $p)) (f32.load offset=0 (local.get $q))))
      (f32.store offset=4 (local.get $out)
        (f32.div (f32.load offset=4 (local.get $p)) (f32.load offset=4 (local.get $q))))
      (f32.store offset=8 (local.get $out)
        (f32.div (f32.load offset=8 (local.get $p)) (f32.load offset=8 (local.get $q))))
      (f32.store offset=12 (local.get $out)
        (f32.div (f32.load offset=12 (local.get $p)) (f32.load offset=12 (local.get $q))))
      (local.set $out (i32.add (local.get $out) (i32.const 16)))
      (local.set $p (i32.add (local.get $p) (i32.const 16)))
      (local.set $q (i32.add (local.get $q) (i32.const 16)))
      (local.get $is_first)
      (local.set $is_first (i32.const 0))
      (br_if $next))))
