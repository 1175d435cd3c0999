;; Only a handler read what an arm set, and the condition's bits were taken to be free.
(module (tag $e) (func $t (throw $e)) (memory 1) (data (i32.const 0) "\00\00\00\00\00\00\00\00\00\00\00\00\01\00\00\00")
 (func (export "f") (result i32) (local $v v128) (local $r i32)
  (local.set $v (v128.and (v128.load (i32.const 0)) (v128.const i32x4 -1 0 0 0)))
  try
    (if (i32x4.extract_lane 3 (local.get $v)) (then (local.set $r (i32.const 100))))
    (call $t)
    (return (i32.const -1))
  catch_all end
  (i32.add (local.get $r) (i32x4.extract_lane 0 (i32x4.mul (local.get $v) (local.get $v))))))

