// Held out: do not read these, or look at how they compile, while tuning the optimizer.
#include "../../c/common.h"

void classify_edges(uint8_t *out, const int16_t *magnitudes, const uint8_t *settings, int n) {
  int low = 16 * settings[0], high = low + 9000;
  for (int i = 0; i < n; i++) {
    int here = magnitudes[i + 1];
    if (here < low || here < magnitudes[i] || here <= magnitudes[i + 2]) out[i] = 0;
    else if (here >= high) out[i] = 255;
    else out[i] = 128;
  }
}

void depth_test(uint32_t *colors, const float *depths, const uint32_t *fragments, int n) {
  for (int i = 0; i < n; i++)
    if (depths[i] < depths[i + n]) colors[i] = fragments[i] | 0xff000000;
}

void rotate_letters(char *out, const char *text, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    char letter = text[i];
    if (letter >= 'a' && letter <= 'z') letter = 'a' + (letter - 'a' + 13) % 26;
    else if (letter >= 'A' && letter <= 'Z') letter = 'A' + (letter - 'A' + 13) % 26;
    out[i] = letter;
  }
}

void multiply_in_galois_field(uint8_t *parity, const uint8_t *data, const uint8_t *products, int n) {
  for (int i = 0; i < n; i++) parity[i] ^= products[data[i] & 15] ^ products[16 + (data[i] >> 4)];
}

void expand_companded(int16_t *out, const uint8_t *codes, const int16_t *magnitudes, int n) {
  for (int i = 0; i < n; i++) {
    int magnitude = magnitudes[codes[i] & 127] >> 1;
    out[i] = codes[i] & 128 ? -magnitude : magnitude;
  }
}

void dilate_row(uint8_t *out, const uint8_t *in, const uint8_t *settings, int n) {
  int width = 3 + settings[0] % 5;
  for (int x = 0; x < n; x++) {
    uint8_t most = in[x];
    for (int k = 1; k < width; k++)
      if (in[x + k] > most) most = in[x + k];
    out[x] = most;
  }
}

void prediction_residual(int32_t *out, const int32_t *samples, const int8_t *coefficients, int n) {
  int order = 4 + (coefficients[32] & 4);
  for (int i = order; i < n; i++) {
    int32_t prediction = 0;
    for (int j = 0; j < order; j++) prediction += coefficients[j] * samples[i - 1 - j];
    out[i] = samples[i] - (prediction >> 7);
  }
}

void bounding_box(int16_t *out, const int16_t *points, const void *b, int n) {
  int left = INT16_MAX, top = INT16_MAX, right = INT16_MIN, bottom = INT16_MIN;
  for (int i = 0; i < n; i++) {
    int x = points[2 * i], y = points[2 * i + 1];
    if (x < left) left = x;
    if (x > right) right = x;
    if (y < top) top = y;
    if (y > bottom) bottom = y;
  }
  out[0] = left, out[1] = top, out[2] = right, out[3] = bottom;
}

void last_nonzero_of_blocks(int8_t *out, const int16_t *coefficients, const void *b, int n) {
  for (int block = 0; block < n / 64; block++) {
    int last = 63;
    while (last >= 0 && coefficients[64 * block + last] == 0) last--;
    out[block] = last;
  }
}

void intersect_slabs(uint8_t *out, const float *lows, const float *highs, int n) {
  for (int i = 0; i < n; i++) {
    float x0 = lows[i] * 1.5f, x1 = highs[i] * 1.5f, y0 = lows[i + n] * -0.7f, y1 = highs[i + n] * -0.7f;
    out[i] = fmaxf(fminf(x0, x1), fminf(y0, y1)) <= fminf(fmaxf(x0, x1), fmaxf(y0, y1));
  }
}

void multiply_quaternions(float *out, const float *p, const float *q, int n) {
  for (int i = 0; i < n / 4; i++, out += 4, p += 4, q += 4) {
    float a = p[0], b = p[1], c = p[2], d = p[3], e = q[0], f = q[1], g = q[2], h = q[3];
    out[0] = a * e - b * f - c * g - d * h;
    out[1] = a * f + b * e + c * h - d * g;
    out[2] = a * g - b * h + c * e + d * f;
    out[3] = a * h + b * g - c * f + d * e;
  }
}
