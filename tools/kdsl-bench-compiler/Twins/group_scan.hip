#include "prelude.hip"

KERNEL group_scan(const int *x, long size, int *out, long) {
  SHARED int waveTotals[1024 / warpSize];
  long i = globalId(0);
  int item =
      (threadIdx(2) * blockDim(1) + threadIdx(1)) * blockDim(0) + threadIdx(0);
  int lane = laneId(), wave = item / warpSize;

  int prefix = wavePrefixSum(i < size ? x[i] : 0);
  if (lane == warpSize - 1)
    waveTotals[wave] = prefix;
  syncThreads();

  prefix += waveSum(lane < wave ? waveTotals[lane] : 0);
  if (i < size)
    out[i] = prefix;
}
