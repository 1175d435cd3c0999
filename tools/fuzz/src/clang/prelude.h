// What every generated file starts with. It is the C side of generator/scalar/helpers.wat.
#include <stddef.h>
#include <stdint.h>

typedef uint32_t i32;
typedef uint64_t i64;
typedef float f32;
typedef double f64;
#define SIGNED(x) _Generic((x), i32: (int32_t)(x), i64: (int64_t)(x))
#define BITS_AS(to, from, bits) ((union { from a; to b; }){bits}).b
#define AT(type, address) (*(type *)(address))
#define HELPER __attribute__((noinline)) static

static volatile i32 tallied;

HELPER _Noreturn void panic(i32 x) {
  tallied = x;
  __builtin_trap();
}

HELPER i32 tally(i32 x) {
  tallied = 3 * tallied + x;
  return x;
}

HELPER void put(char *to, i32 x) {
  if (SIGNED(x) >= 0) *to = x;
}

HELPER i32 checked(i32 x) {
  if ((x & 255) == 0x3c) panic(x);
  return x;
}

HELPER i32 quotient(i32 x, i32 divisor) { return SIGNED(x) / SIGNED(divisor); }
HELPER i32 cliptobyte(i32 x) { return x > 255 ? SIGNED(~x) >> 31 & 255 : x; }

#ifdef WITH_LIBC
#define round __builtin_roundf
#define roundtointeger (i32)__builtin_lrintf
#define least __builtin_fminf
#define greatest __builtin_fmaxf
#else
HELPER f32 round(f32 x) { return __builtin_truncf(x + __builtin_copysignf(0.49999997f, x)); }
HELPER i32 roundtointeger(f32 x) { return (int32_t)__builtin_rintf(x); }
HELPER f32 least(f32 x, f32 y) { return x != x || y < x ? y : x; }
HELPER f32 greatest(f32 x, f32 y) { return x != x || y > x ? y : x; }
#endif

// The closed form of a sum over a 64-bit index calls this, and no runtime library is linked.
__attribute__((visibility("hidden"), optnone)) unsigned __int128 __multi3(unsigned __int128 a, unsigned __int128 b) {
  unsigned __int128 product = 0;
  for (; b; b >>= 1, a += a) product += b & 1 ? a : 0;
  return product;
}
