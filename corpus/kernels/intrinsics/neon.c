#include <arm_neon.h>
#include <stdint.h>

void neon_rgb_to_gray(uint8_t *out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i += 8) {
    uint8x8x3_t rgb = vld3_u8(a + 3 * i);
    uint16x8_t sum = vmull_u8(rgb.val[0], vdup_n_u8(77));
    sum = vmlal_u8(sum, rgb.val[1], vdup_n_u8(150));
    sum = vmlal_u8(sum, rgb.val[2], vdup_n_u8(29));
    vst1_u8(out + i, vshrn_n_u16(sum, 8));
  }
}

void neon_dot_i8(int *out, const int8_t *a, const int8_t *b, int n) {
  int32x4_t sum = vdupq_n_s32(0);
  for (int i = 0; i < n; i += 16) {
    int8x16_t x = vld1q_s8(a + i), y = vld1q_s8(b + i);
    sum = vpadalq_s16(sum, vmull_s8(vget_low_s8(x), vget_low_s8(y)));
    sum = vpadalq_s16(sum, vmull_s8(vget_high_s8(x), vget_high_s8(y)));
  }
  *out = vaddvq_s32(sum);
}

void neon_narrow_i32(uint8_t *out, const int32_t *a, const void *b, int n) {
  for (int i = 0; i < n; i += 8) {
    int16x4_t low = vqmovn_s32(vrshrq_n_s32(vld1q_s32(a + i), 8));
    int16x4_t high = vqmovn_s32(vrshrq_n_s32(vld1q_s32(a + i + 4), 8));
    vst1_u8(out + i, vqmovun_s16(vcombine_s16(low, high)));
  }
}
