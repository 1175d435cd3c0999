// The kernels are freestanding, so the math that <math.h> would declare is named by its builtin.
#pragma once
#include <stdint.h>

#define abs __builtin_abs
#define rintf __builtin_rintf

static inline int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }
static inline float clampf(float x, float low, float high) { return x < low ? low : x > high ? high : x; }
