// Straight-line code on blocks, points and the channels of a pixel.
#include "../c/common.h"

static inline void hadamard4(int *v, int stride) {
  int sum01 = v[0] + v[stride], difference01 = v[0] - v[stride];
  int sum23 = v[2 * stride] + v[3 * stride], difference23 = v[2 * stride] - v[3 * stride];
  v[0] = sum01 + sum23;
  v[stride] = difference01 + difference23;
  v[2 * stride] = sum01 - sum23;
  v[3 * stride] = difference01 - difference23;
}

void transformed_differences(int *out, const uint8_t *source, const uint8_t *prediction, int n) {
  int stride = n / 4;
  for (int block = 0; block < stride / 4; block++) {
    int cells[16], total = 0;
    for (int y = 0; y < 4; y++)
      for (int x = 0; x < 4; x++) cells[4 * y + x] = source[y * stride + 4 * block + x] - prediction[y * stride + 4 * block + x];
    for (int y = 0; y < 4; y++) hadamard4(cells + 4 * y, 1);
    for (int x = 0; x < 4; x++) hadamard4(cells + x, 4);
    for (int i = 0; i < 16; i++) total += abs(cells[i]);
    out[block] = total / 2;
  }
}

typedef struct {
  float x, y, z, w;
} vector4;

void transform_vertices(vector4 *out, const vector4 *in, const float *m, int n) {
  for (int i = 0; i < n / 4; i++) {
    vector4 v = in[i];
    out[i].x = m[0] * v.x + m[4] * v.y + m[8] * v.z + m[12] * v.w;
    out[i].y = m[1] * v.x + m[5] * v.y + m[9] * v.z + m[13] * v.w;
    out[i].z = m[2] * v.x + m[6] * v.y + m[10] * v.z + m[14] * v.w;
    out[i].w = m[3] * v.x + m[7] * v.y + m[11] * v.z + m[15] * v.w;
  }
}

void resample_rgba(uint8_t *out, const uint8_t *in, const void *b, int n) {
  for (int x = 0, position = 0; x < n; x++, position += 181) {
    const uint8_t *left = in + 4 * (position >> 8);
    int fraction = position & 255;
    for (int channel = 0; channel < 4; channel++)
      out[4 * x + channel] = (left[channel] * (256 - fraction) + left[channel + 4] * fraction) >> 8;
  }
}

void pan_in_place(int16_t *frames, const int16_t *voice, const uint8_t *gains, int n) {
  int left = gains[0], right = gains[1];
  while (n--) {
    frames[2 * n] = clamp(frames[2 * n] / 2 + (voice[n] * left >> 8), INT16_MIN, INT16_MAX);
    frames[2 * n + 1] = clamp(frames[2 * n + 1] / 2 + (voice[n] * right >> 8), INT16_MIN, INT16_MAX);
  }
}
