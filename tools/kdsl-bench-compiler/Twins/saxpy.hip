#include "prelude.hip"

KERNEL saxpy(float a, const float *x, long, float *y, long size) {
  long i = globalId(0);
  if (i < size)
    y[i] += a * x[i];
}
