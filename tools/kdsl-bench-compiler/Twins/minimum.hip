#include "prelude.hip"

constexpr int items = 256;

KERNEL minimum(const float *x, long size, float *out, long) {
  float least = __builtin_inff();
  for (long i = globalId(0); i < size; i += globalSize(0))
    least = __builtin_fminf(least, x[i]);

  SHARED float partial[items];
  int item = threadIdx(0);
  partial[item] = least;
  for (int half = items / 2; half > 0; half /= 2) {
    syncThreads();
    if (item < half)
      partial[item] = __builtin_fminf(partial[item], partial[item + half]);
  }

  if (item == 0)
    out[blockIdx(0)] = partial[0];
}
