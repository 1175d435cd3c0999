;; Two loads of one address, with a store between them, were taken for the same field.
(module
  (memory 1)
  (func (export "f") (param $p i32) (param $q i32) (param $n i32) (param $k f32) (result i32) (local $s i32) (local $t i32) (local $v v128)
    (loop $l
      (local.set $s (i32.add (local.get $s) (i32.reinterpret_f32 (f32.div (local.get $k) (f32.load (local.get $p))))))
      (v128.store (local.get $p) (i32x4.splat (local.get $n))) (drop (f32.load (local.get $p)))
      (local.set $p (i32.add (local.get $p) (i32.const 16)))
      (br_if $l (i32.gt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.get $s)))
