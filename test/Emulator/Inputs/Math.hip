#include "Kernel.h"
#include "Math.h"

// The settings that the library leaves to its user.
#define SETTING(T, name, value)                                                \
  extern "C" __attribute__((constant, used)) const T __oclc_##name = value;
SETTING(bool, daz_opt, false)
SETTING(bool, finite_only_opt, false)
SETTING(bool, unsafe_math_opt, false)
SETTING(bool, correctly_rounded_sqrt32, true)
#ifndef __GFX9__
SETTING(int, ISA_version, 11000)
#else
SETTING(int, ISA_version, 9010)
#endif

#define UNARY_KERNEL(name, T)                                                  \
  extern "C" DEVICE T __ocml_##name(T);                                        \
  KERNEL name(const T *x, const T *, T *out) {                                 \
    out[GLOBAL_ID] = __ocml_##name(x[GLOBAL_ID]);                              \
  }
#define BINARY_KERNEL(name, T)                                                 \
  extern "C" DEVICE T __ocml_##name(T, T);                                     \
  KERNEL name(const T *x, const T *y, T *out) {                                \
    out[GLOBAL_ID] = __ocml_##name(x[GLOBAL_ID], y[GLOBAL_ID]);                \
  }
#define UNARY(name) UNARY_KERNEL(name##_f32, F32) UNARY_KERNEL(name##_f64, F64)
#define BINARY(name) BINARY_KERNEL(name##_f32, F32) BINARY_KERNEL(name##_f64, F64)
UNARY_MATH(UNARY)
BINARY_MATH(BINARY)
