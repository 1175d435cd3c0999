#include "common.h"

void rgba_to_gray(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = (77 * a[4 * i] + 150 * a[4 * i + 1] + 29 * a[4 * i + 2] + 128) >> 8;
}

void rgb_to_rgba(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    out[4 * i] = a[3 * i];
    out[4 * i + 1] = a[3 * i + 1];
    out[4 * i + 2] = a[3 * i + 2];
    out[4 * i + 3] = 255;
  }
}

void premultiply_alpha(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    int alpha = a[4 * i + 3];
    for (int c = 0; c < 3; c++) out[4 * i + c] = a[4 * i + c] * alpha / 255;
    out[4 * i + 3] = alpha;
  }
}

// `b` holds the overlay, then its alpha plane.
void alpha_blend(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  const uint8_t *alpha = b + n;
  for (int i = 0; i < n; i++) out[i] = (b[i] * alpha[i] + a[i] * (255 - alpha[i]) + 127) / 255;
}

void adjust_contrast(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  int gain = b[0];
  for (int i = 0; i < n; i++) out[i] = clamp(((a[i] - 128) * gain >> 6) + 128, 0, 255);
}

void blur_row(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = (a[i] + 2 * a[i + 1] + a[i + 2] + 2) >> 2;
}

void sobel_row(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  const uint8_t *top = a, *middle = a + n, *bottom = a + 2 * n;
  for (int i = 0; i < n - 2; i++) {
    int dx = top[i + 2] - top[i] + 2 * (middle[i + 2] - middle[i]) + bottom[i + 2] - bottom[i];
    int dy = bottom[i] - top[i] + 2 * (bottom[i + 1] - top[i + 1]) + bottom[i + 2] - top[i + 2];
    int magnitude = abs(dx) + abs(dy);
    out[i] = magnitude > 255 ? 255 : magnitude;
  }
}

void downscale_rows(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n; i++) out[i] = (a[2 * i] + a[2 * i + 1] + b[2 * i] + b[2 * i + 1] + 2) >> 2;
}

// Planar BT.601: `a` is Y, `b` holds U, then V.
void yuv_to_rgba(uint32_t *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n; i++) {
    int y = 298 * (a[i] - 16) + 128, u = b[i] - 128, v = b[n + i] - 128;
    uint32_t red = clamp((y + 409 * v) >> 8, 0, 255);
    uint32_t green = clamp((y - 100 * u - 208 * v) >> 8, 0, 255);
    uint32_t blue = clamp((y + 516 * u) >> 8, 0, 255);
    out[i] = red | green << 8 | blue << 16 | 0xff000000u;
  }
}

void rgba_to_rgb565(uint16_t *restrict out, const uint32_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = (a[i] & 0xf8) << 8 | (a[i] & 0xfc00) >> 5 | (a[i] & 0xf80000) >> 19;
}

void add_residual(uint8_t *restrict out, const uint8_t *a, const int16_t *b, int n) {
  for (int i = 0; i < n; i++) out[i] = clamp(a[i] + ((b[i] + 32) >> 6), 0, 255);
}
