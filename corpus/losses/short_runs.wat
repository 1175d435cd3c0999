;; Each store overlaps the one before, and the body is too small to pay for many checks.
(module
  (memory (export "memory") 64)
  (func (export "short_runs") (param i32 i32 i32 i32)
    block
      local.get 3
      i32.const 1
      i32.lt_s
      br_if 0
      local.get 3
      i32.const 1
      i32.add
      local.set 3
      loop
        local.get 0
        local.get 1
        v128.load16x4_s align=1
        v128.store align=1
        local.get 1
        i32.const 4
        i32.add
        local.set 1
        local.get 0
        i32.const 1
        i32.add
        local.set 0
        local.get 3
        i32.const -1
        i32.add
        local.tee 3
        i32.const 1
        i32.gt_u
        br_if 0
      end
    end
  ))
