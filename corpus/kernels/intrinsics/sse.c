#include <stdint.h>
#include <tmmintrin.h>

#define LOAD(p) _mm_loadu_si128((const __m128i *)(p))
#define STORE(p, v) _mm_storeu_si128((__m128i *)(p), v)

void sse_sad(int *out, const uint8_t *a, const uint8_t *b, int n) {
  __m128i sum = _mm_setzero_si128();
  for (int i = 0; i < n; i += 16) sum = _mm_add_epi32(sum, _mm_sad_epu8(LOAD(a + i), LOAD(b + i)));
  *out = _mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_srli_si128(sum, 8)));
}

void sse_scale_pixels(uint8_t *out, const uint8_t *a, const uint16_t *b, int n) {
  __m128i zero = _mm_setzero_si128(), scale = _mm_set1_epi16(b[0]);
  for (int i = 0; i < n; i += 16) {
    __m128i pixels = LOAD(a + i);
    __m128i low = _mm_mulhi_epu16(_mm_unpacklo_epi8(pixels, zero), scale);
    __m128i high = _mm_mulhi_epu16(_mm_unpackhi_epi8(pixels, zero), scale);
    STORE(out + i, _mm_packus_epi16(low, high));
  }
}

void sse_dot_u8_i8(int *out, const uint8_t *a, const int8_t *b, int n) {
  __m128i sum = _mm_setzero_si128(), ones = _mm_set1_epi16(1);
  for (int i = 0; i < n; i += 16)
    sum = _mm_add_epi32(sum, _mm_madd_epi16(_mm_maddubs_epi16(LOAD(a + i), LOAD(b + i)), ones));
  sum = _mm_hadd_epi32(sum, sum);
  *out = _mm_cvtsi128_si32(_mm_hadd_epi32(sum, sum));
}
