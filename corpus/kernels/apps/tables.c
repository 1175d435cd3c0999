// Lookups in tables of 16 bytes and more.
#include "../c/common.h"

void apply_curve(uint8_t *out, const uint8_t *in, const uint8_t *curve, int n) {
  for (int i = 0; i < n; i++) out[i] = curve[in[i]];
}

void complement_bases(char *out, const uint8_t *codes, const void *b, int n) {
  static const char complements[] = "=TGKCYSBAWRDMHVN";
  for (int i = 0; i < n; i++) out[i] = complements[codes[n - 1 - i] & 15];
}

void interpolate_activation(float *out, const float *in, const float *table, int n) {
  for (int i = 0; i < n; i++) {
    float position = (in[i] + 1) * 300;
    int index = (int)position;
    if (index >= 511) {
      out[i] = 1;
    } else {
      out[i] = table[index] + (table[index + 1] - table[index]) * (position - index);
    }
  }
}
