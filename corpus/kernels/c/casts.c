#include "common.h"

void i32_to_u8(uint8_t *restrict out, const int32_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = a[i];
}

void i32_to_i16_saturating(int16_t *restrict out, const int32_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = clamp(a[i], INT16_MIN, INT16_MAX);
}

void f32_to_u8(uint8_t *restrict out, const float *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = (uint8_t)a[i];
}

void f64_to_f32(float *restrict out, const double *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = a[i];
}

// Takes the floats' bits, and rounds to nearest even.
void f32_to_bf16(uint16_t *restrict out, const uint32_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = (a[i] + 0x7fff + (a[i] >> 16 & 1)) >> 16;
}
