#include "prelude.hip"

KERNEL wave_scan(const int *x, long size, int *out, long) {
  long i = globalId(0);
  int prefix = wavePrefixSum(i < size ? x[i] : 0);
  if (i < size)
    out[i] = prefix;
}
