;; A copy that stores nothing may do without the memory's size only if it traps exactly when the original does.
(module
  (memory 1)
  (func (export "identity") (param $v v128) (result v128) (local.get $v))
  ;; Only the unread load needs the high bits of its pointer, which lies past the memory.
  (func (export "pointer_read_in_part") (param $p i32) (param $q i32) (param $n i32) (result i32)
    (local $sum i32) (local $near i32) (local $far i32)
    (loop $next
      (local.set $near (i32.and (local.get $q) (i32.const 0xff0)))
      (local.set $far (i32.or (local.get $near) (i32.const 0x10000)))
      (drop (i32.load (local.get $far)))
      (local.set $sum
        (i32.add (local.get $sum)
          (i32.xor (i32.load (local.get $p))
            (i32.add (i32.load (local.get $near)) (i32.and (local.get $far) (i32.const 0xffff))))))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $sum))
  ;; The first iteration reads its count at 16 and ends the loop. Later ones would read it past the memory.
  (func (export "count_behind_a_settled_local") (param $p i32) (param $q i32) (param $k i32) (result i32)
    (local $sum i32) (local $i i32) (local $n i32)
    (i32.store (i32.const 16) (i32.const 1))
    (local.set $q (i32.or (local.get $q) (i32.const 0x10000)))
    (loop $next
      (local.set $sum (i32.add (local.get $sum) (i32.load8_u (i32.add (local.get $p) (local.get $i)))))
      (local.set $n (i32.load (select (i32.const 16) (local.get $q) (i32.gt_u (local.get $k) (i32.const 255)))))
      (local.set $k (i32.load8_u (i32.const 8)))
      (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
    (local.get $sum)))
