// Two pictures into one.
#include "../c/common.h"

void source_over(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n; i++) {
    int rest = 255 - a[4 * i + 3];
    for (int c = 0; c < 4; c++) out[4 * i + c] = clamp(a[4 * i + c] + (b[4 * i + c] * rest + 127) / 255, 0, 255);
  }
}

void blend_rgb_by_mask(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n; i++) {
    int weight = b[i + 8192];
    for (int c = 0; c < 3; c++) out[3 * i + c] = (a[3 * i + c] * weight + b[3 * i + c] * (255 - weight) + 255) >> 8;
  }
}

void screen_rgba(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n; i++) {
    for (int c = 0; c < 3; c++) out[4 * i + c] = 255 - (255 - a[4 * i + c]) * (255 - b[4 * i + c]) / 255;
    out[4 * i + 3] = b[4 * i + 3];
  }
}

void replace_alpha(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n; i++) {
    out[4 * i] = a[4 * i];
    out[4 * i + 1] = a[4 * i + 1];
    out[4 * i + 2] = a[4 * i + 2];
    out[4 * i + 3] = b[i];
  }
}

void average_565(uint16_t *restrict out, const uint16_t *a, const uint16_t *b, int n) {
  for (int i = 0; i < n; i++) {
    int red = ((a[i] >> 11) + (b[i] >> 11)) / 2, green = ((a[i] >> 5 & 63) + (b[i] >> 5 & 63)) / 2;
    out[i] = red << 11 | green << 5 | ((a[i] & 31) + (b[i] & 31)) / 2;
  }
}
