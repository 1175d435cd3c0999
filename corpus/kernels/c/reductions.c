#include "common.h"

void sum_u8(uint32_t *out, const uint8_t *a, const void *b, int n) {
  uint32_t sum = 0;
  for (int i = 0; i < n; i++) sum += a[i];
  *out = sum;
}

void row_ranges_u8(uint8_t *restrict out, const uint8_t *a, const void *b, int n) {
  int columns = n / 32;
  for (int row = 0; row < 32; row++) {
    uint8_t low = 255, high = 0;
    for (int i = 0; i < columns; i++) {
      uint8_t x = a[row * columns + i];
      if (x < low) low = x;
      if (x > high) high = x;
    }
    out[2 * row] = low;
    out[2 * row + 1] = high;
  }
}

// The sum of absolute differences of each 16 x 16 block in a strip of 16 rows.
void block_sad(int *restrict out, const uint8_t *a, const uint8_t *b, int n) {
  int stride = n / 16;
  for (int block = 0; block < stride / 16; block++) {
    int sum = 0;
    for (int y = 0; y < 16; y++)
      for (int x = 0; x < 16; x++) sum += abs(a[y * stride + 16 * block + x] - b[y * stride + 16 * block + x]);
    out[block] = sum;
  }
}

void energy_s16(int64_t *out, const int16_t *a, const void *b, int n) {
  int64_t sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] * a[i];
  *out = sum;
}

void peak_s16(int *out, const int16_t *a, const void *b, int n) {
  int peak = 0;
  for (int i = 0; i < n; i++)
    if (abs(a[i]) > peak) peak = abs(a[i]);
  *out = peak;
}
