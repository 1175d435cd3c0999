;; Masks, selects and saturation as LLVM spells them. Each loop reads n / 4 vectors.
(module
  (memory (export "memory") 16)

  ;; Four comparisons, packed to a mask of bytes.
  (func (export "pack_compares") (param $o i32) (param $p i32) (param $q i32) (param $n i32)
    (local $c v128) (local $d v128)
    (loop $next
      (local.get $o)
      (i8x16.shuffle 0 4 8 12 16 20 24 28 0 0 0 0 0 0 0 0
        (i32x4.gt_s (v128.load (local.get $p)) (v128.load (local.get $q)))
        (i32x4.gt_s (v128.load offset=16 (local.get $p)) (v128.load offset=16 (local.get $q))))
      (local.set $c (i32x4.gt_s (v128.load offset=32 (local.get $p)) (v128.load offset=32 (local.get $q))))
      (i8x16.replace_lane 8 (i32x4.extract_lane 0 (local.get $c)))
      (i8x16.replace_lane 9 (i32x4.extract_lane 1 (local.get $c)))
      (i8x16.replace_lane 10 (i32x4.extract_lane 2 (local.get $c)))
      (i8x16.replace_lane 11 (i32x4.extract_lane 3 (local.get $c)))
      (local.set $d (i32x4.gt_s (v128.load offset=48 (local.get $p)) (v128.load offset=48 (local.get $q))))
      (i8x16.replace_lane 12 (i32x4.extract_lane 0 (local.get $d)))
      (i8x16.replace_lane 13 (i32x4.extract_lane 1 (local.get $d)))
      (i8x16.replace_lane 14 (i32x4.extract_lane 2 (local.get $d)))
      (i8x16.replace_lane 15 (i32x4.extract_lane 3 (local.get $d)))
      (i8x16.shl (i32.const 7))
      (i8x16.shr_s (i32.const 7))
      (v128.store)
      (local.set $o (i32.add (local.get $o) (i32.const 16)))
      (local.set $p (i32.add (local.get $p) (i32.const 64)))
      (local.set $q (i32.add (local.get $q) (i32.const 64)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 16))) (i32.const 0)))))

  ;; A mask is packed to bytes, and widened again for a select.
  (func (export "mask_round_trip") (param $o i32) (param $p i32) (param $q i32) (param $n i32)
    (local $a v128) (local $b v128) (local $m v128)
    (loop $next
      (local.set $a (v128.load (local.get $p)))
      (local.set $b (v128.load (local.get $q)))
      (local.set $m (i32x4.gt_s (local.get $a) (local.get $b)))
      (local.set $m (i8x16.shuffle 0 4 8 12 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $m) (local.get $m)))
      (local.set $m (i8x16.shr_s (i8x16.shl (local.get $m) (i32.const 7)) (i32.const 7)))
      (local.set $m (i8x16.shuffle 0 0 0 0 1 0 0 0 2 0 0 0 3 0 0 0 (local.get $m) (local.get $m)))
      (local.set $m (i32x4.shr_s (i32x4.shl (local.get $m) (i32.const 31)) (i32.const 31)))
      (v128.store (local.get $o)
        (v128.bitselect (i32x4.sub (local.get $a) (local.get $b)) (local.get $a) (local.get $m)))
      (local.set $o (i32.add (local.get $o) (i32.const 16)))
      (local.set $p (i32.add (local.get $p) (i32.const 16)))
      (local.set $q (i32.add (local.get $q) (i32.const 16)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 4))) (i32.const 0)))))

  ;; A ladder of `or` asks whether any byte matches.
  (func (export "any_equal") (param $o i32) (param $p i32) (param $q i32) (param $n i32)
    (local $m v128)
    (loop $next
      (local.set $m (i8x16.eq (v128.load (local.get $p)) (v128.load (local.get $q))))
      (local.set $m
        (v128.or (local.get $m) (i8x16.shuffle 8 9 10 11 12 13 14 15 0 0 0 0 0 0 0 0 (local.get $m) (local.get $m))))
      (local.set $m
        (v128.or (local.get $m) (i8x16.shuffle 4 5 6 7 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $m) (local.get $m))))
      (local.set $m
        (v128.or (local.get $m) (i8x16.shuffle 2 3 0 0 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $m) (local.get $m))))
      (local.set $m
        (v128.or (local.get $m) (i8x16.shuffle 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $m) (local.get $m))))
      (i32.store8 (local.get $o) (i32.and (i8x16.extract_lane_u 0 (local.get $m)) (i32.const 1)))
      (local.set $o (i32.add (local.get $o) (i32.const 1)))
      (local.set $p (i32.add (local.get $p) (i32.const 16)))
      (local.set $q (i32.add (local.get $q) (i32.const 16)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 4))) (i32.const 0)))))

  ;; Selects zero the lanes that a partial load, and then an earlier select, left zero.
  (func (export "zero_twice") (param $o i32) (param $p i32) (param $q i32) (param $n i32)
    (local $a v128) (local $b v128) (local $m v128)
    (loop $next
      (local.set $a (v128.bitselect (v128.load64_zero (local.get $p)) (v128.const i64x2 0 0) (v128.const i64x2 -1 0)))
      (local.set $b (v128.load (local.get $q)))
      (local.set $m (i32x4.gt_s (local.get $a) (local.get $b)))
      (local.set $a (v128.bitselect (local.get $a) (v128.const i64x2 0 0) (local.get $m)))
      (local.set $m (v128.and (i32x4.gt_s (local.get $b) (v128.const i64x2 0 0)) (v128.not (local.get $m))))
      (v128.store (local.get $o) (v128.bitselect (v128.const i64x2 0 0) (local.get $a) (local.get $m)))
      (local.set $o (i32.add (local.get $o) (i32.const 16)))
      (local.set $p (i32.add (local.get $p) (i32.const 16)))
      (local.set $q (i32.add (local.get $q) (i32.const 16)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 4))) (i32.const 0)))))

  ;; From i32 to i16, truncated by `and` and a narrowing.
  (func (export "saturate_signed") (param $o i32) (param $p i32) (param $q i32) (param $n i32)
    (loop $next
      (local.get $o)
      (i16x8.narrow_i32x4_u
        (v128.and
          (i32x4.min_s (i32x4.max_s (v128.load (local.get $p)) (v128.const i32x4 -32768 -32768 -32768 -32768))
            (v128.const i32x4 32767 32767 32767 32767))
          (v128.const i32x4 65535 65535 65535 65535))
        (v128.and
          (i32x4.min_s (i32x4.max_s (v128.load offset=16 (local.get $p)) (v128.const i32x4 -32768 -32768 -32768 -32768))
            (v128.const i32x4 32767 32767 32767 32767))
          (v128.const i32x4 65535 65535 65535 65535)))
      (v128.store)
      (local.set $o (i32.add (local.get $o) (i32.const 16)))
      (local.set $p (i32.add (local.get $p) (i32.const 32)))
      (local.set $q (i32.add (local.get $q) (i32.const 32)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 8))) (i32.const 0)))))

  ;; From i32 to u8, truncated by a shuffle into one lane.
  (func (export "saturate_to_unsigned") (param $o i32) (param $p i32) (param $q i32) (param $n i32)
    (local $a v128)
    (loop $next
      (local.set $a (i32x4.max_s (v128.load (local.get $p)) (v128.const i64x2 0 0)))
      (local.set $a (i32x4.min_s (local.get $a) (v128.const i32x4 255 255 255 255)))
      (v128.store32_lane 0 (local.get $o)
        (i8x16.shuffle 0 4 8 12 0 0 0 0 0 0 0 0 0 0 0 0 (local.get $a) (local.get $a)))
      (local.set $o (i32.add (local.get $o) (i32.const 4)))
      (local.set $p (i32.add (local.get $p) (i32.const 16)))
      (local.set $q (i32.add (local.get $q) (i32.const 16)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 4))) (i32.const 0)))))

  ;; From u16 to u8, truncated by a shuffle into half a vector.
  (func (export "saturate_unsigned") (param $o i32) (param $p i32) (param $q i32) (param $n i32)
    (local $a v128)
    (loop $next
      (local.set $a (i16x8.min_u (v128.load (local.get $p)) (v128.const i16x8 255 255 255 255 255 255 255 255)))
      (v128.store64_lane 0 (local.get $o)
        (i8x16.shuffle 0 2 4 6 8 10 12 14 0 0 0 0 0 0 0 0 (local.get $a) (local.get $a)))
      (local.set $o (i32.add (local.get $o) (i32.const 8)))
      (local.set $p (i32.add (local.get $p) (i32.const 16)))
      (local.set $q (i32.add (local.get $q) (i32.const 16)))
      (br_if $next (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 4))) (i32.const 0))))))
