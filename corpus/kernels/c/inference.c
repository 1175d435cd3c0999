#include "common.h"

void quantize_u8(uint8_t *restrict out, const float *a, const float *b, int n) {
  float scale = 150 + 20 * b[0];
  for (int i = 0; i < n; i++) out[i] = clamp((int)rintf(a[i] * scale) + 128, 0, 255);
}

void dequantize_u8(float *restrict out, const uint8_t *a, const float *b, int n) {
  float scale = b[0];
  for (int i = 0; i < n; i++) out[i] = (a[i] - 128) * scale;
}

void requantize_i8(int8_t *restrict out, const int32_t *a, const uint8_t *b, int n) {
  int multiplier = b[0];
  for (int i = 0; i < n; i++) out[i] = clamp((a[i] * multiplier + 0x8000) >> 16, INT8_MIN, INT8_MAX);
}

void dot_i8(int32_t *out, const int8_t *a, const int8_t *b, int n) {
  int32_t sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  *out = sum;
}

void dense_layer_u8_i8(int32_t *restrict out, const uint8_t *a, const int8_t *b, int n) {
  int columns = n / 16;
  for (int row = 0; row < 16; row++) {
    int32_t sum = 0;
    for (int i = 0; i < columns; i++) sum += a[i] * b[row * columns + i];
    out[row] = sum;
  }
}

void hard_swish(float *restrict out, const float *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = a[i] * clampf(a[i] + 3, 0, 6) * (1.0f / 6);
}

void max_pool_i8(int8_t *restrict out, const int8_t *a, const int8_t *b, int n) {
  for (int i = 0; i < n; i++) {
    int8_t top = a[2 * i] > a[2 * i + 1] ? a[2 * i] : a[2 * i + 1];
    int8_t bottom = b[2 * i] > b[2 * i + 1] ? b[2 * i] : b[2 * i + 1];
    out[i] = top > bottom ? top : bottom;
  }
}

void unpack_int4(int8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    out[2 * i] = (a[i] & 15) - 8;
    out[2 * i + 1] = (a[i] >> 4) - 8;
  }
}
