// The kernels are freestanding, so what the C library would declare is named by its builtin.
#pragma once
#include <stdint.h>

#define abs __builtin_abs
#define fmaxf __builtin_fmaxf
#define fminf __builtin_fminf
#define lrintf __builtin_lrintf
#define memcpy __builtin_memcpy
#define memset __builtin_memset
#define rintf __builtin_rintf
#define roundf __builtin_roundf

static inline int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }
static inline float clampf(float x, float low, float high) { return x < low ? low : x > high ? high : x; }
