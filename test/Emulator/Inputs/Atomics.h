// A series of atomic operations, which the host also runs as the reference.

#ifndef KDSL_TEST_EMULATOR_INPUTS_ATOMICS_H
#define KDSL_TEST_EMULATOR_INPUTS_ATOMICS_H

#include "Types.h"

inline constexpr unsigned atomicCount = 10;

/// Applies one operation to each cell, and returns in `seen` what it found.
template <typename T>
EVERYWHERE void applyAtomics(T *cells, T x, T *seen) {
  constexpr int order = __ATOMIC_RELAXED;
  seen[0] = __atomic_fetch_add(cells, x, order);
  seen[1] = __atomic_fetch_sub(cells + 1, x, __ATOMIC_ACQUIRE);
  seen[2] = __atomic_fetch_min(cells + 2, x, order);
  seen[3] = __atomic_fetch_max(cells + 3, x, order);
  __atomic_fetch_add(cells + 4, x, order);
  if constexpr (T(0.5) == 0) {
    seen[5] = __atomic_fetch_and(cells + 5, x, order);
    seen[6] = __atomic_fetch_or(cells + 6, x, order);
    seen[7] = __atomic_fetch_xor(cells + 7, x, order);
    seen[8] = __atomic_exchange_n(cells + 8, x, order);
    T expected = cells[0] % 2 ? cells[9] : x;
    __atomic_compare_exchange_n(cells + 9, &expected, x + 1, false, order,
                                order);
    seen[9] = expected;
  }
}

#define ATOMIC_TYPES(X)                                                        \
  X(U8) X(I16) X(I32) X(U32) X(I64) X(U64) X(F16) X(F32) X(F64)

#endif // KDSL_TEST_EMULATOR_INPUTS_ATOMICS_H
