#include "common.h"

void greater_f32(uint8_t *restrict out, const float *a, const float *b, int n) {
  for (int i = 0; i < n; i++) out[i] = a[i] > b[i];
}

void between_i32(uint8_t *restrict out, const int32_t *a, const int32_t *b, int n) {
  int32_t low = b[0], high = b[0] + 50000;
  for (int i = 0; i < n; i++) out[i] = a[i] >= low && a[i] <= high;
}

// `a` holds the values for true, then those for false.
void where_f32(float *restrict out, const float *a, const uint8_t *b, int n) {
  for (int i = 0; i < n; i++) {
    float yes = a[i], no = a[n + i];
    out[i] = b[i] ? yes : no;
  }
}

void motion_mask(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n; i++) out[i] = abs(a[i] - b[i]) > 40 ? 255 : 0;
}
