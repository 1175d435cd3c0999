#include "common.h"

void to_upper(char *restrict out, const char *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = a[i] >= 'a' && a[i] <= 'z' ? a[i] - 32 : a[i];
}

void count_lines(int *out, const char *a, const void *b, int n) {
  int lines = 0;
  for (int i = 0; i < n; i++) lines += a[i] == '\n';
  *out = lines;
}

void needs_json_escape(int *out, const uint8_t *a, const void *b, int n) {
  int found = 0;
  for (int i = 0; i < n; i++) found |= a[i] < 0x20 || a[i] == '"' || a[i] == '\\';
  *out = found;
}

void utf8_length_of_utf16(int *out, const uint16_t *a, const void *b, int n) {
  int length = 0;
  for (int i = 0; i < n; i++) length += 1 + (a[i] >= 0x80) + (a[i] >= 0x800 && (a[i] & 0xf800) != 0xd800);
  *out = length;
}

static inline char hex_digit(int nibble) { return nibble < 10 ? '0' + nibble : 'a' + nibble - 10; }

void hex_encode(char *restrict out, const uint8_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    out[2 * i] = hex_digit(a[i] >> 4);
    out[2 * i + 1] = hex_digit(a[i] & 15);
  }
}

void utf16_to_latin1(uint8_t *restrict out, const uint16_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = a[i] > 0xff ? '?' : a[i];
}
