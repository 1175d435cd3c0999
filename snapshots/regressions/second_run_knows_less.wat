;; What the first loop leaves in $all made the second one's result a constant, until the first had a copy.
(module
  (memory 1)
  (func (export "identity") (param $v v128) (result v128) (local.get $v))
  (func (export "f") (param $p i32) (param $q i32) (param $x i32) (result i32)
    (local $all i32) (local $left i32) (local $rows i32)
    (local.set $rows (i32.const 3))
    (loop $row
      (local.set $left (i32.const 8))
      (loop $first
        (drop (i32.load (local.get $q)))
        (local.set $all (i32.and (local.get $all) (i32.ge_u (local.get $x) (i32.load (local.get $p)))))
        (local.set $q (i32.add (local.get $q) (i32.const 1)))
        (br_if $first (local.tee $left (i32.add (local.get $left) (i32.const -1)))))
      (local.set $left (i32.const 8))
      (loop $second
        (drop (i32.load (local.get $q)))
        (local.set $all (i32.and (local.get $all) (i32.mul (i32.const -128) (i32.load (local.get $p)))))
        (local.set $q (i32.add (local.get $q) (i32.const 1)))
        (br_if $second (local.tee $left (i32.add (local.get $left) (i32.const -1)))))
      (br_if $row (local.tee $rows (i32.add (local.get $rows) (i32.const -1)))))
    (local.get $all)))
