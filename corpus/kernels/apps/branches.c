// Loops with branches, some on a value that the loop does not change.
#include "../c/common.h"

void soft_threshold(int16_t *out, const int16_t *coefficients, const uint8_t *settings, int n) {
  int threshold = 64 * settings[0];
  for (int i = 0; i < n; i++) {
    if (coefficients[i] > threshold) out[i] = coefficients[i] - threshold;
    else if (coefficients[i] < -threshold) out[i] = coefficients[i] + threshold;
    else out[i] = 0;
  }
}

void blit_sprite(uint8_t *screen, const uint8_t *sprite, const void *b, int n) {
  for (int i = 0; i < n; i++)
    if (sprite[i] >= 32) screen[i] = sprite[i];
}

void leaky_relu_gradient(float *out, const float *inputs, const float *gradients, int n) {
  for (int i = 0; i < n; i++) {
    if (inputs[i] > 0) out[i] = gradients[i];
    else out[i] = 0.01f * gradients[i + n];
  }
}

void deblock_edge(uint8_t *out, const uint8_t *rows, const uint8_t *settings, int n) {
  int alpha = 128 + settings[0] / 2, beta = 96 + settings[1] / 2, limit = 2 + settings[2] % 8;
  for (int x = 0; x < n; x++) {
    int p1 = rows[x], p0 = rows[x + n], q0 = rows[x + 2 * n], q1 = rows[x + 3 * n];
    if (abs(p0 - q0) >= alpha || abs(p1 - p0) >= beta || abs(q1 - q0) >= beta) continue;
    int delta = clamp((4 * (q0 - p0) + p1 - q1 + 4) >> 3, -limit, limit);
    out[x] = clamp(p0 + delta, 0, 255);
    out[x + n] = clamp(q0 - delta, 0, 255);
  }
}

struct scaling {
  uint8_t is_inverted, gain, bias;
};

void scale_by_settings(uint8_t *out, const uint8_t *in, const struct scaling *scaling, int n) {
  for (int i = 0; i < n; i++) {
    int value = (in[i] * scaling->gain >> 7) + scaling->bias / 8;
    if (value > 255) value = 255;
    if (scaling->is_inverted & 1) value = 255 - value;
    out[i] = value;
  }
}
