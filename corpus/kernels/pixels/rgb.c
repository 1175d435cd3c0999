// Three and four channels, and pixels of 16 bits.
#include "../c/common.h"

void rgba_to_bgra(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    out[4 * i] = a[4 * i + 2];
    out[4 * i + 1] = a[4 * i + 1];
    out[4 * i + 2] = a[4 * i];
    out[4 * i + 3] = a[4 * i + 3];
  }
}

void rgb_to_bgr(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    out[3 * i] = a[3 * i + 2];
    out[3 * i + 1] = a[3 * i + 1];
    out[3 * i + 2] = a[3 * i];
  }
}

void argb_to_rgb(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    out[3 * i] = a[4 * i + 1];
    out[3 * i + 1] = a[4 * i + 2];
    out[3 * i + 2] = a[4 * i + 3];
  }
}

void split_rgb(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    out[i] = a[3 * i];
    out[i + 4096] = a[3 * i + 1];
    out[i + 8192] = a[3 * i + 2];
  }
}

void merge_rgba(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n; i++) {
    out[4 * i] = a[i];
    out[4 * i + 1] = a[i + 4096];
    out[4 * i + 2] = a[i + 8192];
    out[4 * i + 3] = b[i];
  }
}

void gray_to_rgb(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[3 * i] = out[3 * i + 1] = out[3 * i + 2] = a[i];
}

void desaturate_rgba(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    uint8_t gray = (77 * a[4 * i] + 150 * a[4 * i + 1] + 29 * a[4 * i + 2] + 128) >> 8;
    out[4 * i] = out[4 * i + 1] = out[4 * i + 2] = gray;
    out[4 * i + 3] = a[4 * i + 3];
  }
}

void rgb565_to_rgba(uint8_t *restrict out, const uint16_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    int red = a[i] >> 11, green = a[i] >> 5 & 63, blue = a[i] & 31;
    out[4 * i] = red << 3 | red >> 2;
    out[4 * i + 1] = green << 2 | green >> 4;
    out[4 * i + 2] = blue << 3 | blue >> 2;
    out[4 * i + 3] = 255;
  }
}

void rgb_to_dithered_565(uint16_t *restrict out, const uint8_t *a, const uint8_t *noise, int n) {
  for (int i = 0; i < n; i++) {
    int dither = noise[i] & 7;
    int red = clamp(a[3 * i] + dither, 0, 255), green = clamp(a[3 * i + 1] + dither / 2, 0, 255);
    out[i] = red >> 3 << 11 | green >> 2 << 5 | clamp(a[3 * i + 2] + dither, 0, 255) >> 3;
  }
}

void rgba_to_4444(uint16_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = a[4 * i] >> 4 << 12 | a[4 * i + 1] >> 4 << 8 | (a[4 * i + 2] & 0xf0) | a[4 * i + 3] >> 4;
}
