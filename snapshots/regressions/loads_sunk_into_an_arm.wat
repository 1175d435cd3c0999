;; Loads before a diamond were merged inside its arm, and their trap was lost.
(module (memory 1 1) (global $g (mut v128) (v128.const i64x2 0 0))
 (func (export "f") (param $p i32) (param $c i32) (result i32) (local $a i32) (local $b i32) (local $d i32) (local $e i32) (local $v v128)
  (local.set $a (i32.load (local.get $p))) (local.set $b (i32.load offset=4 (local.get $p)))
  (local.set $d (i32.load offset=8 (local.get $p))) (local.set $e (i32.load offset=12 (local.get $p)))
  (if (local.get $c) (then (local.set $v
    (i32x4.replace_lane 3 (i32x4.replace_lane 2 (i32x4.replace_lane 1 (i32x4.splat (local.get $a)) (local.get $b)) (local.get $d)) (local.get $e)))))
  (global.set $g (local.get $v)) (i32.const 1)))

