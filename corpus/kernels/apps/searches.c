// Reductions, and searches that stop early.
#include "../c/common.h"

void cheapest_candidate(int *out, const int32_t *costs, const uint8_t *penalties, int n) {
  int best = INT32_MAX, best_index = -1;
  for (int i = 0; i < n; i++) {
    int cost = costs[i] + 16 * penalties[i];
    if (cost < best) {
      best = cost;
      best_index = i;
    }
  }
  out[0] = best;
  out[1] = best_index;
}

void masked_statistics(uint32_t *out, const uint8_t *pixels, const uint8_t *mask, int n) {
  uint32_t count = 0, sum = 0, squares = 0;
  for (int i = 0; i < n; i++)
    if (mask[i]) {
      count++;
      sum += pixels[i];
      squares += pixels[i] * pixels[i];
    }
  out[0] = count;
  out[1] = sum;
  out[2] = squares;
}

void match_lengths(uint16_t *out, const uint8_t *text, const uint8_t *history, int n) {
  for (int at = 0; at < n;) {
    int length = 0;
    while (length < 258 && text[at + length] == history[at + length]) length++;
    *out++ = length;
    at += length + 1;
  }
}

void find_markup(int *out, const char *text, const void *b, int n) {
  const char *at = text, *end = text + n;
  while (at < end && *at != '<' && *at != '&' && *at != 0) at++;
  *out = at - text;
}
