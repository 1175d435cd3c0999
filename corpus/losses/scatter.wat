;; Lane stores that overlap each other and leave gaps.
(module
  (memory (export "memory") 2 100)
  (func (export "scatter") (param i32 i32 i32 i32)
    (local v128)
    block
      local.get 3
      i32.const 3
      i32.mul
      local.tee 3
      i32.const 1
      i32.lt_s
      br_if 0
      local.get 1
      local.get 3
      i32.add
      local.set 3
      loop
        local.get 0
        local.get 2
        v128.load align=1
        v128.const i32x4 0x80808080 0x80808080 0x80808080 0x80808080
        i32x4.min_s
        local.tee 4
        v128.store16_lane align=1 2
        local.get 0
        i32.const 5
        i32.add
        local.get 4
        v128.store16_lane align=1 6
        local.get 0
        local.get 4
        v128.store8_lane 0
        local.get 2
        i32.const -4
        i32.add
        local.set 2
        local.get 0
        i32.const 6
        i32.add
        local.set 0
        local.get 1
        i32.const 3
        i32.add
        local.tee 1
        local.get 3
        i32.lt_u
        br_if 0
      end
    end
  ))
