#include "prelude.hip"

KERNEL wave_reduce(const int *x, long size, int *total, long) {
  long i = globalId(0);
  int partial = waveSum(i < size ? x[i] : 0);
  if (laneId() == 0)
    atomicAdd(total, partial);
}
