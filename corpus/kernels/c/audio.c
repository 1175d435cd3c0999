#include "common.h"

void mix_s16(int16_t *restrict out, const int16_t *a, const int16_t *b, int n) {
  for (int i = 0; i < n; i++) out[i] = clamp(a[i] + b[i], INT16_MIN, INT16_MAX);
}

void window_q15(int16_t *restrict out, const int16_t *a, const int16_t *b, int n) {
  for (int i = 0; i < n; i++) out[i] = clamp((a[i] * b[i] + 0x4000) >> 15, INT16_MIN, INT16_MAX);
}

void s16_to_f32(float *restrict out, const int16_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = a[i] * (1.0f / 32768);
}

void f32_to_s16(int16_t *restrict out, const float *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = (int16_t)clampf(a[i] * 32768, -32768, 32767);
}

void stereo_to_mono(int16_t *restrict out, const int16_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = (a[2 * i] + a[2 * i + 1]) / 2;
}

void interleave_stereo(int16_t *restrict out, const int16_t *a, const int16_t *b, int n) {
  for (int i = 0; i < n; i++) {
    out[2 * i] = a[i];
    out[2 * i + 1] = b[i];
  }
}

void fir4_s16(int16_t *restrict out, const int16_t *a, const int16_t *b, int n) {
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int tap = 0; tap < 4; tap++) sum += a[i + tap] * (b[tap] >> 2);
    out[i] = clamp(sum >> 13, INT16_MIN, INT16_MAX);
  }
}

void complex_multiply(float *restrict out, const float *a, const float *b, int n) {
  for (int i = 0; i < n / 2; i++) {
    out[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
    out[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
  }
}
