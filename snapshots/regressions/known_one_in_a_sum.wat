;; A bit known to be one in a sum without carries was traced as zero.
(module (memory 1)
 (func (export "f") (param $p i32) (result i32) (local $v v128)
  (local.set $v (v128.load (local.get $p)))
  (i32.eqz (i32.add
    (i32.or (i32.or (i32.and (i32x4.extract_lane 0 (local.get $v)) (i32.const 1)) (i32.const 2)) (i32.and (i32x4.extract_lane 1 (local.get $v)) (i32.const 4)))
    (i32.or (i32.and (i32x4.extract_lane 2 (local.get $v)) (i32.const 8)) (i32.and (i32x4.extract_lane 3 (local.get $v)) (i32.const 16)))))))

