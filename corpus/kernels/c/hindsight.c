// Written after the rewrites, to see how they do on loops that they were not made for.
#include "common.h"

void median3_row(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    int left = a[i], middle = a[i + 1], right = a[i + 2];
    int low = left < middle ? left : middle, high = left < middle ? middle : left;
    out[i] = clamp(right, low, high);
  }
}

void paeth_filter(uint8_t *restrict out, const uint8_t *row, const uint8_t *above, int n) {
  for (int i = 0; i < n; i++) {
    int left = row[i], up = above[i + 4], corner = above[i];
    int guess = left + up - corner;
    int to_left = abs(guess - left), to_up = abs(guess - up), to_corner = abs(guess - corner);
    out[i] = row[i + 4] - (to_left <= to_up && to_left <= to_corner ? left : to_up <= to_corner ? up : corner);
  }
}

void chroma_key(uint8_t *restrict out, const uint8_t *front, const uint8_t *back, int n) {
  for (int i = 0; i < n; i++) {
    int red = front[4 * i], green = front[4 * i + 1], blue = front[4 * i + 2];
    int is_screen = green > red + 40 && green > blue + 40;
    for (int channel = 0; channel < 4; channel++) {
      uint8_t kept = front[4 * i + channel], behind = back[4 * i + channel];
      out[4 * i + channel] = is_screen ? behind : kept;
    }
  }
}

void yuyv_to_planar(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  uint8_t *restrict y = out, *restrict u = out + n, *restrict v = out + n + n / 2;
  for (int i = 0; i < n / 2; i++) {
    y[2 * i] = a[4 * i];
    u[i] = a[4 * i + 1];
    y[2 * i + 1] = a[4 * i + 2];
    v[i] = a[4 * i + 3];
  }
}

void s24_to_f32(float *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    int32_t sample = a[3 * i] | a[3 * i + 1] << 8 | (int8_t)a[3 * i + 2] * 65536;
    out[i] = sample * (1.0f / 8388608);
  }
}

void zero_crossings(int32_t *restrict out, const int16_t *a, const void *b, int n) {
  int count = 0;
  for (int i = 0; i < n; i++) count += (a[i] < 0) != (a[i + 1] < 0);
  *out = count;
}

void zigzag_deltas(uint16_t *restrict out, const int32_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    int32_t delta = a[i + 1] - a[i];
    uint32_t code = (uint32_t)delta << 1 ^ (uint32_t)(delta >> 31);
    out[i] = code > UINT16_MAX ? UINT16_MAX : code;
  }
}

void base64_sextets(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n / 3; i++) {
    uint32_t group = a[3 * i] << 16 | a[3 * i + 1] << 8 | a[3 * i + 2];
    out[4 * i] = group >> 18;
    out[4 * i + 1] = group >> 12 & 63;
    out[4 * i + 2] = group >> 6 & 63;
    out[4 * i + 3] = group & 63;
  }
}

void pack_normals(uint32_t *restrict out, const float *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    uint32_t x = (int)(a[3 * i] * 511) & 1023, y = (int)(a[3 * i + 1] * 511) & 1023, z = (int)(a[3 * i + 2] * 511) & 1023;
    out[i] = x | y << 10 | z << 20;
  }
}

void hour_of_day(uint8_t *restrict out, const uint32_t *seconds, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = seconds[i] % 86400 / 3600;
}
