// Loops that call the C library.
#include "../c/common.h"

void quantize_rounded(int8_t *out, const float *in, const float *scale, int n) {
  float factor = 150 + 10 * *scale;
  for (int i = 0; i < n; i++) out[i] = fminf(fmaxf(roundf(in[i] * factor), -128), 127);
}

void weigh_frames(uint8_t *out, const uint8_t *first, const uint8_t *second, int n) {
  for (int i = 0; i < n; i++) out[i] = clamp(lrintf(0.7f * first[i] + 0.45f * second[i] - 4), 0, 255);
}

void copy_tiles(uint8_t *out, const uint8_t *tiles, const uint8_t *map, int n) {
  for (int i = 0; i < n / 4; i++) {
    if (map[i] < 32) memset(out + 32 * i, 0, 32);
    else memcpy(out + 32 * i, tiles + 32 * map[i], 32);
  }
}
