;; A wide load would overlap the narrow stores just before it. From clang -O3, with restrict pointers and k = 3:
;; for (i = 0; i < n; i++) { out[3*i] = a[i] * k; out[3*i+1] = b[i] * k; out[3*i+2] += a[i] * b[i]; }
(module
  (memory (export "memory") 1 16384)
  (func (export "xyz") (param i32 i32 i32 i32)
    (local i32 f32 i32 v128 v128 i32 i32 i32 v128 v128 v128 i32 i32 i32 f32 f32)
    i32.const 3
    local.set 4
    block
      local.get 3
      i32.const 1
      i32.lt_s
      br_if 0
      local.get 4
      f32.convert_i32_s
      local.set 5
      i32.const 0
      local.set 6
      block
        local.get 3
        i32.const 4
        i32.le_u
        br_if 0
        local.get 5
        f32x4.splat
        local.set 7
        v128.const i32x4 0x00000000 0x00000001 0x00000002 0x00000003
        local.set 8
        local.get 1
        local.set 9
        local.get 2
        local.set 10
        local.get 3
        local.get 3
        i32.const 3
        i32.and
        local.tee 4
        i32.const 4
        local.get 4
        select
        i32.sub
        local.tee 6
        local.set 11
        loop
          local.get 0
          local.get 8
          v128.const i32x4 0x0000000c 0x0000000c 0x0000000c 0x0000000c
          i32x4.mul
          local.tee 12
          i32x4.extract_lane 0
          i32.add
          local.tee 4
          local.get 9
          v128.load align=4
          local.tee 13
          local.get 7
          f32x4.mul
          local.tee 14
          f32x4.extract_lane 0
          f32.store
          local.get 0
          local.get 12
          i32x4.extract_lane 1
          i32.add
          local.tee 15
          local.get 14
          f32x4.extract_lane 1
          f32.store
          local.get 0
          local.get 12
          i32x4.extract_lane 2
          i32.add
          local.tee 16
          local.get 14
          f32x4.extract_lane 2
          f32.store
          local.get 0
          local.get 12
          i32x4.extract_lane 3
          i32.add
          local.tee 17
          local.get 14
          f32x4.extract_lane 3
          f32.store
          local.get 4
          local.get 10
          v128.load align=4
          local.tee 14
          local.get 7
          f32x4.mul
          local.tee 12
          f32x4.extract_lane 0
          f32.store offset=4
          local.get 15
          local.get 12
          f32x4.extract_lane 1
          f32.store offset=4
          local.get 16
          local.get 12
          f32x4.extract_lane 2
          f32.store offset=4
          local.get 17
          local.get 12
          f32x4.extract_lane 3
          f32.store offset=4
          local.get 4
          local.get 13
          local.get 14
          f32x4.mul
          local.get 17
          i32.const 8
          i32.add
          local.get 16
          i32.const 8
          i32.add
          local.get 15
          i32.const 8
          i32.add
          local.get 4
          v128.load32_zero offset=8
          v128.load32_lane 1
          v128.load32_lane 2
          v128.load32_lane 3
          f32x4.add
          local.tee 12
          f32x4.extract_lane 0
          f32.store offset=8
          local.get 15
          local.get 12
          f32x4.extract_lane 1
          f32.store offset=8
          local.get 16
          local.get 12
          f32x4.extract_lane 2
          f32.store offset=8
          local.get 17
          local.get 12
          f32x4.extract_lane 3
          f32.store offset=8
          local.get 9
          i32.const 16
          i32.add
          local.set 9
          local.get 10
          i32.const 16
          i32.add
          local.set 10
          local.get 8
          v128.const i32x4 0x00000004 0x00000004 0x00000004 0x00000004
          i32x4.add
          local.set 8
          local.get 11
          i32.const -4
          i32.add
          local.tee 11
          br_if 0
        end
      end
      local.get 3
      local.get 6
      i32.sub
      local.set 16
      local.get 0
      local.get 6
      i32.const 12
      i32.mul
      i32.add
      local.set 0
      local.get 1
      local.get 6
      i32.const 2
      i32.shl
      local.tee 15
      i32.add
      local.set 4
      local.get 2
      local.get 15
      i32.add
      local.set 15
      loop
        local.get 0
        local.get 4
        f32.load
        local.tee 18
        local.get 5
        f32.mul
        f32.store
        local.get 0
        i32.const 4
        i32.add
        local.get 15
        f32.load
        local.tee 19
        local.get 5
        f32.mul
        f32.store
        local.get 0
        i32.const 8
        i32.add
        local.tee 17
        local.get 18
        local.get 19
        f32.mul
        local.get 17
        f32.load
        f32.add
        f32.store
        local.get 0
        i32.const 12
        i32.add
        local.set 0
        local.get 4
        i32.const 4
        i32.add
        local.set 4
        local.get 15
        i32.const 4
        i32.add
        local.set 15
        local.get 16
        i32.const -1
        i32.add
        local.tee 16
        br_if 0
      end
    end
  ))
