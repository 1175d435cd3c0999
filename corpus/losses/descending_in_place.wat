;; It runs backwards, and each iteration stores over bytes that it has just gathered.
(module
  (memory (export "memory") 2)
  (func (export "descending_in_place") (param i32 i32 i32 i32)
    local.get 3
    if
      local.get 3
      i32.const 4
      i32.shl
      local.get 0
      i32.add
      i32.const 16
      i32.sub
      local.set 0
      local.get 3
      i32.const 2
      i32.shl
      local.get 2
      i32.add
      i32.const 4
      i32.sub
      local.set 2
      loop
        local.get 0
        local.get 2
        v128.load32_zero align=1
        i16x8.extend_low_i8x16_u
        local.get 0
        i32.const 14
        i32.add
        local.get 0
        i32.const 10
        i32.add
        local.get 0
        i32.const 6
        i32.add
        local.get 0
        i32.const 2
        i32.add
        v128.load16_splat
        v128.load16_lane 1
        v128.load16_lane 2
        v128.load16_lane 3
        i16x8.sub_sat_s
        v128.store64_lane align=2 0
        local.get 0
        i32.const 16
        i32.sub
        local.set 0
        local.get 2
        i32.const 4
        i32.sub
        local.set 2
        local.get 3
        i32.const 1
        i32.sub
        local.tee 3
        br_if 0
      end
    end
  ))
