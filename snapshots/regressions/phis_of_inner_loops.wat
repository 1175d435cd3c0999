;; Inner loops whose phis were mixed up between locals, or between the lanes of a pass.
(module
  (memory 1)

  ;; Two additions become one term, but only the first is read as a total.
  (func (export "equal_sums_of_which_one_is_read_by_lane")
    (param $out i32) (param $p i32) (param $q i32) (param $n i32) (param $stride i32)
    (local $i i32) (local $k i32) (local $a v128) (local $b v128) (local $o v128) (local $h v128)
    (loop $next
      (local.set $a (v128.const i32x4 0 0 0 0))
      (local.set $b (v128.const i32x4 64 0 0 0))
      (local.set $k (i32.const 0))
      (loop $tap
        (local.set $b (i32x4.add (local.get $b) (local.get $a)))
        (local.set $a
          (i32x4.add
            (v128.load16x4_s
              (i32.add
                (local.get $p)
                (i32.shl (i32.add (i32.shl (local.get $i) (i32.const 2)) (local.get $k)) (i32.const 1))))
            (v128.load16x4_s (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 1))))))
        (local.set $o
          (i32x4.add
            (v128.load16x4_s
              (i32.add
                (local.get $p)
                (i32.shl (i32.add (i32.shl (local.get $i) (i32.const 2)) (local.get $k)) (i32.const 1))))
            (v128.load16x4_s (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 1))))))
        (br_if $tap (i32.lt_s (local.tee $k (i32.add (local.get $k) (i32.const 4))) (local.get $stride))))
      (i32.store16
        (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 1)))
        (i32.xor
          (i32x4.extract_lane 0
            (i32x4.add
              (local.tee $h
                (i32x4.add
                  (local.get $b)
                  (i8x16.shuffle 8 9 10 11 12 13 14 15 0 0 0 0 0 0 0 0 (local.get $b) (local.get $b))))
              (i8x16.shuffle 4 5 6 7 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $h) (local.get $h))))
          (i32x4.extract_lane 1 (local.get $o))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  ;; Even and odd lanes reload different stores, of different types.
  (func (export "wide_cell_in_even_lanes")
    (param $out i32) (param $p i32) (param $q i32) (param $n i32) (param $stride i32)
    (local $i i32) (local $k i32)
    (loop $next
      (local.set $k (i32.const 0))
      (loop $tap
        (f64.store
          (i32.add (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 3))) (i32.const 2048))
          (f64.load (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 3)))))
        (f64.store
          (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 3)))
          (f64.add
            (f64.load
              (select
                (i32.add (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 3))) (i32.const 2048))
                (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 3)))
                (i32.and (local.get $i) (i32.const 1))))
            (f64.load (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 3))))))
        (f32.store
          (i32.add (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2))) (i32.const 4096))
          (f32.add
            (f32.mul
              (f32.add
                (f32.mul
                  (f32.add
                    (f32.mul
                      (f32.add
                        (f32.mul
                          (f32.add
                            (f32.mul
                              (f32.add
                                (f32.mul
                                  (f32.load
                                    (i32.add
                                      (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
                                      (i32.const 4096)))
                                  (f32.const 0.5))
                                (f32.mul
                                  (f32.load
                                    (i32.add
                                      (local.get $p)
                                      (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 2))))
                                  (f32.load (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 2))))))
                              (f32.const 0.5))
                            (f32.mul
                              (f32.load offset=4
                                (i32.add
                                  (local.get $p)
                                  (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 2))))
                              (f32.load offset=4
                                (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 2))))))
                          (f32.const 0.5))
                        (f32.mul
                          (f32.load offset=8
                            (i32.add
                              (local.get $p)
                              (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 2))))
                          (f32.load offset=8 (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 2))))))
                      (f32.const 0.5))
                    (f32.mul
                      (f32.load offset=12
                        (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 2))))
                      (f32.load offset=12 (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 2))))))
                  (f32.const 0.5))
                (f32.mul
                  (f32.load offset=16
                    (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 2))))
                  (f32.load offset=16 (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 2))))))
              (f32.const 0.5))
            (f32.mul
              (f32.load offset=20
                (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 2))))
              (f32.load offset=20 (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 2)))))))
        (br_if $tap (i32.lt_s (local.tee $k (i32.add (local.get $k) (i32.const 1))) (local.get $stride))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))

  (func (export "narrow_cell_in_even_lanes")
    (param $out i32) (param $p i32) (param $q i32) (param $n i32) (param $stride i32)
    (local $i i32) (local $k i32)
    (loop $next
      (local.set $k (i32.const 0))
      (loop $tap
        (i32.store
          (i32.add (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2))) (i32.const 2048))
          (i32.load (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 2)))))
        (i32.store
          (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
          (i32.add
            (i32.load
              (select
                (i32.add (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2))) (i32.const 2048))
                (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 2)))
                (i32.and (local.get $i) (i32.const 1))))
            (i32.mul
              (i32.load
                (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 2))))
              (i32.load (i32.add (local.get $q) (i32.shl (local.get $k) (i32.const 2)))))))
        (i64.store
          (i32.add (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 3))) (i32.const 4096))
          (i64.add
            (i64.load
              (i32.add (i32.add (local.get $out) (i32.shl (local.get $i) (i32.const 3))) (i32.const 4096)))
            (i64.load (i32.add (local.get $p) (i32.shl (i32.add (local.get $i) (local.get $k)) (i32.const 3))))))
        (br_if $tap (i32.lt_s (local.tee $k (i32.add (local.get $k) (i32.const 1))) (local.get $stride))))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))))
