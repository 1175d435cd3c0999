;; Scatters to neighbouring bytes, which may merge only if none of them can trap.
;; fires: merge-stores
(module
  (memory 1 1)

  ;; Across the end of memory, the first of these traps. A wide store might write its lower half on arm64.
  (func (export "near_downwards") (param $out i32) (param $v v128)
    (v128.store64_lane offset=8 1 (local.get $out) (local.get $v))
    (v128.store64_lane 0 (local.get $out) (local.get $v)))

  ;; The first stays as it is, and shows the others to be in bounds.
  (func (export "downwards") (param $out i32) (param $v v128)
    (v128.store32_lane offset=12 3 (local.get $out) (local.get $v))
    (v128.store32_lane offset=8 2 (local.get $out) (local.get $v))
    (v128.store32_lane offset=4 1 (local.get $out) (local.get $v))
    (v128.store32_lane 0 (local.get $out) (local.get $v)))

  (func (export "downwards_after_a_store") (param $out i32) (param $v v128)
    (v128.store (local.get $out) (v128.not (local.get $v)))
    (drop (i32.load offset=64 (local.get $out)))
    (v128.store32_lane offset=12 3 (local.get $out) (local.get $v))
    (v128.store32_lane offset=8 2 (local.get $out) (local.get $v))
    (v128.store32_lane offset=4 1 (local.get $out) (local.get $v))
    (v128.store32_lane 0 (local.get $out) (local.get $v)))

  (func (export "upwards_after_a_load") (param $out i32) (param $v v128) (local $a v128)
    (local.set $a (i32x4.add (local.get $v) (v128.load (local.get $out))))
    (v128.store32_lane 0 (local.get $out) (local.get $a))
    (v128.store32_lane offset=4 1 (local.get $out) (local.get $a))
    (v128.store32_lane offset=8 2 (local.get $out) (local.get $a))
    (v128.store32_lane offset=12 3 (local.get $out) (local.get $a)))

  (func (export "interleaved") (param $out i32) (param $v v128) (param $w v128)
    (local.set $v (i32x4.add (local.get $v) (v128.load (local.get $out))))
    (v128.store32_lane offset=12 1 (local.get $out) (local.get $w))
    (v128.store32_lane offset=8 1 (local.get $out) (local.get $v))
    (v128.store32_lane offset=4 0 (local.get $out) (local.get $w))
    (v128.store32_lane 0 (local.get $out) (local.get $v)))

  ;; At the end of memory, the first of these writes before the second traps.
  (func (export "near_upwards") (param $out i32) (param $v v128)
    (v128.store32_lane 0 (local.get $out) (local.get $v))
    (v128.store32_lane offset=4 1 (local.get $out) (local.get $v))
    (v128.store32_lane offset=8 2 (local.get $out) (local.get $v))
    (v128.store32_lane offset=12 3 (local.get $out) (local.get $v)))

  (func (export "near_short_load") (param $out i32) (param $v v128) (local $a v128)
    (local.set $a (i32x4.add (local.get $v) (v128.load64_zero (local.get $out))))
    (v128.store32_lane 0 (local.get $out) (local.get $a))
    (v128.store32_lane offset=4 1 (local.get $out) (local.get $a))
    (v128.store32_lane offset=8 2 (local.get $out) (local.get $a))
    (v128.store32_lane offset=12 3 (local.get $out) (local.get $a)))

  (func (export "near_gap") (param $out i32) (param $v v128)
    (drop (v128.load (local.get $out)))
    (v128.store32_lane offset=12 3 (local.get $out) (local.get $v))
    (v128.store32_lane offset=4 1 (local.get $out) (local.get $v)))

  (func (export "near_load_between") (param $out i32) (param $v v128) (result i64)
    (drop (v128.load (local.get $out)))
    (v128.store32_lane offset=4 1 (local.get $out) (local.get $v))
    (i64.load (local.get $out))
    (v128.store32_lane 0 (local.get $out) (local.get $v)))

  (func (export "near_other_base") (param $out i32) (param $p i32) (param $v v128)
    (drop (v128.load (local.get $out)))
    (v128.store32_lane offset=4 1 (local.get $p) (local.get $v))
    (v128.store32_lane 0 (local.get $out) (local.get $v))))
