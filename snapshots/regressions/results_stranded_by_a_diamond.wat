;; A deleted diamond's branch had discarded the results of a call.
(module (func $two (result i32 i32) (i32.const 7) (i32.const 8))
 (func (export "f") (param $x i32) (param $c i32) (result i32)
  (i32x4.extract_lane 1 (i32x4.splat (local.get $x)))
  block block call $two local.get $c br_if 0 br 1 end end
  return))

