// Packed and planar YUV.
#include "../c/common.h"

void yuy2_to_luma(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = a[2 * i];
}

void uyvy_to_chroma_planes(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n / 2; i++) {
    out[i] = (a[4 * i] + b[4 * i] + 1) >> 1;
    out[i + 4096] = (a[4 * i + 2] + b[4 * i + 2] + 1) >> 1;
  }
}

void planes_to_yuy2(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n / 2; i++) {
    out[4 * i] = a[2 * i];
    out[4 * i + 1] = b[i];
    out[4 * i + 2] = a[2 * i + 1];
    out[4 * i + 3] = b[i + 4096];
  }
}

void split_uv(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    out[i] = a[2 * i];
    out[i + 4096] = a[2 * i + 1];
  }
}

void merge_uv(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n; i++) {
    out[2 * i] = a[i];
    out[2 * i + 1] = b[i];
  }
}

void swap_uv(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    out[2 * i] = a[2 * i + 1];
    out[2 * i + 1] = a[2 * i];
  }
}

void nv12_to_rgb(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n / 2; i++) {
    int u = b[2 * i] - 128, v = b[2 * i + 1] - 128;
    int red = 102 * v, green = -25 * u - 52 * v, blue = 129 * u;
    int first = 75 * (a[2 * i] - 16) + 32, second = 75 * (a[2 * i + 1] - 16) + 32;
    out[6 * i] = clamp((first + red) >> 6, 0, 255);
    out[6 * i + 1] = clamp((first + green) >> 6, 0, 255);
    out[6 * i + 2] = clamp((first + blue) >> 6, 0, 255);
    out[6 * i + 3] = clamp((second + red) >> 6, 0, 255);
    out[6 * i + 4] = clamp((second + green) >> 6, 0, 255);
    out[6 * i + 5] = clamp((second + blue) >> 6, 0, 255);
  }
}

void bgra_to_uv(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n / 2; i++) {
    int blue = (a[8 * i] + a[8 * i + 4]) / 2, green = (a[8 * i + 1] + a[8 * i + 5]) / 2, red = (a[8 * i + 2] + a[8 * i + 6]) / 2;
    out[2 * i] = (112 * blue - 74 * green - 38 * red + 0x8080) >> 8;
    out[2 * i + 1] = (112 * red - 94 * green - 18 * blue + 0x8080) >> 8;
  }
}
