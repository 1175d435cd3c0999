// Loops around short loops.
#include "../c/common.h"

void convolve_taps(int16_t *out, const uint8_t *in, const int8_t *filter, int n) {
  int taps = 5 + (filter[16] & 3);
  for (int x = 0; x < n; x++) {
    int sum = 0;
    for (int tap = 0; tap < taps; tap++) sum += in[x + tap] * filter[tap];
    out[x] = sum >> 4;
  }
}

void depthwise_3x3(float *out, const float *in, const float *weights, int n) {
  int width = n / 4;
  for (int y = 0; y < 4; y++)
    for (int x = 0; x < width; x++) {
      float sum = weights[9];
      for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) sum += in[(y + row) * width + x + column] * weights[3 * row + column];
      out[y * width + x] = sum;
    }
}

void predict_blocks(uint8_t *out, const uint8_t *reference, const uint8_t *motion, int n) {
  int stride = n / 8;
  for (int block = 0; block < stride / 8; block++) {
    int right = motion[2 * block] & 7, down = motion[2 * block + 1] & 7;
    const uint8_t *from = reference + 8 * block;
    uint8_t *to = out + 8 * block;
    for (int y = 0; y < 8; y++, from += stride, to += stride)
      for (int x = 0; x < 8; x++)
        to[x] = ((8 - right) * (8 - down) * from[x] + right * (8 - down) * from[x + 1] +
                 (8 - right) * down * from[x + stride] + right * down * from[x + stride + 1] + 32) >> 6;
  }
}
