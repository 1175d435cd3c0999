#include "common.h"

void murmur_finalize(uint32_t *restrict out, const uint32_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) {
    uint32_t h = a[i];
    h = (h ^ h >> 16) * 0x85ebca6b;
    h = (h ^ h >> 13) * 0xc2b2ae35;
    out[i] = h ^ h >> 16;
  }
}

// The rolling checksum of rsync, over one block.
void weak_checksum(uint32_t *out, const uint8_t *a, const void *b, int n) {
  uint32_t sum = 0, weighted = 0;
  for (int i = 0; i < n; i++) {
    sum += a[i];
    weighted += (uint32_t)(n - i) * a[i];
  }
  *out = (sum & 0xffff) | weighted << 16;
}

// The NH hash of UMAC: `b` is the key.
void nh_hash(uint64_t *out, const uint32_t *a, const uint32_t *b, int n) {
  uint64_t sum = 0;
  for (int i = 0; i < n / 2; i++) sum += (uint64_t)(a[2 * i] + b[2 * i]) * (a[2 * i + 1] + b[2 * i + 1]);
  *out = sum;
}

void hamming_distance(int *out, const uint32_t *a, const uint32_t *b, int n) {
  int distance = 0;
  for (int i = 0; i < n; i++) distance += __builtin_popcount(a[i] ^ b[i]);
  *out = distance;
}

void bucket_of_hash(uint32_t *restrict out, const uint32_t *a, const void *b, int n) {
  for (int i = 0; i < n; i++) out[i] = a[i] % 1021;
}
