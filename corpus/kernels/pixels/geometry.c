// Halving, doubling and mirroring.
#include "../c/common.h"

void halve_rgba(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n / 2; i++) {
    for (int c = 0; c < 4; c++) out[4 * i + c] = (a[8 * i + c] + a[8 * i + 4 + c] + b[8 * i + c] + b[8 * i + 4 + c] + 2) >> 2;
  }
}

void halve_rgb(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n / 2; i++) {
    for (int c = 0; c < 3; c++) out[3 * i + c] = (a[6 * i + c] + a[6 * i + 3 + c] + 1) >> 1;
  }
}

void halve_uv(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n / 2; i++) {
    for (int c = 0; c < 2; c++) out[2 * i + c] = (a[4 * i + c] + a[4 * i + 2 + c] + b[4 * i + c] + b[4 * i + 2 + c] + 2) >> 2;
  }
}

void double_plane(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    out[2 * i] = (3 * a[i] + a[i + 1] + 2) >> 2;
    out[2 * i + 1] = (a[i] + 3 * a[i + 1] + 2) >> 2;
  }
}

void mirror_plane(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = a[n - 1 - i];
}

void mirror_uv(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    for (int c = 0; c < 2; c++) out[2 * i + c] = a[2 * (n - 1 - i) + c];
  }
}

void mirror_rgb(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    for (int c = 0; c < 3; c++) out[3 * i + c] = a[3 * (n - 1 - i) + c];
  }
}
